/* Forking and merging paths, and recording their frames. */
#include "builder/parser.h"

PetriNode *
petri_parser_add (PetriParser *self, PetriIrOp op, PetriType type, guint input_count,
                  PetriNode *const *inputs)
{
  PetriNode *node = petri_node_new (self->graph, op, type, input_count, inputs);

  petri_node_insert (node, self->path.block, NULL);
  self->builder->has_allocations |=
      op == PETRI_IR_NEW || op == PETRI_IR_NEW_ARRAY || op == PETRI_IR_BOX;
  if (petri_node_has (node, PETRI_TRAIT_SAFEPOINT))
    self->builder->last_safepoint = node;
  return node;
}

static guint
get_frame_size (const PetriParser *self)
{
  return (guint) self->code->max_locals + self->code->max_stack;
}

PetriPath
petri_parser_copy_path (PetriParser *self, const PetriPath *path)
{
  PetriPath copy = *path;

  copy.values = petri_arena_copy (&self->graph->arena, path->values,
                                  get_frame_size (self) * sizeof (PetriNode *));
  return copy;
}

void
petri_parser_abandon_path (PetriParser *self)
{
  self->path.block = petri_block_new (self->graph);
  self->path.is_dead = TRUE;
}

PetriNode *
petri_parser_end (PetriParser *self, PetriIrOp op, PetriNode *input)
{
  PetriNode *node = petri_parser_add (self, op, PETRI_TYPE_VOID, input != NULL, &input);

  petri_parser_abandon_path (self);
  return node;
}

static void
enter_successor (PetriParser *self, PetriPath *path, float probability)
{
  PetriBlock *successor = petri_block_new (self->graph);

  petri_block_link (self->graph, path->block, successor, probability);
  path->block = successor;
  path->frequency *= probability;
}

PetriPath
petri_parser_fork (PetriParser *self, float probability)
{
  PetriPath fork = petri_parser_copy_path (self, &self->path);

  enter_successor (self, &fork, probability);
  return fork;
}

PetriPath
petri_parser_branch (PetriParser *self, PetriRelation test, float probability)
{
  PetriPath other = petri_parser_copy_path (self, &self->path);

  test = petri_relation_simplify (self->graph, test);
  switch (petri_relation_decide (test, test.a->stamp, test.b->stamp))
    {
    case PETRI_YES:
      other.block = petri_block_new (self->graph);
      other.is_dead = TRUE;
      break;
    case PETRI_NO:
      petri_parser_abandon_path (self);
      break;
    default:
      petri_node_set_test (petri_parser_add (self, PETRI_IR_BRANCH, PETRI_TYPE_VOID, 2, NULL),
                           test);
      enter_successor (self, &self->path, probability);
      enter_successor (self, &other, 1 - probability);
    }
  return other;
}

/* The test at a loop's head also follows the allocations of its body, which are yet to be seen. */
void
petri_parser_lend_state (PetriParser *self, PetriNode *node)
{
  if ((self->builder->has_allocations || self->block->assigned != NULL)
      && petri_graph_may (self->graph, PETRI_OPTIMISE_PARTIAL_ESCAPES))
    node->state = petri_parser_get_state_before (self);
}

PetriPath
petri_parser_branch_at_start (PetriParser *self, PetriRelation test, float probability)
{
  const PetriBlock *block = self->path.block;
  PetriPath other = petri_parser_branch (self, test, probability);

  if (block->successor_count > 0)
    petri_parser_lend_state (self, block->last);
  return other;
}

/* The frame is not copied, so the caller must take up another path before it changes one. */
void
petri_parser_wait (PetriParser *self, PetriJoin *join)
{
  if (!self->path.is_dead)
    petri_arena_append (&self->graph->arena, join->paths, join->count, self->path);
  self->path.is_dead = TRUE;
  self->path.block = NULL;
}

void
petri_parser_deliver (PetriParser *self, PetriJoin *join, PetriNode *result)
{
  if (result != NULL && result->type != PETRI_TYPE_VOID)
    petri_parser_push (self, result);
  petri_parser_wait (self, join);
}

static PetriNode *
wrap (PetriParser *self, PetriNode *value, PetriStamp stamp)
{
  PetriNode *narrowed = petri_node_new (self->graph, PETRI_IR_NARROWED, value->type, 1, &value);

  narrowed->stamp = stamp;
  return narrowed;
}

/* @values has an entry for each predecessor of the present block. */
static PetriNode *
merge_values (PetriParser *self, PetriNode **values, guint count)
{
  gboolean are_identical = TRUE;
  gboolean are_one_value = TRUE;

  for (guint i = 0; i < count; i++)
    {
      if (values[i] == NULL || values[i]->type != values[0]->type)
        return NULL;
      are_identical &= values[i] == values[0];
      are_one_value &= petri_node_strip (values[i]) == petri_node_strip (values[0]);
    }
  if (are_identical)
    return values[0];
  if (are_one_value)
    return wrap (self, values[0], petri_stamp_merge (values, count));

  PetriNode *phi = petri_parser_add (self, PETRI_IR_PHI, values[0]->type, count, values);
  phi->stamp = petri_stamp_merge (values, count);
  return phi;
}

static void
require_same_locks (PetriParser *self, const PetriHeldLock *a, const PetriHeldLock *b)
{
  for (; a != b; a = a->older, b = b->older)
    if (a == NULL || b == NULL || a->object != b->object)
      petri_graph_give_up (self->graph, "its locks do not nest");
}

static void
merge_paths (PetriParser *self, const PetriJoin *join, guint bci, guint stack_count)
{
  const guint64 *live = petri_flow_get_live (self->flow, bci);
  PetriNode **values = petri_graph_allocate (self->graph, PetriNode *, join->count);
  guint local_count = self->code->max_locals;

  self->path.block = petri_block_new (self->graph);
  self->path.frequency = 0;
  for (guint i = 0; i < join->count; i++)
    {
      require_same_locks (self, self->path.locks, join->paths[i].locks);
      petri_block_jump (self->graph, join->paths[i].block, self->path.block);
      self->path.frequency += join->paths[i].frequency;
    }

  for (guint slot = 0; slot < local_count + stack_count; slot++)
    {
      if (slot < local_count && !petri_bits_contain (live, slot))
        {
          self->path.values[slot] = NULL;
          continue;
        }
      for (guint i = 0; i < join->count; i++)
        values[i] = join->paths[i].values[slot];
      self->path.values[slot] = merge_values (self, values, join->count);
    }
}

void
petri_parser_merge (PetriParser *self, PetriJoin *join, guint bci)
{
  if (join->count == 0)
    petri_parser_abandon_path (self);
  else
    self->path = join->paths[0];
  if (join->count > 1)
    merge_paths (self, join, bci, self->path.stack_count);
  join->count = 0;
}

void
petri_parser_rejoin (PetriParser *self, PetriPath other)
{
  PetriPath paths[] = { self->path, other };

  if (self->path.is_dead)
    self->path = other;
  else if (!other.is_dead)
    merge_paths (self, &(PetriJoin){ paths, 2 }, self->bci,
                 MAX (self->stack_count_before, self->path.stack_count));
}

void
petri_parser_go_to (PetriParser *self, guint bci)
{
  if (self->path.is_dead)
    return;

  guint id = petri_flow_find (self->block, bci)->id;
  if (id <= self->block->id)
    require_same_locks (self, self->loop_heads[id].locks, self->path.locks);
  petri_parser_wait (self, &self->arrivals[id]);
}

void
petri_parser_go_on (PetriParser *self, PetriJoin *join)
{
  if (!self->flow->is_leader[self->next_bci] && petri_parser_split (self, join))
    return;
  if (!self->flow->is_leader[self->next_bci] || join->count == 0)
    petri_parser_merge (self, join, self->next_bci);
  for (guint i = 0; i < join->count; i++)
    {
      self->path = join->paths[i];
      petri_parser_go_to (self, self->next_bci);
    }
}

PetriState *
petri_parser_make_state (PetriParser *self, guint bci, guint stack_count, PetriResume resume)
{
  PetriState *state = petri_graph_allocate (self->graph, PetriState, 1);
  const guint64 *live = petri_flow_get_live (self->flow, bci);
  const PetriHeldLock *locks = self->path.locks;

  state->caller = self->caller_state;
  state->method = self->method;
  state->bci = (guint16) bci;
  state->local_count = self->code->max_locals;
  state->stack_count = (guint16) stack_count;
  state->lock_count = (guint16) (locks != NULL ? locks->count : 0);
  state->resume = resume;
  state->catches = petri_is_debuggable || locks != NULL
                   || (state->caller != NULL && state->caller->catches)
                   || petri_parser_has_handler (self, bci);
  state->values = petri_graph_allocate (self->graph, PetriNode *, petri_state_get_size (state));

  guint size = state->local_count + stack_count;
  for (guint i = 0; i < size; i++)
    if (self->path.values[i] != NULL && (i >= state->local_count || petri_bits_contain (live, i)))
      state->values[i] = petri_node_strip (self->path.values[i]);
  for (; locks != NULL; locks = locks->older)
    state->values[size + locks->count - 1] = locks->object;
  return state;
}

PetriState *
petri_parser_get_state_before (PetriParser *self)
{
  if (self->state_before == NULL)
    self->state_before =
        petri_parser_make_state (self, self->bci, self->stack_count_before, PETRI_RESUME_AT);
  return self->state_before;
}

/* Returns whether @known has gained anything. */
static gboolean
add_knowledge (PetriStamp *known, PetriStamp news)
{
  gboolean is_newly_non_null = news.is_non_null && !known->is_non_null;
  gboolean is_more_exact =
      news.klass != NULL && !known->is_exact
      && (news.is_exact || petri_stamp_is_subtype (*known, news.klass) != PETRI_YES);

  known->is_non_null |= news.is_non_null;
  if (is_more_exact)
    {
      known->klass = news.klass;
      known->is_exact = news.is_exact;
    }
  return is_newly_non_null || is_more_exact;
}

PetriNode *
petri_parser_narrow (PetriParser *self, PetriNode *value, PetriStamp stamp)
{
  guint size = self->code->max_locals + MAX (self->stack_count_before, self->path.stack_count);
  PetriNode *bare = petri_node_strip (value);
  PetriStamp known = value->stamp;

  if (petri_node_is_constant (bare) || !add_knowledge (&known, stamp))
    return value;

  PetriNode *narrowed = wrap (self, bare, known);
  for (guint i = 0; i < size; i++)
    {
      PetriNode *held = self->path.values[i];
      if (held == NULL || petri_node_strip (held) != bare)
        continue;
      if (known.klass == NULL)
        add_knowledge (&narrowed->stamp, held->stamp);
      narrowed->stamp.is_non_null |= held->stamp.is_non_null;
      self->path.values[i] = narrowed;
    }
  return narrowed;
}

PetriNode *
petri_parser_narrow_to_non_null (PetriParser *self, PetriNode *value)
{
  return petri_parser_narrow (self, value, (PetriStamp){ .is_non_null = TRUE });
}

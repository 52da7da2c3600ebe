/* Loop-invariant code motion: pure nodes, loads and guards move to before their loop. A field that
 * the loop counts in is read there too, and then carried from one iteration to the next.
 *
 * A load is safe only after the checks on its object and index, yet nothing links it to them. So
 * the pass notes each invariant value that a test left in the loop looks at, and moves no later
 * load that depends on such a value. */
#include "passes/effects.h"
#include "passes/loops.h"

/* A block that fewer iterations run than this keeps its nodes. */
#define MIN_SHARE 0.3F

/* A loop that goes round fewer times gains too little to risk a check that might not have run. */
#define MIN_ITERATIONS 1.5F

#define SPARE_NODES 128

typedef struct
{
  PetriGraph *graph;
  const PetriLoop *loop;
  PetriEffects effects;
  gboolean may_predicate;
  guint32 spine_mark;

  /* By node: the number of the last loop, plus one, in which it was tested. */
  guint32 *tested;
  guint32 *length_tested;
  guint capacity;
  gboolean changed;

  PetriNode **carried; /* the loads of fields that only their own loop changes */
  guint carried_count;
} Hoister;

static gboolean
is_tested (const Hoister *self, const PetriNode *node)
{
  return node->block != NULL && self->tested[node->id] == self->loop->id + 1;
}

static gboolean
is_made_from_tested (const Hoister *self, const PetriNode *node, guint depth)
{
  for (guint i = 0; depth > 0 && petri_node_has (node, PETRI_TRAIT_PURE) && i < node->input_count;
       i++)
    if (node->inputs[i]->type == PETRI_TYPE_INT
        && is_made_from_tested (self, node->inputs[i], depth - 1))
      return TRUE;
  return is_tested (self, node);
}

static gboolean
is_length_tested (const Hoister *self, const PetriNode *array)
{
  return self->length_tested[array->id] == self->loop->id + 1
         || (array->op == PETRI_IR_NEW_ARRAY && is_made_from_tested (self, array->inputs[0], 2));
}

/* A test of a sum, such as a length less one, may be a test of its terms. */
static void
note_inputs (const Hoister *self, const PetriNode *node, guint depth)
{
  for (guint i = 0; i < node->input_count; i++)
    {
      const PetriNode *input = node->inputs[i];

      if (input->block == NULL)
        continue;
      self->tested[input->id] = self->loop->id + 1;
      if (input->op == PETRI_IR_CLASS_ID)
        self->tested[input->inputs[0]->id] = self->loop->id + 1;
      else if (input->op == PETRI_IR_ARRAY_LENGTH)
        self->length_tested[input->inputs[0]->id] = self->loop->id + 1;
      else if (depth > 0 && (input->op == PETRI_IR_ADD || input->op == PETRI_IR_SUB))
        note_inputs (self, input, depth - 1);
    }
}

static gboolean
has_invariant_inputs (const Hoister *self, const PetriNode *node)
{
  for (guint i = 0; i < node->input_count; i++)
    if (!petri_loop_is_invariant (self->loop, node->inputs[i]))
      return FALSE;
  return TRUE;
}

static gboolean
is_safe_before_loop (const Hoister *self, const PetriNode *load)
{
  const PetriNode *base = load->inputs[0];
  const PetriNode *index = load->inputs[1];

  if (!petri_access_is_plain (&load->access) || petri_access_is_impossible (load)
      || is_tested (self, base) || is_tested (self, index))
    return FALSE;
  if (!(load->access.flags & PETRI_PLACE_ELEMENT))
    return TRUE;

  /* A test of what an index is made from, such as i for i - 1, may have proved it in range. */
  return !is_length_tested (self, base) && !is_made_from_tested (self, index, 2);
}

static gboolean
can_hoist (const Hoister *self, const PetriNode *node)
{
  switch (node->op)
    {
    case PETRI_IR_GUARD:
      return self->may_predicate
             && (node->block->mark == self->spine_mark
                 || node->trap.reason == PETRI_REASON_NULL_CHECK);
    case PETRI_IR_LOAD:
      return !(petri_access_get_effects (&node->access) & self->effects)
             && is_safe_before_loop (self, node);
    case PETRI_IR_CLASS_ID:
    case PETRI_IR_ARRAY_LENGTH:
      return !is_tested (self, node->inputs[0]);
    default:
      return petri_node_is_harmless (node);
    }
}

/* As a[i] is in `for (j = 0; j < a.length; j++)`. A check before the loop makes it safe there. */
static gboolean
can_hoist_with_check (const Hoister *self, const PetriNode *node)
{
  return node->op == PETRI_IR_LOAD && node->access.flags == PETRI_PLACE_ELEMENT
         && self->may_predicate && node->block->mark == self->spine_mark
         && petri_access_is_plain (&node->access) && !petri_access_is_impossible (node)
         && !(petri_access_get_effects (&node->access) & self->effects)
         && !is_tested (self, node->inputs[0]) && node->inputs[1]->type == PETRI_TYPE_INT;
}

static void
check_index (const Hoister *self, const PetriNode *load)
{
  PetriNode *length = petri_emit_unary (petri_loop_get_entry_cursor (self->graph, self->loop),
                                        PETRI_IR_ARRAY_LENGTH, PETRI_TYPE_INT, load->inputs[0]);

  petri_loop_add_predicate (self->graph, self->loop,
                            (PetriRelation){ PETRI_IF_BELOW, load->inputs[1], length },
                            PETRI_REASON_LOOP_PREDICATE);
}

static void
hoist (Hoister *self, PetriNode *node)
{
  PetriBlock *entry = petri_loop_get_entry (self->loop);

  petri_node_remove (node);
  if (node->op == PETRI_IR_GUARD)
    petri_loop_add_predicate (self->graph, self->loop, petri_node_get_test (node),
                              PETRI_REASON_LOOP_PREDICATE);
  else
    petri_node_insert (node, entry, entry->last);
  self->changed = TRUE;
}

/* The one store that changes the field in the loop, if every iteration makes it, after @load. */
static PetriNode *
find_next_store (const Hoister *self, const PetriNode *load)
{
  PetriEffects effects = petri_access_get_effects (&load->access);
  gboolean has_loaded = FALSE;
  PetriNode *found = NULL;

  for (guint i = self->loop->header->id; i < self->loop->end; i++)
    for (PetriNode *node = self->graph->blocks[i]->first; node != NULL; node = node->next)
      {
        has_loaded |= node == load;
        if (!(petri_node_get_effects (node) & effects))
          continue;
        if (node->op != PETRI_IR_STORE || !petri_access_is_plain (&node->access)
            || node->access.field == NULL)
          return NULL;
        if (node->access.field != load->access.field)
          continue;
        if (found != NULL || !has_loaded || node->inputs[0] != load->inputs[0]
            || node->block->mark != self->spine_mark || node->block->loop != self->loop)
          return NULL;
        found = node;
      }
  return found;
}

static void
consider_carrying (Hoister *self, PetriNode *load)
{
  if (load->access.field != NULL && load->access.kind == PETRI_ACCESS_LOAD
      && self->effects != PETRI_ALL_EFFECTS && is_safe_before_loop (self, load)
      && (load->note = find_next_store (self, load)) != NULL)
    petri_arena_append (&self->graph->arena, self->carried, self->carried_count, load);
}

/* The load becomes a phi of what the field held before the loop and what the store, which is its
 * note, put there last time. */
static void
carry (PetriGraph *graph, PetriNode *load)
{
  const PetriLoop *loop = load->block->loop;
  PetriNode *store = g_steal_pointer (&load->note);
  PetriNode *first = petri_node_copy (graph, load);

  petri_node_insert (first, petri_loop_get_entry (loop), petri_loop_get_entry (loop)->last);
  load->inputs[0] = first;
  load->inputs[1] = petri_emit_truncate ((PetriCursor){ graph, store->block, store },
                                         store->access.type, store->inputs[2]);
  load->op = PETRI_IR_PHI;
  load->access = (PetriMemoryAccess){ 0 };
  petri_node_remove (load);
  petri_node_insert (load, loop->header, loop->header->first);
}

static void
hoist_from_block (Hoister *self, const PetriBlock *block)
{
  gboolean is_worthwhile =
      block->loop == self->loop && block->frequency >= self->loop->header->frequency * MIN_SHARE;

  for (PetriNode *node = block->first, *next; node != NULL; node = next)
    {
      gboolean may_move = is_worthwhile && has_invariant_inputs (self, node);

      next = node->next;
      if (may_move && can_hoist (self, node))
        hoist (self, node);
      else if (may_move && can_hoist_with_check (self, node))
        {
          check_index (self, node);
          hoist (self, node);
        }
      else if (may_move && node->op == PETRI_IR_LOAD)
        consider_carrying (self, node);
      else if (node->op == PETRI_IR_GUARD || node->op == PETRI_IR_BRANCH)
        note_inputs (self, node, 2);
    }
}

/* The checks put before an inner loop are new nodes of the outer one. */
static void
make_room (Hoister *self)
{
  if (self->graph->node_count <= self->capacity)
    return;
  self->capacity = self->graph->node_count + SPARE_NODES;
  self->tested = petri_graph_allocate (self->graph, guint32, self->capacity);
  self->length_tested = petri_graph_allocate (self->graph, guint32, self->capacity);
}

gboolean
petri_hoist_invariants (PetriGraph *graph)
{
  if (graph->loop_count == 0)
    return FALSE;

  const PetriEffects *effects = petri_find_loop_effects (graph);
  Hoister hoister = { .graph = graph };

  for (guint i = graph->loop_count; i-- > 0;)
    {
      const PetriLoop *loop = hoister.loop = graph->loops[i];

      if (loop->iterations < MIN_ITERATIONS)
        continue;
      make_room (&hoister);
      hoister.effects = effects[i];
      hoister.may_predicate = petri_loop_may_predicate (graph, loop, PETRI_REASON_LOOP_PREDICATE);
      hoister.spine_mark = petri_loop_mark_spine (graph, loop);
      for (guint j = loop->header->id; j < loop->end; j++)
        hoist_from_block (&hoister, graph->blocks[j]);
    }
  for (guint i = 0; i < hoister.carried_count; i++)
    carry (graph, hoister.carried[i]);
  return hoister.changed || hoister.carried_count > 0;
}

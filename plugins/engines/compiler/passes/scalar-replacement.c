/* Scalar replacement, which carries out what escape analysis has decided. Where an object is
 * virtual, its fields become SSA values, its locks go, and frame states say how to make it on
 * deoptimisation. Where it becomes real, it is allocated and filled. */
#include "passes/escapes.h"

/* An input of a phi, which is what a slot holds at the end of that predecessor. */
typedef struct
{
  PetriNode *phi;
  guint edge;
  guint slot;
} PendingInput;

typedef struct
{
  const PetriState *original;
  PetriState *copy;
} CopiedFrame;

typedef struct
{
  const PetriEscapes *escapes;
  PetriGraph *graph;
  guint slot_count;

  /* Each candidate has a slot for each field while it is virtual, and then one for the object. */
  PetriNode **values;
  gboolean owns_values;
  PetriNode ***values_after; /* by block */
  PendingInput *pending;
  guint pending_count;

  /* In the present block. */
  PetriCandidateSet real;
  CopiedFrame *callers;
  guint caller_count;
} Rewriter;

static guint
get_object_slot (const PetriCandidate *candidate)
{
  return candidate->first_slot + candidate->family->field_count;
}

static void
set_value (Rewriter *self, guint slot, PetriNode *value)
{
  if (!self->owns_values)
    self->values = petri_arena_copy (&self->graph->arena, self->values,
                                     self->slot_count * sizeof (PetriNode *));
  self->owns_values = TRUE;
  self->values[slot] = value;
}

static void
use_real_objects (const Rewriter *self, PetriNode **values, guint count)
{
  for (guint i = 0; i < count; i++)
    if (petri_node_get_candidate_set (values[i]) & self->real)
      values[i] = self->values[get_object_slot (petri_node_get_candidate (values[i]))];
}

/* Frame states. */

static PetriState *rewrite_caller (Rewriter *self, PetriState *state);

static PetriState *
copy_frame (Rewriter *self, const PetriState *state)
{
  PetriState *copy = petri_state_copy (self->graph, state);

  use_real_objects (self, copy->values, petri_state_get_size (copy));
  copy->caller = rewrite_caller (self, state->caller);
  return copy;
}

/* The states of a block go on sharing their callers. */
static PetriState *
rewrite_caller (Rewriter *self, PetriState *state)
{
  if ((petri_escapes_find_in_frames (self->escapes, state) & self->real) == 0)
    return state;
  for (guint i = 0; i < self->caller_count; i++)
    if (self->callers[i].original == state)
      return self->callers[i].copy;

  CopiedFrame copied = { state, copy_frame (self, state) };
  petri_arena_append (&self->graph->arena, self->callers, self->caller_count, copied);
  return copied.copy;
}

static PetriNode **
copy_values (const Rewriter *self, PetriNode *const *values, guint count)
{
  PetriNode **copy = petri_arena_copy (&self->graph->arena, values, count * sizeof (PetriNode *));

  use_real_objects (self, copy, count);
  return copy;
}

/* @state, or a copy that names the real candidates and describes the virtual ones. */
static PetriState *
rewrite_state (Rewriter *self, PetriState *state)
{
  const PetriEscapes *escapes = self->escapes;
  PetriCandidateSet found = petri_escapes_find_in_state (escapes, state) & escapes->chosen;

  if (found == 0)
    return state;

  PetriState *copy = copy_frame (self, state);
  found &= ~self->real;
  copy->objects = petri_graph_allocate (self->graph, PetriVirtualObject,
                                        state->object_count + __builtin_popcountll (found));
  for (guint i = 0; i < state->object_count; i++)
    {
      copy->objects[i] = state->objects[i];
      copy->objects[i].values =
          copy_values (self, state->objects[i].values, state->objects[i].field_count);
    }
  while (found != 0)
    {
      const PetriCandidate *each = petri_escapes_take (escapes, &found);
      const PetriCandidate *family = each->family;

      copy->objects[copy->object_count++] = (PetriVirtualObject){
        each->node,
        each->model->stamp.klass,
        petri_allocation_get_length (each->model),
        family->field_count,
        family->fields,
        copy_values (self, self->values + each->first_slot, family->field_count),
      };
    }
  return copy;
}

/* The starts of blocks. */

static void
fill_field (PetriCursor at, PetriNode *object, PetriMemoryAccess field, PetriNode *value)
{
  gboolean is_element = (field.flags & PETRI_PLACE_ELEMENT) != 0;
  PetriMemoryAccess access =
      is_element ? petri_access_for_element (field.type) : petri_access_for_field (field.field);
  PetriNode *index = petri_constant_int (at.graph, (field.offset - access.offset) >> access.scale);
  PetriNode *store = petri_node_new (at.graph, PETRI_IR_STORE, PETRI_TYPE_VOID, 3,
                                     (PetriNode *[]){ object, index, value });

  store->access = access;
  store->access.order = PETRI_ORDER_PLAIN;
  petri_node_insert (store, at.block, at.next);
}

/* It takes the state of the branch before it: nothing that has happened since can be seen. */
static void
materialise (Rewriter *self, PetriCursor at, const PetriCandidate *candidate)
{
  PetriNode *const *fields = self->values + candidate->first_slot;
  PetriNode *object = petri_node_copy (self->graph, candidate->model);

  object->note = NULL;
  object->state = at.block->predecessors[0]->last->state;
  petri_node_insert (object, at.block, at.next);
  if (object->op == PETRI_IR_BOX)
    object->inputs[0] = fields[0];
  else
    {
      for (guint i = 0; i < candidate->family->field_count; i++)
        if (!petri_node_is (petri_node_resolve (fields[i]), 0))
          fill_field (at, object, candidate->family->fields[i], fields[i]);
      petri_node_insert (petri_node_new (at.graph, PETRI_IR_PUBLISH, PETRI_TYPE_VOID, 1, &object),
                         at.block, at.next);
    }
  set_value (self, get_object_slot (candidate), object);
}

/* A phi for one slot of @candidate, counted from its first. */
static void
add_phi (Rewriter *self, PetriBlock *block, const PetriCandidate *candidate, guint number)
{
  const PetriCandidate *family = candidate->family;
  gboolean is_field = number < family->field_count;
  PetriType type = is_field && family->fields[number].type != PETRI_TYPE_VOID
                       ? petri_type_widen (family->fields[number].type)
                       : PETRI_TYPE_REFERENCE;
  PetriNode *phi = petri_block_add_phi (self->graph, block, type, block->predecessor_count);

  if (!is_field)
    phi->stamp = candidate->model->stamp;
  for (guint i = 0; i < block->predecessor_count; i++)
    {
      const PetriCandidate *source = candidate->node->block == block
                                         ? petri_node_get_candidate (candidate->node->inputs[i])
                                         : candidate;
      PendingInput input = { phi, i, source->first_slot + number };

      petri_arena_append (&self->graph->arena, self->pending, self->pending_count, input);
    }
  set_value (self, candidate->first_slot + number, phi);
}

static gboolean
needs_phi (const Rewriter *self, const PetriBlock *block, const PetriCandidate *candidate,
           guint slot)
{
  if (petri_block_is_loop_header (block))
    return candidate->changes_in_loop && slot != get_object_slot (candidate);
  for (guint i = 1; i < block->predecessor_count; i++)
    if (self->values_after[block->predecessors[i]->id][slot] != self->values[slot])
      return TRUE;
  return FALSE;
}

static void
merge_objects (Rewriter *self, PetriBlock *block)
{
  const PetriEscapes *escapes = self->escapes;

  for (PetriCandidateSet rest = escapes->blocks[block->id].live_in & escapes->chosen; rest != 0;)
    {
      const PetriCandidate *each = petri_escapes_take (escapes, &rest);
      gboolean is_real = (petri_node_get_candidate_set (each->node) & self->real) != 0;
      guint end = get_object_slot (each) + is_real;

      for (guint slot = is_real ? end - 1 : each->first_slot; slot < end; slot++)
        if (needs_phi (self, block, each, slot))
          add_phi (self, block, each, slot - each->first_slot);
    }
}

/* Nodes. */

static void
start_object (Rewriter *self, const PetriCandidate *candidate)
{
  PetriNode *node = candidate->node;

  for (guint i = 0; i < candidate->family->field_count; i++)
    if (node->op == PETRI_IR_PHI)
      add_phi (self, node->block, candidate, i);
    else
      set_value (self, candidate->first_slot + i,
                 node->op == PETRI_IR_BOX
                     ? petri_node_resolve (node->inputs[i])
                     : petri_constant (self->graph,
                                       petri_type_widen (candidate->family->fields[i].type), 0));
  petri_node_remove (node);
}

static void
replace_use (Rewriter *self, const PetriCandidate *candidate, PetriNode *node)
{
  if (node->op == PETRI_IR_LOAD)
    node->replacement =
        self->values[candidate->first_slot + petri_candidate_find_field (candidate, node)];
  else if (node->op == PETRI_IR_STORE)
    set_value (self, candidate->first_slot + petri_candidate_find_field (candidate, node),
               petri_emit_truncate ((PetriCursor){ self->graph, node->block, node },
                                    node->access.type, petri_node_resolve (node->inputs[2])));
  petri_node_remove (node);
}

/* A virtual object is equal to nothing but itself. */
static void
settle_comparison (const Rewriter *self, PetriNode *node)
{
  gboolean differ = node->inputs[0] != node->inputs[1];

  node->inputs[0] = petri_constant_int (self->graph, 0);
  node->inputs[1] = petri_constant_int (self->graph, differ);
}

static void
rewrite_node (Rewriter *self, PetriNode *node)
{
  use_real_objects (self, node->inputs, node->input_count);
  if (petri_find_candidates_in (node->inputs, node->input_count) != 0)
    {
      if (node->op != PETRI_IR_BRANCH && node->op != PETRI_IR_GUARD && node->op != PETRI_IR_SELECT)
        return replace_use (self, petri_node_get_candidate (node->inputs[0]), node);
      settle_comparison (self, node);
    }
  node->state = rewrite_state (self, node->state);
}

static void
rewrite_edge (const Rewriter *self, const PetriBlock *block, const PetriBlock *successor)
{
  guint edge = petri_block_get_predecessor_index (successor, block);

  for (PetriNode *phi = successor->first; phi->op == PETRI_IR_PHI; phi = phi->next)
    use_real_objects (self, &phi->inputs[edge], 1);
}

static void
rewrite_block (Rewriter *self, PetriBlock *block)
{
  const PetriEscapes *escapes = self->escapes;
  PetriCursor start = { self->graph, block, block->first };

  if (block->predecessor_count > 0)
    self->values = self->values_after[block->predecessors[0]->id];
  self->owns_values = FALSE;
  self->real = escapes->blocks[block->id].real & escapes->chosen;
  self->callers = NULL;
  self->caller_count = 0;

  if (block->predecessor_count > 1)
    merge_objects (self, block);
  for (PetriCandidateSet rest = petri_escapes_get_materialised (escapes, block); rest != 0;)
    materialise (self, start, petri_escapes_take (escapes, &rest));

  for (PetriNode *node = start.next; node != NULL; node = node->next)
    if (petri_node_get_candidate (node) != NULL)
      start_object (self, petri_node_get_candidate (node));
    else if (node->op != PETRI_IR_PHI)
      rewrite_node (self, node);

  block->loop_entry_state = rewrite_state (self, block->loop_entry_state);
  if (block->successor_count == 1)
    rewrite_edge (self, block, block->successors[0]);
  self->values_after[block->id] = self->values;
}

/* The nodes were models until now. From here on, each only stands for its object in states. */
static void
finish (const Rewriter *self)
{
  for (const PendingInput *each = self->pending; each < self->pending + self->pending_count; each++)
    each->phi->inputs[each->edge] =
        self->values_after[each->phi->block->predecessors[each->edge]->id][each->slot];

  for (PetriCandidateSet rest = self->escapes->chosen; rest != 0;)
    {
      PetriNode *node = petri_escapes_take (self->escapes, &rest)->node;

      node->op = PETRI_IR_VIRTUAL;
      node->input_count = 0;
      node->state = NULL;
      node->note = NULL;
    }
}

gboolean
petri_remove_allocations (PetriGraph *graph)
{
  PetriEscapes escapes = { graph, .mark = petri_graph_new_mark (graph) };
  Rewriter self = { &escapes, graph };

  petri_escapes_find_candidates (&escapes);
  if (escapes.chosen != 0)
    petri_escapes_analyse (&escapes);
  if (escapes.chosen == 0)
    return FALSE;

  for (PetriCandidateSet rest = escapes.chosen; rest != 0;)
    {
      PetriCandidate *candidate = petri_escapes_take (&escapes, &rest);

      candidate->first_slot = self.slot_count;
      self.slot_count = get_object_slot (candidate) + 1;
    }
  self.values = petri_graph_allocate (graph, PetriNode *, self.slot_count);
  self.values_after = petri_graph_allocate (graph, PetriNode **, graph->block_count);
  for (guint i = 0; i < graph->block_count; i++)
    rewrite_block (&self, graph->blocks[i]);
  finish (&self);
  return TRUE;
}

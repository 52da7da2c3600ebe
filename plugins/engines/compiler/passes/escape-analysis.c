/* Escape analysis. An object that is only read, written and locked is never allocated: its fields
 * become SSA values, its locks go, and frame states say how to make it on deoptimisation.
 *
 * An object stored in another counts as escaping. Once that other is gone, the next round can take
 * it too. */
#include "passes/effects.h"
#include "passes/passes.h"

#define MAX_CANDIDATES 64 /* in a round; a set of them is one word */
#define MAX_FIELDS 32

/* The note of an allocation leads here. */
typedef struct
{
  PetriNode *node;
  gint32 length;
  gboolean escapes;
  gboolean changes_in_loop; /* one that does not hold the allocation */
  PetriMemoryAccess *fields;
  guint field_count;
  guint number;
  guint first_slot; /* where its fields lie among those of all candidates */
} Candidate;

typedef struct
{
  PetriGraph *graph;
  Candidate *candidates[MAX_CANDIDATES];
  guint count;
  guint slot_count;

  /* By slot: each field's value, or NULL where its object does not exist. */
  PetriNode **values;
  gboolean owns_values;
  PetriNode ***values_after; /* by block */
  PetriNode ***loop_phis;    /* by loop */
  guint32 mark;
} Analysis;

static Candidate *
get_candidate (const PetriNode *node)
{
  return node != NULL ? node->note : NULL;
}

static gint32
get_offset (const PetriNode *access)
{
  return access->access.offset + (gint32) (access->inputs[1]->bits << access->access.scale);
}

/* field_count if there is none. */
static guint
find_field (const Candidate *candidate, const PetriNode *access)
{
  guint i = 0;

  while (i < candidate->field_count && candidate->fields[i].offset != get_offset (access))
    i++;
  return i;
}

/* Returns FALSE if the field cannot be told. */
static gboolean
add_access (PetriGraph *graph, Candidate *candidate, const PetriNode *node)
{
  const PetriNode *index = node->inputs[1];
  PetriMemoryAccess field = node->access;

  if (field.flags & PETRI_PLACE_ELEMENT
          ? !petri_node_is_constant (index) || index->bits < 0 || index->bits >= candidate->length
          : field.field == NULL || field.kind != PETRI_ACCESS_LOAD)
    return FALSE;

  field.offset = get_offset (node);
  if (find_field (candidate, node) == candidate->field_count)
    petri_arena_append (&graph->arena, candidate->fields, candidate->field_count, field);
  candidate->changes_in_loop |=
      node->op == PETRI_IR_STORE && node->block->loop != candidate->node->block->loop;
  return candidate->field_count <= MAX_FIELDS;
}

static gboolean
is_harmless_use (PetriGraph *graph, Candidate *candidate, const PetriNode *user, guint input)
{
  /* Other threads may share a box, and its loads have been folded. */
  if (candidate->node->op == PETRI_IR_BOX)
    return FALSE;
  switch (user->op)
    {
    case PETRI_IR_LOAD:
    case PETRI_IR_STORE:
      return input == 0 && !petri_access_is_impossible (user)
             && add_access (graph, candidate, user);
    case PETRI_IR_LOCK:
    case PETRI_IR_UNLOCK:
    case PETRI_IR_PUBLISH:
    case PETRI_IR_KEEP_ALIVE:
      return TRUE;
    default:
      return FALSE;
    }
}

static gboolean
has_fixed_size (const PetriNode *node)
{
  return node->op == PETRI_IR_NEW || node->op == PETRI_IR_BOX
         || (node->op == PETRI_IR_NEW_ARRAY && petri_node_is_constant (node->inputs[0])
             && (guint64) node->inputs[0]->bits <= MAX_FIELDS);
}

static void
find_escapes (PetriGraph *graph)
{
  for (guint i = 0; i < graph->block_count; i++)
    for (const PetriNode *node = graph->blocks[i]->first; node != NULL; node = node->next)
      for (guint j = 0; j < node->input_count; j++)
        {
          Candidate *candidate = get_candidate (node->inputs[j]);
          if (candidate != NULL && !candidate->escapes)
            candidate->escapes = !is_harmless_use (graph, candidate, node, j);
        }
}

static Candidate *
candidate_new (PetriGraph *graph, PetriNode *node)
{
  Candidate *self = petri_graph_allocate (graph, Candidate, 1);

  self->node = node;
  if (node->op == PETRI_IR_NEW_ARRAY)
    self->length = (gint32) node->inputs[0]->bits;
  if (node->op == PETRI_IR_BOX)
    {
      PetriMemoryAccess cache = { .type = PETRI_TYPE_VOID };

      petri_arena_append (&graph->arena, self->fields, self->field_count, node->access);
      petri_arena_append (&graph->arena, self->fields, self->field_count, cache);
    }
  return self;
}

static void
choose_candidates (Analysis *self)
{
  PetriGraph *graph = self->graph;
  Candidate **all = NULL;
  guint count = 0;

  for (guint i = 0; i < graph->block_count; i++)
    for (PetriNode *node = graph->blocks[i]->first; node != NULL; node = node->next)
      if (has_fixed_size (node))
        {
          Candidate *candidate = node->note = candidate_new (graph, node);
          petri_arena_append (&graph->arena, all, count, candidate);
        }
  if (count > 0)
    find_escapes (graph);

  for (guint i = 0; i < count; i++)
    if (all[i]->escapes || self->count == MAX_CANDIDATES)
      all[i]->node->note = NULL;
    else
      {
        all[i]->number = self->count;
        all[i]->first_slot = self->slot_count;
        self->candidates[self->count++] = all[i];
        self->slot_count += all[i]->field_count;
      }
}

static void
set_value (Analysis *self, guint slot, PetriNode *value)
{
  if (!self->owns_values)
    self->values = petri_arena_copy (&self->graph->arena, self->values,
                                     self->slot_count * sizeof (PetriNode *));
  self->owns_values = TRUE;
  self->values[slot] = value;
}

/* The set of the candidates among @values. */
static guint64
find_in_values (PetriNode *const *values, guint count)
{
  guint64 found = 0;

  for (guint i = 0; i < count; i++)
    {
      const Candidate *candidate = get_candidate (values[i]);
      if (candidate != NULL)
        found |= (guint64) 1 << candidate->number;
    }
  return found;
}

static guint64
find_in_frames (const Analysis *self, PetriState *state)
{
  if (state == NULL)
    return 0;
  if (state->mark != self->mark)
    state->note = find_in_values (state->values, petri_state_get_size (state))
                  | find_in_frames (self, state->caller);
  state->mark = self->mark;
  return state->note;
}

/* @state, or a copy that also describes the candidates that it mentions. */
static PetriState *
describe_objects (const Analysis *self, PetriState *state)
{
  PetriArena *arena = &self->graph->arena;
  guint64 found = find_in_frames (self, state);

  for (guint i = 0; state != NULL && i < state->object_count; i++)
    found |= find_in_values (state->objects[i].values, state->objects[i].field_count);
  if (found == 0)
    return state;

  PetriState *copy = petri_state_copy (self->graph, state);
  copy->objects = petri_arena_new (arena, PetriVirtualObject,
                                   state->object_count + __builtin_popcountll (found));
  for (guint i = 0; i < state->object_count; i++)
    copy->objects[i] = state->objects[i];
  for (; found != 0; found &= found - 1)
    {
      const Candidate *candidate = self->candidates[__builtin_ctzll (found)];
      copy->objects[copy->object_count++] = (PetriVirtualObject){
        candidate->node,
        candidate->node->stamp.klass,
        candidate->length,
        candidate->field_count,
        candidate->fields,
        petri_arena_copy (arena, self->values + candidate->first_slot,
                          candidate->field_count * sizeof (PetriNode *)),
      };
    }
  return copy;
}

static void
make_virtual (Analysis *self, const Candidate *candidate)
{
  PetriNode *node = candidate->node;

  for (guint i = 0; i < candidate->field_count; i++)
    set_value (self, candidate->first_slot + i,
               node->op == PETRI_IR_BOX
                   ? petri_node_resolve (node->inputs[i])
                   : petri_constant (self->graph, petri_type_widen (candidate->fields[i].type), 0));
  petri_node_remove (node);
  node->op = PETRI_IR_VIRTUAL;
  node->input_count = 0;
  node->state = NULL;
}

static void
replace_use (Analysis *self, const Candidate *candidate, PetriNode *node)
{
  if (node->op == PETRI_IR_LOAD)
    node->replacement = self->values[candidate->first_slot + find_field (candidate, node)];
  else if (node->op == PETRI_IR_STORE)
    set_value (self, candidate->first_slot + find_field (candidate, node),
               petri_emit_truncate ((PetriCursor){ self->graph, node->block, node },
                                    node->access.type, petri_node_resolve (node->inputs[2])));
  petri_node_remove (node);
}

static void
merge_slot (Analysis *self, PetriBlock *block, guint slot)
{
  PetriNode *first = self->values[slot];
  gboolean differs = FALSE;

  for (guint i = 1; i < block->predecessor_count; i++)
    {
      const PetriNode *other = self->values_after[block->predecessors[i]->id][slot];
      if (other == NULL)
        {
          set_value (self, slot, NULL);
          return;
        }
      differs |= other != first;
    }
  if (!differs)
    return;

  PetriNode *phi = petri_block_add_phi (self->graph, block, first->type, block->predecessor_count);
  for (guint i = 0; i < block->predecessor_count; i++)
    phi->inputs[i] = self->values_after[block->predecessors[i]->id][slot];
  set_value (self, slot, phi);
}

static void
open_loop (Analysis *self, PetriBlock *header)
{
  PetriNode **phis = petri_graph_allocate (self->graph, PetriNode *, self->slot_count);

  for (guint i = 0; i < self->count; i++)
    for (guint j = 0; self->candidates[i]->changes_in_loop && j < self->candidates[i]->field_count;
         j++)
      {
        guint slot = self->candidates[i]->first_slot + j;
        if (self->values[slot] == NULL)
          continue;
        phis[slot] = petri_block_add_phi (self->graph, header, self->values[slot]->type, 2);
        phis[slot]->inputs[0] = self->values[slot];
        set_value (self, slot, phis[slot]);
      }
  self->loop_phis[header->loop->id] = phis;
}

static void
close_loop (const Analysis *self, const PetriLoop *loop)
{
  for (guint slot = 0; slot < self->slot_count; slot++)
    if (self->loop_phis[loop->id][slot] != NULL)
      self->loop_phis[loop->id][slot]->inputs[1] =
          self->values_after[petri_loop_get_latch (loop)->id][slot];
}

static void
rewrite_block (Analysis *self, PetriBlock *block)
{
  PetriNode *first = block->first;

  if (block->predecessor_count > 0)
    self->values = self->values_after[block->predecessors[0]->id];
  self->owns_values = FALSE;
  if (petri_block_is_loop_header (block))
    open_loop (self, block);
  else
    for (guint slot = 0; block->predecessor_count > 1 && slot < self->slot_count; slot++)
      if (self->values[slot] != NULL)
        merge_slot (self, block, slot);

  for (PetriNode *node = first; node != NULL; node = node->next)
    if (get_candidate (node) != NULL)
      make_virtual (self, get_candidate (node));
    else if (node->input_count > 0 && get_candidate (node->inputs[0]) != NULL)
      replace_use (self, get_candidate (node->inputs[0]), node);
    else
      node->state = describe_objects (self, node->state);
  block->loop_entry_state = describe_objects (self, block->loop_entry_state);
  self->values_after[block->id] = self->values;
}

gboolean
petri_remove_allocations (PetriGraph *graph)
{
  Analysis analysis = { graph, .mark = petri_graph_new_mark (graph) };

  choose_candidates (&analysis);
  if (analysis.count == 0)
    return FALSE;

  analysis.values = petri_graph_allocate (graph, PetriNode *, analysis.slot_count);
  analysis.values_after = petri_graph_allocate (graph, PetriNode **, graph->block_count);
  analysis.loop_phis = petri_graph_allocate (graph, PetriNode **, graph->loop_count);
  for (guint i = 0; i < graph->block_count; i++)
    rewrite_block (&analysis, graph->blocks[i]);
  for (guint i = 0; i < graph->loop_count; i++)
    close_loop (&analysis, graph->loops[i]);
  for (guint i = 0; i < analysis.count; i++)
    analysis.candidates[i]->node->note = NULL;
  return TRUE;
}

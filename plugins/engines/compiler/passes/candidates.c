/* The objects that escape analysis considers, and what may be done to one that is virtual. */
#include "passes/effects.h"
#include "passes/escapes.h"

#include <stdlib.h>

#define MAX_FIELDS 32

static gint32
get_offset (const PetriNode *access)
{
  return access->access.offset + (gint32) (access->inputs[1]->bits << access->access.scale);
}

guint
petri_candidate_find_field (const PetriCandidate *self, const PetriNode *access)
{
  const PetriCandidate *family = self->family;
  guint i = 0;

  while (i < family->field_count && family->fields[i].offset != get_offset (access))
    i++;
  return i;
}

gboolean
petri_candidate_add_field (PetriCandidate *self, PetriGraph *graph, const PetriNode *access)
{
  PetriCandidate *family = self->family;
  PetriMemoryAccess field = access->access;

  self->changes_in_loop |=
      access->op == PETRI_IR_STORE && access->block->loop != self->node->block->loop;
  if (petri_candidate_find_field (self, access) < family->field_count)
    return TRUE;
  if (family->field_count == MAX_FIELDS)
    return FALSE;
  field.offset = get_offset (access);
  petri_arena_append (&graph->arena, family->fields, family->field_count, field);
  return TRUE;
}

static gboolean
has_known_place (const PetriCandidate *self, const PetriNode *access)
{
  const PetriNode *index = access->inputs[1];

  if (petri_access_is_impossible (access))
    return FALSE;
  if (access->access.flags & PETRI_PLACE_ELEMENT)
    return petri_node_is_constant (index) && index->bits >= 0
           && index->bits < petri_allocation_get_length (self->model);
  return access->access.field != NULL && access->access.kind == PETRI_ACCESS_LOAD;
}

gboolean
petri_candidate_allows (const PetriCandidate *self, const PetriNode *user, guint input)
{
  /* Other threads may share a box. */
  if (self->model->op == PETRI_IR_BOX)
    return user->op == PETRI_IR_LOAD && user->access.field == self->model->access.field;

  switch (user->op)
    {
    case PETRI_IR_LOAD:
    case PETRI_IR_STORE:
      return input == 0 && has_known_place (self, user);
    case PETRI_IR_BRANCH:
    case PETRI_IR_GUARD:
    case PETRI_IR_SELECT:
      return input < 2;
    case PETRI_IR_LOCK:
    case PETRI_IR_UNLOCK:
    case PETRI_IR_PUBLISH:
    case PETRI_IR_KEEP_ALIVE:
      return TRUE;
    default:
      return FALSE;
    }
}

PetriCandidateSet
petri_escapes_find_in_frames (const PetriEscapes *self, PetriState *state)
{
  if (state == NULL)
    return 0;
  if (state->mark != self->mark)
    state->note = petri_find_candidates_in (state->values, petri_state_get_size (state))
                  | petri_escapes_find_in_frames (self, state->caller);
  state->mark = self->mark;
  return state->note;
}

PetriCandidateSet
petri_escapes_find_in_state (const PetriEscapes *self, PetriState *state)
{
  PetriCandidateSet found = petri_escapes_find_in_frames (self, state);

  for (guint i = 0; state != NULL && i < state->object_count; i++)
    found |= petri_find_candidates_in (state->objects[i].values, state->objects[i].field_count);
  return found;
}

/* Choosing them. Until they are numbered, any number of nodes may have a note. */

typedef struct
{
  PetriGraph *graph;
  PetriCandidate **items;
  guint count;
} Applicants;

static gboolean
has_fixed_size (const PetriNode *node)
{
  return node->op == PETRI_IR_NEW || node->op == PETRI_IR_BOX
         || (node->op == PETRI_IR_NEW_ARRAY && petri_node_is_constant (node->inputs[0])
             && (guint64) node->inputs[0]->bits <= MAX_FIELDS);
}

/* A phi's first input comes before it, even in a loop. */
static const PetriNode *
find_model (const PetriGraph *graph, const PetriNode *node)
{
  if (node->op != PETRI_IR_PHI)
    return has_fixed_size (node) ? node : NULL;

  const PetriCandidate *first = petri_node_get_candidate (node->inputs[0]);
  return first != NULL && node->stamp.is_exact && node->stamp.klass == first->model->stamp.klass
                 && petri_graph_may (graph, PETRI_OPTIMISE_PARTIAL_ESCAPES)
             ? first->model
             : NULL;
}

/* One that escapes in its own block can gain nothing. */
static void
list_applicants (Applicants *self, const PetriBlock *block)
{
  for (PetriNode *node = block->first; node != NULL; node = node->next)
    {
      for (guint i = 0; node->op != PETRI_IR_PHI && i < node->input_count; i++)
        if (node->inputs[i]->block == block && node->inputs[i]->note != NULL
            && !petri_candidate_allows (node->inputs[i]->note, node, i))
          node->inputs[i]->note = NULL;

      const PetriNode *model = find_model (self->graph, node);
      if (model != NULL)
        {
          PetriCandidate *candidate = petri_graph_allocate (self->graph, PetriCandidate, 1);

          *candidate = (PetriCandidate){ node, model, .family = candidate };
          node->note = candidate;
          petri_arena_append (&self->graph->arena, self->items, self->count, candidate);
        }
    }
}

static gboolean
has_inputs_alike (const PetriCandidate *phi)
{
  for (guint i = 0; i < phi->node->input_count; i++)
    {
      const PetriCandidate *input = petri_node_get_candidate (phi->node->inputs[i]);

      if (input == NULL || input->model->op != phi->model->op
          || input->model->stamp.klass != phi->model->stamp.klass
          || petri_allocation_get_length (input->model) != petri_allocation_get_length (phi->model))
        return FALSE;
    }
  return TRUE;
}

static void
join_families (const PetriEscapes *self, const PetriCandidate *a, const PetriCandidate *b)
{
  const PetriCandidate *ending = b->family;
  PetriCandidate *lasting = a->family;

  for (PetriCandidateSet rest = ending != lasting ? self->chosen : 0; rest != 0;)
    {
      PetriCandidate *member = petri_escapes_take (self, &rest);
      if (member->family == ending)
        member->family = lasting;
    }
}

/* A phi that is dropped may be another's input. The analysis then finds that one to be real. */
static void
make_families (PetriEscapes *self)
{
  for (PetriCandidateSet rest = self->chosen; rest != 0;)
    {
      const PetriCandidate *candidate = petri_escapes_take (self, &rest);
      PetriNode *phi = candidate->node;

      if (phi->op != PETRI_IR_PHI)
        continue;
      if (has_inputs_alike (candidate))
        for (guint i = 0; i < phi->input_count; i++)
          join_families (self, candidate, petri_node_get_candidate (phi->inputs[i]));
      else
        {
          self->chosen &= ~petri_node_get_candidate_set (phi);
          phi->note = NULL;
        }
    }
}

/* A box's fields are the inputs of its node. */
static void
add_box_fields (PetriGraph *graph, PetriCandidate *family)
{
  PetriMemoryAccess cache = { .type = PETRI_TYPE_VOID };

  petri_arena_append (&graph->arena, family->fields, family->field_count, family->model->access);
  petri_arena_append (&graph->arena, family->fields, family->field_count, cache);
}

static int
compare_frequencies (const void *a, const void *b)
{
  const PetriNode *first = (*(PetriCandidate *const *) a)->node;
  const PetriNode *second = (*(PetriCandidate *const *) b)->node;

  if (first->block->frequency != second->block->frequency)
    return first->block->frequency > second->block->frequency ? -1 : 1;
  return (int) first->id - (int) second->id;
}

void
petri_escapes_find_candidates (PetriEscapes *self)
{
  Applicants applicants = { self->graph };
  guint count = 0;

  for (guint i = 0; i < self->graph->block_count; i++)
    list_applicants (&applicants, self->graph->blocks[i]);
  if (applicants.count > PETRI_MAX_CANDIDATES)
    qsort (applicants.items, applicants.count, sizeof (gpointer), compare_frequencies);

  for (guint i = 0; i < applicants.count; i++)
    {
      PetriCandidate *candidate = applicants.items[i];

      if (count == PETRI_MAX_CANDIDATES)
        candidate->node->note = NULL;
      else if (candidate->node->note != NULL)
        {
          candidate->number = count;
          self->candidates[count++] = candidate;
          self->chosen |= petri_node_get_candidate_set (candidate->node);
        }
    }

  make_families (self);
  for (PetriCandidateSet rest = self->chosen; rest != 0;)
    {
      PetriCandidate *family = petri_escapes_take (self, &rest)->family;
      if (family->model->op == PETRI_IR_BOX && family->field_count == 0)
        add_box_fields (self->graph, family);
    }
}

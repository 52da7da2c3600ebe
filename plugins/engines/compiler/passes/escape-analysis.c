/* Where each candidate must be real; see escapes.h.
 *
 * It is real in a block that lets it escape, and from there on for as long as it is live. An
 * allocation needs a frame state, which only a branch can lend to the blocks that follow it. So
 * being real also spreads backwards, as far as a branch. */
#include "passes/escapes.h"

#include <petri/constant-pool.h>

/* Allocating later must save this share of a family's allocations, and add few stores. */
#define MIN_SAVING 0.1F
#define MAX_ADDED_NODES 96

typedef struct
{
  PetriEscapes *escapes;
  PetriCandidateSet *defined; /* by block */
  PetriCandidateSet *kept;    /* by block: those that its successors cannot allocate */
  gboolean changed;
} Analysis;

static PetriBlockEscapes *
get_sets (const Analysis *self, const PetriBlock *block)
{
  return &self->escapes->blocks[block->id];
}

static void
note_uses (const Analysis *self, const PetriNode *node)
{
  PetriBlockEscapes *sets = get_sets (self, node->block);

  for (guint i = 0; i < node->input_count; i++)
    {
      PetriCandidate *candidate = petri_node_get_candidate (node->inputs[i]);
      PetriCandidateSet set = petri_node_get_candidate_set (node->inputs[i]);

      if (candidate == NULL)
        continue;
      if (node->op == PETRI_IR_PHI)
        {
          get_sets (self, node->block->predecessors[i])->live_in |= set;
          continue;
        }
      sets->live_in |= set;
      if (!petri_candidate_allows (candidate, node, i)
          || ((node->op == PETRI_IR_LOAD || node->op == PETRI_IR_STORE)
              && !petri_candidate_add_field (candidate, self->escapes->graph, node)))
        sets->real |= set;
    }
  sets->live_in |= petri_escapes_find_in_state (self->escapes, node->state);
}

static void
find_liveness (Analysis *self)
{
  const PetriGraph *graph = self->escapes->graph;

  for (guint i = 0; i < graph->block_count; i++)
    {
      const PetriBlock *block = graph->blocks[i];

      for (const PetriNode *node = block->first; node != NULL; node = node->next)
        {
          self->defined[i] |= petri_node_get_candidate_set (node);
          note_uses (self, node);
        }
      get_sets (self, block)->live_in |=
          petri_escapes_find_in_state (self->escapes, block->loop_entry_state);
    }

  /* Whatever is live into a loop is live throughout it. */
  for (guint i = graph->block_count; i-- > 0;)
    {
      const PetriBlock *block = graph->blocks[i];
      PetriBlockEscapes *sets = get_sets (self, block);

      for (guint j = 0; j < block->successor_count; j++)
        if (block->successors[j]->id > i)
          sets->live_in |= get_sets (self, block->successors[j])->live_in;
      sets->live_in &= ~self->defined[i];
      for (guint j = i + 1; petri_block_is_loop_header (block) && j < block->loop->end; j++)
        self->escapes->blocks[j].live_in |= sets->live_in;
    }
}

static gboolean
catches_lack_of_memory (const PetriMethod *method, const PetriExceptionHandler *handler)
{
  static const char *const names[] = { "java/lang/OutOfMemoryError",
                                       "java/lang/VirtualMachineError", "java/lang/Error",
                                       "java/lang/Throwable", NULL };

  return handler->class_index == 0
         || g_strv_contains (
             names, petri_pool_get_text (petri_method_get_version (method), handler->class_index));
}

/* A frame that has virtual objects cannot run such a handler, since it has no memory to make them
 * in. So no allocation moves into or out of the code that one covers. */
static gboolean
handles_lack_of_memory (const PetriState *state)
{
  for (; state != NULL && state->catches; state = state->caller)
    {
      const PetriCode *code = petri_method_get_code (state->method);

      for (guint i = 0; i < code->handler_count; i++)
        if (state->bci >= code->handlers[i].start && state->bci < code->handlers[i].end
            && catches_lack_of_memory (state->method, &code->handlers[i]))
          return TRUE;
    }
  return FALSE;
}

static PetriCandidateSet
get_family (const PetriEscapes *escapes, const PetriCandidate *candidate)
{
  PetriCandidateSet members = 0;

  for (PetriCandidateSet rest = escapes->chosen; rest != 0;)
    {
      const PetriCandidate *other = petri_escapes_take (escapes, &rest);
      if (other->family == candidate->family)
        members |= petri_node_get_candidate_set (other->node);
    }
  return members;
}

/* One that is locked stays too: its lock would have to go among those taken since. */
static void
find_kept (const Analysis *self)
{
  const PetriEscapes *escapes = self->escapes;
  PetriCandidateSet immovable = 0;

  for (PetriCandidateSet rest = escapes->chosen; rest != 0;)
    {
      const PetriCandidate *candidate = petri_escapes_take (escapes, &rest);
      if (handles_lack_of_memory (candidate->node->state))
        immovable |= get_family (escapes, candidate);
    }

  for (guint i = 0; i < escapes->graph->block_count; i++)
    {
      const PetriState *state = escapes->graph->blocks[i]->last->state;

      self->kept[i] = state == NULL || handles_lack_of_memory (state) ? escapes->chosen : immovable;
      for (; state != NULL; state = state->caller)
        self->kept[i] |= petri_find_candidates_in (
            state->values + state->local_count + state->stack_count, state->lock_count);
    }
}

static void
make_real (Analysis *self, const PetriBlock *block, PetriCandidateSet set)
{
  PetriBlockEscapes *sets = get_sets (self, block);

  set &= (sets->live_in | self->defined[block->id]) & ~sets->real;
  sets->real |= set;
  self->changed |= set != 0;
}

/* A virtual phi takes its input's fields over, so nothing else may go on naming that input. */
static void
spread_through_phis (Analysis *self, const PetriBlock *block, guint edge)
{
  const PetriBlock *from = block->predecessors[edge];
  const PetriBlockEscapes *sets = get_sets (self, block);
  PetriCandidateSet shared = sets->live_in;

  for (const PetriNode *phi = block->first; phi->op == PETRI_IR_PHI; phi = phi->next)
    {
      PetriCandidateSet input = petri_node_get_candidate_set (phi->inputs[edge]);
      PetriCandidateSet own = petri_node_get_candidate_set (phi);

      if ((input & ~shared & ~get_sets (self, from)->real) == 0)
        make_real (self, block, own);
      if ((own & ~sets->real) == 0)
        make_real (self, from, input);
      shared |= input;
    }
}

static void
spread_forwards (Analysis *self, const PetriBlock *block)
{
  for (guint i = 0; i < block->predecessor_count; i++)
    {
      make_real (self, block,
                 get_sets (self, block->predecessors[i])->real & get_sets (self, block)->live_in);
      spread_through_phis (self, block, i);
    }
}

/* One allocation before a branch is better than one on each way out of it. */
static void
spread_backwards (Analysis *self, const PetriBlock *block)
{
  PetriCandidateSet in_any = 0;
  PetriCandidateSet in_all = self->escapes->chosen;

  for (guint i = 0; i < block->successor_count; i++)
    {
      const PetriBlockEscapes *sets = get_sets (self, block->successors[i]);

      in_any |= sets->real & sets->live_in;
      in_all &= sets->real & sets->live_in;
    }
  make_real (self, block, in_any & (in_all | self->kept[block->id]));
}

static void
spread (Analysis *self)
{
  const PetriGraph *graph = self->escapes->graph;

  do
    {
      self->changed = FALSE;
      for (guint i = 0; i < graph->block_count; i++)
        spread_forwards (self, graph->blocks[i]);
      for (guint i = graph->block_count; i-- > 0;)
        spread_backwards (self, graph->blocks[i]);
    }
  while (self->changed);
}

static gboolean
starts_real (const Analysis *self, const PetriNode *node)
{
  return (get_sets (self, node->block)->real & petri_node_get_candidate_set (node)) != 0;
}

/* Makes the families that would gain too little real from the start. */
static void
weigh_families (Analysis *self)
{
  const PetriEscapes *escapes = self->escapes;
  float savings[PETRI_MAX_CANDIDATES] = { 0 }; /* both by family */
  guint added_nodes[PETRI_MAX_CANDIDATES] = { 0 };

  for (PetriCandidateSet rest = escapes->chosen; rest != 0;)
    {
      const PetriCandidate *each = petri_escapes_take (escapes, &rest);
      if (each->node->op != PETRI_IR_PHI && !starts_real (self, each->node))
        savings[each->family->number] += each->node->block->frequency * (1 - MIN_SAVING);
    }
  for (guint i = 0; i < escapes->graph->block_count; i++)
    {
      const PetriBlock *block = escapes->graph->blocks[i];

      for (PetriCandidateSet rest = petri_escapes_get_materialised (escapes, block); rest != 0;)
        {
          const PetriCandidate *family = petri_escapes_take (escapes, &rest)->family;

          savings[family->number] -= block->frequency;
          added_nodes[family->number] += 2 + family->field_count;
        }
    }
  for (PetriCandidateSet rest = escapes->chosen; rest != 0;)
    {
      const PetriCandidate *each = petri_escapes_take (escapes, &rest);
      if (savings[each->family->number] < 0 || added_nodes[each->family->number] > MAX_ADDED_NODES)
        make_real (self, each->node->block, petri_node_get_candidate_set (each->node));
    }
}

void
petri_escapes_analyse (PetriEscapes *escapes)
{
  PetriGraph *graph = escapes->graph;
  Analysis self = { escapes, petri_graph_allocate (graph, PetriCandidateSet, graph->block_count),
                    petri_graph_allocate (graph, PetriCandidateSet, graph->block_count) };

  escapes->blocks = petri_graph_allocate (graph, PetriBlockEscapes, graph->block_count);
  find_liveness (&self);
  find_kept (&self);
  do
    {
      spread (&self);
      weigh_families (&self);
    }
  while (self.changed);

  for (PetriCandidateSet rest = escapes->chosen; rest != 0;)
    {
      PetriNode *node = petri_escapes_take (escapes, &rest)->node;

      if (starts_real (&self, node))
        {
          escapes->chosen &= ~petri_node_get_candidate_set (node);
          node->note = NULL;
        }
    }
}

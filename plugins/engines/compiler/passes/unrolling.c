/* Unrolling small counted loops without branches. A new loop that makes several iterations at a
 * time, with one test and one poll, goes before the old one, which finishes off. */
#include "passes/loop-copies.h"
#include "passes/vector-plan.h"

#define FACTOR 4
#define MAX_NODES 16
#define MIN_ITERATIONS 12.0F

typedef struct
{
  PetriGraph *graph;
  const PetriLoop *loop;
  PetriCountedLoop counted;
  PetriBlock *header; /* the new ones */
  PetriBlock *body;
} Unroller;

static gboolean
is_worth_unrolling (const PetriGraph *graph, const PetriLoop *loop)
{
  guint count = 0;

  if (loop->end - loop->header->id != 2 || loop->iterations < MIN_ITERATIONS)
    return FALSE;
  for (guint i = loop->header->id; i < loop->end; i++)
    for (const PetriNode *node = graph->blocks[i]->first; node != NULL; node = node->next)
      {
        /* Copies of a lock can be coarsened into one. */
        if ((petri_node_has (node, PETRI_TRAIT_KILLS | PETRI_TRAIT_THROWS)
             && node->op != PETRI_IR_LOCK)
            || petri_node_synchronises (node) || node->op == PETRI_IR_CALL_LEAF
            || node->op == PETRI_IR_CALL_PURE)
          return FALSE;
        count += node->op != PETRI_IR_PHI && node->op != PETRI_IR_POLL
                 && !petri_node_has (node, PETRI_TRAIT_ENDS_BLOCK);
      }
  return count <= MAX_NODES;
}

static void
copy_block (const Unroller *self, const PetriBlock *block, gboolean is_last_time)
{
  for (PetriNode *node = block->first; node != block->last; node = node->next)
    if (node->op != PETRI_IR_PHI && (node->op != PETRI_IR_POLL || is_last_time))
      petri_node_insert (petri_node_copy_in_loop (self->graph, node), self->body, NULL);
}

/* Gives each phi the value that it has in the next iteration, all at once. */
static void
step_phis (const Unroller *self)
{
  PetriNode **values = NULL;
  guint count = 0;

  for (PetriNode *phi = self->loop->header->first; phi->op == PETRI_IR_PHI; phi = phi->next)
    petri_arena_append (&self->graph->arena, values, count, petri_node_get_copy (phi->inputs[1]));
  for (PetriNode *phi = self->loop->header->first; phi->op == PETRI_IR_PHI; phi = phi->next)
    phi->note = *values++;
}

/* The old loop will start from where the new one's phis leave off. */
static void
add_phis (const Unroller *self)
{
  for (PetriNode *phi = self->loop->header->first; phi->op == PETRI_IR_PHI; phi = phi->next)
    {
      PetriNode *copy = petri_node_copy (self->graph, phi);

      copy->note = NULL;
      petri_node_insert (copy, self->header, NULL);
      phi->inputs[0] = phi->note = copy;
    }
}

/* The limit, drawn in by the iterations that follow the first, and by one more if the old loop must
 * make one. If that would wrap round, it stops at the end of the ints, where the strict test always
 * fails. */
static PetriRelation
make_test (const Unroller *self)
{
  const PetriCountedLoop *counted = &self->counted;
  PetriCursor entry = petri_loop_get_entry_cursor (self->graph, self->loop);
  gboolean ascends = counted->stride > 0;
  gint64 margin = counted->stride * (FACTOR - 1 + counted->is_tested_last);
  PetriNode *nearest =
      petri_constant (self->graph, PETRI_TYPE_INT, (ascends ? G_MININT32 : G_MAXINT32) + margin);
  PetriCondition condition = ascends ? PETRI_IF_LESS : PETRI_IF_GREATER;
  PetriNode *limit = petri_emit_select (
      entry, (PetriRelation){ condition, counted->limit, nearest }, nearest, counted->limit);

  return (PetriRelation){ condition, counted->counter->note,
                          petri_emit_immediate (entry, PETRI_IR_SUB, limit, margin) };
}

static void
connect (const Unroller *self, PetriRelation test)
{
  PetriGraph *graph = self->graph;
  PetriBlock *old_header = self->loop->header;
  PetriBlock *entry = petri_loop_get_entry (self->loop);
  PetriBlock *between = petri_block_new (graph);
  PetriNode *branch = petri_node_new (graph, PETRI_IR_BRANCH, PETRI_TYPE_VOID, 2, NULL);
  float leaving = FACTOR / self->loop->iterations;

  entry->successor_count = 0;
  petri_block_link (graph, entry, self->header, 1);
  petri_node_set_test (branch, test);
  petri_node_insert (branch, self->header, NULL);
  petri_block_link (graph, self->header, self->body, 1 - leaving);
  petri_block_link (graph, self->header, between, leaving);
  petri_block_jump (graph, self->body, self->header);

  petri_block_jump (graph, between, old_header);
  old_header->predecessors[0] = between;
  old_header->predecessor_count--;
  for (guint i = 0; i < 2; i++)
    old_header->probabilities[i] = 0.5F;
}

static void
unroll (Unroller *self)
{
  PetriBlock *header = self->loop->header;
  PetriBlock *latch = petri_loop_get_latch (self->loop);

  self->header = petri_block_new (self->graph);
  self->body = petri_block_new (self->graph);
  add_phis (self);

  PetriRelation test = make_test (self);
  for (guint i = 0; i < FACTOR; i++)
    {
      copy_block (self, header, FALSE);
      copy_block (self, latch, i == FACTOR - 1);
      step_phis (self);
    }
  for (PetriNode *phi = header->first; phi->op == PETRI_IR_PHI; phi = phi->next)
    phi->inputs[0]->inputs[1] = phi->note;
  connect (self, test);

  /* The old loop is left with only a few iterations, unless its counter wraps round. */
  if (petri_counted_loop_cannot_overflow (&self->counted) && !self->counted.is_tested_last
      && petri_loop_find_poll (self->loop) != NULL)
    petri_node_remove (petri_loop_find_poll (self->loop));

  /* A later loop must see this one's own nodes, and not their copies. */
  for (PetriNode *node = header->first; node != NULL; node = node->next)
    node->note = NULL;
}

gboolean
petri_unroll_loops (PetriGraph *graph)
{
  gboolean changed = FALSE;

  for (guint i = 0; i < graph->loop_count; i++)
    {
      Unroller unroller = { graph, graph->loops[i] };

      if (is_worth_unrolling (graph, unroller.loop)
          && petri_loop_find_counter (unroller.loop, &unroller.counted)
          && unroller.counted.test == unroller.loop->header->last
          && petri_plan_vectors (graph, unroller.loop) == NULL)
        {
          unroll (&unroller);
          changed = TRUE;
        }
    }
  return changed;
}

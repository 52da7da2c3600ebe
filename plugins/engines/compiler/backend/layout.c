/* Block layout, after Pettis and Hansen: the most travelled edges become fall-throughs, which
 * links blocks into chains and turns loops so that their test comes last. Cold chains go last. */
#include "backend/lir.h"

#include <stdlib.h>

/* Runs for each run of the method. */
#define COLD_FREQUENCY 0.02f
#define ALIGNED_FREQUENCY 4.0f

/* Falling through in place of a jump saves an instruction as well as a taken branch. */
#define JUMP_BONUS 1.3f

typedef struct
{
  guint32 from;
  guint32 to;
  float weight;
} Edge;

typedef struct
{
  PetriLirBlock *next;
  gboolean has_previous;
  gboolean is_placed;
  guint32 other_end; /* of the chain that this block starts or ends */
  guint32 head;
  float frequency; /* in a chain's head: the highest in the chain */
} Link;

static gboolean
has_code (const PetriLirBlock *block)
{
  if (block->source->id == 0 || block->first->node->op != PETRI_IR_JUMP
      || petri_block_is_loop_header (block->source))
    return TRUE;
  for (guint i = 0; i < block->phi_count; i++)
    if (petri_phi_is_stored (&block->phis[i]))
      return TRUE;
  for (const PetriMove *move = block->edge_moves; move != NULL; move = move->next)
    if (!petri_move_is_redundant (move))
      return TRUE;
  return FALSE;
}

static void
skip_empty_blocks (PetriLir *lir)
{
  for (guint i = 0; i < lir->graph->block_count; i++)
    lir->blocks[i].destination = &lir->blocks[i];
  for (guint i = lir->graph->block_count; i-- > 0;)
    {
      PetriLirBlock *block = &lir->blocks[i];
      if (!has_code (block))
        block->destination = petri_lir_get_block (lir, block->source->successors[0])->destination;
    }
}

static int
compare_edges (const void *a, const void *b)
{
  const Edge *first = a;
  const Edge *second = b;

  if (first->weight != second->weight)
    return first->weight > second->weight ? -1 : 1;
  return first->from != second->from ? (int) first->from - (int) second->from
                                     : (int) first->to - (int) second->to;
}

static gboolean
is_exceptional (const PetriBlock *block)
{
  return block->last->op == PETRI_IR_DEOPTIMISE || block->last->op == PETRI_IR_UNREACHABLE;
}

static Edge *
list_edges (const PetriLir *lir, guint *count)
{
  Edge *edges = NULL;

  for (guint from = 0; from < lir->graph->block_count; from++)
    {
      const PetriBlock *source = lir->blocks[from].source;
      gboolean is_jump = source->last->op == PETRI_IR_JUMP || source->last->op == PETRI_IR_TRY;

      if (lir->blocks[from].destination != &lir->blocks[from])
        continue;
      for (guint i = 0; i < (is_jump ? 1 : source->successor_count); i++)
        {
          Edge edge = { from, lir->blocks[source->successors[i]->id].destination->source->id,
                        source->frequency * (is_jump ? JUMP_BONUS : source->probabilities[i]) };
          if (is_jump || !is_exceptional (lir->blocks[edge.to].source))
            petri_arena_append (lir->arena, edges, *count, edge);
        }
    }
  if (*count > 0)
    qsort (edges, *count, sizeof *edges, compare_edges);
  return edges;
}

static Link *
make_chains (const PetriLir *lir)
{
  Link *links = petri_arena_new (lir->arena, Link, lir->graph->block_count);
  guint count = 0;
  const Edge *edges = list_edges (lir, &count);

  for (guint i = 0; i < lir->graph->block_count; i++)
    links[i].other_end = i;
  for (const Edge *edge = edges; edge < edges + count; edge++)
    {
      guint32 head = links[edge->from].other_end;
      guint32 tail = links[edge->to].other_end;

      if (links[edge->from].next != NULL || links[edge->to].has_previous || head == edge->to)
        continue;
      links[edge->from].next = &lir->blocks[edge->to];
      links[edge->to].has_previous = TRUE;
      links[head].other_end = tail;
      links[tail].other_end = head;
    }

  for (guint head = 0; head < lir->graph->block_count; head++)
    for (const PetriLirBlock *block = links[head].has_previous ? NULL : &lir->blocks[head];
         block != NULL; block = links[block->source->id].next)
      {
        links[block->source->id].head = head;
        if (!is_exceptional (block->source))
          links[head].frequency = MAX (links[head].frequency, block->source->frequency);
      }
  return links;
}

static void
place_chains (PetriLir *lir, Link *links, float lowest_frequency)
{
  for (guint i = 0; i < lir->graph->block_count; i++)
    {
      guint32 head = links[i].head;

      if (links[head].is_placed || (i > 0 && links[head].frequency < lowest_frequency)
          || lir->blocks[i].destination != &lir->blocks[i])
        continue;
      links[head].is_placed = TRUE;
      for (PetriLirBlock *block = &lir->blocks[head]; block != NULL;
           block = links[block->source->id].next)
        lir->layout[lir->layout_count++] = block;
    }
}

/* The first block of each hot innermost loop. */
static void
choose_alignments (const PetriLir *lir)
{
  gboolean *is_started = petri_arena_new (lir->arena, gboolean, lir->graph->loop_count);

  for (guint i = 0; i < lir->layout_count; i++)
    {
      const PetriLoop *loop = lir->layout[i]->source->loop;

      if (loop == NULL || loop->has_inner_loops || is_started[loop->id])
        continue;
      is_started[loop->id] = TRUE;
      lir->layout[i]->is_aligned = loop->header->frequency >= ALIGNED_FREQUENCY;
    }
}

void
petri_lir_lay_out (PetriLir *lir)
{
  skip_empty_blocks (lir);

  Link *links = make_chains (lir);
  lir->layout = petri_arena_new (lir->arena, PetriLirBlock *, lir->graph->block_count);
  place_chains (lir, links, COLD_FREQUENCY);
  place_chains (lir, links, 0);
  choose_alignments (lir);
}

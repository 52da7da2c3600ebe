/* The shape of a graph: the order of its blocks, their dominators, loops and frequencies. Graphs
 * are reducible, so one pass finds each. */
#include "ir/edit.h"

#define MAX_ITERATIONS 1000.0F
#define MAX_FREQUENCY 1e12F

typedef struct
{
  PetriBlock *block;
  guint visited; /* of its successors */
} Visit;

/* The walk takes the likelier of two successors last, so that it will directly follow. */
static PetriBlock *
get_successor_to_visit (const PetriBlock *block, guint turn)
{
  gboolean is_second_likelier =
      block->successor_count == 2 && block->probabilities[1] > block->probabilities[0];
  return block->successors[is_second_likelier ? turn : block->successor_count - 1 - turn];
}

/* Lists the reachable blocks in reverse postorder, and gives them a new mark. */
static void
list_blocks (PetriGraph *self)
{
  g_autoptr (GArray) stack = g_array_sized_new (FALSE, FALSE, sizeof (Visit), 64);
  guint32 mark = petri_graph_new_mark (self);
  Visit visit = { self->blocks[0] };

  self->block_count = 0;
  visit.block->mark = mark;
  while (TRUE)
    if (visit.visited < visit.block->successor_count)
      {
        PetriBlock *successor = get_successor_to_visit (visit.block, visit.visited++);
        if (successor->mark == mark)
          continue;
        successor->mark = mark;
        g_array_append_val (stack, visit);
        visit = (Visit){ successor };
      }
    else
      {
        petri_arena_append (&self->arena, self->blocks, self->block_count, visit.block);
        if (stack->len == 0)
          break;
        visit = g_array_index (stack, Visit, --stack->len);
      }

  for (guint low = 0, high = self->block_count - 1; low < high; low++, high--)
    {
      PetriBlock *block = self->blocks[low];
      self->blocks[low] = self->blocks[high];
      self->blocks[high] = block;
    }
}

static void
drop_unreachable_predecessors (PetriBlock *block)
{
  for (guint i = block->predecessor_count; i-- > 0;)
    if (block->predecessors[i]->mark != block->mark)
      petri_block_remove_predecessor (block, i);
}

/* Moves the nodes of @block's only successor into it, and leaves that one empty. */
static void
absorb_successor (PetriBlock *block)
{
  PetriBlock *successor = block->successors[0];

  petri_node_remove (block->last);
  while (successor->first != NULL)
    {
      PetriNode *node = successor->first;

      petri_node_remove (node);
      if (node->op == PETRI_IR_PHI)
        node->replacement = node->inputs[0];
      else
        petri_node_insert (node, block, NULL);
    }

  block->successors = successor->successors;
  block->probabilities = successor->probabilities;
  block->successor_count = successor->successor_count;
  block->loop_entry_state = successor->loop_entry_state;
  for (guint i = 0; i < block->successor_count; i++)
    {
      PetriBlock *next = block->successors[i];
      next->predecessors[petri_block_get_predecessor_index (next, successor)] = block;
    }
}

static void
join_blocks (PetriGraph *self)
{
  guint count = 0;

  for (guint i = 0; i < self->block_count; i++)
    drop_unreachable_predecessors (self->blocks[i]);
  for (guint i = 0; i < self->block_count; i++)
    {
      PetriBlock *block = self->blocks[i];
      if (block->first == NULL)
        continue;
      while (block->last->op == PETRI_IR_JUMP && block->successors[0]->predecessor_count == 1)
        absorb_successor (block);
      block->id = count;
      block->loop = NULL;
      self->blocks[count++] = block;
    }
  self->block_count = count;
}

static void
find_dominator (PetriBlock *block)
{
  PetriBlock *common = NULL;

  for (guint i = 0; i < block->predecessor_count; i++)
    {
      PetriBlock *other = block->predecessors[i];
      if (other->id >= block->id)
        continue;
      while (common != NULL && common != other)
        if (common->id > other->id)
          common = common->dominator;
        else
          other = other->dominator;
      common = other;
    }
  block->dominator = common;
  block->dominator_depth = common != NULL ? common->dominator_depth + 1 : 0;
}

/* Walks back from the latch. Inner loops are known already, and are passed in one step. */
static void
find_loop (PetriGraph *self, PetriBlock *header, GPtrArray *pending)
{
  PetriLoop *loop = petri_graph_allocate (self, PetriLoop, 1);

  loop->header = header;
  header->loop = loop;
  self->loop_count++;
  g_ptr_array_add (pending, petri_loop_get_latch (loop));
  while (pending->len > 0)
    {
      PetriBlock *block = g_ptr_array_steal_index_fast (pending, pending->len - 1);
      PetriLoop *inner = block->loop;

      if (inner == NULL)
        {
          block->loop = loop;
          for (guint i = 0; i < block->predecessor_count; i++)
            g_ptr_array_add (pending, block->predecessors[i]);
          continue;
        }
      while (inner->parent != NULL)
        inner = inner->parent;
      if (inner != loop)
        {
          inner->parent = loop;
          loop->has_inner_loops = TRUE;
          g_ptr_array_add (pending, petri_loop_get_entry (inner));
        }
    }
}

static void
find_loops (PetriGraph *self)
{
  g_autoptr (GPtrArray) pending = g_ptr_array_new ();

  self->loop_count = 0;
  for (guint i = self->block_count; i-- > 0;)
    {
      PetriBlock *block = self->blocks[i];
      if (block->predecessor_count == 2 && block->predecessors[1]->id >= i)
        find_loop (self, block, pending);
    }
}

/* Renumbers the blocks so that each loop's lie together: a header reserves room for its loop. */
static void
gather_loops (PetriGraph *self)
{
  PetriBlock **blocks = petri_graph_allocate (self, PetriBlock *, self->block_count);
  guint32 *sizes = petri_graph_allocate (self, guint32, self->block_count); /* by header */
  guint32 outside = 0;

  for (guint i = 0; i < self->block_count; i++)
    for (PetriLoop *loop = self->blocks[i]->loop; loop != NULL; loop = loop->parent)
      sizes[loop->header->id]++;

  self->loops = petri_graph_allocate (self, PetriLoop *, self->loop_count);
  self->loop_count = 0;
  for (guint i = 0; i < self->block_count; i++)
    {
      PetriBlock *block = self->blocks[i];
      PetriLoop *loop = block->loop;

      if (petri_block_is_loop_header (block))
        {
          guint32 *next = loop->parent != NULL ? &loop->parent->end : &outside;
          loop->end = *next;
          *next += sizes[i];
          loop->id = self->loop_count++;
          self->loops[loop->id] = loop;
        }
      block->id = loop != NULL ? loop->end++ : outside++;
      blocks[block->id] = block;
    }
  self->blocks = blocks;
}

/* Sets the frequencies of the blocks from @start up to @end, relative to the first. */
static void
spread_frequency (PetriGraph *self, guint start, guint end)
{
  for (guint i = start; i < end; i++)
    self->blocks[i]->frequency = i == start ? 1 : 0;
  for (guint i = start; i < end; i++)
    {
      PetriBlock *block = self->blocks[i];

      if (i > start && petri_block_is_loop_header (block))
        block->frequency = MIN (block->frequency * block->loop->iterations, MAX_FREQUENCY);
      for (guint j = 0; j < block->successor_count; j++)
        if (block->successors[j]->id > i && block->successors[j]->id < end)
          block->successors[j]->frequency += block->frequency * block->probabilities[j];
    }
}

static void
find_frequencies (PetriGraph *self)
{
  for (guint i = self->loop_count; i-- > 0;)
    {
      PetriLoop *loop = self->loops[i];

      spread_frequency (self, loop->header->id, loop->end);
      loop->iterations = 1 / MAX (1 - petri_loop_get_latch (loop)->frequency, 1 / MAX_ITERATIONS);
    }
  spread_frequency (self, 0, self->block_count);
}

void
petri_graph_order (PetriGraph *self)
{
  list_blocks (self);
  join_blocks (self);
  for (guint i = 0; i < self->block_count; i++)
    find_dominator (self->blocks[i]);
  find_loops (self);
  if (self->loop_count > 0)
    gather_loops (self);
  find_frequencies (self);
}

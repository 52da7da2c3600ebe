/* Finding a method's basic blocks and loops. */
#include "builder/flow.h"

#include <string.h>

#define MAX_MOVES 4

/* Limits on copying blocks to give each loop one entry. */
#define MAX_COPIED_LOOPS 32
#define MAX_GROWTH 8

static gboolean
is_move (guint8 opcode)
{
  return (opcode >= PETRI_OP_ACONST_NULL && opcode <= PETRI_OP_SIPUSH)
         || (opcode >= PETRI_OP_ILOAD && opcode <= PETRI_OP_ALOAD_3)
         || (opcode >= PETRI_OP_ISTORE && opcode <= PETRI_OP_ASTORE_3) || opcode == PETRI_OP_DUP;
}

guint
petri_flow_skip_moves (const PetriFlow *self, guint bci)
{
  const guint8 *code = self->code->bytes;

  for (guint i = 0; i < MAX_MOVES && is_move (code[bci]); i++)
    {
      guint next = bci + petri_opcodes[code[bci]].length;
      if (next == self->code->length)
        break;
      bci = next;
    }
  return bci;
}

/* A call or an instanceof reaches its result along several paths. If a test or a return comes
 * next, it starts a block, so that each path can pass through it by itself. */
static gboolean
should_split (const PetriFlow *self, guint8 opcode, guint next_bci)
{
  if ((opcode < PETRI_OP_INVOKEVIRTUAL || opcode > PETRI_OP_INVOKEDYNAMIC)
      && opcode != PETRI_OP_INSTANCEOF)
    return FALSE;

  guint8 next = self->code->bytes[petri_flow_skip_moves (self, next_bci)];
  return petri_opcode_is_branch (next) || petri_opcode_is_return (next);
}

static gboolean
find_leaders (PetriFlow *self)
{
  const guint8 *code = self->code->bytes;

  for (guint bci = 0, next; bci < self->code->length; bci = next)
    {
      guint target_count = petri_instruction_count_targets (code, bci);

      if (code[bci] == PETRI_OP_JSR || code[bci] == PETRI_OP_JSR_W)
        return FALSE;
      next = bci + petri_bytecode_get_length (code, bci);
      self->previous[next] = (guint16) bci;
      for (guint i = 0; i < target_count; i++)
        {
          guint target = petri_instruction_get_nth_target (code, bci, i);

          self->is_leader[target] = TRUE;
          self->is_polled[target] |= target <= bci;
        }
      if (target_count > 0 || !petri_opcode_falls_through (code[bci]) || next == self->code->length
          || should_split (self, code[bci], next))
        self->is_leader[next] = TRUE;
    }

  for (guint i = 0; i < self->code->handler_count; i++)
    {
      const PetriExceptionHandler *handler = &self->code->handlers[i];
      self->is_leader[handler->start] = self->is_leader[handler->end] = TRUE;
      self->is_leader[handler->handler] = TRUE;
    }
  return TRUE;
}

PetriFlowBlock *
petri_flow_find (const PetriFlowBlock *from, guint bci)
{
  for (guint i = 0; i < from->successor_count; i++)
    if (from->successors[i]->start == bci)
      return from->successors[i];
  g_assert_not_reached ();
}

static PetriFlowBlock *
get_block (PetriFlow *self, PetriGraph *graph, guint floor, guint bci)
{
  for (PetriFlowBlock *block = self->copies[bci]; block != NULL; block = block->other_copy)
    if (block->floor == floor)
      return block;

  PetriFlowBlock *block = petri_graph_allocate (graph, PetriFlowBlock, 1);
  block->start = bci;
  block->floor = floor;
  block->other_copy = self->copies[bci];
  return self->copies[bci] = block;
}

static void
add_edge (PetriFlow *self, PetriGraph *graph, PetriFlowBlock *from, guint bci)
{
  PetriFlowBlock *to = get_block (self, graph, MIN (from->floor, bci), bci);

  petri_arena_append (&graph->arena, from->successors, from->successor_count, to);
}

static void
find_successors (PetriFlow *self, PetriGraph *graph, PetriFlowBlock *block)
{
  const guint8 *code = self->code->bytes;
  gboolean can_throw = FALSE;
  guint next = block->start;

  do
    {
      block->last = next;
      can_throw |= petri_flow_can_throw (self, next);
      next += petri_bytecode_get_length (code, next);
    }
  while (!self->is_leader[next]);

  for (guint i = petri_instruction_count_targets (code, block->last); i-- > 0;)
    add_edge (self, graph, block, petri_instruction_get_nth_target (code, block->last, i));
  if (petri_opcode_falls_through (code[block->last]))
    add_edge (self, graph, block, next);

  block->first_handler = block->successor_count;
  for (guint i = 0; can_throw && i < self->code->handler_count; i++)
    {
      const PetriExceptionHandler *handler = &self->code->handlers[i];
      if (block->start >= handler->start && block->start < handler->end)
        add_edge (self, graph, block, handler->handler);
    }
}

/* Lists the blocks that @entry reaches, and their predecessors. During the walk, a block's id
 * counts the successors visited. */
static void
order_blocks (PetriFlow *self, PetriGraph *graph, PetriFlowBlock *entry)
{
  PetriFlowBlock **postorder = NULL;
  guint32 mark = petri_graph_new_mark (graph);

  self->block_count = 0;
  entry->link = NULL;
  for (PetriFlowBlock *block = entry; block != NULL;)
    {
      if (block->mark != mark)
        {
          block->mark = mark;
          block->id = block->predecessor_count = 0;
          block->assigned = NULL;
          if (block->successors == NULL)
            find_successors (self, graph, block);
        }
      if (block->id == block->successor_count)
        {
          petri_arena_append (&graph->arena, postorder, self->block_count, block);
          block = block->link;
        }
      else if (block->successors[block->id++]->mark != mark)
        {
          block->successors[block->id - 1]->link = block;
          block = block->successors[block->id - 1];
        }
    }

  self->blocks = petri_graph_allocate (graph, PetriFlowBlock *, self->block_count);
  for (guint i = 0; i < self->block_count; i++)
    {
      PetriFlowBlock *block = self->blocks[i] = postorder[self->block_count - 1 - i];

      block->id = i;
      for (guint j = 0; j < block->successor_count; j++)
        petri_arena_append (&graph->arena, block->successors[j]->predecessors,
                            block->successors[j]->predecessor_count, block);
    }
}

static void
add_assignments (const PetriFlow *self, const PetriFlowBlock *block, guint64 *assigned)
{
  const guint8 *code = self->code->bytes;

  for (guint bci = block->start; bci <= block->last; bci += petri_bytecode_get_length (code, bci))
    {
      PetriLocalUse use = petri_instruction_get_local_use (code + bci);
      if (use.writes)
        petri_bits_add (assigned, use.local);
    }
}

/* Gives the edges that enter a loop from before its header a copy of its other blocks, through
 * which they reach the header. Each block of @body links to its copy meanwhile. */
static void
copy_for_side_entries (PetriFlow *self, PetriGraph *graph, const PetriFlowBlock *header,
                       PetriFlowBlock **body, guint count)
{
  PetriFlowBlock **sources = petri_graph_allocate (graph, PetriFlowBlock *, header->id + count);

  memcpy (sources, self->blocks, header->id * sizeof (PetriFlowBlock *));
  for (guint i = 0; i < count; i++)
    {
      PetriFlowBlock *copy = petri_arena_copy (&graph->arena, body[i], sizeof (PetriFlowBlock));

      copy->successors = petri_arena_copy (&graph->arena, copy->successors,
                                           copy->successor_count * sizeof (PetriFlowBlock *));
      copy->mark = 0;
      sources[header->id + i] = body[i]->link = copy;
    }
  for (guint i = 0; i < header->id + count; i++)
    for (guint j = 0; j < sources[i]->successor_count; j++)
      {
        PetriFlowBlock **successor = &sources[i]->successors[j];
        if ((*successor)->mark == header->mark && *successor != header)
          *successor = (*successor)->link;
      }
}

/* Walks back from the back edges. Returns FALSE if that found other ways in, and copied blocks. */
static gboolean
find_loop (PetriFlow *self, PetriGraph *graph, PetriFlowBlock *header)
{
  PetriFlowBlock **body = NULL;
  guint count = 0;
  gboolean has_side_entry = FALSE;

  self->has_loops = TRUE;
  header->mark = petri_graph_new_mark (graph);
  header->assigned = petri_graph_allocate (graph, guint64, self->words);
  petri_arena_append (&graph->arena, body, count, header);
  for (guint done = 0; done < count; done++)
    {
      const PetriFlowBlock *block = body[done];

      add_assignments (self, block, header->assigned);
      for (guint i = 0; i < block->predecessor_count; i++)
        {
          PetriFlowBlock *predecessor = block->predecessors[i];

          has_side_entry |= predecessor->id < header->id && block != header;
          if (predecessor->id > header->id && predecessor->mark != header->mark)
            {
              predecessor->mark = header->mark;
              petri_arena_append (&graph->arena, body, count, predecessor);
            }
        }
    }
  if (has_side_entry)
    copy_for_side_entries (self, graph, header, body + 1, count - 1);
  return !has_side_entry;
}

static gboolean
has_back_edge (const PetriFlowBlock *block)
{
  for (guint i = 0; i < block->predecessor_count; i++)
    if (block->predecessors[i]->id >= block->id)
      return TRUE;
  return FALSE;
}

static gboolean
find_loops (PetriFlow *self, PetriGraph *graph)
{
  for (guint i = 0; i < self->block_count; i++)
    if (has_back_edge (self->blocks[i]) && !find_loop (self, graph, self->blocks[i]))
      return FALSE;
  return TRUE;
}

PetriFlow *
petri_flow_new (PetriGraph *graph, PetriMethod *method, guint entry_bci)
{
  const PetriCode *code = petri_method_get_code (method);
  PetriFlow *self = petri_graph_allocate (graph, PetriFlow, 1);

  self->method = method;
  self->code = code;
  self->words = code->max_locals / 64U + 1;
  self->is_leader = petri_graph_allocate (graph, guint8, code->length + 1);
  self->is_polled = petri_graph_allocate (graph, guint8, code->length);
  self->previous = petri_graph_allocate (graph, guint16, code->length + 1);
  self->copies = petri_graph_allocate (graph, PetriFlowBlock *, code->length);
  self->is_leader[entry_bci] = TRUE;
  if (!find_leaders (self))
    return NULL;

  PetriFlowBlock *entry = get_block (self, graph, entry_bci, entry_bci);
  order_blocks (self, graph, entry);
  for (guint copied = 0, limit = self->block_count * MAX_GROWTH; !find_loops (self, graph);
       copied++)
    {
      order_blocks (self, graph, entry);
      if (copied == MAX_COPIED_LOOPS || self->block_count > limit)
        return NULL;
    }
  petri_flow_find_liveness (self, graph);
  return self;
}

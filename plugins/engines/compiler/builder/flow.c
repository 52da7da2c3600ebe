/* Finding a method's basic blocks and loops. */
#include "builder/flow.h"

#define MAX_MOVES 4

guint
petri_switch_get_entry_count (const guint8 *code, guint bci)
{
  const guint8 *operands = code + petri_bytecode_get_switch_start (bci);

  if (code[bci] == PETRI_OP_LOOKUPSWITCH)
    return petri_read_u32 (operands + 4) + 1;
  return petri_read_u32 (operands + 8) - petri_read_u32 (operands + 4) + 2;
}

guint
petri_switch_get_target (const guint8 *code, guint bci, guint entry)
{
  guint offset = entry == 0                           ? 0
                 : code[bci] == PETRI_OP_LOOKUPSWITCH ? 4 + 8 * entry
                                                      : 8 + 4 * entry;
  return bci + petri_read_u32 (code + petri_bytecode_get_switch_start (bci) + offset);
}

gint32
petri_switch_get_key (const guint8 *code, guint bci, guint entry)
{
  const guint8 *operands = code + petri_bytecode_get_switch_start (bci);

  if (code[bci] == PETRI_OP_LOOKUPSWITCH)
    return (gint32) petri_read_u32 (operands + (gsize) 8 * entry);
  return (gint32) (petri_read_u32 (operands + 4) + entry - 1);
}

static gboolean
is_switch (guint8 opcode)
{
  return opcode == PETRI_OP_TABLESWITCH || opcode == PETRI_OP_LOOKUPSWITCH;
}

static guint
get_target_count (const guint8 *code, guint bci)
{
  if (is_switch (code[bci]))
    return petri_switch_get_entry_count (code, bci);
  return petri_opcode_is_branch (code[bci]) || code[bci] == PETRI_OP_GOTO
         || code[bci] == PETRI_OP_GOTO_W;
}

static guint
get_target (const guint8 *code, guint bci, guint index)
{
  return is_switch (code[bci]) ? petri_switch_get_target (code, bci, index)
                               : petri_instruction_get_target (code, bci);
}

static gboolean
falls_through (guint8 opcode)
{
  return !(opcode >= PETRI_OP_GOTO && opcode <= PETRI_OP_RETURN) && opcode != PETRI_OP_ATHROW
         && opcode != PETRI_OP_GOTO_W;
}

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
      guint target_count = get_target_count (code, bci);

      if (code[bci] == PETRI_OP_JSR || code[bci] == PETRI_OP_JSR_W)
        return FALSE;
      next = bci + petri_bytecode_get_length (code, bci);
      self->previous[next] = (guint16) bci;
      for (guint i = 0; i < target_count; i++)
        self->is_leader[get_target (code, bci, i)] = TRUE;
      if (target_count > 0 || !falls_through (code[bci]) || next == self->code->length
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
petri_flow_find (const PetriFlow *self, const PetriFlowBlock *from, guint bci)
{
  PetriFlowBlock *block = self->copies[bci];

  while (block != NULL && block->floor != MIN (from->floor, bci))
    block = block->other_copy;
  return block;
}

static PetriFlowBlock *
get_block (PetriFlow *self, PetriGraph *graph, const PetriFlowBlock *from, guint bci)
{
  PetriFlowBlock *block = petri_flow_find (self, from, bci);

  if (block != NULL)
    return block;
  block = petri_graph_allocate (graph, PetriFlowBlock, 1);
  block->start = bci;
  block->floor = MIN (from->floor, bci);
  block->other_copy = self->copies[bci];
  return self->copies[bci] = block;
}

static void
add_edge (PetriFlow *self, PetriGraph *graph, PetriFlowBlock *from, guint bci)
{
  PetriFlowBlock *to = get_block (self, graph, from, bci);

  petri_arena_append (&graph->arena, from->successors, from->successor_count, to);
  petri_arena_append (&graph->arena, to->predecessors, to->predecessor_count, from);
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
      can_throw |= petri_opcode_can_throw (code[next]);
      next += petri_bytecode_get_length (code, next);
    }
  while (!self->is_leader[next]);

  for (guint i = get_target_count (code, block->last); i-- > 0;)
    add_edge (self, graph, block, get_target (code, block->last, i));
  if (falls_through (code[block->last]))
    add_edge (self, graph, block, next);

  block->first_handler = block->successor_count;
  for (guint i = 0; can_throw && i < self->code->handler_count; i++)
    {
      const PetriExceptionHandler *handler = &self->code->handlers[i];
      if (block->start >= handler->start && block->start < handler->end)
        add_edge (self, graph, block, handler->handler);
    }
}

/* During the walk, a block's id counts the successors visited. */
static void
find_blocks (PetriFlow *self, PetriGraph *graph, guint entry_bci)
{
  g_autoptr (GPtrArray) stack = g_ptr_array_sized_new (16);
  PetriFlowBlock **postorder = NULL;
  guint32 mark = petri_graph_new_mark (graph);

  g_ptr_array_add (stack,
                   get_block (self, graph, &(PetriFlowBlock){ .floor = entry_bci }, entry_bci));
  while (stack->len > 0)
    {
      PetriFlowBlock *block = stack->pdata[stack->len - 1];

      if (block->mark != mark)
        find_successors (self, graph, block);
      block->mark = mark;
      if (block->id == block->successor_count)
        petri_arena_append (&graph->arena, postorder, self->block_count,
                            g_ptr_array_steal_index_fast (stack, stack->len - 1));
      else if (block->successors[block->id++]->mark != mark)
        g_ptr_array_add (stack, block->successors[block->id - 1]);
    }

  self->blocks = petri_graph_allocate (graph, PetriFlowBlock *, self->block_count);
  for (guint i = 0; i < self->block_count; i++)
    {
      self->blocks[i] = postorder[self->block_count - 1 - i];
      self->blocks[i]->id = i;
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

/* Walks back from the back edges. Fails if that gets round the header, by another entry. */
static gboolean
find_loop (PetriFlow *self, PetriGraph *graph, PetriFlowBlock *header)
{
  g_autoptr (GPtrArray) pending = g_ptr_array_new ();
  guint32 mark = petri_graph_new_mark (graph);

  self->has_loops = TRUE;
  header->mark = mark;
  header->assigned = petri_graph_allocate (graph, guint64, self->words);
  g_ptr_array_add (pending, header);
  while (pending->len > 0)
    {
      PetriFlowBlock *block = g_ptr_array_steal_index_fast (pending, pending->len - 1);

      add_assignments (self, block, header->assigned);
      for (guint i = 0; i < block->predecessor_count; i++)
        {
          PetriFlowBlock *predecessor = block->predecessors[i];

          if (predecessor->id < header->id && block != header)
            return FALSE;
          if (predecessor->id > header->id && predecessor->mark != mark)
            {
              predecessor->mark = mark;
              g_ptr_array_add (pending, predecessor);
            }
        }
    }
  return TRUE;
}

static gboolean
has_back_edge (const PetriFlowBlock *block)
{
  for (guint i = 0; i < block->predecessor_count; i++)
    if (block->predecessors[i]->id >= block->id)
      return TRUE;
  return FALSE;
}

PetriFlow *
petri_flow_new (PetriGraph *graph, const PetriCode *code, guint entry_bci)
{
  PetriFlow *self = petri_graph_allocate (graph, PetriFlow, 1);

  self->code = code;
  self->words = code->max_locals / 64U + 1;
  self->is_leader = petri_graph_allocate (graph, guint8, code->length + 1);
  self->previous = petri_graph_allocate (graph, guint16, code->length + 1);
  self->copies = petri_graph_allocate (graph, PetriFlowBlock *, code->length);
  self->is_leader[entry_bci] = TRUE;
  if (!find_leaders (self))
    return NULL;

  find_blocks (self, graph, entry_bci);
  for (guint i = 0; i < self->block_count; i++)
    if (has_back_edge (self->blocks[i]) && !find_loop (self, graph, self->blocks[i]))
      return NULL;
  petri_flow_find_liveness (self, graph);
  return self;
}

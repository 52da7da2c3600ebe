/* Which locals are live before each instruction. */
#include "builder/flow.h"

PetriLocalUse
petri_instruction_get_local_use (const guint8 *instruction)
{
  PetriLocalAccess access = petri_instruction_get_local_access (instruction);

  switch (access.opcode)
    {
    case PETRI_OP_ILOAD ... PETRI_OP_ALOAD:
      return (PetriLocalUse){ access.local, petri_type_in_family (access.opcode - PETRI_OP_ILOAD),
                              .reads = TRUE };
    case PETRI_OP_ISTORE ... PETRI_OP_ASTORE:
      return (PetriLocalUse){ access.local, petri_type_in_family (access.opcode - PETRI_OP_ISTORE),
                              .writes = TRUE };
    case PETRI_OP_IINC:
      return (PetriLocalUse){ access.local, PETRI_TYPE_INT, .reads = TRUE, .writes = TRUE };
    default:
      return (PetriLocalUse){ 0 };
    }
}

/* monitorexit cannot, since only methods whose locks nest are compiled. */
gboolean
petri_flow_can_throw (const PetriFlow *self, guint bci)
{
  switch (self->code->bytes[bci])
    {
    case PETRI_OP_LDC ... PETRI_OP_LDC2_W:
    case PETRI_OP_IALOAD ... PETRI_OP_SALOAD:
    case PETRI_OP_IASTORE ... PETRI_OP_SASTORE:
    case PETRI_OP_IDIV ... PETRI_OP_LDIV:
    case PETRI_OP_IREM ... PETRI_OP_LREM:
    case PETRI_OP_GETSTATIC ... PETRI_OP_MONITORENTER:
    case PETRI_OP_MULTIANEWARRAY:
      return TRUE;
    default:
      return self->is_polled[bci];
    }
}

static guint64
gather_live (const PetriFlow *self, const PetriFlowBlock *block, guint from, guint to, guint word)
{
  guint64 live = 0;

  for (guint i = from; i < to; i++)
    live |= petri_flow_get_live (self, block->successors[i]->start)[word];
  return live;
}

/* Goes backwards through @block for 64 of the locals. Returns whether its entry's set grew. */
static gboolean
update_block (PetriFlow *self, const PetriFlowBlock *block, guint word)
{
  guint64 before = petri_flow_get_live (self, block->start)[word];
  guint64 live = gather_live (self, block, 0, block->first_handler, word);
  guint64 in_handlers =
      gather_live (self, block, block->first_handler, block->successor_count, word);

  for (guint bci = block->last;; bci = self->previous[bci])
    {
      PetriLocalUse use = petri_instruction_get_local_use (self->code->bytes + bci);
      guint64 bit = use.local / 64 == word ? G_GUINT64_CONSTANT (1) << (use.local % 64) : 0;

      if (use.reads)
        live |= bit;
      else if (use.writes)
        live &= ~bit;
      if (in_handlers != 0 && petri_flow_can_throw (self, bci))
        live |= in_handlers;
      petri_flow_get_live (self, bci)[word] = live;
      if (bci == block->start)
        return live != before;
    }
}

/* A debugger may read any local that has a value. */
static void
keep_typed_locals (PetriFlow *self)
{
  g_autoptr (PetriLocalTypes) types = petri_local_types_new (self->method);

  for (guint bci = 0; bci < self->code->length; bci++)
    {
      const PetriType *row = petri_local_types_get (types, bci);

      for (guint local = 0; row[local] != 0; local++)
        if (row[local] != PETRI_NO_LOCAL_TYPE)
          petri_bits_add (petri_flow_get_live (self, bci), local);
    }
}

void
petri_flow_find_liveness (PetriFlow *self, PetriGraph *graph)
{
  self->live = petri_graph_allocate (graph, guint64, (gsize) self->code->length * self->words);
  if (petri_is_debuggable)
    return keep_typed_locals (self);
  for (guint word = 0; word < self->words; word++)
    for (gboolean is_stale = TRUE; is_stale;)
      {
        is_stale = FALSE;
        for (guint i = self->block_count; i-- > 0;)
          is_stale |= update_block (self, self->blocks[i], word) && self->has_loops;
      }
}

/* The first use of @local in @block; @reaches_handlers tells if an exception can come before it. */
static PetriLocalUse
find_first_use (const PetriFlow *self, const PetriFlowBlock *block, guint local,
                gboolean *reaches_handlers)
{
  const guint8 *code = self->code->bytes;

  for (guint bci = block->start; bci <= block->last; bci += petri_bytecode_get_length (code, bci))
    {
      PetriLocalUse use = petri_instruction_get_local_use (code + bci);

      *reaches_handlers |= petri_flow_can_throw (self, bci);
      if (use.type != 0 && use.local == local)
        return use;
    }
  return (PetriLocalUse){ 0 };
}

PetriType
petri_flow_get_entry_type (const PetriFlow *self, PetriGraph *graph, guint local)
{
  if (petri_is_debuggable)
    {
      g_autoptr (PetriLocalTypes) types = petri_local_types_new (self->method);

      return petri_local_types_get (types, self->blocks[0]->start)[local];
    }

  guint32 mark = petri_graph_new_mark (graph);

  /* A reader is reached without passing a back edge, so one sweep finds it. */
  self->blocks[0]->mark = mark;
  for (guint i = 0; i < self->block_count; i++)
    {
      const PetriFlowBlock *block = self->blocks[i];
      gboolean reaches_handlers = FALSE;

      if (block->mark != mark)
        continue;

      PetriLocalUse use = find_first_use (self, block, local, &reaches_handlers);
      if (use.reads)
        return use.type;
      for (guint j = 0; j < block->successor_count; j++)
        if (j < block->first_handler ? !use.writes : reaches_handlers)
          block->successors[j]->mark = mark;
    }
  g_assert_not_reached ();
}

/* Single and parallel moves. */
#include "x86-64/moves.h"

static gboolean
is_same_place (PetriX86Operand a, PetriX86Operand b)
{
  return a.kind == b.kind && a.base == b.base && a.kind != PETRI_X86_IMMEDIATE
         && (a.kind == PETRI_X86_REGISTER
             || (a.value == b.value && a.index == b.index && a.label == b.label));
}

static void
move_immediate (PetriAssembler *assembler, PetriX86Operand to, gint64 value)
{
  if (x86_is_vector (to))
    {
      g_assert (value == 0);
      X86 (assembler, XORPS, to, to);
    }
  else if (to.kind == PETRI_X86_REGISTER && value == 0)
    X86 (assembler, XOR, x86_resize (to, 4), x86_resize (to, 4));
  else if (to.kind == PETRI_X86_REGISTER && (to.size == 4 || value == (guint32) value))
    X86 (assembler, MOV, x86_resize (to, 4), x86_immediate ((gint32) value));
  else
    X86 (assembler, MOV, to,
         x86_immediate (to.size == 1   ? (gint8) value
                        : to.size == 2 ? (gint16) value
                                       : value));
}

void
petri_emit_move (PetriAssembler *assembler, PetriX86Operand to, PetriX86Operand from)
{
  gboolean is_wide = to.size == 8;

  from.size = to.size;
  if (is_same_place (to, from))
    return;
  if (from.kind == PETRI_X86_IMMEDIATE)
    move_immediate (assembler, to, from.value);
  else if (to.kind == PETRI_X86_MEMORY && from.kind == PETRI_X86_MEMORY)
    {
      petri_emit_move (assembler, x86_register (PETRI_VECTOR_SCRATCH, to.size), from);
      petri_emit_move (assembler, to, x86_register (PETRI_VECTOR_SCRATCH, to.size));
    }
  else if (to.size > sizeof (guint64))
    X86 (assembler, VMOVDQU, to, from);
  else if (!x86_is_vector (to) && !x86_is_vector (from))
    X86 (assembler, MOV, to, from);
  else if (x86_is_vector (to) && x86_is_vector (from))
    X86 (assembler, MOVAPS, to, from);
  else if (to.kind == from.kind)
    X86_EMIT (assembler, is_wide ? ZYDIS_MNEMONIC_MOVQ : ZYDIS_MNEMONIC_MOVD, to, from);
  else
    X86_EMIT (assembler, is_wide ? ZYDIS_MNEMONIC_MOVSD : ZYDIS_MNEMONIC_MOVSS, to, from);
}

void
petri_emit_extension (PetriAssembler *assembler, PetriX86Operand to, PetriX86Operand from,
                      PetriType type)
{
  from.size = petri_type_get_size (type);
  if (type == PETRI_TYPE_BYTE || type == PETRI_TYPE_SHORT)
    X86 (assembler, MOVSX, to, from);
  else if (type == PETRI_TYPE_BOOLEAN || type == PETRI_TYPE_CHAR)
    X86 (assembler, MOVZX, to, from);
  else if (type == PETRI_TYPE_INT || type == PETRI_TYPE_REFERENCE)
    X86 (assembler, MOV, to, from);
  else
    petri_emit_move (assembler, to, from);
}

static gboolean
is_still_read (const PetriTransfer *transfers, guint count, guint index)
{
  for (guint i = 0; i < count; i++)
    if (i != index && is_same_place (transfers[i].from, transfers[index].to))
      return TRUE;
  return FALSE;
}

/* Only cycles are left, so each place is read once. */
static void
break_cycle (PetriAssembler *assembler, PetriTransfer *transfer, gboolean is_scratch_free)
{
  guint size = transfer->from.size;
  PetriX86Operand aside = is_scratch_free && size <= 8
                              ? x86_register (PETRI_SCRATCH, size)
                              : x86_memory (RSP, -PETRI_MAX_VECTOR_SIZE, size);

  petri_emit_move (assembler, aside, transfer->from);
  transfer->from = aside;
}

void
petri_emit_transfers (PetriAssembler *assembler, PetriTransfer *transfers, guint count)
{
  gboolean is_scratch_free = TRUE;

  for (guint i = 0; i < count; i++)
    is_scratch_free &= !x86_is_register (transfers[i].to, PETRI_SCRATCH);

  while (count > 0)
    {
      guint before = count;

      for (guint i = count; i-- > 0;)
        if (is_same_place (transfers[i].to, transfers[i].from)
            || !is_still_read (transfers, count, i))
          {
            petri_emit_move (assembler, transfers[i].to, transfers[i].from);
            transfers[i] = transfers[--count];
          }
      if (count == before)
        break_cycle (assembler, &transfers[0], is_scratch_free);
    }
}

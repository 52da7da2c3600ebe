/* The rules are DWARF's call frame instructions. They speak of the CFA, which is the caller's stack
 * pointer: just above the return address. */
#include "x86-64/frames.h"

enum
{
  CFA_DEF_CFA = 0x0c,
  CFA_DEF_CFA_EXPRESSION = 0x0f,
  CFA_OFFSET = 0x80, /* plus a register */
  OP_DEREF = 0x06,
  OP_PLUS_UCONST = 0x23,
  OP_BREG0 = 0x70, /* plus a register */
};

PetriRegisterSet petri_reserved_registers;

static guint8
get_dwarf_number (PetriRegister number)
{
  static const guint8 numbers[] = {
    [RAX] = 0, [RDX] = 1, [RCX] = 2, [RBX] = 3, [RSI] = 4, [RDI] = 5, [RBP] = 6, [RSP] = 7
  };

  return number < R8 ? numbers[number] : number;
}

#define NOTE(...)                                                       \
  petri_assembler_add_rule (assembler, (const guint8[]){ __VA_ARGS__ }, \
                            sizeof ((const guint8[]){ __VA_ARGS__ }))

/* In LEB128. Three bytes hold the size of any frame. */
#define UNSIGNED(value) (0x80 | ((value) &0x7f)), (0x80 | ((value) >> 7 & 0x7f)), ((value) >> 14)

void
petri_note_depth_from (PetriAssembler *assembler, PetriRegister base, guint depth)
{
  NOTE (CFA_DEF_CFA, get_dwarf_number (base), UNSIGNED (depth + PETRI_SLOT_SIZE));
}

void
petri_note_depth (PetriAssembler *assembler, guint depth)
{
  petri_note_depth_from (assembler, RSP, depth);
}

void
petri_note_indirect_depth (PetriAssembler *assembler, guint depth)
{
  NOTE (CFA_DEF_CFA_EXPRESSION, 5, OP_BREG0 + get_dwarf_number (RSP), 0, OP_DEREF, OP_PLUS_UCONST,
        depth + PETRI_SLOT_SIZE);
}

void
petri_note_saved (PetriAssembler *assembler, PetriRegister number, guint depth)
{
  NOTE (CFA_OFFSET + get_dwarf_number (number), depth / PETRI_SLOT_SIZE + 1);
}

void
petri_note_patched_return (PetriAssembler *assembler)
{
  NOTE (CFA_DEF_CFA, get_dwarf_number (RSP), 0, CFA_OFFSET + PETRI_DWARF_RETURN_ADDRESS, 0);
}

void
petri_note_usual_return (PetriAssembler *assembler)
{
  NOTE (CFA_OFFSET + PETRI_DWARF_RETURN_ADDRESS, 1);
}

void
petri_emit_frame_link (PetriAssembler *assembler)
{
  X86 (assembler, PUSH, x86_r64 (PETRI_FRAME_POINTER));
  petri_note_depth (assembler, PETRI_SLOT_SIZE);
  X86 (assembler, MOV, x86_r64 (PETRI_FRAME_POINTER), x86_r64 (RSP));
}

static guint
get_link_size (void)
{
  return petri_keeps_frame_pointer () ? PETRI_SLOT_SIZE : 0;
}

void
petri_emit_frame_open (PetriAssembler *assembler, guint size)
{
  if (petri_keeps_frame_pointer ())
    petri_emit_frame_link (assembler);
  X86 (assembler, SUB, x86_r64 (RSP), x86_immediate (size - get_link_size ()));
  petri_note_depth (assembler, size);
}

void
petri_emit_frame_close (PetriAssembler *assembler, guint size)
{
  X86 (assembler, ADD, x86_r64 (RSP), x86_immediate (size - get_link_size ()));
  if (petri_keeps_frame_pointer ())
    {
      petri_note_depth (assembler, PETRI_SLOT_SIZE);
      X86 (assembler, POP, x86_r64 (PETRI_FRAME_POINTER));
    }
  petri_note_depth (assembler, 0);
}

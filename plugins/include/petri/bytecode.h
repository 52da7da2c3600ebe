/* Reading bytecode. */
#pragma once

#include <petri/class.h>
#include <petri/reader.h>

typedef enum
{
#define PETRI_OPCODE(name, mnemonic, length, effect) PETRI_OP_##name,
#include <petri/opcodes.def>
#undef PETRI_OPCODE
  PETRI_OPCODE_COUNT
} PetriOpcode;

typedef struct
{
  const char *mnemonic;
  const char *effect;
  guint8 length;
} PetriOpcodeInfo;

static const PetriOpcodeInfo petri_opcodes[PETRI_OPCODE_COUNT] = {
#define PETRI_OPCODE(name, mnemonic, length, effect) { mnemonic, effect, length },
#include <petri/opcodes.def>
#undef PETRI_OPCODE
};

/* Where the operands of the switch at @bci start, after their padding. */
static inline guint
petri_bytecode_get_switch_start (guint bci)
{
  return (bci + 4) & ~3u;
}

/* The length of the instruction at @bci, in code known to be well formed. */
static inline guint
petri_bytecode_get_length (const guint8 *code, guint bci)
{
  guint start = petri_bytecode_get_switch_start (bci);

  switch (code[bci])
    {
    case PETRI_OP_WIDE:
      return code[bci + 1] == PETRI_OP_IINC ? 6 : 4;
    case PETRI_OP_TABLESWITCH:
      return start - bci + 16
             + 4 * (petri_read_u32 (code + start + 8) - petri_read_u32 (code + start + 4));
    case PETRI_OP_LOOKUPSWITCH:
      return start - bci + 8 + 8 * petri_read_u32 (code + start + 4);
    default:
      return petri_opcodes[code[bci]].length;
    }
}

/* A reader at the attributes inside the method's Code attribute. */
static inline PetriReader
petri_method_open_code_attributes (PetriMethod *method)
{
  PetriReader reader = petri_reader_open (petri_method_get_attribute (method, "Code"));

  petri_reader_take (&reader, 4);
  petri_reader_take (&reader, petri_reader_u32 (&reader));
  petri_reader_take (&reader, 8 * petri_reader_u16 (&reader));
  return reader;
}

static inline PetriBytes
petri_method_get_code_attribute (PetriMethod *self, const char *name)
{
  PetriReader reader = petri_method_open_code_attributes (self);
  return petri_attributes_find (petri_method_get_version (self), &reader, name);
}

/* Foreign functions under the System V convention. The library works out where each argument and
 * result goes, as a VMStorage; the VM has only to put it there.
 *
 * Any function can be called as one that takes six integers, eight doubles and then the words on
 * the stack, and that returns a structure in two registers. */
#pragma once

#include "common.h"
#include <ffi.h>

/* The words of such a call. */
enum
{
  PETRI_WORD_FIRST_INTEGER = 0,
  PETRI_WORD_FIRST_FLOAT = 6,
  PETRI_WORD_FIRST_STACKED = 14,

  /* What is given besides. The first three are in the order of the library's StubLocations. */
  PETRI_WORD_TARGET = -4,
  PETRI_WORD_RETURN_BUFFER,
  PETRI_WORD_CAPTURED_STATE,
  PETRI_WORD_UNUSED,
};

#define PETRI_EXTRA_WORDS (-PETRI_WORD_TARGET)

typedef enum
{
  PETRI_RESULTS_MIXED, /* an integer and then a double, of which either may be unused */
  PETRI_RESULTS_INTEGERS,
  PETRI_RESULTS_FLOATS,
} PetriResultKinds;

typedef struct
{
  gint *places; /* the word of each argument */
  guint argument_count;
  guint word_count;

  PetriResultKinds result_kinds;
  guint result_count;
  struct
  {
    guint member; /* of the structure */
    guint offset; /* in the return buffer, which there is for two results */
  } results[2];

  ffi_cif interface;
  ffi_type **types;
} PetriForeignSignature;

/* From two VMStorage[]. No safepoint. */
void petri_foreign_signature_init (PetriForeignSignature *self, PetriThread *thread,
                                   PetriRef arguments, PetriRef results);
void petri_foreign_signature_clear (PetriForeignSignature *self);

/* Reads the library's plan of a foreign call. */
#include "foreign.h"

#define STORAGE "jdk/internal/foreign/abi/VMStorage"

/* VMStorage.type */
enum
{
  INTEGER_REGISTER = 0,
  VECTOR_REGISTER = 1,
  STACK = 3,
  PLACEHOLDER = 4,
};

#define VECTOR_REGISTER_SIZE 16

static PetriKnownField storage_type = { STORAGE, "type" };
static PetriKnownField storage_index = { STORAGE, "indexOrOffset" };

static gint
find_word (PetriRef storage)
{
  /* By the processor's numbers. The first has a variadic call's count of vector registers, for
   * which the 8 that C gives does as well. */
  static const gint integers[] = {
    PETRI_WORD_UNUSED, [7] = 0, [6] = 1, [2] = 2, [1] = 3, [8] = 4, [9] = 5
  };

  if (storage == PETRI_NULL)
    return PETRI_WORD_UNUSED;

  gint32 index = PETRI_FIELD (gint32, storage, &storage_index);
  switch (PETRI_FIELD (guint8, storage, &storage_type))
    {
    case INTEGER_REGISTER:
      return integers[index];
    case VECTOR_REGISTER:
      return PETRI_WORD_FIRST_FLOAT + index;
    case STACK:
      return PETRI_WORD_FIRST_STACKED + index / (gint) sizeof (PetriValue);
    default:
      return PETRI_WORD_TARGET + index;
    }
}

static void
read_results (PetriForeignSignature *self, PetriThread *thread, PetriRef results)
{
  guint offset = 0;

  self->result_count = petri_array_get_length (results);
  for (guint i = 0; i < self->result_count; i++)
    {
      gboolean is_float =
          PETRI_FIELD (guint8, petri_array_load (thread, results, (gint32) i), &storage_type)
          == VECTOR_REGISTER;

      self->results[i].member = is_float;
      self->results[i].offset = offset;
      offset += is_float ? VECTOR_REGISTER_SIZE : sizeof (gint64);
    }
  if (self->result_count == 2 && self->results[0].member == self->results[1].member)
    {
      self->result_kinds = self->results[0].member ? PETRI_RESULTS_FLOATS : PETRI_RESULTS_INTEGERS;
      self->results[0].member = 0;
      self->results[1].member = 1;
    }
}

#define PAIR(first, second)                \
  {                                        \
    16, 8, FFI_TYPE_STRUCT, (ffi_type *[]) \
    {                                      \
      &(first), &(second), NULL            \
    }                                      \
  }

static ffi_type result_types[] = {
  [PETRI_RESULTS_MIXED] = PAIR (ffi_type_sint64, ffi_type_double),
  [PETRI_RESULTS_INTEGERS] = PAIR (ffi_type_sint64, ffi_type_sint64),
  [PETRI_RESULTS_FLOATS] = PAIR (ffi_type_double, ffi_type_double),
};

void
petri_foreign_signature_init (PetriForeignSignature *self, PetriThread *thread, PetriRef arguments,
                              PetriRef results)
{
  gint32 count = petri_array_get_length (arguments);

  *self = (PetriForeignSignature){ g_new (gint, count), count, PETRI_WORD_FIRST_STACKED };
  for (gint32 i = 0; i < count; i++)
    {
      self->places[i] = find_word (petri_array_load (thread, arguments, i));
      self->word_count = MAX ((gint) self->word_count, self->places[i] + 1);
    }
  read_results (self, thread, results);

  self->types = g_new (ffi_type *, self->word_count);
  for (guint i = 0; i < self->word_count; i++)
    self->types[i] = i >= PETRI_WORD_FIRST_FLOAT && i < PETRI_WORD_FIRST_STACKED ? &ffi_type_double
                                                                                 : &ffi_type_sint64;
  ffi_prep_cif (&self->interface, FFI_DEFAULT_ABI, self->word_count,
                &result_types[self->result_kinds], self->types);
}

void
petri_foreign_signature_clear (PetriForeignSignature *self)
{
  g_free (self->places);
  g_free (self->types);
}

/* Calls from Java to foreign functions. */
#include "foreign.h"
#include <errno.h>
#include <processor.h>

#define ENTRY_POINT "jdk/internal/foreign/abi/NativeEntryPoint"
#define CAPTURES_ERRNO 0x4

/* The library knows this as the address of a stub. */
typedef struct
{
  PetriForeignSignature signature;
  gboolean captures_errno;
  gboolean is_critical; /* the thread stays running, so objects stay where they are */
} Downcall;

/* (MethodType, ABIDescriptor, VMStorage[] arguments, VMStorage[] results, boolean
 * needsReturnBuffer, int capturedState, boolean needsTransition) */
PETRI_NATIVE (make_downcall)
{
  Downcall *self = g_new (Downcall, 1);

  petri_foreign_signature_init (&self->signature, thread, arguments[2].ref, arguments[3].ref);
  self->captures_errno = (arguments[5].i & CAPTURES_ERRNO) != 0;
  self->is_critical = !arguments[6].i;
  return PETRI_LONG (self);
}

PETRI_NATIVE (free_downcall)
{
  Downcall *self = GSIZE_TO_POINTER (arguments[0].j);

  petri_foreign_signature_clear (&self->signature);
  g_free (self);
  return PETRI_BOOLEAN (TRUE);
}

PETRI_NATIVES (entry_point, ENTRY_POINT, { "makeDowncallStub", make_downcall },
               { "freeDowncallStub0", free_downcall });

/* A segment in the heap comes as its array, which may be null, and then an offset. */
static void
place_arguments (const Downcall *self, const PetriMethod *linker, const PetriValue *arguments,
                 PetriValue *words)
{
  const gint *place = self->signature.places;

  for (const PetriType *type = linker->parameter_types; type[1] != 0; type++)
    {
      PetriValue *word = &words[*place++];

      if (*type != PETRI_TYPE_REFERENCE)
        *word = *type == PETRI_TYPE_INT ? PETRI_INT (arguments->i) : *arguments;
      else
        word->j =
            arguments[1].j
            + (arguments->ref != PETRI_NULL ? (gintptr) petri_ref_get_object (arguments->ref) : 0);
      arguments += petri_type_get_slots (*type);
    }
}

typedef struct
{
  gint64 integer;
  double floating;
} MixedResults;

/* Most calls need no more than this, and libffi takes several times as long. */
static inline void
call_in_registers (const PetriValue *w, PetriValue *results)
{
  MixedResults (*function) (gint64 first, ...) = GSIZE_TO_POINTER (w[PETRI_WORD_TARGET].j);
  MixedResults both = function (w[0].j, w[1].j, w[2].j, w[3].j, w[4].j, w[5].j, w[6].d, w[7].d,
                                w[8].d, w[9].d, w[10].d, w[11].d, w[12].d, w[13].d);

  results[0].j = both.integer;
  results[1].d = both.floating;
}

static void
call_through_libffi (PetriForeignSignature *signature, PetriValue *words, PetriValue *results)
{
  gpointer addresses[signature->word_count];

  for (guint i = 0; i < signature->word_count; i++)
    addresses[i] = &words[i];
  ffi_call (&signature->interface, FFI_FN (words[PETRI_WORD_TARGET].j), results, addresses);
}

/* The last argument is the NativeEntryPoint. */
PETRI_NATIVE (link_to_native)
{
  static PetriKnownField stub = { ENTRY_POINT, "downcallStubAddress" };
  Downcall *self = PETRI_FIELD (Downcall *, arguments[method->argument_slots - 1].ref, &stub);
  PetriForeignSignature *signature = &self->signature;
  PetriValue storage[PETRI_EXTRA_WORDS + signature->word_count];
  PetriValue *words = storage + PETRI_EXTRA_WORDS;
  PetriValue results[2];

  place_arguments (self, method, arguments, words);
  if (!self->is_critical)
    petri_thread_become_safe (thread);
  if (signature->word_count == PETRI_WORD_FIRST_STACKED
      && signature->result_kinds == PETRI_RESULTS_MIXED)
    call_in_registers (words, results);
  else
    call_through_libffi (signature, words, results);
  if (self->captures_errno)
    *(int *) GSIZE_TO_POINTER (words[PETRI_WORD_CAPTURED_STATE].j) = errno;
  petri_vectors_clear_upper_halves ();
  if (!self->is_critical)
    petri_thread_become_running (thread);

  if (signature->result_count == 1)
    return petri_load_primitive (&results[signature->results[0].member], method->return_type);
  for (guint i = 0; i < signature->result_count; i++)
    memcpy (GSIZE_TO_POINTER (words[PETRI_WORD_RETURN_BUFFER].j + signature->results[i].offset),
            &results[signature->results[i].member], sizeof *results);
  return PETRI_VOID;
}

PETRI_NATIVES (method_handle, "java/lang/invoke/MethodHandle", { "linkToNative", link_to_native });

PETRI_NATIVE (is_supported)
{
  return PETRI_BOOLEAN (TRUE);
}

PETRI_NATIVES (support, "jdk/internal/vm/ForeignLinkerSupport", { "isSupported0", is_supported });

/* Calls from Java to foreign functions. */
#include "foreign.h"
#include "jdk.h"
#include <errno.h>
#include <processor.h>

#define ENTRY_POINT "jdk/internal/foreign/abi/NativeEntryPoint"
#define CAPTURES_ERRNO 0x4

/* Only a call with more words on the stack than this needs libffi, which is several times slower.
 */
#define DIRECT_WORDS (PETRI_WORD_FIRST_STACKED + 6)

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

typedef struct
{
  gint64 members[2];
} IntegerResults;

typedef struct
{
  double members[2];
} FloatResults;

#define INTEGERS(w) (w)[0].j, (w)[1].j, (w)[2].j, (w)[3].j, (w)[4].j, (w)[5].j
#define FLOATS(w) (w)[0].d, (w)[1].d, (w)[2].d, (w)[3].d, (w)[4].d, (w)[5].d, (w)[6].d, (w)[7].d

/* Words that the function does not expect do no harm. */
#define CALL_DIRECTLY(Results, words, results)                                          \
  *(Results *) (results) = ((Results (*) (gint64, ...)) (words)[PETRI_WORD_TARGET].j) ( \
      INTEGERS (words), FLOATS ((words) + PETRI_WORD_FIRST_FLOAT),                      \
      INTEGERS ((words) + PETRI_WORD_FIRST_STACKED))

typedef union
{
  PetriValue members[2];
  MixedResults mixed;
  IntegerResults integers;
  FloatResults floats;
} Results;

static void
call_through_libffi (PetriForeignSignature *signature, PetriValue *words, Results *results)
{
  gpointer addresses[signature->word_count];

  for (guint i = 0; i < signature->word_count; i++)
    addresses[i] = &words[i];
  ffi_call (&signature->interface, FFI_FN (words[PETRI_WORD_TARGET].j), results, addresses);
}

/* Returns the result, unless there are two: those go to the return buffer. */
static inline __attribute__ ((always_inline)) PetriValue
perform (PetriThread *thread, Downcall *self, PetriValue *words, gboolean is_direct)
{
  PetriForeignSignature *signature = &self->signature;
  Results results;

  if (!self->is_critical)
    petri_thread_become_safe (thread);
  if (!is_direct)
    call_through_libffi (signature, words, &results);
  else if (signature->result_kinds == PETRI_RESULTS_MIXED)
    CALL_DIRECTLY (MixedResults, words, &results.mixed);
  else if (signature->result_kinds == PETRI_RESULTS_INTEGERS)
    CALL_DIRECTLY (IntegerResults, words, &results.integers);
  else
    CALL_DIRECTLY (FloatResults, words, &results.floats);
  if (self->captures_errno)
    *(int *) GSIZE_TO_POINTER (words[PETRI_WORD_CAPTURED_STATE].j) = errno;
  petri_vectors_clear_upper_halves ();
  if (!self->is_critical)
    petri_thread_become_running (thread);

  for (guint i = 0; signature->result_count == 2 && i < 2; i++)
    memcpy (GSIZE_TO_POINTER (words[PETRI_WORD_RETURN_BUFFER].j + signature->results[i].offset),
            &results.members[signature->results[i].member], sizeof (PetriValue));
  return results.members[signature->results[0].member];
}

static Downcall *
get_downcall (PetriRef entry_point)
{
  static PetriKnownField stub = { ENTRY_POINT, "downcallStubAddress" };

  return PETRI_FIELD (Downcall *, entry_point, &stub);
}

/* The last argument is the NativeEntryPoint. */
PETRI_NATIVE (link_to_native)
{
  Downcall *self = get_downcall (arguments[method->argument_slots - 1].ref);
  PetriValue storage[PETRI_EXTRA_WORDS + MAX (self->signature.word_count, DIRECT_WORDS)];
  PetriValue *words = storage + PETRI_EXTRA_WORDS;

  place_arguments (self, method, arguments, words);

  PetriValue result = perform (thread, self, words, self->signature.word_count <= DIRECT_WORDS);
  return self->signature.result_count == 1 ? petri_load_primitive (&result, method->return_type)
                                           : PETRI_VOID;
}

/* What compiled code calls. Its words are those of the integer registers, and two for the stack. */
#define COMPILED_CALL(name)                                                                        \
  static MixedResults name (PetriThread *thread, Downcall *self, const PetriValue *given,          \
                            gint64 target, gint64 return_buffer, gint64 captured_state, double f0, \
                            double f1, double f2, double f3, double f4, double f5, double f6,      \
                            double f7)

COMPILED_CALL (call_any)
{
  PetriValue storage[PETRI_EXTRA_WORDS + DIRECT_WORDS];
  PetriValue *words = storage + PETRI_EXTRA_WORDS;
  const double floats[] = { f0, f1, f2, f3, f4, f5, f6, f7 };

  memset (words + PETRI_WORD_FIRST_STACKED, 0,
          (DIRECT_WORDS - PETRI_WORD_FIRST_STACKED) * sizeof *words);
  words[PETRI_WORD_TARGET].j = target;
  words[PETRI_WORD_RETURN_BUFFER].j = return_buffer;
  words[PETRI_WORD_CAPTURED_STATE].j = captured_state;

  /* One word at a time, as they were stored: a wider load would have to wait for the stores. */
#pragma GCC unroll 8
  for (guint i = 0; i < PETRI_FOREIGN_WORDS; i++)
    {
      words[i < PETRI_WORD_FIRST_FLOAT ? i : i + G_N_ELEMENTS (floats)].j =
          ((const volatile PetriValue *) given)[i].j;
      words[PETRI_WORD_FIRST_FLOAT + i].d = floats[i];
    }

  PetriValue result = perform (thread, self, words, TRUE);
  return (MixedResults){ result.j, result.d };
}

/* These two are for the many calls that use only registers, and have at most one result. */

COMPILED_CALL (call_simple_critical)
{
  MixedResults results =
      ((MixedResults (*) (gint64, ...)) target) (INTEGERS (given), f0, f1, f2, f3, f4, f5, f6, f7);

  if (self->captures_errno)
    *(int *) GSIZE_TO_POINTER (captured_state) = errno;
  petri_vectors_clear_upper_halves ();
  return results;
}

COMPILED_CALL (call_simple)
{
  petri_thread_become_safe (thread);
  MixedResults results = call_simple_critical (thread, self, given, target, 0, captured_state, f0,
                                               f1, f2, f3, f4, f5, f6, f7);
  petri_thread_become_running (thread);
  return results;
}

/* The library hands out the vector registers in order. */
static guint
get_compiled_place (gint word)
{
  if (word < 0)
    return word == PETRI_WORD_UNUSED ? PETRI_FOREIGN_NOWHERE
                                     : PETRI_FOREIGN_FIRST_POINTER + word - PETRI_WORD_TARGET;
  if (word >= PETRI_WORD_FIRST_STACKED)
    return PETRI_WORD_FIRST_FLOAT + word - PETRI_WORD_FIRST_STACKED;
  return word >= PETRI_WORD_FIRST_FLOAT ? PETRI_FOREIGN_NEXT_FLOAT : word;
}

gboolean
petri_jdk_plan_foreign_call (PetriRef entry_point, PetriForeignCall *plan)
{
  const Downcall *self = get_downcall (entry_point);
  const PetriForeignSignature *signature = &self->signature;
  guint stacked = signature->word_count - PETRI_WORD_FIRST_STACKED;
  gboolean is_simple = stacked == 0 && signature->result_count < 2;

  if (PETRI_WORD_FIRST_FLOAT + stacked > PETRI_FOREIGN_WORDS
      || signature->argument_count > G_N_ELEMENTS (plan->places))
    return FALSE;
  *plan = (PetriForeignCall){ !is_simple          ? call_any
                              : self->is_critical ? call_simple_critical
                                                  : call_simple,
                              self, self->is_critical };
  for (guint i = 0; i < signature->argument_count; i++)
    plan->places[i] = get_compiled_place (signature->places[i]);
  return TRUE;
}

PETRI_NATIVES (method_handle, "java/lang/invoke/MethodHandle", { "linkToNative", link_to_native });

PETRI_NATIVE (is_supported)
{
  return PETRI_BOOLEAN (TRUE);
}

PETRI_NATIVES (support, "jdk/internal/vm/ForeignLinkerSupport", { "isSupported0", is_supported });

/* The natives of java.lang.ref, and the clock of soft references. */
#include "natives/reference.h"
#include "common.h"
#include "entry.h"

#define REFERENCE "java/lang/ref/Reference"

/* At a time, since a pause has to wait for the thread that takes them. */
#define MOST_TAKEN 512

static PetriKnownClass soft_reference = { "java/lang/ref/SoftReference" };
static PetriKnownField soft_clock = { "java/lang/ref/SoftReference", "clock" };
static PetriKnownField soft_timestamp = { "java/lang/ref/SoftReference", "timestamp" };

/* Milliseconds at the last collection. A copy of SoftReference.clock, whose holder may be on the
 * move when a collector asks. */
static _Atomic gint64 last_collection;

/* For how many milliseconds a soft reference may go unused. */
static _Atomic gint64 soft_life;
static gint64 soft_life_per_megabyte;

static void
set_soft_life (guint64 used_bytes)
{
  guint64 size = petri_heap.host->maximum_size;

  soft_life = (gint64) ((size - MIN (used_bytes, size)) >> 20) * soft_life_per_megabyte;
}

gboolean
petri_reference_prepare (PetriThread *thread)
{
  if (petri_known_class (thread, &soft_reference) == NULL)
    return FALSE;
  soft_life_per_megabyte = petri_settings.get_number ("heap.soft-reference-life");
  set_soft_life (0);
  petri_pending_references_start ();
  petri_known_offset (&soft_timestamp);
  petri_known_offset (&soft_clock);
  petri_reference_layout = (PetriReferenceLayout){
    .referent_offset = petri_known_offset (&(PetriKnownField){ REFERENCE, "referent" }),
    .next_offset = petri_known_offset (&(PetriKnownField){ REFERENCE, "next" }),
  };
  return TRUE;
}

gboolean
petri_reference_register_finalizer (PetriThread *thread, PetriRef object)
{
  static PetriKnownMethod add = { "java/lang/ref/Finalizer", "register", "(Ljava/lang/Object;)V" };

  petri_call_known (thread, &add, PETRI_ARGUMENTS ({ .ref = object }));
  return !petri_has_exception (thread);
}

gboolean
petri_reference_keeps_soft_referent (const PetriObject *reference)
{
  const gint64 *last_use = petri_object_get_field (reference, soft_timestamp.offset);

  return last_collection - __atomic_load_n (last_use, __ATOMIC_RELAXED) <= soft_life;
}

void
petri_reference_advance_clock (const PetriPause *pause)
{
  guint64 used_bytes = 0;

  if (soft_clock.offset == 0)
    return;
  for (guint i = 0; i < pause->after.space_count; i++)
    used_bytes += pause->after.spaces[i].used;
  set_soft_life (used_bytes);
  last_collection = petri_clock_now () / 1000000;
  PETRI_FIELD (gint64, *soft_reference.klass->statics, &soft_clock) = last_collection;
}

PETRI_EXPORT jlong
JVM_MaxObjectInspectionAge (void)
{
  return petri_clock_now () / 1000000 - last_collection;
}

PETRI_NATIVE (refers_to)
{
  return PETRI_BOOLEAN (petri_heap_read (thread, PETRI_ACCESS_WEAK_COMPARE, arguments[0].ref,
                                         petri_reference_layout.referent_offset)
                        == arguments[1].ref);
}

PETRI_NATIVE (clear)
{
  petri_heap_write (thread, PETRI_ACCESS_WEAK_CLEAR, arguments[0].ref,
                    petri_reference_layout.referent_offset, PETRI_NULL);
  return PETRI_VOID;
}

PETRI_NATIVE (take_pending_list)
{
  static PetriKnownField discovered = { REFERENCE, "discovered" };
  PetriRef list = PETRI_NULL;

  for (guint i = 0; i < MOST_TAKEN; i++)
    {
      PetriRef next = petri_pending_references_take (thread);

      if (next == PETRI_NULL)
        break;
      petri_set_ref (thread, next, &discovered, list);
      list = next;
    }
  return PETRI_REF (list);
}

PETRI_NATIVE (has_pending_list)
{
  return PETRI_BOOLEAN (petri_pending_references_exist ());
}

PETRI_NATIVE (await_pending_list)
{
  petri_pending_references_await (thread);
  return PETRI_VOID;
}

PETRI_NATIVES (reference, REFERENCE, { "refersTo0", refers_to }, { "clear0", clear },
               { "getAndClearReferencePendingList", take_pending_list },
               { "hasReferencePendingList", has_pending_list },
               { "waitForReferencePendingList", await_pending_list });
PETRI_NATIVES (phantom, "java/lang/ref/PhantomReference", { "refersTo0", refers_to },
               { "clear0", clear });

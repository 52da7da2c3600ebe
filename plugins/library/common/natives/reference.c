/* The natives of java.lang.ref, and the clock of soft references. */
#include "natives/reference.h"
#include "common.h"
#include "entry.h"

#define REFERENCE "java/lang/ref/Reference"

static PetriKnownClass soft_reference = { "java/lang/ref/SoftReference" };
static PetriKnownField soft_clock = { "java/lang/ref/SoftReference", "clock" };
static PetriKnownField soft_timestamp = { "java/lang/ref/SoftReference", "timestamp" };

/* Milliseconds at the last collection. A copy of SoftReference.clock, whose holder may be on the
 * move when a collector asks. */
static gint64 last_collection;

gboolean
petri_reference_prepare (PetriThread *thread)
{
  if (petri_known_class (thread, &soft_reference) == NULL)
    return FALSE;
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

gint64
petri_reference_get_idle_time (const PetriObject *reference)
{
  return last_collection - *(gint64 *) petri_object_get_field (reference, soft_timestamp.offset);
}

void
petri_reference_advance_clock (void)
{
  if (soft_clock.offset == 0)
    return;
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

  for (PetriRef next; (next = petri_heap_take_pending_reference ()) != PETRI_NULL; list = next)
    petri_set_ref (thread, next, &discovered, list);
  return PETRI_REF (list);
}

PETRI_NATIVE (has_pending_list)
{
  return PETRI_BOOLEAN (petri_heap_has_pending_references ());
}

PETRI_NATIVE (await_pending_list)
{
  petri_heap_await_pending_references (thread);
  return PETRI_VOID;
}

PETRI_NATIVES (reference, REFERENCE, { "refersTo0", refers_to }, { "clear0", clear },
               { "getAndClearReferencePendingList", take_pending_list },
               { "hasReferencePendingList", has_pending_list },
               { "waitForReferencePendingList", await_pending_list });
PETRI_NATIVES (phantom, "java/lang/ref/PhantomReference", { "refersTo0", refers_to },
               { "clear0", clear });

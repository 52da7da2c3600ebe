/* The natives of Object, Float and Double. */
#include "agents.h"
#include "common.h"
#include "java-threads.h"
#include "natives/thread.h"
#include "objects.h"
#include <petri/compound-objects.h>
#include <petri/monitor.h>

PETRI_NATIVE (get_class)
{
  return PETRI_REF (petri_class_get_mirror (petri_ref_get_class (arguments[0].ref)));
}

PETRI_NATIVE (hash_code)
{
  PetriRef object = arguments[0].ref;

  return PETRI_INT (object != PETRI_NULL ? petri_heap_get_identity_hash (thread, object) : 0);
}

PETRI_NATIVE (clone_object)
{
  PetriClass *klass = petri_ref_get_class (arguments[0].ref);

  if (petri_class_is_subtype (klass, petri_base_classes.cloneable))
    return PETRI_REF (petri_heap_clone (thread, arguments[0].ref));
  petri_throw_naming_class (thread, "java/lang/CloneNotSupportedException", klass);
  return PETRI_VOID;
}

PetriValue
petri_object_wait (PetriThread *thread, PetriMethod *method, PetriValue *arguments)
{
  gint64 milliseconds = arguments[1].j;

  if (!petri_thread_check_timeout (thread, milliseconds))
    return PETRI_VOID;

  PETRI_TELL_AGENTS (will_wait, thread, &arguments[0].ref, milliseconds);
  gint64 deadline = milliseconds == 0 ? PETRI_FOREVER : petri_thread_get_deadline (milliseconds);
  PetriWaitResult result = petri_monitor_wait (thread, arguments[0].ref, deadline);
  if (result == PETRI_WAIT_NOT_OWNER)
    petri_object_throw_not_owner (thread);
  else if (result == PETRI_WAIT_INTERRUPTED)
    petri_java_thread_throw_interrupted (thread, NULL);
  return PETRI_VOID;
}

PETRI_NATIVE (notify)
{
  return PETRI_BOOLEAN (petri_monitor_notify (thread, arguments[0].ref, FALSE)
                        || petri_object_throw_not_owner (thread));
}

PETRI_NATIVE (notify_all)
{
  return PETRI_BOOLEAN (petri_monitor_notify (thread, arguments[0].ref, TRUE)
                        || petri_object_throw_not_owner (thread));
}

PETRI_NATIVE (reinterpret_bits)
{
  return arguments[0];
}

PETRI_NATIVES (object, "java/lang/Object", { "getClass", get_class }, { "hashCode", hash_code },
               { "clone", clone_object }, { "wait", petri_object_wait }, { "notify", notify },
               { "notifyAll", notify_all });
PETRI_NATIVES (system, "java/lang/System", { "identityHashCode", hash_code });
PETRI_NATIVES (float, "java/lang/Float", { "floatToRawIntBits", reinterpret_bits },
               { "intBitsToFloat", reinterpret_bits });
PETRI_NATIVES (double, "java/lang/Double", { "doubleToRawLongBits", reinterpret_bits },
               { "longBitsToDouble", reinterpret_bits });

/* The snapshots from which the library writes thread dumps that include virtual threads. */
#include "stack/thread-snapshots.h"
#include "threads.h"

#define SNAPSHOT "jdk/internal/vm/ThreadSnapshot"
#define LOCK SNAPSHOT "$ThreadLock"

/* ThreadSnapshot.BlockerLockType */
enum
{
  PARKED_FOR,
  WAITING_TO_LOCK,
  WAITING_ON,
};

/* JVMTI's bits for each Thread.State; zero for those of a thread that is not alive. */
static const gint32 statuses[] = { 0, 0x5, 0x401, 0x91, 0xa1, 0 };

static gint32
get_status (PetriThread *thread, PetriRef object)
{
  static PetriKnownMethod get_state = { PETRI_THREAD, "threadState", "()Ljava/lang/Thread$State;" };
  static PetriKnownField ordinal = { "java/lang/Enum", "ordinal" };
  PetriRef state = petri_call_known (thread, &get_state, PETRI_ARGUMENTS (PETRI_REF (object))).ref;

  return state != PETRI_NULL ? statuses[PETRI_FIELD (gint32, state, &ordinal)] : 0;
}

/* The library then decides which names of loaders and versions of modules to leave out. */
static PetriRef
new_trace (PetriThread *thread, const GArray *frames)
{
  static PetriKnownMethod finish = {
    "java/lang/StackTraceElement", "of",
    "([Ljava/lang/StackTraceElement;)[Ljava/lang/StackTraceElement;"
  };
  PetriRef trace = petri_stack_trace_new (thread, (PetriFrame *) frames->data, frames->len);

  if (trace == PETRI_NULL)
    return PETRI_NULL;
  return petri_call_known (thread, &finish, PETRI_ARGUMENTS (PETRI_REF (trace))).ref;
}

static PetriRef
new_locks (PetriThread *thread, const GArray *monitors)
{
  static PetriKnownClass klass = { LOCK };
  static PetriKnownField depth = { LOCK, "depth" }, object = { LOCK, "obj" };
  PetriRef *locks = petri_new_array_handle (thread, &klass, monitors->len);

  for (guint i = 0; locks != NULL && i < monitors->len; i++)
    {
      PetriRef lock = petri_known_new (thread, &klass);

      if (!petri_fill_element (thread, locks, i, lock))
        return PETRI_NULL;
      PETRI_FIELD (gint32, lock, &depth) = g_array_index (monitors, PetriHeldMonitor, i).depth;
      petri_set_ref (thread, lock, &object, *g_array_index (monitors, PetriHeldMonitor, i).object);
    }
  return locks != NULL ? *locks : PETRI_NULL;
}

static void
fill_blocker (PetriThread *thread, PetriRef snapshot, PetriRef subject,
              const PetriThreadStack *stack)
{
  static PetriKnownField park_blocker = { PETRI_THREAD, "parkBlocker" },
                         type = { SNAPSHOT, "blockerTypeOrdinal" },
                         object = { SNAPSHOT, "blockerObject" };
  gint32 kind =
      stack->activity == PETRI_ACTIVITY_BLOCKED ? WAITING_TO_LOCK
      : stack->activity == PETRI_ACTIVITY_WAITING || stack->activity == PETRI_ACTIVITY_TIMED_WAITING
          ? WAITING_ON
          : PARKED_FOR;

  PETRI_FIELD (gint32, snapshot, &type) = kind;
  petri_set_ref (thread, snapshot, &object,
                 kind != PARKED_FOR ? *stack->lock
                                    : petri_get_ref (thread, subject, &park_blocker));
}

/* Null unless the thread is alive. */
PETRI_NATIVE (create)
{
  static PetriKnownClass klass = { SNAPSHOT };
  static PetriKnownField thread_name = { PETRI_THREAD, "name" }, name = { SNAPSHOT, "name" },
                         status = { SNAPSHOT, "threadStatus" },
                         carrier = { SNAPSHOT, "carrierThread" },
                         trace = { SNAPSHOT, "stackTrace" }, locks = { SNAPSHOT, "locks" };
  gint32 bits = get_status (thread, arguments[0].ref);
  PetriRef *self = bits != 0 ? petri_new_instance_handle (thread, &klass) : NULL;
  if (self == NULL)
    return PETRI_VOID;

  g_auto (PetriThreadStack) stack;
  if (!petri_thread_stack_take (&stack, thread, &arguments[0].ref)
      || !petri_fill_field (thread, self, &trace, new_trace (thread, stack.frames))
      || !petri_fill_field (thread, self, &locks, new_locks (thread, stack.monitors)))
    return PETRI_VOID;
  PETRI_FIELD (gint32, *self, &status) = bits;
  petri_set_ref (thread, *self, &name, petri_get_ref (thread, arguments[0].ref, &thread_name));
  petri_set_ref (thread, *self, &carrier, *stack.carrier);
  fill_blocker (thread, *self, arguments[0].ref, &stack);
  return PETRI_REF (*self);
}

PETRI_NATIVES (snapshot, SNAPSHOT, { "create", create });

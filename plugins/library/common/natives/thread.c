/* The natives of Thread, and parking. */
#include "natives/thread.h"
#include "common.h"
#include "java-threads.h"
#include <petri/monitor.h>
#include <sys/prctl.h>

#define NANOSECONDS_PER_MILLISECOND 1000000

gboolean
petri_thread_check_timeout (PetriThread *thread, gint64 milliseconds)
{
  return milliseconds >= 0
         || petri_throw (thread, "java/lang/IllegalArgumentException", "timeout value is negative");
}

gint64
petri_thread_get_deadline (gint64 milliseconds)
{
  if (milliseconds > PETRI_FOREVER / NANOSECONDS_PER_MILLISECOND)
    return petri_clock_get_deadline (G_MAXINT64);
  return petri_clock_get_deadline (milliseconds * NANOSECONDS_PER_MILLISECOND);
}

PETRI_NATIVE (current_thread)
{
  return PETRI_REF (thread->object);
}

PETRI_NATIVE (start)
{
  if (petri_thread_from_object (arguments[0].ref) != NULL)
    return PETRI_THROW ("java/lang/IllegalThreadStateException", NULL);
  petri_java_thread_start (thread, arguments[0].ref, NULL, NULL);
  return PETRI_VOID;
}

PETRI_NATIVE (interrupt)
{
  PetriThread *target = petri_thread_from_object (arguments[0].ref);

  if (target != NULL)
    petri_thread_interrupt (target);
  return PETRI_VOID;
}

PETRI_NATIVE (yield)
{
  petri_thread_yield (thread);
  return PETRI_VOID;
}

static PetriValue
sleep_for (PetriThread *thread, gint64 time, gint64 (*get_deadline) (gint64 time))
{
  if (!petri_thread_check_timeout (thread, time))
    return PETRI_VOID;
  if (time == 0)
    petri_thread_yield (thread);
  if (petri_java_thread_is_interrupted (thread)
      || !petri_thread_sleep (thread, get_deadline (time)))
    petri_java_thread_throw_interrupted (thread, "sleep interrupted");
  return PETRI_VOID;
}

PETRI_NATIVE (sleep_milliseconds)
{
  return sleep_for (thread, arguments[0].j, petri_thread_get_deadline);
}

PETRI_NATIVE (sleep_nanoseconds)
{
  return sleep_for (thread, arguments[0].j, petri_clock_get_deadline);
}

PETRI_NATIVE (holds_lock)
{
  return PETRI_BOOLEAN (petri_require_object (thread, arguments[0].ref)
                        && petri_monitor_is_held (thread, arguments[0].ref));
}

PETRI_NATIVE (get_threads)
{
  return PETRI_REF (petri_java_threads_list (thread));
}

PETRI_NATIVE (set_native_name)
{
  g_autofree char *name = petri_string_dup_text (thread, arguments[1].ref);

  if (arguments[0].ref == thread->object)
    prctl (PR_SET_NAME, name);
  return PETRI_VOID;
}

PETRI_NATIVES (thread, "java/lang/Thread", { "currentThread", current_thread }, { "start0", start },
               { "yield", yield }, { "yield0", yield }, { "sleep", sleep_milliseconds },
               { "sleep0", sleep_nanoseconds }, { "sleepNanos0", sleep_nanoseconds },
               { "interrupt0", interrupt }, { "holdsLock", holds_lock },
               { "getThreads", get_threads }, { "setNativeName", set_native_name },
               { "setPriority0", petri_native_nothing },
               { "clearInterruptEvent", petri_native_nothing });

/* The time is a date in milliseconds, or else nanoseconds from now with zero for no limit. */
PETRI_NATIVE (park)
{
  gboolean is_date = arguments[1].i;
  gint64 time = arguments[2].j;
  gint64 deadline = PETRI_FOREVER;

  if (is_date)
    {
      gint64 now = petri_clock_get_date () / NANOSECONDS_PER_MILLISECOND;
      deadline = petri_thread_get_deadline (MAX (time, now) - now);
    }
  else if (time != 0)
    deadline = petri_clock_get_deadline (MAX (time, 0));
  petri_thread_park (thread, deadline);
  return PETRI_VOID;
}

PETRI_NATIVE (unpark)
{
  PetriThread *target =
      arguments[1].ref != PETRI_NULL ? petri_thread_from_object (arguments[1].ref) : NULL;

  if (target != NULL)
    petri_thread_unpark (target);
  return PETRI_VOID;
}

PETRI_NATIVES (unsafe, "jdk/internal/misc/Unsafe", { "park", park }, { "unpark", unpark });

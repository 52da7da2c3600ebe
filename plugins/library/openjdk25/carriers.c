/* Keeps virtual threads running while others hold their carriers.
 *
 * OpenJDK 25 expects a virtual thread to leave its carrier even when it waits for a monitor, and
 * programs count on that for their progress. In Petri such a thread is pinned, so the
 * scheduler is given one more carrier for each that is held up.
 *
 * Most waits for a monitor are short, and more carriers would only add to the contention. So those
 * count only once a while has passed in which none has ended. */
#include "java-threads.h"
#include "threads.h"

#define POOL "java/util/concurrent/ForkJoinPool"
#define MAX_PARALLELISM 32767
#define PATIENCE_NANOSECONDS 1000000

static gint waiting_count; /* carriers that are parked, or in Object.wait () */
static gint blocked_count; /* carriers that are entering a monitor */
static guint unblockings;
static guint32 changes;
static guint32 is_listening;

static void
note_activity (PetriThread *thread)
{
  static __thread gint *counted_in;

  if (counted_in != NULL)
    g_atomic_int_add (counted_in, -1);
  if (counted_in == &blocked_count)
    g_atomic_int_inc (&unblockings);
  counted_in = thread->activity == PETRI_ACTIVITY_RUNNABLE  ? NULL
               : thread->activity == PETRI_ACTIVITY_BLOCKED ? &blocked_count
                                                            : &waiting_count;
  if (counted_in != NULL)
    g_atomic_int_inc (counted_in);

  g_atomic_int_inc (&changes);
  if (g_atomic_int_compare_and_exchange (&is_listening, TRUE, FALSE))
    petri_scheduler_wake (&changes, 1);
}

static PetriValue
get_scheduler (PetriThread *thread)
{
  static PetriKnownField scheduler = { PETRI_VIRTUAL_THREAD, "DEFAULT_SCHEDULER" };

  return PETRI_REF (petri_get_ref (thread, petri_known_statics (&scheduler), &scheduler));
}

/* Returns the change that it has made. Each signal wakes or starts one worker. */
static gint
add_carriers (PetriThread *thread, gint count)
{
  static PetriKnownMethod get = { POOL, "getParallelism", "()I" },
                          set = { POOL, "setParallelism", "(I)I" },
                          signal = { POOL, "signalWork", "()V" };
  gint old = petri_call_known (thread, &get, PETRI_ARGUMENTS (get_scheduler (thread))).i;
  gint wanted = CLAMP (old + count, 1, MAX_PARALLELISM);

  if (!petri_has_exception (thread))
    petri_call_known (thread, &set, PETRI_ARGUMENTS (get_scheduler (thread), PETRI_INT (wanted)));
  if (petri_take_exception (thread) != PETRI_NULL)
    return 0;
  for (gint i = old; i < wanted && !petri_has_exception (thread); i++)
    petri_call_known (thread, &signal, PETRI_ARGUMENTS (get_scheduler (thread)));
  petri_take_exception (thread);
  return wanted - old;
}

/* The library starts a thread for this, to hear which virtual threads a monitor has let go. There
 * are never any, so it does not return. */
PETRI_NATIVE (watch_carriers)
{
  gint added = 0;
  gint stuck = 0; /* of those blocked */

  for (;;)
    {
      guint32 seen = g_atomic_int_get (&changes);
      guint earlier = g_atomic_int_get (&unblockings);
      gint blocked = g_atomic_int_get (&blocked_count);

      stuck = MIN (stuck, blocked);
      gint needed = g_atomic_int_get (&waiting_count) + stuck;
      if (needed != added)
        added += add_carriers (thread, needed - added);

      if (stuck < blocked)
        {
          petri_thread_wait (thread, &(guint32){ 0 }, 0,
                             petri_clock_get_deadline (PATIENCE_NANOSECONDS));
          if (earlier == (guint) g_atomic_int_get (&unblockings))
            stuck = blocked;
        }
      else
        {
          g_atomic_int_set (&is_listening, TRUE);
          petri_thread_wait (thread, &changes, seen, PETRI_FOREVER);
        }
    }
  g_assert_not_reached ();
}

PETRI_NATIVE (start_listening)
{
  petri_carrier_listener = note_activity;
  return PETRI_VOID;
}

PETRI_NATIVES (virtual_thread, PETRI_VIRTUAL_THREAD, { "registerNatives", start_listening },
               { "takeVirtualThreadListToUnblock", watch_carriers });

/* JNI critical sections, in which native code holds the address of an array.
 *
 * Invariant: no collector's pause runs while a section is open. A pause waits for that with the
 * world running and its lock free, so only the threads that want a collection are held back. */
#include "heap-private.h"

#define LEAST_PATIENCE 10000000 /* nanoseconds */

static guint32 open_count;    /* threads in a section; only a running thread changes it */
static guint32 waiting_count; /* threads that want a pause, and have found a section open */
static gint64 waiting_since;

/* Overlapping sections could keep a pause out for ever, so a new one gives way. But an open one may
 * depend on this thread, so it waits only as long as the pause has: that doubles each time. */
static void
give_way (PetriThread *thread)
{
  gint64 start = petri_clock_now ();
  gint64 waited = start - __atomic_load_n (&waiting_since, __ATOMIC_RELAXED);
  gint64 deadline = petri_clock_get_deadline (MAX (waited, LEAST_PATIENCE));
  guint32 count;

  while ((count = g_atomic_int_get (&waiting_count)) > 0 && petri_clock_now () < deadline)
    petri_thread_wait (thread, &waiting_count, count, deadline);
  petri_publish_stall ("Critical Section", start);
}

void
petri_heap_enter_critical (PetriThread *thread)
{
  if (thread->critical_depth++ > 0)
    return;
  if (G_UNLIKELY (g_atomic_int_get (&waiting_count) > 0))
    give_way (thread);
  g_atomic_int_inc (&open_count);
}

void
petri_heap_leave_critical (PetriThread *thread)
{
  if (thread->critical_depth > 0 && --thread->critical_depth == 0
      && g_atomic_int_dec_and_test (&open_count) && g_atomic_int_get (&waiting_count) > 0)
    petri_scheduler_wake (&open_count, G_MAXUINT);
}

gboolean
petri_critical_is_open (void)
{
  return g_atomic_int_get (&open_count) > 0;
}

void
petri_critical_close_gate (void)
{
  if (g_atomic_int_add (&waiting_count, 1) == 0)
    __atomic_store_n (&waiting_since, petri_clock_now (), __ATOMIC_RELAXED);
}

void
petri_critical_open_gate (void)
{
  if (g_atomic_int_dec_and_test (&waiting_count))
    petri_scheduler_wake (&waiting_count, G_MAXUINT);
}

void
petri_critical_await_all (PetriThread *thread)
{
  if (thread != NULL && thread->critical_depth > 0)
    petri_vm_fail ("Native code needed a collection inside a JNI critical section");
  for (guint32 count; (count = g_atomic_int_get (&open_count)) > 0;)
    if (thread != NULL)
      petri_thread_wait (thread, &open_count, count, PETRI_FOREVER);
    else
      petri_scheduler_wait (&open_count, count, PETRI_FOREVER);
}

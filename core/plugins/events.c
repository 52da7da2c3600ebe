/* The event stream and the counters. Both lists only grow, so reading them takes no lock. */
#include "private.h"

#include <petri/events.h>

typedef struct Subscription
{
  struct Subscription *next;
  guint32 kinds;
  PetriListener listener;
  gpointer data;
} Subscription;

guint32 petri_wanted_events;

static GMutex mutex;
static Subscription *subscriptions;
static Subscription **last_link = &subscriptions;
static PetriCounter *counters;

void
petri_events_subscribe (guint32 kinds, PetriListener listener, gpointer data)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&mutex);
  Subscription *subscription = g_new (Subscription, 1);

  *subscription = (Subscription){ .kinds = kinds, .listener = listener, .data = data };
  g_atomic_pointer_set (last_link, subscription);
  last_link = &subscription->next;
  g_atomic_int_or (&petri_wanted_events, kinds);
}

void
petri_events_publish (PetriEvent event)
{
  if (!petri_events_are_wanted (event.kind))
    return;

  event.time = petri_clock_now ();
  event.thread = petri_current_thread;
  for (Subscription *subscription = g_atomic_pointer_get (&subscriptions); subscription != NULL;
       subscription = g_atomic_pointer_get (&subscription->next))
    if (subscription->kinds & PETRI_EVENT_BIT (event.kind))
      subscription->listener (&event, subscription->data);
}

PetriCounter *
petri_counter_declare (const char *name, PetriCounterKind kind)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&mutex);
  g_autofree char *plain = g_strcanon (g_ascii_strdown (name, -1), G_CSET_a_2_z G_CSET_DIGITS, '_');
  PetriCounter **link = &counters;

  while (*link != NULL && !g_str_equal ((*link)->name, plain))
    link = &(*link)->next;
  if (*link == NULL)
    g_atomic_pointer_set (
        link, g_memdup2 (&(PetriCounter){ 0, g_intern_string (plain), kind }, sizeof **link));
  return *link;
}

const PetriCounter *
petri_counters_get_first (void)
{
  return g_atomic_pointer_get (&counters);
}

void
petri_publish_stall (const char *cause, gint64 start_time)
{
  petri_events_publish (
      (PetriEvent){ .kind = PETRI_EVENT_STALL, .stall = &(PetriStall){ cause, start_time } });
}

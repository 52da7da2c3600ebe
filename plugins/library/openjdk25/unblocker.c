/* The list of threads to unblock is chained through their own fields. */
#include "unblocker.h"
#include "threads.h"

static GMutex mutex;
static PetriRef *first;
static guint32 is_asleep;

void
petri_unblocker_start (void)
{
  first = petri_root_new (PETRI_TABLE_GLOBAL, PETRI_NULL);
}

/* The library clears a thread's flag just before it unblocks that. */
void
petri_unblocker_add (PetriThread *thread, PetriRef virtual_thread)
{
  static PetriKnownField is_listed = { PETRI_VIRTUAL_THREAD, "onWaitingList" },
                         next = { PETRI_VIRTUAL_THREAD, "next" };

  if (!__sync_bool_compare_and_swap (&PETRI_FIELD (guint8, virtual_thread, &is_listed), FALSE,
                                     TRUE))
    return;

  g_mutex_lock (&mutex);
  petri_set_ref (thread, virtual_thread, &next, *first);
  petri_root_set (first, virtual_thread);
  gboolean must_wake = __atomic_exchange_n (&is_asleep, FALSE, __ATOMIC_RELAXED);
  g_mutex_unlock (&mutex);
  if (must_wake)
    petri_scheduler_wake (&is_asleep, 1);
}

PETRI_NATIVE (take_list)
{
  for (;;)
    {
      g_mutex_lock (&mutex);
      PetriRef list = *first;
      petri_root_set (first, PETRI_NULL);
      is_asleep = list == PETRI_NULL;
      g_mutex_unlock (&mutex);

      if (list != PETRI_NULL)
        return PETRI_REF (list);
      petri_thread_wait (thread, &is_asleep, TRUE, PETRI_FOREVER);
    }
}

PETRI_NATIVES (virtual_thread, PETRI_VIRTUAL_THREAD,
               { "takeVirtualThreadListToUnblock", take_list });

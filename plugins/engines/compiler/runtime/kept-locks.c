/* Releasing the locks that compiled code has kept. */
#include "runtime/kept-locks.h"
#include "runtime/code-cache.h"

#include <petri/class.h>
#include <petri/lazy-unlocking.h>
#include <petri/monitor.h>
#include <string.h>

guint8 *petri_shared_classes;

static void
ask_to_poll (PetriThread *thread, gpointer data)
{
  __atomic_store_n (&thread->poll_requested, TRUE, __ATOMIC_SEQ_CST);
}

/* A thread that found the flag clear, and keeps a lock, has its poll still to come. */
static void
revoke_class (PetriRef object)
{
  guint8 *flag = &petri_shared_classes[petri_ref_get_class (object)->id % PETRI_SHARED_CLASS_COUNT];

  if (!__atomic_load_n (flag, __ATOMIC_RELAXED)
      && !__atomic_exchange_n (flag, TRUE, __ATOMIC_SEQ_CST))
    petri_threads_foreach (ask_to_poll, NULL);
}

void
petri_kept_locks_start (void)
{
  static const PetriLazyUnlocking table = { revoke_class };

  petri_shared_classes = petri_code_cache_allocate (PETRI_SHARED_CLASS_COUNT, NULL);
  memset (petri_shared_classes, FALSE, PETRI_SHARED_CLASS_COUNT);
  petri_registry_publish (PETRI_LAZY_UNLOCKING, 1, &table);
}

/* One that has been inflated meanwhile was wanted by a thread that is still spinning for it. */
void
petri_kept_locks_release_all (PetriKeptLocks *self, PetriThread *thread)
{
  for (guint i = 0; i < PETRI_KEPT_LOCK_COUNT; i++)
    {
      PetriRef object = self->objects[i];

      if (object == PETRI_NULL)
        continue;
      if (petri_object_get_header (petri_ref_get_object (object)) & PETRI_HEADER_INFLATED)
        revoke_class (object);
      petri_monitor_adopt (thread, object, 1);
      petri_monitor_exit (thread, object);
    }
  *self = (PetriKeptLocks){ 0 };
}

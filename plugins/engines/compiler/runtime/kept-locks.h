/* Lazy unlocking. Compiled code does not release a thin lock, but moves it from the lock stack to a
 * small table, from which it can take it again with no atomic instruction. The table is emptied
 * whenever compiled code calls the runtime or returns, so nothing else in the VM sees it.
 *
 * A thread that wants such a lock makes its keeper poll. From then on the object's class counts as
 * shared, and its instances are released at once. */
#pragma once

#include <petri/thread.h>

#define PETRI_KEPT_LOCK_COUNT 16      /* by half the reference, modulo the count */
#define PETRI_SHARED_CLASS_COUNT 4096 /* by class id, likewise */

typedef struct
{
  gboolean has_any;
  PetriRef objects[PETRI_KEPT_LOCK_COUNT];
} PetriKeptLocks;

/* Flags, in the code cache. */
extern guint8 *petri_shared_classes;

void petri_kept_locks_start (void);

/* No safepoint. */
void petri_kept_locks_release_all (PetriKeptLocks *self, PetriThread *thread);

static inline void
petri_kept_locks_release (PetriKeptLocks *self, PetriThread *thread)
{
  if (self->has_any)
    petri_kept_locks_release_all (self, thread);
}

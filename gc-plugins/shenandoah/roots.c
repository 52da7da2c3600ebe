/* Bringing the roots up to date, with as little as possible left to the pause.
 *
 * A stack is updated before its thread uses it, and a root that is read through a barrier can wait.
 * The rest are bare: classes and their constants. Those that name the collection set are listed
 * beforehand, so the pause does not look at the others. */
#include "shenandoah.h"

#include <petri/toolkit/roots.h>

static void
list_root (Shenandoah *self, PetriRef *slot)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  petri_stack_push (&self->evacuation.roots, (guint64) slot);
}

void
shenandoah_before_root_store (PetriCollector *collector, PetriMutator *mutator, PetriRef *slot,
                              PetriRoots roots)
{
  Shenandoah *self = (Shenandoah *) collector;

  petri_snapshot_log_root (&self->snapshot, mutator, slot, roots);
  if (self->mode == BARRIERS_CLEAR && (roots & PETRI_ROOTS_ONLY_BARE))
    list_root (self, slot);
}

static void
list_if_stale (gpointer self, guint worker, PetriRef *slot)
{
  if (is_in_cset (self, __atomic_load_n (slot, __ATOMIC_RELAXED)))
    list_root (self, slot);
}

static void
update_root (gpointer self, guint worker, PetriRef *slot)
{
  shenandoah_update_slots (self, slot, 1);
}

static gboolean
visit_next_chunk (Shenandoah *self, PetriRoots roots,
                  void (*visit) (gpointer self, guint worker, PetriRef *slot))
{
  return petri_roots_visit_chunk (self->plan.host, roots, self->cycle.chunk++,
                                  (PetriRootTask){ visit, .data = self });
}

gboolean
shenandoah_list_roots (Shenandoah *self)
{
  return !visit_next_chunk (self, PETRI_ROOTS_GLOBAL | PETRI_ROOTS_CLASSES | PETRI_ROOTS_ONLY_BARE,
                            list_if_stale);
}

static void
update_stack (PetriMutator *mutator, gpointer data)
{
  Shenandoah *self = data;

  petri_roots_visit_stack (self->plan.host, mutator, (PetriRootTask){ update_root, .data = self });
}

void
shenandoah_update_bare_roots (Shenandoah *self)
{
  PetriStack *listed = &self->evacuation.roots;

  while (!petri_stack_is_empty (listed))
    shenandoah_update_slots (self, (PetriRef *) petri_stack_pop (listed), 1);
  while (visit_next_chunk (self, PETRI_ROOTS_THREADS, update_root))
    continue;
  self->plan.host->defer_stacks (update_stack, self);
}

gboolean
shenandoah_update_tables (Shenandoah *self)
{
  return !visit_next_chunk (self, PETRI_ROOTS_GLOBAL | PETRI_ROOTS_WEAK, update_root);
}

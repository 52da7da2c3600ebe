/* Threads' stacks as roots, which a pause may leave for later.
 *
 * Invariant: a thread uses no slot of a deferred stack until the collector's function has had it.
 * The thread calls the function as it wakes and as it returns; whoever holds the world's lock may
 * do so for a thread that is safe. */
#include "lock.h"
#include "private.h"

/* A running thread visits its own stack, and has this long for other things between two parts. */
#define RESPITE_NANOSECONDS 20000

typedef enum
{
  DEFERRAL_NONE,
  DEFERRAL_WHOLE,
  DEFERRAL_OLDER_FRAMES,
} Deferral;

static PetriMutatorFunc deferred_func;
static gpointer deferred_data;
static GPtrArray *unfinished;       /* of threads, under the world's lock */
static __thread Deferral part_left; /* within the function */

void
petri_stack_visit (PetriMutator *mutator, PetriRootVisitor *visitor)
{
  PetriThread *self = (PetriThread *) mutator;

  if (part_left != DEFERRAL_OLDER_FRAMES)
    petri_visit_slots (visitor, self->handle_base, (gsize) (self->handle_top - self->handle_base));
  /* The owner of a monitor reads its object with no barrier. */
  for (PetriMonitor *owned = part_left == DEFERRAL_WHOLE ? self->monitors : NULL; owned != NULL;
       owned = owned->next_owned)
    visitor->visit (visitor, &owned->object);
  if (part_left == DEFERRAL_NONE)
    petri_vm.engine->visit_roots (self, visitor);
  else
    part_left =
        petri_vm.engine->visit_some_roots (self, visitor) ? DEFERRAL_OLDER_FRAMES : DEFERRAL_NONE;
}

void
petri_thread_visit_roots (PetriThread *self, PetriRootVisitor *visitor)
{
  petri_thread_visit_record (self, visitor);
  petri_stack_visit (&self->mutator, visitor);
}

static gboolean
is_deferred (PetriThread *thread)
{
  return __atomic_load_n (&petri_thread_get_record (thread)->deferral, __ATOMIC_ACQUIRE);
}

/* A thread that is found safe cannot run without coming here, as in a handshake. */
static void
visit_next_part (PetriThread *thread)
{
  PetriThreadRecord *record = petri_thread_get_record (thread);

  petri_lock_acquire (&record->stack_lock, NULL);
  if (thread != petri_current_thread)
    __atomic_store_n (&thread->poll_requested, TRUE, __ATOMIC_SEQ_CST);
  if (is_deferred (thread)
      && (thread == petri_current_thread || __atomic_load_n (&thread->is_safe, __ATOMIC_SEQ_CST)))
    {
      part_left = record->deferral;
      deferred_func (&thread->mutator, deferred_data);
      __atomic_store_n (&record->deferral, part_left, __ATOMIC_RELEASE);
      part_left = DEFERRAL_NONE;
    }
  petri_lock_release (&record->stack_lock);
}

static void
visit_own_stack (PetriThread *self, gboolean to_the_end)
{
  if (!is_deferred (self))
    return;

  gint64 start = petri_clock_now ();
  do
    visit_next_part (self);
  while (to_the_end && is_deferred (self));
  petri_publish_stall ("Stack Scan", start);
}

void
petri_thread_advance_stack (PetriThread *self)
{
  visit_own_stack (self, FALSE);
}

void
petri_thread_finish_stack (PetriThread *self)
{
  visit_own_stack (self, TRUE);
}

static void
defer (PetriThread *thread, gpointer unused)
{
  if (!petri_thread_get_record (thread)->is_mutator)
    return;
  petri_thread_get_record (thread)->deferral = DEFERRAL_WHOLE;
  g_ptr_array_add (unfinished, thread);
}

void
petri_stacks_defer (PetriMutatorFunc func, gpointer data)
{
  while (petri_stacks_advance ())
    continue;
  deferred_func = func;
  deferred_data = data;
  unfinished = unfinished ?: g_ptr_array_new ();
  petri_threads_foreach_stopped (defer, NULL);
}

gboolean
petri_stacks_advance (void)
{
  petri_world_lock (NULL);
  gboolean has_more = unfinished != NULL && unfinished->len > 0;
  PetriThread *last = has_more ? unfinished->pdata[unfinished->len - 1] : NULL;

  if (has_more && is_deferred (last))
    visit_next_part (last);
  if (has_more && !is_deferred (last))
    unfinished->len--;
  has_more = has_more && unfinished->len > 0;
  petri_world_unlock ();
  if (has_more && is_deferred (last) && !g_atomic_int_get (&last->is_safe)
      && last != petri_current_thread)
    petri_scheduler_wait (&(guint32){ 0 }, 0, petri_clock_get_deadline (RESPITE_NANOSECONDS));
  return has_more;
}

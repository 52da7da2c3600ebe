/* Tasks and waiting. An ordinary run leaves both to the kernel; a deterministic one, to turns.c. */
#include "task.h"

#include <errno.h>
#include <linux/futex.h>
#include <petri/launcher.h>
#include <petri/vm.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#define DEFAULT_STACK_SIZE ((gsize) 1 << 20)

static gboolean is_deterministic;
static __thread PetriTask *adopted_task;

void
petri_futex_wait (const guint32 *word, guint32 expected, gint64 timeout)
{
  struct timespec span = { timeout / PETRI_NANOSECONDS_PER_SECOND,
                           timeout % PETRI_NANOSECONDS_PER_SECOND };

  if (timeout > 0
      && syscall (SYS_futex, word, FUTEX_WAIT_PRIVATE, expected,
                  timeout == PETRI_FOREVER ? NULL : &span)
             != 0
      && errno != EAGAIN && errno != EINTR && errno != ETIMEDOUT)
    petri_vm_fail ("Cannot wait on a futex: %s", g_strerror (errno));
}

void
petri_futex_wake (const guint32 *word, guint count)
{
  if (syscall (SYS_futex, word, FUTEX_WAKE_PRIVATE, MIN (count, (guint) G_MAXINT)) < 0)
    petri_vm_fail ("Cannot wake a futex: %s", g_strerror (errno));
}

void
petri_scheduler_start (void)
{
  is_deterministic = petri_settings.get_boolean ("vm.deterministic");
  petri_clock_start ();
  if (!is_deterministic)
    return;

  gint64 seed = petri_settings.get_number ("vm.seed");
  petri_turns_start ((guint32) (seed ^ seed >> 32));

  /* The launcher's thread detaches and attaches again when main () returns. It stays in the
   * schedule throughout, or the others would run uncounted in between. */
  petri_scheduler_adopt_thread ();
  adopted_task = NULL;
}

gboolean
petri_scheduler_is_deterministic (void)
{
  return is_deterministic;
}

guint
petri_scheduler_get_processor_count (void)
{
  return petri_launcher.count_processors ();
}

void
petri_scheduler_adopt_thread (void)
{
  if (!is_deterministic || petri_turns_get_task () != NULL)
    return;
  adopted_task = g_new0 (PetriTask, 1);
  petri_turns_add (adopted_task);
  petri_turns_enter (adopted_task);
}

void
petri_scheduler_release_thread (void)
{
  if (adopted_task == NULL)
    return;
  petri_turns_leave ();
  g_clear_pointer (&adopted_task, g_free);
}

static void
task_unref (PetriTask *self)
{
  if (g_atomic_ref_count_dec (&self->references))
    g_free (self);
}

static gpointer
task_run (gpointer data)
{
  PetriTask *self = data;

  (void) pthread_setname_np (pthread_self (), self->name);
  if (is_deterministic)
    petri_turns_enter (self);

  self->func (self->data);

  if (is_deterministic)
    {
      self->has_finished = TRUE;
      petri_turns_wake (&self->has_finished, 1);
      petri_turns_leave ();
    }
  task_unref (self);
  return NULL;
}

PetriTask *
petri_task_spawn (const char *name, gsize stack_size, PetriTaskFunc func, gpointer data)
{
  PetriTask *self = g_new0 (PetriTask, 1);
  pthread_attr_t attributes;

  self->func = func;
  self->data = data;
  g_strlcpy (self->name, name, sizeof self->name);
  g_atomic_ref_count_init (&self->references);
  g_atomic_ref_count_inc (&self->references);
  if (is_deterministic)
    petri_turns_add (self);

  pthread_attr_init (&attributes);
  int failure =
      pthread_attr_setstacksize (&attributes, stack_size != 0 ? stack_size : DEFAULT_STACK_SIZE);
  if (failure == 0)
    failure = pthread_create (&self->thread, &attributes, task_run, self);
  pthread_attr_destroy (&attributes);
  if (failure == 0)
    return self;

  if (is_deterministic)
    petri_turns_remove (self);
  g_free (self);
  errno = failure;
  return NULL;
}

void
petri_task_join (PetriTask *task)
{
  while (is_deterministic && !task->has_finished)
    petri_scheduler_wait (&task->has_finished, FALSE, PETRI_FOREVER);
  if (pthread_join (task->thread, NULL) != 0)
    petri_vm_fail ("Cannot join the thread \"%s\"", task->name);
  task_unref (task);
}

void
petri_task_detach (PetriTask *task)
{
  pthread_detach (task->thread);
  task_unref (task);
}

static gboolean
takes_turns (void)
{
  return G_UNLIKELY (is_deterministic) && petri_turns_get_task () != NULL;
}

void
petri_scheduler_wait (const guint32 *word, guint32 expected, gint64 deadline)
{
  if (takes_turns ())
    petri_turns_wait (word, expected, deadline);
  else
    petri_futex_wait (word, expected,
                      deadline == PETRI_FOREVER ? deadline : deadline - petri_clock_now ());
}

void
petri_scheduler_wake (const guint32 *word, guint count)
{
  if (is_deterministic)
    petri_turns_wake (word, count);
  /* Also in a deterministic run, for a waiter that is outside the schedule. */
  petri_futex_wake (word, count);
}

void
petri_scheduler_yield (void)
{
  if (takes_turns ())
    petri_turns_pass ();
  else
    sched_yield ();
}

void
petri_scheduler_count_work (gsize bytes)
{
  if (takes_turns ())
    petri_turns_count_work (bytes);
}

void
petri_scheduler_await_outside (void)
{
  if (takes_turns ())
    petri_turns_await_outside ();
  else
    g_usleep (G_TIME_SPAN_MILLISECOND);
}

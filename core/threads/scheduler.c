/* Tasks and waiting. An ordinary run leaves both to the kernel; a deterministic one, to a plugin.
 */
#include "task.h"

#include <errno.h>
#include <linux/futex.h>
#include <petri/launcher.h>
#include <petri/registry.h>
#include <petri/vm.h>
#include <pthread.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#define DEFAULT_STACK_SIZE ((gsize) 1 << 20)

struct PetriTask
{
  pthread_t thread;
  PetriTaskFunc func;
  gpointer data;
  char name[16]; /* all that Linux keeps */
  guint32 has_finished;
  gatomicrefcount references;
  gpointer place; /* in a deterministic schedule */
};

const PetriScheduler *petri_scheduler;
static __thread gboolean is_adopted;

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

gboolean
petri_scheduler_start (GError **error)
{
  if (petri_settings.get_boolean ("vm.deterministic"))
    {
      gint64 seed = petri_settings.get_number ("vm.seed");
      const PetriPlugin *plugin = petri_registry_load (
          PETRI_PLUGIN_SCHEDULER, petri_settings.get_text ("vm.scheduler"), error);

      if (plugin == NULL)
        return FALSE;
      petri_scheduler = plugin->interface;
      petri_scheduler->start ((guint32) (seed ^ seed >> 32));
    }
  petri_clock_start ();

  /* The launcher's thread detaches and attaches again when main () returns. It stays in the
   * schedule throughout, or the others would run uncounted in between. */
  petri_scheduler_adopt_thread ();
  is_adopted = FALSE;
  return TRUE;
}

gboolean
petri_scheduler_is_deterministic (void)
{
  return petri_scheduler != NULL;
}

guint
petri_scheduler_get_processor_count (void)
{
  return petri_launcher.count_processors ();
}

void
petri_scheduler_adopt_thread (void)
{
  if (petri_scheduler == NULL || petri_scheduler->has_entered ())
    return;
  is_adopted = TRUE;
  petri_scheduler->enter (petri_scheduler->add ());
}

void
petri_scheduler_release_thread (void)
{
  if (is_adopted)
    petri_scheduler->leave ();
  is_adopted = FALSE;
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
  if (petri_scheduler != NULL)
    petri_scheduler->enter (self->place);

  self->func (self->data);

  if (petri_scheduler != NULL)
    {
      self->has_finished = TRUE;
      petri_scheduler->wake (&self->has_finished, 1);
      petri_scheduler->leave ();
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
  if (petri_scheduler != NULL)
    self->place = petri_scheduler->add ();

  pthread_attr_init (&attributes);
  int failure =
      pthread_attr_setstacksize (&attributes, stack_size != 0 ? stack_size : DEFAULT_STACK_SIZE);
  if (failure == 0)
    failure = pthread_create (&self->thread, &attributes, task_run, self);
  pthread_attr_destroy (&attributes);
  if (failure == 0)
    return self;

  if (petri_scheduler != NULL)
    petri_scheduler->remove (self->place);
  g_free (self);
  errno = failure;
  return NULL;
}

void
petri_task_join (PetriTask *task)
{
  while (petri_scheduler != NULL && !task->has_finished)
    petri_scheduler_wait (&task->has_finished, FALSE, PETRI_FOREVER);
  if (pthread_join (task->thread, NULL) != 0)
    petri_vm_fail ("Cannot join the thread \"%s\"", task->name);
  task_unref (task);
}

/* A detached thread would unmap stacks after its last turn, and so move the library that another
 * is loading. In a deterministic run they are joined instead, by a task that has the turn. */
static void
join_when_ended (PetriTask *task)
{
  static GQueue unjoined = G_QUEUE_INIT;

  g_queue_push_tail (&unjoined, task);
  for (guint count = unjoined.length; count > 0; count--)
    {
      task = g_queue_pop_head (&unjoined);
      if (task->has_finished && pthread_tryjoin_np (task->thread, NULL) == 0)
        task_unref (task);
      else
        g_queue_push_tail (&unjoined, task);
    }
}

void
petri_task_detach (PetriTask *task)
{
  if (petri_scheduler != NULL)
    return join_when_ended (task);
  pthread_detach (task->thread);
  task_unref (task);
}

static gboolean
takes_turns (void)
{
  return G_UNLIKELY (petri_scheduler != NULL) && petri_scheduler->has_entered ();
}

void
petri_scheduler_wait (const guint32 *word, guint32 expected, gint64 deadline)
{
  if (takes_turns ())
    petri_scheduler->wait (word, expected, deadline);
  else
    petri_futex_wait (word, expected,
                      deadline == PETRI_FOREVER ? deadline : deadline - petri_clock_now ());
}

void
petri_scheduler_wake (const guint32 *word, guint count)
{
  if (petri_scheduler != NULL)
    petri_scheduler->wake (word, count);
  /* Also in a deterministic run, for a waiter that is outside the schedule. */
  petri_futex_wake (word, count);
}

void
petri_scheduler_yield (void)
{
  if (takes_turns ())
    petri_scheduler->yield ();
  else
    sched_yield ();
}

void
petri_scheduler_count_work (gsize bytes)
{
  if (takes_turns ())
    petri_scheduler->count_work (bytes);
}

void
petri_scheduler_await_outside (void)
{
  if (takes_turns ())
    petri_scheduler->await_outside ();
  else
    g_usleep (G_TIME_SPAN_MILLISECOND);
}

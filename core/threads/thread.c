/* The life of a Java thread, and the list of them. */
#include "private.h"
#include "task.h"

#include <errno.h>
#include <petri/monitor.h>
#include <string.h>

#define HANDLE_CAPACITY ((gsize) 1 << 19)

/* Machine stack kept beyond what Java code may use. The JDK's natives put 64 KB buffers there. */
#define STACK_RESERVE ((gsize) 112 << 10)

__thread PetriThread *petri_current_thread;

static GRecMutex list_mutex;
static GQueue threads = G_QUEUE_INIT;
static GQueue spare_records = G_QUEUE_INIT;
static guint64 last_serial;

void
petri_threads_foreach_stopped (PetriThreadFunc func, gpointer data)
{
  for (GList *link = threads.head; link != NULL; link = link->next)
    func (link->data, data);
}

void
petri_threads_foreach (PetriThreadFunc func, gpointer data)
{
  g_rec_mutex_lock (&list_mutex);
  petri_threads_foreach_stopped (func, data);
  g_rec_mutex_unlock (&list_mutex);
}

void
petri_thread_visit_record (PetriThread *self, PetriRootVisitor *visitor)
{
  petri_visit_slots (visitor, &self->object, 1);
  petri_visit_slots (visitor, &self->carrier, 1);
  petri_visit_slots (visitor, &self->cache, 1);
  petri_visit_slots (visitor, &self->exception, 1);
  petri_visit_slots (visitor, &self->async_exception, 1);
  petri_visit_slots (visitor, &self->awaited, 1);
  petri_visit_slots (visitor, self->locks, self->lock_count);
  if (visitor->keep_class != NULL)
    for (PetriClassPin *pin = self->class_pins; pin != NULL; pin = pin->next)
      visitor->keep_class (visitor, pin->id);
}

/* Returns a blank record with its handle stack, or NULL without memory. */
static PetriThreadRecord *
record_take (void)
{
  GList *spare = g_queue_pop_head_link (&spare_records);
  PetriThreadRecord *record = spare != NULL ? spare->data : NULL;
  PetriRef *handles = record != NULL ? record->thread.handle_base
                                     : petri_vm_reserve (HANDLE_CAPACITY * sizeof (PetriRef));
  gsize committed =
      record != NULL ? (gsize) (record->thread.handle_limit - handles) * sizeof (PetriRef) : 0;

  if (handles == NULL)
    return NULL;
  if (!petri_vm_try_commit (handles, &committed, sizeof (PetriRef)))
    {
      petri_vm_unmap (handles, HANDLE_CAPACITY * sizeof (PetriRef));
      return NULL;
    }
  /* Aligned so that no two threads share a cache line. */
  if (record == NULL)
    record = g_aligned_alloc (1, (sizeof *record + 63) & ~(gsize) 63, 64);

  *record = (PetriThreadRecord){ .link.data = record };
  record->thread.handle_base = record->thread.handle_top = handles;
  record->thread.handle_limit = handles + committed / sizeof (PetriRef);
  return record;
}

static PetriThread *
thread_create (PetriRef object, gsize stack_size)
{
  g_autoptr (GRecMutexLocker) locker = g_rec_mutex_locker_new (&list_mutex);
  PetriThreadRecord *record = record_take ();

  if (record == NULL)
    return NULL;

  PetriThread *self = &record->thread;
  self->object = object;
  self->is_safe = TRUE;
  /* A stop that has already begun knows nothing of this thread, so it must ask. */
  self->poll_requested = TRUE;
  self->stack_size = stack_size != 0 ? MAX (stack_size, PETRI_SMALLEST_STACK)
                                     : (gsize) petri_settings.get_number ("vm.stack-size");
  if (!petri_vm.engine->attach_thread (self))
    {
      g_queue_push_head_link (&spare_records, &record->link);
      return NULL;
    }
  self->serial = ++last_serial;
  g_queue_push_tail_link (&threads, &record->link);
  return self;
}

static void
thread_discard (PetriThread *self)
{
  g_autoptr (GRecMutexLocker) locker = g_rec_mutex_locker_new (&list_mutex);
  PetriThreadRecord *record = petri_thread_get_record (self);

  petri_vm.engine->detach_thread (self);
  g_queue_unlink (&threads, &record->link);
  g_queue_push_tail_link (&spare_records, &record->link);
}

PetriThread *
petri_thread_new (PetriRef object, gsize stack_size)
{
  g_autoptr (GRecMutexLocker) locker = g_rec_mutex_locker_new (&list_mutex);
  gint64 limit = petri_settings.get_number ("vm.max-threads");

  errno = EAGAIN;
  return limit != 0 && threads.length >= limit ? NULL : thread_create (object, stack_size);
}

static void
thread_measure_stack (PetriThread *self)
{
  pthread_attr_t attributes;
  gpointer lowest;
  gsize size;

  int failure = pthread_getattr_np (pthread_self (), &attributes);
  if (failure != 0 || (failure = pthread_attr_getstack (&attributes, &lowest, &size)) != 0)
    petri_vm_fail ("Cannot find a thread's stack: %s", g_strerror (failure));
  pthread_attr_destroy (&attributes);

  /* The launcher gives the main thread exactly -Xss, so a small stack gets a smaller reserve. */
  gsize usable = MIN (size - MIN (STACK_RESERVE, size / 2), self->stack_size);
  char *here = __builtin_frame_address (0);
  self->stack_base = (char *) lowest + size;
  self->stack_limit = MAX ((char *) lowest + MIN (STACK_RESERVE, size / 2), here - usable);
}

/* Makes @self the calling thread, which holds the world's lock. */
static void
thread_enter (PetriThread *self)
{
  PetriThreadRecord *record = petri_thread_get_record (self);

  thread_measure_stack (self);
  record->system_thread = pthread_self ();
  __atomic_store_n (&record->has_started, TRUE, __ATOMIC_RELEASE);
  petri_current_thread = self;
  petri_heap_attach_thread (self);
}

PetriThread *
petri_thread_attach (GError **error)
{
  petri_scheduler_adopt_thread ();
  petri_world_lock (NULL);
  PetriThread *self = thread_create (PETRI_NULL, 0);
  if (self != NULL)
    thread_enter (self);
  petri_world_unlock ();

  if (self == NULL)
    {
      petri_scheduler_release_thread ();
      g_set_error (error, PETRI_VM_ERROR, 0, "There is no memory for another thread's stacks");
      return NULL;
    }
  petri_thread_become_running (self);
  return self;
}

void
petri_thread_detach (PetriThread *self)
{
  while (self->critical_depth > 0)
    petri_heap_leave_critical (self);
  petri_monitors_release_all (self);

  petri_world_lock (self);
  petri_heap_detach_thread (self);
  petri_current_thread = NULL;
  thread_discard (self);
  petri_world_unlock ();
  petri_scheduler_release_thread ();
}

static void
thread_run (gpointer data)
{
  PetriThread *self = data;
  PetriThreadRecord *record = petri_thread_get_record (self);

  petri_world_lock (NULL);
  thread_enter (self);
  petri_world_unlock ();
  petri_thread_become_running (self);

  record->func (self, record->data);
  petri_thread_detach (self);
}

gboolean
petri_thread_start (PetriThread *self, const char *name, PetriThreadFunc func, gpointer data)
{
  PetriThreadRecord *record = petri_thread_get_record (self);

  record->func = func;
  record->data = data;

  PetriTask *task = petri_task_spawn (name, self->stack_size + STACK_RESERVE, thread_run, self);
  if (task == NULL)
    {
      int failure = errno;
      thread_discard (self);
      errno = failure;
      return FALSE;
    }
  petri_task_detach (task);
  return TRUE;
}

/* In Linux the low bits of a thread's clock id choose what it counts. */
#define CLOCK_KIND_MASK 3
#define CLOCK_KIND_USER 1
#define CLOCK_KIND_TOTAL 2

static gint64
read_thread_clock (PetriThread *self, clockid_t kind)
{
  PetriThreadRecord *record = petri_thread_get_record (self);
  struct timespec time;
  clockid_t clock;

  if (!__atomic_load_n (&record->has_started, __ATOMIC_ACQUIRE))
    return -1;
  if (petri_scheduler_is_deterministic ())
    return petri_clock_now ();
  if (pthread_getcpuclockid (record->system_thread, &clock) != 0
      || clock_gettime ((clock & ~CLOCK_KIND_MASK) | kind, &time) != 0)
    return -1;
  return time.tv_sec * PETRI_NANOSECONDS_PER_SECOND + time.tv_nsec;
}

gint64
petri_thread_get_cpu_time (PetriThread *self)
{
  return read_thread_clock (self, CLOCK_KIND_TOTAL);
}

/* The kernel counts this one in whole ticks, which can come to more than the exact total. */
gint64
petri_thread_get_user_time (PetriThread *self)
{
  gint64 user = read_thread_clock (self, CLOCK_KIND_USER);
  gint64 total = petri_thread_get_cpu_time (self);

  return MIN (user, total);
}

gboolean
petri_thread_ensure_handles (PetriThread *self, gsize count)
{
  gsize committed = (gsize) (self->handle_limit - self->handle_base) * sizeof (PetriRef);

  count += (gsize) (self->handle_top - self->handle_base);
  if (count > HANDLE_CAPACITY
      || !petri_vm_try_commit (self->handle_base, &committed, count * sizeof (PetriRef)))
    return FALSE;
  self->handle_limit = self->handle_base + committed / sizeof (PetriRef);
  return TRUE;
}

void
petri_thread_grow_handles (PetriThread *self)
{
  if (!petri_thread_ensure_handles (self, 1))
    petri_vm_fail ("Native code holds more than %td local references on one thread",
                   self->handle_top - self->handle_base);
}

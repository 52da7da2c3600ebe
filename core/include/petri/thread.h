/* Java threads, their handles, and safepoints.
 *
 * A thread is either running, and may then touch the heap, or safe, when the world may stop around
 * it. A function that takes the calling PetriThread needs it running and may reach a safepoint,
 * unless it says otherwise. It protects its own arguments; its caller keeps in a handle whatever
 * it needs afterwards. On failure it returns FALSE or null, with an exception pending. */
#pragma once

#include <petri/scheduler.h>
#include <petri/types.h>

#define PETRI_LOCK_STACK_SIZE 16

typedef enum
{
  PETRI_ACTIVITY_RUNNABLE,
  PETRI_ACTIVITY_BLOCKED, /* entering a monitor */
  PETRI_ACTIVITY_WAITING, /* Object.wait () */
  PETRI_ACTIVITY_TIMED_WAITING,
  PETRI_ACTIVITY_PARKED,
  PETRI_ACTIVITY_TIMED_PARKED,
  PETRI_ACTIVITY_SLEEPING,
} PetriActivity;

/* A thread's memory is reused but never freed, so a late unpark or interrupt does no harm. */
struct PetriThread
{
  PetriMutator mutator;

  /* Not zero when the thread should call petri_thread_poll (). Engines test it in every loop and
   * every method that calls. */
  guint32 poll_requested;

  /* In a deterministic run only, engines also take one off at each such test, and call
   * petri_thread_poll () when it falls below zero. */
  gint32 fuel;

  PetriRef exception;
  PetriRef object; /* its java.lang.Thread; null in a thread that programs do not see */

  /* Java code must not start a frame below this machine-stack address. Enough lies beyond it for
   * native code and for throwing StackOverflowError. */
  char *stack_limit;

  gpointer engine_words[24];

  /* An entry for each hold on a thin-locked object; holds on one object are adjacent. */
  guint32 lock_count;
  PetriRef locks[PETRI_LOCK_STACK_SIZE];

  PetriRef *handle_top;
  PetriRef *handle_limit;
  PetriRef *handle_base;

  guint32 is_safe;

  guint32 critical_depth; /* see petri_heap_enter_critical () */

  PetriActivity activity;
  PetriRef awaited; /* the object whose monitor it is entering or waiting on */
  guint64 blocked_count;
  guint64 waited_count;

  /* Classes that the runtime is using on this thread's behalf; see PetriClassPin. */
  struct PetriClassPin *class_pins;

  gsize stack_size; /* what -Xss or the program asked for */
  char *stack_base; /* the machine stack's highest address */
  guint64 serial;   /* counts attached threads from 1 */
  gpointer library_data;
  struct PetriMonitor *monitors; /* the inflated ones that it owns, the newest first */

  /* Its code has gone on past a fault in a mapped file, and has yet to throw for it. The thread is
   * asked to poll until petri_throw_mapping_fault () clears this. */
  gboolean has_faulted;

  guint32 is_suspended; /* see petri_thread_set_suspended () */

  /* What another thread wants it to throw. It is asked to poll until an engine has taken this. */
  PetriRef async_exception;

  PetriRef carrier; /* its own Thread, once .object has been a virtual one; until then null */
  PetriRef cache;   /* of the values of scoped variables */
};

/* NULL on a thread that is not attached. */
extern __thread PetriThread *petri_current_thread __attribute__ ((tls_model ("initial-exec")));

/* Attaches the calling operating-system thread, and leaves it running. */
PetriThread *petri_thread_attach (GError **error);

/* Releases the thread's monitors and detaches it. */
void petri_thread_detach (PetriThread *self);

typedef void (*PetriThreadFunc) (PetriThread *thread, gpointer data);

/* Makes a thread for @object, which may be null, without starting it; it is listed, and safe.
 * @stack_size 0 is vm.stack-size. No safepoint. Returns NULL past vm.max-threads, or without
 * memory. */
PetriThread *petri_thread_new (PetriRef object, gsize stack_size);

/* Runs @func on @self, and then detaches it. No safepoint. Returns FALSE, with errno set and
 * @self gone, when the system refuses. */
gboolean petri_thread_start (PetriThread *self, const char *name, PetriThreadFunc func,
                             gpointer data);

/* Calls @func on every thread in order of attachment; none comes or goes meanwhile. @func must not
 * reach a safepoint. */
void petri_threads_foreach (PetriThreadFunc func, gpointer data);

/* With the world stopped: the thread's part of PETRI_ROOTS_THREADS, but for inflated monitors. */
void petri_thread_visit_roots (PetriThread *self, PetriRootVisitor *visitor);

/* Nanoseconds of processor time, or -1 if it has not started. Call within petri_threads_foreach (),
 * or on the thread itself. */
gint64 petri_thread_get_cpu_time (PetriThread *self);
gint64 petri_thread_get_user_time (PetriThread *self); /* the part outside the kernel */

/* Safepoints. */

void petri_thread_poll (PetriThread *self);

/* The slow paths of the next two. */
void petri_thread_signal_arrival (void);
void petri_thread_obey_requests (PetriThread *self);

/* Bracket native code and anything that may block. */
static inline void
petri_thread_become_safe (PetriThread *self)
{
  __atomic_store_n (&self->is_safe, TRUE, __ATOMIC_RELEASE);
  if (G_UNLIKELY (__atomic_load_n (&self->poll_requested, __ATOMIC_RELAXED)))
    petri_thread_signal_arrival ();
}

static inline void
petri_thread_become_running (PetriThread *self)
{
  __atomic_store_n (&self->is_safe, FALSE, __ATOMIC_SEQ_CST);
  if (G_UNLIKELY (__atomic_load_n (&self->poll_requested, __ATOMIC_SEQ_CST)))
    petri_thread_obey_requests (self);
}

/* petri_scheduler_wait (), while safe. */
void petri_thread_wait (PetriThread *self, const guint32 *word, guint32 expected, gint64 deadline);

/* Stops every other thread, for work other than collecting. @self is NULL on a thread that is not
 * attached. The caller must not allocate or run Java code until it resumes the world. */
void petri_world_stop (PetriThread *self);
void petri_world_stop_for (PetriThread *self, const char *cause); /* which the log then names */
void petri_world_resume (void);

/* A suspended thread stays safe, wherever it is, until it is resumed. To suspend another, stop the
 * world. A thread that names itself goes on until it calls petri_thread_obey_requests (). */
void petri_thread_set_suspended (PetriThread *thread, gboolean is_suspended);

/* Deferred stacks; see PetriHost.defer_stacks (). Engines call these on the running thread, before
 * it uses frames that are still to be visited: for the next few of them, or for all. */
void petri_thread_advance_stack (PetriThread *self);
void petri_thread_finish_stack (PetriThread *self);

/* Sleeping and parking. Deadlines are times of petri_clock_now (), or PETRI_FOREVER. */

/* Returns FALSE, with no exception and the interrupt still set, if it was interrupted. */
gboolean petri_thread_sleep (PetriThread *self, gint64 deadline);
void petri_thread_park (PetriThread *self, gint64 deadline);
void petri_thread_yield (PetriThread *self);

/* Neither reaches a safepoint. The library sets its own interrupt flag first. */
void petri_thread_unpark (PetriThread *thread);
void petri_thread_interrupt (PetriThread *thread);

/* Handles: slots on a per-thread stack. None of this reaches a safepoint.
 *
 *   g_auto (PetriScope) scope = petri_scope_open (thread);
 *   PetriRef *name = petri_handle_new (thread, ref);
 */

typedef struct
{
  PetriThread *thread;
  PetriRef *top;
} PetriScope;

/* Makes room for @count more handles, if it can. The second makes room for one, or fails the VM. */
gboolean petri_thread_ensure_handles (PetriThread *self, gsize count);
__attribute__ ((cold)) void petri_thread_grow_handles (PetriThread *self);

static inline PetriRef *
petri_handle_new (PetriThread *thread, PetriRef value)
{
  if (G_UNLIKELY (thread->handle_top == thread->handle_limit))
    petri_thread_grow_handles (thread);
  *thread->handle_top = value;
  return thread->handle_top++;
}

static inline PetriScope
petri_scope_open (PetriThread *thread)
{
  return (PetriScope){ thread, thread->handle_top };
}

static inline void
petri_scope_close (PetriScope *self)
{
  self->thread->handle_top = self->top;
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PetriScope, petri_scope_close)

/* Keeps a class loaded while C code uses it and nothing else may hold its mirror. Pins live on the
 * C stack, and are popped in reverse order. */
typedef struct PetriClassPin
{
  struct PetriClassPin *next;
  PetriClassId id;
} PetriClassPin;

static inline void
petri_thread_push_class_pin (PetriThread *self, PetriClassPin *pin, PetriClassId id)
{
  *pin = (PetriClassPin){ self->class_pins, id };
  self->class_pins = pin;
}

static inline void
petri_thread_pop_class_pin (PetriThread *self)
{
  self->class_pins = self->class_pins->next;
}

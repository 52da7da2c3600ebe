/* Delivers signals to their Java handlers. A handler in C may do next to nothing, so it wakes a
 * thread, which attaches to the VM for as long as it has a signal to deliver. */
#include "natives/signal.h"
#include "agents.h"
#include "common.h"
#include "deterministic/deterministic.h"
#include "entry.h"
#include "jni/invocation.h"
#include "options/options.h"
#include "parts.h"
#include "tools/tools.h"
#include <errno.h>
#include <petri/scheduler.h>
#include <semaphore.h>

/* Signal.handle0 () uses these for SIG_DFL, SIG_IGN and a handler in Java. */
enum
{
  HANDLER_REFUSED = -1,
  HANDLER_DEFAULT,
  HANDLER_IGNORE,
  HANDLER_JAVA,
};

/* How long a deterministic run may stand still before a signal ends it without its consent. */
#define PATIENCE_SECONDS 3

#define SAMPLING_INTERVAL (50 * G_TIME_SPAN_MILLISECOND)

static sem_t arrivals;
static gint pending[NSIG];

static void
note_signal (int number)
{
  int saved_errno = errno;

  g_atomic_int_inc (&pending[number]);
  sem_post (&arrivals);
  errno = saved_errno;
}

/* Unlike an ignored signal, a caught one is not handed down to child processes. */
static void
discard_signal (int number)
{
}

static gboolean
ends_program (int number)
{
  return number == SIGHUP || number == SIGINT || number == SIGTERM;
}

static gboolean
dispatch (int number)
{
  static PetriKnownMethod dispatch_in_java = { "jdk/internal/misc/Signal", "dispatch", "(I)V" };
  PETRI_ENTER (thread);

  if (number == SIGQUIT)
    {
      petri_stack_print_all (thread);
      PETRI_TELL_AGENTS (data_dump_requested, thread);
    }
  else
    petri_call_known (thread, &dispatch_in_java, PETRI_ARGUMENTS ({ .i = number }));
  return petri_take_exception (thread) == PETRI_NULL;
}

static void
deliver (int number)
{
  gboolean is_delivered =
      petri_invocation_attach (&(JavaVMAttachArgs){ JNI_VERSION_10, "Signal Dispatcher" }, TRUE)
          == JNI_OK
      && dispatch (number);

  petri_invocation_detach ();
  if (!is_delivered && ends_program (number))
    {
      g_printerr ("There is no memory to handle SIG%s, so no shutdown hook runs\n",
                  sigabbrev_np (number));
      _exit (128 + number);
    }
}

typedef struct
{
  int number;
  GAsyncQueue *delivered;
} Delivery;

/* Delivery needs a turn, which never comes while a thread is stuck in a call that keeps it. */
static gpointer
watch_delivery (gpointer data)
{
  const Delivery *delivery = data;

  for (gint64 before = petri_clock_now ();
       g_async_queue_timeout_pop (delivery->delivered, PATIENCE_SECONDS * G_TIME_SPAN_SECOND)
       == NULL;
       before = petri_clock_now ())
    if (petri_clock_now () == before)
      {
        g_printerr ("vm.deterministic: a thread is stuck in native code and lets no other run, so "
                    "SIG%s ends the program without its shutdown hooks\n",
                    sigabbrev_np (delivery->number));
        petri_deterministic_finish ();
        _exit (128 + delivery->number);
      }
  return NULL;
}

static void
deliver_or_end (int number)
{
  g_autoptr (GAsyncQueue) delivered = g_async_queue_new ();
  Delivery delivery = { number, delivered };
  GThread *watcher = g_thread_new ("signal watcher", watch_delivery, &delivery);

  deliver (number);
  g_async_queue_push (delivered, &delivery);
  g_thread_join (watcher);
}

/* This thread is outside the VM and nearly always idle, so it also samples the counters. */
static void
await_arrival (void)
{
  for (gboolean is_sampling = TRUE; is_sampling; is_sampling = petri_perf_sample ())
    {
      gint64 deadline = g_get_monotonic_time () + SAMPLING_INTERVAL;
      struct timespec time = { deadline / G_USEC_PER_SEC, deadline % G_USEC_PER_SEC * 1000 };

      if (sem_clockwait (&arrivals, CLOCK_MONOTONIC, &time) == 0)
        return;
    }
  sem_wait (&arrivals);
}

/* A process inherits its parent's mask, and HotSpot's threads block SIGQUIT. */
static void
unblock_own_signals (void)
{
  sigset_t signals;

  sigemptyset (&signals);
  for (int number = 1; number < NSIG; number++)
    if (number == SIGQUIT || ends_program (number))
      sigaddset (&signals, number);
  (void) pthread_sigmask (SIG_UNBLOCK, &signals, NULL);
}

static gpointer
await_signals (gpointer started)
{
  g_async_queue_push (started, started);
  g_async_queue_unref (started);
  if (!petri_options_reduces_signal_use ())
    unblock_own_signals ();
  for (;;)
    {
      await_arrival ();
      for (int number = 1; number < NSIG; number++)
        for (; g_atomic_int_get (&pending[number]) > 0; g_atomic_int_add (&pending[number], -1))
          if (petri_scheduler_is_deterministic () && ends_program (number))
            deliver_or_end (number);
          else if (number != SIGQUIT || !petri_tools_answer_signal ())
            deliver (number);
    }
  return NULL;
}

/* Returns the former handler, or SIG_ERR. */
static sighandler_t
install (int number, sighandler_t handler)
{
  struct sigaction action = { .sa_handler = handler, .sa_flags = SA_RESTART };
  struct sigaction former;

  return sigaction (number, &action, &former) == 0 ? former.sa_handler : SIG_ERR;
}

void
petri_signal_prepare (void)
{
  if (sem_init (&arrivals, FALSE, 0) != 0)
    petri_vm_fail ("Cannot prepare to handle signals");
  install (SIGPIPE, discard_signal);
  install (SIGXFSZ, discard_signal);
  if (!petri_options_reduces_signal_use ())
    install (SIGQUIT, note_signal);
}

void
petri_signal_start (void)
{
  g_autoptr (GAsyncQueue) started = g_async_queue_new ();

  g_thread_unref (g_thread_new ("signals", await_signals, g_async_queue_ref (started)));
  /* A thread's first allocation maps an arena, which would move a library that is being loaded. */
  if (petri_scheduler_is_deterministic ())
    g_async_queue_pop (started);
}

static gboolean
is_reserved (int number)
{
  return number == SIGSEGV || number == SIGBUS || number == SIGFPE || number == SIGILL
         || number == SIGQUIT || (ends_program (number) && petri_options_reduces_signal_use ());
}

/* As under nohup. */
static gboolean
was_ignored_at_start (int number)
{
  struct sigaction present;

  return ends_program (number) && sigaction (number, NULL, &present) == 0
         && present.sa_handler == SIG_IGN;
}

PETRI_NATIVE (handle)
{
  int number = arguments[0].i;
  gint64 wanted = arguments[1].j;

  if (is_reserved (number))
    return PETRI_LONG (HANDLER_REFUSED);
  if (was_ignored_at_start (number))
    return PETRI_LONG (HANDLER_IGNORE);

  sighandler_t former =
      install (number, wanted == HANDLER_JAVA ? note_signal : (sighandler_t) wanted);
  return PETRI_LONG (former == note_signal ? HANDLER_JAVA : (gint64) former);
}

static const struct
{
  const char *name;
  int number;
} other_names[] = { { "CLD", SIGCHLD }, { "IO", SIGIO } };

PETRI_NATIVE (find_signal)
{
  g_autofree char *name = petri_string_dup_text (thread, arguments[0].ref);

  for (int number = 1; name != NULL && number < NSIG; number++)
    if (g_strcmp0 (sigabbrev_np (number), name) == 0)
      return PETRI_INT (number);
  for (gsize i = 0; i < G_N_ELEMENTS (other_names); i++)
    if (g_strcmp0 (other_names[i].name, name) == 0)
      return PETRI_INT (other_names[i].number);
  return PETRI_INT (-1);
}

PETRI_NATIVE (raise_signal)
{
  (void) raise (arguments[0].i);
  return PETRI_VOID;
}

PETRI_NATIVES (signal, "jdk/internal/misc/Signal", { "handle0", handle },
               { "findSignal0", find_signal }, { "raise0", raise_signal });

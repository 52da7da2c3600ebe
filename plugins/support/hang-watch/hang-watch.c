/* The watchdog's thread is outside any schedule and takes no lock of the VM's, since either may be
 * what hangs. */
#include <petri/hang-watch.h>

#include <petri/native-stack.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

#define TICK_NANOSECONDS 100000000
#define SECONDS_PER_STACK 10
#define PRINT_SIGNAL SIGRTMIN

static struct
{
  const guint *progress;
  gint64 limit;
  void (*report) (const char *cause);
  int descriptor;
} watch;

static sem_t stack_printed;

/* Whether @test holds for some thread but the caller. */
static gboolean
find_other_thread (gboolean (*test) (pid_t thread))
{
  g_autoptr (GDir) threads = g_dir_open ("/proc/self/task", 0, NULL);

  for (const char *name; threads != NULL && (name = g_dir_read_name (threads)) != NULL;)
    {
      pid_t thread = (pid_t) strtol (name, NULL, 10);

      if (thread != gettid () && test (thread))
        return TRUE;
    }
  return FALSE;
}

/* Its state follows its name, which is in brackets. R is runnable, and D waits for a disk. */
static gboolean
is_busy (pid_t thread)
{
  g_autofree char *path = g_strdup_printf ("/proc/self/task/%d/stat", thread);
  g_autofree char *text = NULL;
  const char *name_end = g_file_get_contents (path, &text, NULL, NULL) ? strrchr (text, ')') : NULL;

  return name_end != NULL && (name_end[2] == 'R' || name_end[2] == 'D');
}

static gint64
get_processor_time (void)
{
  return (gint64) clock () * (1000000000 / CLOCKS_PER_SEC);
}

static void
print_own_stack (int signal)
{
  char name[16] = "";

  /* NOLINTBEGIN(bugprone-signal-handler): the process is lost anyway. */
  (void) prctl (PR_GET_NAME, name);
  dprintf (watch.descriptor, "Thread \"%s\":\n", name);
  petri_native_stack_print (watch.descriptor, signal);
  /* NOLINTEND(bugprone-signal-handler) */
  sem_post (&stack_printed);
}

static gboolean
request_stack (pid_t thread)
{
  struct timespec deadline = { time (NULL) + SECONDS_PER_STACK };

  if (tgkill (getpid (), thread, PRINT_SIGNAL) == 0 && sem_timedwait (&stack_printed, &deadline))
    dprintf (watch.descriptor, "Thread %d does not answer\n", thread);
  return FALSE;
}

/* Returns whether the threads were mostly asleep, and not running in circles. */
static gboolean
await_hang (void)
{
  guint seen = 0;
  gint64 asleep = 0, running = 0;

  while (asleep + running < watch.limit)
    {
      gint64 start = get_processor_time ();

      g_usleep (TICK_NANOSECONDS / 1000);
      guint progress = __atomic_load_n (watch.progress, __ATOMIC_RELAXED);
      if (progress != seen)
        {
          seen = progress;
          asleep = running = 0;
        }
      else if (!find_other_thread (is_busy))
        asleep += TICK_NANOSECONDS;
      else /* Many busy processors must not make the limit come sooner. */
        running += MIN (get_processor_time () - start, TICK_NANOSECONDS);
    }
  return asleep > watch.limit / 2;
}

static gpointer
run (gpointer unused)
{
  watch.report (await_hang () ? "a deadlock, or a wake () that is missing"
                              : "an endless loop, a spin without yield (), or a collection that is "
                                "repeated though it frees nothing");
  if (sem_init (&stack_printed, FALSE, 0) == 0 && signal (PRINT_SIGNAL, print_own_stack) != SIG_ERR)
    find_other_thread (request_stack);
  _exit (EXIT_FAILURE);
}

void
petri_hang_watch_start (const guint *progress, gint64 limit, void (*report) (const char *cause),
                        int descriptor)
{
  watch = (typeof (watch)){ progress, limit, report, descriptor };
  g_thread_unref (g_thread_new ("Watchdog", run, NULL));
}

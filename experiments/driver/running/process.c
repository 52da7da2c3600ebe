/* Runs and times child processes. */
#include "process.h"

#include "files.h"
#include "gc-log.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/inotify.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *const stream_files[] = { PETRI_STDOUT_FILE, PETRI_STDERR_FILE };

static int signals = -1;

typedef struct
{
  const PetriProcessPlan *plan;
  PetriProcessOutcome *outcome;
  GPid pid;
  gint64 start_time;
  GRegex *iteration;
  int changes;      /* tells of output, during the warm-up */
  gsize scanned[2]; /* in each stream */
} Child;

void
petri_process_catch_signals (void)
{
  sigset_t caught;
  sigemptyset (&caught);
  sigaddset (&caught, SIGCHLD);
  sigaddset (&caught, SIGINT);
  sigaddset (&caught, SIGTERM);
  sigaddset (&caught, SIGHUP);
  sigprocmask (SIG_BLOCK, &caught, NULL);
  signals = signalfd (signals, &caught, SFD_CLOEXEC | SFD_NONBLOCK);
  signal (SIGXFSZ, SIG_IGN);
}

/* Returns early when a child ends or @other can be read. */
static gboolean
wait_for_event (int other, gint64 microseconds, GError **error)
{
  struct pollfd files[] = { { signals, POLLIN }, { other, POLLIN } };
  struct signalfd_siginfo received;
  char discarded[4096];

  poll (files, G_N_ELEMENTS (files), (int) MIN (microseconds / 1000 + 1, G_MAXINT));
  while (other >= 0 && read (other, discarded, sizeof discarded) > 0)
    continue;
  while (read (signals, &received, sizeof received) > 0)
    if (received.ssi_signo != SIGCHLD)
      {
        g_set_error_literal (error, G_FILE_ERROR, G_FILE_ERROR_INTR, "interrupted");
        return FALSE;
      }
  return TRUE;
}

gboolean
petri_process_sleep (guint milliseconds, GError **error)
{
  gint64 end = g_get_monotonic_time () + (gint64) milliseconds * 1000;
  for (gint64 left; (left = end - g_get_monotonic_time ()) > 0;)
    if (!wait_for_event (-1, left, error))
      return FALSE;
  return TRUE;
}

static void
restore_signals (gpointer unused)
{
  sigset_t none;
  sigemptyset (&none);
  sigprocmask (SIG_SETMASK, &none, NULL);
  signal (SIGXFSZ, SIG_DFL);
}

static void
prepare_child (gpointer unused)
{
  restore_signals (NULL);
  setpgid (0, 0);
  /* Even after kill -9, no run may go on beside those of the resumed experiment. */
  prctl (PR_SET_PDEATHSIG, SIGKILL);
}

/* Options from the environment would be in no config and no lock. */
static char **
clean_environment (void)
{
  static const char *const ambient[] = { "JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS", "JDK_JAVA_OPTIONS",
                                         "CLASSPATH" };
  char **environment = g_get_environ ();
  for (gsize i = 0; i < G_N_ELEMENTS (ambient); i++)
    environment = g_environ_unsetenv (environment, ambient[i]);
  return environment;
}

static gboolean
start (Child *self, GError **error)
{
  g_auto (GStrv) environment = clean_environment ();
  int out = petri_file_open (self->plan->folder, stream_files[0], O_TRUNC, error);
  int err = out >= 0 ? petri_file_open (self->plan->folder, stream_files[1], O_TRUNC, error) : -1;

  for (guint i = 0; self->changes >= 0 && i < G_N_ELEMENTS (stream_files); i++)
    {
      g_autofree char *path = g_build_filename (self->plan->folder, stream_files[i], NULL);
      inotify_add_watch (self->changes, path, IN_MODIFY);
    }
  self->start_time = g_get_monotonic_time ();
  gboolean has_started =
      err >= 0
      && g_spawn_async_with_fds (self->plan->working_folder, self->plan->command, environment,
                                 G_SPAWN_DO_NOT_REAP_CHILD, prepare_child, NULL, &self->pid, -1,
                                 out, err, error);
  if (out >= 0)
    close (out);
  if (err >= 0)
    close (err);
  return has_started;
}

static double
get_elapsed_ms (const Child *self)
{
  return (double) (g_get_monotonic_time () - self->start_time) / 1000;
}

static void
end_warm_up (Child *self, guint stream)
{
  g_autoptr (GBytes) log = petri_file_map (self->plan->folder, PETRI_HOTSPOT_GC_LOG_FILE);
  struct timespec used = { 0 };
  clockid_t clock;

  if (clock_getcpuclockid (self->pid, &clock) == 0)
    clock_gettime (clock, &used);
  self->outcome->warm = (PetriMoment){ get_elapsed_ms (self),
                                       (double) used.tv_sec * 1e3 + (double) used.tv_nsec / 1e6 };
  self->outcome->warm_stream = stream;
  self->outcome->warm_offset = self->scanned[stream];
  self->outcome->warm_log_offset = log != NULL ? g_bytes_get_size (log) : 0;
}

/* Counts the iterations that have ended, up to the first one after the warm-up. */
static void
count_iterations (Child *self, guint stream)
{
  g_autoptr (GBytes) output = petri_file_map (self->plan->folder, stream_files[stream]);
  gsize length = 0;
  const char *text = output != NULL ? g_bytes_get_data (output, &length) : NULL;

  while (self->outcome->iterations <= self->plan->warm_up && self->scanned[stream] < length)
    {
      const char *line = text + self->scanned[stream];
      const char *end = memchr (line, '\n', length - self->scanned[stream]);
      if (end == NULL)
        return;
      self->scanned[stream] = end + 1 - text;
      if (g_regex_match_full (self->iteration, line, end - line, 0, 0, NULL, NULL)
          && ++self->outcome->iterations == self->plan->warm_up)
        end_warm_up (self, stream);
    }
}

/* Leaves the child to be reaped, so that its id stays its own. */
static gboolean
watch (Child *self, GError **error)
{
  while (TRUE)
    {
      siginfo_t ended = { 0 };
      waitid (P_PID, self->pid, &ended, WEXITED | WNOHANG | WNOWAIT);
      for (guint i = 0; self->iteration != NULL && i < G_N_ELEMENTS (stream_files); i++)
        count_iterations (self, i);
      self->outcome->end.wall_ms = get_elapsed_ms (self);

      gint64 left = self->start_time + self->plan->timeout / 1000 - g_get_monotonic_time ();
      self->outcome->has_timed_out = ended.si_pid == 0 && left <= 0;
      if (ended.si_pid != 0 || left <= 0)
        return TRUE;
      if (!wait_for_event (self->outcome->iterations < self->plan->warm_up ? self->changes : -1,
                           left, error))
        return FALSE;
    }
}

static double
to_milliseconds (struct timeval time)
{
  return (double) time.tv_sec * 1e3 + (double) time.tv_usec / 1e3;
}

static gboolean
was_terminated (int wait_status)
{
  return WIFSIGNALED (wait_status) ? WTERMSIG (wait_status) == SIGTERM
                                   : WEXITSTATUS (wait_status) == 128 + SIGTERM;
}

gboolean
petri_process_measure (const PetriProcessPlan *plan, PetriProcessOutcome *outcome, GError **error)
{
  g_autoptr (GRegex) iteration =
      plan->warm_up > 0 ? g_regex_new (plan->iteration_pattern, G_REGEX_RAW, 0, NULL) : NULL;
  Child child = { plan, outcome, .iteration = iteration,
                  .changes = iteration != NULL ? inotify_init1 (IN_NONBLOCK | IN_CLOEXEC) : -1 };

  *outcome = (PetriProcessOutcome){ 0 };
  if (iteration != NULL && child.changes < 0)
    return petri_fail_with_errno (error, "watch", plan->folder);

  gboolean has_started = start (&child, error);
  gboolean has_ended = has_started && watch (&child, error);
  if (child.changes >= 0)
    close (child.changes);
  if (!has_started)
    return FALSE;

  struct rusage usage;
  kill (-child.pid, SIGKILL);
  wait4 (child.pid, &outcome->wait_status, 0, &usage);
  outcome->end.cpu_ms = to_milliseconds (usage.ru_utime) + to_milliseconds (usage.ru_stime);
  outcome->resident_bytes = (double) usage.ru_maxrss * 1024;

  /* A scheduler that cancels a job may signal the run before it signals us. That is no result. */
  return has_ended && (!was_terminated (outcome->wait_status) || petri_process_sleep (1000, error));
}

char *
petri_process_ask (const char *const *command, const char *working_folder, GError **error)
{
  g_auto (GStrv) environment = clean_environment ();
  g_autofree char *out = NULL;
  g_autofree char *err = NULL;
  int status;

  if (!g_spawn_sync (working_folder, (char **) command, environment, G_SPAWN_SEARCH_PATH,
                     restore_signals, NULL, &out, &err, &status, NULL))
    petri_fail (error, "cannot run %s: is it installed?", command[0]);
  else if (status != 0)
    petri_fail (error, "%s failed: %.1000s", command[0], g_strstrip (err));
  else
    return g_strconcat (out, err, NULL);
  return NULL;
}

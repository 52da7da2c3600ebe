/* The process that runs and times one program. */
#include "supervisor.h"

#include "files.h"
#include "gc-log.h"
#include "machine.h"
#include "process.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <math.h>
#include <sys/inotify.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* In a shorter run, one tick of the system's accounts would look like another program. */
#define SHORTEST_RUN_FOR_LOAD_MS 500

/* The clocks that tell whether the machine has slept are not read at the same instant. */
#define SHORTEST_SLEEP_MS 200

static const char *const stream_files[] = { PETRI_STDOUT_FILE, PETRI_STDERR_FILE };

/* What the supervisor leaves for petri, in shared memory. */
typedef struct
{
  PetriProcessOutcome outcome;
  gboolean is_complete;
  gboolean was_interrupted;
  char problem[4096];
} Answer;

typedef struct
{
  const PetriProcessPlan *plan;
  PetriProcessOutcome *outcome;
  GPid pid;
  double start_ms;
  int perf_events[PETRI_MAX_PERF_EVENTS];

  GRegex *iteration; /* NULL if the output does not matter */
  GRegex *begin;
  int changes;      /* tells of output */
  gsize scanned[2]; /* in each stream */
  guint iterations;
  gboolean is_open;
} Supervisor;

static double
read_clock (clockid_t clock)
{
  struct timespec time = { 0 };
  clock_gettime (clock, &time);
  return (double) time.tv_sec * 1e3 + (double) time.tv_nsec / 1e6;
}

static void
prepare_child (gpointer unused)
{
  petri_process_restore_signals (NULL);
  setpgid (0, 0);
  prctl (PR_SET_PDEATHSIG, SIGKILL);
}

static gboolean
start (Supervisor *self, GError **error)
{
  const PetriProcessPlan *plan = self->plan;
  g_auto (GStrv) environment = petri_process_get_environment ();
  int streams[2], sources[PETRI_MAX_PERF_EVENTS], targets[PETRI_MAX_PERF_EVENTS];
  gsize count = 0;

  if (self->iteration != NULL && (self->changes = inotify_init1 (IN_NONBLOCK | IN_CLOEXEC)) < 0)
    return petri_fail_with_errno (error, "watch", plan->folder);
  for (guint i = 0; i < G_N_ELEMENTS (stream_files); i++)
    {
      g_autofree char *path = g_build_filename (plan->folder, stream_files[i], NULL);
      if ((streams[i] = petri_file_open (path, NULL, O_TRUNC, error)) < 0)
        return FALSE;
      if (self->changes >= 0)
        inotify_add_watch (self->changes, path, IN_MODIFY);
    }
  for (int i = 0; plan->perf_events != NULL && plan->perf_events[i] != NULL; i++)
    if ((self->perf_events[i] = petri_perf_event_open (plan->perf_events[i])) >= 0)
      {
        sources[count] = self->perf_events[i];
        targets[count++] = PETRI_FIRST_PERF_DESCRIPTOR + i;
      }

  self->outcome->open.wall_ms = self->start_ms = read_clock (CLOCK_MONOTONIC);
  return g_spawn_async_with_pipes_and_fds (
      plan->working_folder, (const char *const *) plan->command, (const char *const *) environment,
      G_SPAWN_DO_NOT_REAP_CHILD, prepare_child, NULL, -1, streams[0], streams[1], sources, targets,
      count, &self->pid, NULL, NULL, NULL, error);
}

static PetriMoment
take_moment (const Supervisor *self, guint stream, gsize line_end)
{
  PetriMoment moment = { read_clock (CLOCK_MONOTONIC), .stream = stream, .line_end = line_end };
  g_autofree char *log = g_build_filename (self->plan->folder, PETRI_SPARE_GC_LOG_FILE, NULL);
  GStatBuf status;
  clockid_t clock;

  moment.cpu_ms = clock_getcpuclockid (self->pid, &clock) == 0 ? read_clock (clock) : NAN;
  for (guint i = 0; self->plan->perf_events != NULL && self->plan->perf_events[i] != NULL; i++)
    moment.perf_counts[i] = petri_perf_event_read (self->perf_events[i]);
  moment.log_length = g_stat (log, &status) == 0 ? status.st_size : 0;
  return moment;
}

/* Following the output. */

static void
read_line (Supervisor *self, guint stream, const char *line, gssize length)
{
  gboolean ends_iteration = g_regex_match_full (self->iteration, line, length, 0, 0, NULL, NULL);

  self->iterations += ends_iteration;
  if (self->is_open && ends_iteration)
    {
      self->outcome->has_window = TRUE;
      if (self->plan->closes_with_iteration)
        self->outcome->close = take_moment (self, stream, self->scanned[stream]);
    }
  else if (!self->is_open && self->iterations >= self->plan->warm_up
           && (self->begin == NULL
               || g_regex_match_full (self->begin, line, length, 0, 0, NULL, NULL)))
    {
      self->is_open = TRUE;
      self->outcome->open = take_moment (self, stream, self->scanned[stream]);
    }
}

static void
read_stream (Supervisor *self, guint stream)
{
  g_autoptr (GBytes) output = petri_file_map (self->plan->folder, stream_files[stream]);
  gsize length = 0;
  const char *text = output != NULL ? g_bytes_get_data (output, &length) : NULL;

  while (self->scanned[stream] < length
         && (self->plan->closes_with_iteration || !self->outcome->has_window))
    {
      const char *line = text + self->scanned[stream];
      const char *end = memchr (line, '\n', length - self->scanned[stream]);
      if (end == NULL)
        return;
      self->scanned[stream] = end + 1 - text;
      read_line (self, stream, line, end - line);
    }
}

/* Leaves the program to be reaped, so that its id stays its own. */
static gboolean
watch (Supervisor *self, GError **error)
{
  while (TRUE)
    {
      siginfo_t stopped = { 0 }, ended = { 0 };
      waitid (P_PID, self->pid, &stopped, WSTOPPED | WCONTINUED | WNOHANG);
      waitid (P_PID, self->pid, &ended, WEXITED | WNOHANG | WNOWAIT);
      self->outcome->was_disturbed |= stopped.si_pid != 0;
      for (guint i = 0; self->iteration != NULL && i < G_N_ELEMENTS (stream_files); i++)
        read_stream (self, i);
      self->outcome->process_ms = read_clock (CLOCK_MONOTONIC) - self->start_ms;

      gint64 left = self->plan->timeout / 1000 - (gint64) (self->outcome->process_ms * 1000);
      self->outcome->has_timed_out = ended.si_pid == 0 && left <= 0;
      if (ended.si_pid != 0 || left <= 0)
        return TRUE;

      gboolean wants_lines = !self->is_open || self->plan->closes_with_iteration;
      if (!petri_process_wait (wants_lines ? self->changes : -1, left, error))
        return FALSE;
    }
}

/* The end. */

/* Orphans pass to the supervisor, also those that have left the program's process group. */
static void
end_orphans (void)
{
  while (waitpid (-1, NULL, WNOHANG) >= 0)
    {
      g_autoptr (GDir) processes = g_dir_open ("/proc", 0, NULL);
      for (const char *name; processes != NULL && (name = g_dir_read_name (processes)) != NULL;)
        {
          pid_t pid = (pid_t) g_ascii_strtoll (name, NULL, 10);
          /* Waiting fails for a process that is not a child. */
          if (pid > 0 && waitpid (pid, NULL, WNOHANG) == 0 && kill (pid, SIGKILL) == 0)
            waitpid (pid, NULL, 0);
          else if (pid > 0 && waitpid (pid, NULL, WNOHANG) == 0)
            return; /* it belongs to another user now */
        }
    }
}

static double
get_cpu_ms (const struct rusage *usage)
{
  return (double) (usage->ru_utime.tv_sec + usage->ru_stime.tv_sec) * 1e3
         + (double) (usage->ru_utime.tv_usec + usage->ru_stime.tv_usec) / 1e3;
}

static void
finish (Supervisor *self, double busy_before)
{
  PetriProcessOutcome *outcome = self->outcome;
  PetriMoment end = take_moment (self, 0, 0);
  double busy_ms = petri_machine_get_busy_ms () - busy_before;
  struct rusage usage;

  kill (-self->pid, SIGKILL);
  wait4 (self->pid, &outcome->wait_status, 0, &usage);
  end.wall_ms = self->start_ms + outcome->process_ms;
  end.cpu_ms = get_cpu_ms (&usage);
  if (outcome->close.line_end == 0)
    outcome->close = end;
  outcome->resident_bytes = (double) usage.ru_maxrss * 1024;

  end_orphans ();
  getrusage (RUSAGE_CHILDREN, &usage);
  outcome->other_load = NAN;
  if (outcome->process_ms >= SHORTEST_RUN_FOR_LOAD_MS)
    outcome->other_load = CLAMP ((busy_ms - get_cpu_ms (&usage)) / outcome->process_ms
                                     / petri_machine_count_processors (),
                                 0, 1);
}

static double
get_time_asleep (void)
{
  return read_clock (CLOCK_BOOTTIME) - read_clock (CLOCK_MONOTONIC);
}

static gboolean
run (const PetriProcessPlan *plan, PetriProcessOutcome *outcome, GError **error)
{
  Supervisor self = { plan, outcome, .changes = -1,
                      .is_open = plan->warm_up == 0 && plan->begin_pattern == NULL };
  double busy_before = petri_machine_get_busy_ms ();
  double asleep_before = get_time_asleep ();
  sigset_t signals;

  outcome->has_window = self.is_open && !plan->closes_with_iteration;
  if (!outcome->has_window)
    self.iteration = g_regex_new (plan->iteration_pattern, G_REGEX_RAW, 0, NULL);
  if (plan->begin_pattern != NULL)
    self.begin = g_regex_new (plan->begin_pattern, G_REGEX_RAW, 0, NULL);

  /* Blocked, it stays pending as the sign that the supervisor itself was stopped. */
  sigemptyset (&signals);
  sigaddset (&signals, SIGCONT);
  sigprocmask (SIG_BLOCK, &signals, NULL);
  if (!start (&self, error))
    return FALSE;

  gboolean has_ended = watch (&self, error);
  sigpending (&signals);
  outcome->was_disturbed |=
      sigismember (&signals, SIGCONT) || get_time_asleep () - asleep_before > SHORTEST_SLEEP_MS;
  finish (&self, busy_before);
  return has_ended;
}

static G_NORETURN void
become_supervisor (const PetriProcessPlan *plan, pid_t parent, Answer *answer)
{
  GError *error = NULL;

  petri_process_close_files ();
  setpgid (0, 0);
  prctl (PR_SET_NAME, "supervisor"); /* so that `killall -9 petri` spares it */
  prctl (PR_SET_CHILD_SUBREAPER, TRUE);
  prctl (PR_SET_PDEATHSIG, SIGTERM);
  answer->is_complete = getppid () == parent && run (plan, &answer->outcome, &error);
  answer->was_interrupted = g_error_matches (error, G_FILE_ERROR, G_FILE_ERROR_INTR);
  if (error != NULL)
    g_strlcpy (answer->problem, error->message, sizeof answer->problem);
  _exit (0);
}

/* Petri's side. */

static gboolean
await_answer (pid_t supervisor, const Answer *answer, GError **error)
{
  while (waitpid (supervisor, NULL, WNOHANG) == 0)
    if (!petri_process_wait (-1, G_MAXINT64, error))
      {
        kill (supervisor, SIGTERM);
        waitpid (supervisor, NULL, 0);
        return FALSE;
      }
  if (!answer->is_complete)
    g_set_error_literal (
        error, G_FILE_ERROR, answer->was_interrupted ? G_FILE_ERROR_INTR : G_FILE_ERROR_FAILED,
        *answer->problem != '\0' ? answer->problem : "the supervisor of a run was killed");
  return answer->is_complete;
}

static gboolean
was_terminated (int wait_status)
{
  return WIFSIGNALED (wait_status) ? WTERMSIG (wait_status) == SIGTERM
                                   : WEXITSTATUS (wait_status) == 128 + SIGTERM;
}

gboolean
petri_supervise (const PetriProcessPlan *plan, PetriProcessOutcome *outcome, GError **error)
{
  Answer *answer =
      mmap (NULL, sizeof *answer, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (answer == MAP_FAILED)
    return petri_fail_with_errno (error, "run", plan->command[0]);

  pid_t parent = getpid ();
  pid_t supervisor = fork ();
  if (supervisor == 0)
    become_supervisor (plan, parent, answer);

  gboolean has_ended = supervisor > 0 ? await_answer (supervisor, answer, error)
                                      : petri_fail_with_errno (error, "run", plan->command[0]);
  *outcome = answer->outcome;
  (void) munmap (answer, sizeof *answer);

  /* A scheduler that cancels a job may signal the run before it signals us. That is no result. */
  return has_ended && (!was_terminated (outcome->wait_status) || petri_process_sleep (1000, error));
}

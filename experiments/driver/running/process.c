/* Signals and tools. */
#include "process.h"

#include "files.h"

#include <poll.h>
#include <sys/signalfd.h>
#include <unistd.h>

static int signals = -1;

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

void
petri_process_close_files (void)
{
  close_range (STDERR_FILENO + 1, G_MAXUINT, 0);
  signals = -1;
  petri_process_catch_signals ();
}

gboolean
petri_process_wait (int other, gint64 microseconds, GError **error)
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
    if (!petri_process_wait (-1, left, error))
      return FALSE;
  return TRUE;
}

void
petri_process_restore_signals (gpointer unused)
{
  sigset_t none;
  sigemptyset (&none);
  sigprocmask (SIG_SETMASK, &none, NULL);
  signal (SIGXFSZ, SIG_DFL);
}

/* Java's options from the environment would be in no config and no lock, and squeue's would hide a
 * job that is alive. */
char **
petri_process_get_environment (void)
{
  g_auto (GStrv) names = g_listenv ();
  char **environment = g_get_environ ();

  for (char **name = names; *name != NULL; name++)
    if (g_regex_match_simple (
            "^(JAVA_TOOL_OPTIONS|_JAVA_OPTIONS|JDK_JAVA_OPTIONS|CLASSPATH|SQUEUE_.*)$", *name,
            G_REGEX_RAW, 0))
      environment = g_environ_unsetenv (environment, *name);
  return environment;
}

char *
petri_process_ask (const char *const *command, const char *working_folder, GError **error)
{
  g_auto (GStrv) environment = petri_process_get_environment ();
  g_autofree char *out = NULL;
  g_autofree char *err = NULL;
  int status;

  if (!g_spawn_sync (working_folder, (char **) command, environment, G_SPAWN_SEARCH_PATH,
                     petri_process_restore_signals, NULL, &out, &err, &status, NULL))
    petri_fail (error, "cannot run %s: is it installed?", command[0]);
  else if (status != 0)
    petri_fail (error, "%s failed: %.1000s", command[0], g_strstrip (err));
  else
    return g_strconcat (out, err, NULL);
  return NULL;
}

/* Ends a run whose program has stopped printing, and says where every thread stands. */
#include <petri/events.h>
#include <petri/hang-watch.h>
#include <stdio.h>
#include <unistd.h>

static guint outputs;
static gint64 limit;

static void
count_output (const PetriEvent *event, gpointer data)
{
  g_atomic_int_inc (&outputs);
}

static void
report (const char *cause)
{
  dprintf (STDERR_FILENO, "petri: the program has printed nothing for %g s; likely cause: %s\n",
           (double) limit / 1e9, cause);
}

static gboolean
start (const PetriObserverHost *host, GError **error)
{
  limit = host->settings->get_number ("watchdog.silence");
  if (limit == 0)
    return TRUE;
  host->subscribe (PETRI_EVENT_BIT (PETRI_EVENT_OUTPUT), count_output, NULL);
  petri_hang_watch_start (&outputs, limit, report, STDERR_FILENO);
  return TRUE;
}

const PetriPlugin *
petri_plugin_describe (void)
{
  static const PetriSetting settings[] = {
    { "watchdog.silence", PETRI_SETTING_DURATION, "0s",
      "End the run, with each thread's native stack, if the program prints nothing for so long; 0 "
      "is never" },
    { NULL },
  };
  static const PetriObserverInterface interface = { start };
  static const PetriPlugin plugin = {
    .interface_version = PETRI_INTERFACE_VERSION,
    .kind = PETRI_PLUGIN_OBSERVER,
    .name = "watchdog",
    .summary = "Ends a run that hangs, and shows where each thread stands",
    .settings = settings,
    .interface = &interface,
  };

  return &plugin;
}

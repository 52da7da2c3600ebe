/* An observer: it listens to the VM's events, and changes nothing. This one reports the pauses that
 * are longer than a limit, and counts them at exit. <petri/events.h> lists the other events. */
#include <petri/events.h>

#include <stdio.h>

/* The section bears the plugin's name. Giving any of these settings starts the observer. */
static const PetriSetting settings[] = {
  { "slow-pauses.limit", PETRI_SETTING_DURATION, "1ms", "Report the pauses that are longer" },
  { NULL },
};

static gint64 limit;
static guint pause_count;
static guint slow_count;

/* Runs on the thread that collected, before the next pause begins. */
static void
on_pause (const PetriEvent *event, gpointer data)
{
  const PetriPause *pause = event->pause;
  gint64 duration = pause->end_time - pause->start_time;

  pause_count++;
  if (duration <= limit)
    return;
  slow_count++;
  fprintf (stderr, "Pause %s took %.3f ms\n", pause->name, (double) duration / 1e6);
}

static void
on_exit_event (const PetriEvent *event, gpointer data)
{
  fprintf (stderr, "%u of %u pauses were over the limit\n", slow_count, pause_count);
}

static gboolean
start (const PetriObserverHost *host, GError **error)
{
  limit = host->settings->get_number ("slow-pauses.limit");
  host->subscribe (PETRI_EVENT_BIT (PETRI_EVENT_PAUSE_DONE), on_pause, NULL);
  host->subscribe (PETRI_EVENT_BIT (PETRI_EVENT_EXIT), on_exit_event, NULL);
  return TRUE;
}

const PetriPlugin *
petri_plugin_describe (void)
{
  static const PetriObserverInterface interface = { start };
  static const PetriPlugin plugin = {
    .interface_version = PETRI_INTERFACE_VERSION,
    .kind = PETRI_PLUGIN_OBSERVER,
    .name = "slow-pauses",
    .summary = "Reports the pauses that are longer than a limit",
    .settings = settings,
    .interface = &interface,
  };
  return &plugin;
}

/* The demographics observer: what a program allocates, where, how long it lives, and how often
 * references are stored. */
#include "census.h"

#include <petri/file-names.h>
#include <petri/output-files.h>

static char *file;

static gint
compare_sites (gconstpointer a, gconstpointer b)
{
  const PetriSiteTotals *first = a, *second = b;

  if (first->allocated.bytes != second->allocated.bytes)
    return first->allocated.bytes > second->allocated.bytes ? -1 : 1;
  return strcmp (first->site->class_name, second->site->class_name)
             ?: strcmp (first->site->frame, second->site->frame);
}

static void
finish (const PetriEvent *event, gpointer data)
{
  petri_world_stop (event->thread);
  PetriCensus *census = petri_census_finish ();
  petri_world_resume ();

  g_autoptr (GError) error = NULL;
  g_autoptr (GArray) curves = petri_estimate_survival (census);
  g_autofree char *stem =
      g_strndup (file, strlen (file) - (g_str_has_suffix (file, ".csv") ? 4 : 0));
  PetriDemographics results = { census, curves, file, stem };

  g_array_sort (census->sites, compare_sites);
  if (!petri_write_tables (&results, &error)
      || (petri_settings.get_boolean ("demographics.figures")
          && !petri_write_figures (&results, &error)))
    g_printerr ("petri: demographics: %s\n", error->message);
}

static gboolean
start (const PetriObserverHost *host, GError **error)
{
  const char *pattern = host->settings->get_text ("demographics.file");

  if (pattern == NULL)
    return TRUE;
  file = petri_file_name_expand (pattern, 0);
  if (!petri_file_check_writable (file, host->settings->get_origin ("demographics.file"), error))
    return FALSE;
  petri_census_start (host);
  host->subscribe (PETRI_EVENT_BIT (PETRI_EVENT_EXIT), finish, NULL);
  return TRUE;
}

const PetriPlugin *
petri_plugin_describe (void)
{
  static const PetriSetting settings[] = {
    { "demographics.file", PETRI_SETTING_PATH, NULL,
      "A CSV table of allocation by class and site; further tables and figures go beside it" },
    { "demographics.figures", PETRI_SETTING_BOOLEAN, "true", "Draw the tables too, with gnuplot" },
    { NULL },
  };
  static const PetriObserverInterface interface = { start };
  static const PetriPlugin plugin = {
    .interface_version = PETRI_INTERFACE_VERSION,
    .kind = PETRI_PLUGIN_OBSERVER,
    .name = "demographics",
    .summary = "Counts objects by site, size and lifetime, and the stores of references",
    .settings = settings,
    .interface = &interface,
  };
  return &plugin;
}

/* petri graph: draws a heap dump, with the plugin that draws the heap of a running VM. */
#include "command.h"

#include <petri/heap-tools.h>
#include <petri/registry.h>
#include <stdio.h>

/* The dump's own name, as an SVG file in the working folder. */
static char *
choose_default_file (const char *dump)
{
  g_autofree char *name = g_path_get_basename (dump);

  if (g_str_has_suffix (name, ".gz"))
    *strrchr (name, '.') = '\0';
  if (g_str_has_suffix (name, ".hprof"))
    *strrchr (name, '.') = '\0';
  return g_strconcat (name, ".svg", NULL);
}

static void
draw (const char *dump, char **assignments, GError **error)
{
  g_autoptr (PetriConfig) config = petri_config_new ();

  if (!petri_command_assign (config, assignments, error) || !petri_config_check (config, error))
    return;
  petri_config_activate (g_steal_pointer (&config));

  const PetriPlugin *plugin = petri_registry_load (PETRI_PLUGIN_OBSERVER, "graph", error);
  if (plugin == NULL)
    return;

  const char *chosen = petri_settings.get_text ("graph.file");
  g_autofree char *file = chosen != NULL ? g_strdup (chosen) : choose_default_file (dump);
  if (((const PetriGraphInterface *) plugin->interface)->draw_dump (dump, file, error))
    (void) fprintf (stderr, "Drew %s\n", file);
}

int
petri_command_graph (int argc, char **argv)
{
  GError *error = NULL;

  petri_command_parse (&argc, &argv, NULL, 1, G_MAXINT);
  draw (argv[1], argv + 2, &error);
  return petri_command_finish (error);
}

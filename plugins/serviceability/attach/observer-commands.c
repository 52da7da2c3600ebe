/* Petri's own commands, which put its observers to work on a running program. */
#include "commands.h"

#include <petri/heap-tools.h>

static gboolean
draw_graph (const PetriCommandCall *call, GError **error)
{
  const PetriGraphInterface *graph = petri_commands_load_observer ("graph", error);
  g_autofree char *file = g_canonicalize_filename (call->values[1], NULL);

  if (graph == NULL
      || !graph->draw_heap (call->thread, &(PetriGraphRequest){ file, call->values[0] }, error))
    return FALSE;
  g_string_append_printf (call->output, "Drew %s\n", file);
  return TRUE;
}

const PetriCommand petri_observer_commands[] = {
  { "Petri.graph", PETRI_NEEDS_THREAD, draw_graph, "Draws a view of the heap.",
    PETRI_PARAMETERS ({ "view", PETRI_PARAMETER_REQUIRED, "As the setting graph.view" },
                      { "file", PETRI_PARAMETER_REQUIRED, "A .dot, .svg, .png or .pdf" }) },
  {},
};

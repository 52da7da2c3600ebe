/* The commands about the VM as a whole: its age, its memory and its code. */
#include "commands.h"

#include <petri/perf-map.h>
#include <petri/registry.h>
#include <petri/vm.h>
#include <unistd.h>

static gboolean
print_uptime (const PetriCommandCall *call, GError **error)
{
  if (call->values[0] != NULL)
    {
      gint64 milliseconds = petri_clock_get_date () / 1000000;
      g_autoptr (GDateTime) now = g_date_time_new_from_unix_local (milliseconds / 1000);
      g_autofree char *date = g_date_time_format (now, "%FT%T");
      g_autofree char *zone = g_date_time_format (now, "%z");

      g_string_append_printf (call->output, "%s.%03d%s: ", date, (int) (milliseconds % 1000), zone);
    }

  char seconds[G_ASCII_DTOSTR_BUF_SIZE];
  g_string_append_printf (
      call->output, "%s s\n",
      g_ascii_formatd (seconds, sizeof seconds, "%.3f", (double) petri_clock_now () / 1e9));
  return TRUE;
}

static gboolean
print_mappings (const PetriCommandCall *call, GError **error)
{
  g_autofree char *text = NULL;

  if (!g_file_get_contents ("/proc/self/maps", &text, NULL, error))
    return FALSE;
  g_string_append_printf (call->output, "Dynamic libraries:\n%s", text);
  return TRUE;
}

static gboolean
print_native_memory (const PetriCommandCall *call, GError **error)
{
  g_string_append (call->output, "Native memory tracking is not enabled: Petri has none\n");
  return TRUE;
}

static gboolean
write_perf_map (const PetriCommandCall *call, GError **error)
{
  const PetriPerfMap *map = petri_registry_find_published (PETRI_PERF_MAP, 1);

  if (map == NULL)
    return PETRI_COMMAND_FAIL (error, "No method has been compiled");
  if (!map->write (error))
    return FALSE;
  g_string_append_printf (call->output, "Wrote " PETRI_PERF_MAP_PATH "\n", getpid ());
  return TRUE;
}

static gboolean
print_summary (const PetriCommandCall *call, GError **error)
{
  static const char *const parts[] = { "VM.version", "VM.uptime",    "VM.command_line",
                                       "VM.flags",   "GC.heap_info", "VM.dynlibs" };

  for (gsize i = 0; i < G_N_ELEMENTS (parts); i++)
    {
      g_string_append_printf (call->output, "%s--- %s\n", i > 0 ? "\n" : "", parts[i]);
      if (!petri_commands_execute (call->thread, parts[i], call->output, error))
        return FALSE;
    }
  return TRUE;
}

const PetriCommand petri_vm_commands[] = {
  { "Compiler.perfmap", PETRI_NEEDS_NOTHING, write_perf_map,
    "Names the compiled methods for perf, in /tmp/perf-PID.map." },
  { "VM.dynlibs", PETRI_NEEDS_NOTHING, print_mappings, "Prints the map of the address space." },
  { "VM.info", PETRI_NEEDS_THREAD, print_summary,
    "Prints the version, the options, the heap's spaces and the address space." },
  { "VM.native_memory", PETRI_NEEDS_NOTHING, print_native_memory,
    "Says that Petri does not track native memory.",
    PETRI_PARAMETERS ({ "report", PETRI_PARAMETER_OPTIONAL, "Has no effect" },
                      { "scale", PETRI_PARAMETER_OPTION, "Has no effect" }) },
  { "VM.uptime", PETRI_NEEDS_NOTHING, print_uptime, "Prints how long the VM has run.",
    PETRI_PARAMETERS ({ "-date", PETRI_PARAMETER_SWITCH, "Start with the date" }) },
  {},
};

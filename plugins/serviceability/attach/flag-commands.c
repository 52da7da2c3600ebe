/* The commands that print HotSpot's options, and change the two that can change. */
#include "commands.h"
#include "overrides.h"

#include <petri/events.h>
#include <petri/flag-list.h>
#include <petri/launcher.h>

#define DUMPS "HeapDumpOnOutOfMemoryError"
#define DUMP_PATH "HeapDumpPath"

static gboolean
print_flags (const PetriCommandCall *call, GError **error)
{
  const PetriFlagList *flags = petri_registry_find_published (PETRI_FLAG_LIST, 1);
  g_autofree char *text = flags->describe (call->values[0] != NULL);

  g_string_append (call->output, text);
  return TRUE;
}

static gboolean
print_flag (const PetriCommandCall *call, GError **error)
{
  const char *name = call->values[0];
  PetriFlag flag = {};

  if (*name == '\0' || !petri_launcher.find_flag (name, &flag))
    g_string_append_printf (call->output, "no such flag '%s'\n", name);
  else if (g_str_equal (flag.type, "bool"))
    g_string_append_printf (call->output, "-XX:%c%s\n",
                            g_str_equal (flag.value, "true") ? '+' : '-', name);
  else
    g_string_append_printf (call->output, "-XX:%s=%s\n", name, flag.value);
  g_free (flag.value);
  return TRUE;
}

/* With the world stopped. Either may be NULL, to stay as it is. */
static gboolean
change_dumping (const char *is_on, const char *path, GError **error)
{
  static const PetriObserverHost host = { &petri_settings, petri_events_subscribe };
  const PetriObserverInterface *dumper = petri_commands_load_observer ("heap-dump", error);
  g_autoptr (PetriConfig) overrides = petri_config_new ();

  if (dumper == NULL)
    return FALSE;

  g_autofree char *path_text =
      petri_text_quote (path ?: petri_settings.get_text ("heap-dump.path") ?: "");
  petri_config_set (overrides, "heap-dump.path", path_text, PETRI_COMMAND_LINE, NULL);
  petri_config_set (overrides, "heap-dump.on-out-of-memory",
                    is_on ?: petri_settings.get_text ("heap-dump.on-out-of-memory"),
                    PETRI_COMMAND_LINE, NULL);
  if (!petri_config_check (overrides, error))
    return FALSE;
  petri_overrides_apply ("heap-dump", g_steal_pointer (&overrides));
  return dumper->start (&host, error);
}

/* jinfo spells true and false as 1 and 0. */
static gboolean
set_flag (const PetriCommandCall *call, GError **error)
{
  const char *name = call->values[0], *value = call->values[1];
  const char *truth = g_str_equal (value, "1")   ? "true"
                      : g_str_equal (value, "0") ? "false"
                                                 : value;
  gboolean is_path = g_str_equal (name, DUMP_PATH);

  if (!is_path && !g_str_equal (name, DUMPS))
    return PETRI_COMMAND_FAIL (
        error, "flag '%s' cannot be changed: only " DUMPS " and " DUMP_PATH " can", name);
  if (!is_path && *value == '\0')
    return PETRI_COMMAND_FAIL (error, DUMPS " must be true or false");

  petri_world_stop (call->thread);
  gboolean is_changed = change_dumping (is_path ? NULL : truth, is_path ? value : NULL, error);
  petri_world_resume ();
  return is_changed;
}

const PetriCommand petri_flag_commands[] = {
  { "VM.flags", PETRI_NEEDS_NOTHING, print_flags,
    "Prints the -XX options that were given or worked out.",
    PETRI_PARAMETERS ({ "-all", PETRI_PARAMETER_SWITCH, "Also those with their defaults" }) },
  { "VM.set_flag", PETRI_NEEDS_THREAD, set_flag, "Changes " DUMPS " or " DUMP_PATH ".",
    PETRI_PARAMETERS ({ "flag", PETRI_PARAMETER_REQUIRED, "Its name" },
                      { "value", PETRI_PARAMETER_REQUIRED, "Its new value" }) },
  {},
};

const PetriCommand petri_flag_operations[] = {
  { "printflag", PETRI_NEEDS_NOTHING, print_flag },
  { "setflag", PETRI_NEEDS_THREAD, set_flag },
  {},
};

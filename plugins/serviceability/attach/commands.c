#include "commands.h"
#include "parsing.h"

#include <petri/config.h>

const PetriAttachHost *petri_attach_host;

static GMutex lock;
static GData *added_commands, *added_operations; /* by name */

static gboolean
run_lines (const PetriCommandCall *call, GError **error)
{
  g_auto (GStrv) lines = g_strsplit (call->values[0], "\n", -1);

  for (char **line = lines; *line != NULL; line++)
    if (!petri_commands_execute (NULL, *line, call->output, error))
      return FALSE;
  return TRUE;
}

static void
put (GData **table, const PetriCommand *list)
{
  for (; list->name != NULL; list++)
    g_datalist_set_data (table, list->name, (gpointer) list);
}

/* The plugin's own entries go in first, whoever comes to the tables first. */
static GMutexLocker *
open_tables (void)
{
  static const PetriCommand jcmd[] = { { "jcmd", PETRI_NEEDS_NOTHING, run_lines }, {} };
  GMutexLocker *locker = g_mutex_locker_new (&lock);

  if (added_commands == NULL)
    {
      put (&added_commands, petri_class_commands);
      put (&added_commands, petri_flag_commands);
      put (&added_commands, petri_heap_commands);
      put (&added_commands, petri_help_commands);
      put (&added_commands, petri_observer_commands);
      put (&added_commands, petri_vm_commands);
      put (&added_operations, jcmd);
      put (&added_operations, petri_flag_operations);
      put (&added_operations, petri_heap_operations);
    }
  return locker;
}

void
petri_commands_add (const PetriCommand *list)
{
  g_autoptr (GMutexLocker) locker = open_tables ();

  put (&added_commands, list);
}

void
petri_operations_add (const PetriCommand *list)
{
  g_autoptr (GMutexLocker) locker = open_tables ();

  put (&added_operations, list);
}

static void
gather (GQuark name, gpointer command, gpointer commands)
{
  g_ptr_array_add (commands, command);
}

static gint
compare_names (gconstpointer one, gconstpointer other)
{
  return strcmp ((*(PetriCommand *const *) one)->name, (*(PetriCommand *const *) other)->name);
}

GPtrArray *
petri_commands_list (void)
{
  g_autoptr (GMutexLocker) locker = open_tables ();
  GPtrArray *commands = g_ptr_array_new ();

  g_datalist_foreach (&added_commands, gather, commands);
  g_ptr_array_sort (commands, compare_names);
  return commands;
}

static const PetriCommand *
look_up (GData **table, const char *name)
{
  g_autoptr (GMutexLocker) locker = open_tables ();

  return g_datalist_get_data (table, name);
}

static gboolean
refuse_unknown (const char *name, GError **error)
{
  g_autoptr (GPtrArray) commands = petri_commands_list ();
  g_autofree const char **names = g_new0 (const char *, commands->len + 1);

  if (g_str_has_prefix (name, "JFR."))
    return PETRI_COMMAND_FAIL (error, "%s: Petri has no Flight Recorder", name);
  for (guint i = 0; i < commands->len; i++)
    names[i] = ((const PetriCommand *) commands->pdata[i])->name;

  g_autofree char *hint = petri_text_suggest (name, names);
  return PETRI_COMMAND_FAIL (error, "Unknown diagnostic command %s%s", name, hint);
}

const PetriCommand *
petri_commands_find (const char *name, GError **error)
{
  const PetriCommand *command = look_up (&added_commands, name);

  if (command == NULL)
    refuse_unknown (name, error);
  return command;
}

gboolean
petri_commands_are_restricted (void)
{
  return petri_scheduler_is_deterministic () && !petri_settings.get_boolean ("tools.may-disturb");
}

static gboolean
run (const PetriCommand *command, PetriCommandCall call, GError **error)
{
  if (call.thread != NULL || command->needs == PETRI_NEEDS_NOTHING)
    return command->run (&call, error);
  if (petri_commands_are_restricted ())
    return PETRI_COMMAND_FAIL (error,
                               "%s would change the schedule of this deterministic run. To allow "
                               "that, start the program with -XX:tools.may-disturb=true",
                               command->name);

  call.thread = petri_attach_host->enter (command->needs, error);
  if (call.thread == NULL)
    return FALSE;

  gboolean has_succeeded = command->run (&call, error);
  petri_attach_host->leave (call.thread);
  return has_succeeded;
}

gboolean
petri_commands_execute (PetriThread *thread, const char *line, GString *output, GError **error)
{
  g_auto (GStrv) words = petri_line_split (line, error);

  if (words == NULL || words[0] == NULL)
    return words != NULL;

  const PetriCommand *command = petri_commands_find (words[0], error);
  g_auto (PetriArguments) arguments = {};
  if (command == NULL || !petri_arguments_match (&arguments, command, words + 1, error))
    return FALSE;
  return run (command, (PetriCommandCall){ thread, output, arguments.values, arguments.settings },
              error);
}

gboolean
petri_operations_perform (const char *const *request, GString *output, GError **error)
{
  const PetriCommand *operation = look_up (&added_operations, request[0]);

  if (operation == NULL)
    return PETRI_COMMAND_FAIL (error, "Operation %s not recognized!", request[0]);
  return run (operation, (PetriCommandCall){ .output = output, .values = request + 1 }, error);
}

gconstpointer
petri_commands_load_observer (const char *name, GError **error)
{
  const PetriPlugin *plugin = petri_registry_load (PETRI_PLUGIN_OBSERVER, name, error);

  return plugin != NULL ? plugin->interface : NULL;
}

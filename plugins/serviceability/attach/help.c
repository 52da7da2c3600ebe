/* The command "help". Scripts read its list, so the lines around that are HotSpot's. */
#include "commands.h"

static void
append_usage (GString *text, const PetriParameter *parameter)
{
  static const char *const around[][2] = {
    [PETRI_PARAMETER_SWITCH] = { "[", "]" },
    [PETRI_PARAMETER_OPTION] = { "[", "=...]" },
    [PETRI_PARAMETER_OPTIONAL] = { "[<", ">]" },
    [PETRI_PARAMETER_REQUIRED] = { "<", ">" },
    [PETRI_PARAMETER_SETTINGS] = { "[<", ">=...]..." },
  };

  g_string_append_printf (text, " %s%s%s", around[parameter->kind][0], parameter->name,
                          around[parameter->kind][1]);
}

static void
describe (GString *text, const PetriCommand *command)
{
  guint count = petri_command_count_parameters (command);

  g_string_append_printf (text, "%s\n%s\n\nSyntax: %s", command->name, command->help,
                          command->name);
  for (guint i = 0; i < count; i++)
    append_usage (text, &command->parameters[i]);
  g_string_append_c (text, '\n');
  for (guint i = 0; i < count; i++)
    g_string_append_printf (text, "\t%s : %s\n", command->parameters[i].name,
                            command->parameters[i].help);
}

static void
list (GString *text, gboolean with_help)
{
  g_autoptr (GPtrArray) commands = petri_commands_list ();

  g_string_append (text, "The following commands are available:\n");
  for (guint i = 0; i < commands->len; i++)
    {
      const PetriCommand *command = commands->pdata[i];

      g_string_append_printf (text, "%s\n", command->name);
      if (with_help)
        g_string_append_printf (text, "\t%s\n\n", command->help);
    }
  g_string_append (text, "\nFor more information about a specific command use 'help <command>'.\n");
}

static gboolean
help (const PetriCommandCall *call, GError **error)
{
  const char *name = call->values[1];
  const PetriCommand *command = name != NULL ? petri_commands_find (name, error) : NULL;

  if (name == NULL)
    list (call->output, call->values[0] != NULL);
  else if (command != NULL)
    describe (call->output, command);
  return name == NULL || command != NULL;
}

const PetriCommand petri_help_commands[] = {
  { "help", PETRI_NEEDS_NOTHING, help, "Lists the commands, or explains one.",
    PETRI_PARAMETERS ({ "-all", PETRI_PARAMETER_SWITCH, "Say what each does" },
                      { "command", PETRI_PARAMETER_OPTIONAL, "The one to explain" }) },
  {},
};

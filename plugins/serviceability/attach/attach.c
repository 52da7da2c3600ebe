/* The attach service. */
#include "commands.h"
#include "listener.h"

#include <petri/plugin.h>

static void
start (const PetriAttachHost *host)
{
  petri_attach_host = host;
}

const PetriPlugin *
petri_plugin_describe (void)
{
  static const PetriAttach attach = {
    .add_commands = petri_commands_add,
    .add_operations = petri_operations_add,
    .start = start,
    .listen = petri_listener_open,
    .answer_signal = petri_listener_answer_signal,
    .list_commands = petri_commands_list,
    .execute = petri_commands_execute,
  };
  static const PetriPlugin plugin = {
    .interface_version = PETRI_INTERFACE_VERSION,
    .kind = PETRI_PLUGIN_SERVICE,
    .name = "attach",
    .summary = "Answers jcmd, jstack, jmap and jinfo",
    .interface = &attach,
  };

  return &plugin;
}

/* The command of jcmd that lists virtual threads too. The library does the work. */
#include "common.h"
#include "tools/tools.h"

#define DUMPER "jdk/internal/vm/ThreadDumper"
#define DESCRIPTOR "(Ljava/lang/String;Z)[B"

static gboolean
dump_threads (const PetriCommandCall *call, GError **error)
{
  static PetriKnownMethod as_text = { DUMPER, "dumpThreads", DESCRIPTOR };
  static PetriKnownMethod as_json = { DUMPER, "dumpThreadsToJson", DESCRIPTOR };
  const char *format = call->values[2] ?: "plain";
  gboolean is_json = g_str_equal (format, "json");

  if (!is_json && !g_str_equal (format, "plain"))
    return PETRI_COMMAND_FAIL (error, "The format must be plain or json, not %s", format);

  PetriRef file = petri_string_new (call->thread, call->values[0]);
  return petri_tools_check (call->thread, error)
         && petri_tools_append_bytes (
             call, is_json ? &as_json : &as_text,
             PETRI_ARGUMENTS (PETRI_REF (file), PETRI_BOOLEAN (call->values[1] != NULL)), error);
}

const PetriCommand petri_jdk_commands[] = {
  { "Thread.dump_to_file", PETRI_NEEDS_JAVA, dump_threads,
    "Writes the stacks of all threads, virtual ones included.",
    PETRI_PARAMETERS ({ "filepath", PETRI_PARAMETER_REQUIRED, "The new file" },
                      { "-overwrite", PETRI_PARAMETER_SWITCH, "Replace the file if it exists" },
                      { "-format", PETRI_PARAMETER_OPTION, "plain or json" }) },
  {},
};

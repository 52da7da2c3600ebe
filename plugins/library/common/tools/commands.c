/* The commands and operations that need the class library: threads, properties and finalizers. */
#include "common.h"
#include "entry.h"
#include "intern-table.h"
#include "options/options.h"
#include "parts.h"
#include "tools.h"
#include <petri/readable-text.h>

#define SUPPORT "jdk/internal/vm/VMSupport"
#define ENTRY "java/lang/ref/FinalizerHistogram$Entry"

static gboolean
print_threads (const PetriCommandCall *call, GError **error)
{
  petri_stack_append_all (call->output, call->thread, call->values[0] != NULL);
  return TRUE;
}

static gboolean
print_threads_for_jstack (const PetriCommandCall *call, GError **error)
{
  petri_stack_append_all (call->output, call->thread, strchr (call->values[0], 'l') != NULL);
  return TRUE;
}

gboolean
petri_tools_append_bytes (const PetriCommandCall *call, PetriKnownMethod *source,
                          const PetriValue *arguments, GError **error)
{
  PetriRef bytes = petri_call_known (call->thread, source, arguments).ref;

  if (bytes != PETRI_NULL)
    g_string_append_len (call->output, petri_array_get_elements (bytes),
                         petri_array_get_length (bytes));
  return petri_tools_check (call->thread, error);
}

static gboolean
print_properties (const PetriCommandCall *call, GError **error)
{
  static PetriKnownMethod source = { SUPPORT, "serializePropertiesToByteArray", "()[B" };

  return petri_tools_append_bytes (call, &source, NULL, error);
}

static gboolean
print_agent_properties (const PetriCommandCall *call, GError **error)
{
  static PetriKnownMethod source = { SUPPORT, "serializeAgentPropertiesToByteArray", "()[B" };

  return petri_tools_append_bytes (call, &source, NULL, error);
}

static void
put_property (JNIEnv *env, jobject properties, const char *name, const char *value)
{
  if ((*env)->ExceptionCheck (env))
    return;

  jmethodID put = (*env)->GetMethodID (env, (*env)->GetObjectClass (env, properties), "put",
                                       "(Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;");
  jstring key = (*env)->NewStringUTF (env, name);
  jstring text = key != NULL ? (*env)->NewStringUTF (env, value) : NULL;
  if (text != NULL)
    (*env)->CallObjectMethod (env, properties, put, key, text);
}

PETRI_EXPORT jobject
JVM_InitAgentProperties (JNIEnv *env, jobject properties)
{
  g_autofree char *arguments = petri_tools_dup_vm_arguments ();

  put_property (env, properties, "sun.java.command",
                petri_options_get_property ("sun.java.command") ?: "");
  put_property (env, properties, "sun.jvm.flags", "");
  put_property (env, properties, "sun.jvm.args", arguments);
  return properties;
}

static gboolean
print_command_line (const PetriCommandCall *call, GError **error)
{
  g_autofree char *arguments = petri_tools_dup_vm_arguments ();

  g_string_append (call->output, "VM Arguments:\n");
  if (*arguments != '\0')
    g_string_append_printf (call->output, "jvm_args: %s\n", arguments);
  g_string_append_printf (call->output,
                          "java_command: %s\njava_class_path (initial): %s\nLauncher Type: %s\n",
                          petri_options_get_property ("sun.java.command") ?: "<unknown>",
                          petri_options_get_property ("java.class.path"),
                          petri_options_get_property ("sun.java.launcher") ?: "generic");
  return TRUE;
}

static gboolean
print_version (const PetriCommandCall *call, GError **error)
{
  g_string_append_printf (call->output, "Petri version " PETRI_VERSION "\nJDK %s\n",
                          petri_jdk.name);
  return TRUE;
}

static gboolean
run_finalizers (const PetriCommandCall *call, GError **error)
{
  static PetriKnownMethod run = { "java/lang/System", "runFinalization", "()V" };

  petri_call_known (call->thread, &run, NULL);
  return petri_tools_check (call->thread, error);
}

static gboolean
print_finalizers (const PetriCommandCall *call, GError **error)
{
  static PetriKnownMethod count = { "java/lang/ref/FinalizerHistogram", "getFinalizerHistogram",
                                    "()[L" ENTRY ";" };
  static PetriKnownField class_name = { ENTRY, "className" },
                         instances = { ENTRY, "instanceCount" };
  PetriThread *thread = call->thread;

  if (!petri_settings.get_boolean ("vm.finalization"))
    {
      g_string_append (call->output, "Finalization is disabled\n");
      return TRUE;
    }

  PetriRef entries = petri_call_known (thread, &count, NULL).ref;
  if (!petri_tools_check (thread, error))
    return FALSE;
  g_string_append (call->output,
                   petri_array_get_length (entries) == 0
                       ? "No instances waiting for finalization found\n"
                       : "Unreachable instances waiting for finalization\n#instances  class name\n"
                         "-----------------------\n");
  for (gint32 i = 0; i < petri_array_get_length (entries); i++)
    {
      PetriRef entry = petri_array_load (thread, entries, i);
      g_autofree char *name =
          petri_string_dup_text (thread, petri_get_ref (thread, entry, &class_name));

      g_string_append_printf (call->output, "%10d  %s\n", PETRI_FIELD (gint32, entry, &instances),
                              name);
    }
  return TRUE;
}

typedef struct
{
  const PetriCommandCall *call;
  gsize count;
} StringCensus;

static void
count_string (PetriRef string, gpointer data)
{
  StringCensus *census = data;
  const PetriCommandCall *call = census->call;

  census->count++;
  if (call->values[0] == NULL)
    return;

  g_autofree char *text = petri_string_dup_text (call->thread, string);
  g_autofree char *readable = petri_text_dup_readable (text);
  petri_append_json_text (call->output, readable);
  g_string_append_c (call->output, '\n');
}

static gboolean
print_string_table (const PetriCommandCall *call, GError **error)
{
  StringCensus census = { call };
  gsize capacity = petri_interned_strings_foreach (call->thread, count_string, &census);

  g_string_append_printf (call->output,
                          "StringTable statistics:\nNumber of buckets       : %9zu\n"
                          "Number of entries       : %9zu\n",
                          capacity, census.count);
  return TRUE;
}

const PetriCommand petri_library_commands[] = {
  { "GC.finalizer_info", PETRI_NEEDS_JAVA, print_finalizers,
    "Counts the objects that wait for their finalizers." },
  { "GC.run_finalization", PETRI_NEEDS_JAVA, run_finalizers, "Calls System.runFinalization()." },
  { "Thread.print", PETRI_NEEDS_THREAD, print_threads, "Prints every thread's stack and locks.",
    PETRI_PARAMETERS ({ "-l", PETRI_PARAMETER_SWITCH, "Add the locks of java.util.concurrent" },
                      { "-e", PETRI_PARAMETER_SWITCH, "Has no effect" }) },
  { "VM.command_line", PETRI_NEEDS_NOTHING, print_command_line, "Prints how the VM was started." },
  { "VM.stringtable", PETRI_NEEDS_THREAD, print_string_table, "Counts the interned strings.",
    PETRI_PARAMETERS ({ "-verbose", PETRI_PARAMETER_SWITCH, "List them too" }) },
  { "VM.system_properties", PETRI_NEEDS_JAVA, print_properties, "Prints the system properties." },
  { "VM.version", PETRI_NEEDS_NOTHING, print_version, "Prints Petri's version and the JDK's." },
  {},
};

const PetriCommand petri_library_operations[] = {
  { "agentProperties", PETRI_NEEDS_JAVA, print_agent_properties },
  { "properties", PETRI_NEEDS_JAVA, print_properties },
  { "threaddump", PETRI_NEEDS_THREAD, print_threads_for_jstack },
  {},
};

/* The bean com.sun.management:type=DiagnosticCommand, which offers jcmd's commands over JMX. */
#include "reflection/reflection.h"
#include "tools.h"

#define INFO "com/sun/management/internal/DiagnosticCommandInfo"

static const PetriAttach *
load_attach (PetriThread *thread)
{
  g_autoptr (GError) error = NULL;
  const PetriAttach *attach = petri_tools_load_attach (&error);

  if (attach == NULL)
    petri_throw (thread, "java/lang/UnsupportedOperationException", "%s", error->message);
  return attach;
}

/* A client may be remote, so these commands neither write files nor open ports. */
static gboolean
is_offered (const char *name)
{
  static const char *const writers[] = { "Compiler.perfmap", "GC.heap_dump", "Thread.dump_to_file",
                                         "VM.log",           "VM.set_flag",  NULL };

  return !g_str_has_prefix (name, "ManagementAgent.") && !g_str_has_prefix (name, "Petri.")
         && !g_strv_contains (writers, name);
}

static GPtrArray *
list_offered (const PetriAttach *attach)
{
  GPtrArray *commands = attach->list_commands ();

  for (guint i = commands->len; i-- > 0;)
    if (!is_offered (((const PetriCommand *) commands->pdata[i])->name))
      g_ptr_array_remove_index (commands, i);
  return commands;
}

PETRI_NATIVE (list_names)
{
  const PetriAttach *attach = load_attach (thread);

  if (attach == NULL)
    return PETRI_VOID;

  g_autoptr (GPtrArray) commands = list_offered (attach);
  g_autofree const char **names = g_new0 (const char *, commands->len + 1);
  for (guint i = 0; i < commands->len; i++)
    names[i] = ((const PetriCommand *) commands->pdata[i])->name;
  return PETRI_REF (petri_string_array_new (thread, names));
}

static gboolean
fill_text (PetriThread *thread, const PetriRef *object, const char *class_name, const char *field,
           const char *text)
{
  return petri_fill_field (thread, object, &(PetriKnownField){ class_name, field },
                           petri_string_new (thread, text));
}

static PetriRef
describe_parameter (PetriThread *thread, const PetriParameter *parameter, gint32 *position)
{
  static PetriKnownClass klass = { "com/sun/management/internal/DiagnosticCommandArgumentInfo" };
  gboolean is_option = parameter->kind <= PETRI_PARAMETER_OPTION;
  g_auto (PetriScope) scope = petri_scope_open (thread);
  PetriRef *info = petri_new_instance_handle (thread, &klass);

  if (info == NULL || !fill_text (thread, info, klass.name, "name", parameter->name)
      || !fill_text (thread, info, klass.name, "description", parameter->help)
      || !fill_text (thread, info, klass.name, "type",
                     parameter->kind == PETRI_PARAMETER_SWITCH ? "BOOLEAN" : "STRING"))
    return PETRI_NULL;
  PETRI_FIELD (guint8, *info, (&(PetriKnownField){ klass.name, "option" })) = is_option;
  PETRI_FIELD (guint8, *info, (&(PetriKnownField){ klass.name, "mandatory" })) =
      parameter->kind == PETRI_PARAMETER_REQUIRED;
  PETRI_FIELD (gint32, *info, (&(PetriKnownField){ klass.name, "position" })) =
      is_option ? -1 : (*position)++;
  return *info;
}

static PetriRef
describe_parameters (PetriThread *thread, const PetriCommand *command)
{
  static PetriKnownMethod as_list = { "java/util/Arrays", "asList",
                                      "([Ljava/lang/Object;)Ljava/util/List;" };
  guint count = petri_command_count_parameters (command);
  PetriRef *array = petri_new_object_array_handle (thread, count);
  gint32 position = 0;

  if (array == NULL)
    return PETRI_NULL;
  for (guint i = 0; i < count; i++)
    if (!petri_fill_element (thread, array, i,
                             describe_parameter (thread, &command->parameters[i], &position)))
      return PETRI_NULL;
  return petri_call_known (thread, &as_list, PETRI_ARGUMENTS (PETRI_REF (*array))).ref;
}

static PetriKnownClass info_class = { INFO };

static PetriRef
describe_command (PetriThread *thread, const PetriCommand *command)
{
  static const char *const impacts[] = { [PETRI_NEEDS_NOTHING] = "Low",
                                         [PETRI_NEEDS_THREAD] = "May stop the world",
                                         [PETRI_NEEDS_JAVA] = "Runs Java code" };
  static PetriKnownField parameters = { INFO, "arguments" }, enabled = { INFO, "enabled" };
  g_auto (PetriScope) scope = petri_scope_open (thread);
  PetriRef *info = petri_new_instance_handle (thread, &info_class);

  if (info == NULL || !fill_text (thread, info, INFO, "name", command->name)
      || !fill_text (thread, info, INFO, "description", command->help)
      || !fill_text (thread, info, INFO, "impact", impacts[command->needs])
      || !petri_fill_field (thread, info, &parameters, describe_parameters (thread, command)))
    return PETRI_NULL;

  /* Versions with a security manager check this before they run a command. */
  if (petri_class_find_field (info_class.klass, "permissionClass", NULL) != NULL
      && !(fill_text (thread, info, INFO, "permissionClass",
                      "java.lang.management.ManagementPermission")
           && fill_text (thread, info, INFO, "permissionName", "monitor")))
    return PETRI_NULL;
  PETRI_FIELD (guint8, *info, &enabled) = TRUE;
  return *info;
}

/* The library asks for exactly those that list_names () gave, and a command is never removed. */
PETRI_NATIVE (describe_commands)
{
  g_autoptr (GPtrArray) commands = list_offered (load_attach (thread));
  gint32 count = petri_array_get_length (arguments[1].ref);
  PetriRef *infos = petri_new_array_handle (thread, &info_class, count);

  for (gint32 i = 0, next = 0; infos != NULL && i < count; i++)
    {
      g_autofree char *name =
          petri_string_dup_text (thread, petri_array_load (thread, arguments[1].ref, i));

      while (!g_str_equal (((const PetriCommand *) commands->pdata[next])->name, name))
        next++;
      if (!petri_fill_element (thread, infos, i, describe_command (thread, commands->pdata[next])))
        return PETRI_VOID;
    }
  return infos != NULL ? PETRI_REF (*infos) : PETRI_VOID;
}

/* The library starts the line with an offered command. Line ends in it are only spaces. */
PETRI_NATIVE (execute)
{
  g_autofree char *line = petri_string_dup_text (thread, arguments[1].ref);
  g_autoptr (GString) output = g_string_new (NULL);
  g_autoptr (GError) error = NULL;

  if (!load_attach (thread)->execute (thread, line, output, &error))
    return PETRI_THROW ("java/lang/IllegalArgumentException", "%s", error->message);

  g_autofree char *text = g_utf8_make_valid (output->str, (gssize) output->len);
  return PETRI_REF (petri_string_new (thread, text));
}

PETRI_NATIVES (commands, "com/sun/management/internal/DiagnosticCommandImpl",
               { "setNotificationEnabled", petri_native_nothing },
               { "getDiagnosticCommands", list_names },
               { "getDiagnosticCommandInfo", describe_commands },
               { "executeDiagnosticCommand", execute });

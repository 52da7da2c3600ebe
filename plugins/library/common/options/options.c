/* Turns the library's options into the system properties through which it learns of them. */
#include "options/options.h"
#include "agents.h"
#include "jdk.h"
#include "options/assertions.h"
#include <petri/vm.h>

#define BOOT_PATH_PROPERTY "jdk.boot.class.path.append"

typedef struct
{
  const char *prefix;
  const char *property;
  gboolean is_repeatable; /* its properties are numbered from 0 */
  guint count;
} ModuleOption;

static ModuleOption module_options[] = {
  { "--add-modules=", "jdk.module.addmods", TRUE },
  { "--add-opens=", "jdk.module.addopens", TRUE },
  { "--add-exports=", "jdk.module.addexports", TRUE },
  { "--add-reads=", "jdk.module.addreads", TRUE },
  { "--patch-module=", "jdk.module.patch", TRUE },
  { "--enable-native-access=", "jdk.module.enable.native.access", TRUE },
  { "--illegal-native-access=", "jdk.module.illegal.native.access" },
  { "--module-path=", "jdk.module.path" },
  { "--upgrade-module-path=", "jdk.module.upgrade.path" },
  { "--limit-modules=", "jdk.module.limitmods" },
};

static GTree *properties;
static GPtrArray *vm_arguments;
static gboolean reduces_signal_use;
static gboolean wants_jmx_agent;

const char *
petri_options_get_property (const char *name)
{
  return g_tree_lookup (properties, name);
}

void
petri_options_set_property (const char *name, const char *value)
{
  g_tree_replace (properties, g_strdup (name), g_strdup (value));
}

void
petri_options_set_default (const char *name, const char *value)
{
  if (petri_options_get_property (name) == NULL)
    petri_options_set_property (name, value);
}

char *
petri_options_join_paths (const char *first, const char *second)
{
  return first != NULL && *first != '\0' ? g_strjoin (":", first, second, NULL) : g_strdup (second);
}

void
petri_options_append_boot_path (const char *path)
{
  g_autofree char *joined =
      petri_options_join_paths (petri_options_get_property (BOOT_PATH_PROPERTY), path);

  petri_options_set_property (BOOT_PATH_PROPERTY, joined);
}

const char *const *
petri_options_get_vm_arguments (void)
{
  return (const char *const *) vm_arguments->pdata;
}

gboolean
petri_options_reduces_signal_use (void)
{
  return reduces_signal_use;
}

gboolean
petri_options_wants_jmx_agent (void)
{
  return wants_jmx_agent;
}

const char **
petri_options_list_properties (void)
{
  const char **list = g_new0 (const char *, 2 * (gsize) g_tree_nnodes (properties) + 1);
  const char **next = list;

  for (GTreeNode *node = g_tree_node_first (properties); node != NULL;
       node = g_tree_node_next (node))
    {
      *next++ = g_tree_node_key (node);
      *next++ = g_tree_node_value (node);
    }
  return list;
}

static gboolean
parse_module_option (const char *text)
{
  for (gsize i = 0; i < G_N_ELEMENTS (module_options); i++)
    {
      ModuleOption *option = &module_options[i];

      if (g_str_has_prefix (text, option->prefix))
        {
          g_autofree char *name = option->is_repeatable
                                      ? g_strdup_printf ("%s.%u", option->property, option->count++)
                                      : g_strdup (option->property);

          petri_options_set_property (name, text + strlen (option->prefix));
          return TRUE;
        }
    }
  return FALSE;
}

/* Only their options may set these. */
static gboolean
is_module_property (const char *name)
{
  for (gsize i = 0; i < G_N_ELEMENTS (module_options); i++)
    {
      gsize length = strlen (module_options[i].property);

      if (strncmp (name, module_options[i].property, length) == 0
          && (name[length] == '\0' || name[length] == '.'))
        return TRUE;
    }
  return FALSE;
}

/* In a deterministic run, those with paths would let the program see where it is run. */
static void
add_vm_argument (const char *text)
{
  if (!petri_scheduler_is_deterministic () || strchr (text, '/') == NULL)
    g_ptr_array_add (vm_arguments, g_strdup (text));
}

static gboolean
parse_option (const char *text)
{
  if (g_str_has_prefix (text, "-D"))
    {
      const char *end = strchrnul (text, '=');
      g_autofree char *name = g_strndup (text + 2, end - text - 2);

      if (is_module_property (name))
        g_printerr ("Ignoring %s: only the module options set that property\n", text);
      else
        petri_options_set_property (name, *end == '=' ? end + 1 : end);
      wants_jmx_agent |= g_str_has_prefix (name, "com.sun.management");
    }
  else if (g_str_has_prefix (text, "-Xbootclasspath/a:"))
    petri_options_append_boot_path (strchr (text, ':') + 1);
  else if (g_str_has_prefix (text, "--vm-argument="))
    add_vm_argument (strchr (text, '=') + 1);
  else if (g_str_has_prefix (text, "--sun-misc-unsafe-memory-access="))
    petri_options_set_property ("sun.misc.unsafe.memory.access", strchr (text, '=') + 1);
  else if (g_str_equal (text, "-Xrs"))
    reduces_signal_use = TRUE;
  else
    return parse_module_option (text) || petri_assertions_parse_option (text)
           || petri_agents_parse_option (text) || g_str_has_prefix (text, "--illegal-access=");
  return TRUE;
}

/* The library learns of the limit through this property, which is not the user's to set. */
static void
limit_direct_memory (void)
{
  static const char property[] = "sun.nio.MaxDirectMemorySize";
  g_autofree char *limit = g_strdup_printf (
      "%" G_GINT64_FORMAT, petri_settings.get_number ("program.max-direct-memory"));

  if (petri_settings.is_set ("program.max-direct-memory"))
    petri_options_set_property (property, limit);
  else
    g_tree_remove (properties, property);
}

static void
describe_vm (void)
{
  gboolean is_interpreted = g_str_equal (petri_settings.get_text ("vm.engine"), "interpreter");

  petri_options_set_property ("java.vm.name", "Petri");
  petri_options_set_property ("java.vm.version", PETRI_VERSION);
  petri_options_set_property ("java.vm.vendor", "The Petri project");
  petri_options_set_property ("java.vm.info", is_interpreted ? "interpreted mode" : "mixed mode");
  petri_options_set_property ("java.vm.specification.name", "Java Virtual Machine Specification");
  petri_options_set_property ("java.vm.specification.vendor", "Oracle Corporation");
  petri_options_set_property ("java.vm.specification.version", petri_jdk.name);
  petri_options_set_property ("jdk.debug", "release");
}

static gint
compare_names (gconstpointer first, gconstpointer second, gpointer unused)
{
  return strcmp (first, second);
}

/* Java 8 loaded classes from these folders. Ignoring one would leave a program without them. */
static gboolean
check_unset (const char *property, const char *successor, GError **error)
{
  const char *value = petri_options_get_property (property);

  if (value == NULL || *value == '\0' || g_str_equal (value, "\"\""))
    return TRUE;
  g_set_error (error, PETRI_VM_ERROR, 0, "-D%s=%s is not supported; use %s", property, value,
               successor);
  return FALSE;
}

gboolean
petri_options_parse (const char *const *options, GError **error)
{
  properties = g_tree_new_full (compare_names, NULL, g_free, g_free);
  vm_arguments = g_ptr_array_new_null_terminated (1, g_free, TRUE);
  for (; *options != NULL; options++)
    if (!parse_option (*options))
      {
        g_set_error (error, PETRI_VM_ERROR, 0, "Unrecognized option: %s", *options);
        return FALSE;
      }
  if (wants_jmx_agent)
    parse_module_option ("--add-modules=jdk.management.agent");
  if (petri_agents_need_instrument ())
    parse_module_option ("--add-modules=java.instrument");
  limit_direct_memory ();
  describe_vm ();
  return check_unset ("java.ext.dirs", "--class-path", error)
         && check_unset ("java.endorsed.dirs", "--upgrade-module-path", error);
}

/* An option with no effect has no value to show, so it is left out. */
#include "flags.h"
#include "options.h"

#include <petri/flag-list.h>
#include <petri/heap.h>
#include <petri/registry.h>

static const PetriOptions *given;
static PetriConfig *config;
static guint64 machine_memory;

/* Of two rows for one name, the one that turns it on. */
static const PetriOption *
find_option (const char *name)
{
  for (const PetriOption *option = petri_hotspot_options; option->spelling != NULL; option++)
    if (g_str_has_prefix (option->spelling, PETRI_OPTION_PREFIX) && strstr (option->spelling, name)
        && !g_str_has_prefix (option->spelling, "-XX:-") && option->use < PETRI_OPTION_IGNORED)
      {
        g_autofree char *own_name = petri_option_dup_name (option->spelling);

        if (g_str_equal (name, own_name))
          return option;
      }
  return NULL;
}

const char *
petri_flags_get_text (const char *name)
{
  return g_hash_table_lookup (given->flags, name) ?: find_option (name)->value;
}

gboolean
petri_flags_is_on (const char *name)
{
  return g_str_equal (petri_flags_get_text (name), "true");
}

static gboolean
describe_text (PetriFlag *flag, const char *type, const char *text)
{
  flag->type = type;
  flag->value = g_strdup (text);
  return text != NULL;
}

static gboolean
describe_boolean (PetriFlag *flag, gboolean is_on)
{
  return describe_text (flag, "bool", is_on ? "true" : "false");
}

static gboolean
describe_number (PetriFlag *flag, const char *type, guint64 number)
{
  flag->type = type;
  flag->value = g_strdup_printf ("%" G_GUINT64_FORMAT, number);
  return TRUE;
}

/* What the VM made of a setting that it rounds, or works out if it is not set. */
static gboolean
find_outcome (const char *setting, guint64 *outcome)
{
  PetriHeapUsage usage = {};

  if (g_str_equal (setting, "heap.max-size"))
    *outcome = petri_launcher.maximum_heap_size;
  else if (g_str_equal (setting, "heap.initial-size"))
    *outcome = petri_launcher.initial_heap_size;
  else if (g_str_equal (setting, "heap.workers"))
    *outcome = petri_launcher.worker_count;
  else if (g_str_equal (setting, "g1.region-size")
           && g_str_equal (petri_settings.get_text ("heap.collector"), "g1"))
    {
      petri_heap.collector->get_usage (petri_heap.collector, &usage);
      *outcome = usage.region_size;
    }
  else
    return FALSE;
  return TRUE;
}

/* Where the setting has no value, HotSpot's way of saying so; or NULL. */
static const char *
get_unset_value (const PetriOption *option)
{
  if (g_str_equal (option->settings, "program.max-direct-memory"))
    return "0";
  if (g_str_equal (option->settings, "metadata.max-size"))
    return "18446744073709551615";
  return g_str_equal (option->settings, "heap.young") ? NULL : option->automatic;
}

static gboolean
describe_quantity (PetriFlag *flag, const PetriOption *option, PetriSettingType type)
{
  const char *setting = option->settings;
  guint64 unit = option->value == NULL ? 1 : g_str_equal (option->value, "*k") ? 1024 : 1000000;
  const char *type_name = type == PETRI_SETTING_SIZE && unit == 1 ? "size_t" : "intx";
  guint64 outcome;

  if (find_outcome (setting, &outcome))
    {
      if (!petri_settings.is_set (setting) && outcome != 0)
        flag->origin = "ergonomic";
      return describe_number (flag, type_name, outcome);
    }
  if (petri_settings.get_text (setting) == NULL)
    return describe_text (flag, type_name, get_unset_value (option));
  return describe_number (flag, type_name, (guint64) petri_settings.get_number (setting) / unit);
}

static gboolean
describe_setting (PetriFlag *flag, const PetriOption *option, const PetriSetting *setting)
{
  const char *text = petri_settings.get_text (setting->name);
  gboolean is_list = !g_str_equal (option->settings, setting->name);

  if (is_list)
    return describe_boolean (
        flag, g_strv_contains (petri_settings.get_list (setting->name), option->value)
                  == g_str_has_suffix (option->settings, "+"));
  if (g_str_has_prefix (option->spelling, "-XX:+"))
    return describe_boolean (flag, g_strcmp0 (text, option->value) == 0);
  if (!g_str_has_suffix (option->spelling, "*") && setting->type != PETRI_SETTING_BOOLEAN)
    return FALSE;

  if (petri_settings.is_set (setting->name))
    flag->origin = "command line";
  if (setting->type == PETRI_SETTING_BOOLEAN)
    return describe_boolean (flag, petri_settings.get_boolean (setting->name));
  if (setting->type == PETRI_SETTING_PATH)
    return describe_text (flag, "ccstr", text != NULL ? text : "");
  return describe_quantity (flag, option, setting->type);
}

/* The first of the option's settings. Its plugin is opened for it, if that is installed. */
static const PetriSetting *
find_setting (const PetriOption *option)
{
  g_autofree char *name = g_strndup (option->settings, strcspn (option->settings, " +"));

  if (g_str_has_suffix (name, "-"))
    name[strlen (name) - 1] = '\0';
  return petri_config_find_setting (config, name, option->spelling, NULL);
}

static gboolean
describe_option (PetriFlag *flag, const PetriOption *option, const char *name)
{
  static const char *const type_names[] = {
    [PETRI_FLAG_BOOLEAN] = "bool", [PETRI_FLAG_SIZE] = "size_t", [PETRI_FLAG_PERCENTAGE] = "double",
    [PETRI_FLAG_DIVISOR] = "intx", [PETRI_FLAG_TEXT] = "ccstr",  [PETRI_FLAG_LINES] = "ccstr",
  };
  const char *text = g_hash_table_lookup (given->flags, name);

  if (option->collector != NULL)
    {
      gboolean is_on = g_str_equal (petri_settings.get_text ("heap.collector"), option->collector);

      if (is_on && text == NULL)
        flag->origin = "ergonomic";
      return describe_boolean (
          flag,
          is_on && (option->settings == NULL || petri_settings.get_boolean (option->settings)));
    }
  if (g_str_equal (name, "MaxRAM") && text == NULL)
    return describe_number (flag, "size_t", machine_memory);
  if (option->use == PETRI_OPTION_FLAG)
    return describe_text (flag, type_names[option->type], petri_flags_get_text (name));
  if (option->use == PETRI_OPTION_LIBRARY)
    return g_str_has_suffix (option->spelling, "*") ? describe_text (flag, "intx", text)
                                                    : describe_boolean (flag, text != NULL);

  /* An option of several settings, such as PermSize, describes the VM only if it was given. */
  const PetriSetting *setting = find_setting (option);
  if (setting == NULL || strchr (option->settings, ' ') == NULL)
    return setting != NULL && describe_setting (flag, option, setting);
  return text != NULL
         && describe_number (flag, "size_t", (guint64) petri_settings.get_number (setting->name));
}

static gboolean
find_flag (const char *name, PetriFlag *flag)
{
  const PetriOption *option = find_option (name);

  *flag = (PetriFlag){ .origin = "default" };
  if (option != NULL)
    {
      if (g_hash_table_contains (given->flags, name))
        flag->origin = "command line";
      return describe_option (flag, option, name);
    }
  for (const PetriGroupedOption *fixed = petri_options_get_grouped (); fixed->name != NULL; fixed++)
    if (g_str_equal (fixed->name, name) && fixed->value != NULL)
      return describe_text (flag,
                            fixed->is_boolean                 ? "bool"
                            : g_ascii_isdigit (*fixed->value) ? "intx"
                                                              : "ccstr",
                            fixed->value);
  return FALSE;
}

static void
add_if_described (GPtrArray *names, const char *name)
{
  PetriFlag flag;

  if (find_flag (name, &flag) && !g_ptr_array_find_with_equal_func (names, name, g_str_equal, NULL))
    g_ptr_array_add (names, g_strdup (name));
  g_free (flag.value);
}

static gint
compare_names (gconstpointer one, gconstpointer other)
{
  return strcmp (*(char *const *) one, *(char *const *) other);
}

static char **
list_flags (void)
{
  GPtrArray *names = g_ptr_array_new_null_terminated (1, NULL, TRUE);

  for (const PetriOption *option = petri_hotspot_options; option->spelling != NULL; option++)
    if (g_str_has_prefix (option->spelling, PETRI_OPTION_PREFIX))
      {
        g_autofree char *name = petri_option_dup_name (option->spelling);

        add_if_described (names, name);
      }
  for (const PetriGroupedOption *fixed = petri_options_get_grouped (); fixed->name != NULL; fixed++)
    if (fixed->value != NULL)
      add_if_described (names, fixed->name);
  g_ptr_array_sort (names, compare_names);
  return (char **) g_ptr_array_free (names, FALSE);
}

static void
append_given_flag (GString *text, const char *name, const PetriFlag *flag)
{
  if (g_str_equal (flag->origin, "default"))
    return;
  if (g_str_equal (flag->type, "bool"))
    g_string_append_printf (text, "-XX:%c%s ", g_str_equal (flag->value, "true") ? '+' : '-', name);
  else
    g_string_append_printf (text, "-XX:%s=%s ", name, flag->value);
}

static char *
describe_flags (gboolean with_defaults)
{
  g_auto (GStrv) names = list_flags ();
  GString *text = g_string_new (with_defaults ? "[Global flags]\n" : "");

  for (char **name = names; *name != NULL; name++)
    {
      PetriFlag flag;

      find_flag (*name, &flag);
      g_strdelimit (flag.value, "\n", ';');
      if (with_defaults)
        g_string_append_printf (text, "%9s %-40s = %-30s %20s {%s}\n", flag.type, *name, flag.value,
                                "{product}", flag.origin);
      else
        append_given_flag (text, *name, &flag);
      g_free (flag.value);
    }
  return g_string_free (g_string_append (text, with_defaults ? "" : "\n"), FALSE);
}

void
petri_flags_start (const PetriOptions *options, PetriConfig *active, guint64 memory)
{
  static const PetriFlagList list = { describe_flags };

  config = active;
  given = options;
  machine_memory = memory;
  petri_launcher.find_flag = find_flag;
  petri_launcher.list_flags = list_flags;
  petri_registry_publish (PETRI_FLAG_LIST, 1, &list);
}

/* Petri's default collector is not HotSpot's, so a script may tune one that it never chose. */
static void
note_unused_tuning (void)
{
  const GPtrArray *entries = petri_config_get_entries (config);
  const char *collector = petri_settings.get_text ("heap.collector");

  for (guint i = 0; i < entries->len; i++)
    {
      const PetriConfigEntry *entry = entries->pdata[i];
      const PetriPlugin *owner =
          g_str_has_prefix (entry->origin, PETRI_OPTION_PREFIX) ? petri_setting_get_owner (
              petri_config_find_setting (config, entry->name, entry->origin, NULL))
                                                                : NULL;

      if (owner != NULL && owner->kind == PETRI_PLUGIN_COLLECTOR
          && !g_str_equal (owner->name, collector))
        g_ptr_array_add (given->notes,
                         g_strdup_printf ("%s has no effect. It tunes %s, and the collector is %s",
                                          entry->origin, owner->name, collector));
    }
  if (g_str_equal (collector, "cms")
      && g_strcmp0 (g_hash_table_lookup (given->flags, "UseParNewGC"), "false") == 0)
    g_ptr_array_add (given->notes,
                     g_strdup ("-XX:-UseParNewGC has no effect. ParNew is part of Petri's CMS"));
}

static void
print_flags (gboolean with_defaults)
{
  g_autofree char *text = describe_flags (with_defaults);

  petri_launcher.print (stdout, "%s", text);
}

void
petri_flags_print (void)
{
  note_unused_tuning ();
  for (guint i = 0; i < given->notes->len && petri_flags_is_on ("PrintWarnings"); i++)
    petri_launcher.print (stderr, "petri: note: %s\n", (const char *) given->notes->pdata[i]);

  if (petri_flags_is_on ("PrintVMOptions"))
    for (char **option = given->arguments; *option != NULL; option++)
      if (g_str_has_prefix (*option, PETRI_OPTION_PREFIX))
        petri_launcher.print (stdout, "VM option '%s'\n", *option + strlen (PETRI_OPTION_PREFIX));
  if (petri_flags_is_on ("PrintCommandLineFlags"))
    print_flags (FALSE);
  if (petri_flags_is_on ("PrintFlagsFinal"))
    print_flags (TRUE);
}

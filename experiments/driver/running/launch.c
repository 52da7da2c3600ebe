/* The command lines that start Petri and other VMs. */
#include "launch.h"

#include "files.h"

#include <petri/hotspot-options.h>

#define LONGEST_ARGUMENT (128 << 10) /* on Linux, with its terminator */

char *
petri_launch_find_jdk (const char *version, GError **error)
{
  g_autofree char *name = g_strjoin ("-", "jdk", version, NULL);
  g_autofree char *home = petri_path_in_installation (name);
  g_autofree char *image = g_build_filename (home, "lib/modules", NULL);
  g_autofree char *command = petri_path_in_installation ("lib/petri/link-jdks");
  g_autofree char *layout = petri_path_in_installation ("jdk/lib/jvm.cfg");

  /* The archive of `scons dist` comes with no JDK laid out. */
  if (!g_file_test (layout, G_FILE_TEST_EXISTS))
    g_spawn_sync (NULL, (char *[]){ command, "--once", NULL }, NULL, 0, NULL, NULL, NULL, NULL,
                  NULL, NULL);
  if (g_file_test (image, G_FILE_TEST_EXISTS))
    return g_steal_pointer (&home);

  g_autofree char *target = g_file_read_link (image, NULL);
  petri_fail (error,
              "%s is missing (there is no %s): install OpenJDK %s, and give its folder to %s",
              version != NULL ? "The JDK that vm.jdk asks for" : "The JDK",
              target != NULL ? target : image, version != NULL ? version : "17, 21 or 25", command);
  return NULL;
}

char *
petri_launch_find_java (PetriConfig *config, GError **error)
{
  g_autofree char *home = petri_launch_find_jdk (
      config != NULL ? petri_config_get (config, "vm.jdk")->text : NULL, error);
  return home != NULL ? g_build_filename (home, "bin/java", NULL) : NULL;
}

static const char *const *
get_options (PetriConfig *config)
{
  return (const char *const *) petri_config_get (config, "program.options")->list;
}

gboolean
petri_launch_check_colons (PetriConfig *config, GError **error)
{
  const GPtrArray *entries = petri_config_get_entries (config);

  for (guint i = 0; i < entries->len; i++)
    {
      const PetriConfigEntry *entry = entries->pdata[i];
      const PetriSetting *setting =
          *entry->text != '\0' ? petri_config_find_setting (config, entry->name, "", NULL) : NULL;
      gboolean is_jar = setting != NULL && g_str_equal (setting->name, "program.jar");
      if (setting == NULL || (setting->type != PETRI_SETTING_PATH_LIST && !is_jar))
        continue;

      const PetriSettingValue *value = petri_config_get (config, entry->name);
      char *jar[] = { value->text, NULL };
      for (char **path = is_jar ? jar : value->list; *path != NULL; path++)
        if (strchr (*path, ':') != NULL)
          return petri_config_fail (error, entry->origin,
                                    "%s has a ':' in it, which Java takes for the end of a path; "
                                    "rename that folder or file",
                                    *path);
    }
  return TRUE;
}

gboolean
petri_launch_check_program (PetriConfig *config, const char *origin, GError **error)
{
  if (petri_config_find (config, "program.main") != NULL
      || petri_config_find (config, "program.jar") != NULL)
    return petri_launch_check_colons (config, error);
  return petri_config_fail (
      error, origin,
      "there is no program to run: give main or jar in [program] or in a [workload NAME]");
}

/* The other options may be the JDK launcher's own, which the VM never sees. */
gboolean
petri_launch_check_options (PetriConfig *config, GError **error)
{
  const PetriConfigEntry *entry = petri_config_find (config, "program.options");
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_autoptr (PetriConfig) scratch = petri_config_new ();

  if (entry == NULL)
    return TRUE;
  for (const char *const *option = get_options (config); *option != NULL; option++)
    if (g_regex_match_simple ("^-(XX:(?!Config)|Xm|Xss|Xlog)", *option, 0, 0))
      g_strv_builder_add (builder, *option);

  const char *search_path = petri_config_get (config, "vm.plugin-path")->text;
  if (search_path != NULL)
    petri_config_set (scratch, "vm.plugin-path", search_path, entry->origin, NULL);
  g_auto (GStrv) options = g_strv_builder_end (builder);
  g_auto (GStrv) rest = petri_hotspot_options_apply ((const char *const *) options, scratch, error);
  if (rest != NULL && petri_config_check (scratch, error))
    return TRUE;
  g_prefix_error (error, "%s: ", entry->origin);
  return FALSE;
}

void
petri_launch_add_options (GStrvBuilder *command, PetriConfig *config)
{
  g_strv_builder_addv (command, (const char **) get_options (config));
}

void
petri_launch_add_program (GStrvBuilder *command, PetriConfig *config)
{
  const char *jar = petri_config_get (config, "program.jar")->text;
  const char *class_path = petri_config_get (config, "program.class-path")->text;
  g_autofree char *main_class = g_strdup (petri_config_get (config, "program.main")->text);

  /* With -jar, java would ignore the class path. */
  if (main_class == NULL && class_path != NULL)
    main_class = petri_jar_get_attribute (jar, "Main-Class");

  if (main_class == NULL)
    g_strv_builder_add_many (command, "-jar", jar, NULL);
  else
    {
      g_autofree char *both =
          jar != NULL ? g_strjoin (":", jar, class_path, NULL) : g_strdup (class_path);
      if (both != NULL)
        g_strv_builder_add_many (command, "-cp", both, NULL);
      g_strv_builder_add (command, main_class);
    }
  g_strv_builder_addv (command,
                       (const char **) petri_config_get (config, "program.arguments")->list);
}

char *
petri_launch_move_class_path (char **command, const char *file)
{
  for (char **word = command + 1; *word != NULL; word++)
    if (g_str_equal (word[-1], "-cp") && strlen (*word) >= LONGEST_ARGUMENT)
      {
        GString *text = g_string_new (NULL);
        g_string_append_c (text, '"');
        for (const char *at = *word; *at != '\0'; at++)
          g_string_append_c (*at == '"' || *at == '\\' ? g_string_append_c (text, '\\') : text,
                             *at);
        g_free (*word);
        *word = g_strconcat ("@", file, NULL);
        return g_string_free (g_string_append (text, "\"\n"), FALSE);
      }
  return NULL;
}

char *
petri_launch_format (char **command)
{
  GString *line = g_string_new (NULL);
  for (char **word = command; *word != NULL; word++)
    {
      gboolean is_plain = g_regex_match_simple ("^[\\w+,./:=-]+\\z", *word, G_REGEX_RAW, 0);
      g_autofree char *quoted = is_plain ? g_strdup (*word) : g_shell_quote (*word);
      g_string_append_printf (line, "%s%c", quoted, word[1] != NULL ? ' ' : '\n');
    }
  return g_string_free (line, FALSE);
}

void
petri_launch_add (GStrvBuilder *command, const char *format, ...)
{
  va_list arguments;
  va_start (arguments, format);
  g_autofree char *word = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  g_strv_builder_add (command, word);
}

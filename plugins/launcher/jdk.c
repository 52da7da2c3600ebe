/* Which JDK has loaded the VM. */
#include "jdk.h"

#include <dlfcn.h>

#define VERSION_KEY "JAVA_VERSION=\""
#define PLUGIN_PREFIX "openjdk"

static guint
read_version (const char *home)
{
  g_autofree char *path = g_build_filename (home, "release", NULL);
  g_autofree char *text = NULL;
  const char *found =
      g_file_get_contents (path, &text, NULL, NULL) ? strstr (text, VERSION_KEY) : NULL;

  if (found == NULL)
    return 0;
  found += strlen (VERSION_KEY);
  return (guint) g_ascii_strtoull (found + (g_str_has_prefix (found, "1.") ? 2 : 0), NULL, 10);
}

/* Each JDK's folder links to the one libjvm.so, so the name by which that was opened tells. */
guint
petri_host_jdk_get_version (void)
{
  static guint version;
  Dl_info self;

  if (version == 0 && dladdr (&version, &self))
    {
      g_autofree char *home =
          g_canonicalize_filename ("../../..", self.dli_fname[0] == '/' ? self.dli_fname : "/");
      g_autofree char *usual = g_build_filename (petri_registry_get_installation (), "jdk", NULL);

      version = read_version (home) ?: read_version (usual);
    }
  return version;
}

void
petri_host_jdk_choose_library (PetriConfig *config)
{
  g_autofree char *name = g_strdup_printf (PLUGIN_PREFIX "%u", petri_host_jdk_get_version ());

  if (petri_config_find (config, "vm.library") == NULL)
    petri_config_set (config, "vm.library", name, "default", NULL);
}

gboolean
petri_host_jdk_check_version (GError **error)
{
  guint version = petri_host_jdk_get_version ();
  g_autofree char *name = g_strdup_printf (PLUGIN_PREFIX "%u", version);
  g_autofree char *plugin = petri_registry_find_file (NULL, name);

  if (version == 0)
    return petri_config_fail (
        error, "petri",
        "the JDK is missing: install OpenJDK 17, 21 or 25, and run %s/lib/petri/link-jdks",
        petri_registry_get_installation ());
  return plugin != NULL
         || petri_config_fail (error, "petri", "this is JDK %u; Petri runs on OpenJDK 17, 21 or 25",
                               version);
}

static gboolean
check_choice (PetriConfig *config, const char *setting, const char *prefix, GError **error)
{
  const char *text = petri_config_get (config, setting)->text;
  guint64 wanted;

  if (text == NULL || !g_str_has_prefix (text, prefix)
      || !g_ascii_string_to_unsigned (text + strlen (prefix), 10, 0, G_MAXUINT, &wanted, NULL)
      || wanted == petri_host_jdk_get_version ())
    return TRUE;
  return petri_config_fail (
      error, petri_config_find (config, setting)->origin,
      "%s is %s, but this java is OpenJDK %u's: use %s/jdk-%u/bin/java, or `petri run` with vm.jdk",
      setting, text, petri_host_jdk_get_version (), petri_registry_get_installation (),
      (guint) wanted);
}

gboolean
petri_host_jdk_check_config (PetriConfig *config, GError **error)
{
  return check_choice (config, "vm.jdk", "", error)
         && check_choice (config, "vm.library", PLUGIN_PREFIX, error);
}

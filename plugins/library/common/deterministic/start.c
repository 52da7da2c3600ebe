/* Gives a deterministic run the same environment, properties and paths on every machine. */
#include "common.h"
#include "deterministic/replacements.h"
#include "entry.h"
#include "jdk-folder.h"
#include "options/options.h"
#include <glib/gstdio.h>
#include <petri/registry.h>
#include <petri/scheduler.h>

static char *temporary_folder;

/* The path after -jar, and what the program is told instead; NULL without -jar. */
static char *given_main_jar;
static char *fixed_main_jar;

static void
fix_environment (void)
{
  clearenv ();
  g_setenv ("PATH", "/usr/local/bin:/usr/bin:/bin", TRUE);
  g_setenv ("HOME", PETRI_FIXED_HOME, TRUE);
  g_setenv ("USER", PETRI_FIXED_USER, TRUE);
  g_setenv ("LANG", "C.UTF-8", TRUE);
  g_setenv ("TZ", "UTC", TRUE);
}

/* A jar keeps its name and its neighbours, which its manifest may list. */
static char *
name_entry (const char *top, const char *path)
{
  g_autofree char *resolved = realpath (*path != '\0' ? path : ".", NULL);
  g_autofree char *real = g_canonicalize_filename (resolved != NULL ? resolved : path, NULL);

  if (g_file_test (real, G_FILE_TEST_IS_DIR))
    return g_strdup (petri_names_add_with_parents (top, real));

  g_autofree char *folder = g_path_get_dirname (real);
  g_autofree char *file = g_path_get_basename (path);
  char *fixed = g_build_filename (petri_names_add_with_parents (top, folder), file, NULL);
  petri_names_add (fixed, real);
  return fixed;
}

char *
petri_names_dup_fixed (const char *path)
{
  static guint count;

  if (!petri_scheduler_is_deterministic () || petri_names_is_fixed (path))
    return g_strdup (path);

  g_autofree char *top = g_strdup_printf ("/petri/loader-path-%u", count++);
  return name_entry (top, path);
}

static void
fix_path_property (const char *property, const char *top)
{
  const char *value = petri_options_get_property (property);
  if (value == NULL || *value == '\0')
    return;

  g_auto (GStrv) entries = g_strsplit (value, ":", -1);
  for (guint i = 0; entries[i] != NULL; i++)
    {
      g_autofree char *entry = entries[i];
      g_autofree char *entry_top = g_strdup_printf ("%s/%u", top, i);

      entries[i] = name_entry (entry_top, entry);
    }

  g_autofree char *fixed = g_strjoinv (":", entries);
  petri_names_add (top, "/");
  petri_options_set_property (property, fixed);
}

/* With -jar the class path is the jar, and the command starts with it. */
static void
fix_class_path (void)
{
  g_autofree char *given = g_strdup (petri_options_get_property ("java.class.path") ?: "");
  const char *command = petri_options_get_property ("sun.java.command") ?: "";

  fix_path_property ("java.class.path", "/petri/class-path");
  if (!g_str_has_prefix (command, given) || !g_file_test (given, G_FILE_TEST_IS_REGULAR))
    return;

  fixed_main_jar = g_strdup (petri_options_get_property ("java.class.path"));
  g_autofree char *fixed_command = g_strconcat (fixed_main_jar, command + strlen (given), NULL);
  petri_options_set_property ("sun.java.command", fixed_command);
  given_main_jar = g_steal_pointer (&given);
}

static void
fix_properties (void)
{
  fix_class_path ();
  fix_path_property ("jdk.module.path", "/petri/module-path");
  fix_path_property ("jdk.boot.class.path.append", "/petri/boot-path");
  petri_options_set_default ("java.io.tmpdir", PETRI_FIXED_TEMPORARY);
  /* The default, a helper program, would not know the fixed names. OpenJDK 25 warns against
   * the quicker of the other two. */
  petri_options_set_default ("jdk.lang.Process.launchMechanism",
                             strcmp (petri_jdk.name, "25") < 0 ? "VFORK" : "FORK");
}

gboolean
petri_deterministic_start (GError **error)
{
  if (!petri_scheduler_is_deterministic ())
    return TRUE;

  /* Every run draws the same names for temporary files, so each needs a folder to itself. */
  temporary_folder = g_dir_make_tmp ("petri-XXXXXX", error);
  if (temporary_folder == NULL)
    return FALSE;

  g_autofree char *working_folder = g_get_current_dir ();
  g_autofree char *jdk = petri_jdk_folder_dup ();
  petri_names_add ("/petri", "/");
  petri_names_add (PETRI_FIXED_INSTALLATION, petri_registry_get_installation ());
  petri_names_add (PETRI_FIXED_JDK, jdk);
  petri_names_add (PETRI_FIXED_HOME, g_get_home_dir ());
  petri_names_add (PETRI_FIXED_TEMPORARY, temporary_folder);
  petri_names_set_working_folder (working_folder);
  petri_files_start ();
  fix_properties ();
  fix_environment ();
  return TRUE;
}

/* Files that the program has left there stay. */
void
petri_deterministic_finish (void)
{
  if (temporary_folder != NULL)
    g_rmdir (temporary_folder);
}

/* The launcher hands the jar's path to Java as the first byte array that it makes. These two stand
 * in for JNI's functions until then. */
static struct JNINativeInterface_ *jni_table;
static struct JNINativeInterface_ usual_functions;

static void
fill_array_for_jar (JNIEnv *env, jbyteArray array, jsize start, jsize count, const jbyte *bytes)
{
  jni_table->NewByteArray = usual_functions.NewByteArray;
  jni_table->SetByteArrayRegion = usual_functions.SetByteArrayRegion;
  (*env)->SetByteArrayRegion (env, array, 0, (jsize) strlen (fixed_main_jar),
                              (const jbyte *) fixed_main_jar);
}

static jbyteArray
watch_for_jar (JNIEnv *env, jsize length)
{
  if (petri_jni_get_native_method () != NULL || length != (jsize) strlen (given_main_jar))
    return usual_functions.NewByteArray (env, length);
  jni_table->SetByteArrayRegion = fill_array_for_jar;
  return usual_functions.NewByteArray (env, (jsize) strlen (fixed_main_jar));
}

void
petri_deterministic_rename_main_jar (struct JNINativeInterface_ *table)
{
  if (given_main_jar == NULL)
    return;
  jni_table = table;
  usual_functions = *table;
  table->NewByteArray = watch_for_jar;
}

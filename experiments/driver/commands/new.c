/* petri new: writes a working plugin, with its SConstruct and a config, from the templates. */
#include "command.h"
#include "files.h"

#include <petri/registry.h>
#include <stdio.h>

#define NAME_PATTERN "^[a-z][a-z0-9_-]{0,63}$"

typedef struct
{
  const char *kind;
  const char *example; /* the name that the template's source gives itself */
  const char *use;     /* the part of a config that uses the plugin */
  const char *program; /* what it adds to [program] */
  const char *rivals;  /* for compare.ini; NULL for no such file */
} Template;

static const Template templates[] = {
  { "collector", "semispace", "[heap]\ncollector = @NAME@", "", "serial, g1" },
  { "allocator", "bump", "[heap]\nallocator = @NAME@", "", "tlab, free-list" },
  { "loader", "child-first",
    "[loader mine]\npolicy = @NAME@\npath = @JAR@\n\n[loader-trace]\nfile = trace.txt\nclasses = "
    "heap.*",
    "loader = mine" },
  { "observer", "slow-pauses", "[@NAME@]\nlimit = 100us", "" },
};

static void
fill_in (GString *text, const Template *template, const char *name)
{
  g_autofree char *example = g_strconcat ("\"", template->example, NULL);
  g_autofree char *own = g_strconcat ("\"", name, NULL);
  g_autofree char *jar = petri_path_in_installation ("lib/petri/workloads-8.jar");
  g_autofree char *quoted_jar = petri_text_quote (jar);
  g_autoptr (GString) home = g_string_new (petri_registry_get_installation ());

  g_string_replace (home, "\\", "\\\\", 0);
  g_string_replace (home, "\"", "\\\"", 0);
  const char *const replacements[][2] = {
    { example, own },
    { "\"Semispace", own },
    { "@USE@", template->use },
    { "@PROGRAM@", template->program },
    { "@KIND@", template->kind },
    { "@RIVALS@", template->rivals != NULL ? template->rivals : "" },
    { "@NAME@", name },
    { "@JAR@", quoted_jar },
    { "@PETRI@", home->str },
  };
  for (gsize i = 0; i < G_N_ELEMENTS (replacements); i++)
    g_string_replace (text, replacements[i][0], replacements[i][1], 0);
}

static gboolean
write_file (const Template *template, const char *name, const char *source, const char *target,
            GError **error)
{
  g_autofree char *path =
      g_build_filename (petri_registry_get_installation (), "share/petri/templates", source, NULL);
  g_autofree char *contents = NULL;
  if (!g_file_get_contents (path, &contents, NULL, error))
    return FALSE;

  g_autoptr (GString) text = g_string_new (contents);
  fill_in (text, template, name);
  return petri_file_write (name, target, text->str, error);
}

static gboolean
check_name (const char *name, GError **error)
{
  static const char *const sections[] = {
    "vm",       "heap",   "metadata", "program", "loader",   "experiment", "vary", "setup",
    "workload", "slurm",  "compare",  "tools",   "dacapo",   "min-heap",   "lock", "default",
    "input",    "plugin", "petri",    "jdk",     "other-vm", "hardware",   NULL
  };
  g_autofree char *bundled = petri_registry_find_file (NULL, name);

  if (!g_regex_match_simple (NAME_PATTERN, name, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0))
    return petri_config_fail (
        error, name,
        "a plugin's name is small letters, digits and hyphens, and starts with a letter");
  if (bundled != NULL || g_strv_contains (sections, name))
    return petri_config_fail (error, name, "Petri already uses this name; choose another");
  if (g_file_test (name, G_FILE_TEST_EXISTS))
    return petri_config_fail (error, name, "this already exists here; choose another name");
  return TRUE;
}

static void
write_plugin (const Template *template, const char *name, GError **error)
{
  g_autofree char *source = g_strconcat (template->kind, ".c", NULL);
  g_autofree char *code = g_strconcat (name, ".c", NULL);
  g_autofree char *config = g_strconcat (name, ".ini", NULL);
  g_autofree char *folder =
      check_name (name, error) ? petri_folder_ensure (".", name, error) : NULL;

  if (folder == NULL || !write_file (template, name, source, code, error)
      || !write_file (template, name, "SConstruct.in", "SConstruct", error)
      || !write_file (template, name, "config.ini.in", config, error)
      || (template->rivals != NULL
          && !write_file (template, name, "compare.ini.in", "compare.ini", error)))
    return;

  printf ("Wrote %1$s/%1$s.c, a working %2$s to change. Next:\n\n  scons -C %1$s\n  petri check "
          "%1$s/%1$s.so\n  petri run %1$s/%1$s.ini\n",
          name, template->kind);
  if (template->rivals != NULL)
    printf ("  petri experiment %s/compare.ini\n", name);
}

int
petri_command_new (int argc, char **argv)
{
  GError *error = NULL;
  const Template *chosen = NULL;

  petri_command_parse (&argc, &argv, NULL, 2, 2);
  for (gsize i = 0; i < G_N_ELEMENTS (templates); i++)
    if (g_ascii_strcasecmp (argv[1], templates[i].kind) == 0)
      chosen = &templates[i];

  if (chosen != NULL)
    write_plugin (chosen, argv[2], &error);
  else
    petri_config_fail (&error, argv[1],
                       "the kinds of plugin are collector, allocator, loader and observer");
  return petri_command_finish (error);
}

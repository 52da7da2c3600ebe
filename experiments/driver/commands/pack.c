/* petri pack: one archive of a results folder, with its inputs under inputs/ and a lock that points
 * to them there. */
#include "command.h"
#include "files.h"
#include "publishing/archives.h"
#include "running/config-file.h"
#include "running/launch.h"
#include "running/lock.h"
#include "running/measure.h"

#include <stdio.h>

#define SOURCE_DEPTH 3
#define SOURCE_PATTERN "(\\.([chS]|ini|md)|SConstruct|SConscript|Makefile)$"

/* All but the lock and inputs/, which are written anew, and what names this machine's folders. */
#define RESULT_PATTERN                                                           \
  "^(?!lock\\.ini$|slurm/|inputs/|.*\\.partial$|runs/[^/]*/(" PETRI_COMMAND_FILE \
  "|" PETRI_CLASS_PATH_FILE ")$)"

typedef struct
{
  const char *folder;
  GPtrArray *inputs;
  char *ancestor; /* of the inputs that are not the system's, whose layout is kept */
  PetriArchive *archive;
  GHashTable *added;
} Packer;

static char *
find_ancestor (const GPtrArray *inputs)
{
  char *ancestor = NULL;
  for (guint i = 0; i < inputs->len; i++)
    {
      const char *path = ((PetriInput *) inputs->pdata[i])->path;
      while (!petri_path_is_of_system (path)
             && (ancestor == NULL || !petri_path_is_within (path, ancestor)))
        {
          char *parent = g_path_get_dirname (ancestor != NULL ? ancestor : path);
          g_free (ancestor);
          ancestor = parent;
        }
    }
  return ancestor;
}

static char *
name_in_archive (const Packer *self, const char *path)
{
  if (petri_path_is_of_system (path))
    return g_build_filename ("inputs/system", path, NULL);
  return g_build_filename ("inputs", path + strlen (self->ancestor), NULL);
}

/* A folder of inputs, such as the plugin path, moves with them. */
static char *
move_into_archive (const char *path, gboolean is_vm, gpointer data)
{
  const Packer *self = data;
  for (guint i = 0; i < self->inputs->len; i++)
    {
      const char *input = ((PetriInput *) self->inputs->pdata[i])->path;
      if (petri_path_is_within (input, path)
          && (petri_path_is_of_system (path)
              || (self->ancestor != NULL && petri_path_is_within (path, self->ancestor))))
        {
          g_autofree char *name = name_in_archive (self, path);
          return g_build_filename (self->folder, name, NULL);
        }
    }
  return g_strdup (path);
}

static gboolean
add_file (Packer *self, const char *name, const char *path, GError **error)
{
  if (!g_hash_table_add (self->added, g_strdup (name)))
    return TRUE;
  g_autoptr (GBytes) contents = petri_file_map (path, NULL);
  return contents != NULL ? petri_archive_add (self->archive, name, contents, error)
                          : petri_fail (error, "cannot read %s", path);
}

static gboolean
add_folder (Packer *self, const char *name, const char *folder, const GPtrArray *files,
            const char *pattern, GError **error)
{
  g_autoptr (GRegex) wanted = g_regex_new (pattern, G_REGEX_RAW, 0, NULL);
  for (guint i = 0; i < files->len; i++)
    {
      g_autofree char *entry = g_build_filename (name, files->pdata[i], NULL);
      g_autofree char *path = g_build_filename (folder, files->pdata[i], NULL);
      if (g_regex_match (wanted, files->pdata[i], 0, NULL) && !add_file (self, entry, path, error))
        return FALSE;
    }
  return TRUE;
}

static gboolean
add_input (Packer *self, const PetriInput *input, GError **error)
{
  g_autofree char *name = name_in_archive (self, input->path);
  if (g_file_test (input->path, G_FILE_TEST_IS_DIR))
    {
      g_autoptr (GPtrArray) files = petri_folder_list_program (input->path);
      return files->len > 0 ? add_folder (self, name, input->path, files, "", error)
                            : petri_archive_add (self->archive, name, NULL, error);
    }
  if (!input->is_plugin)
    return add_file (self, name, input->path, error);

  g_autofree char *folder = g_path_get_dirname (input->path);
  g_autofree char *folder_name = g_path_get_dirname (name);
  g_autoptr (GPtrArray) files = petri_folder_list (folder, SOURCE_DEPTH, FALSE);
  return add_file (self, name, input->path, error)
         && add_folder (self, folder_name, folder, files, SOURCE_PATTERN, error);
}

/* A config in a folder decides which of its files are hashed, so the packed folder needs one too.
 * It is left empty, as it is no input and may be private. */
static gboolean
add_empty_config (Packer *self, const PetriInput *input, GError **error)
{
  g_autofree char *config = petri_folder_find_config (input->path);
  g_autofree char *folder = name_in_archive (self, input->path);
  g_autoptr (GBytes) empty = g_bytes_new_static ("", 0);

  if (config == NULL)
    return TRUE;

  g_autofree char *name = g_build_filename (folder, config, NULL);
  return !g_hash_table_add (self->added, g_strdup (name))
         || petri_archive_add (self->archive, name, empty, error);
}

static gboolean
add_everything (Packer *self, PetriConfig *lock, GError **error)
{
  g_autoptr (PetriConfig) moved =
      petri_config_rewrite (lock, move_into_archive, self, self->folder);
  char *text = petri_lock_format (moved, self->folder);
  g_autoptr (GBytes) contents = g_bytes_new_take (text, strlen (text));
  g_autoptr (GPtrArray) results = petri_folder_list (self->folder, G_MAXUINT, FALSE);

  if (!petri_archive_add (self->archive, PETRI_LOCK_FILE, contents, error)
      || !add_folder (self, "", self->folder, results, RESULT_PATTERN, error))
    return FALSE;
  for (guint i = 0; i < self->inputs->len; i++)
    if (!add_input (self, self->inputs->pdata[i], error))
      return FALSE;
  for (guint i = 0; i < self->inputs->len; i++)
    if (!add_empty_config (self, self->inputs->pdata[i], error))
      return FALSE;
  return petri_archive_finish (self->archive, error);
}

static void
pack (const char *folder, const char *path, GError **error)
{
  g_autoptr (PetriConfig) lock = petri_lock_read (folder, NULL, error);
  if (lock == NULL)
    return;
  g_autoptr (PetriExperiment) experiment = petri_lock_get_experiment (lock, folder, error);
  if (experiment == NULL
      || !petri_lock_verify (lock, experiment, folder, PETRI_LOCK_PROGRAM, NULL, error))
    return;
  g_autoptr (GPtrArray) inputs = petri_experiment_list_inputs (experiment, error);
  if (inputs == NULL)
    return;

  g_autoptr (PetriArchive) archive = petri_archive_new (path, strrchr (folder, '/') + 1, error);
  g_autofree char *ancestor = find_ancestor (inputs);
  g_autoptr (GHashTable) added = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  Packer packer = { folder, inputs, ancestor, archive, added };
  if (archive != NULL && add_everything (&packer, lock, error))
    puts (path);
}

int
petri_command_pack (int argc, char **argv)
{
  GError *error = NULL;
  g_autofree char *out = NULL;
  const GOptionEntry entries[] = {
    { "out", 0, 0, G_OPTION_ARG_FILENAME, &out, "The archive; by default, DIR" PETRI_ARCHIVE_SUFFIX,
      "ARCHIVE" },
    { NULL },
  };

  petri_command_parse (&argc, &argv, entries, 1, 1);
  g_autofree char *folder = petri_path_resolve (argv[1]);
  g_autofree char *path =
      out != NULL ? g_strdup (out) : g_strconcat (folder, PETRI_ARCHIVE_SUFFIX, NULL);
  if (g_file_test (path, G_FILE_TEST_EXISTS))
    petri_config_fail (&error, path,
                       "already exists; remove it, or name another archive with --out");
  else
    pack (folder, path, &error);
  return petri_command_finish (error);
}

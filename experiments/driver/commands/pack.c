/* petri pack: one archive of a results folder, with its inputs under inputs/ and a lock that points
 * to them there. */
#include "command.h"
#include "files.h"
#include "publishing/archives.h"
#include "publishing/listing.h"
#include "running/config-file.h"
#include "running/lock.h"
#include "running/slurm.h"

#include <glib/gstdio.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

#define SOURCE_DEPTH 3
#define SOURCE_PATTERN "(\\.[chS]|SConstruct|SConscript|Makefile)$"

/* What petri itself writes and a reader needs. Whatever else a run leaves may hold anything. */
#define RESULT_PATTERN                                                          \
  "^(runs\\.csv|report\\.html|figures/[^/]*\\.(svg|pdf|gp|dat|tex)|runs/[^/]*/" \
  "((config|machine)\\.ini|"                                                    \
  "std(out|err)\\.txt|gc\\.jsonl|(petri-)?gc\\.log|(result|requests)\\.csv))$"

/* Lines, for the files that are left out. Those that go in are all listed. */
#define MOST_LISTED 200

typedef struct
{
  const char *folder;
  char **includes;
  GPtrArray *inputs;
  char *ancestor; /* of the inputs that are not the system's, whose layout is kept */
  PetriArchive *archive;
  GHashTable *added;
  GPtrArray *left_out; /* names, as the archive would have had them */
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

static mode_t
get_mode (const char *path)
{
  GStatBuf status;
  return g_stat (path, &status) == 0 ? status.st_mode : 0600;
}

static gboolean
add_file (Packer *self, const char *name, const char *path, GError **error)
{
  if (!g_hash_table_add (self->added, g_strdup (name)))
    return TRUE;
  g_autoptr (GBytes) contents = petri_file_map (path, NULL);
  return contents != NULL
             ? petri_archive_add (self->archive, name, contents, get_mode (path), error)
             : petri_fail (error, "cannot read %s", path);
}

/* Adds the @wanted files of @folder, and notes which of @all are not among them. */
static gboolean
add_folder (Packer *self, const char *name, const char *folder, const GPtrArray *wanted,
            const GPtrArray *all, GError **error)
{
  for (guint i = 0; i < all->len; i++)
    g_ptr_array_add (self->left_out, g_build_filename (name, all->pdata[i], NULL));
  for (guint i = 0; i < wanted->len; i++)
    {
      g_autofree char *entry = g_build_filename (name, wanted->pdata[i], NULL);
      g_autofree char *path = g_build_filename (folder, wanted->pdata[i], NULL);
      if (!add_file (self, entry, path, error))
        return FALSE;
    }
  return TRUE;
}

static gboolean
is_included (char **includes, const char *name)
{
  for (; includes != NULL && *includes != NULL; includes++)
    if (g_pattern_match_simple (*includes, name))
      return TRUE;
  return FALSE;
}

static gboolean
add_matching (Packer *self, const char *name, const char *folder, guint depth, const char *pattern,
              char **includes, GError **error)
{
  g_autoptr (GRegex) regex = g_regex_new (pattern, G_REGEX_RAW, 0, NULL);
  g_autoptr (GPtrArray) all = petri_folder_list (folder, depth, FALSE);
  g_autoptr (GPtrArray) wanted = g_ptr_array_new ();

  for (guint i = 0; i < all->len; i++)
    if ((g_regex_match (regex, all->pdata[i], 0, NULL)
         && !petri_file_is_private (folder, all->pdata[i]))
        || is_included (includes, all->pdata[i]))
      g_ptr_array_add (wanted, all->pdata[i]);
  return add_folder (self, name, folder, wanted, all, error);
}

static gboolean
add_input (Packer *self, const PetriInput *input, GError **error)
{
  g_autofree char *name = name_in_archive (self, input->path);
  if (g_file_test (input->path, G_FILE_TEST_IS_DIR))
    {
      g_autoptr (GPtrArray) wanted = petri_folder_list_program (input->path, FALSE);
      g_autoptr (GPtrArray) all = petri_folder_list (input->path, G_MAXUINT, TRUE);
      return petri_archive_add (self->archive, name, NULL, get_mode (input->path), error)
             && add_folder (self, name, input->path, wanted, all, error);
    }

  g_autofree char *folder = g_path_get_dirname (input->path);
  g_autofree char *folder_name = g_path_get_dirname (name);
  return add_file (self, name, input->path, error)
         && (!input->is_plugin
             || add_matching (self, folder_name, folder, SOURCE_DEPTH, SOURCE_PATTERN, NULL,
                              error));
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
  return g_hash_table_contains (self->added, name)
         || petri_archive_add (self->archive, name, empty, 0644, error);
}

static gboolean
add_lock (Packer *self, PetriConfig *lock, GError **error)
{
  g_autoptr (PetriConfig) moved =
      petri_config_rewrite (lock, move_into_archive, self, self->folder);
  char *text = petri_lock_format (moved, self->folder);
  g_autoptr (GBytes) contents = g_bytes_new_take (text, strlen (text));
  g_autofree char *path = g_build_filename (self->folder, PETRI_LOCK_FILE, NULL);

  g_hash_table_add (self->added, g_strdup (PETRI_LOCK_FILE));
  return petri_archive_add (self->archive, PETRI_LOCK_FILE, contents, get_mode (path), error);
}

static gboolean
add_everything (Packer *self, PetriConfig *lock, GError **error)
{
  if (!add_lock (self, lock, error))
    return FALSE;
  for (guint i = 0; i < self->inputs->len; i++)
    if (!add_input (self, self->inputs->pdata[i], error))
      return FALSE;
  for (guint i = 0; i < self->inputs->len; i++)
    if (!add_empty_config (self, self->inputs->pdata[i], error))
      return FALSE;
  return add_matching (self, "", self->folder, G_MAXUINT, RESULT_PATTERN, self->includes, error)
         && petri_archive_finish (self->archive, error);
}

static void
print_listing (const Packer *self)
{
  g_autoptr (GHashTable) left_out = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < self->left_out->len; i++)
    if (!g_hash_table_contains (self->added, self->left_out->pdata[i]))
      g_hash_table_add (left_out, self->left_out->pdata[i]);
  petri_listing_print ("Packed", self->added, G_MAXUINT);
  petri_listing_print ("Left out", left_out, MOST_LISTED);
}

static void
pack (const char *folder, PetriConfig *lock, const char *path, char **includes, GError **error)
{
  g_autoptr (PetriExperiment) experiment = petri_lock_get_experiment (lock, folder, error);
  if (experiment == NULL
      || !petri_lock_verify (lock, experiment, folder, PETRI_LOCK_PROGRAM, NULL, error)
      || !petri_lock_forget_private_files (lock, experiment, error))
    return;
  g_autoptr (GPtrArray) inputs = petri_experiment_list_inputs (experiment, error);
  if (inputs == NULL)
    return;

  g_autoptr (GPtrArray) left_out = g_ptr_array_new_with_free_func (g_free);
  for (guint i = inputs->len; i-- > 0;)
    if (((PetriInput *) inputs->pdata[i])->stays_behind)
      {
        g_ptr_array_add (left_out, g_strdup (((PetriInput *) inputs->pdata[i])->path));
        g_ptr_array_remove_index (inputs, i);
      }

  g_autoptr (PetriArchive) archive = petri_archive_new (path, strrchr (folder, '/') + 1, error);
  g_autofree char *ancestor = find_ancestor (inputs);
  g_autoptr (GHashTable) added = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  Packer packer = { folder, includes, inputs, ancestor, archive, added, left_out };
  if (archive == NULL || !add_everything (&packer, lock, error))
    return;
  print_listing (&packer);
  puts (path);
}

static void
pack_if_finished (const char *folder, const char *path, char **includes, GError **error)
{
  g_autoptr (PetriConfig) lock = petri_lock_read (folder, NULL, error);
  int claim = lock != NULL ? petri_folder_claim (folder, LOCK_SH, error) : -1;
  if (claim < 0)
    return;

  if (petri_slurm_check_idle (folder, error))
    pack (folder, lock, path, includes, error);
  close (claim);
}

int
petri_command_pack (int argc, char **argv)
{
  GError *error = NULL;
  g_autofree char *out = NULL;
  g_auto (GStrv) includes = NULL;
  const GOptionEntry entries[] = {
    { "out", 0, 0, G_OPTION_ARG_FILENAME, &out, "The archive; by default, DIR" PETRI_ARCHIVE_SUFFIX,
      "ARCHIVE" },
    { "include", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &includes,
      "Also pack the files of DIR that match, as in 'runs/*/heap.dot'", "PATTERN" },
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
    pack_if_finished (folder, path, includes, &error);
  return petri_command_finish (error);
}

/* Files and paths. */
#include "files.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <nettle/sha2.h>
#include <petri/registry.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define DEEPEST_FOLDER 32
#define LARGEST_MANIFEST (1 << 20)
#define LONGEST_LINE (1 << 16)

gboolean
petri_fail (GError **error, const char *format, ...)
{
  va_list arguments;
  va_start (arguments, format);
  g_propagate_error (error,
                     g_error_new_valist (G_FILE_ERROR, G_FILE_ERROR_FAILED, format, arguments));
  va_end (arguments);
  return FALSE;
}

gboolean
petri_fail_with_errno (GError **error, const char *verb, const char *path)
{
  return petri_fail (error, "cannot %s %s: %s", verb, path, g_strerror (errno));
}

char *
petri_path_resolve (const char *path)
{
  char *resolved = realpath (path, NULL);
  if (resolved != NULL)
    return resolved;

  g_autofree char *absolute = g_canonicalize_filename (path, NULL);
  g_autofree char *parent = g_path_get_dirname (absolute);
  g_autofree char *real_parent = petri_path_resolve (parent);
  return g_build_filename (real_parent, strrchr (absolute, '/') + 1, NULL);
}

gboolean
petri_path_is_within (const char *path, const char *folder)
{
  gsize length = strlen (folder);
  return strncmp (path, folder, length) == 0
         && (length == 1 || path[length] == '/' || path[length] == '\0');
}

char *
petri_path_make_relative (const char *path, const char *folder)
{
  GString *relative = g_string_new (NULL);
  g_autofree char *ancestor = g_strdup (folder);

  while (!petri_path_is_within (path, ancestor))
    {
      char *slash = strrchr (ancestor, '/');
      slash[slash == ancestor] = '\0';
      g_string_append (relative, "../");
    }
  const char *rest = path + strlen (ancestor);
  g_string_append (relative, rest + (*rest == '/'));
  return g_string_free (relative->len > 0 ? relative : g_string_append_c (relative, '.'), FALSE);
}

char *
petri_path_in_installation (const char *name)
{
  return g_build_filename (petri_registry_get_installation (), name, NULL);
}

GBytes *
petri_file_map (const char *folder, const char *name)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);
  g_autoptr (GMappedFile) file =
      g_file_test (path, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new (path, FALSE, NULL) : NULL;
  if (file == NULL)
    return NULL;
  return g_mapped_file_get_length (file) > 0 ? g_mapped_file_get_bytes (file)
                                             : g_bytes_new_static ("", 0);
}

gboolean
petri_file_write (const char *folder, const char *name, const char *text, GError **error)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);
  return g_file_set_contents (path, text, -1, error);
}

int
petri_file_open (const char *folder, const char *name, int flags, GError **error)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);
  int file = open (path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC | flags, 0666);
  if (file < 0)
    petri_fail_with_errno (error, "write", path);
  return file;
}

static gboolean
add_contents (struct sha256_ctx *hash, const char *path, GError **error)
{
  g_autoptr (GBytes) contents = petri_file_map (path, NULL);
  if (contents == NULL)
    return petri_fail (error, "cannot read %s", path);
  sha256_update (hash, g_bytes_get_size (contents), g_bytes_get_data (contents, NULL));
  return TRUE;
}

static gboolean
add_folder (struct sha256_ctx *hash, const char *folder, gboolean with_private, GError **error)
{
  g_autoptr (GPtrArray) names = petri_folder_list_program (folder, with_private);
  for (guint i = 0; i < names->len; i++)
    {
      g_autofree char *path = g_build_filename (folder, names->pdata[i], NULL);
      sha256_update (hash, strlen (names->pdata[i]) + 1, names->pdata[i]);
      if (!add_contents (hash, path, error))
        return FALSE;
    }
  return TRUE;
}

/* Nettle hashes the JDK's 130 MB image several times faster than GChecksum. */
char *
petri_file_hash (const char *path, gboolean with_private, GError **error)
{
  struct sha256_ctx hash;
  guint8 digest[SHA256_DIGEST_SIZE];

  sha256_init (&hash);
  if (!(g_file_test (path, G_FILE_TEST_IS_DIR) ? add_folder (&hash, path, with_private, error)
                                               : add_contents (&hash, path, error)))
    return NULL;
  sha256_digest (&hash, sizeof digest, digest);

  GString *text = g_string_new (NULL);
  for (gsize i = 0; i < sizeof digest; i++)
    g_string_append_printf (text, "%02x", digest[i]);
  return g_string_free (text, FALSE);
}

static gint
compare_names (gconstpointer one, gconstpointer other)
{
  return strcmp (*(char *const *) one, *(char *const *) other);
}

static gboolean
is_results_folder (const char *path)
{
  g_autofree char *lock = g_build_filename (path, "lock.ini", NULL);
  return g_file_test (lock, G_FILE_TEST_EXISTS);
}

/* Two links that lead back up would double the files at every level. */
static gboolean
leads_back (const char *path, const char *parent)
{
  if (!g_file_test (path, G_FILE_TEST_IS_SYMLINK))
    return FALSE;

  g_autofree char *target = petri_path_resolve (path);
  g_autofree char *real_parent = petri_path_resolve (parent);
  return petri_path_is_within (real_parent, target);
}

static void
list_files (GPtrArray *names, const char *root, const char *relative, guint depth,
            gboolean follows_links)
{
  g_autofree char *folder = g_build_filename (root, relative, NULL);
  g_autoptr (GDir) listing = depth > 0 ? g_dir_open (folder, 0, NULL) : NULL;

  for (const char *entry; listing != NULL && (entry = g_dir_read_name (listing)) != NULL;)
    {
      g_autofree char *name = g_build_filename (relative, entry, NULL);
      g_autofree char *path = g_build_filename (root, name, NULL);
      struct stat status;
      if ((follows_links ? stat (path, &status) : lstat (path, &status)) != 0)
        continue;
      if (S_ISREG (status.st_mode))
        g_ptr_array_add (names, g_steal_pointer (&name));
      else if (S_ISDIR (status.st_mode) && !is_results_folder (path)
               && !(follows_links && leads_back (path, folder)))
        list_files (names, root, name, depth - 1, follows_links);
    }
}

GPtrArray *
petri_folder_list (const char *folder, guint depth, gboolean follows_links)
{
  GPtrArray *names = g_ptr_array_new_with_free_func (g_free);
  list_files (names, folder, "", MIN (depth, DEEPEST_FOLDER), follows_links);
  g_ptr_array_sort (names, compare_names);
  return names;
}

char *
petri_folder_find_config (const char *folder)
{
  g_autoptr (GPtrArray) names = petri_folder_list (folder, 1, TRUE);

  for (guint i = 0; i < names->len; i++)
    if (g_str_has_suffix (names->pdata[i], ".ini"))
      return g_strdup (names->pdata[i]);
  return NULL;
}

/* A heap dump, or an ELF file of the type "core". */
#define DUMP_START "\\A(JAVA PROFILE |\\x7fELF(?s:.{12})\\x04\\x00)"
#define PRIVATE_NAME "(^|/)(\\.|hs_err_pid[0-9]+\\.log$)|\\.hprof(\\.gz)?$"

gboolean
petri_file_is_private (const char *folder, const char *name)
{
  static GRegex *by_name, *by_start;

  if (by_name == NULL)
    {
      by_name = g_regex_new (PRIVATE_NAME, G_REGEX_RAW, 0, NULL);
      by_start = g_regex_new (DUMP_START, G_REGEX_RAW, 0, NULL);
    }
  if (g_regex_match (by_name, name, 0, NULL))
    return TRUE;

  g_autoptr (GBytes) contents = petri_file_map (folder, name);
  return contents != NULL
         && g_regex_match_full (by_start, g_bytes_get_data (contents, NULL),
                                (gssize) g_bytes_get_size (contents), 0, 0, NULL, NULL);
}

GPtrArray *
petri_folder_list_program (const char *folder, gboolean with_private)
{
  g_autoptr (GPtrArray) all = petri_folder_list (folder, DEEPEST_FOLDER, TRUE);
  GPtrArray *names = g_ptr_array_new_with_free_func (g_free);
  g_autofree char *config = petri_folder_find_config (folder);

  for (guint i = 0; i < all->len; i++)
    {
      const char *name = all->pdata[i];
      if ((config == NULL || g_str_has_suffix (name, ".class")
           || g_str_has_suffix (name, ".properties") || g_str_has_prefix (name, "META-INF/"))
          && (with_private || !petri_file_is_private (folder, name)))
        g_ptr_array_add (names, g_strdup (name));
    }
  return names;
}

char *
petri_folder_ensure (const char *parent, const char *name, GError **error)
{
  g_autofree char *path = g_build_filename (parent, name, NULL);

  if (g_file_test (path, G_FILE_TEST_IS_SYMLINK))
    petri_fail (error, "%s is a link, and petri writes through none; remove it", path);
  else if (mkdir (path, 0777) != 0 && errno != EEXIST)
    petri_fail_with_errno (error, "create", path);
  else
    return g_steal_pointer (&path);
  return NULL;
}

char *
petri_folder_renew (const char *parent, const char *name, GError **error)
{
  g_autofree char *path = g_build_filename (parent, name, NULL);
  petri_folder_remove (path);
  return petri_folder_ensure (parent, name, error);
}

static int
remove_entry (const char *path, const struct stat *status, int type, struct FTW *position)
{
  return remove (path);
}

void
petri_folder_remove (const char *path)
{
  nftw (path, remove_entry, DEEPEST_FOLDER, FTW_DEPTH | FTW_PHYS);
}

static gboolean
find_manifest (struct archive *archive)
{
  struct archive_entry *entry;
  for (int status; (status = archive_read_next_header (archive, &entry)) == ARCHIVE_OK
                   || status == ARCHIVE_WARN;)
    if (g_strcmp0 (archive_entry_pathname (entry), "META-INF/MANIFEST.MF") == 0)
      return TRUE;
  return FALSE;
}

static GString *
read_manifest (const char *jar)
{
  struct archive *archive = archive_read_new ();
  GString *text = g_string_sized_new (LARGEST_MANIFEST);

  archive_read_support_format_zip_seekable (archive);
  if (g_file_test (jar, G_FILE_TEST_IS_REGULAR)
      && archive_read_open_filename (archive, jar, BUFSIZ) == ARCHIVE_OK && find_manifest (archive))
    {
      la_ssize_t length = archive_read_data (archive, text->str, LARGEST_MANIFEST);
      g_string_set_size (text, MAX (length, 0));
    }
  archive_read_free (archive);
  return text;
}

char *
petri_jar_get_attribute (const char *jar, const char *name)
{
  g_autoptr (GString) manifest = read_manifest (jar);
  g_autofree char *prefix = g_strconcat (name, ": ", NULL);

  g_string_replace (manifest, "\r\n", "\n", 0);
  g_string_replace (manifest, "\n ", "", 0); /* a continued line */
  g_auto (GStrv) lines = g_strsplit (manifest->str, "\n", -1);
  for (char **line = lines; *line != NULL && **line != '\0'; line++)
    if (g_ascii_strncasecmp (*line, prefix, strlen (prefix)) == 0)
      return g_strstrip (g_strdup (*line + strlen (prefix)));
  return NULL;
}

char *
petri_text_next_line (const char **text, const char *end)
{
  if (*text >= end)
    return NULL;
  const char *newline = memchr (*text, '\n', end - *text);
  char *line = g_strndup (*text, MIN ((newline != NULL ? newline : end) - *text, LONGEST_LINE));
  *text = newline != NULL ? newline + 1 : end;
  return line;
}

char *
petri_file_find (const char *path, const char *pattern)
{
  g_autoptr (GRegex) regex = g_regex_new (pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
  g_autofree char *text = NULL;
  g_autoptr (GMatchInfo) match = NULL;

  if (g_file_get_contents (path, &text, NULL, NULL) && g_regex_match (regex, text, 0, &match))
    return g_match_info_fetch (match, 1);
  return g_strdup ("unknown");
}

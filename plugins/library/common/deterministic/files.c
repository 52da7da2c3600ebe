/* The file system as a deterministic run sees it: fixed names, sorted folders, and file times and
 * inode numbers that do not depend on when or where the files were made. */
#include "deterministic/replacements.h"
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/time.h>
#include <unistd.h>

#define FOLDER_SIZE 4096

static struct timespec start_date;
static GHashTable *inode_numbers; /* by "device:inode", in order of first sight */
static GHashTable *listings;      /* by DIR */

typedef struct
{
  GArray *entries; /* struct dirent, sorted */
  guint next;
} Listing;

static void
free_listing (gpointer data)
{
  Listing *listing = data;

  g_array_unref (listing->entries);
  g_free (listing);
}

void
petri_files_start (void)
{
  clock_gettime (CLOCK_REALTIME_COARSE, &start_date);
  inode_numbers = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  listings = g_hash_table_new_full (NULL, NULL, NULL, free_listing);
}

/* Every one of these takes only integers and pointers, and so can be called as a Call. */
typedef long (*Call) (long, long, long, long, long);

/* Bit N of @paths says that argument N is a path. */
static long
call_with_real_paths (gpointer function, guint paths, long *arguments)
{
  g_autoptr (GPtrArray) real = g_ptr_array_new_with_free_func (g_free);

  for (guint i = 0; paths >> i != 0; i++)
    if (paths >> i & 1)
      {
        g_ptr_array_add (real, petri_names_dup_real (GSIZE_TO_POINTER (arguments[i])));
        arguments[i] = (long) real->pdata[real->len - 1];
      }
  return ((Call) function) (arguments[0], arguments[1], arguments[2], arguments[3], arguments[4]);
}

#define FOR_PATH_CALLS(apply)                                                                   \
  apply (access, 1) apply (chdir, 1) apply (chmod, 1) apply (chown, 1) apply (eaccess, 1)       \
      apply (faccessat, 2) apply (fchmodat, 2) apply (fchownat, 2) apply (fopen, 1)             \
          apply (fopen64, 1) apply (inotify_add_watch, 2) apply (lchown, 1) apply (link, 3)     \
              apply (linkat, 10) apply (lutimes, 1) apply (mkdir, 1) apply (mkdirat, 2)         \
                  apply (mkfifo, 1) apply (mknod, 1) apply (opendir, 1) apply (pathconf, 1)     \
                      apply (remove, 1) apply (rename, 3) apply (renameat, 10) apply (rmdir, 1) \
                          apply (statvfs, 1) apply (statvfs64, 1) apply (symlink, 3)            \
                              apply (truncate, 1) apply (truncate64, 1) apply (unlink, 1)       \
                                  apply (unlinkat, 2) apply (utimensat, 2) apply (utimes, 1)

#define DEFINE_PATH_CALL(name, paths)                                     \
  static long replace_##name (long a, long b, long c, long d, long e)     \
  {                                                                       \
    return call_with_real_paths (name, paths, (long[]){ a, b, c, d, e }); \
  }

FOR_PATH_CALLS (DEFINE_PATH_CALL)

static int
replace_openat (int folder, const char *path, int flags, mode_t mode)
{
  g_autofree char *real = petri_names_dup_real (path);
  struct stat status;

  if (!(flags & (O_NONBLOCK | O_PATH)) && fstatat (folder, real, &status, 0) == 0
      && S_ISFIFO (status.st_mode))
    return petri_blocking_open_pipe (folder, real, flags, mode);
  return openat (folder, real, flags, mode);
}

static int
replace_open (const char *path, int flags, mode_t mode)
{
  return replace_openat (AT_FDCWD, path, flags, mode);
}

/* A link holds a real path, so that the system can follow it. */
static ssize_t
replace_readlinkat (int folder, const char *path, char *buffer, size_t size)
{
  g_autofree char *real = petri_names_dup_real (path);
  char target[PATH_MAX + 1] = "";

  if (readlinkat (folder, real, target, PATH_MAX) < 0)
    return -1;

  g_autofree char *shown = petri_names_dup_shown (target);
  size = MIN (size, strlen (shown));
  memcpy (buffer, shown, size);
  return (ssize_t) size;
}

static ssize_t
replace_readlink (const char *path, char *buffer, size_t size)
{
  return replace_readlinkat (AT_FDCWD, path, buffer, size);
}

static char *
replace_getcwd (char *buffer, size_t size)
{
  if (buffer == NULL)
    return strdup (petri_names_get_working_folder ());
  if (g_strlcpy (buffer, petri_names_get_working_folder (), size) < size)
    return buffer;
  errno = ERANGE;
  return NULL;
}

/* Below a fixed name, links are not resolved: they would lead out of it. */
static char *
replace_realpath (const char *path, char *buffer)
{
  g_autofree char *fixed = g_canonicalize_filename (path, petri_names_get_working_folder ());
  g_autofree char *real = petri_names_dup_real (path);
  char *resolved = realpath (real, buffer);

  if (resolved == NULL || !petri_names_is_fixed (fixed))
    return resolved;
  if (buffer != NULL)
    {
      g_strlcpy (buffer, fixed, PATH_MAX);
      return buffer;
    }
  free (resolved);
  return g_steal_pointer (&fixed);
}

static ino_t
number_inode (const struct stat *status)
{
  char *key = g_strdup_printf ("%lx:%lx", status->st_dev, status->st_ino);
  gsize number = GPOINTER_TO_SIZE (g_hash_table_lookup (inode_numbers, key))
                     ?: g_hash_table_size (inode_numbers) + 1;

  g_hash_table_insert (inode_numbers, key, GSIZE_TO_POINTER (number));
  return number;
}

/* Whether the program has chosen this time itself, and so expects it back. */
static gboolean
was_set_in_this_run (const struct stat *status, struct timespec time)
{
  struct timespec change = status->st_ctim;
  gboolean is_changed = change.tv_sec != start_date.tv_sec ? change.tv_sec > start_date.tv_sec
                                                           : change.tv_nsec >= start_date.tv_nsec;

  return is_changed && (time.tv_sec < start_date.tv_sec - 1 || time.tv_sec > change.tv_sec + 1);
}

static int
fix_status (int result, struct stat *status)
{
  struct timespec epoch = { petri_clock_get_epoch () / (G_USEC_PER_SEC * 1000L) };

  if (result != 0)
    return result;
  if (!was_set_in_this_run (status, status->st_mtim))
    status->st_atim = status->st_mtim = epoch;
  status->st_ctim = epoch;
  status->st_ino = number_inode (status);
  status->st_dev = 1;
  if (S_ISDIR (status->st_mode))
    status->st_size = FOLDER_SIZE;
  return 0;
}

static int
replace_fstatat (int folder, const char *path, struct stat *status, int flags)
{
  g_autofree char *real = petri_names_dup_real (path);

  return fix_status (fstatat (folder, real, status, flags), status);
}

static int
replace_stat (const char *path, struct stat *status)
{
  return replace_fstatat (AT_FDCWD, path, status, 0);
}

static int
replace_lstat (const char *path, struct stat *status)
{
  return replace_fstatat (AT_FDCWD, path, status, AT_SYMLINK_NOFOLLOW);
}

static int
replace_fstat (int descriptor, struct stat *status)
{
  return fix_status (fstat (descriptor, status), status);
}

/* A library that was built for glibc before 2.33 calls these, with a version of struct stat. */

static int
replace_xstat (int version, const char *path, struct stat *status)
{
  return replace_stat (path, status);
}

static int
replace_lxstat (int version, const char *path, struct stat *status)
{
  return replace_lstat (path, status);
}

static int
replace_fxstat (int version, int descriptor, struct stat *status)
{
  return replace_fstat (descriptor, status);
}

static int
replace_fxstatat (int version, int folder, const char *path, struct stat *status, int flags)
{
  return replace_fstatat (folder, path, status, flags);
}

static int
replace_xmknod (int version, const char *path, mode_t mode, const dev_t *device)
{
  return (int) replace_mknod ((long) path, mode, (long) *device, 0, 0);
}

static gint
compare_entries (gconstpointer first, gconstpointer second)
{
  return strcmp (((const struct dirent *) first)->d_name, ((const struct dirent *) second)->d_name);
}

static Listing *
list_folder (DIR *folder)
{
  Listing *listing = g_new0 (Listing, 1);

  listing->entries = g_array_new (FALSE, FALSE, sizeof (struct dirent));
  for (const struct dirent *entry; (entry = readdir (folder)) != NULL;)
    {
      /* Any inode number but 0 will do: whoever needs the true one calls stat (). */
      struct dirent copy = { .d_ino = 1, .d_type = entry->d_type };

      g_strlcpy (copy.d_name, entry->d_name, sizeof copy.d_name);
      g_array_append_val (listing->entries, copy);
    }
  g_array_sort (listing->entries, compare_entries);
  return listing;
}

static struct dirent *
replace_readdir (DIR *folder)
{
  if (!g_hash_table_contains (listings, folder))
    g_hash_table_insert (listings, folder, list_folder (folder));

  Listing *listing = g_hash_table_lookup (listings, folder);
  if (listing->next == listing->entries->len)
    return NULL;
  return &g_array_index (listing->entries, struct dirent, listing->next++);
}

static int
replace_closedir (DIR *folder)
{
  g_hash_table_remove (listings, folder);
  return closedir (folder);
}

static void
replace_rewinddir (DIR *folder)
{
  g_hash_table_remove (listings, folder);
  rewinddir (folder);
}

/* A child process knows no fixed names, whether alone or in lists such as a class path. */
static char **
dup_real_arguments (char *const *arguments)
{
  char **real = g_new0 (char *, g_strv_length ((char **) arguments) + 1);

  for (guint i = 0; arguments[i] != NULL; i++)
    {
      g_autoptr (GString) text = g_string_new (NULL);

      for (const char *start = arguments[i]; *start != '\0';)
        {
          gsize length = MAX (strcspn (start, ":="), 1);
          g_autofree char *part = g_strndup (start, length);
          g_autofree char *real_part = petri_names_dup_real (part);

          g_string_append (text, real_part);
          start += length;
        }
      real[i] = g_strdup (text->str);
    }
  return real;
}

static int
replace_execve (const char *path, char *const *arguments, char *const *environment)
{
  g_autofree char *real = petri_names_dup_real (path);
  g_auto (GStrv) real_arguments = dup_real_arguments (arguments);
  g_auto (GStrv) real_environment = dup_real_arguments (environment);

  return execve (real, real_arguments, real_environment);
}

static int
replace_execvp (const char *file, char *const *arguments)
{
  g_autofree char *real = petri_names_dup_real (file);
  g_auto (GStrv) real_arguments = dup_real_arguments (arguments);
  g_auto (GStrv) real_environment = dup_real_arguments (environ);

  return execvpe (real, real_arguments, real_environment);
}

static int
spawn_with_real_paths (typeof (posix_spawn) *spawn, pid_t *process, const char *path,
                       const posix_spawn_file_actions_t *actions,
                       const posix_spawnattr_t *attributes, char *const *arguments,
                       char *const *environment)
{
  g_autofree char *real = petri_names_dup_real (path);
  g_auto (GStrv) real_arguments = dup_real_arguments (arguments);
  g_auto (GStrv) real_environment = environment != NULL ? dup_real_arguments (environment) : NULL;

  return spawn (process, real, actions, attributes, real_arguments, real_environment);
}

#define DEFINE_SPAWN(name)                                                             \
  static int replace_##name (pid_t *process, const char *path, gpointer actions,       \
                             gpointer attributes, char *const *arguments,              \
                             char *const *environment)                                 \
  {                                                                                    \
    return spawn_with_real_paths (name, process, path, actions, attributes, arguments, \
                                  environment);                                        \
  }

DEFINE_SPAWN (posix_spawn)
DEFINE_SPAWN (posix_spawnp)

#define LIST_PATH_CALL(name, paths) { #name, replace_##name },

const PetriReplacement petri_file_replacements[] = {
  { "__open_2", replace_open },
  { "getcwd", replace_getcwd },
  { "readlink", replace_readlink },
  { "readlinkat", replace_readlinkat },
  { "realpath", replace_realpath },
  { "__realpath_chk", replace_realpath },
  { "stat", replace_stat },
  { "stat64", replace_stat },
  { "lstat", replace_lstat },
  { "lstat64", replace_lstat },
  { "fstat", replace_fstat },
  { "fstat64", replace_fstat },
  { "fstatat64", replace_fstatat },
  { "readdir", replace_readdir },
  { "readdir64", replace_readdir },
  { "closedir", replace_closedir },
  { "rewinddir", replace_rewinddir },
  { "execve", replace_execve },
  { "execvp", replace_execvp },
  { "open", replace_open },
  { "open64", replace_open },
  { "__open64_2", replace_open },
  { "openat", replace_openat },
  { "openat64", replace_openat },
  { "__openat_2", replace_openat },
  { "__openat64_2", replace_openat },
  { "fstatat", replace_fstatat },
  { "__xstat", replace_xstat },
  { "__xstat64", replace_xstat },
  { "__lxstat", replace_lxstat },
  { "__lxstat64", replace_lxstat },
  { "__fxstat", replace_fxstat },
  { "__fxstat64", replace_fxstat },
  { "__fxstatat", replace_fxstatat },
  { "__fxstatat64", replace_fxstatat },
  { "__xmknod", replace_xmknod },
  { "posix_spawn", replace_posix_spawn },
  { "posix_spawnp", replace_posix_spawnp },
  FOR_PATH_CALLS (LIST_PATH_CALL){},
};

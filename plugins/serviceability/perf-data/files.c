#include "files.h"
#include "table.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <petri/attach.h>
#include <petri/file-descriptor.h>
#include <pwd.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define FOLDER_PREFIX "/tmp/hsperfdata_"

/* A named pipe in a file's place must not make the VM wait. */
#define CAUTIOUSLY (O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC)

static char *own_folder;
static char own_name[16];

/* Returns -1 unless it is a real folder in which only @owner may write. */
static int
open_folder (const char *path, uid_t owner)
{
  g_auto (PetriFd) folder = open (path, O_RDONLY | O_DIRECTORY | CAUTIOUSLY);
  struct stat status;

  if (folder < 0 || fstat (folder, &status) != 0 || status.st_uid != owner
      || (status.st_mode & (S_IWGRP | S_IWOTH)))
    return -1;
  return g_steal_fd (&folder);
}

/* A VM holds a lock on its file, as HotSpot does, which tells of one in another container. */
static gboolean
is_stale (int folder, const char *name, pid_t process)
{
  if (process != getpid () && (kill (process, 0) == 0 || errno != ESRCH))
    return FALSE;

  g_auto (PetriFd) file = openat (folder, name, O_RDONLY | CAUTIOUSLY);
  return file < 0 || flock (file, LOCK_EX | LOCK_NB) == 0;
}

static void
remove_if_stale (int folder, const char *name)
{
  gint64 process;

  /* GLib would search for a translation of its complaint about ".". */
  if (g_ascii_isdigit (*name) && g_ascii_string_to_signed (name, 10, 1, G_MAXINT, &process, NULL)
      && is_stale (folder, name, (pid_t) process) && unlinkat (folder, name, 0) == 0)
    {
      g_autofree char *socket = g_strdup_printf (PETRI_ATTACH_SOCKET, (int) process);

      (void) unlink (socket);
    }
}

static void
remove_stale_files (int folder)
{
  char entries[4096] __attribute__ ((aligned (8)));
  const struct dirent64 *entry;

  for (gssize size; (size = getdents64 (folder, entries, sizeof entries)) > 0;)
    for (gssize at = 0; at < size; at += entry->d_reclen)
      {
        entry = (const struct dirent64 *) &entries[at];
        remove_if_stale (folder, entry->d_name);
      }
}

/* A container's user often has no name. The tools search every folder with the prefix. */
static char *
dup_folder_path (uid_t user)
{
  struct passwd record, *found = NULL;
  char texts[4096];

  (void) getpwuid_r (user, &record, texts, sizeof texts, &found);
  return found != NULL && strchr (found->pw_name, '/') == NULL
             ? g_strconcat (FOLDER_PREFIX, found->pw_name, NULL)
             : g_strdup_printf (FOLDER_PREFIX "%u", user);
}

gboolean
petri_files_create_own (void)
{
  uid_t user = geteuid ();
  g_autofree char *path = dup_folder_path (user);
  g_auto (PetriFd) folder = open_folder (path, user);

  if (folder < 0)
    {
      (void) mkdir (path, 0755);
      if ((folder = open_folder (path, user)) < 0)
        return FALSE;
    }
  remove_stale_files (folder);

  (void) g_snprintf (own_name, sizeof own_name, "%d", getpid ());
  g_auto (PetriFd) file = openat (folder, own_name, O_RDWR | O_CREAT | O_EXCL | CAUTIOUSLY, 0600);
  if (file < 0)
    return FALSE;

  /* The mapping keeps the lock, so the program has all its descriptors to itself. */
  (void) flock (file, LOCK_EX | LOCK_NB);
  if (!petri_table_move_to (file))
    {
      (void) unlinkat (folder, own_name, 0);
      return FALSE;
    }
  own_folder = g_steal_pointer (&path);
  return TRUE;
}

void
petri_files_remove_own (void)
{
  g_auto (PetriFd) folder = open_folder (own_folder, geteuid ());

  if (folder >= 0)
    (void) unlinkat (folder, own_name, 0);
}

typedef struct
{
  uid_t user;
  int own_id; /* by which it knows itself, in its container */
} Process;

/* The numbers on one line of /proc/PID/status. */
static char **
split_status_line (const char *status, const char *heading)
{
  const char *start = strstr (status, heading);
  g_autofree char *line =
      start != NULL ? g_strndup (start + 1, strcspn (start + 1, "\n")) : g_strdup ("");

  return g_strsplit (line, "\t", -1);
}

static gboolean
describe_process (int id, Process *process)
{
  g_autofree char *path = g_strdup_printf ("/proc/%d/status", id);
  g_autofree char *status = NULL;

  if (!g_file_get_contents (path, &status, NULL, NULL))
    return FALSE;

  g_auto (GStrv) users = split_status_line (status, "\nUid:");
  g_auto (GStrv) ids = split_status_line (status, "\nNSpid:");
  guint depth = g_strv_length (ids);

  if (g_strv_length (users) < 3)
    return FALSE;
  process->user = g_ascii_strtoull (users[2], NULL, 10);
  process->own_id = depth > 2 ? (int) g_ascii_strtoll (ids[depth - 1], NULL, 10) : id;
  return TRUE;
}

static gpointer
map_from (const char *folder_path, const Process *process, gboolean is_writable, gsize *size)
{
  g_autofree char *name = g_strdup_printf ("%d", process->own_id);
  g_auto (PetriFd) folder = open_folder (folder_path, process->user);
  g_auto (PetriFd) file =
      folder >= 0 ? openat (folder, name, (is_writable ? O_RDWR : O_RDONLY) | CAUTIOUSLY) : -1;
  struct stat status;

  if (file < 0 || fstat (file, &status) != 0 || !S_ISREG (status.st_mode) || status.st_nlink != 1
      || status.st_uid != process->user || status.st_size > G_MAXINT32)
    return NULL;

  *size = status.st_size;
  gpointer start =
      mmap (NULL, *size, PROT_READ | (is_writable ? PROT_WRITE : 0), MAP_SHARED, file, 0);
  return start != MAP_FAILED ? start : NULL;
}

gpointer
petri_perf_map_other (int id, gboolean is_writable, gsize *size, GError **error)
{
  Process process;
  gpointer start = NULL;

  if (describe_process (id, &process))
    {
      g_autofree char *pattern = process.own_id != id
                                     ? g_strdup_printf ("/proc/%d/root" FOLDER_PREFIX "*", id)
                                     : g_strdup (FOLDER_PREFIX "*");
      glob_t folders = {};

      (void) glob (pattern, 0, NULL, &folders);
      for (gsize i = 0; i < folders.gl_pathc && start == NULL; i++)
        start = map_from (folders.gl_pathv[i], &process, is_writable, size);
      globfree (&folders);
    }
  if (start == NULL)
    g_set_error (error, G_FILE_ERROR, G_FILE_ERROR_NOENT,
                 "Process %d has no counters that this user may read", id);
  return start;
}

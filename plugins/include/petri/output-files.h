/* Files that an observer writes whole, when the run ends. */
#pragma once

#include <errno.h>
#include <glib/gstdio.h>

static inline gboolean
petri_fail_to_write (const char *path, GError **error)
{
  int cause = errno;

  g_set_error (error, G_FILE_ERROR, g_file_error_from_errno (cause), "cannot write %s: %s", path,
               g_strerror (cause));
  return FALSE;
}

/* So that a mistake shows before the run, and an earlier result stays until there is a new one.
 * @origin is where the name was given. */
static inline gboolean
petri_file_check_writable (const char *path, const char *origin, GError **error)
{
  g_autofree char *folder = g_path_get_dirname (path);

  if (g_file_test (path, G_FILE_TEST_IS_DIR))
    errno = EISDIR;
  else if (g_access (path, W_OK) == 0 || (errno == ENOENT && g_access (folder, W_OK | X_OK) == 0))
    return TRUE;
  petri_fail_to_write (path, error);
  g_prefix_error (error, "%s: ", origin);
  return FALSE;
}

static inline gboolean
petri_write_text (const char *path, const char *text, GError **error)
{
  FILE *file = fopen (path, "we");
  gboolean is_written = file != NULL && fputs (text, file) >= 0;

  return (file != NULL && fclose (file) == 0 && is_written) || petri_fail_to_write (path, error);
}

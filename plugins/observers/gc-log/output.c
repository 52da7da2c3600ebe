/* Log files and their rotation. */
#include "output.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <petri/file-names.h>
#include <petri/launcher.h>
#include <unistd.h>

struct PetriOutput
{
  int descriptor;
  char *path;
  PetriRotation rotation;
  guint number; /* that the present file will have once it is full */
  guint64 size;
  gboolean is_stream;
  gboolean has_failed;
};

static char *
get_archive_path (const PetriOutput *self, guint number)
{
  g_autofree char *last = g_strdup_printf ("%u", self->rotation.file_count - 1);
  int width = self->rotation.marks_current ? 1 : (int) strlen (last);

  return g_strdup_printf ("%s.%0*u", self->path, width, number);
}

static char *
get_current_path (const PetriOutput *self)
{
  if (self->rotation.file_count > 0 && self->rotation.marks_current)
    return g_strdup_printf ("%s.%u.current", self->path, self->number);
  return g_strdup (self->path);
}

static gboolean
open_current (PetriOutput *self)
{
  g_autofree char *path = get_current_path (self);

  self->descriptor = open (path, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0666);
  self->size = 0;
  return self->descriptor >= 0;
}

static gboolean
archive_current (PetriOutput *self)
{
  g_autofree char *current = get_current_path (self);
  g_autofree char *archive = get_archive_path (self, self->number);

  self->number = (self->number + 1) % self->rotation.file_count;
  if (self->rotation.marks_current && self->rotation.file_count > 1)
    {
      g_autofree char *superseded = get_archive_path (self, self->number);
      (void) g_unlink (superseded);
    }
  return g_rename (current, archive) == 0;
}

/* The first number that is free, or else that of the oldest archive. */
static guint
choose_number (const PetriOutput *self)
{
  guint oldest = 0;
  gint64 oldest_time = G_MAXINT64;

  for (guint number = 0; number < self->rotation.file_count; number++)
    {
      g_autofree char *path = get_archive_path (self, number);
      GStatBuf status;

      if (g_stat (path, &status) != 0)
        return number;

      gint64 time = status.st_mtim.tv_sec * G_USEC_PER_SEC + status.st_mtim.tv_nsec / 1000;
      if (time < oldest_time)
        {
          oldest = number;
          oldest_time = time;
        }
    }
  return oldest;
}

PetriOutput *
petri_output_new_for_stream (int descriptor)
{
  PetriOutput *self = g_new0 (PetriOutput, 1);

  self->descriptor = descriptor;
  self->is_stream = TRUE;
  self->path = g_strdup (descriptor == STDOUT_FILENO ? "stdout" : "stderr");
  return self;
}

PetriOutput *
petri_output_new_for_file (const char *pattern, PetriRotation rotation, GError **error)
{
  g_autofree PetriOutput *self = g_new0 (PetriOutput, 1);
  GStatBuf status;
  gboolean may_empty = TRUE;

  self->path = petri_file_name_expand (pattern, 0);
  self->rotation = rotation;

  /* Devices, pipes and links such as /dev/stdout must not be renamed. */
  gboolean exists = g_lstat (self->path, &status) == 0;
  if (exists && !S_ISREG (status.st_mode))
    self->rotation.file_count = 0;
  if (exists && self->rotation.file_count > 0 && !rotation.marks_current)
    {
      self->number = choose_number (self);
      may_empty = archive_current (self);
    }

  if (may_empty && open_current (self))
    return g_steal_pointer (&self);
  g_set_error (error, G_FILE_ERROR, g_file_error_from_errno (errno), "cannot %s the log %s: %s",
               may_empty ? "write" : "archive", self->path, g_strerror (errno));
  g_free (self->path);
  return NULL;
}

static gboolean
write_all (int descriptor, const char *bytes, gsize length)
{
  while (length > 0)
    {
      gssize written = write (descriptor, bytes, length);

      if (written < 0 && errno != EINTR)
        return FALSE;
      bytes += MAX (written, 0);
      length -= MAX (written, 0);
    }
  return TRUE;
}

static void
complain (PetriOutput *self)
{
  if (self->has_failed || errno == EPIPE)
    return;
  self->has_failed = TRUE;
  g_printerr ("petri: the log %s is incomplete: %s\n", self->path, g_strerror (errno));
}

static gboolean
rotate_if_full (PetriOutput *self)
{
  if (self->rotation.file_count == 0 || self->rotation.file_size == 0
      || self->size < self->rotation.file_size)
    return TRUE;
  /* Opening empties the file, so one that could not be archived is kept, and grows. */
  if (!archive_current (self) && errno != ENOENT)
    {
      g_printerr ("petri: cannot rotate the log %s: %s\n", self->path, g_strerror (errno));
      self->rotation.file_count = 0;
      return TRUE;
    }
  if (close (self->descriptor) != 0)
    complain (self);
  return open_current (self);
}

void
petri_output_write (PetriOutput *self, const GString *text)
{
  if (self->is_stream && petri_launcher.is_print_redirected)
    petri_launcher.print (self->descriptor == STDOUT_FILENO ? stdout : stderr, "%s", text->str);
  else if (rotate_if_full (self) && write_all (self->descriptor, text->str, text->len))
    self->size += text->len;
  else
    complain (self);
}

void
petri_append_date (GString *text, gint64 time, gboolean in_utc)
{
  gint64 milliseconds = (petri_clock_get_epoch () + time) / 1000000;
  g_autoptr (GDateTime) date = in_utc || petri_scheduler_is_deterministic ()
                                   ? g_date_time_new_from_unix_utc (milliseconds / 1000)
                                   : g_date_time_new_from_unix_local (milliseconds / 1000);
  g_autofree char *seconds = g_date_time_format (date, "%FT%T");
  g_autofree char *zone = g_date_time_format (date, "%z");

  g_string_append_printf (text, "%s.%03d%s", seconds, (int) (milliseconds % 1000), zone);
}

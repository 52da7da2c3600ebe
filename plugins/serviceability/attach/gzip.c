#include "gzip.h"

#include <errno.h>
#include <fcntl.h>
#include <isa-l/igzip_lib.h>
#include <petri/attach.h>
#include <stdio.h>
#include <unistd.h>

#define BUFFER_SIZE (1 << 20)

static gboolean
compress (FILE *from, FILE *to, guint level)
{
  g_autofree struct isal_zstream *stream = g_new (struct isal_zstream, 1);
  g_autofree guint8 *tables = g_malloc (ISAL_DEF_LVL3_DEFAULT);
  g_autofree guint8 *input = g_malloc (BUFFER_SIZE);
  g_autofree guint8 *output = g_malloc (BUFFER_SIZE);

  isal_deflate_init (stream);
  stream->gzip_flag = IGZIP_GZIP;
  stream->level = (level + 2) / 3;
  stream->level_buf = tables;
  stream->level_buf_size = ISAL_DEF_LVL3_DEFAULT;
  stream->avail_in = 0;
  while (stream->internal_state.state != ZSTATE_END)
    {
      if (stream->avail_in == 0)
        {
          stream->next_in = input;
          stream->avail_in = fread (input, 1, BUFFER_SIZE, from);
          stream->end_of_stream = feof (from) != 0;
        }
      stream->next_out = output;
      stream->avail_out = BUFFER_SIZE;
      if (ferror (from) || isal_deflate (stream) != COMP_OK)
        return FALSE;

      gsize size = stream->next_out - output;
      if (fwrite (output, 1, size, to) != size)
        return FALSE;
    }
  return TRUE;
}

static gboolean
write_new_file (FILE *from, const char *target, guint level)
{
  int descriptor = open (target, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  FILE *to = descriptor >= 0 ? fdopen (descriptor, "w") : NULL;

  if (to == NULL)
    return FALSE;

  gboolean is_complete = compress (from, to, level);
  if (fclose (to) == 0 && is_complete)
    return TRUE;

  int code = errno;
  (void) unlink (target);
  errno = code;
  return FALSE;
}

gboolean
petri_gzip_file (const char *source, const char *target, guint level, GError **error)
{
  FILE *from = fopen (source, "re");
  gboolean is_written = (from != NULL && write_new_file (from, target, level))
                        || PETRI_COMMAND_FAIL (error, "cannot write the heap dump %s: %s", target,
                                               g_strerror (errno));

  if (from != NULL)
    (void) fclose (from);
  return is_written;
}

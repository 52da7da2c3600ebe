#include "gzip.h"

#include <errno.h>
#include <fcntl.h>
#include <isa-l/igzip_lib.h>
#include <petri/attach.h>
#include <stdio.h>
#include <unistd.h>

/* Each block is a gzip member of its own, and a comment gives their size. That is how HotSpot
 * writes a dump, and it lets an analyser seek without unpacking all of it. */
#define BLOCK_SIZE 1048576
#define OUTPUT_SIZE (2 * (gsize) BLOCK_SIZE)

static gboolean
compress (FILE *from, FILE *to, guint level)
{
  char comment[] = "HPROF BLOCKSIZE=" G_STRINGIFY (BLOCK_SIZE);
  struct isal_gzip_header header = { .comment = comment, .comment_buf_len = sizeof comment };
  g_autofree struct isal_zstream *stream = g_new (struct isal_zstream, 1);
  g_autofree guint8 *tables = g_malloc (ISAL_DEF_LVL3_DEFAULT);
  g_autofree guint8 *input = g_malloc (BLOCK_SIZE);
  g_autofree guint8 *output = g_malloc (OUTPUT_SIZE);

  for (gsize count; (count = fread (input, 1, BLOCK_SIZE, from)) > 0; header.comment = NULL)
    {
      isal_deflate_init (stream);
      stream->gzip_flag = IGZIP_GZIP_NO_HDR;
      stream->level = (level + 2) / 3;
      stream->level_buf = tables;
      stream->level_buf_size = ISAL_DEF_LVL3_DEFAULT;
      stream->next_in = input;
      stream->avail_in = count;
      stream->end_of_stream = TRUE;
      stream->next_out = output;
      stream->avail_out = OUTPUT_SIZE;
      if (isal_write_gzip_header (stream, &header) != 0 || isal_deflate (stream) != COMP_OK
          || stream->internal_state.state != ZSTATE_END)
        return FALSE;

      gsize size = stream->next_out - output;
      if (fwrite (output, 1, size, to) != size)
        return FALSE;
    }
  return !ferror (from);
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

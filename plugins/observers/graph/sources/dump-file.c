/* Opens a dump's file, which may be compressed with gzip. */
#include "dump-index.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <zlib.h>

#define CHUNK_BYTES (1 << 20)

static gboolean
fail_to_unpack (const char *problem, GError **error)
{
  g_set_error (error, PETRI_GRAPH_ERROR, 0, "cannot unpack it into %s: %s", g_get_tmp_dir (),
               problem);
  return FALSE;
}

/* It stops early at what is no dump, or too large a one; the reader then says so. */
static gboolean
unpack (gzFile packed, FILE *plain, GError **error)
{
  g_autofree char *chunk = g_malloc (CHUNK_BYTES);
  gboolean is_dump = TRUE;
  int length, code = Z_OK;

  for (gsize total = 0; code == Z_OK && is_dump && total < PETRI_MAX_DUMP_BYTES; total += length)
    {
      length = gzread (packed, chunk, CHUNK_BYTES);
      /* Asked at once: from zlib 1.3.2 on, the next read forgets a truncation. */
      gzerror (packed, &code);
      if (length <= 0)
        break;
      if (fwrite (chunk, length, 1, plain) != 1 || fflush (plain) != 0)
        return fail_to_unpack (g_strerror (errno), error);
      is_dump = total > 0 || petri_dump_has_magic ((const guint8 *) chunk, length);
    }
  if (code != Z_OK)
    g_set_error (error, PETRI_GRAPH_ERROR, 0, "its compressed data is %s",
                 code == Z_BUF_ERROR ? "truncated" : "damaged");
  return code == Z_OK;
}

/* The reader jumps about, so it needs the whole dump. The copy has no name, and goes with us. */
static GMappedFile *
map_unpacked (gzFile packed, GError **error)
{
  g_autofree char *name = NULL;
  int descriptor = g_file_open_tmp ("petri-XXXXXX.hprof", &name, error);

  if (descriptor < 0)
    return NULL;
  (void) g_unlink (name);

  FILE *plain = fdopen (descriptor, "w");
  GMappedFile *file =
      unpack (packed, plain, error) ? g_mapped_file_new_from_fd (descriptor, FALSE, error) : NULL;
  (void) fclose (plain);
  return file;
}

GMappedFile *
petri_dump_map (const char *path, GError **error)
{
  if (g_file_test (path, G_FILE_TEST_EXISTS) && !g_file_test (path, G_FILE_TEST_IS_REGULAR))
    {
      g_set_error (error, PETRI_GRAPH_ERROR, 0, "%s: a dump must be a plain file", path);
      return NULL;
    }

  gzFile packed = gzopen (path, "rbe");
  gboolean is_packed = packed != NULL && !gzdirect (packed);
  GMappedFile *file =
      is_packed ? map_unpacked (packed, error) : g_mapped_file_new (path, FALSE, error);
  if (is_packed)
    g_prefix_error (error, "%s: ", path);
  gzclose (packed);
  return file;
}

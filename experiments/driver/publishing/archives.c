/* Writes and unpacks archives. */
#include "archives.h"

#include "files.h"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <gio/gio.h>
#include <locale.h>
#include <petri/config.h>
#include <stdio.h>
#include <unistd.h>

struct PetriArchive
{
  struct archive *writer;
  char *path;
  char *partial_path;
  char *root;
  int file;
  mode_t readers; /* of every entry */
};

/* libarchive takes the encoding of names from the locale. */
static void
use_utf8_names (void)
{
  setlocale (LC_CTYPE, "C.UTF-8");
}

static gboolean
fail_to_write (PetriArchive *self, GError **error)
{
  return petri_fail (error, "cannot write %s: %s", self->path,
                     archive_errno (self->writer) > 0 ? g_strerror (archive_errno (self->writer))
                                                      : archive_error_string (self->writer));
}

PetriArchive *
petri_archive_new (const char *path, const char *root, GError **error)
{
  g_autoptr (PetriArchive) self = g_new (PetriArchive, 1);
  *self = (PetriArchive){ archive_write_new (),
                          g_strdup (path),
                          g_strdup_printf ("%s.%d.partial", path, getpid ()),
                          g_strdup (root),
                          -1,
                          0044 };

  use_utf8_names ();
  archive_write_add_filter_gzip (self->writer);
  archive_write_set_format_pax_restricted (self->writer);
  self->file = open (self->partial_path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (self->file < 0)
    petri_fail_with_errno (error, "write", path);
  else if (archive_write_open_fd (self->writer, self->file) != ARCHIVE_OK)
    fail_to_write (self, error);
  else
    return g_steal_pointer (&self);
  return NULL;
}

/* An entry has no owner and no date of this machine's. */
gboolean
petri_archive_add (PetriArchive *self, const char *name, GBytes *contents, mode_t mode,
                   GError **error)
{
  g_autofree char *path = g_build_filename (self->root, name, NULL);
  struct archive_entry *entry = archive_entry_new ();
  gsize size = contents != NULL ? g_bytes_get_size (contents) : 0;

  archive_entry_set_pathname (entry, path);
  archive_entry_set_mode (entry, (contents != NULL ? AE_IFREG : AE_IFDIR) | (mode & 0755));
  self->readers &= mode;
  archive_entry_set_size (entry, (la_int64_t) size);
  archive_entry_set_mtime (entry, 946684800, 0);
  gboolean is_written = archive_write_header (self->writer, entry) >= ARCHIVE_WARN;
  archive_entry_free (entry);

  for (gsize done = 0; is_written && done < size;)
    {
      la_ssize_t count = archive_write_data (
          self->writer, (const char *) g_bytes_get_data (contents, NULL) + done, size - done);
      is_written = count > 0;
      done += count;
    }
  return is_written || fail_to_write (self, error);
}

gboolean
petri_archive_finish (PetriArchive *self, GError **error)
{
  if (archive_write_close (self->writer) != ARCHIVE_OK)
    return fail_to_write (self, error);

  mode_t mask = umask (0);
  umask (mask);
  return (fchmod (self->file, (0600 | self->readers) & ~mask) == 0
          && rename (self->partial_path, self->path) == 0)
         || petri_fail_with_errno (error, "write", self->path);
}

void
petri_archive_free (PetriArchive *self)
{
  archive_write_free (self->writer);
  if (self->file >= 0)
    close (self->file);
  unlink (self->partial_path);
  g_free (self->path);
  g_free (self->partial_path);
  g_free (self->root);
  g_free (self);
}

static gboolean
is_safe (struct archive_entry *entry)
{
  const char *name = archive_entry_pathname (entry);
  g_auto (GStrv) parts = g_strsplit (name != NULL ? name : "/", "/", -1);
  return name != NULL && name[0] != '/' && !g_strv_contains ((const char *const *) parts, "..")
         && archive_entry_hardlink (entry) == NULL
         && (archive_entry_filetype (entry) == AE_IFREG
             || archive_entry_filetype (entry) == AE_IFDIR);
}

static gboolean
extract_entry (struct archive *reader, struct archive_entry *entry, const char *folder,
               GError **error)
{
  const char *name = archive_entry_pathname (entry);

  name += g_str_has_prefix (name, "./") ? 2 : 0;
  g_autofree char *path =
      g_build_filename (folder, strchr (name, '/') != NULL ? strchr (name, '/') : name, NULL);
  g_autofree char *parent = g_path_get_dirname (path);

  if (archive_entry_filetype (entry) == AE_IFDIR)
    return g_mkdir_with_parents (path, 0777) == 0 || petri_fail_with_errno (error, "create", path);
  g_mkdir_with_parents (parent, 0777);
  int file = open (path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC,
                   (archive_entry_perm (entry) & 0755) | 0400);
  if (file < 0)
    return petri_fail_with_errno (error, "write", path);
  int status = archive_read_data_into_fd (reader, file);
  close (file);
  return status == ARCHIVE_OK
         || petri_fail (error, "cannot unpack %s: %s", name, archive_error_string (reader));
}

static gboolean
fail_for_size (const char *path, GError **error)
{
  return petri_config_fail (error, path, "an archive holds at most %d GB and %d files",
                            PETRI_ARCHIVE_MAX_GIGABYTES, PETRI_ARCHIVE_MAX_FILES);
}

static gboolean
extract_all (struct archive *reader, const char *path, const char *folder, GError **error)
{
  struct archive_entry *entry;
  double gigabytes = 0;
  int status = archive_read_open_filename (reader, path, BUFSIZ);

  for (guint count = 0; status >= ARCHIVE_WARN
                        && (status = archive_read_next_header (reader, &entry)) >= ARCHIVE_WARN;
       count++)
    {
      if (status == ARCHIVE_EOF)
        return TRUE;
      gigabytes += (double) archive_entry_size (entry) / (1 << 30);
      if (gigabytes > PETRI_ARCHIVE_MAX_GIGABYTES || count > PETRI_ARCHIVE_MAX_FILES)
        return fail_for_size (path, error);
      if (!is_safe (entry))
        return petri_config_fail (error, path,
                                  "refused: %s is not a plain file inside the archive's folder",
                                  archive_entry_pathname (entry));
      if (!extract_entry (reader, entry, folder, error))
        return FALSE;
    }
  return petri_config_fail (error, path, "damaged, or not an archive from `petri pack`: %s",
                            archive_error_string (reader));
}

/* libarchive ignores gzip's checksum, and would unpack a changed byte as it finds it. */
static gboolean
check_intact (const char *path, GError **error)
{
  g_autoptr (GBytes) bytes = petri_file_map (path, NULL);
  if (bytes == NULL || g_bytes_get_size (bytes) < 2
      || memcmp (g_bytes_get_data (bytes, NULL), "\x1f\x8b", 2) != 0)
    return TRUE;

  g_autoptr (GZlibDecompressor) gunzip = g_zlib_decompressor_new (G_ZLIB_COMPRESSOR_FORMAT_GZIP);
  g_autoptr (GError) problem = NULL;
  gsize left;
  const char *next = g_bytes_get_data (bytes, &left);
  GConverterResult result = G_CONVERTER_CONVERTED;
  char discarded[1 << 16];

  for (guint64 total = 0; result == G_CONVERTER_CONVERTED;)
    {
      gsize read = 0, written = 0;
      result =
          g_converter_convert (G_CONVERTER (gunzip), next, MIN (left, sizeof discarded), discarded,
                               sizeof discarded, G_CONVERTER_NO_FLAGS, &read, &written, &problem);
      next += read;
      left -= read;
      if ((total += written) >> 30 > PETRI_ARCHIVE_MAX_GIGABYTES)
        return fail_for_size (path, error);
    }
  return problem == NULL
         || petri_config_fail (error, path,
                               "the archive is damaged: it is cut short, or a byte of it has "
                               "changed. Get another copy");
}

gboolean
petri_archive_extract (const char *path, const char *folder, GError **error)
{
  struct archive *reader = archive_read_new ();

  use_utf8_names ();
  archive_read_support_filter_gzip (reader);
  archive_read_support_format_tar (reader);
  gboolean is_extracted = check_intact (path, error) && extract_all (reader, path, folder, error);
  archive_read_free (reader);
  return is_extracted;
}

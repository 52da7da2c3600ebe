/* The archive of a published result: a gzipped tar file of one folder. */
#pragma once

#include <glib.h>
#include <sys/types.h>

#define PETRI_ARCHIVE_SUFFIX ".tar.gz"
#define PETRI_ARCHIVE_MAX_GIGABYTES 16
#define PETRI_ARCHIVE_MAX_FILES 2000000

typedef struct PetriArchive PetriArchive;

/* The file appears when the archive is finished. Names are under the folder @root, and an entry
 * with NULL @contents is a folder. Nobody may read the archive who may not read all its entries. */
PetriArchive *petri_archive_new (const char *path, const char *root, GError **error);
gboolean petri_archive_add (PetriArchive *self, const char *name, GBytes *contents, mode_t mode,
                            GError **error);
gboolean petri_archive_finish (PetriArchive *self, GError **error);
void petri_archive_free (PetriArchive *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PetriArchive, petri_archive_free)

/* Unpacks what is in the archive's folder into the empty @folder. It refuses a damaged
 * archive, links, devices and names that lead elsewhere. */
gboolean petri_archive_extract (const char *path, const char *folder, GError **error);

/* The memory that classes take outside the heap: HotSpot's Metaspace, or once its PermGen. */
#pragma once

#include <petri/types.h>

typedef struct
{
  const char *area_name; /* "Metaspace" or "PermGen space", by metadata.model */
  gsize used;            /* bytes */
  gsize peak;
  gsize maximum;        /* 0 for no limit */
  guint64 loaded_count; /* classes ever defined */
  guint64 unloaded_count;
} PetriMetadataUsage;

/* Any thread may call this at any time. */
PetriMetadataUsage petri_metadata_get_usage (void);

/* Under metadata.model = jdk6 interned strings count too; otherwise these do nothing. Before
 * String.intern () adds a string, the library makes room, which may collect or throw. It counts
 * the @bytes of each string that it adds, and counts them negative when it finds the string dead.
 */
gboolean petri_metadata_make_room_for_string (PetriThread *thread, gsize bytes);
void petri_metadata_count_string (gssize bytes);

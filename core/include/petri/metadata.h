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

/* Whether interned strings count too, as they do under metadata.model = jdk6. */
gboolean petri_metadata_counts_strings (void);

/* Counts @bytes for as long as @string lives. It may collect, or throw OutOfMemoryError. */
gboolean petri_metadata_count_string (PetriThread *thread, PetriRef string, gsize bytes);

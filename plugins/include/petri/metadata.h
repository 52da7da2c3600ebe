/* The memory that classes take outside the heap: HotSpot's Metaspace, or once its PermGen. */
#pragma once

#include <petri/vm.h>

struct PetriMetadataUsage
{
  const char *area_name; /* "Metaspace" or "PermGen space", by metadata.model */
  gsize used;            /* bytes */
  gsize peak;
  gsize maximum;        /* 0 for no limit */
  guint64 loaded_count; /* classes ever defined */
  guint64 unloaded_count;
};

/* Any thread may call this once the class library has begun to start. */
static inline PetriMetadataUsage
petri_metadata_get_usage (void)
{
  return petri_vm.library->metadata->get_usage ();
}

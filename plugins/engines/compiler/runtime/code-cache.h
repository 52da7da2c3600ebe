/* The memory that machine code runs from, in the lowest 2 GB. Changing it needs the code lock;
 * looking an address up needs nothing. */
#pragma once

#include <glib.h>

#define PETRI_CODE_GRANULE 128

typedef struct
{
  guint8 *start;
  gsize size;
  gsize used;
  gpointer *owners; /* by granule */
} PetriCodeCache;

extern PetriCodeCache petri_code_cache;

void petri_code_cache_start (gsize size);

/* Returns NULL when there is no room. */
guint8 *petri_code_cache_allocate (gsize size, gpointer owner);
void petri_code_cache_free (guint8 *start, gsize size);

/* The owner of the code at @address, or NULL. */
static inline gpointer
petri_code_cache_find (gconstpointer address)
{
  gsize offset = (guintptr) address - (guintptr) petri_code_cache.start;
  return offset < petri_code_cache.size ? petri_code_cache.owners[offset / PETRI_CODE_GRANULE]
                                        : NULL;
}

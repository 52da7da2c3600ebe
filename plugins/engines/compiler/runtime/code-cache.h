/* The memory that machine code runs from, in the lowest 2 GB. Changing it needs the code lock;
 * looking an address up needs nothing. */
#pragma once

#include <glib.h>

#define PETRI_CODE_GRANULE 128

typedef struct
{
  gpointer owner;
  gconstpointer hint; /* the owner's, to find its way from an address in this granule */
} PetriGranule;

typedef struct
{
  guint8 *start;
  gsize size;
  gsize used;
  PetriGranule *granules;
  gboolean never_reuses; /* so that an address names one method for the whole run */
} PetriCodeCache;

extern PetriCodeCache petri_code_cache;

void petri_code_cache_start (gsize size);

/* Returns NULL when there is no room. */
guint8 *petri_code_cache_allocate (gsize size, gpointer owner);
void petri_code_cache_free (guint8 *start, gsize size);

/* @address is in the cache. */
static inline PetriGranule *
petri_code_cache_get_granule (gconstpointer address)
{
  return &petri_code_cache
              .granules[((const guint8 *) address - petri_code_cache.start) / PETRI_CODE_GRANULE];
}

/* The owner of the code at @address, or NULL. */
static inline gpointer
petri_code_cache_find (gconstpointer address)
{
  return (guintptr) address - (guintptr) petri_code_cache.start < petri_code_cache.size
             ? petri_code_cache_get_granule (address)->owner
             : NULL;
}

/* Side metadata: a field of 1, 2, 4 or 8 bits for each granule of the heap, in a table beside it.
 *
 * The table starts at address zero, as a barrier's does, and is committed along with the heap.
 * Threads may change neighbouring fields at once. No access orders any other memory. */
#pragma once

#include <petri/toolkit/memory.h>

typedef struct
{
  guint8 *bytes; /* a byte's first field is in its lowest bits */
  gsize size;
  guint granule_shift; /* a field stands for 1 << granule_shift bytes of heap */
  guint bits;
} PetriMetadata;

/* Every field starts as zero. */
void petri_metadata_init (PetriMetadata *self, PetriRange heap, guint granule_shift, guint bits);
void petri_metadata_clear (PetriMetadata *self);

/* Sets the field of every granule that @range touches. */
void petri_metadata_set_range (const PetriMetadata *self, PetriRange range, guint value);

/* Where the field of @address starts, in bits from the start of the table. */
static inline gsize
petri_metadata_get_position (const PetriMetadata *self, gconstpointer address)
{
  return ((gsize) address >> self->granule_shift) * self->bits;
}

static inline guint8 *
petri_metadata_get_byte (const PetriMetadata *self, gconstpointer address)
{
  return &self->bytes[petri_metadata_get_position (self, address) / 8];
}

static inline guint
petri_metadata_get_maximum (const PetriMetadata *self)
{
  return (1u << self->bits) - 1;
}

static inline guint
petri_metadata_get (const PetriMetadata *self, gconstpointer address)
{
  guint byte = __atomic_load_n (petri_metadata_get_byte (self, address), __ATOMIC_RELAXED);

  return byte >> petri_metadata_get_position (self, address) % 8
         & petri_metadata_get_maximum (self);
}

/* Sets the field to @value if it is @expected, and returns whether it was. */
static inline gboolean
petri_metadata_compare_and_set (const PetriMetadata *self, gconstpointer address, guint expected,
                                guint value)
{
  guint8 *byte = petri_metadata_get_byte (self, address);
  guint shift = petri_metadata_get_position (self, address) % 8;
  guint8 before = __atomic_load_n (byte, __ATOMIC_RELAXED);

  while ((before >> shift & petri_metadata_get_maximum (self)) == expected)
    if (__atomic_compare_exchange_n (byte, &before, (guint8) (before ^ (expected ^ value) << shift),
                                     TRUE, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
      return TRUE;
  return FALSE;
}

static inline void
petri_metadata_set (const PetriMetadata *self, gconstpointer address, guint value)
{
  while (!petri_metadata_compare_and_set (self, address, petri_metadata_get (self, address), value))
    continue;
}

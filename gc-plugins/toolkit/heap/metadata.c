/* Making side metadata, and setting whole ranges of it. */
#include <petri/toolkit/metadata.h>

/* From an address to the offset of its byte. */
static guint
get_byte_shift (const PetriMetadata *self)
{
  return self->granule_shift + (guint) __builtin_ctz (8 / self->bits);
}

void
petri_metadata_init (PetriMetadata *self, PetriRange heap, guint granule_shift, guint bits)
{
  if (bits != 1 && bits != 2 && bits != 4 && bits != 8)
    g_error ("side metadata has fields of 1, 2, 4 or 8 bits, not %u", bits);
  *self = (PetriMetadata){ .granule_shift = granule_shift, .bits = bits };
  self->size = ((gsize) heap.end >> get_byte_shift (self)) + 1;
  self->bytes = petri_table_new_for_heap (heap, get_byte_shift (self), self->size, NULL);
}

void
petri_metadata_clear (PetriMetadata *self)
{
  petri_table_free (self->bytes, self->size);
}

void
petri_metadata_set_range (const PetriMetadata *self, PetriRange range, guint value)
{
  gsize granule = (gsize) 1 << self->granule_shift;
  gsize span = (gsize) 1 << get_byte_shift (self);
  gsize start = petri_align_down ((gsize) range.start, granule);
  gsize end = petri_align_up ((gsize) range.end, granule);

  if (range.start >= range.end)
    return;

  /* The bytes at either end may hold the fields of neighbours. */
  for (; start < end && start % span != 0; start += granule)
    petri_metadata_set (self, (char *) start, value);
  for (; start < end && end % span != 0; end -= granule)
    petri_metadata_set (self, (char *) end - granule, value);
  memset (petri_metadata_get_byte (self, (char *) start),
          (int) (value * (0xff / petri_metadata_get_maximum (self))), (end - start) / span);
}

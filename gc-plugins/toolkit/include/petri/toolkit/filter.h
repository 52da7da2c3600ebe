/* Picks the references into a range out of eight slots at once, with vectors or without. Both ways
 * give the same answer in the same order. */
#pragma once

#include <petri/toolkit/vectors.h>

#define PETRI_FILTER_PREFETCH_DISTANCE 256

/* Of the eight words at @slots, those in @mask that hold a reference into @range. */
PETRI_TEMPLATE guint
petri_filter_slots (const PetriRef *slots, guint mask, PetriRefRange range, gboolean vectors)
{
  guint inside = 0;

  if (vectors)
    return petri_filter_slots_with_vectors (slots, range) & mask;
  for (; mask != 0; mask &= mask - 1)
    inside |= petri_ref_range_contains (range, slots[__builtin_ctz (mask)]) ? mask & -mask : 0;
  return inside;
}

/* Pushes the addresses of the slots in @mask at @top, which has room for eight, so that the first
 * slot comes off first. Returns the new top. */
PETRI_TEMPLATE guint64 *
petri_push_slots (guint64 *top, const PetriRef *slots, guint mask, gboolean vectors)
{
  if (vectors)
    return petri_push_slots_with_vectors (top, slots, mask);
  for (const guint8 *offset = petri_filter_offsets[mask]; mask != 0; mask &= mask - 1)
    *top++ = (guint64) slots + *offset++;
  return top;
}

/* As petri_push_slots (), but appends what the slots hold. */
PETRI_TEMPLATE PetriRef *
petri_append_values (PetriRef *end, const PetriRef *slots, guint mask, gboolean vectors)
{
  if (vectors)
    return petri_append_values_with_vectors (end, slots, mask);
  for (const guint8 *offset = petri_filter_offsets[mask]; mask != 0; mask &= mask - 1)
    *end++ = slots[*offset++ / sizeof (PetriRef)];
  return end;
}

/* Searches an array's elements from @first to @end, eight at a time, for references into @range.
 * Returns the index of the first eight that hold any, or else of the last eight, with their @mask.
 */
PETRI_TEMPLATE gsize
petri_filter_search (const PetriRef *elements, gsize first, gsize end, PetriRefRange range,
                     guint *mask, gboolean vectors)
{
  for (; first + PETRI_FILTER_WIDTH < end; first += PETRI_FILTER_WIDTH)
    {
      __builtin_prefetch (elements + first + PETRI_FILTER_PREFETCH_DISTANCE);
      *mask = petri_filter_slots (elements + first, 0xff, range, vectors);
      if (*mask != 0)
        return first;
    }
  if (first < end)
    *mask = petri_filter_slots (elements + first, (1u << (end - first)) - 1, range, vectors);
  return first;
}

/* Whether an object's slots are all among its first eight words. */
PETRI_TEMPLATE gboolean
petri_shape_is_plain (PetriShape shape)
{
  return (shape.flags | shape.reference_map >> PETRI_FILTER_WIDTH) == 0;
}

/* Picks the references into a range out of eight slots at once, with AVX2 or without. Both ways
 * give the same answer in the same order. */
#pragma once

#include <petri/toolkit/memory.h>

#include <immintrin.h>

#define PETRI_FILTER_WIDTH 8
#define PETRI_FILTER_PREFETCH_DISTANCE 256

/* For each mask: the byte offsets of the slots whose bits are set, the highest first. */
G_GNUC_INTERNAL extern guint8 petri_filter_offsets[1 << PETRI_FILTER_WIDTH][PETRI_FILTER_WIDTH];

PETRI_VECTOR_CODE static inline guint
petri_filter_slots_with_vectors (const PetriRef *slots, PetriRefRange range)
{
  /* AVX2 compares signed numbers only, so both sides are shifted by half the range of one. */
  __m256i values = _mm256_loadu_si256 ((const __m256i *) slots);
  __m256i offsets = _mm256_sub_epi32 (values, _mm256_set1_epi32 ((int) (range.first ^ 1u << 31)));
  __m256i inside = _mm256_cmpgt_epi32 (_mm256_set1_epi32 ((int) (range.count ^ 1u << 31)), offsets);

  return (guint) _mm256_movemask_ps (_mm256_castsi256_ps (inside));
}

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

PETRI_VECTOR_CODE static inline guint64 *
petri_push_slots_with_vectors (guint64 *top, const PetriRef *slots, guint mask)
{
  __m256i base = _mm256_set1_epi64x ((gint64) slots);
  const guint8 *offsets = petri_filter_offsets[mask];

  _mm256_storeu_si256 ((__m256i *) top,
                       _mm256_add_epi64 (base, _mm256_cvtepu8_epi64 (_mm_loadu_si32 (offsets))));
  _mm256_storeu_si256 (
      (__m256i *) top + 1,
      _mm256_add_epi64 (base, _mm256_cvtepu8_epi64 (_mm_loadu_si32 (offsets + 4))));
  return top + __builtin_popcount (mask);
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

PETRI_VECTOR_CODE static inline PetriRef *
petri_append_values_with_vectors (PetriRef *end, const PetriRef *slots, guint mask)
{
  __m256i order =
      _mm256_srli_epi32 (_mm256_cvtepu8_epi32 (_mm_loadu_si64 (petri_filter_offsets[mask])), 2);

  _mm256_storeu_si256 ((__m256i *) end, _mm256_permutevar8x32_epi32 (
                                            _mm256_loadu_si256 ((const __m256i *) slots), order));
  return end + __builtin_popcount (mask);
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

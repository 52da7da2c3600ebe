/* The functions of <petri/toolkit/vectors.h> in AVX2. Only that header includes this one. */
#pragma once

#include <immintrin.h>

PETRI_VECTOR_CODE static inline guint
petri_filter_slots_with_vectors (const PetriRef *slots, PetriRefRange range)
{
  /* AVX2 compares signed numbers only, so both sides are shifted by half the range of one. */
  __m256i values = _mm256_loadu_si256 ((const __m256i *) slots);
  __m256i offsets = _mm256_sub_epi32 (values, _mm256_set1_epi32 ((int) (range.first ^ 1u << 31)));
  __m256i inside = _mm256_cmpgt_epi32 (_mm256_set1_epi32 ((int) (range.count ^ 1u << 31)), offsets);

  return (guint) _mm256_movemask_ps (_mm256_castsi256_ps (inside));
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

PETRI_VECTOR_CODE static inline PetriRef *
petri_append_values_with_vectors (PetriRef *end, const PetriRef *slots, guint mask)
{
  __m256i order =
      _mm256_srli_epi32 (_mm256_cvtepu8_epi32 (_mm_loadu_si64 (petri_filter_offsets[mask])), 2);

  _mm256_storeu_si256 ((__m256i *) end, _mm256_permutevar8x32_epi32 (
                                            _mm256_loadu_si256 ((const __m256i *) slots), order));
  return end + __builtin_popcount (mask);
}

PETRI_VECTOR_CODE static inline guint32
petri_find_nonzero_bytes_with_vectors (const guint8 *bytes)
{
  __m256i group = _mm256_loadu_si256 ((const __m256i *) bytes);
  return ~(guint32) _mm256_movemask_epi8 (_mm256_cmpeq_epi8 (group, _mm256_setzero_si256 ()));
}

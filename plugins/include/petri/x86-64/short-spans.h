/* The functions of <petri/short-spans.h> in AVX-512. Only that header includes this one.
 *
 * They are assembly so that they can be inlined into code built for any x86-64. They use k1, k2
 * and vector registers from 16 up, which leave no state that slows SSE. */
#pragma once

#include <petri/x86-64/wide-vectors.h>

/* The compiler knows those registers only in a build for AVX-512, where it uses them too. */
#ifdef __AVX512F__
#define PETRI_SHORT_CLOBBERS "memory", "k1", "k2", "xmm16", "xmm17"
#else
#define PETRI_SHORT_CLOBBERS "memory"
#endif

static gboolean petri_short_spans_are_usable;

__attribute__ ((constructor)) static void
petri_short_spans_detect (void)
{
  petri_short_spans_are_usable = petri_has_wide_vectors ();
}

static inline gboolean
petri_has_short_spans (void)
{
  return petri_short_spans_are_usable;
}

static inline guint64
petri_short_get_lanes (gsize count)
{
  guint64 lanes;

  __asm__("bzhi %1, %2, %0" : "=r"(lanes) : "r"(count), "r"(G_MAXUINT64) : "cc");
  return lanes;
}

static inline void
petri_short_move (gpointer to, gconstpointer from, gsize size)
{
  __asm__ volatile("kmovq %2, %%k1\n"
                   "vmovdqu8 (%1), %%zmm16%{%%k1%}%{z%}\n"
                   "vmovdqu8 %%zmm16, (%0)%{%%k1%}"
                   :
                   : "r"(to), "r"(from), "r"(petri_short_get_lanes (size))
                   : PETRI_SHORT_CLOBBERS);
}

static inline void
petri_short_fill (gpointer to, guint64 pattern, gsize size)
{
  __asm__ volatile("kmovq %2, %%k1\n"
                   "vpbroadcastq %1, %%zmm16\n"
                   "vmovdqu8 %%zmm16, (%0)%{%%k1%}"
                   :
                   : "r"(to), "r"(pattern), "r"(petri_short_get_lanes (size))
                   : PETRI_SHORT_CLOBBERS);
}

static inline void
petri_short_widen (guint16 *to, const guint8 *from, gsize count)
{
  __asm__ volatile("kmovq %2, %%k1\n"
                   "vmovdqu8 (%1), %%ymm16%{%%k1%}%{z%}\n"
                   "vpmovzxbw %%ymm16, %%zmm16\n"
                   "vmovdqu16 %%zmm16, (%0)%{%%k1%}"
                   :
                   : "r"(to), "r"(from), "r"(petri_short_get_lanes (count))
                   : PETRI_SHORT_CLOBBERS);
}

static inline guint32
petri_short_find_unequal (const guint8 *first, const guint8 *second, gsize count)
{
  guint32 found;

  __asm__("kmovq %3, %%k1\n"
          "vmovdqu8 (%1), %%ymm16%{%%k1%}%{z%}\n"
          "vpcmpneqb (%2), %%ymm16, %%k1%{%%k1%}\n"
          "kmovd %%k1, %0"
          : "=r"(found)
          : "r"(first), "r"(second), "r"(petri_short_get_lanes (count))
          : PETRI_SHORT_CLOBBERS);
  return found;
}

static inline guint32
petri_short_find_negative (const guint8 *bytes, gsize count)
{
  guint32 found;

  __asm__("kmovq %2, %%k1\n"
          "vmovdqu8 (%1), %%ymm16%{%%k1%}%{z%}\n"
          "vpmovb2m %%ymm16, %%k1\n"
          "kmovd %%k1, %0"
          : "=r"(found)
          : "r"(bytes), "r"(petri_short_get_lanes (count))
          : PETRI_SHORT_CLOBBERS);
  return found;
}

static inline guint32
petri_short_find_equal (gconstpointer elements, gsize size, guint16 value, gsize count)
{
  guint32 found;

  if (size == 1)
    __asm__("kmovq %3, %%k1\n"
            "vpbroadcastb %k2, %%ymm16\n"
            "vpcmpeqb (%1), %%ymm16, %%k1%{%%k1%}\n"
            "kmovd %%k1, %0"
            : "=r"(found)
            : "r"(elements), "r"(value), "r"(petri_short_get_lanes (count))
            : PETRI_SHORT_CLOBBERS);
  else
    __asm__("kmovq %3, %%k1\n"
            "vpbroadcastw %k2, %%zmm16\n"
            "vpcmpeqw (%1), %%zmm16, %%k1%{%%k1%}\n"
            "kmovd %%k1, %0"
            : "=r"(found)
            : "r"(elements), "r"(value), "r"(petri_short_get_lanes (count))
            : PETRI_SHORT_CLOBBERS);
  return found;
}

static inline guint32
petri_short_find_too_wide (guint8 *to, const guint16 *from, guint16 limit, gsize count)
{
  guint32 found;
  guint32 before;

  __asm__ volatile("kmovq %5, %%k1\n"
                   "vmovdqu16 (%3), %%zmm16%{%%k1%}%{z%}\n"
                   "vpbroadcastw %k4, %%zmm17\n"
                   "vpcmpnltuw %%zmm17, %%zmm16, %%k2\n"
                   "kmovd %%k2, %0\n"
                   "tzcnt %0, %1\n"
                   "bzhi %1, %k5, %1\n"
                   "kmovd %1, %%k1\n"
                   "vpmovwb %%zmm16, (%2)%{%%k1%}"
                   : "=&r"(found), "=&r"(before)
                   : "r"(to), "r"(from), "r"(limit), "r"(petri_short_get_lanes (count))
                   : PETRI_SHORT_CLOBBERS, "cc");
  return found;
}

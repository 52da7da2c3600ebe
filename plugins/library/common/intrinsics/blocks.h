/* Loops over arrays, in a form that the C compiler turns into vector instructions. It does not do
 * so for a loop that may stop early. So such a loop is written as a step, which works through a
 * block of constant width without stopping, and then says whether the whole block has passed. */
#pragma once

#include <petri/short-spans.h>
#include <processor.h>
#include <string.h>

#define INLINE static inline __attribute__ ((always_inline))

/* What a step works on. An element has one byte or two. */
typedef struct
{
  gconstpointer first;
  gpointer second;
  gsize sizes[2]; /* of their elements */
  guint16 values[2];
} Operands;

typedef gboolean (*Step) (Operands operands, gsize start, gsize width);

INLINE guint16
get_element (gconstpointer elements, gsize size, gsize index)
{
  return size == 1 ? ((const guint8 *) elements)[index] : ((const guint16 *) elements)[index];
}

/* The index of the first element from @start that does not pass, or @end. */
INLINE gsize
pass_blocks (Step step, Operands operands, gsize start, gsize end)
{
  gsize index = start;

  while (index + 128 <= end && step (operands, index, 128))
    index += 128;
  while (index + 32 <= end && step (operands, index, 32))
    index += 32;
  while (index + 8 <= end && step (operands, index, 8))
    index += 8;

  /* The last few are taken together with some that have passed already. */
  if (index + 8 > end && index > start && step (operands, end - 8, 8))
    return end;
  while (index < end && step (operands, index, 1))
    index++;
  return index;
}

/* A step's twin in the functions of <petri/short-spans.h>. Returns a bit for each of the @count
 * elements that does not pass. */
typedef guint32 (*ShortStep) (Operands operands, gsize start, gsize count);

/* Moves @index past those of the next few elements that pass. Returns whether more may follow. */
INLINE gboolean
pass_short_span (ShortStep step, Operands operands, gsize *index, gsize count)
{
  gsize passed = (gsize) __builtin_ctzll (step (operands, *index, count) | (guint64) 1 << count);

  *index += passed;
  return passed == PETRI_SHORT_SPAN;
}

/* As pass_blocks (), and quicker for a few elements. @start is at most @end. */
INLINE gsize
pass_spans (Step step, ShortStep short_step, Operands operands, gsize start, gsize end)
{
  gsize index = start;

  if (!petri_has_short_spans ())
    return pass_blocks (step, operands, start, end);
  while (index + 128 <= end && step (operands, index, 128))
    index += 128;
  while (pass_short_span (short_step, operands, &index, MIN (end - index, PETRI_SHORT_SPAN)))
    continue;
  return index;
}

/* Bytes are quicker to combine as words. @width is 1, or a multiple of a word. */
INLINE guint64
get_word (gconstpointer bytes, gsize start, gsize width)
{
  guint64 word = 0;

  memcpy (&word, (const guint8 *) bytes + start, MIN (width, sizeof word));
  return word;
}

INLINE gboolean
bytes_match (Operands operands, gsize start, gsize width)
{
  guint64 differences = 0;

  for (gsize i = 0; i < width; i += sizeof differences)
    differences |=
        get_word (operands.first, start + i, width) ^ get_word (operands.second, start + i, width);
  return differences == 0;
}

INLINE guint32
find_unequal_bytes (Operands operands, gsize start, gsize count)
{
  return petri_short_find_unequal ((const guint8 *) operands.first + start,
                                   (const guint8 *) operands.second + start, count);
}

/* The offset of the first byte that differs, or @size. */
INLINE gsize
find_mismatch (gconstpointer first, gconstpointer second, gsize size)
{
  /* Most differences come early. */
  guint64 differences = size >= (petri_has_short_spans () ? PETRI_SHORT_SPAN : 8)
                            ? get_word (first, 0, 8) ^ get_word (second, 0, 8)
                            : 0;

  if (differences != 0)
    return __builtin_ctzll (GUINT64_TO_LE (differences)) / 8;
  return pass_spans (bytes_match, find_unequal_bytes, (Operands){ first, (gpointer) second }, 0,
                     size);
}

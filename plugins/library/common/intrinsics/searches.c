/* Leaf functions that find a character, or a string, in the bytes of another. */
#include "blocks.h"
#include "leaves.h"

#define NOT_FOUND (-1)

/* Up to this many characters, a search is over before one in blocks has got going. */
#define SHORT_TEXT PETRI_SHORT_SPAN

/* The index of the first @character from @start, or @end. */
INLINE gsize
find_simply (const guint8 *text, gsize size, guint16 character, gsize start, gsize end)
{
  if (petri_has_short_spans () && end - start <= PETRI_SHORT_SPAN)
    return start
           + (gsize) __builtin_ctzll (
               petri_short_find_equal (text + start * size, size, character, end - start)
               | (guint64) 1 << (end - start));
  if (size == 1)
    {
      const guint8 *found = start < end ? memchr (text + start, character, end - start) : NULL;

      return found != NULL ? (gsize) (found - text) : end;
    }
  while (start < end && get_element (text, size, start) != character)
    start++;
  return start;
}

INLINE gboolean
lacks_character (Operands operands, gsize start, gsize width)
{
  guint16 hits = 0;

  for (gsize i = start; i < start + width; i++)
    hits |= -(get_element (operands.first, 2, i) == operands.values[0]);
  return hits == 0;
}

static inline gboolean
find_byte (const PetriValue *arguments, gint32 end, PetriValue *result)
{
  gint32 start = arguments[2].i;
  const guint8 *text = get_elements (arguments[0].ref, 0, end, 1);

  if (text == NULL || start < 0 || start > end || (guint32) arguments[1].i > G_MAXUINT8)
    return FALSE;

  gsize index = find_simply (text, 1, arguments[1].i, start, end);
  return give (result, index < (gsize) end ? (gint64) index : NOT_FOUND);
}

/* (text, character, start) */
LEAF (latin1_find_character)
{
  return find_byte (arguments, petri_array_get_length (arguments[0].ref), result);
}

/* These two take (text, character, start, end). */

LEAF (latin1_find_character_before)
{
  return find_byte (arguments, arguments[3].i, result);
}

PETRI_FOR_EACH_VECTOR_WIDTH static gsize
find_in_blocks (gconstpointer text, guint16 character, gsize start, gsize end)
{
  return pass_blocks (lacks_character, (Operands){ text, .values = { character } }, start, end);
}

LEAF (utf16_find_character)
{
  guint32 character = arguments[1].i;
  gint32 start = arguments[2].i;
  gint32 end = arguments[3].i;
  const guint8 *text = get_span (arguments[0].ref, 0, end, 2);

  if (text == NULL || start < 0 || start > end || character > G_MAXUINT16)
    return FALSE;

  gsize index = end - start <= SHORT_TEXT ? find_simply (text, 2, character, start, end)
                                          : find_in_blocks (text, character, start, end);
  return give (result, index < (gsize) end ? (gint64) index : NOT_FOUND);
}

/* A needle can start only where its first and last characters both match. The operands are the text
 * and, as far on as the needle's end, the text again. */
INLINE gboolean
lacks_ends (Operands operands, gsize start, gsize width)
{
  guint8 narrow_hits = 0;
  guint16 wide_hits = 0;

  for (gsize i = start; i < start + width; i++)
    if (operands.sizes[0] == 1)
      narrow_hits |= -((((const guint8 *) operands.first)[i] == (guint8) operands.values[0])
                       & (((const guint8 *) operands.second)[i] == (guint8) operands.values[1]));
    else
      wide_hits |= -((int) (get_element (operands.first, 2, i) == operands.values[0])
                     & (get_element (operands.second, 2, i) == operands.values[1]));
  return (narrow_hits | wide_hits) == 0;
}

INLINE guint32
find_ends (Operands operands, gsize start, gsize count)
{
  gsize size = operands.sizes[0];

  return petri_short_find_equal ((const guint8 *) operands.first + start * size, size,
                                 operands.values[0], count)
         & petri_short_find_equal ((const guint8 *) operands.second + start * size, size,
                                   operands.values[1], count);
}

typedef struct
{
  PetriRef bytes;
  gint32 length;
  gsize size; /* of a character */
} Text;

INLINE gboolean
find_text (Text whole, Text part, gint32 start, gboolean is_short, PetriValue *result)
{
  guint8 *text = get_span (whole.bytes, 0, whole.length, whole.size);
  const guint8 *needle = get_span (part.bytes, 0, part.length, part.size);

  if (text == NULL || needle == NULL || part.length == 0 || start < 0 || start > whole.length)
    return FALSE;

  gsize last = part.length - 1;
  gsize end = MAX (whole.length - part.length + 1, 0);
  Operands ends = { text,
                    text + last * whole.size,
                    { whole.size },
                    { get_element (needle, part.size, 0), get_element (needle, part.size, last) } };
  for (gsize index = start; index < end; index++)
    {
      gsize matched = 1;

      if (!is_short)
        index = pass_spans (lacks_ends, find_ends, ends, index, end);
      else if (petri_has_short_spans ())
        pass_short_span (find_ends, ends, &index, end - index);
      else
        index = find_simply (text, whole.size, ends.values[0], index, end);
      if (index == end)
        break;
      while (matched <= last
             && get_element (text, whole.size, index + matched)
                    == get_element (needle, part.size, matched))
        matched++;
      if (matched > last)
        return give (result, (gint64) index);
    }
  return give (result, NOT_FOUND);
}

INLINE Text
get_all (PetriRef bytes, gsize size)
{
  return (Text){ bytes, petri_array_get_length (bytes) / (gint32) size, size };
}

/* The first takes (text, its length, needle, its length, start), and the second (text, needle). */
#define TEXT_SEARCHES(name, text_size, needle_size)                                              \
  PETRI_FOR_EACH_VECTOR_WIDTH static gboolean name##_in_blocks (                                 \
      PetriRef text, gint32 length, PetriRef needle, gint32 needle_length, gint32 start,         \
      PetriValue *result)                                                                        \
  {                                                                                              \
    return find_text ((Text){ text, length, text_size },                                         \
                      (Text){ needle, needle_length, needle_size }, start, FALSE, result);       \
  }                                                                                              \
  INLINE gboolean name##_from (Text whole, Text part, gint32 start, PetriValue *result)          \
  {                                                                                              \
    return whole.length - start <= SHORT_TEXT                                                    \
               ? find_text (whole, part, start, TRUE, result)                                    \
               : name##_in_blocks (whole.bytes, whole.length, part.bytes, part.length, start,    \
                                   result);                                                      \
  }                                                                                              \
  LEAF (name)                                                                                    \
  {                                                                                              \
    return name##_from ((Text){ arguments[0].ref, arguments[1].i, text_size },                   \
                        (Text){ arguments[2].ref, arguments[3].i, needle_size }, arguments[4].i, \
                        result);                                                                 \
  }                                                                                              \
  LEAF (name##_anywhere)                                                                         \
  {                                                                                              \
    Text needle = get_all (arguments[1].ref, needle_size);                                       \
                                                                                                 \
    return needle.length == 0                                                                    \
               ? give (result, 0)                                                                \
               : name##_from (get_all (arguments[0].ref, text_size), needle, 0, result);         \
  }

TEXT_SEARCHES (find_latin1_in_latin1, 1, 1)
TEXT_SEARCHES (find_latin1_in_utf16, 2, 1)
TEXT_SEARCHES (find_utf16_in_utf16, 2, 2)

const PetriLeafMethod petri_latin1_searches[] = {
  { "indexOf", "([BII)I", latin1_find_character, TRUE },
  { "indexOf", "([BIII)I", latin1_find_character_before, TRUE },
  { "indexOf", "([BI[BII)I", find_latin1_in_latin1, TRUE },
  { "indexOf", "([B[B)I", find_latin1_in_latin1_anywhere, TRUE },
  { 0 },
};

const PetriLeafMethod petri_utf16_searches[] = {
  { "indexOfChar", "([BIII)I", utf16_find_character, TRUE },
  { "indexOf", "([BI[BII)I", find_utf16_in_utf16, TRUE },
  { "indexOf", "([B[B)I", find_utf16_in_utf16_anywhere, TRUE },
  { "indexOfLatin1", "([BI[BII)I", find_latin1_in_utf16, TRUE },
  { "indexOfLatin1", "([B[B)I", find_latin1_in_utf16_anywhere, TRUE },
  { 0 },
};

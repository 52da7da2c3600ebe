/* Leaf functions that turn characters of one byte into characters of two, and back. */
#include "blocks.h"
#include "leaves.h"

#define LATIN1_LIMIT 0x100
#define ASCII_LIMIT 0x80
#define WIDEST_BLOCK 128

/* What a compression that fails returns: how far it came or, in older libraries, zero. */
static gboolean compression_gives_index;

void
petri_utf16_conversions_prepare (PetriClass *klass)
{
  compression_gives_index = petri_class_find_method (klass, "coderFromArrayLen", "([BI)B") != NULL;
}

/* (text, start, end, target, its start) */
LEAF (get_characters)
{
  gint32 count = arguments[2].i - arguments[1].i;
  gconstpointer from = get_span (arguments[0].ref, arguments[1].i, count, 2);
  gpointer to = get_elements (arguments[3].ref, arguments[4].i, count, 2);

  if (from == NULL || to == NULL)
    return FALSE;
  petri_move_bytes (to, from, (gsize) count * 2);
  return TRUE;
}

INLINE gboolean
is_ascii (Operands operands, gsize start, gsize width)
{
  guint64 bits = 0;

  for (gsize i = 0; i < width; i += sizeof bits)
    bits |= get_word (operands.first, start + i, width);
  return (bits & G_MAXUINT64 / G_MAXUINT8 * ASCII_LIMIT) == 0;
}

INLINE guint32
find_negatives (Operands operands, gsize start, gsize count)
{
  return petri_short_find_negative ((const guint8 *) operands.first + start, count);
}

/* (text, start, count) */
VECTOR_LEAF (count_positives)
{
  Operands text = { get_elements (arguments[0].ref, arguments[1].i, arguments[2].i, 1) };

  return text.first != NULL
         && give (result, (gint64) pass_spans (is_ascii, find_negatives, text, 0, arguments[2].i));
}

LEAF (has_negatives)
{
  gint32 count = arguments[2].i;

  return count_positives (thread, arguments, result) && give (result, result->i != count);
}

/* The rest take (source, start, target, start, count). The two arrays differ. */

INLINE gboolean
widen (Operands operands, gsize start, gsize width)
{
#pragma GCC ivdep // NOLINT(clang-diagnostic-unknown-pragmas): GCC builds this
  for (gsize i = start; i < start + width; i++)
    ((guint16 *) operands.second)[i] = ((const guint8 *) operands.first)[i];
  return TRUE;
}

INLINE guint32
widen_few (Operands operands, gsize start, gsize count)
{
  petri_short_widen ((guint16 *) operands.second + start, (const guint8 *) operands.first + start,
                     count);
  return 0;
}

VECTOR_LEAF (inflate)
{
  gint32 count = arguments[4].i;
  Operands texts = { get_elements (arguments[0].ref, arguments[1].i, count, 1),
                     get_span (arguments[2].ref, arguments[3].i, count, 2) };

  if (texts.first == NULL || texts.second == NULL)
    return FALSE;
  pass_spans (widen, widen_few, texts, 0, count);
  return TRUE;
}

/* Another thread may change the source meanwhile, so each character is read once. */
INLINE gboolean
narrow (Operands operands, gsize start, gsize width)
{
  guint8 block[WIDEST_BLOCK];
  guint16 bits = 0;

  for (gsize i = 0; i < width; i++)
    {
      guint16 character = get_element (operands.first, 2, start + i);

      bits |= character;
      block[i] = (guint8) character;
    }
  if (bits >= operands.values[0])
    return FALSE;
  memcpy ((guint8 *) operands.second + start, block, width);
  return TRUE;
}

INLINE guint32
narrow_few (Operands operands, gsize start, gsize count)
{
  return petri_short_find_too_wide ((guint8 *) operands.second + start,
                                    (const guint16 *) operands.first + start, operands.values[0],
                                    count);
}

/* Gives how many characters were below @limit, and so were copied. */
INLINE gboolean
deflate (const PetriValue *arguments, guint16 limit, PetriValue *result)
{
  gint32 count = arguments[4].i;
  Operands texts = { get_span (arguments[0].ref, arguments[1].i, count, 2),
                     get_elements (arguments[2].ref, arguments[3].i, count, 1),
                     .values = { limit } };

  return texts.first != NULL && texts.second != NULL
         && give (result, (gint64) pass_spans (narrow, narrow_few, texts, 0, count));
}

VECTOR_LEAF (encode_latin1)
{
  return deflate (arguments, LATIN1_LIMIT, result);
}

VECTOR_LEAF (encode_ascii)
{
  return deflate (arguments, ASCII_LIMIT, result);
}

VECTOR_LEAF (compress)
{
  gint32 count = arguments[4].i;

  return deflate (arguments, LATIN1_LIMIT, result)
         && (result->i == count || compression_gives_index || give (result, 0));
}

const PetriLeafMethod petri_latin1_conversions[] = {
  { "inflate", "([BI[CII)V", inflate, TRUE, PETRI_TYPE_CHAR },
  { "inflate", "([BI[BII)V", inflate, TRUE, PETRI_TYPE_BYTE },
  { 0 },
};

const PetriLeafMethod petri_utf16_conversions[] = {
  { "getChars", "([BII[CI)V", get_characters, TRUE, PETRI_TYPE_CHAR },
  { "compress", "([CI[BII)I", compress, TRUE, PETRI_TYPE_BYTE },
  { "compress", "([BI[BII)I", compress, TRUE, PETRI_TYPE_BYTE },
  { 0 },
};

const PetriLeafMethod petri_coding_conversions[] = {
  { "hasNegatives", "([BII)Z", has_negatives, TRUE },
  { "countPositives", "([BII)I", count_positives, TRUE },
  { "implEncodeISOArray", "([BI[BII)I", encode_latin1, TRUE, PETRI_TYPE_BYTE },
  { "implEncodeISOArray", "([CI[BII)I", encode_latin1, TRUE, PETRI_TYPE_BYTE },
  { "implEncodeAsciiArray", "([CI[BII)I", encode_ascii, TRUE, PETRI_TYPE_BYTE },
  { 0 },
};

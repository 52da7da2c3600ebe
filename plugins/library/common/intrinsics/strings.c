/* Leaf functions for strings. A String keeps bytes that are either Latin-1 or UTF-16. */
#include "known.h"
#include "leaves.h"

#define LATIN1_LIMIT 0x100
#define ASCII_LIMIT 0x80

/* Sixteen characters, which the C compiler keeps in vector registers. */
#define BLOCK 16
typedef guint8 NarrowBlock __attribute__ ((vector_size (BLOCK), aligned (1)));
typedef guint16 WideBlock __attribute__ ((vector_size (2 * BLOCK), aligned (1)));
typedef guint64 WideBlockWords __attribute__ ((vector_size (2 * BLOCK)));

static struct
{
  guint32 value;
  guint32 coder; /* 0 for Latin-1, 1 for UTF-16 */
  guint32 hash;
} offsets;

void
petri_string_leaves_prepare (PetriClass *klass)
{
  offsets.value = petri_require_field (klass, "value")->offset;
  offsets.coder = petri_require_field (klass, "coder")->offset;
  offsets.hash = petri_require_field (klass, "hash")->offset;
}

static inline PetriRef
get_value (PetriThread *thread, PetriRef string)
{
  return petri_heap_load (thread, string, offsets.value);
}

static inline guint
get_coder (PetriRef string)
{
  return *(const guint8 *) petri_ref_get_field (string, offsets.coder);
}

LEAF (string_length)
{
  PetriRef string = arguments[0].ref;

  return give (result, petri_array_get_length (get_value (thread, string)) >> get_coder (string));
}

LEAF (string_char_at)
{
  PetriRef value = get_value (thread, arguments[0].ref);
  guint coder = get_coder (arguments[0].ref);
  guint32 index = arguments[1].i;
  gconstpointer text = petri_array_get_elements (value);

  return index < (guint32) petri_array_get_length (value) >> coder
         && give (result, coder ? ((const guint16 *) text)[index] : ((const guint8 *) text)[index]);
}

LEAF (string_equals)
{
  PetriRef self = arguments[0].ref;
  PetriRef other = arguments[1].ref;

  return give (
      result,
      self == other
          || (other != PETRI_NULL && petri_ref_get_class (other) == petri_base_classes.string
              && get_coder (self) == get_coder (other)
              && arrays_are_equal (get_value (thread, self), get_value (thread, other), 1)));
}

LEAF (string_known_hash)
{
  gint32 hash = *(const gint32 *) petri_ref_get_field (arguments[0].ref, offsets.hash);

  return hash != 0 && give (result, hash);
}

/* The rest take the arrays of bytes. */

LEAF (bytes_equal)
{
  return give (result, arrays_are_equal (arguments[0].ref, arguments[1].ref, 1));
}

LEAF (latin1_hash)
{
  const guint8 *text = petri_array_get_elements (arguments[0].ref);
  const guint8 *end = text + petri_array_get_length (arguments[0].ref);
  guint32 hash = 0;

  for (; text + 4 <= end; text += 4)
    hash = hash * (31 * 31 * 31 * 31) + (((text[0] * 31 + text[1]) * 31 + text[2]) * 31 + text[3]);
  for (; text < end; text++)
    hash = hash * 31 + *text;
  return give (result, (gint32) hash);
}

static inline gint32
compare_texts (PetriRef first, PetriRef second, guint coder)
{
  const guint8 *texts[] = { petri_array_get_elements (first), petri_array_get_elements (second) };
  gint32 sizes[] = { petri_array_get_length (first), petri_array_get_length (second) };
  gsize shared = MIN (sizes[0], sizes[1]);
  gsize offset = find_mismatch (texts[0], texts[1], shared);

  if (offset == shared)
    return (sizes[0] - sizes[1]) >> coder;
  if (coder == 0)
    return texts[0][offset] - texts[1][offset];
  return ((const guint16 *) texts[0])[offset / 2] - ((const guint16 *) texts[1])[offset / 2];
}

LEAF (latin1_compare)
{
  return give (result, compare_texts (arguments[0].ref, arguments[1].ref, 0));
}

LEAF (utf16_compare)
{
  return give (result, compare_texts (arguments[0].ref, arguments[1].ref, 1));
}

static gboolean
give_index (PetriValue *result, PetriRef array, const guint8 *found)
{
  return give (result,
               found != NULL ? found - (const guint8 *) petri_array_get_elements (array) : -1);
}

static inline gboolean
find_character (const PetriValue *arguments, gint32 end, PetriValue *result)
{
  PetriRef text = arguments[0].ref;
  gint32 start = arguments[2].i;
  const guint8 *span = start <= end ? get_span (text, start, end - start, 1) : NULL;

  return span != NULL && (guint32) arguments[1].i < LATIN1_LIMIT
         && give_index (result, text, memchr (span, arguments[1].i, end - start));
}

/* (text, character, start) */
LEAF (latin1_find_character)
{
  return find_character (arguments, petri_array_get_length (arguments[0].ref), result);
}

/* (text, character, start, end) */
LEAF (latin1_find_character_before)
{
  return find_character (arguments, arguments[3].i, result);
}

/* (text, its length, needle, its length, start) */
LEAF (latin1_find_text)
{
  gint32 count = arguments[1].i - arguments[4].i;
  const guint8 *span = get_span (arguments[0].ref, arguments[4].i, count, 1);
  const guint8 *needle = get_span (arguments[2].ref, 0, arguments[3].i, 1);

  return span != NULL && needle != NULL && arguments[3].i > 0
         && give_index (result, arguments[0].ref, memmem (span, count, needle, arguments[3].i));
}

/* (text, index) */
LEAF (utf16_get_character)
{
  const guint16 *character = get_span (arguments[0].ref, arguments[1].i, 1, 2);

  return character != NULL && give (result, *character);
}

/* (text, index, character) */
LEAF (utf16_put_character)
{
  guint16 *character = get_span (arguments[0].ref, arguments[1].i, 1, 2);

  if (character != NULL)
    *character = (guint16) arguments[2].i;
  return character != NULL;
}

/* (text, start, end, target, its start) */
LEAF (utf16_get_characters)
{
  gint32 count = arguments[2].i - arguments[1].i;
  gconstpointer from = get_span (arguments[0].ref, arguments[1].i, count, 2);
  gpointer to = get_span (arguments[3].ref, arguments[4].i, count, 2);

  if (from == NULL || to == NULL)
    return FALSE;
  memcpy (to, from, (gsize) count * 2);
  return TRUE;
}

/* (text, start, count) */
LEAF (count_positives)
{
  const guint8 *text = get_span (arguments[0].ref, arguments[1].i, arguments[2].i, 1);
  const guint64 high_bits = G_MAXUINT64 / G_MAXUINT8 * ASCII_LIMIT;
  gsize count = arguments[2].i;
  gsize index = 0;

  if (text == NULL)
    return FALSE;
  for (guint64 bits; index + sizeof bits <= count; index += sizeof bits)
    {
      memcpy (&bits, text + index, sizeof bits);
      if (bits & high_bits)
        break;
    }
  while (index < count && text[index] < ASCII_LIMIT)
    index++;
  return give (result, (gint64) index);
}

LEAF (has_negatives)
{
  gint32 count = arguments[2].i;

  return count_positives (thread, arguments, result) && give (result, result->i != count);
}

/* Conversions all take (source, start, target, start, count). */

LEAF (inflate)
{
  gint32 count = arguments[4].i;
  const guint8 *from = get_span (arguments[0].ref, arguments[1].i, count, 1);
  guint16 *to = get_span (arguments[2].ref, arguments[3].i, count, 2);
  gint32 i = 0;

  if (from == NULL || to == NULL)
    return FALSE;
  for (; i <= count - BLOCK; i += BLOCK)
    *(WideBlock *) (to + i) = __builtin_convertvector(*(const NarrowBlock *) (from + i), WideBlock);
  for (; i < count; i++)
    to[i] = from[i];
  return TRUE;
}

/* Returns how many characters were below @limit, and so were copied; -1 for a bad range. */
static gint32
deflate (const PetriValue *arguments, guint16 limit)
{
  gint32 count = arguments[4].i;
  const guint16 *from = get_span (arguments[0].ref, arguments[1].i, count, 2);
  guint8 *to = get_span (arguments[2].ref, arguments[3].i, count, 1);
  gint32 i = 0;

  if (from == NULL || to == NULL)
    return -1;
  for (; i <= count - BLOCK; i += BLOCK)
    {
      WideBlock block = *(const WideBlock *) (from + i);
      WideBlockWords excess = (WideBlockWords) (block & (guint16) -limit);

      if ((excess[0] | excess[1] | excess[2] | excess[3]) != 0)
        break;
      *(NarrowBlock *) (to + i) = __builtin_convertvector(block, NarrowBlock);
    }
  for (; i < count && from[i] < limit; i++)
    to[i] = (guint8) from[i];
  return i;
}

/* Versions of the library differ on what a failed compression returns, so that is left to it. */
LEAF (compress)
{
  gint32 count = deflate (arguments, LATIN1_LIMIT);

  return count >= 0 && count == arguments[4].i && give (result, count);
}

LEAF (encode_latin1)
{
  gint32 count = deflate (arguments, LATIN1_LIMIT);

  return count >= 0 && give (result, count);
}

LEAF (encode_ascii)
{
  gint32 count = deflate (arguments, ASCII_LIMIT);

  return count >= 0 && give (result, count);
}

const PetriLeafMethod petri_string_leaves[] = {
  { "length", "()I", string_length },
  { "charAt", "(I)C", string_char_at },
  { "equals", "(Ljava/lang/Object;)Z", string_equals },
  { "hashCode", "()I", string_known_hash },
  { 0 },
};

const PetriLeafMethod petri_latin1_leaves[] = {
  { "equals", "([B[B)Z", bytes_equal, TRUE },
  { "hashCode", "([B)I", latin1_hash, TRUE },
  { "compareTo", "([B[B)I", latin1_compare, TRUE },
  { "indexOf", "([BII)I", latin1_find_character, TRUE },
  { "indexOf", "([BIII)I", latin1_find_character_before, TRUE },
  { "indexOf", "([BI[BII)I", latin1_find_text, TRUE },
  { "inflate", "([BI[CII)V", inflate, TRUE, PETRI_TYPE_CHAR },
  { "inflate", "([BI[BII)V", inflate, TRUE, PETRI_TYPE_BYTE },
  { 0 },
};

const PetriLeafMethod petri_utf16_leaves[] = {
  { "equals", "([B[B)Z", bytes_equal, TRUE },
  { "compareTo", "([B[B)I", utf16_compare, TRUE },
  { "getChar", "([BI)C", utf16_get_character },
  { "putChar", "([BII)V", utf16_put_character, FALSE, PETRI_TYPE_BYTE },
  { "getChars", "([BII[CI)V", utf16_get_characters, TRUE, PETRI_TYPE_CHAR },
  { "compress", "([CI[BII)I", compress, TRUE, PETRI_TYPE_BYTE },
  { "compress", "([BI[BII)I", compress, TRUE, PETRI_TYPE_BYTE },
  { 0 },
};

const PetriLeafMethod petri_string_coding_leaves[] = {
  { "hasNegatives", "([BII)Z", has_negatives, TRUE },
  { "countPositives", "([BII)I", count_positives, TRUE },
  { "implEncodeISOArray", "([BI[BII)I", encode_latin1, TRUE, PETRI_TYPE_BYTE },
  { "implEncodeAsciiArray", "([CI[BII)I", encode_ascii, TRUE, PETRI_TYPE_BYTE },
  { 0 },
};

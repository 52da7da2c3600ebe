/* Leaf functions for strings. A String keeps bytes that are either Latin-1 or UTF-16. */
#include "blocks.h"
#include "known.h"
#include "leaves.h"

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

INLINE gint32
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

VECTOR_LEAF (latin1_compare)
{
  return give (result, compare_texts (arguments[0].ref, arguments[1].ref, 0));
}

VECTOR_LEAF (utf16_compare)
{
  return give (result, compare_texts (arguments[0].ref, arguments[1].ref, 1));
}

INLINE gboolean
characters_match (Operands operands, gsize start, gsize width)
{
  guint16 differences = 0;

  for (gsize i = start; i < start + width; i++)
    differences |= get_element (operands.first, 1, i) ^ get_element (operands.second, 2, i);
  return differences == 0;
}

INLINE gint32
compare_unlike_texts (PetriRef latin1, PetriRef utf16)
{
  Operands texts = { petri_array_get_elements (latin1), petri_array_get_elements (utf16) };
  gint32 lengths[] = { petri_array_get_length (latin1), petri_array_get_length (utf16) / 2 };
  gsize shared = MIN (lengths[0], lengths[1]);
  gsize index = pass_blocks (characters_match, texts, 0, shared);

  return index == shared
             ? lengths[0] - lengths[1]
             : get_element (texts.first, 1, index) - get_element (texts.second, 2, index);
}

VECTOR_LEAF (latin1_compare_with_utf16)
{
  return give (result, compare_unlike_texts (arguments[0].ref, arguments[1].ref));
}

VECTOR_LEAF (utf16_compare_with_latin1)
{
  return give (result, -compare_unlike_texts (arguments[1].ref, arguments[0].ref));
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

const PetriLeafMethod petri_string_leaves[] = {
  { "length", "()I", string_length },
  { "charAt", "(I)C", string_char_at },
  { "equals", "(Ljava/lang/Object;)Z", string_equals },
  { "hashCode", "()I", string_known_hash },
  { 0 },
};

const PetriLeafMethod petri_latin1_leaves[] = {
  { "equals", "([B[B)Z", bytes_equal, TRUE },
  { "compareTo", "([B[B)I", latin1_compare, TRUE },
  { "compareToUTF16", "([B[B)I", latin1_compare_with_utf16, TRUE },
  { 0 },
};

const PetriLeafMethod petri_utf16_leaves[] = {
  { "equals", "([B[B)Z", bytes_equal, TRUE },
  { "compareTo", "([B[B)I", utf16_compare, TRUE },
  { "compareToLatin1", "([B[B)I", utf16_compare_with_latin1, TRUE },
  { "getChar", "([BI)C", utf16_get_character },
  { "putChar", "([BII)V", utf16_put_character, FALSE, PETRI_TYPE_BYTE },
  { 0 },
};

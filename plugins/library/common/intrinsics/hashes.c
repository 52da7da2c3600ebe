/* Leaf functions for the hash codes of strings and arrays, in which each element is added to 31
 * times the hash so far. */
#include "blocks.h"
#include "leaves.h"

#define LANES 32

#define POWER_4 (31U * 31 * 31 * 31)
#define POWER_16 (POWER_4 * POWER_4 * POWER_4 * POWER_4)
#define FOUR_WEIGHTS(lowest) (lowest) * 31 * 31 * 31, (lowest) *31 * 31, (lowest) *31, (lowest)
#define SIXTEEN_WEIGHTS(lowest)                                                                  \
  FOUR_WEIGHTS ((lowest) *POWER_4 *POWER_4 *POWER_4), FOUR_WEIGHTS ((lowest) *POWER_4 *POWER_4), \
      FOUR_WEIGHTS ((lowest) *POWER_4), FOUR_WEIGHTS (lowest)

/* The powers of 31, falling to 1; then zeros. */
static const guint32 weights[LANES + LANES / 2] = { SIXTEEN_WEIGHTS (POWER_16),
                                                    SIXTEEN_WEIGHTS (1U) };

/* Each lane hashes every LANES-th element by itself, so that no multiplication waits for the last.
 * The rest are read in whole halves, even past the array's end, where their weight is zero. */
#define HASH_FUNCTION(name, type)                                                              \
  PETRI_FOR_EACH_VECTOR_WIDTH static gint32 name (const type *next, gsize count, guint32 hash) \
  {                                                                                            \
    if (count >= LANES)                                                                        \
      {                                                                                        \
        guint32 lanes[LANES] = { [LANES - 1] = hash };                                         \
                                                                                               \
        for (; count >= LANES; count -= LANES, next += LANES)                                  \
          for (guint i = 0; i < LANES; i++)                                                    \
            lanes[i] = lanes[i] * (POWER_16 * POWER_16) + next[i];                             \
        hash = 0;                                                                              \
        for (guint i = 0; i < LANES; i++)                                                      \
          hash += lanes[i] * weights[i];                                                       \
      }                                                                                        \
    hash *= weights[LANES - 1 - count];                                                        \
    for (gsize done = 0; done < count; done += LANES / 2)                                      \
      for (gsize i = 0; i < LANES / 2; i++)                                                    \
        hash += next[done + i] * weights[LANES - count + done + i];                            \
    return (gint32) hash;                                                                      \
  }

HASH_FUNCTION (hash_latin1, guint8)
HASH_FUNCTION (hash_bytes, gint8)
HASH_FUNCTION (hash_chars, guint16)
HASH_FUNCTION (hash_shorts, gint16)
HASH_FUNCTION (hash_ints, guint32)

/* Of a whole array, which has @parts elements for each that is hashed. */
#define HASH_LEAF(name, function, parts, first_hash)                                             \
  LEAF (name)                                                                                    \
  {                                                                                              \
    PetriRef array = arguments[0].ref;                                                           \
                                                                                                 \
    return give (result, array == PETRI_NULL                                                     \
                             ? 0                                                                 \
                             : function (petri_array_get_elements (array),                       \
                                         petri_array_get_length (array) / (parts), first_hash)); \
  }

HASH_LEAF (latin1_hash, hash_latin1, 1, 0)
HASH_LEAF (utf16_hash, hash_chars, 2, 0)
HASH_LEAF (byte_array_hash, hash_bytes, 1, 1)
HASH_LEAF (char_array_hash, hash_chars, 1, 1)
HASH_LEAF (short_array_hash, hash_shorts, 1, 1)
HASH_LEAF (int_array_hash, hash_ints, 1, 1)

/* As the instruction newarray numbers types. */
enum
{
  UNSIGNED_BYTES = 4,
  CHARS = 5,
  BYTES = 8,
  SHORTS = 9,
  INTS = 10,
};

/* (array, start, count, the hash so far, type) */
LEAF (range_hash)
{
  gint32 count = arguments[2].i;
  guint32 hash = arguments[3].i;
  gint32 type = arguments[4].i;
  gconstpointer span = get_span (arguments[0].ref, arguments[1].i, count,
                                 type == INTS                      ? 4
                                 : type == CHARS || type == SHORTS ? 2
                                                                   : 1);

  switch (span != NULL ? type : 0)
    {
    case UNSIGNED_BYTES:
      return give (result, hash_latin1 (span, count, hash));
    case CHARS:
      return give (result, hash_chars (span, count, hash));
    case BYTES:
      return give (result, hash_bytes (span, count, hash));
    case SHORTS:
      return give (result, hash_shorts (span, count, hash));
    case INTS:
      return give (result, hash_ints (span, count, hash));
    default:
      return FALSE;
    }
}

const PetriLeafMethod petri_latin1_hashes[] = { { "hashCode", "([B)I", latin1_hash, TRUE }, { 0 } };
const PetriLeafMethod petri_utf16_hashes[] = { { "hashCode", "([B)I", utf16_hash, TRUE }, { 0 } };

const PetriLeafMethod petri_array_hashes[] = {
  { "hashCode", "([B)I", byte_array_hash, TRUE },
  { "hashCode", "([C)I", char_array_hash, TRUE },
  { "hashCode", "([S)I", short_array_hash, TRUE },
  { "hashCode", "([I)I", int_array_hash, TRUE },
  { "vectorizedHashCode", "(Ljava/lang/Object;IIII)I", range_hash, TRUE },
  { 0 },
};

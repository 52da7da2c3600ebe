/* Leaf functions for CRC-32 and CRC-32C. In both, the lowest bit stands for the highest power. */
#include "classes.h"
#include <immintrin.h>

#define CHECKSUM_CODE __attribute__ ((target ("sse4.2,pclmul")))

#define CRC32_POLYNOMIAL 0xedb88320U
#define POLYNOMIAL_ONE 0x80000000U
#define BLOCK_SIZE ((gsize) sizeof (__m128i))
#define LANES 4

static guint32 remainders[256]; /* by byte */
static __m128i across_one_block;
static __m128i across_lanes;

/* Multiplies by x to the power @bits, modulo the polynomial. */
static guint32
shift_remainder (guint32 remainder, guint bits)
{
  while (bits-- > 0)
    remainder = remainder >> 1 ^ (remainder & 1 ? CRC32_POLYNOMIAL : 0);
  return remainder;
}

/* The factors that carry the two halves of a block @bits further along the message. */
static __m128i
get_folding_factors (guint bits)
{
  return _mm_set_epi64x ((gint64) shift_remainder (POLYNOMIAL_ONE, bits - 32) << 1,
                         (gint64) shift_remainder (POLYNOMIAL_ONE, bits + 32) << 1);
}

gboolean
petri_checksum_leaves_prepare (PetriClass *klass)
{
  for (guint byte = 0; byte < G_N_ELEMENTS (remainders); byte++)
    remainders[byte] = shift_remainder (byte, 8);
  across_one_block = get_folding_factors (8 * BLOCK_SIZE);
  across_lanes = get_folding_factors (8 * BLOCK_SIZE * LANES);
  return __builtin_cpu_supports ("sse4.2") && __builtin_cpu_supports ("pclmul");
}

static guint32
divide_bytes (guint32 remainder, const guint8 *bytes, gsize size)
{
  for (gsize i = 0; i < size; i++)
    remainder = remainder >> 8 ^ remainders[(guint8) (remainder ^ bytes[i])];
  return remainder;
}

CHECKSUM_CODE static inline __m128i
fold (__m128i earlier, __m128i factors, __m128i later)
{
  return _mm_clmulepi64_si128 (earlier, factors, 0x00)
         ^ _mm_clmulepi64_si128 (earlier, factors, 0x11) ^ later;
}

/* Folds @count blocks into one that leaves the same remainder. */
CHECKSUM_CODE static __m128i
fold_blocks (guint32 remainder, const __m128i_u *blocks, gsize count)
{
  __m128i folded = blocks[0] ^ _mm_cvtsi32_si128 ((gint32) remainder);
  gsize next = 1;

  if (count >= LANES)
    {
      __m128i lanes[LANES] = { folded, blocks[1], blocks[2], blocks[3] };

      for (next = LANES; next + LANES <= count; next += LANES)
#pragma GCC unroll 4
        for (guint i = 0; i < LANES; i++)
          lanes[i] = fold (lanes[i], across_lanes, blocks[next + i]);
      folded = lanes[0];
      for (guint i = 1; i < LANES; i++)
        folded = fold (folded, across_one_block, lanes[i]);
    }
  for (; next < count; next++)
    folded = fold (folded, across_one_block, blocks[next]);
  return folded;
}

static guint32
update_crc32 (guint32 crc, const guint8 *bytes, gsize size)
{
  guint32 remainder = ~crc;
  gsize rest = size % BLOCK_SIZE;

  if (size >= BLOCK_SIZE)
    {
      __m128i folded = fold_blocks (remainder, (gconstpointer) bytes, size / BLOCK_SIZE);

      remainder = divide_bytes (0, (const guint8 *) &folded, BLOCK_SIZE);
    }
  return ~divide_bytes (remainder, bytes + size - rest, rest);
}

CHECKSUM_CODE static guint32
update_crc32c (guint32 remainder, const guint8 *bytes, gsize size)
{
  for (; size >= sizeof (guint64); size -= sizeof (guint64), bytes += sizeof (guint64))
    {
      guint64 word;

      memcpy (&word, bytes, sizeof word);
      remainder = (guint32) _mm_crc32_u64 (remainder, word);
    }
  for (; size > 0; size--)
    remainder = _mm_crc32_u8 (remainder, *bytes++);
  return remainder;
}

/* (checksum, byte) */
LEAF (crc32_of_byte)
{
  return give (result, update_crc32 (arguments[0].i, &(guint8){ arguments[1].i }, 1));
}

/* (checksum, array, start, count) */
LEAF (crc32_of_array)
{
  const guint8 *bytes = get_span (arguments[1].ref, arguments[2].i, arguments[3].i, 1);

  return bytes != NULL && give (result, update_crc32 (arguments[0].i, bytes, arguments[3].i));
}

/* (checksum, address, start, count) */
LEAF (crc32_of_memory)
{
  return give (result,
               update_crc32 (arguments[0].i, (const guint8 *) arguments[1].j + arguments[3].i,
                             arguments[4].i));
}

/* (remainder, array, start, end) */
LEAF (crc32c_of_array)
{
  gint32 count = arguments[3].i - arguments[2].i;
  const guint8 *bytes = get_span (arguments[1].ref, arguments[2].i, count, 1);

  return bytes != NULL && give (result, update_crc32c (arguments[0].i, bytes, count));
}

/* (remainder, address, start, end) */
LEAF (crc32c_of_memory)
{
  return give (result,
               update_crc32c (arguments[0].i, (const guint8 *) arguments[1].j + arguments[3].i,
                              arguments[4].i - arguments[3].i));
}

const PetriLeafMethod petri_crc32_leaves[] = {
  { "update", "(II)I", crc32_of_byte, TRUE },
  { "updateBytes0", "(I[BII)I", crc32_of_array, TRUE },
  { "updateByteBuffer0", "(IJII)I", crc32_of_memory, TRUE },
  { 0 },
};

const PetriLeafMethod petri_crc32c_leaves[] = {
  { "updateBytes", "(I[BII)I", crc32c_of_array, TRUE },
  { "updateDirectByteBuffer", "(IJII)I", crc32c_of_memory, TRUE },
  { 0 },
};

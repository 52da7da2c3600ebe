/* Leaf functions for BigInteger. Its digits are 32 bits each, the most significant first. These
 * work on copies made of 64-bit limbs, the least significant first. */
#include "leaves.h"
#include <petri/inline-allocation.h>

#define MAX_LIMBS 256

typedef unsigned __int128 DoubleLimb;

/* Adds @digits times @factor to the @count digits at @sum, and returns the carry. Two digits go at
 * a time. */
static guint32
add_multiple (guint32 *sum, const guint32 *digits, gint32 count, guint32 factor)
{
  guint64 carry = 0;

  for (; count >= 2; count -= 2)
    {
      guint64 pair = (guint64) digits[count - 2] << 32 | digits[count - 1];
      guint64 addend = (guint64) sum[count - 2] << 32 | sum[count - 1];
      unsigned __int128 total = (unsigned __int128) pair * factor + addend + carry;

      sum[count - 1] = (guint32) total;
      sum[count - 2] = (guint32) (total >> 32);
      carry = (guint64) (total >> 64);
    }
  if (count == 1)
    {
      carry += (guint64) digits[0] * factor + sum[0];
      sum[0] = (guint32) carry;
      carry >>= 32;
    }
  return (guint32) carry;
}

/* (sum, digits, how many low digits of the sum to skip, count, factor) */
LEAF (multiply_and_add)
{
  gint32 count = arguments[3].i;
  gint32 start = petri_array_get_length (arguments[0].ref) - arguments[2].i - count;
  guint32 *sum = get_span (arguments[0].ref, start, count, sizeof (guint32));
  const guint32 *digits = get_span (arguments[1].ref, 0, count, sizeof (guint32));

  return sum != NULL && digits != NULL && arguments[0].ref != arguments[1].ref
         && give (result, add_multiple (sum, digits, count, arguments[4].i));
}

static gsize
count_limbs (gint32 digit_count)
{
  return (digit_count + 1) / 2;
}

/* Returns FALSE if @array lacks that many digits, or they are too many. */
static gboolean
read_limbs (guint64 *limbs, PetriRef array, gint32 count)
{
  const guint32 *digits = get_span (array, 0, count, sizeof (guint32));

  if (digits == NULL || count > 2 * MAX_LIMBS)
    return FALSE;
  for (; count > 0; count -= 2)
    *limbs++ = digits[count - 1] | (count > 1 ? (guint64) digits[count - 2] << 32 : 0);
  return TRUE;
}

/* Writes @count digits to @array, and makes that the result. */
static gboolean
give_limbs (PetriValue *result, PetriRef array, gint32 count, const guint64 *limbs)
{
  guint32 *digits = get_span (array, 0, count, sizeof (guint32));

  for (gint32 i = 0; digits != NULL && i < count; i++)
    digits[count - 1 - i] = (guint32) (limbs[i / 2] >> i % 2 * 32);
  return digits != NULL && give (result, array);
}

/* Returns the carry. */
static inline guint64
add_limb_multiple (guint64 *sum, const guint64 *limbs, gsize count, guint64 factor)
{
  guint64 carry = 0;

#pragma GCC unroll 4
  for (gsize i = 0; i < count; i++)
    {
      DoubleLimb total = (DoubleLimb) limbs[i] * factor + sum[i] + carry;

      sum[i] = (guint64) total;
      carry = (guint64) (total >> 64);
    }
  return carry;
}

static gboolean
multiply_into (guint64 *product, PetriRef x, gint32 x_count, PetriRef y, gint32 y_count)
{
  guint64 x_limbs[MAX_LIMBS];
  guint64 y_limbs[MAX_LIMBS];

  if (!read_limbs (x_limbs, x, x_count) || !read_limbs (y_limbs, y, y_count))
    return FALSE;

  gsize length = count_limbs (y_count);
  memset (product, 0, length * sizeof *product);
  for (gsize i = 0; i < count_limbs (x_count); i++)
    product[i + length] = add_limb_multiple (product + i, y_limbs, length, x_limbs[i]);
  return TRUE;
}

/* (x, its length, y, its length, product or null) */
LEAF (multiply)
{
  gint32 count = arguments[1].i + arguments[3].i;
  PetriRef array = arguments[4].ref;
  guint64 product[2 * MAX_LIMBS];

  if (array == PETRI_NULL && MAX (arguments[1].i, arguments[3].i) <= 2 * MAX_LIMBS)
    array = petri_try_allocate_array (thread, petri_ref_get_class (arguments[0].ref)->id, count);
  return array != PETRI_NULL
         && multiply_into (product, arguments[0].ref, arguments[1].i, arguments[2].ref,
                           arguments[3].i)
         && give_limbs (result, array, count, product);
}

/* (x, its length, product, its length) */
LEAF (square)
{
  guint64 product[2 * MAX_LIMBS];

  return multiply_into (product, arguments[0].ref, arguments[1].i, arguments[0].ref, arguments[1].i)
         && give_limbs (result, arguments[2].ref, 2 * arguments[1].i, product);
}

static gboolean
is_below (const guint64 *x, const guint64 *y, gsize length)
{
  while (length > 1 && x[length - 1] == y[length - 1])
    length--;
  return x[length - 1] < y[length - 1];
}

/* Returns the borrow. */
static guint64
subtract (guint64 *x, const guint64 *y, gsize length)
{
  guint64 borrow = 0;

  for (gsize i = 0; i < length; i++)
    {
      DoubleLimb difference = (DoubleLimb) x[i] - y[i] - borrow;

      x[i] = (guint64) difference;
      borrow = (guint64) (difference >> 64) & 1;
    }
  return borrow;
}

/* Montgomery's product: adds multiples of the modulus until the low half is zero, and keeps the
 * high half. @rest is (modulus, length, the negated inverse of its lowest limb, product). */
static gboolean
multiply_modulo (PetriRef x, PetriRef y, const PetriValue *rest, PetriValue *result)
{
  gint32 count = rest[1].i;
  guint64 product[2 * MAX_LIMBS];
  guint64 modulus[MAX_LIMBS];
  guint64 excess = 0;

  if (count <= 0 || count % 2 != 0 || !read_limbs (modulus, rest[0].ref, count)
      || !multiply_into (product, x, count, y, count))
    return FALSE;

  gsize length = count_limbs (count);
  guint64 *high = product + length;
  for (gsize i = 0; i < length; i++)
    {
      DoubleLimb total = (DoubleLimb) high[i] + excess
                         + add_limb_multiple (product + i, modulus, length, product[i] * rest[2].j);

      high[i] = (guint64) total;
      excess = (guint64) (total >> 64);
    }
  while (excess != 0 || !is_below (high, modulus, length))
    excess -= subtract (high, modulus, length);
  return give_limbs (result, rest[4].ref, count, high);
}

LEAF (montgomery_multiply)
{
  return multiply_modulo (arguments[0].ref, arguments[1].ref, arguments + 2, result);
}

LEAF (montgomery_square)
{
  return multiply_modulo (arguments[0].ref, arguments[0].ref, arguments + 1, result);
}

const PetriLeafMethod petri_big_integer_leaves[] = {
  { "implMulAdd", "([I[IIII)I", multiply_and_add, TRUE, PETRI_TYPE_INT },
  { "implMultiplyToLen", "([II[II[I)[I", multiply, TRUE, PETRI_TYPE_INT },
  { "implSquareToLen", "([II[II)[I", square, TRUE, PETRI_TYPE_INT },
  { "implMontgomeryMultiply", "([I[I[IIJ[I)[I", montgomery_multiply, TRUE, PETRI_TYPE_INT },
  { "implMontgomerySquare", "([I[IIJ[I)[I", montgomery_square, TRUE, PETRI_TYPE_INT },
  { 0 },
};

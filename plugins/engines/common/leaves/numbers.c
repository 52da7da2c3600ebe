/* Leaf functions for arithmetic. */
#include "classes.h"
#include <math.h>

#define DOUBLE_FUNCTION(name, expression) \
  LEAF (name)                             \
  {                                       \
    double x = arguments[0].d;            \
    result->d = (expression);             \
    return TRUE;                          \
  }

DOUBLE_FUNCTION (square_root, sqrt (x));
DOUBLE_FUNCTION (round_down, floor (x));
DOUBLE_FUNCTION (round_up, ceil (x));
DOUBLE_FUNCTION (round_to_even, rint (x));
DOUBLE_FUNCTION (sine, sin (x));
DOUBLE_FUNCTION (cosine, cos (x));
DOUBLE_FUNCTION (tangent, tan (x));
DOUBLE_FUNCTION (exponential, exp (x));
DOUBLE_FUNCTION (logarithm, log (x));

/* Java and C disagree when the exponent is not finite. */
LEAF (power)
{
  if (!isfinite (arguments[2].d))
    return FALSE;
  result->d = pow (arguments[0].d, arguments[2].d);
  return TRUE;
}

LEAF (fuse_doubles)
{
  result->d = fma (arguments[0].d, arguments[2].d, arguments[4].d);
  return TRUE;
}

LEAF (fuse_floats)
{
  return give (result,
               (PetriValue){ .f = fmaf (arguments[0].f, arguments[1].f, arguments[2].f) }.i);
}

LEAF (multiply_high)
{
  return give (result, (gint64) ((__int128) arguments[0].j * arguments[2].j >> 64));
}

#define BIT_FUNCTION(name, type, expression) \
  LEAF (name)                                \
  {                                          \
    type x = (type) arguments[0].j;          \
    return give (result, (expression));      \
  }

BIT_FUNCTION (int_leading_zeros, guint32, x == 0 ? 32 : __builtin_clz (x));
BIT_FUNCTION (int_trailing_zeros, guint32, x == 0 ? 32 : __builtin_ctz (x));
BIT_FUNCTION (int_bit_count, guint32, __builtin_popcount (x));
BIT_FUNCTION (int_reverse_bytes, guint32, __builtin_bswap32 (x));
BIT_FUNCTION (long_leading_zeros, guint64, x == 0 ? 64 : __builtin_clzll (x));
BIT_FUNCTION (long_trailing_zeros, guint64, x == 0 ? 64 : __builtin_ctzll (x));
BIT_FUNCTION (long_bit_count, guint64, __builtin_popcountll (x));
BIT_FUNCTION (long_reverse_bytes, guint64, (gint64) __builtin_bswap64 (x));

/* A BigInteger's digits are 32 bits each, the most significant first. */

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

/* (x, its length, y, its length, product); the method allocates a product that is missing. */
LEAF (multiply)
{
  gint32 x_count = arguments[1].i;
  gint32 y_count = arguments[3].i;
  const guint32 *x = get_span (arguments[0].ref, 0, x_count, sizeof (guint32));
  const guint32 *y = get_span (arguments[2].ref, 0, y_count, sizeof (guint32));
  guint32 *product = get_span (arguments[4].ref, 0, x_count + y_count, sizeof (guint32));

  if (x == NULL || y == NULL || product == NULL || product == x || product == y)
    return FALSE;
  memset (product + x_count, 0, y_count * sizeof (guint32));
  for (gint32 i = x_count; i-- > 0;)
    product[i] = add_multiple (product + i + 1, y, y_count, x[i]);
  return give (result, arguments[4].ref);
}

const PetriLeafMethod petri_math_leaves[] = {
  { "sqrt", "(D)D", square_root },
  { "floor", "(D)D", round_down, TRUE },
  { "ceil", "(D)D", round_up, TRUE },
  { "rint", "(D)D", round_to_even, TRUE },
  { "fma", "(DDD)D", fuse_doubles, TRUE },
  { "fma", "(FFF)F", fuse_floats, TRUE },
  { "multiplyHigh", "(JJ)J", multiply_high },
  { 0 },
};

/* Math, unlike StrictMath, may be off by a unit in the last place. */
const PetriLeafMethod petri_library_math_leaves[] = {
  { "sin", "(D)D", sine, TRUE },
  { "cos", "(D)D", cosine, TRUE },
  { "tan", "(D)D", tangent, TRUE },
  { "exp", "(D)D", exponential, TRUE },
  { "log", "(D)D", logarithm, TRUE },
  { "pow", "(DD)D", power, TRUE },
  { 0 },
};

const PetriLeafMethod petri_integer_leaves[] = {
  { "numberOfLeadingZeros", "(I)I", int_leading_zeros },
  { "numberOfTrailingZeros", "(I)I", int_trailing_zeros },
  { "bitCount", "(I)I", int_bit_count },
  { "reverseBytes", "(I)I", int_reverse_bytes },
  { 0 },
};

const PetriLeafMethod petri_long_leaves[] = {
  { "numberOfLeadingZeros", "(J)I", long_leading_zeros },
  { "numberOfTrailingZeros", "(J)I", long_trailing_zeros },
  { "bitCount", "(J)I", long_bit_count },
  { "reverseBytes", "(J)J", long_reverse_bytes },
  { 0 },
};

const PetriLeafMethod petri_big_integer_leaves[] = {
  { "implMulAdd", "([I[IIII)I", multiply_and_add, TRUE, PETRI_TYPE_INT },
  { "implMultiplyToLen", "([II[II[I)[I", multiply, TRUE, PETRI_TYPE_INT },
  { 0 },
};

/* Leaf functions for arithmetic. */
#include "leaves.h"
#include <math.h>

/* By their symbols, since <math.h> hides them from the linter's compiler. */
__float128 log10q (__float128 x) __asm__("log10f128");
__float128 powq (__float128 x, __float128 y) __asm__("powf128");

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
DOUBLE_FUNCTION (exponential, exp (x));
DOUBLE_FUNCTION (logarithm, log (x));

/* log10l () is slow. Where a power of two can be split off, what is left is so near to 1 that the
 * error of log () is under half of the result's last place. */
static double
take_decimal_logarithm (double x)
{
  const long double log10_of_2 = M_LN2l * M_LOG10El;
  int exponent;

  if (!(x > 0 && isfinite (x)) || (x >= 0.75 && x < 1.5))
    return (double) log10l (x);

  double rest = frexp (x, &exponent);
  if (rest < 0.75)
    {
      rest *= 2;
      exponent--;
    }
  return (double) (exponent * log10_of_2 + log (rest) * M_LOG10El);
}

/* StrictMath.log10 and the C library's log10 () are off by more than Math may be, so these round a
 * wider result. The second is slow, but uses no instruction whose last bit varies by processor. */
DOUBLE_FUNCTION (decimal_logarithm, take_decimal_logarithm (x));
DOUBLE_FUNCTION (portable_decimal_logarithm, (double) log10q (x));

/* From about here on, the C library reduces an angle with too few bits of pi: near a multiple of
 * pi/2 it is off by thousands of units in the last place. StrictMath takes such angles. */
#define LARGEST_ANGLE 0x1p26

#define ANGLE_FUNCTION(name, function)         \
  LEAF (name)                                  \
  {                                            \
    if (fabs (arguments[0].d) > LARGEST_ANGLE) \
      return FALSE;                            \
    result->d = function (arguments[0].d);     \
    return TRUE;                               \
  }

ANGLE_FUNCTION (sine, sin);
ANGLE_FUNCTION (cosine, cos);
ANGLE_FUNCTION (tangent, tan);

/* Java and C disagree when the exponent is not finite, or the base is a signalling NaN. */
LEAF (power)
{
  if (!isfinite (arguments[2].d) || isnan (arguments[0].d))
    return FALSE;

  double base = arguments[0].d;
  double exponent = arguments[2].d;
  if (exponent == 0.5 && base > 0)
    result->d = sqrt (base);
  else
    result->d = exponent == 2 ? base * base : pow (base, exponent);
  return TRUE;
}

/* With such an exponent and a base near 1, StrictMath is hundreds of units in the last place off.
 */
LEAF (portable_power)
{
  if (!isfinite (arguments[2].d) || fabs (arguments[2].d) <= 0x1p31)
    return FALSE;
  result->d = (double) powq (arguments[0].d, arguments[2].d);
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

const PetriLeafMethod petri_math_leaves[] = {
  { "sqrt", "(D)D", square_root },
  { "floor", "(D)D", round_down, TRUE },
  { "ceil", "(D)D", round_up, TRUE },
  { "rint", "(D)D", round_to_even, TRUE },
  { "fma", "(DDD)D", fuse_doubles, TRUE },
  { "fma", "(FFF)F", fuse_floats, TRUE },
  { "log10", "(D)D", portable_decimal_logarithm, TRUE },
  { "pow", "(DD)D", portable_power, TRUE },
  { "multiplyHigh", "(JJ)J", multiply_high },
  { 0 },
};

/* Math, unlike StrictMath, may be off by a unit in the last place. */
const PetriLeafMethod petri_library_math_leaves[] = {
  { "sin", "(D)D", sine, TRUE },      { "cos", "(D)D", cosine, TRUE },
  { "tan", "(D)D", tangent, TRUE },   { "exp", "(D)D", exponential, TRUE },
  { "log", "(D)D", logarithm, TRUE }, { "log10", "(D)D", decimal_logarithm, TRUE },
  { "pow", "(DD)D", power, TRUE },    { 0 },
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

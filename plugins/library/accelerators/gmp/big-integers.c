/* Leaf functions for BigInteger. Its digits are 32 bits each, the most significant first. GMP works
 * on copies made of 64-bit limbs, the least significant first. */
#include "intrinsics/leaves.h"

#include <gmp.h>
#include <petri/inline-allocation.h>

#define MAX_LIMBS 256

static mp_size_t
count_limbs (gint32 digit_count)
{
  return (digit_count + 1) / 2;
}

/* Returns FALSE if @array lacks that many digits, or they are none or too many. */
static gboolean
read_limbs (guint64 *limbs, PetriRef array, gint32 count)
{
  const guint32 *digits = get_span (array, 0, count, sizeof (guint32));

  if (digits == NULL || count == 0 || count > 2 * MAX_LIMBS)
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

static gboolean
multiply_into (guint64 *product, PetriRef x, gint32 x_count, PetriRef y, gint32 y_count)
{
  guint64 x_limbs[MAX_LIMBS];
  guint64 y_limbs[MAX_LIMBS];

  if (x_count < y_count)
    return multiply_into (product, y, y_count, x, x_count);
  if (!read_limbs (x_limbs, x, x_count))
    return FALSE;
  if (x == y && x_count == y_count)
    mpn_sqr (product, x_limbs, count_limbs (x_count));
  else if (read_limbs (y_limbs, y, y_count))
    mpn_mul (product, x_limbs, count_limbs (x_count), y_limbs, count_limbs (y_count));
  else
    return FALSE;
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

/* Montgomery's product: adds multiples of the modulus until the low half is zero, and keeps the
 * high half. @rest is (modulus, length, the negated inverse of its lowest limb, product). */
static gboolean
multiply_modulo (PetriRef x, PetriRef y, const PetriValue *rest, PetriValue *result)
{
  gint32 count = rest[1].i;
  guint64 product[2 * MAX_LIMBS];
  guint64 modulus[MAX_LIMBS];

  if (count % 2 != 0 || !read_limbs (modulus, rest[0].ref, count)
      || !multiply_into (product, x, count, y, count))
    return FALSE;

  /* Each limb that has become zero keeps its step's carry, to be added at the end. */
  mp_size_t length = count_limbs (count);
  guint64 *high = product + length;
  for (mp_size_t i = 0; i < length; i++)
    product[i] = mpn_addmul_1 (product + i, modulus, length, product[i] * rest[2].j);

  guint64 excess = mpn_add_n (high, high, product, length);
  while (excess != 0 || mpn_cmp (high, modulus, length) >= 0)
    excess -= mpn_sub_n (high, high, modulus, length);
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

static const PetriLeafMethod leaves[] = {
  { "implMultiplyToLen", "([II[II[I)[I", multiply, TRUE, PETRI_TYPE_INT },
  { "implSquareToLen", "([II[II)[I", square, TRUE, PETRI_TYPE_INT },
  { "implMontgomeryMultiply", "([I[I[IIJ[I)[I", montgomery_multiply, TRUE, PETRI_TYPE_INT },
  { "implMontgomerySquare", "([I[IIJ[I)[I", montgomery_square, TRUE, PETRI_TYPE_INT },
  { 0 },
};

const PetriLeafMethod *
petri_accelerator_find_leaves (PetriClass *klass)
{
  return leaves;
}

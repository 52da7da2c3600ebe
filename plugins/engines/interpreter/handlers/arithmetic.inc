/* Moves, constants, arithmetic and conversions. */

#define COMPUTE(name, result) \
  HANDLER (name)              \
  {                           \
    A = result;               \
    NEXT;                     \
  }

/* The hardware traps on the lowest number divided by -1, where Java wraps. */
#define DIVIDE(name, divisor, by_minus_one, result)               \
  HANDLER (name)                                                  \
  {                                                               \
    REQUIRE ((divisor) != 0, division_by_zero);                   \
    A = G_UNLIKELY ((divisor) == -1) ? (by_minus_one) : (result); \
    NEXT;                                                         \
  }

#define K (pc->immediate)

COMPUTE (MOVE, B);
COMPUTE (MOVE_REFERENCE, B);
COMPUTE (CONSTANT, from_long (K));
COMPUTE (CONSTANT_ROOT, from_int (read_root (thread, K)));
COMPUTE (CONSTANT_MIRROR, from_int (petri_class_objects[K]));

HANDLER (CONSTANT_WIDE)
{
  A = from_long (pc[1].constant);
  pc += 2;
  DISPATCH;
}

COMPUTE (INT_ADD, from_int (B.i + C.i));
COMPUTE (INT_SUBTRACT, from_int (B.i - C.i));
COMPUTE (INT_MULTIPLY, from_int (B.i *C.i));
DIVIDE (INT_DIVIDE, C.i, from_int (-B.i), from_int (B.i / C.i));
DIVIDE (INT_REMAINDER, C.i, from_int (0), from_int (B.i % C.i));
COMPUTE (INT_AND, from_int (B.i &C.i));
COMPUTE (INT_OR, from_int (B.i | C.i));
COMPUTE (INT_XOR, from_int (B.i ^ C.i));
COMPUTE (INT_SHIFT_LEFT, from_int ((guint32) B.i << (C.i & 31)));
COMPUTE (INT_SHIFT_RIGHT, from_int (B.i >> (C.i & 31)));
COMPUTE (INT_SHIFT_UNSIGNED, from_int ((guint32) B.i >> (C.i & 31)));
COMPUTE (INT_NEGATE, from_int (-B.i));

COMPUTE (INT_ADD_CONSTANT, from_int (B.i + K));
COMPUTE (INT_MULTIPLY_CONSTANT, from_int (B.i *K));
COMPUTE (INT_DIVIDE_CONSTANT, from_int (B.i / K));
COMPUTE (INT_REMAINDER_CONSTANT, from_int (B.i % K));
COMPUTE (INT_AND_CONSTANT, from_int (B.i &K));
COMPUTE (INT_OR_CONSTANT, from_int (B.i | K));
COMPUTE (INT_XOR_CONSTANT, from_int (B.i ^ K));
COMPUTE (INT_SHIFT_LEFT_CONSTANT, from_int ((guint32) B.i << (K & 31)));
COMPUTE (INT_SHIFT_RIGHT_CONSTANT, from_int (B.i >> (K & 31)));
COMPUTE (INT_SHIFT_UNSIGNED_CONSTANT, from_int ((guint32) B.i >> (K & 31)));

COMPUTE (LONG_ADD, from_long (B.j + C.j));
COMPUTE (LONG_SUBTRACT, from_long (B.j - C.j));
COMPUTE (LONG_MULTIPLY, from_long (B.j *C.j));
DIVIDE (LONG_DIVIDE, C.j, from_long (-B.j), from_long (B.j / C.j));
DIVIDE (LONG_REMAINDER, C.j, from_long (0), from_long (B.j % C.j));
COMPUTE (LONG_AND, from_long (B.j &C.j));
COMPUTE (LONG_OR, from_long (B.j | C.j));
COMPUTE (LONG_XOR, from_long (B.j ^ C.j));
COMPUTE (LONG_SHIFT_LEFT, from_long ((guint64) B.j << (C.i & 63)));
COMPUTE (LONG_SHIFT_RIGHT, from_long (B.j >> (C.i & 63)));
COMPUTE (LONG_SHIFT_UNSIGNED, from_long ((guint64) B.j >> (C.i & 63)));
COMPUTE (LONG_NEGATE, from_long (-B.j));
COMPUTE (LONG_COMPARE, from_int ((B.j > C.j) - (B.j < C.j)));

COMPUTE (LONG_ADD_CONSTANT, from_long (B.j + K));
COMPUTE (LONG_MULTIPLY_CONSTANT, from_long (B.j *K));
COMPUTE (LONG_DIVIDE_CONSTANT, from_long (B.j / K));
COMPUTE (LONG_REMAINDER_CONSTANT, from_long (B.j % K));
COMPUTE (LONG_AND_CONSTANT, from_long (B.j &K));
COMPUTE (LONG_OR_CONSTANT, from_long (B.j | K));
COMPUTE (LONG_XOR_CONSTANT, from_long (B.j ^ K));
COMPUTE (LONG_SHIFT_LEFT_CONSTANT, from_long ((guint64) B.j << (K & 63)));
COMPUTE (LONG_SHIFT_RIGHT_CONSTANT, from_long (B.j >> (K & 63)));
COMPUTE (LONG_SHIFT_UNSIGNED_CONSTANT, from_long ((guint64) B.j >> (K & 63)));

COMPUTE (FLOAT_ADD, from_float (B.f + C.f));
COMPUTE (FLOAT_SUBTRACT, from_float (B.f - C.f));
COMPUTE (FLOAT_MULTIPLY, from_float (B.f *C.f));
COMPUTE (FLOAT_DIVIDE, from_float (B.f / C.f));
COMPUTE (FLOAT_REMAINDER, from_float (fmodf (B.f, C.f)));
COMPUTE (FLOAT_NEGATE, from_float (-B.f));
COMPUTE (FLOAT_COMPARE_LOW, from_int ((B.f > C.f) - !(B.f >= C.f)));
COMPUTE (FLOAT_COMPARE_HIGH, from_int (!(B.f <= C.f) - (B.f < C.f)));

COMPUTE (DOUBLE_ADD, from_double (B.d + C.d));
COMPUTE (DOUBLE_SUBTRACT, from_double (B.d - C.d));
COMPUTE (DOUBLE_MULTIPLY, from_double (B.d *C.d));
COMPUTE (DOUBLE_DIVIDE, from_double (B.d / C.d));
COMPUTE (DOUBLE_REMAINDER, from_double (fmod (B.d, C.d)));
COMPUTE (DOUBLE_NEGATE, from_double (-B.d));
COMPUTE (DOUBLE_COMPARE_LOW, from_int ((B.d > C.d) - !(B.d >= C.d)));
COMPUTE (DOUBLE_COMPARE_HIGH, from_int (!(B.d <= C.d) - (B.d < C.d)));

COMPUTE (INT_TO_LONG, from_long (B.i));
COMPUTE (INT_TO_FLOAT, from_float ((float) B.i));
COMPUTE (INT_TO_DOUBLE, from_double (B.i));
COMPUTE (INT_TO_BYTE, from_int ((gint8) B.i));
COMPUTE (INT_TO_CHAR, from_int ((guint16) B.i));
COMPUTE (INT_TO_SHORT, from_int ((gint16) B.i));
COMPUTE (LONG_TO_FLOAT, from_float ((float) B.j));
COMPUTE (LONG_TO_DOUBLE, from_double ((double) B.j));
COMPUTE (FLOAT_TO_INT, from_int (petri_double_to_int (B.f)));
COMPUTE (FLOAT_TO_LONG, from_long (petri_double_to_long (B.f)));
COMPUTE (FLOAT_TO_DOUBLE, from_double (B.f));
COMPUTE (DOUBLE_TO_INT, from_int (petri_double_to_int (B.d)));
COMPUTE (DOUBLE_TO_LONG, from_long (petri_double_to_long (B.d)));
COMPUTE (DOUBLE_TO_FLOAT, from_float ((float) B.d));

SLOW_PATH (division_by_zero)
{
  SAVE_POSITION;
  petri_throw_division_by_zero (thread);
  goto unwind;
}

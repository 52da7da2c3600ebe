/* Jumps of every kind, and throwing. */

#define BRANCH(name, condition) \
  HANDLER (name)                \
  {                             \
    if (condition)              \
      JUMP (pc->immediate);     \
    NEXT;                       \
  }

#define SMALL ((gint16) pc->b)

BRANCH (IF_EQUAL, A.i == B.i);
BRANCH (IF_UNEQUAL, A.i != B.i);
BRANCH (IF_LESS, A.i < B.i);
BRANCH (IF_NOT_LESS, A.i >= B.i);
BRANCH (IF_GREATER, A.i > B.i);
BRANCH (IF_NOT_GREATER, A.i <= B.i);
BRANCH (IF_EQUAL_CONSTANT, A.i == SMALL);
BRANCH (IF_UNEQUAL_CONSTANT, A.i != SMALL);
BRANCH (IF_LESS_CONSTANT, A.i < SMALL);
BRANCH (IF_NOT_LESS_CONSTANT, A.i >= SMALL);
BRANCH (IF_GREATER_CONSTANT, A.i > SMALL);
BRANCH (IF_NOT_GREATER_CONSTANT, A.i <= SMALL);

BRANCH (IF_LONG_EQUAL, A.j == B.j);
BRANCH (IF_LONG_UNEQUAL, A.j != B.j);
BRANCH (IF_LONG_LESS, A.j < B.j);
BRANCH (IF_LONG_NOT_LESS, A.j >= B.j);
BRANCH (IF_LONG_GREATER, A.j > B.j);
BRANCH (IF_LONG_NOT_GREATER, A.j <= B.j);
BRANCH (IF_LONG_EQUAL_CONSTANT, A.j == SMALL);
BRANCH (IF_LONG_UNEQUAL_CONSTANT, A.j != SMALL);
BRANCH (IF_LONG_LESS_CONSTANT, A.j < SMALL);
BRANCH (IF_LONG_NOT_LESS_CONSTANT, A.j >= SMALL);
BRANCH (IF_LONG_GREATER_CONSTANT, A.j > SMALL);
BRANCH (IF_LONG_NOT_GREATER_CONSTANT, A.j <= SMALL);

BRANCH (IF_FLOAT_EQUAL, A.f == B.f);
BRANCH (IF_FLOAT_UNEQUAL, A.f != B.f);
BRANCH (IF_FLOAT_LESS, A.f < B.f);
BRANCH (IF_FLOAT_NOT_LESS, !(A.f < B.f));
BRANCH (IF_FLOAT_AT_MOST, A.f <= B.f);
BRANCH (IF_FLOAT_NOT_AT_MOST, !(A.f <= B.f));

BRANCH (IF_DOUBLE_EQUAL, A.d == B.d);
BRANCH (IF_DOUBLE_UNEQUAL, A.d != B.d);
BRANCH (IF_DOUBLE_LESS, A.d < B.d);
BRANCH (IF_DOUBLE_NOT_LESS, !(A.d < B.d));
BRANCH (IF_DOUBLE_AT_MOST, A.d <= B.d);
BRANCH (IF_DOUBLE_NOT_AT_MOST, !(A.d <= B.d));

BRANCH (IF_SAME, A.ref == B.ref);
BRANCH (IF_NOT_SAME, A.ref != B.ref);
BRANCH (IF_NULL, A.ref == PETRI_NULL);
BRANCH (IF_NOT_NULL, A.ref != PETRI_NULL);

HANDLER (GOTO)
{
  JUMP (pc->immediate);
}

HANDLER (INCREMENT_AND_GOTO)
{
  A = from_int (A.i + SMALL);
  JUMP (pc->immediate);
}

HANDLER (TABLE_SWITCH)
{
  JUMP (petri_switch_get_jumps (pc)[find_table_case (pc, A.i)]);
}

HANDLER (LOOKUP_SWITCH)
{
  JUMP (petri_switch_get_jumps (pc)[find_lookup_case (pc, A.i)]);
}

HANDLER (ENTER_SUBROUTINE)
{
  A = from_long ((guint64) (pc + 1 - TRANSLATION->code) << 32);
  JUMP (pc->immediate);
}

HANDLER (LEAVE_SUBROUTINE)
{
  pc = TRANSLATION->code + (A.j >> 32);
  POLL_AND_DISPATCH;
}

HANDLER (THROW)
{
  REQUIRE (A.ref != PETRI_NULL, null_pointer);
  SAVE_POSITION;
  thread->exception = A.ref;
  goto unwind;
}

/* The checks that instructions imply. Each is a guard until it has been seen to fail, and after
 * that a branch to code that throws. */
#include "builder/parser.h"
#include "builder/routines.h"
#include "ir/traps.h"
#include "runtime/convention.h"

#include <engine/frames.h>
#include <petri/loader.h>

#define HOT_THROW_PERIOD 16384

static PetriTrap
get_trap (const PetriParser *self, PetriReason reason)
{
  return (PetriTrap){ self->method, (guint16) self->bci, reason };
}

gboolean
petri_parser_may_speculate (const PetriParser *self, PetriReason reason)
{
  return petri_graph_may_speculate (self->graph, get_trap (self, reason));
}

static void
arm_trap (PetriParser *self, PetriNode *node, PetriReason reason)
{
  node->state = petri_parser_get_state_before (self);
  node->trap = get_trap (self, reason);
}

void
petri_parser_deoptimise (PetriParser *self, PetriReason reason)
{
  arm_trap (self, petri_parser_end (self, PETRI_IR_DEOPTIMISE, NULL), reason);
}

void
petri_parser_guard (PetriParser *self, PetriRelation test, PetriReason reason)
{
  test = petri_relation_simplify (self->graph, test);

  PetriAnswer answer = petri_relation_decide (test, test.a->stamp, test.b->stamp);
  if (answer == PETRI_NO)
    petri_parser_deoptimise (self, reason);
  else if (answer == PETRI_MAYBE)
    {
      PetriNode *guard = petri_parser_add (self, PETRI_IR_GUARD, PETRI_TYPE_VOID, 2, NULL);
      petri_node_set_test (guard, test);
      arm_trap (self, guard, reason);

      /* An intrinsic's guard may follow work that is left undone only when the guard fails. */
      guard->assumes_failure = reason == PETRI_REASON_INTRINSIC;
    }
}

/* Traps at every so many exceptions that this thread's checks throw. The site that is caught is
 * most likely one that throws often. */
static void
count_throw (PetriParser *self)
{
  const PetriMemoryAccess counter = { offsetof (PetriThread,
                                                engine_words[PETRI_THREAD_WORD_THROWS]),
                                      0, PETRI_TYPE_INT, PETRI_PLACE_PRIVATE };
  PetriCursor here = petri_parser_here (self);
  PetriNode *thread = petri_parser_add (self, PETRI_IR_THREAD, PETRI_TYPE_LONG, 0, NULL);
  PetriNode *count =
      petri_emit_immediate (here, PETRI_IR_ADD, petri_parser_load (self, thread, NULL, counter), 1);

  petri_parser_store (self, thread, NULL, counter, count);
  petri_parser_guard (
      self,
      (PetriRelation){ PETRI_IF_NOT_EQUAL,
                       petri_emit_immediate (here, PETRI_IR_AND, count, HOT_THROW_PERIOD - 1),
                       petri_constant_int (self->graph, 0) },
      PETRI_REASON_HOT_THROW);
}

/* As in HotSpot, an exception from a check that keeps failing has no message and no stack trace. */
static void
fail_check (PetriParser *self, const PetriRoutine *thrower, guint count,
            PetriNode *const *arguments)
{
  if (thrower->exception != NULL && self->builder->options.omits_stack_traces
      && !(self->method->marks & PETRI_MARK_TRACED)
      && petri_graph_may (self->graph, PETRI_OPTIMISE_SPECULATION))
    {
      PetriClass *klass = petri_loader_find_loaded (petri_boot_loader, thrower->exception);

      if (petri_parser_may_speculate (self, PETRI_REASON_HOT_THROW))
        count_throw (self);
      else if (klass != NULL && petri_class_is_initialised (klass))
        {
          petri_parser_throw (self, petri_parser_new_instance (self, klass));
          return;
        }
    }
  petri_parser_call_routine (self, PETRI_IR_CALL_RUNTIME, thrower, count, arguments);
  petri_parser_add_exception_edge (self);
  petri_parser_end (self, PETRI_IR_UNREACHABLE, NULL);
}

void
petri_parser_check (PetriParser *self, PetriRelation test, PetriReason reason,
                    const PetriRoutine *thrower, guint count, PetriNode *const *arguments)
{
  guint8 opcode = *petri_parser_get_instruction (self);
  gboolean is_call = opcode >= PETRI_OP_INVOKEVIRTUAL && opcode <= PETRI_OP_INVOKEDYNAMIC;

  /* What a call or an athrow has been seen to throw is seldom its check's. */
  if (petri_parser_may_speculate (self, reason)
      && (is_call || opcode == PETRI_OP_ATHROW || !petri_parser_has_seen_throw (self)))
    {
      petri_parser_guard (self, test, reason);
      return;
    }

  PetriPath passed = petri_parser_branch (self, petri_relation_negate (test), PETRI_RARELY);
  if (!self->path.is_dead)
    fail_check (self, thrower, count, arguments);
  self->path = passed;
}

PetriNode *
petri_parser_check_null (PetriParser *self, PetriNode *value)
{
  if (value->stamp.is_non_null)
    return value;
  petri_parser_check (self, petri_parser_test_non_null (self, value), PETRI_REASON_NULL_CHECK,
                      &petri_routine_throw_null_pointer, 0, NULL);
  return petri_parser_narrow_to_non_null (self, value);
}

void
petri_parser_check_index (PetriParser *self, PetriNode *array, PetriNode *index)
{
  PetriNode *length = petri_parser_get_length (self, array);

  petri_parser_check (self, (PetriRelation){ PETRI_IF_BELOW, index, length },
                      PETRI_REASON_RANGE_CHECK, &petri_routine_throw_array_index, 2,
                      (PetriNode *[]){ index, length });
}

void
petri_parser_check_length (PetriParser *self, PetriNode *length)
{
  PetriRelation test = { PETRI_IF_GREATER_OR_EQUAL, length, petri_constant_int (self->graph, 0) };

  petri_parser_check (self, test, PETRI_REASON_RANGE_CHECK, &petri_routine_throw_negative_length, 1,
                      &length);
}

void
petri_parser_check_divisor (PetriParser *self, PetriNode *divisor)
{
  PetriRelation test = { PETRI_IF_NOT_EQUAL, divisor,
                         petri_constant (self->graph, divisor->type, 0) };

  petri_parser_check (self, test, PETRI_REASON_DIVISION, &petri_routine_throw_division_by_zero, 0,
                      NULL);
}

/* A class that nothing has begun to initialise lies on a path never taken. One that is under way
 * may stay so for long, as when its initialiser holds the hot loop, so the code asks each time. */
void
petri_parser_initialise (PetriParser *self, PetriClass *klass)
{
  petri_graph_mention (self->graph, klass);
  /* Whoever called a static method has asked already. */
  if (petri_class_is_initialised (klass)
      || (klass == self->method->owner && (self->method->access & PETRI_ACC_STATIC)))
    return;
  if (klass->state != PETRI_CLASS_INITIALISING)
    {
      petri_parser_deoptimise (self, PETRI_REASON_UNRESOLVED);
      return;
    }

  PetriNode *pointer = petri_constant_pointer (self->graph, klass);
  PetriNode *state = petri_parser_load (
      self, pointer, NULL,
      (PetriMemoryAccess){ G_STRUCT_OFFSET (PetriClass, state), 0, PETRI_TYPE_BYTE,
                           .order = PETRI_ORDER_ACQUIRE_RELEASE });
  PetriNode *ready = petri_constant_int (self->graph, PETRI_CLASS_INITIALISED);
  PetriPath done =
      petri_parser_branch (self, (PetriRelation){ PETRI_IF_NOT_EQUAL, state, ready }, 0.1F);

  petri_parser_call_routine (self, PETRI_IR_CALL_RUNTIME, &petri_routine_initialise, 1, &pointer);
  petri_parser_rejoin (self, done);
}

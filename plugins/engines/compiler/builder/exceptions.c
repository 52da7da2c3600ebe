/* Exceptions: from where they are thrown, through the handlers of each inlined frame in turn. */
#include "builder/parser.h"
#include "builder/routines.h"
#include <petri/linking.h>

static gboolean
covers (const PetriExceptionHandler *handler, guint bci)
{
  return bci >= handler->start && bci < handler->end;
}

gboolean
petri_parser_has_handler (const PetriParser *self, guint bci)
{
  for (guint i = 0; i < self->code->handler_count; i++)
    if (covers (&self->code->handlers[i], bci))
      return TRUE;
  return FALSE;
}

gboolean
petri_parser_has_seen_throw (const PetriParser *self)
{
  return (self->profile != NULL && (self->profile->seen[self->bci] & PETRI_SEEN_THROW))
         || !petri_parser_may_speculate (self, PETRI_REASON_EXCEPTION);
}

PetriNode *
petri_parser_call_routine (PetriParser *self, PetriIrOp op, const PetriRoutine *routine,
                           guint count, PetriNode *const *arguments)
{
  PetriNode *call = petri_parser_add (self, op, routine->result, count, arguments);

  call->function = routine;
  if (op == PETRI_IR_CALL_RUNTIME)
    call->state = petri_parser_get_state_before (self);
  return call;
}

/* Only the interpreter may resolve a handler's class, or tell a debugger, so the exception is
 * thrown again there. */
static void
throw_in_interpreter (PetriParser *self, PetriNode *exception)
{
  PetriNode *call = petri_parser_add (self, PETRI_IR_CALL_RUNTIME, PETRI_TYPE_VOID, 1, &exception);

  call->function = &petri_routine_throw;
  call->state = petri_parser_make_state (self, self->bci, 0, PETRI_RESUME_AT);
  petri_parser_end (self, PETRI_IR_UNREACHABLE, NULL);
}

static void
try_handler (PetriParser *self, const PetriExceptionHandler *handler, PetriNode *exception)
{
  PetriPath missed = { .is_dead = TRUE };

  if (handler->class_index != 0)
    {
      PetriClass *klass =
          petri_peek_class (petri_method_get_version (self->method), handler->class_index);
      if (klass == NULL)
        {
          throw_in_interpreter (self, exception);
          return;
        }

      gboolean was_entered =
          self->profile != NULL && (self->profile->seen[handler->handler] & PETRI_SEEN_CATCH);
      missed = petri_parser_branch (self, petri_parser_test_subtype (self, exception, klass),
                                    was_entered ? 0.9F : 0.1F);
      exception = petri_parser_narrow (self, exception, petri_stamp_for_class (klass));
    }

  self->path.stack_count = 0;
  petri_parser_push (self, exception);
  petri_parser_go_to (self, handler->handler);
  self->path = missed;
}

void
petri_parser_throw (PetriParser *self, PetriNode *exception)
{
  if (petri_is_debuggable)
    return throw_in_interpreter (self, exception);
  for (guint i = 0; i < self->code->handler_count && !self->path.is_dead; i++)
    if (covers (&self->code->handlers[i], self->bci))
      try_handler (self, &self->code->handlers[i], exception);
  if (self->path.is_dead)
    return;

  PetriPath displaced = petri_parser_leave (self);
  if (self->caller == NULL)
    petri_parser_end (self, PETRI_IR_UNWIND, exception);
  else
    {
      petri_parser_throw (self->caller, exception);
      self->caller->path = displaced;
    }
}

void
petri_parser_add_exception_edge (PetriParser *self)
{
  if (!self->path.block->last->state->catches || self->path.is_dead || petri_is_debuggable)
    return;
  petri_parser_add (self, PETRI_IR_TRY, PETRI_TYPE_VOID, 0, NULL);

  float share = 0.01F;
  PetriPath normal = petri_parser_fork (self, 1 - share);
  self->path = petri_parser_fork (self, share);

  PetriNode *exception = petri_parser_add (self, PETRI_IR_CAUGHT, PETRI_TYPE_REFERENCE, 0, NULL);
  exception->stamp = petri_stamp_for_class (petri_base_classes.throwable);
  exception->stamp.is_non_null = TRUE;
  petri_parser_throw (self, exception);
  self->path = normal;
}

/* Resolves calls, and takes those that meet anything unusual. */
#include "debugging/probes.h"
#include "resolve.h"
#include <petri/linking.h>

static PetriMethod *
select_target (Resolution *self, const PetriCall *call, const PetriValue *fp)
{
  if (call->kind == PETRI_CALL_STATIC)
    return initialise (self, call->method->owner) ? call->method : NULL;

  PetriRef receiver = fp[((PetriCallInstruction *) self->instruction)->arguments[0]].ref;
  if (receiver == PETRI_NULL)
    {
      petri_throw_null_pointer (self->thread);
      return NULL;
    }

  PetriClass *klass = petri_ref_get_class (receiver);
  if (petri_call_checks_receiver (call, self->bytes[0], self->method)
      && !petri_class_is_subtype (klass, call->named_class))
    {
      petri_throw_wrong_receiver (self->thread, klass, call->named_class,
                                  self->bytes[0] == PETRI_OP_INVOKESPECIAL);
      return NULL;
    }

  if (call->kind == PETRI_CALL_DIRECT)
    return call->method;
  return petri_class_require_method (self->thread, klass, call->method,
                                     self->bytes[0] == PETRI_OP_INVOKEVIRTUAL);
}

static gboolean
has_plain_body (const PetriMethod *method)
{
  return !(method->access & (PETRI_ACC_NATIVE | PETRI_ACC_SYNCHRONIZED))
         && !(method->marks & PETRI_MARK_WATCHED) && method->linker == PETRI_LINKER_NONE;
}

static gboolean
is_empty (PetriMethod *method)
{
  return has_plain_body (method) && petri_method_get_code (method)->bytes[0] == PETRI_OP_RETURN;
}

/* If all that @method does is "return this.field", the field's index in the pool; otherwise 0. */
static guint
get_returned_field (PetriMethod *method)
{
  if (!has_plain_body (method) || method->access & PETRI_ACC_STATIC || method->argument_slots != 1)
    return 0;

  const PetriCode *code = petri_method_get_code (method);
  if (code->length != 5 || code->bytes[0] != PETRI_OP_ALOAD_0 || code->bytes[1] != PETRI_OP_GETFIELD
      || code->bytes[4] < PETRI_OP_IRETURN || code->bytes[4] > PETRI_OP_ARETURN)
    return 0;
  return petri_read_u16 (code->bytes + 2);
}

/* A guess may be left pointing at an unloaded method, and later at another in its place. */
static gboolean
outlives (const PetriClass *klass, const PetriClass *user)
{
  return klass->flags & PETRI_CLASS_PERMANENT
         || (klass->loader == user->loader && !(klass->flags & PETRI_CLASS_HIDDEN));
}

/* @operation calls @target, directly or by guess. Returns one that needs no frame, if any does. */
static PetriOperation
choose_shortcut (Resolution *self, PetriOperation operation, PetriMethod *target)
{
  static const PetriOperation getters[PETRI_OPERATION_COUNT][2] = {
    [PETRI_DO_GET_BYTE] = { PETRI_DO_CALL_BYTE_GETTER, PETRI_DO_CALL_VIRTUAL_BYTE_GETTER },
    [PETRI_DO_GET_INT] = { PETRI_DO_CALL_INT_GETTER, PETRI_DO_CALL_VIRTUAL_INT_GETTER },
    [PETRI_DO_GET_LONG] = { PETRI_DO_CALL_LONG_GETTER, PETRI_DO_CALL_VIRTUAL_LONG_GETTER },
    [PETRI_DO_GET_REFERENCE] = { PETRI_DO_CALL_REFERENCE_GETTER,
                                 PETRI_DO_CALL_VIRTUAL_REFERENCE_GETTER },
  };
  gboolean is_virtual = operation == PETRI_DO_CALL_VIRTUAL;

  if (petri_is_debuggable)
    return operation;
  if (operation == PETRI_DO_CALL_DIRECT && is_empty (target))
    return PETRI_DO_CALL_EMPTY;
  if (!is_virtual
      && petri_leaf_is_wanted (petri_method_peek_translation (target)->leaf, self->is_profiled))
    return operation == PETRI_DO_CALL_DIRECT ? PETRI_DO_CALL_DIRECT_LEAF
                                             : PETRI_DO_CALL_STATIC_LEAF;

  guint index = get_returned_field (target);
  if (index == 0 || (is_virtual && !outlives (target->owner, self->method->owner)))
    return operation;

  /* The getter resolves its own field, the first time that it runs. */
  const PetriField *field = petri_peek_field (target, index, PETRI_OP_GETFIELD);
  if (field == NULL)
    return PETRI_DO_RESOLVE;

  PetriOperation getter = getters[choose_getter (field)][is_virtual];
  if (getter == PETRI_DO_DATA || field->type != target->return_type || field->offset > G_MAXUINT16)
    return operation;
  ((PetriCallInstruction *) self->instruction)->getter.offset = (guint16) field->offset;
  return getter;
}

static PetriOperation
choose_call (Resolution *self, const PetriCall *call, PetriMethod *target)
{
  PetriCallInstruction *instruction = (PetriCallInstruction *) self->instruction;

  if (call->kind == PETRI_CALL_INTERFACE && petri_class_is_interface (call->method->owner))
    {
      instruction->method = call->method;
      instruction->head.immediate = (gint32) call->named_class->id;
      return PETRI_DO_CALL_INTERFACE;
    }
  if (call->kind == PETRI_CALL_INTERFACE
      || petri_call_checks_receiver (call, self->bytes[0], self->method))
    {
      instruction->resolved = call;
      return PETRI_DO_CALL_CHECKED;
    }

  instruction->method = target;
  if (call->kind == PETRI_CALL_VIRTUAL)
    {
      instruction->head.immediate = call->method->table_index;
      return choose_shortcut (self, PETRI_DO_CALL_VIRTUAL, target);
    }
  if (call->appendix != NULL)
    {
      instruction->head.immediate = encode_root (call->appendix);
      return PETRI_DO_CALL_WITH_APPENDIX;
    }
  return choose_shortcut (
      self, call->kind == PETRI_CALL_DIRECT ? PETRI_DO_CALL_DIRECT : PETRI_DO_CALL_STATIC, target);
}

/* Threads that race here may have selected different targets, so only the first has its way. */
static void
quicken_call (Resolution *self, const PetriCall *call, PetriMethod *target)
{
  static GMutex lock;

  g_mutex_lock (&lock);
  if (self->instruction->handler == petri_handlers[PETRI_DO_RESOLVE])
    petri_instruction_quicken (self->instruction, choose_call (self, call, target));
  g_mutex_unlock (&lock);
}

PetriTranslation *
petri_call_prepare (PetriThread *thread, PetriPosition position, const PetriRef **appendix)
{
  Resolution self = start_resolution (thread, position);
  guint hidden = petri_thread_hide_steps (thread);
  const PetriCall *call =
      petri_resolve_call (thread, self.method, petri_position_get_site (position).bci);
  PetriMethod *target = call != NULL ? select_target (&self, call, position.fp) : NULL;

  petri_thread_show_steps (thread, hidden);
  if (target == NULL)
    return NULL;
  if (petri_slot_stack_is_full (thread, position.fp))
    {
      petri_throw_stack_overflow (thread);
      return NULL;
    }

  PetriTranslation *callee = petri_method_get_translation (thread, target);
  if (callee != NULL && self.is_final)
    quicken_call (&self, call, target);
  *appendix = call->appendix;
  return callee;
}

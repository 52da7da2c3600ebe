/* An instruction is resolved when it first runs, and quickened: given a handler that does no more
 * than is needed from then on. While a class is being initialised, the instructions that use it
 * stay unresolved, since any other thread that comes to them must wait. */
#pragma once

#include "loop.h"

typedef struct
{
  PetriThread *thread;
  PetriInstruction *instruction;
  PetriMethod *method;
  gboolean is_profiled;
  const guint8 *bytes; /* of the bytecode that it came from */
  gboolean is_final;   /* it need not come here again */
} Resolution;

static inline Resolution
start_resolution (PetriThread *thread, PetriPosition position)
{
  const PetriTranslation *translation = petri_position_get_translation (position);
  PetriMethod *method = translation->method;
  const guint8 *code = petri_method_get_code (method)->bytes;

  return (Resolution){ thread,
                       position.pc,
                       method,
                       translation->profile != NULL,
                       code + petri_position_get_site (position).bci,
                       .is_final = TRUE };
}

static inline gint32
encode_root (const PetriRef *root)
{
  g_assert ((guintptr) root <= G_MAXINT32);
  return (gint32) (guintptr) root;
}

static inline gboolean
initialise (Resolution *self, PetriClass *klass)
{
  if (!petri_class_is_initialised (klass)
      && !petri_class_initialise (self->thread, klass, petri_opcodes[self->bytes[0]].mnemonic))
    return FALSE;

  /* Only the initialising thread ever runs a class's initialiser. */
  self->is_final =
      petri_class_is_initialised (klass)
      || (self->method->owner == klass && strcmp (self->method->name, "<clinit>") == 0);
  return TRUE;
}

static inline PetriOperation
choose_getter (const PetriField *field)
{
  /* Every load of a reference acquires. */
  if ((field->access & PETRI_ACC_VOLATILE) && field->type != PETRI_TYPE_REFERENCE)
    return field->type == PETRI_TYPE_INT    ? PETRI_DO_GET_VOLATILE_INT
           : field->type == PETRI_TYPE_LONG ? PETRI_DO_GET_VOLATILE_LONG
                                            : PETRI_DO_GET_VOLATILE;
  switch (field->type)
    {
    case PETRI_TYPE_REFERENCE:
      return petri_field_is_referent (field) ? PETRI_DO_GET_REFERENT : PETRI_DO_GET_REFERENCE;
    case PETRI_TYPE_BOOLEAN:
    case PETRI_TYPE_BYTE:
      return PETRI_DO_GET_BYTE;
    case PETRI_TYPE_CHAR:
      return PETRI_DO_GET_CHAR;
    case PETRI_TYPE_SHORT:
      return PETRI_DO_GET_SHORT;
    case PETRI_TYPE_INT:
    case PETRI_TYPE_FLOAT:
      return PETRI_DO_GET_INT;
    default:
      return PETRI_DO_GET_LONG;
    }
}

static inline void
petri_instruction_quicken (PetriInstruction *self, PetriOperation operation)
{
  __atomic_store_n (&self->handler, petri_handlers[operation], __ATOMIC_RELEASE);
}

/* The parts of the instructions' meaning that every engine needs, written once. */
#pragma once

#include <petri/bytecode.h>
#include <petri/constant-pool.h>
#include <petri/exceptions.h>
#include <petri/linking.h>
#include <petri/loader.h>
#include <petri/monitor.h>

/* Throwing, with HotSpot's messages. Each leaves the exception pending. */

void petri_throw_null_pointer (PetriThread *thread);
void petri_throw_division_by_zero (PetriThread *thread);
void petri_throw_array_index (PetriThread *thread, gint32 index, gint32 length);
void petri_throw_array_store (PetriThread *thread, PetriClass *value_class);
void petri_throw_class_cast (PetriThread *thread, PetriClass *from, PetriClass *to);
void petri_throw_illegal_monitor_state (PetriThread *thread);

/* For an invokeinterface, or an invokespecial, whose @receiver does not implement @interface. */
void petri_throw_wrong_receiver (PetriThread *thread, PetriClass *receiver, PetriClass *interface,
                                 gboolean is_special);

/* What @linker calls with these @arguments, selected and with its class initialised; NULL after
 * throwing. It may reach a safepoint, so @arguments must be roots. */
PetriMethod *petri_linker_find_target (PetriThread *thread, PetriMethod *linker,
                                       const PetriValue *arguments);

/* Whether @call, made by @opcode in @caller, must check that its receiver is of its named class.
 * The verifier lets any object pass for an interface, the caller's own included. */
static inline gboolean
petri_call_checks_receiver (const PetriCall *call, guint8 opcode, const PetriMethod *caller)
{
  return opcode == PETRI_OP_INVOKEINTERFACE
         || (opcode == PETRI_OP_INVOKESPECIAL && call->named_class == caller->owner
             && petri_class_is_interface (call->named_class));
}

/* An object becomes finalizable when this method returns (JLS 12.6.1). Only the interpreter runs
 * it, and callers skip it for a class that has no finalizer. */
static inline gboolean
petri_method_is_object_constructor (const PetriMethod *method)
{
  return method->owner->super == NULL && g_str_equal (method->name, "<init>");
}

/* Whether reading @field needs the barrier on_weak_read. */
gboolean petri_field_is_referent (const PetriField *field);

/* Conversions saturate, and turn NaN into zero. A float widens to a double exactly. */

static inline gint32
petri_double_to_int (double value)
{
  if (G_LIKELY (__builtin_fabs (value) < 0x1p31))
    return (gint32) value;
  return value > 0 ? G_MAXINT32 : value < 0 ? G_MININT32 : 0;
}

static inline gint64
petri_double_to_long (double value)
{
  if (G_LIKELY (__builtin_fabs (value) < 0x1p63))
    return (gint64) value;
  return value > 0 ? G_MAXINT64 : value < 0 ? G_MININT64 : 0;
}

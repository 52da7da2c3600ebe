/* The interpreter's loop, and the slow paths that it leaves to other files. */
#pragma once

#include "translation.h"
#include <petri/async-exceptions.h>
#include <petri/linking.h>
#include <petri/primitives.h>

#pragma GCC visibility push(hidden)

/* Runs from @fp and @pc, or throws the pending exception there, until control comes back to the
 * frame that C code called from. With no thread, it only sets petri_handlers. */
typedef PetriValue PetriLoop (PetriThread *thread, PetriValue *fp, PetriInstruction *pc,
                              gboolean is_throwing);

/* One source, compiled twice: for direct references that are loaded with no barrier, and for any
 * other kind. */
PetriLoop petri_loop_direct, petri_loop_general;

/* Each of these may reach a safepoint, so the position must have been saved. They fail with an
 * exception pending. */

/* Fills in an unresolved instruction that is no call, and returns the handler to run it with. */
gconstpointer petri_instruction_resolve (PetriThread *thread, PetriPosition position);

/* All that a call can need before its frame is made: resolution, initialisation, selection,
 * translation and the checks. Returns what to enter, and sets *@appendix if there is one. */
PetriTranslation *petri_call_prepare (PetriThread *thread, PetriPosition position,
                                      const PetriRef **appendix);

/* Pops frames until one has a handler for the pending exception, and moves *@top to that handler.
 * Returns FALSE, with the exception still pending, if none of the activation has. */
gboolean petri_unwind (PetriThread *thread, PetriPosition *top);

/* The steps of that. The first gives a row of the exception table, or -1. The last takes the
 * frame's own lock off it, and reports its end if it is watched. */
gint petri_method_find_handler (PetriThread *thread, PetriMethod *method, guint bci);
gboolean petri_position_catch (PetriThread *thread, PetriPosition *position);
void petri_frame_end (PetriThread *thread, PetriPosition position, PetriValue result);

/* At a poll: throws the thread's asynchronous exception, for unwinding from *@top. Returns FALSE if
 * that must wait. */
gboolean petri_position_throw_async (PetriThread *thread, PetriPosition *top);

PetriRef petri_instruction_new_multi_array (PetriThread *thread, PetriPosition position);

/* Whether the frame at @fp may make no call. */
static inline gboolean
petri_slot_stack_is_full (const PetriThread *thread, const PetriValue *fp)
{
  return (gconstpointer) fp > thread->engine_words[PETRI_THREAD_WORD_SLOT_LIMIT];
}

/* Counts a call or an iteration, and returns whether it is time to profile the method. */
static inline gboolean
petri_translation_warm_up (PetriTranslation *self)
{
  if (G_LIKELY (self->warmth++ < petri_tier->warm_count))
    return FALSE;
  if (petri_tier->may_profile ())
    return TRUE;
  self->warmth = 0;
  return FALSE;
}

/* What @call runs on an instance of @receiver; NULL or an abstract method if selection fails. */
static inline PetriMethod *
petri_call_select (const PetriCall *call, const PetriClass *receiver)
{
  if (call->kind == PETRI_CALL_DIRECT)
    return call->method;
  if (call->kind == PETRI_CALL_VIRTUAL)
    return receiver->vtable[call->method->table_index];
  return petri_class_select_method (receiver, call->method);
}

#pragma GCC visibility pop

/* Making the interpreter's frames other than by calls, and finding their references. */
#pragma once

#include "translation.h"

#pragma GCC visibility push(hidden)

/* Makes the frame that C code calls from, above all that are in use. Returns its call, whose callee
 * goes at *@callee. */
PetriPosition petri_entry_frame_push (PetriThread *thread, PetriValue **callee);

/* These run the frames above the newest entry frame: from @top, perhaps by throwing the pending
 * exception there, or from the end of @call. */
PetriValue petri_interpreter_run (PetriThread *thread, PetriPosition top, gboolean is_throwing);
PetriValue petri_interpreter_return_to (PetriThread *thread, PetriPosition call, PetriValue result);

/* Gives @func the references that are live, as PetriEngine.walk_frame_refs () does. */
void petri_position_report_references (PetriPosition position, PetriFrameRefFunc func,
                                       gpointer data);

#pragma GCC visibility pop

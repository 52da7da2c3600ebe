/* Making the interpreter's frames other than by calls, and finding their references. */
#pragma once

#include "translation.h"

#pragma GCC visibility push(hidden)

/* Makes the frame that C code calls from, above all that are in use. Returns its call, whose callee
 * goes at *@callee. */
PetriPosition petri_entry_frame_push (PetriThread *thread, PetriValue **callee);

/* Makes @frame at @fp, called from @caller. Returns its call if it is inside one, and otherwise the
 * start of its bytecode's instructions. */
PetriPosition petri_frame_rebuild (const PetriResumedFrame *frame, PetriValue *fp,
                                   PetriPosition caller);

/* Runs the frames above the newest entry frame, from the end of @call. */
PetriValue petri_interpreter_return_to (PetriThread *thread, PetriPosition call, PetriValue result);

/* Gives @func the references that are live, as PetriEngine.walk_frame_refs () does. */
void petri_position_report_references (PetriPosition position, PetriFrameRefFunc func,
                                       gpointer data);

#pragma GCC visibility pop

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

/* Those that are live and not null. */
static inline __attribute__ ((always_inline)) void
petri_position_foreach_reference (PetriPosition position,
                                  void (*func) (guint slot, PetriRef *ref, gpointer data),
                                  gpointer data)
{
  const guint64 *map = petri_position_get_reference_map (position);
  guint words = petri_translation_get_map_words (petri_position_get_translation (position));

  for (guint word = 0; word < words; word++)
    for (guint64 bits = map[word]; bits != 0; bits &= bits - 1)
      {
        guint slot = word * 64 + __builtin_ctzll (bits);

        if (position.fp[slot].ref != PETRI_NULL)
          func (slot, &position.fp[slot].ref, data);
      }
}

#pragma GCC visibility pop

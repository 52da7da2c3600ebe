/* The handles view: the objects view, with each reference drawn through the pool of handles. */
#include "views.h"

void
petri_draw_handles (PetriCanvas *canvas, const PetriSubject *subject)
{
  canvas->shows_addresses = TRUE;
  petri_draw_objects (canvas, subject);
  if (!canvas->has_handles)
    petri_canvas_remark (canvas, "%s",
                         canvas->heap->source->locate != NULL
                             ? "There are no handles here: try heap.collector = handles."
                             : "A dump has no handles.");
}

/* Walking the interpreter's frames. */
#include "frames.h"

static inline __attribute__ ((always_inline)) void
foreach_reference (PetriPosition position, void (*func) (guint slot, PetriRef *ref, gpointer data),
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

typedef struct
{
  PetriFrameRefFunc func;
  gpointer data;
  guint local_count;
} Report;

static void
report_reference (guint slot, PetriRef *ref, gpointer data)
{
  const Report *report = data;

  report->func (slot < report->local_count ? (gint) slot : -1, *ref, report->data);
}

void
petri_position_report_references (PetriPosition position, PetriFrameRefFunc func, gpointer data)
{
  foreach_reference (
      position, report_reference,
      &(Report){ func, data, petri_position_get_translation (position)->local_count });
}

static gboolean
walk (PetriActivation *self, PetriFrameFunc func, PetriFrameRefFunc ref_func, gpointer data)
{
  for (PetriPosition position = ((PetriInterpretedActivation *) self)->top;;
       position = petri_position_get_caller (position))
    {
      const PetriTranslation *translation = petri_position_get_translation (position);
      PetriMethod *method = translation->method;

      if (method == NULL)
        return TRUE;
      if (method->linker != PETRI_LINKER_NONE)
        continue;

      PetriFrame frame = petri_position_describe (position);
      if (!func (&frame, data))
        return FALSE;
      if (ref_func != NULL)
        petri_position_report_references (position, ref_func, data);
    }
}

static void
visit_reference (guint slot, PetriRef *ref, gpointer data)
{
  PetriRootVisitor *visitor = data;

  visitor->visit (visitor, ref);
}

static void
place_watermark (PetriWatermark *self, PetriFrameHeader *callee)
{
  G_STATIC_ASSERT (sizeof (PetriDiversion) <= sizeof self->diversion);
  PetriDiversion *diversion = (PetriDiversion *) self->diversion;

  *diversion = (PetriDiversion){ { .handler = PETRI_DIVERTED, .a = callee->call->a },
                                 callee->call,
                                 callee,
                                 { petri_handlers[PETRI_DO_PASS_WATERMARK] } };
  callee->call = &diversion->head;
  self->frame = callee->caller;
}

/* Returns the first frame that is left to visit. */
static PetriPosition
remove_watermark (const PetriWatermark *self)
{
  const PetriDiversion *diversion = (const PetriDiversion *) self->diversion;

  diversion->callee->call = diversion->call;
  return petri_position_get_caller ((PetriPosition){ self->frame });
}

static gboolean
visit_roots (PetriActivation *self, PetriRootVisitor *visitor, PetriWatermark *watermark)
{
  PetriPosition position = watermark != NULL && watermark->frame != NULL
                               ? remove_watermark (watermark)
                               : ((PetriInterpretedActivation *) self)->top;

  for (PetriValue *callee = NULL;; position = petri_position_get_caller (position))
    {
      const PetriMethod *method = petri_position_get_translation (position)->method;

      if (method == NULL)
        return FALSE;
      if (visitor->keep_class != NULL)
        visitor->keep_class (visitor, method->owner->id);
      foreach_reference (position, visit_reference, visitor);
      if (petri_watermark_count_frame (watermark) && callee != NULL)
        {
          place_watermark (watermark, petri_frame_get_header (callee));
          return TRUE;
        }
      callee = position.fp;
    }
}

const PetriActivationKind petri_interpreted_activation_kind = { walk, visit_roots };

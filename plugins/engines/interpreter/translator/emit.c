/* The translator's output: its units, and the jumps between them. */
#include "translator.h"

void
petri_translator_grow (PetriTranslator *self)
{
  self->unit_capacity = MAX (2 * self->unit_capacity, self->code->length + 16);
  self->units = g_renew (PetriInstruction, self->units, self->unit_capacity);
  self->sites = g_renew (PetriSite, self->sites, self->unit_capacity);
}

void
petri_translator_reach (PetriTranslator *self, guint bci, guint depth)
{
  PetriLabel *label = &self->labels[bci];

  if (label->flags & PETRI_LABEL_REACHED)
    return;
  label->flags |= PETRI_LABEL_REACHED;
  label->depth = (guint16) depth;
  self->waiting_labels++;
  if (G_UNLIKELY (self->subroutines != NULL))
    petri_subroutines_reach_block (self->subroutines, bci);
}

void
petri_translator_add_jump (PetriTranslator *self, guint unit, gsize offset, guint target,
                           const guint32 *counter)
{
  if (self->jump_count == self->jump_capacity)
    {
      self->jump_capacity = 2 * self->jump_capacity + 16;
      self->jumps = g_renew (PetriJump, self->jumps, self->jump_capacity);
    }
  self->jumps[self->jump_count++] = (PetriJump){ unit, (guint32) offset, target, counter };
}

void
petri_emit_jump (PetriTranslator *self, PetriOperation operation, guint a, guint b, guint target,
                 const guint32 *counter)
{
  petri_emit (self, operation, a, b, 0);
  petri_translator_add_jump (self, self->unit_count - 1, offsetof (PetriInstruction, immediate),
                             target, counter);
  petri_translator_reach (self, target, self->depth);
}

static gint32
get_distance (guint from_unit, guint to_unit)
{
  return (gint32) ((to_unit - from_unit) * sizeof (PetriInstruction));
}

void
petri_translator_link_jumps (PetriTranslator *self)
{
  for (guint i = 0; i < self->jump_count; i++)
    {
      const PetriJump *jump = &self->jumps[i];
      guint landing = self->labels[jump->target].unit;

      if (jump->counter != NULL)
        {
          self->bci = jump->target;
          petri_emit (self, PETRI_DO_COUNT_AND_JUMP, 0, 0, get_distance (self->unit_count, landing))
              ->cell = (guint32) (jump->counter - self->profile->cells);
          landing = self->unit_count - 1;
        }
      *(gint32 *) ((char *) &self->units[jump->unit] + jump->offset) =
          get_distance (jump->unit, landing);
    }
}

void
petri_emit_class_count (PetriTranslator *self, guint slot)
{
  if (self->profile != NULL)
    petri_emit (self, PETRI_DO_COUNT_CLASS, slot, 0,
                (gint32) self->profile->cell_indices[self->bci]);
}

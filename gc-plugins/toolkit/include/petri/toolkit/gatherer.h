/* Gathers from objects the addresses of the slots that refer into a range, with hardly a branch,
 * and hands them on in batches. A Reference's referent counts as a slot. */
#pragma once

#include <petri/toolkit/filter.h>
#include <petri/toolkit/references.h>

#define PETRI_GATHERED_LENGTH 256
#define PETRI_GATHERED_CAPACITY (PETRI_GATHERED_LENGTH + PETRI_FILTER_WIDTH)

/* Takes the slots from @first to @end, and may overwrite that list. */
typedef void (*PetriGatheredFunc) (guint64 *first, const guint64 *end, gpointer data);

/* Keep it in a local variable, and pass a constant function: the compiler then makes one loop. */
typedef struct
{
  gboolean vectors;
  const PetriHost *host;
  PetriRefRange targets;
  gpointer data;
  guint64 *slots; /* room for PETRI_GATHERED_CAPACITY */
  guint64 *top;
} PetriGatherer;

PETRI_TEMPLATE void
petri_gatherer_flush (PetriGatherer *self, PetriGatheredFunc func)
{
  func (self->slots, self->top, self->data);
  self->top = self->slots;
}

PETRI_TEMPLATE void
petri_gatherer_push (PetriGatherer *self, PetriRef *slots, guint mask, PetriGatheredFunc func)
{
  self->top = petri_push_slots (self->top, slots, mask, self->vectors);
  if (G_UNLIKELY (self->top > self->slots + PETRI_GATHERED_LENGTH))
    petri_gatherer_flush (self, func);
}

PETRI_TEMPLATE void
petri_gather_slots (PetriGatherer *self, PetriRef *slots, guint map, PetriGatheredFunc func)
{
  petri_gatherer_push (self, slots, petri_filter_slots (slots, map, self->targets, self->vectors),
                       func);
}

PETRI_TEMPLATE void
petri_gather_elements (PetriGatherer *self, PetriRef *elements, gsize count, PetriGatheredFunc func)
{
  guint mask = 0;

  for (gsize i = 0;
       (i = petri_filter_search (elements, i, count, self->targets, &mask, self->vectors)) < count;
       i += PETRI_FILTER_WIDTH)
    petri_gatherer_push (self, elements + i, mask, func);
}

/* @shape is that of @object. */
PETRI_TEMPLATE void
petri_gather_object (PetriGatherer *self, PetriObject *object, PetriShape shape,
                     PetriGatheredFunc func)
{
  PetriRef *slots = petri_object_get_slot (object, PETRI_FIELDS_OFFSET);

  petri_gather_slots (self, slots, shape.reference_map & 0xff, func);
  if (G_LIKELY (petri_shape_is_plain (shape)))
    return;

  for (guint32 map = shape.reference_map >> PETRI_FILTER_WIDTH; map != 0;
       map >>= PETRI_FILTER_WIDTH)
    petri_gather_slots (self, slots += PETRI_FILTER_WIDTH, map & 0xff, func);
  if (shape.flags & PETRI_SHAPE_HAS_FURTHER_SLOTS)
    for (const guint32 *offset =
             self->host->shapes->further_slots[petri_object_get_class_id (object)];
         *offset != 0; offset++)
      petri_gather_slots (self, petri_object_get_slot (object, *offset), 1, func);
  if (shape.flags & PETRI_SHAPE_STRENGTH_MASK)
    petri_gather_slots (self, petri_reference_get_referent (self->host, object), 1, func);
  if (shape.flags & PETRI_SHAPE_REFERENCE_ARRAY)
    petri_gather_elements (self, petri_object_get_elements (object),
                           (gsize) petri_object_get_length (object), func);
}

/* Segregated lists of holes. An entry holds the references of a hole's start and end. */
#include <petri/toolkit/holes.h>

static PetriRange
decode (guint64 entry)
{
  return (PetriRange){ petri_ref_get_address ((PetriRef) entry),
                       petri_ref_get_address ((PetriRef) (entry >> 32)) };
}

void
petri_holes_clear (PetriHoles *self)
{
  for (guint i = 0; i < PETRI_HOLE_BINS; i++)
    petri_stack_clear (&self->bins[i]);
}

void
petri_holes_reset (PetriHoles *self)
{
  for (guint i = 0; i < PETRI_HOLE_BINS; i++)
    self->bins[i].top = self->bins[i].base;
  self->bytes = 0;
}

void
petri_holes_add (PetriHoles *self, PetriRange hole)
{
  gsize size = petri_range_get_size (hole);

  if (size < self->smallest)
    return;
  petri_stack_push (&self->bins[g_bit_storage (size)], (guint64) petri_address_get_ref (hole.end)
                                                               << 32
                                                           | petri_address_get_ref (hole.start));
  __atomic_store_n (&self->bytes, self->bytes + size, __ATOMIC_RELAXED);
}

static PetriRange
remove_hole (PetriHoles *self, PetriStack *bin, guint64 *entry)
{
  PetriRange hole = decode (*entry);

  *entry = petri_stack_pop (bin);
  __atomic_store_n (&self->bytes, self->bytes - petri_range_get_size (hole), __ATOMIC_RELAXED);
  return hole;
}

PetriRange
petri_holes_take_small (PetriHoles *self, gsize size)
{
  for (guint i = g_bit_storage (size - 1) + 1; i < PETRI_HOLE_BINS; i++)
    if (!petri_stack_is_empty (&self->bins[i]))
      return remove_hole (self, &self->bins[i], self->bins[i].top - 1);
  return (PetriRange){ 0 };
}

PetriRange
petri_holes_take_large (PetriHoles *self, gsize size)
{
  for (guint i = PETRI_HOLE_BINS - 1; i > g_bit_storage (size - 1); i--)
    if (!petri_stack_is_empty (&self->bins[i]))
      return remove_hole (self, &self->bins[i], self->bins[i].top - 1);
  return (PetriRange){ 0 };
}

PetriRange
petri_holes_search (PetriHoles *self, gsize size)
{
  PetriStack *bin = &self->bins[MIN (g_bit_storage (size), PETRI_HOLE_BINS - 1)];

  for (guint64 *entry = bin->top; entry > bin->base; entry--)
    if (petri_range_get_size (decode (entry[-1])) >= size)
      return remove_hole (self, bin, entry - 1);
  return (PetriRange){ 0 };
}

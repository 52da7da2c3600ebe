/* The rare operations of a stack. */
#include <petri/toolkit/stack.h>

#define FIRST_CAPACITY 1024

void
petri_stack_grow (PetriStack *self, gsize count)
{
  gsize size = petri_stack_get_size (self);
  gsize capacity = MAX (FIRST_CAPACITY, 2 * (size + count));

  self->base = g_renew (guint64, self->base, capacity);
  self->top = self->base + size;
  self->end = self->base + capacity;
}

void
petri_stack_clear (PetriStack *self)
{
  g_free (self->base);
  *self = (PetriStack){ 0 };
}

void
petri_stack_move (PetriStack *self, PetriStack *other, gsize count)
{
  if (count == 0)
    return;
  petri_stack_reserve (other, count);
  memcpy (other->top, self->base, count * sizeof (guint64));
  other->top += count;

  /* The newest entries fill the gap, so the cost does not grow with the stack. */
  gsize moved = MIN (count, petri_stack_get_size (self) - count);
  memcpy (self->base, self->top - moved, moved * sizeof (guint64));
  self->top -= count;
}

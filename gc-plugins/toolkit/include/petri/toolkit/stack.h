/* A growing stack of words. Hot loops reserve room once, then push without a check. */
#pragma once

#include <glib.h>

typedef struct
{
  guint64 *base;
  guint64 *top;
  guint64 *end;
} PetriStack;

void petri_stack_grow (PetriStack *self, gsize count);
void petri_stack_clear (PetriStack *self);

/* Moves the @count oldest entries of @self onto @other. */
void petri_stack_move (PetriStack *self, PetriStack *other, gsize count);

static inline gsize
petri_stack_get_size (const PetriStack *self)
{
  return (gsize) (self->top - self->base);
}

static inline gboolean
petri_stack_is_empty (const PetriStack *self)
{
  return self->top == self->base;
}

static inline void
petri_stack_reserve (PetriStack *self, gsize count)
{
  if (G_UNLIKELY ((gsize) (self->end - self->top) < count))
    petri_stack_grow (self, count);
}

static inline void
petri_stack_push (PetriStack *self, guint64 entry)
{
  petri_stack_reserve (self, 1);
  *self->top++ = entry;
}

static inline guint64
petri_stack_pop (PetriStack *self)
{
  return *--self->top;
}

/* Memory for one compilation: handed out zeroed, and freed all at once. */
#pragma once

#include <glib.h>

typedef struct
{
  char *cursor;
  char *limit;
  GSList *chunks;
} PetriArena;

gpointer petri_arena_grow (PetriArena *self, gsize size);
void petri_arena_clear (PetriArena *self);

static inline gpointer
petri_arena_allocate (PetriArena *self, gsize size)
{
  size = (size + 7) & ~(gsize) 7;
  if (G_UNLIKELY (size >= (gsize) (self->limit - self->cursor)))
    return petri_arena_grow (self, size);
  self->cursor += size;
  return self->cursor - size;
}

#define petri_arena_new(arena, Type, count) \
  ((Type *) petri_arena_allocate (arena, sizeof (Type) * (gsize) (count)))

gpointer petri_arena_copy (PetriArena *self, gconstpointer source, gsize size);

/* Makes room for one more element in an array that only this function has grown, and that holds
 * @count elements now. Returns the array, which may have moved. */
gpointer petri_arena_extend (PetriArena *self, gpointer array, guint count, gsize element_size);

#define petri_arena_append(arena, array, count, element)                               \
  ((array) = petri_arena_extend (arena, array, count, sizeof (__typeof__ (*(array)))), \
   (array)[(count)++] = (element))

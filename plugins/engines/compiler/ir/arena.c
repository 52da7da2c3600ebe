/* Memory for one compilation. */
#include "ir/arena.h"

#include <string.h>

#define CHUNK_SIZE ((gsize) 32 * 1024)
#define FIRST_CAPACITY 2

gpointer
petri_arena_grow (PetriArena *self, gsize size)
{
  gboolean is_large = size > CHUNK_SIZE / 4;
  char *chunk = g_malloc0 (is_large ? size : CHUNK_SIZE);

  self->chunks = g_slist_prepend (self->chunks, chunk);
  if (!is_large)
    {
      self->cursor = chunk + size;
      self->limit = chunk + CHUNK_SIZE;
    }
  return chunk;
}

void
petri_arena_clear (PetriArena *self)
{
  g_slist_free_full (self->chunks, g_free);
  *self = (PetriArena){ 0 };
}

gpointer
petri_arena_copy (PetriArena *self, gconstpointer source, gsize size)
{
  gpointer copy = petri_arena_allocate (self, size);
  return size == 0 ? copy : memcpy (copy, source, size);
}

/* The capacity is not stored: it is the next power of two. */
gpointer
petri_arena_extend (PetriArena *self, gpointer array, guint count, gsize element_size)
{
  if (count == 0)
    return petri_arena_allocate (self, FIRST_CAPACITY * element_size);
  if (count < FIRST_CAPACITY || (count & (count - 1)) != 0)
    return array;
  return memcpy (petri_arena_allocate (self, element_size * count * 2), array,
                 element_size * count);
}

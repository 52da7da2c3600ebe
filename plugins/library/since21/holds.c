/* The lists are oldest first, so that the newest monitor is again the quickest to exit. */
#include "holds.h"
#include "common.h"

#include <petri/compound-objects.h>

static void
list_into (const PetriThread *thread, PetriRef *objects, gsize count)
{
  memcpy (objects, thread->locks, thread->lock_count * sizeof (PetriRef));
  for (const PetriMonitor *each = thread->monitors; each != NULL; each = each->next_owned)
    for (guint64 i = 0; i < each->holds; i++)
      objects[--count] = each->object;
}

PetriRef *
petri_holds_list (PetriThread *thread, gsize count)
{
  PetriRef *objects = thread->handle_top;

  for (gsize i = 0; i < count; i++)
    petri_handle_new (thread, PETRI_NULL);
  list_into (thread, objects, count);
  return objects;
}

PetriRef
petri_holds_copy (PetriThread *thread, gsize count)
{
  PetriRef array = petri_heap_new_array (thread, petri_base_classes.object_array, (gint32) count);
  g_autofree PetriRef *objects = g_new (PetriRef, count);

  list_into (thread, objects, count);
  if (array != PETRI_NULL)
    petri_heap_store_elements (thread, array, 0, objects, (gint32) count);
  return array;
}

void
petri_holds_adopt (PetriThread *thread, const PetriRef *objects, gsize count)
{
  for (gsize start = 0, end = 1; start < count; end++)
    if (end == count || objects[end] != objects[start])
      {
        petri_monitor_adopt (thread, objects[start], end - start);
        start = end;
      }
}

void
petri_holds_adopt_array (PetriThread *thread, PetriRef array)
{
  gint32 count = petri_array_get_length (array);
  g_autofree PetriRef *objects = g_new (PetriRef, count);

  for (gint32 i = 0; i < count; i++)
    objects[i] = petri_array_load (thread, array, i);
  petri_holds_adopt (thread, objects, count);
}

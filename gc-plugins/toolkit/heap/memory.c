/* Filling and walking ranges of the heap. */
#include <petri/toolkit/memory.h>

#define LARGEST_FILLER (1024 * PETRI_MB)

void
petri_range_fill (PetriRange range)
{
  for (char *start = range.start; start < range.end; start += LARGEST_FILLER)
    petri_write_filler (start, MIN ((gsize) (range.end - start), LARGEST_FILLER));
}

void
petri_range_walk (PetriRange range, const PetriShapeTable *shapes, PetriObjectFunc func,
                  gpointer data)
{
  for (char *address = range.start; address < range.end;)
    {
      PetriObject *object = (PetriObject *) address;
      gsize size = petri_object_get_size (shapes, object);

      /* What has no size is no object. The heap checker must get to see it, to say so. */
      if (!petri_object_is_filler (object) || size == 0)
        func (petri_object_get_direct_ref (object), object, data);
      if (size == 0)
        return;
      address += size;
    }
}

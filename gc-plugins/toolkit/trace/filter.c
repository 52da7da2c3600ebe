/* The table behind petri_push_slots (). */
#include <petri/toolkit/filter.h>

guint8 petri_filter_offsets[1 << PETRI_FILTER_WIDTH][PETRI_FILTER_WIDTH];

__attribute__ ((constructor)) static void
fill_offsets (void)
{
  for (guint mask = 0; mask < G_N_ELEMENTS (petri_filter_offsets); mask++)
    {
      guint8 *offset = petri_filter_offsets[mask];

      for (guint slot = PETRI_FILTER_WIDTH; slot-- > 0;)
        if (mask >> slot & 1)
          *offset++ = (guint8) (slot * sizeof (PetriRef));
    }
}

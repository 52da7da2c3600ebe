/* The dynamic number of workers: whether helpers make a trace faster.
 *
 * Sharing needs atomic operations and moves memory between caches, and on some machines and heaps
 * that costs more than a few helpers give. So the way that has lately been slower gets only short
 * trials. */
#pragma once

#include <glib.h>

/* Starts zeroed, with a trial of helpers. */
typedef struct
{
  gboolean works_alone;
  gint64 time; /* spent and done in the present period */
  guint64 bytes;
  double last_speed; /* of the period before, which went the other way */
  double advantage;  /* the logarithm of the speed with helpers over the speed alone, averaged */
  guint periods;
} PetriStaffing;

/* Counts @bytes of work that took @time in the present way, and changes ways when a period is over.
 */
void petri_staffing_record (PetriStaffing *self, guint64 bytes, gint64 time);

/* When to ask the system for the pages that the next young collection will copy into.
 *
 * A page's first touch can cost more than copying into it, and should not fall in a pause. So
 * allocating threads touch the pages while the second half of eden fills. A program that never gets
 * that far never pays for them. */
#pragma once

#include <glib.h>

/* The share of those pages that should be backed when @used of eden's @capacity is. */
static inline double
petri_backing_get_progress (gsize used, gsize capacity)
{
  return 2 * used > capacity ? 2 * (double) used / (double) MAX (capacity, 1) - 1 : 0;
}

/* The share of eden that is taken to survive until that has been measured. It is the worst case
 * only if the user has asked for the memory, by giving heap.initial-size. */
static inline double
petri_backing_guess_survival (gboolean has_chosen_size)
{
  return has_chosen_size ? 1 : 0.25;
}

/* When a young object has survived long enough to be promoted. */
#pragma once

#include <petri/toolkit/copier.h>

/* After a young collection by @copier: reports why objects were promoted, and sets the copier's
 * next threshold by the dynamic age rule, for survivor room of @survivor_capacity bytes. */
void petri_review_tenuring (PetriCopier *copier, gsize survivor_capacity);

/* The threshold to start with: heap.max-tenuring-threshold. */
guint petri_get_max_tenuring_threshold (const PetriHost *host);

/* After petri_review_tenuring (): overrules it, and reports the threshold that will be used. */
void petri_set_tenuring_threshold (PetriCopier *copier, guint threshold);

/* heap.adaptive-tenuring: whether a collector may promote sooner than HotSpot's rule does. */
gboolean petri_tenuring_is_adaptive (const PetriHost *host);

/* How many of the survivors of each age have lately died before the next collection. Starts zeroed.
 */
typedef struct
{
  guint64 waiting[PETRI_MAX_AGE + 1]; /* bytes, since the last collection */
  double waited[PETRI_MAX_AGE + 1];   /* decaying sums */
  double died[PETRI_MAX_AGE + 1];
  guint collections;
} PetriMortality;

/* After petri_review_tenuring (), for a collector that adapts: lowers the threshold to the age past
 * which objects seldom die, since copying those again would be in vain. It does nothing
 * unless tenuring is adaptive. */
void petri_adapt_tenuring (PetriMortality *self, PetriCopier *copier);

/* After a full collection, which has taken the survivors away. */
static inline void
petri_mortality_forget_survivors (PetriMortality *self)
{
  memset (self->waiting, 0, sizeof self->waiting);
}

/* An equivalence test: two one-sided tests against the ends of the margin. */
#include "equivalence.h"

#include <math.h>

/* One comparison that differs makes the verdict, so that test allows for their number. All must
 * agree for the opposite verdict, so there more comparisons only make an error rarer. */
PetriAgreement
petri_equivalence_judge (const PetriProduct *change, double margin, guint comparisons)
{
  PetriEstimate alone = petri_product_estimate (change, 1);
  PetriEstimate among_all = petri_product_estimate (change, comparisons);
  double most = 1 + margin, least = 1 / most;

  if (among_all.low > most || among_all.high < least)
    return PETRI_DIFFERS;
  return alone.low >= least && alone.high <= most ? PETRI_AGREES : PETRI_UNDECIDED;
}

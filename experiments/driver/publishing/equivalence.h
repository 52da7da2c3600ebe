/* Whether a figure that was measured again is the same for practical purposes. */
#pragma once

#include "reporting/statistics.h"

typedef enum
{
  PETRI_AGREES,
  PETRI_UNDECIDED,
  PETRI_DIFFERS,
} PetriAgreement;

/* @change is the new figure over the published one, and is one of so many @comparisons. It agrees
 * if it surely lies within a factor of 1 + @margin of 1, and differs if it surely lies outside. */
PetriAgreement petri_equivalence_judge (const PetriProduct *change, double margin,
                                        guint comparisons);

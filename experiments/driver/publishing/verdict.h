/* Judges whether a repeated experiment agrees with the published one. */
#pragma once

#include "equivalence.h"
#include "reporting/summary.h"

/* Prints its findings, then a line that starts "identical" or "consistent" if they agree,
 * "inconclusive" or "different". Timed figures may change by the share @margin. */
PetriAgreement petri_verdict_print (const PetriSummary *published, const PetriSummary *repeated,
                                    gboolean is_same_vm, double margin);

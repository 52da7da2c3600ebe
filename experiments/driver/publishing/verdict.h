/* Judges whether a repeated experiment agrees with the published one. */
#pragma once

#include "reporting/summary.h"

/* Prints what differs, then a line that starts "identical", "consistent" or "different". Returns
 * FALSE for the last. Counts must be equal only if the runs had the same VM. */
gboolean petri_verdict_print (const PetriSummary *published, const PetriSummary *repeated,
                              gboolean is_same_vm);

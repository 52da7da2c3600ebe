/* experiment.precision: more runs, for the combinations whose intervals are still too wide. */
#pragma once

#include "running/session.h"

/* Performs the planned runs, and then any that precision asks for and the budget allows. Says what
 * the user should know before trusting the results. Ends with them gathered. */
gboolean petri_session_conduct (PetriSession *self, GError **error);

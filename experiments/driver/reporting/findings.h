/* What an experiment found, in a few sentences. */
#pragma once

#include "layout.h"

/* The sentences, as strings. There are none if the runs are too few to tell a difference from
 * noise.
 */
GPtrArray *petri_findings_state (const PetriLayout *layout);

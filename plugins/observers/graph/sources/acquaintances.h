/* The objects that pictures of the running VM have shown, so that each keeps its number and the
 * next picture can say which have moved or died. Stopping the world guards all of this.
 *
 * A picture may be drawn and then dropped, so what it learns is provisional until it is settled. */
#pragma once

#include "model/heap-graph.h"

/* Begins a picture, and adds to @deaths the label of each object that has died since the last. */
void petri_acquaintances_review (GPtrArray *deaths);

gboolean petri_acquaintances_include (PetriRef ref);

/* Fills in the id and .moved_from. An object of a @kind such as "Demo$Node" goes by that and its
 * id, unless it has a @name. Unless the VM @may_follow it, it is not remembered. */
void petri_acquaintances_meet (PetriRef ref, const char *kind, const char *name,
                               gboolean may_follow, PetriPlacement *placement);

/* Ends the picture. Call it before the world resumes. */
void petri_acquaintances_settle (gboolean is_shown);

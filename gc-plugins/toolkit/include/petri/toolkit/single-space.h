/* What the collectors that mark one contiguous space on one thread have in common. */
#pragma once

#include <petri/toolkit/compactor.h>
#include <petri/toolkit/plan.h>
#include <petri/toolkit/space.h>

/* A collector's own structure starts with this. */
typedef struct
{
  PetriPlan plan;
  PetriSpace space;
  PetriGang *gang;
  PetriMarker marker;
  gsize spare_addresses; /* set before init (), to have the marker cover more after the space */
  gboolean commits_on_demand; /* likewise, to commit the space only up to its limit */
} PetriSingleSpace;

/* Reserves the heap, and fills in the collector's names, get_usage () and walk (). The allocator
 * draws on @source, which may be &self->space.source. On failure there is nothing to clear. */
gboolean petri_single_space_init (PetriSingleSpace *self, const PetriHost *host, const char *title,
                                  PetriRangeSource *source, GError **error);
void petri_single_space_clear (PetriSingleSpace *self);

/* Sizes the space for @live bytes and @needed more at its top. Returns whether those fit. */
gboolean petri_single_space_resize (PetriSingleSpace *self, gsize live, gsize needed);

/* Slides the marked objects to the bottom of the space. The marks stay. */
void petri_single_space_slide (PetriSingleSpace *self, PetriCompactor *compactor,
                               PetriPause *pause);

/* Ends a collection that marked within @objects and left no dead object behind. */
void petri_single_space_unmark (PetriSingleSpace *self, PetriRange objects);

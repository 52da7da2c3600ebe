/* When a young object has survived long enough to be promoted. */
#pragma once

#include <petri/toolkit/copier.h>

/* After a young collection by @copier: reports why objects were promoted, and sets the copier's
 * next threshold by the dynamic age rule, for survivor room of @survivor_capacity bytes. */
void petri_review_tenuring (PetriCopier *copier, gsize survivor_capacity);

/* The threshold to start with: heap.max-tenuring-threshold. */
guint petri_get_max_tenuring_threshold (const PetriHost *host);

#pragma once

#include <engine/segments.h>

#pragma GCC visibility push(hidden)

/* Publishes PetriContinuations. */
void petri_continuations_start (void);

extern const PetriSegmentKind petri_interpreted_segments;

#pragma GCC visibility pop

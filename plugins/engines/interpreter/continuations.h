#pragma once

#include <engine/segments.h>

#pragma GCC visibility push(hidden)

/* Publishes PetriContinuations. */
void petri_continuations_start (void);

/* Whether @self stands for the frames that a running continuation has yet to take back. */
gboolean petri_activation_is_saved (const PetriActivation *self);

extern const PetriSegmentKind petri_interpreted_segments;

#pragma GCC visibility pop

/* Compiled frames in the segments of a continuation. */
#pragma once

#include "runtime/stubs.h"

#include <engine/segments.h>

extern const PetriSegmentKind petri_compiled_segments;

/* The C side of PetriStubs.thaw. */
PetriReturnSlot petri_callout_thaw (PetriThread *thread, PetriCallout *callout);

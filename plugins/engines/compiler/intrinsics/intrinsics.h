/* Intrinsics: methods of the class library that the compiler knows, and builds from nodes or from
 * calls to C. A case that one does not cover deoptimises, and so runs the real method. */
#pragma once

#include "builder/parser.h"

/* For PetriBuildOptions. */
gboolean petri_intrinsic_exists (const PetriMethod *method);
gboolean petri_intrinsic_apply (PetriParser *parser, PetriInvocation call);

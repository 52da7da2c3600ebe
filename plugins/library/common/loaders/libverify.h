/* The JDK's verifier for class files that have no stack maps. */
#pragma once

#include <petri/verifier.h>

extern const PetriInferringVerifier petri_libverify;

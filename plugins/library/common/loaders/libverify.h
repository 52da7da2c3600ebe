/* The JDK's verifier for class files that have no stack maps. */
#pragma once

#include <petri/inferring-verifier.h>

extern const PetriInferringVerifier petri_libverify;

/* Continuations, for any engine that is built on the interpreter. */
#pragma once

/* Publishes the table of <petri/continuations.h>. */
__attribute__ ((visibility ("hidden"))) void petri_continuations_start (void);

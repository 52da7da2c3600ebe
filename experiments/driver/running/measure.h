/* Performs one run and works out its row. */
#pragma once

#include "experiment.h"
#include "results.h"

/* The command line of a run. It names this machine's folders, so it is left out of archives. */
#define PETRI_COMMAND_FILE "command.txt"

/* Runs @cell in the empty @folder. A run that fails is a row with that status; an error means that
 * there is no result, as after Ctrl-C or on a full disk. The row has no labels, number or id. */
PetriRow *petri_measure (const PetriCell *cell, const char *folder, GError **error);

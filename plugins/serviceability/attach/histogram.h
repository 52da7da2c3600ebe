/* The table that jmap -histo prints. */
#pragma once

#include <petri/thread.h>

/* Stops the world to count the objects of each class: all of them, or those that roots reach. */
void petri_histogram_append (GString *text, PetriThread *thread, gboolean has_garbage);

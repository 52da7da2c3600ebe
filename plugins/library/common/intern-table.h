/* Looking into the table of interned strings. java-strings.h has the ways to add to it. */
#pragma once

#include <petri/thread.h>

/* Returns how many entries the table has room for. @visit must not intern or reach a safepoint. */
gsize petri_interned_strings_foreach (PetriThread *thread,
                                      void (*visit) (PetriRef string, gpointer data),
                                      gpointer data);

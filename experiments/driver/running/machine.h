/* The machine that this process runs on. */
#pragma once

#include <petri/config.h>

/* In a run's folder: the [hardware] that did it. */
#define PETRI_MACHINE_FILE "machine.ini"

char *petri_machine_get_processor (void);

/* Those that this process may use. */
guint petri_machine_count_processors (void);

/* Adds the section [hardware]. */
void petri_machine_describe (PetriConfig *config);

/* How long, since the system started, the processors that this process may use have been running
 * any program, or been lent to another virtual machine. Linux counts this in ticks of 10 ms. */
double petri_machine_get_busy_ms (void);

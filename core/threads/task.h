/* What the files of the scheduler and the clock share. */
#pragma once

#include <petri/scheduler-plugin.h>

#define PETRI_NANOSECONDS_PER_SECOND G_GINT64_CONSTANT (1000000000)

/* The deadline of a wait whose timeout is out of the clock's reach. It never comes. */
#define PETRI_LAST_DEADLINE (PETRI_FOREVER - 1)

/* NULL unless the run is deterministic. */
extern const PetriScheduler *petri_scheduler;

gboolean petri_scheduler_start (GError **error);
void petri_clock_start (void);

/* A thread that the VM did not start takes turns between these two. */
void petri_scheduler_adopt_thread (void);
void petri_scheduler_release_thread (void);

/* The threads that help with a pause. The calling thread is worker 0 and never waits for a helper
 * to wake up: one that comes too late finds the job closed and goes back to sleep. */
#pragma once

#include <petri/host.h>

/* A job that ends within this many nanoseconds is over before a helper could wake. */
#define PETRI_RECRUITING_DELAY 60000

typedef struct PetriGang PetriGang;
typedef void (*PetriGangFunc) (gpointer data, guint worker);

/* A gang of @size workers. Its threads start when they are first needed. */
PetriGang *petri_gang_new (const PetriHost *host, guint size);
void petri_gang_free (PetriGang *self);
guint petri_gang_get_size (const PetriGang *self);

/* Runs @func as worker 0, and returns when it and every helper that joined have finished. A helper
 * joins only after petri_gang_recruit (), and may join again after it has left. */
void petri_gang_run (PetriGang *self, PetriGangFunc func, gpointer data);

/* Calls @func with the parts 0, 1, 2 and so on, each once, until it returns FALSE for one that lies
 * past the end. Helpers join if that takes long. */
typedef gboolean (*PetriPartFunc) (gpointer data, guint worker, guint part);
void petri_gang_foreach (PetriGang *self, PetriPartFunc func, gpointer data);

/* From within a job: wakes more helpers, if any sleep. It is cheap to call often. */
void petri_gang_recruit (PetriGang *self);

/* How many helpers are in the job now. */
guint petri_gang_count_helpers (const PetriGang *self);

/* Whether worker 0 is still in the job. */
gboolean petri_gang_is_open (const PetriGang *self);

/* Counts of the processor's and the kernel's events, through perf_event_open (). */
#pragma once

#include <glib.h>

#define PETRI_MAX_PERF_EVENTS 8

/* A run inherits the Nth event as the descriptor with this number plus N. */
#define PETRI_FIRST_PERF_DESCRIPTOR 200

/* @origin is for the message. */
gboolean petri_perf_events_check (char **names, const char *origin, GError **error);

/* Counts in user mode, in each program that this process starts from now on, with its threads and
 * children. Returns a descriptor, or -1 if the machine lacks the event or forbids it. */
int petri_perf_event_open (const char *name);

/* NAN for -1, and for an event that had to take turns on a counter with others. */
double petri_perf_event_read (int descriptor);

/* "perf_cache_misses" for "cache-misses", followed by @suffix. */
char *petri_perf_event_name_column (const char *name, const char *suffix);

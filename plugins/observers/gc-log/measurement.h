/* What gc.jsonl records so that an experiment can measure a part of a run exactly. */
#pragma once

#include <petri/events.h>

/* @end is the length that the stream has once the line is printed. */
typedef void (*PetriMarkFunc) (const PetriEvent *event, gint64 end, guint pause_count);

/* Calls @func, with petri_log_lock held, for each printed line that matches gc-log.mark. */
gboolean petri_marks_start (const PetriObserverHost *host, PetriMarkFunc func, GError **error);

/* For each of gc-log.perf-events, keeps the counter perf_NAME_paused. */
gboolean petri_perf_events_start (const PetriObserverHost *host, GError **error);

/* From now on, remembers when the world was stopped. */
void petri_stalls_start (const PetriObserverHost *host);

/* The part of the stall in @event that lies outside pauses. Needs petri_log_lock. */
gint64 petri_stall_get_duration (const PetriEvent *event);

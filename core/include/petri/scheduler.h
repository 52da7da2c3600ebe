/* Tasks, waiting and time. Every thread of the VM waits, wakes and reads the clock through here,
 * so that a deterministic run can give them turns by a seeded schedule, on a virtual clock.
 *
 * A section that neither waits nor reaches a safepoint may use a plain GMutex instead. Nobody
 * holds such a mutex while the world is stopped, or when the turn passes. */
#pragma once

#include <petri/host.h>

gboolean petri_scheduler_is_deterministic (void);

/* Starts an operating-system thread. @stack_size 0 is the default. Returns NULL, with errno set,
 * when it cannot. Each task is joined or detached once. */
PetriTask *petri_task_spawn (const char *name, gsize stack_size, PetriTaskFunc func, gpointer data);
void petri_task_join (PetriTask *task);
void petri_task_detach (PetriTask *task);

/* As in PetriHost. A Java thread uses petri_thread_wait () instead, to let pauses happen. */
void petri_scheduler_wait (const guint32 *word, guint32 expected, gint64 deadline);
void petri_scheduler_wake (const guint32 *word, guint count);
void petri_scheduler_yield (void);
void petri_scheduler_count_work (gsize bytes);

/* In a deterministic run, for a task whose system call would block: gives up the turn until a
 * counted point, at which to try again. While only such tasks remain, time passes at real speed. */
void petri_scheduler_await_outside (void);

/* Nanoseconds since the VM started; virtual in a deterministic run. */
gint64 petri_clock_now (void);

/* Nanoseconds since 1970 at which petri_clock_now () was zero; fixed in a deterministic run. */
gint64 petri_clock_get_epoch (void);

/* Nanoseconds since 1970, following changes to the system's time. */
gint64 petri_clock_get_date (void);

/* The time @nanoseconds from now, or one that never comes; but not PETRI_FOREVER. */
gint64 petri_clock_get_deadline (gint64 nanoseconds);

/* The processors that the program and the collector may count on. */
guint petri_scheduler_get_processor_count (void);

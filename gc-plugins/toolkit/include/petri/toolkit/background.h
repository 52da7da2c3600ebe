/* A collector's own thread, which works in short steps while the program runs.
 *
 * A step and a pause never overlap, so the two share the collector's state with no further lock,
 * and a pause can abandon a concurrent cycle just by changing that state. */
#pragma once

#include <petri/host.h>

typedef enum
{
  PETRI_STEP_MORE,    /* call again */
  PETRI_STEP_IDLE,    /* nothing to do until a pause says so, or until .wake_time */
  PETRI_STEP_BLOCKED, /* call unblock (), and then again */
} PetriStepResult;

typedef struct PetriBackground PetriBackground;
struct PetriBackground
{
  /* Some tens of microseconds of work. */
  PetriStepResult (*step) (gpointer collector);

  /* Stops the world or shakes hands, which a step must not. Pauses may come before and during it.
   */
  void (*unblock) (gpointer collector);

  gpointer collector;
  const PetriHost *host;
  gint64 wake_time; /* PETRI_FOREVER unless the step that returns IDLE sets it */

  PetriTask *task;
  guint32 signals;
  gboolean is_stepping;
  gboolean is_suspended;
  gboolean is_quitting;

  const char *phase_name;
  const char *next_phase_name;
  gint64 phase_start;
  gboolean is_held;
  gboolean has_started;
};

/* Waits for the present step to end. Every pause that touches the cycle's state starts with it. */
void petri_background_suspend (PetriBackground *self);

/* With the world stopped, perhaps by an observer: waits for the present step to end, and keeps the
 * next from starting until the world resumes. */
void petri_background_hold (PetriBackground *self);

/* Lets steps go on. The thread is started, or woken, only if it @has_work. Running Java threads may
 * call it too. */
void petri_background_resume (PetriBackground *self, gboolean has_work);

/* Whether a pause is waiting for the present step to end. */
static inline gboolean
petri_background_is_awaited (const PetriBackground *self)
{
  return __atomic_load_n (&self->is_suspended, __ATOMIC_RELAXED)
         || __atomic_load_n (&self->is_held, __ATOMIC_RELAXED);
}

/* Ends the thread. */
void petri_background_clear (PetriBackground *self);

/* Reports the end of the present concurrent phase, if any. The next step begins @name, or none. */
void petri_background_enter_phase (PetriBackground *self, const char *name);

/* Report a cycle, so that its phases and pauses share a number. @name may be NULL. */
static inline void
petri_background_begin_cycle (PetriBackground *self, const char *name)
{
  self->host->report (&(PetriReport){ .kind = PETRI_REPORT_CYCLE_BEGIN, .name = name });
}

static inline void
petri_background_end_cycle (PetriBackground *self, const char *name)
{
  self->host->report (&(PetriReport){ .kind = PETRI_REPORT_CYCLE_END, .name = name });
}

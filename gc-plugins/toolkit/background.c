/* The thread of a concurrent collector. It raises is_stepping and then reads is_suspended; a pause
 * does the same the other way round, so at least one of them gives way. */
#include <petri/toolkit/background.h>

static PetriStepResult
try_step (PetriBackground *self)
{
  PetriStepResult result = PETRI_STEP_IDLE;

  self->wake_time = PETRI_FOREVER;
  __atomic_store_n (&self->is_stepping, TRUE, __ATOMIC_SEQ_CST);
  if (!__atomic_load_n (&self->is_suspended, __ATOMIC_SEQ_CST))
    result = self->step (self->collector);
  __atomic_store_n (&self->is_stepping, FALSE, __ATOMIC_RELEASE);
  return result;
}

static void
run (gpointer data)
{
  PetriBackground *self = data;

  for (;;)
    {
      guint32 seen = __atomic_load_n (&self->signals, __ATOMIC_SEQ_CST);
      if (g_atomic_int_get (&self->is_quitting))
        return;

      PetriStepResult result = try_step (self);
      if (result == PETRI_STEP_BLOCKED)
        self->unblock (self->collector);
      else if (result == PETRI_STEP_IDLE)
        self->host->wait (&self->signals, seen, self->wake_time);
    }
}

static void
wake (PetriBackground *self)
{
  __atomic_add_fetch (&self->signals, 1, __ATOMIC_SEQ_CST);
  self->host->wake (&self->signals, 1);
}

void
petri_background_suspend (PetriBackground *self)
{
  __atomic_store_n (&self->is_suspended, TRUE, __ATOMIC_SEQ_CST);
  while (__atomic_load_n (&self->is_stepping, __ATOMIC_SEQ_CST))
    self->host->yield ();
}

void
petri_background_resume (PetriBackground *self, gboolean has_work)
{
  __atomic_store_n (&self->is_suspended, FALSE, __ATOMIC_SEQ_CST);
  if (has_work && self->task == NULL)
    self->task = self->host->spawn ("Concurrent GC", run, self);
  else if (has_work)
    wake (self);
}

void
petri_background_clear (PetriBackground *self)
{
  if (self->task == NULL)
    return;
  g_atomic_int_set (&self->is_quitting, TRUE);
  wake (self);
  self->host->join (self->task);
}

void
petri_background_enter_phase (PetriBackground *self, const char *name)
{
  const PetriHost *host = self->host;
  gint64 now = host->now ();

  if (self->phase_name != NULL && host->wants_reports ())
    host->report (&(PetriReport){ .kind = PETRI_REPORT_CONCURRENT_END,
                                  .name = self->phase_name,
                                  .duration = now - self->phase_start });
  if (name != NULL && host->wants_reports ())
    host->report (&(PetriReport){ .kind = PETRI_REPORT_CONCURRENT_BEGIN, .name = name });
  self->phase_name = name;
  self->phase_start = now;
}

/* The thread of a concurrent collector. It raises is_stepping and then reads is_suspended; a pause
 * does the same the other way round, so at least one of them gives way. */
#include <petri/toolkit/background.h>

static void
report_phase (PetriBackground *self, PetriReportKind kind)
{
  const PetriHost *host = self->host;

  if (host->wants_reports ())
    host->report (&(PetriReport){
        .kind = kind, .name = self->phase_name, .duration = host->now () - self->phase_start });
}

static void
begin_next_phase (PetriBackground *self)
{
  self->phase_name = g_steal_pointer (&self->next_phase_name);
  self->phase_start = self->host->now ();
  report_phase (self, PETRI_REPORT_CONCURRENT_BEGIN);
}

static PetriStepResult
try_step (PetriBackground *self)
{
  PetriStepResult result = PETRI_STEP_IDLE;

  self->wake_time = PETRI_FOREVER;
  __atomic_store_n (&self->is_stepping, TRUE, __ATOMIC_SEQ_CST);
  if (__atomic_load_n (&self->is_held, __ATOMIC_SEQ_CST))
    result = PETRI_STEP_MORE;
  else if (!__atomic_load_n (&self->is_suspended, __ATOMIC_SEQ_CST))
    {
      if (self->next_phase_name != NULL)
        begin_next_phase (self);
      result = self->step (self->collector);
    }
  __atomic_store_n (&self->is_stepping, FALSE, __ATOMIC_RELEASE);
  return result;
}

static void
run (gpointer data)
{
  PetriBackground *self = data;

  for (guint32 handled = 0;;)
    {
      guint32 seen = __atomic_load_n (&self->signals, __ATOMIC_SEQ_CST);
      if (g_atomic_int_get (&self->is_quitting))
        return;

      /* A hold or a signal comes from within a pause. A handshake waits for that to end. */
      if (__atomic_exchange_n (&self->is_held, FALSE, __ATOMIC_SEQ_CST) || seen != handled)
        self->host->handshake (NULL, NULL);
      handled = seen;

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

static void
await_step (PetriBackground *self)
{
  while (__atomic_load_n (&self->is_stepping, __ATOMIC_SEQ_CST))
    self->host->yield ();
}

void
petri_background_suspend (PetriBackground *self)
{
  __atomic_store_n (&self->is_suspended, TRUE, __ATOMIC_SEQ_CST);
  await_step (self);
}

void
petri_background_hold (PetriBackground *self)
{
  if (!__atomic_load_n (&self->is_held, __ATOMIC_SEQ_CST))
    __atomic_store_n (&self->is_held, TRUE, __ATOMIC_SEQ_CST);
  await_step (self);
}

void
petri_background_resume (PetriBackground *self, gboolean has_work)
{
  __atomic_store_n (&self->is_suspended, FALSE, __ATOMIC_SEQ_CST);
  if (!has_work)
    return;
  wake (self);
  if (!__atomic_exchange_n (&self->has_started, TRUE, __ATOMIC_SEQ_CST))
    self->task = self->host->spawn ("Concurrent GC", run, self);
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
  if (self->phase_name != NULL)
    report_phase (self, PETRI_REPORT_CONCURRENT_END);
  self->phase_name = NULL;
  self->next_phase_name = name;
}

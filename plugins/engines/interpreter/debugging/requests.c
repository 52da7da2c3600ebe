/* What a debugger has asked of a thread, until the thread gets to it. */
#include "debugging/probes.h"

PetriKeptValue
petri_kept_value_new (PetriType type, PetriValue value)
{
  if (type == PETRI_TYPE_REFERENCE)
    return (PetriKeptValue){ .root = petri_root_new (PETRI_TABLE_GLOBAL, value.ref) };
  return (PetriKeptValue){ value };
}

PetriValue
petri_kept_value_get (const PetriKeptValue *self)
{
  return self->root != NULL ? (PetriValue){ .j = *self->root } : self->primitive;
}

void
petri_kept_value_clear (PetriKeptValue *self)
{
  g_clear_pointer (&self->root, petri_root_free);
}

PetriDebugRequests *
petri_thread_get_requests (PetriThread *thread)
{
  PetriDebugRequests *self = petri_thread_peek_requests (thread);

  if (self != NULL)
    return self;
  self = g_new0 (PetriDebugRequests, 1);
  self->writes = g_array_new (FALSE, FALSE, sizeof (PetriDeferredWrite));
  g_array_set_clear_func (self->writes, (GDestroyNotify) petri_kept_value_clear);
  self->passing = petri_root_new (PETRI_TABLE_WEAK, PETRI_NULL);
  return thread->engine_words[PETRI_THREAD_WORD_DEBUG_REQUESTS] = self;
}

void
petri_thread_free_requests (PetriThread *thread)
{
  g_autofree PetriDebugRequests *self =
      g_steal_pointer (&thread->engine_words[PETRI_THREAD_WORD_DEBUG_REQUESTS]);

  if (self == NULL)
    return;
  g_array_unref (self->writes);
  petri_kept_value_clear (&self->result);
  petri_root_free (self->passing);
}

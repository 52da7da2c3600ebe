/* Finding the handler for an exception. */
#include "debugging/probes.h"
#include "loop.h"
#include <petri/linking.h>

gint
petri_method_find_handler (PetriThread *thread, PetriMethod *method, guint bci)
{
  PetriClass *version = petri_method_get_version (method);
  const PetriCode *code = petri_method_get_code (method);

  for (gint i = 0; i < code->handler_count; i++)
    {
      const PetriExceptionHandler *row = &code->handlers[i];

      if (bci < row->start || bci >= row->end)
        continue;
      if (row->class_index == 0)
        return i;

      PetriClass *caught = petri_peek_class (version, row->class_index);
      if (caught == NULL)
        {
          G_GNUC_UNUSED g_auto (PetriScope) scope = petri_scope_open (thread);
          const PetriRef *exception = petri_handle_new (thread, petri_take_exception (thread));

          caught = petri_resolve_class (thread, version, row->class_index);
          if (caught == NULL)
            continue;
          thread->exception = *exception;
        }
      if (petri_class_is_subtype (petri_ref_get_class (thread->exception), caught))
        return i;
    }
  return -1;
}

gboolean
petri_position_catch (PetriThread *thread, PetriPosition *position)
{
  PetriTranslation *translation = petri_position_get_translation (*position);
  PetriMethod *method = translation->method;
  guint bci = petri_position_get_site (*position).bci;

  if (method->linker != PETRI_LINKER_NONE || method->access & PETRI_ACC_NATIVE)
    return FALSE;

  const PetriCode *code = petri_method_get_code (method);
  gint row = petri_method_find_handler (thread, method, bci);
  if (translation->profile != NULL)
    translation->profile->seen[bci] |= PETRI_SEEN_THROW;
  if (row < 0)
    return FALSE;

  if (translation->profile != NULL)
    translation->profile->seen[code->handlers[row].handler] |= PETRI_SEEN_CATCH;
  position->fp[translation->stack_base].j = petri_take_exception (thread);
  position->pc = translation->code + translation->handler_units[row];
  return TRUE;
}

void
petri_frame_end (PetriThread *thread, PetriPosition position, PetriValue result)
{
  const PetriTranslation *translation = petri_position_get_translation (position);
  PetriMethod *method = translation->method;

  if (method->access & PETRI_ACC_SYNCHRONIZED
      && !petri_monitor_exit (thread, position.fp[translation->local_count].ref))
    {
      petri_take_exception (thread);
      petri_throw_illegal_monitor_state (thread);
    }
  if (method->marks & PETRI_MARK_WATCHED)
    petri_vm.library->linking->method_left (thread, method, result);
}

gboolean
petri_unwind (PetriThread *thread, PetriPosition *top)
{
  if (G_UNLIKELY (petri_is_debuggable))
    return petri_unwind_reporting (thread, top);
  for (; petri_position_get_translation (*top)->method != NULL;
       *top = petri_position_get_caller (*top))
    {
      petri_frames_pass_watermark (thread, top->fp);
      if (petri_position_catch (thread, top))
        return TRUE;
      petri_frame_end (thread, *top, (PetriValue){ 0 });
    }
  return FALSE;
}

/* A frame in its prologue has yet to take its lock, so one that has just been made is dropped. */
gboolean
petri_position_throw_async (PetriThread *thread, PetriPosition *top)
{
  const PetriTranslation *translation = petri_position_get_translation (*top);

  if (top->pc == translation->code && translation->body_start > 0)
    *top = petri_position_get_caller (*top);
  else if (top->pc < translation->code + translation->body_start)
    return FALSE;
  return petri_throw_async (thread);
}

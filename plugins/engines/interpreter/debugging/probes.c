/* Tells the debugger what a thread is doing. While the debugger has the thread, it may ask for the
 * frame to end or for an exception, so both are looked for after each report. */
#include "debugging/probes.h"
#include "loop.h"
#include <petri/registry.h>

gboolean petri_is_debuggable;
const PetriDebugListener *petri_debug_listener;

static gboolean
is_left_alone (const PetriThread *thread)
{
  return !petri_thread_is_departing (thread) && thread->async_exception == PETRI_NULL;
}

/* Leaves an exception pending if the instruction would have thrown it. */
static void
report_field (PetriThread *thread, PetriPosition probe, const PetriFrame *frame)
{
  const guint8 *bytes = petri_method_get_code (frame->method)->bytes + frame->bci;
  gboolean writes = bytes[0] == PETRI_OP_PUTFIELD || bytes[0] == PETRI_OP_PUTSTATIC;
  guint hidden = petri_thread_hide_steps (thread);
  PetriField *field =
      petri_resolve_field (thread, frame->method, petri_read_u16 (bytes + 1), bytes[0]);
  gboolean is_static = field != NULL && field->access & PETRI_ACC_STATIC;

  if (is_static)
    petri_class_initialise (thread, field->owner, petri_opcodes[bytes[0]].mnemonic);
  petri_thread_show_steps (thread, hidden);
  if (field == NULL || petri_has_exception (thread)
      || !(petri_watch_get (field) & (writes ? PETRI_WATCH_WRITES : PETRI_WATCH_READS)))
    return;

  const PetriValue *value =
      probe.fp + probe.pc->b - (writes ? petri_type_get_slots (field->type) : 0);
  PetriRef object = is_static ? PETRI_NULL : value[-1].ref;
  if (is_static || object != PETRI_NULL)
    petri_debug_listener->using_field (thread, frame, field, object, writes ? value : NULL);
}

/* The frame is described anew each time, as its class may have been redefined. */
static void
report_instruction (PetriThread *thread, PetriPosition probe)
{
  PetriFrame frame = petri_position_describe (probe);
  guint flags = petri_thread_get_probe_flags (thread);

  if ((flags & PETRI_FOLLOW_STEPS) && !(flags & PETRI_PROBE_HIDING) && is_left_alone (thread))
    petri_debug_listener->stepped (thread, &frame);

  frame = petri_position_describe (probe);
  if (is_left_alone (thread) && petri_breakpoint_is_set (frame.method, frame.bci))
    {
      petri_thread_change_probe_flags (thread, PETRI_PROBE_HIDING, 0);
      petri_debug_listener->at_breakpoint (thread, &frame);
    }

  frame = petri_position_describe (probe);
  if (is_left_alone (thread) && petri_watch_may_apply (frame.method, frame.bci))
    report_field (thread, probe, &frame);
}

void
petri_position_report_exit (PetriThread *thread, PetriPosition position, const PetriValue *result)
{
  PetriFrame frame = petri_position_describe (position);

  if (petri_thread_get_probe_flags (thread) & (PETRI_FOLLOW_CALLS | PETRI_FOLLOW_RETURNS))
    petri_debug_listener->leaving (thread, &frame, result);
}

PetriProbed
petri_probe_fire (PetriThread *thread, PetriPosition *top)
{
  PetriOperation operation = petri_position_get_site (*top).operation;
  PetriFrame frame = petri_position_describe (*top);

  if (operation == PETRI_DO_PROBE_ENTRY)
    {
      petri_debug_listener->entered (thread, &frame);
      return PETRI_PROBED_GO_ON;
    }
  if (operation == PETRI_DO_PROBE_EXIT)
    {
      gboolean reports = !petri_thread_is_departing (thread);

      if (reports)
        petri_position_report_exit (thread, *top, &top->fp[top->pc->a]);
      return petri_frame_depart (thread, top, reports);
    }

  if (!petri_thread_is_departing (thread))
    petri_thread_change_probe_flags (thread, PETRI_PROBE_ALERT, 0);
  report_instruction (thread, *top);
  if (petri_has_exception (thread) || petri_throw_async (thread))
    return PETRI_PROBED_UNWIND;
  return petri_frame_depart (thread, top, FALSE);
}

gboolean
petri_position_may_leave (PetriThread *thread, PetriPosition position)
{
  guint flags = petri_thread_get_probe_flags (thread);
  PetriFrame frame = petri_position_describe (position);

  return !(flags & PETRI_PROBE_INTERPRETING)
         && !(flags & PETRI_FOLLOW_RETURNS && petri_debug_listener->awaits_exit (thread, &frame));
}

/* Exceptions. */

/* One that comes from a newer activation has been reported there. */
static gboolean
is_newly_thrown (PetriThread *thread, const PetriFrame *frame, PetriRef exception)
{
  PetriRef *passing = petri_thread_get_requests (thread)->passing;

  return exception != petri_heap_read_weak (thread, passing)
         || petri_method_get_code (frame->method)->bytes[frame->bci] == PETRI_OP_ATHROW;
}

/* Deals with the frame at *@top, and with the @exception in that handle. Goes on if the frame has
 * ended by that exception. */
static PetriProbed
unwind_frame (PetriThread *thread, PetriPosition *top, PetriRef *exception, gboolean *is_reported)
{
  PetriFrame frame = petri_position_describe (*top);
  PetriProbed departed;

  *exception = petri_take_exception (thread);
  if (frame.bci >= 0 && !*is_reported)
    {
      *is_reported = TRUE;
      if (is_newly_thrown (thread, &frame, *exception))
        petri_debug_listener->thrown (thread, &frame, *exception);
    }
  if ((departed = petri_frame_depart (thread, top, FALSE)) != PETRI_PROBED_GO_ON)
    return departed;

  thread->exception = *exception;
  if (petri_position_catch (thread, top))
    {
      frame = petri_position_describe (*top);
      petri_root_set (petri_thread_get_requests (thread)->passing, PETRI_NULL);
      petri_debug_listener->caught (thread, &frame,
                                    top->fp[petri_position_get_translation (*top)->stack_base].ref);
      return PETRI_PROBED_JUMP;
    }

  *exception = petri_take_exception (thread);
  if (frame.method->linker == PETRI_LINKER_NONE)
    petri_position_report_exit (thread, *top, NULL);
  if ((departed = petri_frame_depart (thread, top, TRUE)) != PETRI_PROBED_GO_ON)
    return departed;
  thread->exception = *exception;
  petri_frame_end (thread, *top, (PetriValue){ 0 });
  *top = petri_position_get_caller (*top);
  return PETRI_PROBED_GO_ON;
}

gboolean
petri_unwind_reporting (PetriThread *thread, PetriPosition *top)
{
  G_GNUC_UNUSED g_auto (PetriScope) scope = petri_scope_open (thread);
  PetriRef *exception = petri_handle_new (thread, PETRI_NULL);
  gboolean is_reported = FALSE;

  while (petri_position_get_translation (*top)->method != NULL)
    if (petri_frame_recall (thread, top)
        || unwind_frame (thread, top, exception, &is_reported) == PETRI_PROBED_JUMP)
      return TRUE;
  if (is_reported)
    petri_root_set (petri_thread_get_requests (thread)->passing, thread->exception);
  return FALSE;
}

static gint
find_handler (PetriThread *thread, const PetriFrame *frame, const PetriRef *exception)
{
  if (frame->bci < 0)
    return -1;

  guint hidden = petri_thread_hide_steps (thread);
  thread->exception = *exception;
  gint row = petri_method_find_handler (thread, frame->method, frame->bci);
  thread->exception = PETRI_NULL;
  petri_thread_show_steps (thread, hidden);
  return row >= 0 ? petri_method_get_code (frame->method)->handlers[row].handler : -1;
}

/* The table. */

static void
start (const PetriDebugListener *listener)
{
  petri_debug_listener = listener;
  petri_is_debuggable = TRUE;
}

static void
follow (PetriThread *subject, PetriFollowing following)
{
  petri_thread_change_probe_flags (
      subject, PETRI_FOLLOW_STEPS | PETRI_FOLLOW_CALLS | PETRI_FOLLOW_RETURNS, following);
  if (following != 0)
    petri_thread_alert (subject);
}

void
petri_debugging_publish (void)
{
  static const PetriDebugging table = {
    .start = start,
    .set_breakpoint = petri_breakpoint_set,
    .set_watch = petri_watch_set,
    .clear_breakpoints = petri_breakpoints_clear,
    .clear_watches = petri_watches_clear,
    .get_watch = petri_watch_get,
    .find_handler = find_handler,
    .follow = follow,
    .get_local = petri_local_get,
    .set_local = petri_local_set,
    .get_saved_local = petri_local_get_saved,
    .pop_frame = petri_frame_pop,
    .return_early = petri_frame_return_early,
  };

  petri_registry_publish (PETRI_DEBUGGING, PETRI_DEBUGGING_VERSION, &table);
}

/* Ending a frame before its time: with a result, or so that it is called again.
 *
 * The caller of a popped frame may be compiled, or in an older activation. The pop travels there as
 * an exception would, since under a debugger each one ends up in the interpreter. */
#include "debugging/probes.h"
#include "loop.h"

static void
request_departure (PetriThread *subject, PetriDeparture departure, guint height)
{
  PetriDebugRequests *requests = petri_thread_get_requests (subject);

  petri_kept_value_clear (&requests->result);
  requests->departure = departure;
  requests->departing_height = height;
  petri_thread_alert (subject);
}

/* The VM may have made the call, on the instruction's behalf. And a method handle's linker drops
 * its last argument, so that its call cannot be made again. */
static gboolean
can_call_again (const PetriFoundFrame *caller, const PetriMethod *callee)
{
  if (caller->frame.bci < 0
      || (caller->position.fp != NULL
          && petri_position_get_site (caller->position).operation != PETRI_DO_DATA))
    return FALSE;

  const guint8 *bytes = petri_method_get_code (caller->frame.method)->bytes + caller->frame.bci;
  if (bytes[0] < PETRI_OP_INVOKEVIRTUAL || bytes[0] > PETRI_OP_INVOKEINTERFACE)
    return FALSE;

  PetriMemberReference named = petri_pool_get_member (
      petri_method_get_version (caller->frame.method), petri_read_u16 (bytes + 1));
  return named.name == callee->name && named.descriptor == callee->descriptor;
}

PetriFrameResult
petri_frame_pop (PetriThread *subject)
{
  PetriFoundFrame top = petri_thread_find_frame (subject, 0);
  PetriFoundFrame caller = petri_thread_find_frame (subject, 1);

  if (top.frame.bci < 0 || !can_call_again (&caller, top.frame.method))
    return PETRI_FRAME_OPAQUE;
  request_departure (subject, PETRI_DEPARTURE_POP, top.height);
  return PETRI_FRAME_DONE;
}

PetriFrameResult
petri_frame_return_early (PetriThread *subject, PetriValue result)
{
  PetriFoundFrame top = petri_thread_find_frame (subject, 0);

  if (top.frame.bci < 0)
    return PETRI_FRAME_OPAQUE;
  request_departure (subject, PETRI_DEPARTURE_RETURN, top.height);
  petri_thread_get_requests (subject)->result =
      petri_kept_value_new (top.frame.method->return_type, result);
  return PETRI_FRAME_DONE;
}

/* Frames do not list their monitors. But compilers give each synchronized block a handler that
 * catches everything, perhaps stores the exception, and exits the monitor of a local. */
static void
leave_synchronized_blocks (PetriThread *thread, PetriPosition position)
{
  const PetriCode *code = petri_method_get_code (petri_position_get_translation (position)->method);
  guint bci = petri_position_get_site (position).bci;

  for (guint i = 0; i < code->handler_count; i++)
    {
      const PetriExceptionHandler *row = &code->handlers[i];
      guint load = row->handler;
      PetriValue lock;

      if (row->class_index != 0 || bci < row->start || bci >= row->end)
        continue;
      if (petri_instruction_get_local_access (code->bytes + load).opcode == PETRI_OP_ASTORE)
        load += petri_bytecode_get_length (code->bytes, load);

      PetriLocalAccess access = petri_instruction_get_local_access (code->bytes + load);
      if (access.opcode == PETRI_OP_ALOAD
          && code->bytes[load + petri_bytecode_get_length (code->bytes, load)]
                 == PETRI_OP_MONITOREXIT
          && petri_local_get (thread, 0, access.local, PETRI_TYPE_REFERENCE, &lock)
                 == PETRI_FRAME_DONE
          && lock.ref != PETRI_NULL)
        petri_monitor_exit (thread, lock.ref);
    }
}

static void
return_early (PetriThread *thread, PetriPosition *top, gboolean has_reported_exit)
{
  PetriKeptValue kept = petri_thread_get_requests (thread)->result;
  PetriValue result = petri_kept_value_get (&kept);
  const PetriFrameHeader *header = petri_frame_get_header (top->fp);

  petri_thread_get_requests (thread)->result.root = NULL;
  if (!has_reported_exit)
    petri_position_report_exit (thread, *top, &result);
  result = petri_kept_value_get (&kept);
  petri_kept_value_clear (&kept);
  petri_frame_end (thread, *top, result);

  *top = (PetriPosition){ header->caller, header->call + PETRI_CALL_UNITS };
  top->fp[header->call->a] = result;
}

/* An argument whose local has been put to another use comes back as zero. */
static void
save_arguments (PetriThread *thread, PetriDebugRequests *requests, const PetriMethod *method)
{
  guint local = 0;

  memset (requests->arguments, 0, sizeof requests->arguments);
  if (!(method->access & PETRI_ACC_STATIC))
    petri_local_get (thread, 0, local++, PETRI_TYPE_REFERENCE, requests->arguments);
  for (const PetriType *type = method->parameter_types; *type != 0; type++)
    {
      petri_local_get (thread, 0, local, petri_type_widen (*type), &requests->arguments[local]);
      local += petri_type_get_slots (*type);
    }
  requests->argument_slots = local;
}

PetriProbed
petri_frame_depart (PetriThread *thread, PetriPosition *top, gboolean has_reported_exit)
{
  PetriDebugRequests *requests = petri_thread_peek_requests (thread);

  /* The thread may have to finish a call that it was about to make. */
  if (!petri_thread_is_departing (thread)
      || petri_thread_count_frames (thread) > requests->departing_height)
    return PETRI_PROBED_GO_ON;

  PetriDeparture departure = requests->departure;
  requests->departure = PETRI_DEPARTURE_NONE;
  leave_synchronized_blocks (thread, *top);
  if (departure == PETRI_DEPARTURE_RETURN)
    {
      return_early (thread, top, has_reported_exit);
      return petri_has_exception (thread) ? PETRI_PROBED_UNWIND : PETRI_PROBED_JUMP;
    }

  save_arguments (thread, requests, petri_position_get_translation (*top)->method);
  petri_frame_end (thread, *top, (PetriValue){ 0 });
  *top = petri_position_get_caller (*top);
  requests->departure = PETRI_DEPARTURE_RECALL;
  thread->exception = thread->object;
  return PETRI_PROBED_UNWIND;
}

gboolean
petri_frame_recall (PetriThread *thread, PetriPosition *top)
{
  PetriDebugRequests *requests = petri_thread_peek_requests (thread);

  if (requests == NULL || requests->departure != PETRI_DEPARTURE_RECALL)
    return FALSE;

  PetriTranslation *translation = petri_position_get_translation (*top);
  guint bci = petri_position_get_site (*top).bci;
  const PetriInstruction *call = petri_translation_find_call (translation, bci);

  memcpy (top->fp + call->b - PETRI_HEADER_SLOTS, requests->arguments,
          requests->argument_slots * sizeof (PetriValue));
  top->pc = translation->code + translation->entry_units[bci];
  requests->departure = PETRI_DEPARTURE_NONE;
  thread->exception = PETRI_NULL;
  petri_thread_change_probe_flags (thread, PETRI_PROBE_HIDING, 0);
  return TRUE;
}

/* The slow paths of compiled code. */
#include "runtime/callouts.h"

#include "runtime/bridges.h"
#include "runtime/deoptimise.h"
#include "runtime/dispatch.h"

#include <engine/interpreter.h>
#include <petri/async-exceptions.h>
#include <petri/bytecode.h>
#include <petri/exceptions.h>
#include <petri/linking.h>
#include <petri/monitor.h>
#include <petri/vm.h>

/* Under stress, one deoptimisation in this many also invalidates the caller's code. */
#define STRESS_INVALIDATION_PERIOD 16

static guint stress_period;
static GRand *stress_random; /* under the code lock */

static PetriCompiledFrame
find_caller (PetriCallout *callout)
{
  PetriCompiledFrame frame;

  petri_compiled_frame_find (&frame, &callout->return_address);
  return frame;
}

PetriReturnSlot
petri_callout_unwind (PetriThread *thread, PetriCallout *callout)
{
  return petri_compiled_unwind (thread, callout, &callout->return_address);
}

/* Calls. */

static PetriReturnSlot
interpret (PetriThread *thread, PetriCallout *callout, PetriMethod *method)
{
  const PetriValue *stacked = (const PetriValue *) (callout + 1);
  PetriValue *arguments = g_newa (PetriValue, method->argument_slots + 1);

  for (PetriArgument each = { method }; petri_argument_advance (&each);)
    arguments[each.local] = each.place.number != PETRI_NO_REGISTER
                                ? callout->registers[each.place.number]
                                : stacked[each.place.slot];
  PetriType type = method->return_type;
  petri_callout_set_result (callout, type, petri_interpreter_call (thread, method, arguments));
  return petri_callout_unwind (thread, callout);
}

/* Whether the frame's call is that instruction, or a method handle's like of it. */
static gboolean
is_invokevirtual (PetriCompiledFrame frame)
{
  const PetriInlinedFrame *scope = &frame.code->scopes[frame.site->scope];

  return petri_method_get_code (scope->method)->bytes[scope->bci] == PETRI_OP_INVOKEVIRTUAL
         || petri_peek_call (scope->method, scope->bci)->method->linker == PETRI_LINKER_VIRTUAL;
}

PetriReturnSlot
petri_callout_resolve (PetriThread *thread, PetriCallout *callout)
{
  PetriCompiledFrame caller = find_caller (callout);
  PetriMethod *method = caller.site->subject;
  PetriClass *receiver = NULL;

  if (caller.site->kind == PETRI_SITE_COMPUTED_CALL)
    return interpret (thread, callout, (PetriMethod *) callout->registers[PETRI_COMPUTED_CALLEE].j);
  if (caller.site->kind != PETRI_SITE_DIRECT_CALL)
    {
      receiver = petri_ref_get_class (callout->registers[petri_java_arguments[0]].ref);
      method = petri_class_select_method (receiver, method);
      if (method == NULL || (method->access & PETRI_ACC_ABSTRACT))
        {
          /* Tables serve invokeinterface too, so what only invokevirtual may call stays out. */
          method = petri_class_require_method (thread, receiver, caller.site->subject,
                                               is_invokevirtual (caller));
          return method != NULL ? interpret (thread, callout, method)
                                : petri_callout_unwind (thread, callout);
        }
    }

  PetriMethodRecord *record = petri_method_get_record (method);
  if (record->code == NULL)
    petri_bridge_count_call (thread, method);
  callout->spare = record->code != NULL
                       ? petri_dispatch_link (caller.code, caller.site, receiver, record)
                       : NULL;
  return callout->spare != NULL ? &callout->spare : interpret (thread, callout, method);
}

PetriReturnSlot
petri_callout_overflow (PetriThread *thread, PetriCallout *callout)
{
  petri_throw_stack_overflow (thread);
  return petri_callout_unwind (thread, callout);
}

/* Deoptimisation. */

PetriReturnSlot
petri_callout_trap (PetriThread *thread, PetriCallout *callout)
{
  PetriCompiledFrame frame = find_caller (callout);

  petri_code_blame (frame.code, (PetriTrap){ frame.site->subject, frame.site->trap_bci,
                                             frame.site->trap_reason });
  return petri_deoptimise (thread, callout, NULL);
}

PetriReturnSlot
petri_callout_invalid_return (PetriThread *thread, PetriCallout *callout)
{
  if (petri_frames_pass_watermark (thread, &callout->return_address))
    return &callout->return_address;
  return petri_deoptimise (thread, callout, NULL);
}

PetriReturnSlot
petri_callout_stress (PetriThread *thread, PetriCallout *callout)
{
  PetriCompiledFrame frame = find_caller (callout);

  g_mutex_lock (&petri_code_lock);
  thread->engine_words[PETRI_THREAD_WORD_COUNTDOWN] =
      GUINT_TO_POINTER (g_rand_int (stress_random) % (2 * stress_period));
  gboolean invalidates = g_rand_int (stress_random) % STRESS_INVALIDATION_PERIOD == 0;
  g_mutex_unlock (&petri_code_lock);

  invalidates =
      invalidates && petri_compiled_frame_find (&frame, petri_compiled_frame_get_exit (&frame));
  return petri_deoptimise (thread, callout, invalidates ? frame.code : NULL);
}

/* Polls. */

static PetriReturnSlot
leave_poll (PetriThread *thread, PetriCallout *callout)
{
  if (G_UNLIKELY (thread->has_faulted))
    petri_throw_mapping_fault (thread);
  else if (!petri_throw_async (thread))
    return &callout->return_address;
  return petri_callout_unwind (thread, callout);
}

PetriReturnSlot
petri_callout_poll (PetriThread *thread, PetriCallout *callout)
{
  petri_thread_poll (thread);
  return leave_poll (thread, callout);
}

PetriReturnSlot
petri_callout_poll_keeping_result (PetriThread *thread, PetriCallout *callout)
{
  PetriScope scope = petri_scope_open (thread);
  PetriRef *result = petri_handle_new (thread, callout->registers[PETRI_GENERAL_RESULT].ref);

  petri_thread_poll (thread);
  callout->registers[PETRI_GENERAL_RESULT].ref = *result;
  petri_scope_close (&scope);
  return leave_poll (thread, callout);
}

/* Objects. */

/* Whether the inline path could as well have made @ref. */
static gboolean
is_fresh (const PetriThread *thread, PetriRef ref)
{
  PetriCollector *collector = petri_heap.collector;
  const PetriObject *object = petri_ref_get_object (ref);

  return (const char *) object + petri_object_get_size (&petri_shapes, object)
             == thread->mutator.cursor
         || (collector->is_young != NULL && collector->is_young (collector, ref));
}

/* A buffer is zeroed when it is taken, and the thread would then wait for all its memory at once.
 * So each allocation prefetches what lies a buffer ahead, but only while the thread's buffers
 * follow each other: otherwise that memory is another thread's. */
static void
plan_prefetching (PetriThread *thread, const char *old_limit, PetriRef ref)
{
  const PetriMutator *mutator = &thread->mutator;
  gboolean follows = (const char *) petri_ref_get_object (ref) == old_limit;

  if (mutator->limit != old_limit)
    thread->engine_words[PETRI_THREAD_WORD_LOOK_AHEAD] =
        GSIZE_TO_POINTER (follows ? mutator->limit - old_limit : 0);
}

PetriReturnSlot
petri_callout_allocate (PetriThread *thread, PetriCallout *callout)
{
  PetriValue *scratch = &callout->registers[PETRI_SCRATCH];
  PetriAllocationRequest request = { .bits = scratch->j };
  const char *old_limit = thread->mutator.limit;
  PetriRef ref = petri_heap_allocate (thread, request.id, request.length);

  if (ref == PETRI_NULL)
    return petri_callout_unwind (thread, callout);
  plan_prefetching (thread, old_limit, ref);

  /* The stores that follow have no barriers. The interpreter's do, and it allocates again. */
  if (request.must_be_fresh && !is_fresh (thread, ref))
    return petri_deoptimise (thread, callout, NULL);
  scratch->j = ref;
  return &callout->return_address;
}

PetriReturnSlot
petri_callout_lock (PetriThread *thread, PetriCallout *callout)
{
  if (!petri_monitor_try_enter (thread, callout->registers[PETRI_SCRATCH].ref))
    petri_continuation_await_monitor (thread, callout->registers[PETRI_SCRATCH].ref);
  return &callout->return_address;
}

PetriReturnSlot
petri_callout_unlock (PetriThread *thread, PetriCallout *callout)
{
  petri_monitor_exit (thread, callout->registers[PETRI_SCRATCH].ref);
  return &callout->return_address;
}

PetriReturnSlot
petri_callout_release_locks (PetriThread *thread, PetriCallout *callout)
{
  return &callout->return_address;
}

PetriReturnSlot
petri_callout_barrier (PetriThread *thread, PetriCallout *callout)
{
  void (*function) (PetriAccess * access) = (gpointer) callout->registers[PETRI_SCRATCH].j;
  PetriAccess *access = (PetriAccess *) (callout + 1);

  access->mutator = &thread->mutator;
  function (access);
  return &callout->return_address;
}

/* A barrier is in the middle of an access, and reaches no safepoint. */
PetriReturnSlot
petri_callout_run (PetriThread *thread, PetriCallout *callout, PetriCalloutFunc function)
{
  PetriCompiledActivation *activation = thread->engine_words[PETRI_THREAD_WORD_ACTIVATION];

  if (function != petri_callout_barrier)
    petri_kept_locks_release (&activation->kept_locks, thread);
  return function (thread, callout);
}

void
petri_callouts_start (guint period)
{
  stress_period = period;
  if (period != 0)
    stress_random = g_rand_new_with_seed ((guint32) petri_settings.get_number ("vm.seed"));
}

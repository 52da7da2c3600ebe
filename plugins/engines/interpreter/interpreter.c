/* The ways into the interpreter: a call from C, and a return from deoptimised code. */
#include "continuations.h"
#include "debugging/probes.h"
#include "frames.h"
#include "loop.h"
#include "store-barrier.h"
#include <petri/heap-check.h>
#include <petri/vm.h>
#include <sys/mman.h>

/* Calls check only the caller's frame against the limit, and deoptimisation checks nothing. This
 * much lies beyond it, untouched: room for several of the largest frames. */
#define STACK_RESERVE (4 << 20)

/* C code calls from a frame with one slot, for the result. */
#define ENTRY_FRAME_SLOTS 1

const gconstpointer *petri_handlers;
const PetriTier *petri_tier;

static PetriLoop *loop;

/* That frame's code: a call, already under way, and LEAVE_INTERPRETER. */
static PetriTranslation *entry_translation;

void
petri_interpreter_start (const PetriTier *tier)
{
  g_autoptr (GError) error = NULL;

  if (!petri_barriers_check (petri_heap.collector, &error))
    petri_vm_fail ("Cannot run under %s: %s", petri_settings.get_text ("heap.collector"),
                   error->message);

  const PetriBarriers *barriers = &petri_heap.barriers;
  gboolean is_direct =
      barriers->handle_table == NULL
      && petri_barriers_find (barriers, petri_access_rules[PETRI_ACCESS_LOAD].on_read) == NULL;

  petri_tier = tier;
  petri_store_plan_init ();
  petri_continuations_start ();
  petri_debugging_publish ();
  loop = is_direct ? petri_loop_direct : petri_loop_general;
  loop (NULL, NULL, NULL, FALSE);

  entry_translation =
      g_malloc0 (sizeof (PetriTranslation) + (PETRI_CALL_UNITS + 1) * sizeof (PetriInstruction));
  entry_translation->frame_size = ENTRY_FRAME_SLOTS + PETRI_HEADER_SLOTS;
  entry_translation->code[PETRI_CALL_UNITS].handler = petri_handlers[PETRI_DO_LEAVE_INTERPRETER];
}

gboolean
petri_interpreter_attach_thread (PetriThread *thread)
{
  char *slots = mmap (NULL, thread->stack_size + STACK_RESERVE, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);

  if (slots == MAP_FAILED)
    return FALSE;
  (void) madvise (slots, thread->stack_size + STACK_RESERVE, MADV_NOHUGEPAGE);
  thread->engine_words[PETRI_THREAD_WORD_SLOTS] = slots;
  thread->engine_words[PETRI_THREAD_WORD_SLOT_LIMIT] = slots + thread->stack_size;
  thread->engine_words[PETRI_THREAD_WORD_DROPS_FRAMES] = petri_is_debuggable ? thread : NULL;
  return TRUE;
}

void
petri_interpreter_detach_thread (PetriThread *thread)
{
  char *slots = g_steal_pointer (&thread->engine_words[PETRI_THREAD_WORD_SLOTS]);
  char *limit = g_steal_pointer (&thread->engine_words[PETRI_THREAD_WORD_SLOT_LIMIT]);

  petri_vm_unmap (slots, limit - slots + STACK_RESERVE);
  petri_thread_free_requests (thread);
}

/* Where the frame that C code calls from goes: above all that are in use. */
static PetriValue *
place_entry_frame (const PetriThread *thread)
{
  const PetriInterpretedActivation *newest = thread->engine_words[PETRI_THREAD_WORD_INTERPRETED];
  PetriValue *unused = thread->engine_words[PETRI_THREAD_WORD_SLOTS];

  if (newest != NULL)
    unused = newest->top.fp + petri_position_get_translation (newest->top)->frame_size;
  return unused + PETRI_HEADER_SLOTS;
}

PetriValue
petri_interpreter_call (PetriThread *thread, PetriMethod *method, const PetriValue *arguments)
{
  PetriValue *entry = place_entry_frame (thread);
  PetriValue *fp = entry + ENTRY_FRAME_SLOTS + PETRI_HEADER_SLOTS;
  PetriTranslation *translation = petri_method_peek_translation (method);

  if (G_UNLIKELY (petri_slot_stack_is_full (thread, entry)) && !petri_throw_stack_overflow (thread))
    return (PetriValue){ 0 };
  if (!petri_check_stack (thread)
      || (translation == NULL
          && (translation = petri_method_get_translation (thread, method)) == NULL))
    return (PetriValue){ 0 };

  /* The arguments may lie just beneath, in a frame that was handed to compiled code. */
  for (guint i = method->argument_slots; i-- > 0;)
    fp[i] = ((const volatile PetriValue *) arguments)[i];
  petri_frame_get_header (entry)->translation = entry_translation;
  *petri_frame_get_header (fp) = (PetriFrameHeader){ translation, entry, entry_translation->code };
  return loop (thread, fp, translation->code, FALSE);
}

PetriPosition
petri_entry_frame_push (PetriThread *thread, PetriValue **callee)
{
  PetriValue *entry = place_entry_frame (thread);

  petri_frame_get_header (entry)->translation = entry_translation;
  *callee = entry + ENTRY_FRAME_SLOTS + PETRI_HEADER_SLOTS;
  return (PetriPosition){ entry, entry_translation->code };
}

PetriValue
petri_interpreter_run (PetriThread *thread, PetriPosition top, gboolean is_throwing)
{
  return loop (thread, top.fp, top.pc, is_throwing);
}

PetriValue
petri_interpreter_return_to (PetriThread *thread, PetriPosition call, PetriValue result)
{
  call.fp[call.pc->a] = result;
  return loop (thread, call.fp, call.pc + PETRI_CALL_UNITS, FALSE);
}

/* Makes @frame at @fp, called from @caller. Returns its call if it is inside one, and otherwise the
 * start of its bytecode's instructions. */
static PetriPosition
rebuild_frame (const PetriResumedFrame *frame, PetriValue *fp, PetriPosition caller)
{
  PetriTranslation *translation = petri_method_get_stepwise_translation (frame->method);

  *petri_frame_get_header (fp) = (PetriFrameHeader){ translation, caller.fp, caller.pc };
  memset (fp, 0, translation->frame_size * sizeof *fp);
  for (guint i = 0; i < translation->local_count; i++)
    fp[i] = frame->locals[i];
  fp[translation->local_count].ref = frame->lock;
  for (guint i = 0; i < frame->stack_depth; i++)
    fp[translation->stack_base + i] = frame->stack[i];

  return (PetriPosition){ fp, frame->kind == PETRI_RESUME_AFTER_CALL
                                  ? petri_translation_find_call (translation, frame->bci)
                                  : translation->code + translation->entry_units[frame->bci] };
}

PetriValue
petri_interpreter_resume (PetriThread *thread, GArray *frames, PetriValue result)
{
  PetriValue *fp;
  PetriPosition top = petri_entry_frame_push (thread, &fp);
  PetriResumeKind kind = g_array_index (frames, PetriResumedFrame, frames->len - 1).kind;
  gboolean is_throwing = petri_has_exception (thread);

  for (guint i = 0; i < frames->len; i++)
    {
      top = rebuild_frame (&g_array_index (frames, PetriResumedFrame, i), fp, top);
      fp += top.pc->b;
    }
  if (G_UNLIKELY (petri_thread_has_requests (thread)))
    petri_thread_apply_writes (thread, top, frames->len);

  /* A continuation that leaves never comes back to this C frame. */
  g_array_unref (frames);

  if (kind == PETRI_RESUME_AFTER_CALL && !is_throwing)
    return petri_interpreter_return_to (thread, top, result);
  return loop (thread, top.fp, top.pc, is_throwing);
}

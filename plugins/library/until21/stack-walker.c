/* The natives of java.lang.StackWalker. */
#include "invoke/member-names.h"
#include "stack/thread-snapshots.h"
#include "stack/walks.h"

/* Bits of a walk's mode. */
#define ONLY_CLASSES 0x2
#define FINDS_CALLER 0x4
#define SHOWS_HIDDEN_FRAMES 0x20
#define READS_LOCALS 0x100

static PetriKnownField info_member_name = { "java/lang/StackFrameInfo", "memberName" };
static PetriKnownField info_bci = { "java/lang/StackFrameInfo", "bci" };

/* Gives the LiveStackFrame at @index the monitors of the walk's next frame. */
static void
fill_monitors (PetriThread *thread, const PetriWalk *self, const PetriRef *buffer, gint32 index)
{
  static PetriKnownField monitors = { "java/lang/LiveStackFrameInfo", "monitors" };
  g_auto (PetriScope) scope = petri_scope_open (thread);
  gint depth = 1; /* the native that began the walk has 0 */

  for (guint i = 0; i < self->next; i++)
    depth += g_array_index (self->frames, PetriFrame, i).method->linker == PETRI_LINKER_NONE;
  for (guint i = 0; i < self->monitors->len; i++)
    if (g_array_index (self->monitors, PetriHeldMonitor, i).depth == depth)
      petri_handle_new (thread, *g_array_index (self->monitors, PetriHeldMonitor, i).object);

  gint32 count = (gint32) (thread->handle_top - scope.top);
  PetriRef array = petri_heap_new_array (thread, petri_base_classes.object_array, count);
  for (gint32 i = 0; array != PETRI_NULL && i < count; i++)
    petri_array_store (thread, array, i, scope.top[i]);
  petri_set_ref (thread, petri_array_load (thread, *buffer, index), &monitors, array);
}

/* Returns the index after the last one filled. */
static gint32
fill_batch (PetriThread *thread, PetriWalk *self, const PetriRef *buffer, gint32 start,
            gint32 count)
{
  gint32 end = MIN (start + count, petri_array_get_length (*buffer));
  gint32 index = start;

  for (; index < end && !petri_has_exception (thread) && petri_walk_peek (self) != NULL;
       index++, self->next++)
    {
      const PetriFrame *frame = petri_walk_peek (self);

      if (self->mode & ONLY_CLASSES)
        petri_array_store (thread, *buffer, index, petri_class_get_mirror (frame->method->owner));
      else
        {
          PetriRef info = petri_array_load (thread, *buffer, index);

          petri_member_name_set_method (thread, petri_get_ref (thread, info, &info_member_name),
                                        frame->method);
          PETRI_FIELD (gint32, info, &info_bci) = MAX (frame->bci, 0);
        }
      if (self->monitors != NULL)
        fill_monitors (thread, self, buffer, index);
    }
  return index;
}

/* @batch is the last three arguments. */
static PetriValue
run_walk (PetriThread *thread, PetriWalk *walk, const PetriValue *arguments,
          const PetriValue *batch)
{
  static PetriKnownMethod consume = { PETRI_STACK_WALKER, "doStackWalk",
                                      "(JIIII)Ljava/lang/Object;" };

  /* Of a LiveStackFrame, -Djdk.tracePinnedThreads reads only the monitors. */
  g_autoptr (GArray) monitors = NULL;
  if (walk->mode & READS_LOCALS)
    {
      const PetriFrame *caller = petri_walk_peek (walk);

      if (caller == NULL
          || !petri_is_boot_method (caller->method, "java/lang/PinnedThreadPrinter",
                                    "printStackTrace"))
        return PETRI_THROW ("java/lang/UnsupportedOperationException",
                            "Petri does not support java.lang.LiveStackFrame");
      walk->monitors = monitors = g_array_new (FALSE, FALSE, sizeof (PetriHeldMonitor));
      petri_held_monitors_list (monitors, thread, thread);
    }

  walk->next += arguments[3].i;

  const PetriFrame *first = petri_walk_peek (walk);
  if ((walk->mode & FINDS_CALLER) && first != NULL
      && (first->method->marks & PETRI_MARK_CALLER_SENSITIVE))
    return PETRI_THROW ("java/lang/UnsupportedOperationException",
                        "StackWalker::getCallerClass called from @CallerSensitive %s method",
                        first->method->name);

  gint32 end = fill_batch (thread, walk, &batch[2].ref, batch[1].i, batch[0].i);
  if (petri_has_exception (thread))
    return PETRI_VOID;
  return petri_call_known (thread, &consume,
                           PETRI_ARGUMENTS (arguments[0], PETRI_LONG ((guintptr) walk), PETRI_VOID,
                                            arguments[3], batch[0], batch[1], PETRI_INT (end)));
}

/* callStackWalk (long mode, int skipFrames, ..., int batchSize, int startIndex, T[] frames) */
PETRI_NATIVE (call_stack_walk)
{
  /* In OpenJDK 21 a scope and a continuation come before the last three. */
  const PetriValue *batch = arguments + method->argument_slots - 3;
  PetriRef continuation = batch != arguments + 4 ? batch[-1].ref : PETRI_NULL;
  PetriWalk walk;
  petri_walk_begin (&walk, method, arguments[1].j, (arguments[1].j & SHOWS_HIDDEN_FRAMES) != 0,
                    continuation);
  PetriValue result = run_walk (thread, &walk, arguments, batch);
  petri_walk_end (&walk);
  return result;
}

/* fetchStackFrames (long mode, long anchor, int batchSize, int startIndex, T[] frames) */
PETRI_NATIVE (fetch_stack_frames)
{
  PetriWalk *walk = (PetriWalk *) (guintptr) arguments[3].j;

  return PETRI_INT (fill_batch (thread, walk, &arguments[7].ref, arguments[6].i, arguments[5].i));
}

PETRI_NATIVES (walker, PETRI_STACK_WALKER, { "callStackWalk", call_stack_walk },
               { "fetchStackFrames", fetch_stack_frames });

PETRI_NATIVE (init_stack_trace_element)
{
  PetriRef info = arguments[1].ref;
  PetriFrame frame = { petri_member_name_get_method (
                           petri_get_ref (thread, info, &info_member_name)),
                       PETRI_FIELD (gint32, info, &info_bci) };

  petri_stack_trace_element_fill (thread, &arguments[0].ref, frame);
  return PETRI_VOID;
}

PETRI_NATIVES (element, "java/lang/StackTraceElement",
               { "initStackTraceElement", init_stack_trace_element });

/* A compiled frame holds no address of its stack or its thread, so a segment's words are the frames
 * as they lay, from the newest one's return address. Before them come the registers of a frame that
 * is entering a monitor. The references are, for each frame, its code's keeper and then those of
 * its stack map.
 *
 * A keeper is an array of all that a frame of the code must keep alive. The code has a weak root to
 * it, and is not freed until that has been cleared. */
#include "runtime/segments.h"

#include "runtime/deoptimise.h"

#include <petri/exceptions.h>

/* Where the thaw stub has its arguments. */
#define READER_REGISTER (petri_java_arguments[0])
#define RESULT_REGISTER (petri_java_arguments[1])

#define CALLOUT_WORDS (offsetof (PetriCallout, return_address) / PETRI_SLOT_SIZE)

/* Saving. */

static G_GNUC_NO_INLINE PetriRef
make_keeper (PetriThread *thread, PetriCompiledCode *code)
{
  guint root_count = code->has_weak_roots ? code->root_count : 0;
  PetriRef keeper = petri_heap_new_array (thread, petri_base_classes.object_array,
                                          (gint32) (1 + code->class_count + root_count));
  gint32 length = 0;

  if (keeper == PETRI_NULL)
    return PETRI_NULL;
  petri_array_store (thread, keeper, length++, petri_class_get_mirror (code->method->owner));
  for (guint i = 0; i < code->class_count; i++)
    petri_array_store (thread, keeper, length++,
                       petri_heap_read_weak (thread, &petri_class_objects[code->classes[i]->id]));
  for (guint i = 0; i < root_count; i++)
    petri_array_store (thread, keeper, length++, petri_heap_read_weak (thread, code->roots[i]));

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&petri_code_lock);
  if (code->keeper == NULL)
    g_atomic_pointer_set (&code->keeper, petri_root_new (PETRI_TABLE_WEAK, keeper));
  else if (*code->keeper == PETRI_NULL)
    petri_root_set (code->keeper, keeper);
  return petri_heap_read_weak (thread, code->keeper);
}

static inline PetriRef
get_keeper (PetriThread *thread, PetriCompiledCode *code)
{
  PetriRef *root = g_atomic_pointer_get (&code->keeper);

  return (root != NULL ? petri_heap_read_weak (thread, root) : PETRI_NULL)
             ?: make_keeper (thread, code);
}

static inline void
hold_reference (PetriValue *value, gpointer thread)
{
  petri_handle_new (thread, value->ref);
}

/* Moves @frame past those that it saves; its code is NULL if none is left. */
static gboolean
save_segment (PetriSegmentWriter *writer, PetriCompiledFrame *frame)
{
  PetriThread *thread = writer->thread;
  PetriReturnSlot top = frame->slot;
  PetriReturnSlot start = top - (frame->site->kind == PETRI_SITE_RUNTIME ? CALLOUT_WORDS : 0);
  PetriType return_type;

  do
    {
      if (*petri_handle_new (thread, get_keeper (thread, frame->code)) == PETRI_NULL)
        return FALSE;
      petri_compiled_frame_foreach_reference (frame, hold_reference, thread);
      return_type = frame->code->method->return_type;
    }
  while (petri_compiled_frame_find (frame, petri_compiled_frame_get_exit (frame))
         && (gsize) (frame->slot - top) < writer->limit);

  guint64 *words = petri_segment_writer_finish (
      writer, (PetriSegmentHeader){ frame->slot - top, TRUE, return_type }, frame->slot - start);
  if (words != NULL)
    memcpy (words, start, (frame->slot - start) * PETRI_SLOT_SIZE);
  return words != NULL;
}

static gboolean
save (PetriSegmentWriter *writer, PetriActivation *activation)
{
  PetriCompiledFrame frame;

  if (petri_compiled_frame_find (&frame, ((PetriCompiledActivation *) activation)->top)
      && frame.code->is_bridge)
    petri_compiled_frame_find (&frame, petri_compiled_frame_get_exit (&frame));
  while (frame.code != NULL)
    if (!save_segment (writer, &frame))
      return FALSE;
  return TRUE;
}

/* Restoring. */

static inline void
restore_reference (PetriValue *value, gpointer reader)
{
  value->j = petri_segment_reader_take_reference (reader);
}

/* Lays the frames out from @top, and returns the newest one's site. */
static inline const PetriSite *
restore (PetriSegmentReader *reader, PetriReturnSlot top)
{
  PetriReturnSlot end = top + reader->header.size;
  gsize count = reader->end - reader->words;
  const PetriSite *newest = NULL;
  PetriCompiledFrame frame;

  memcpy (end - count, reader->words, count * PETRI_SLOT_SIZE);
  for (PetriReturnSlot slot = top; slot != end; slot = petri_compiled_frame_get_exit (&frame))
    {
      petri_compiled_frame_find (&frame, slot);
      newest = newest ?: frame.site;
      reader->next_reference++;
      petri_compiled_frame_foreach_reference (&frame, restore_reference, reader);
      if (G_UNLIKELY (frame.code->state == PETRI_CODE_INVALID))
        petri_compiled_frame_patch (&frame);
    }
  return newest;
}

/* Frame pointers are the exception: they do lead into the stack that the frames came from. */
static void
relink_frames (const PetriCompiledActivation *activation, PetriCallout *callout)
{
  PetriValue *link = &callout->registers[PETRI_FRAME_POINTER];
  PetriCompiledFrame frame;

  for (PetriReturnSlot slot = &callout->return_address;;)
    {
      link->j = (gint64) petri_compiled_find_frame_pointer (activation, slot);
      if (!petri_compiled_frame_find (&frame, slot))
        return;
      slot = petri_compiled_frame_get_exit (&frame);
      link = (PetriValue *) (slot - 1);
    }
}

PetriReturnSlot
petri_callout_thaw (PetriThread *thread, PetriCallout *callout)
{
  PetriValue result = callout->registers[RESULT_REGISTER];
  const PetriSite *site = restore ((PetriSegmentReader *) callout->registers[READER_REGISTER].j,
                                   &callout->return_address);

  if (G_UNLIKELY (petri_keeps_frame_pointer ()))
    relink_frames (thread->engine_words[PETRI_THREAD_WORD_ACTIVATION], callout);
  if (site->kind != PETRI_SITE_RUNTIME)
    petri_callout_set_result (callout, site->result, result);
  if (G_LIKELY (!petri_has_exception (thread)))
    return &callout->return_address;
  return petri_compiled_unwind (thread, callout, &callout->return_address);
}

static PetriValue
run (PetriSegmentReader *reader, PetriValue result)
{
  PetriValue registers[PETRI_REGISTER_COUNT];

  registers[PETRI_SCRATCH].j = (gint64) reader->header.size * PETRI_SLOT_SIZE;
  registers[READER_REGISTER].j = (gint64) reader;
  registers[RESULT_REGISTER] = result;
  return petri_compiled_enter (reader->thread, reader->header.return_type, petri_stubs.thaw,
                               registers);
}

static gboolean
walk (PetriSegmentReader *reader, PetriFrameFunc func, PetriFrameRefFunc ref_func, gpointer data)
{
  gsize count = CALLOUT_WORDS + reader->header.size;
  g_autofree guint8 **stack = g_new (guint8 *, count + 1);
  PetriCompiledActivation activation = { .top = stack + CALLOUT_WORDS };

  stack[count] = NULL;
  restore (reader, activation.top);
  return petri_compiled_walk (&activation.base, func, ref_func, data);
}

const PetriSegmentKind petri_compiled_segments = { save, run, walk };

/* A compiled frame holds no address of its stack or its thread, so it can be saved as it lies. A
 * segment's words are a Summary, a bit for each word of stack that is a reference, and that stack:
 * from the newest return address, or from the registers below it if the frame is entering a
 * monitor. The references are the keepers of the frames' code, and then those that the bits show.
 *
 * A keeper is an array of all that a frame of the code must keep alive. The code has a weak root to
 * it, and is not freed until that has been cleared. */
#include "runtime/segments.h"

#include "runtime/deoptimise.h"

#include <engine/debugging.h>
#include <petri/exceptions.h>

/* Where the thaw stub has its arguments. */
#define READER_REGISTER (petri_java_arguments[0])
#define RESULT_REGISTER (petri_java_arguments[1])

#define CALLOUT_WORDS (offsetof (PetriCallout, return_address) / PETRI_SLOT_SIZE)
#define MAX_STACK_WORDS \
  (CALLOUT_WORDS + PETRI_LARGEST_SEGMENT_SIZE + PETRI_MAX_FRAME_SIZE / PETRI_SLOT_SIZE + 1)

/* With this, restoring need not look at any frame. */
typedef struct
{
  guint64 invalidation_count : 32; /* as it was */
  guint64 keeper_count : 16;
  guint64 register_count : 8;
  guint64 result : 8; /* the type of the newest frame's call */
} Summary;

G_STATIC_ASSERT (sizeof (Summary) == sizeof (guint64));

#define COUNT_BITMAP_WORDS(bits) (((bits) + 63) / 64)

#define FOR_EACH_BIT(index, bitmap, bit_count)                           \
  for (gsize word_ = 0; word_ < COUNT_BITMAP_WORDS (bit_count); word_++) \
    for (guint64 bits_ = (bitmap)[word_], index;                         \
         bits_ != 0 && ((index) = 64 * word_ + __builtin_ctzll (bits_), TRUE); bits_ &= bits_ - 1)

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
  PetriRef keeper = root != NULL ? petri_access_read (PETRI_ACCESS_WEAK_READ, &petri_heap.barriers,
                                                      &thread->mutator, NULL, root)
                                 : PETRI_NULL;

  return G_LIKELY (keeper != PETRI_NULL) ? keeper : make_keeper (thread, code);
}

/* A run of frames. */
typedef struct
{
  PetriValue *stack;
  gsize length;
  PetriType return_type;
  guint64 first_bits; /* most runs need no more, and these stay in a register */
  guint64 *is_reference;
} Run;

static inline void
note_reference (PetriValue *value, gpointer data)
{
  Run *self = data;
  gsize index = value - self->stack;

  if (G_LIKELY (index < 64))
    self->first_bits |= G_GUINT64_CONSTANT (1) << index;
  else
    self->is_reference[index / 64] |= G_GUINT64_CONSTANT (1) << index % 64;
}

/* Extends @self over about @limit words from @frame, and puts their keepers in handles. Moves
 * @frame past them; its code is NULL if no frame is left. */
static inline gboolean
survey (Run *self, PetriThread *thread, PetriCompiledFrame *frame, gsize limit)
{
  PetriReturnSlot enough = frame->slot + limit;
  const PetriCompiledCode *kept = NULL;
  gsize cleared = 1;

  do
    {
      self->length = (PetriValue *) petri_compiled_frame_get_exit (frame) - self->stack;
      for (; 64 * cleared < self->length; cleared++)
        ((volatile guint64 *) self->is_reference)[cleared] = 0; /* too few for memset () */
      petri_compiled_frame_foreach_reference (frame, note_reference, self);
      if (frame->code != kept
          && *petri_handle_new (thread, get_keeper (thread, frame->code)) == PETRI_NULL)
        return FALSE;
      kept = frame->code;
    }
  while (petri_compiled_frame_find (frame, (PetriReturnSlot) (self->stack + self->length))
         && frame->slot < enough);
  self->is_reference[0] = self->first_bits;
  self->return_type = kept->method->return_type;
  return TRUE;
}

static inline __attribute__ ((always_inline)) gboolean
save_segment (PetriSegmentWriter *writer, PetriCompiledFrame *frame)
{
  PetriThread *thread = writer->thread;
  guint register_count = frame->site->kind == PETRI_SITE_RUNTIME ? CALLOUT_WORDS : 0;
  PetriType result = frame->site->result;
  guint64 is_reference[COUNT_BITMAP_WORDS (MAX_STACK_WORDS)];
  Run run = { (PetriValue *) frame->slot - register_count, .is_reference = is_reference };
  const PetriRef *keepers = thread->handle_top;

  if (!survey (&run, thread, frame, writer->limit))
    return FALSE;

  guint keeper_count = thread->handle_top - keepers;
  FOR_EACH_BIT (index, is_reference, run.length)
  petri_handle_new (thread, run.stack[index].ref);

  gsize bitmap_length = COUNT_BITMAP_WORDS (run.length);
  guint64 *words = petri_segment_writer_finish (
      writer, (PetriSegmentHeader){ run.length - register_count, TRUE, run.return_type },
      1 + bitmap_length + run.length);
  if (words == NULL)
    return FALSE;
  *(Summary *) words++ =
      (Summary){ petri_code_invalidation_count, keeper_count, register_count, result };
  for (gsize i = 0; i < bitmap_length; i++)
    *words++ = ((volatile guint64 *) is_reference)[i];
  memcpy (words, run.stack, run.length * sizeof *words);
  return TRUE;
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

/* Lays the frames out from @top. */
static inline Summary
restore (PetriSegmentReader *reader, PetriReturnSlot top)
{
  Summary summary = *(const Summary *) reader->words;
  PetriValue *stack = (PetriValue *) top - summary.register_count;
  gsize length = summary.register_count + reader->header.size;
  const guint64 *is_reference = reader->words + 1;
  PetriSegmentReader references = *reader;

  memcpy (stack, reader->end - length, length * sizeof *stack);
  references.next_reference += summary.keeper_count;
  FOR_EACH_BIT (index, is_reference, length)
  stack[index].j = petri_segment_reader_take_reference (&references);
  return summary;
}

static G_GNUC_NO_INLINE void
patch_invalid_frames (PetriReturnSlot slot)
{
  for (PetriCompiledFrame frame; petri_compiled_frame_find (&frame, slot);
       slot = petri_compiled_frame_get_exit (&frame))
    if (frame.code->state == PETRI_CODE_INVALID)
      petri_compiled_frame_patch (&frame);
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
  Summary summary = restore ((PetriSegmentReader *) callout->registers[READER_REGISTER].j,
                             &callout->return_address);

  /* A debugger may have asked meanwhile to hear of a frame's return. */
  if (G_UNLIKELY (petri_is_debuggable))
    petri_compiled_frames_deoptimise (thread);
  else if (G_UNLIKELY (summary.invalidation_count != petri_code_invalidation_count))
    patch_invalid_frames (&callout->return_address);
  if (G_UNLIKELY (petri_keeps_frame_pointer ()))
    relink_frames (thread->engine_words[PETRI_THREAD_WORD_ACTIVATION], callout);
  if (summary.register_count == 0)
    petri_callout_set_result (callout, summary.result, result);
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

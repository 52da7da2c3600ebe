/* The interpreter's frames in the segments of a continuation.
 *
 * The words are for each frame, the newest first: a SavedFrame; a bit for each of its slots, which
 * is set unless that holds zero; and the slots whose bits are set. Those that are references go
 * among the segment's references instead, followed by the mirror of a class that could unload. */
#include "continuations.h"
#include "frames.h"
#include "loop.h"

/* Addresses have 47 bits, and a translation's is a multiple of 16. */
typedef struct
{
  guint64 translation : 43;
  guint64 unit : 21;
} SavedFrame;

#define TRANSLATION_ALIGNMENT 16

/* Every other saved frame is inside a call. */
static gboolean
is_entering_monitor (const PetriTranslation *translation, const PetriInstruction *pc)
{
  return translation->sites[pc - translation->code].operation == PETRI_DO_MONITOR_ENTER;
}

static guint
count_slots (const PetriTranslation *translation, const PetriInstruction *pc)
{
  return is_entering_monitor (translation, pc) ? translation->frame_size
                                               : pc[-1].b - PETRI_HEADER_SLOTS;
}

static guint
count_bitmap_words (guint slot_count)
{
  return (slot_count + 63) / 64;
}

static gboolean
has_bit (const guint64 *bitmap, guint index)
{
  return bitmap[index / 64] >> index % 64 & 1;
}

static gboolean
can_unload (const PetriTranslation *translation)
{
  return !(translation->method->owner->flags & PETRI_CLASS_PERMANENT);
}

static PetriMethod *
get_method (PetriPosition position)
{
  return petri_position_get_translation (position)->method;
}

/* Saving. */

/* Puts the frame's references in handles, and returns the number of its words. */
static gsize
hold_references (PetriThread *thread, PetriPosition at)
{
  const PetriTranslation *translation = petri_position_get_translation (at);
  const guint64 *references = petri_position_get_reference_map (at);
  guint slot_count = count_slots (translation, at.pc);
  gsize count = 1 + count_bitmap_words (slot_count);

  for (guint slot = 0; slot < slot_count; slot++)
    if (!has_bit (references, slot))
      count += at.fp[slot].j != 0;
    else if (at.fp[slot].ref != PETRI_NULL)
      petri_handle_new (thread, at.fp[slot].ref);
  if (can_unload (translation))
    petri_handle_new (thread, petri_class_get_mirror (translation->method->owner));
  return count;
}

/* Returns the end of its words. */
static guint64 *
write_words (guint64 *words, PetriPosition at)
{
  const PetriTranslation *translation = petri_position_get_translation (at);
  const guint64 *references = petri_position_get_reference_map (at);
  guint slot_count = count_slots (translation, at.pc);
  guint64 *is_saved = words + 1;

  *(SavedFrame *) words =
      (SavedFrame){ (guintptr) translation / TRANSLATION_ALIGNMENT, at.pc - translation->code };
  words = is_saved + count_bitmap_words (slot_count);
  memset (is_saved, 0, (words - is_saved) * sizeof *words);
  for (guint slot = 0; slot < slot_count; slot++)
    {
      if (has_bit (references, slot) ? at.fp[slot].ref == PETRI_NULL : at.fp[slot].j == 0)
        continue;
      is_saved[slot / 64] |= G_GUINT64_CONSTANT (1) << slot % 64;
      if (!has_bit (references, slot))
        *words++ = at.fp[slot].j;
    }
  return words;
}

/* Moves @at past the frames that it saves. */
static gboolean
save_segment (PetriSegmentWriter *writer, PetriPosition *at)
{
  PetriPosition first = *at;
  gsize size = 0, count = 0;

  for (; size < writer->limit && get_method (*at) != NULL; *at = petri_position_get_caller (*at))
    {
      if ((get_method (*at)->marks & PETRI_MARK_WATCHED)
          || (get_method (*at)->access & PETRI_ACC_NATIVE))
        return FALSE;
      size += PETRI_HEADER_SLOTS + count_slots (petri_position_get_translation (*at), at->pc);
      count += hold_references (writer->thread, *at);
    }

  guint64 *words = petri_segment_writer_finish (writer, (PetriSegmentHeader){ size }, count);
  for (; words != NULL && first.fp != at->fp; first = petri_position_get_caller (first))
    words = write_words (words, first);
  return words != NULL;
}

static gboolean
save (PetriSegmentWriter *writer, PetriActivation *activation)
{
  PetriPosition at = ((PetriInterpretedActivation *) activation)->top;

  if (get_method (at) != NULL && petri_position_get_site (at).operation == PETRI_DO_RUN_NATIVE)
    at = petri_position_get_caller (at);
  while (get_method (at) != NULL)
    if (!save_segment (writer, &at))
      return FALSE;
  return TRUE;
}

/* Restoring. */

/* Makes the next frame, with no caller yet, so that its callee would be at @end. */
static PetriPosition
restore_frame (PetriSegmentReader *reader, PetriValue *end)
{
  SavedFrame saved = *(const SavedFrame *) reader->words;
  PetriTranslation *translation =
      GSIZE_TO_POINTER ((guintptr) saved.translation * TRANSLATION_ALIGNMENT);
  guint slot_count = count_slots (translation, translation->code + saved.unit);
  PetriPosition at = { end - PETRI_HEADER_SLOTS - slot_count, translation->code + saved.unit };
  const guint64 *is_saved = reader->words + 1;

  petri_frame_get_header (at.fp)->translation = translation;
  reader->words = is_saved + count_bitmap_words (slot_count);

  const guint64 *references = petri_position_get_reference_map (at);
  for (guint slot = 0; slot < slot_count; slot++)
    at.fp[slot].j = !has_bit (is_saved, slot)    ? 0
                    : has_bit (references, slot) ? petri_segment_reader_take_reference (reader)
                                                 : (gint64) *reader->words++;
  reader->next_reference += can_unload (translation);
  return at;
}

static void
set_caller (PetriValue *fp, PetriValue *caller, PetriInstruction *call)
{
  petri_frame_get_header (fp)->caller = caller;
  petri_frame_get_header (fp)->call = call;
}

/* Lays the frames out from the top down. */
static PetriValue
run (PetriSegmentReader *reader, PetriValue result)
{
  PetriThread *thread = reader->thread;
  PetriValue *fp;
  PetriPosition entry = petri_entry_frame_push (thread, &fp);
  PetriPosition top = restore_frame (reader, fp + reader->header.size);

  for (fp = top.fp; reader->words != reader->end;)
    {
      PetriPosition caller = restore_frame (reader, fp);

      set_caller (fp, caller.fp, caller.pc - 1);
      fp = caller.fp;
    }
  set_caller (fp, entry.fp, entry.pc);

  if (petri_has_exception (thread))
    return petri_interpreter_run (thread, top, TRUE);
  if (is_entering_monitor (petri_position_get_translation (top), top.pc))
    return petri_interpreter_run (thread, (PetriPosition){ top.fp, top.pc + 1 }, FALSE);
  return petri_interpreter_return_to (thread, (PetriPosition){ top.fp, top.pc - 1 }, result);
}

static gboolean
walk (PetriSegmentReader *reader, PetriFrameFunc func, PetriFrameRefFunc ref_func, gpointer data)
{
  g_autofree PetriValue *slots = g_new (PetriValue, reader->header.size + PETRI_HEADER_SLOTS);

  while (reader->words != reader->end)
    {
      PetriPosition at = restore_frame (reader, slots + reader->header.size + PETRI_HEADER_SLOTS);

      if (!func (&(PetriFrame){ get_method (at), petri_position_get_site (at).bci,
                                petri_walk_lends_locals ? at.fp : NULL },
                 data))
        return FALSE;
      if (ref_func != NULL)
        petri_position_report_references (at, ref_func, data);
    }
  return TRUE;
}

const PetriSegmentKind petri_interpreted_segments = { save, run, walk };

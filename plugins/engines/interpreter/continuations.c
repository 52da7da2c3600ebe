/* Suspends and resumes continuations. Compiled frames are saved as the interpreter's, as if they
 * had been deoptimised, so that what is saved depends on no thread, stack or compiled code.
 *
 * The words are the size of the run in slots, and then for each frame, the newest first: a
 * SavedFrame; a bit for each of its slots, which is set unless that holds zero; and the slots whose
 * bits are set. Those that are references go among the objects instead. */
#include "continuations.h"
#include "frames.h"
#include "loop.h"
#include <petri/continuations.h>
#include <petri/registry.h>
#include <setjmp.h>

/* Where a continuation's frames begin. It lies on the machine stack. */
typedef struct Entry
{
  struct Entry *older;
  PetriActivation *activation; /* the newest that is not the continuation's */
  guint c_depth;
  jmp_buf exit;
} Entry;

/* Addresses have 47 bits, and a translation's is a multiple of 16. */
typedef struct
{
  guint64 translation : 43;
  guint64 unit : 21; /* of the call */
} SavedFrame;

#define TRANSLATION_ALIGNMENT 16

static __thread Entry *newest_entry;
static __thread guint c_depth; /* the calls from C code that are under way */

PetriValue
petri_interpreter_call_from_c (PetriThread *thread, PetriMethod *method,
                               const PetriValue *arguments)
{
  c_depth++;
  PetriValue result = petri_interpreter_call (thread, method, arguments);
  c_depth--;
  return result;
}

static guint
count_slots (const PetriInstruction *call)
{
  return call->b - PETRI_HEADER_SLOTS;
}

static guint
count_bitmap_words (const PetriInstruction *call)
{
  return (count_slots (call) + 63) / 64;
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

/* Suspending. */

typedef struct
{
  PetriThread *thread;
  GArray *words;
  GPtrArray *objects; /* the addresses of slots and handles, which collections keep up to date */
  GArray *scratch;    /* for rebuilding a compiled frame */
  gsize size;
  gboolean is_pinned;
} Copy;

static void
save_slots (Copy *self, PetriPosition call, gboolean is_on_stack)
{
  const guint64 *references =
      petri_position_get_reference_map ((PetriPosition){ call.fp, call.pc + 1 });
  guint start = self->words->len;

  g_array_set_size (self->words, start + count_bitmap_words (call.pc));
  for (guint slot = 0; slot < count_slots (call.pc); slot++)
    {
      PetriValue *value = &call.fp[slot];

      if (has_bit (references, slot) ? value->ref == PETRI_NULL : value->j == 0)
        continue;
      g_array_index (self->words, guint64, start + slot / 64) |= G_GUINT64_CONSTANT (1)
                                                                 << slot % 64;
      if (!has_bit (references, slot))
        g_array_append_vals (self->words, value, 1);
      else
        g_ptr_array_add (self->objects,
                         is_on_stack ? &value->ref : petri_handle_new (self->thread, value->ref));
    }
}

/* Resuming on a stack that is nearly full would overflow it, so a deep run stays where it is. */
static void
save_frame (Copy *self, PetriPosition call, gboolean is_on_stack)
{
  const PetriTranslation *translation = petri_position_get_translation (call);
  PetriThread *thread = self->thread;
  SavedFrame saved = { (guintptr) translation / TRANSLATION_ALIGNMENT,
                       call.pc - translation->code };

  self->size += call.pc->b;
  self->is_pinned |= (translation->method->marks & PETRI_MARK_WATCHED)
                     || self->size * sizeof (PetriValue) > thread->stack_size / 2
                     || (thread->handle_top + call.pc->b > thread->handle_limit
                         && !petri_thread_ensure_handles (thread, call.pc->b));
  if (self->is_pinned)
    return;

  g_array_append_val (self->words, saved);
  save_slots (self, call, is_on_stack);
  if (can_unload (translation))
    g_ptr_array_add (self->objects, petri_handle_new (thread, petri_class_get_mirror (
                                                                  translation->method->owner)));
}

static void
save_compiled_frame (const PetriResumedFrame *frame, gpointer data)
{
  Copy *self = data;

  g_array_set_size (self->scratch,
                    PETRI_HEADER_SLOTS
                        + petri_method_get_stepwise_translation (frame->method)->frame_size);
  PetriValue *fp = &g_array_index (self->scratch, PetriValue, PETRI_HEADER_SLOTS);
  save_frame (self, petri_frame_rebuild (frame, fp, (PetriPosition){}), FALSE);
}

/* The only native method among them is the one that is suspending. */
static void
save_interpreted_frames (Copy *self, const PetriInterpretedActivation *activation)
{
  for (PetriPosition at = activation->top; petri_position_get_translation (at)->method != NULL;
       at = petri_position_get_caller (at))
    if (!(petri_position_get_translation (at)->method->access & PETRI_ACC_NATIVE))
      save_frame (self, (PetriPosition){ at.fp, at.pc - 1 }, TRUE);
}

static gboolean
make_arrays (const Copy *self, PetriSuspendedFrames frames)
{
  PetriThread *thread = self->thread;

  *frames.words = petri_heap_new_array (thread, petri_class_for_primitive_array (PETRI_TYPE_LONG),
                                        (gint32) self->words->len + 1);
  if (*frames.words != PETRI_NULL)
    *frames.objects =
        petri_heap_new_array (thread, petri_base_classes.object_array, (gint32) self->objects->len);
  if (petri_take_exception (thread) != PETRI_NULL)
    return FALSE;

  PetriValue *words = petri_array_get_elements (*frames.words);
  words[0].j = (gint64) self->size;
  memcpy (words + 1, self->words->data, self->words->len * sizeof *words);
  for (guint i = 0; i < self->objects->len; i++)
    petri_array_store (thread, *frames.objects, (gint32) i, *(PetriRef *) self->objects->pdata[i]);
  return TRUE;
}

static gboolean
is_pinned (PetriThread *thread)
{
  return c_depth != newest_entry->c_depth || thread->has_faulted;
}

static gboolean
suspend (PetriThread *thread, PetriSuspendedFrames frames)
{
  if (is_pinned (thread))
    return FALSE;

  G_GNUC_UNUSED g_auto (PetriScope) scope = petri_scope_open (thread);
  g_autoptr (GArray) words = g_array_sized_new (FALSE, TRUE, sizeof (PetriValue), 128);
  g_autoptr (GArray) scratch = g_array_sized_new (FALSE, FALSE, sizeof (PetriValue), 64);
  g_autoptr (GPtrArray) objects = g_ptr_array_sized_new (32);
  Copy copy = { thread, words, objects, scratch };

  for (PetriActivation *each = thread->engine_words[PETRI_THREAD_WORD_ACTIVATION];
       each != newest_entry->activation && !copy.is_pinned; each = each->older)
    if (each->kind == &petri_interpreted_activation_kind)
      save_interpreted_frames (&copy, (PetriInterpretedActivation *) each);
    else if (!petri_tier->describe_frames (thread, each, save_compiled_frame, &copy))
      copy.is_pinned = TRUE;
  return !copy.is_pinned && make_arrays (&copy, frames);
}

/* The C frames on the way are the engines' own, which hold nothing but handles. */
static void
leave (PetriThread *thread)
{
  _longjmp (newest_entry->exit, 1);
}

/* Resuming. */

/* Reads frames back. No safepoint may come meanwhile. */
typedef struct
{
  PetriThread *thread;
  const guint64 *next_word;
  const guint64 *end;
  PetriRef objects;
  gint32 next_object;

  /* The frame that is being read. */
  PetriTranslation *translation;
  PetriInstruction *call;
} Reader;

static Reader
reader_open (PetriThread *thread, const PetriSuspendedFrames *frames)
{
  const guint64 *words = petri_array_get_elements (*frames->words);

  return (Reader){ thread, words + 1, words + petri_array_get_length (*frames->words),
                   *frames->objects };
}

static gboolean
reader_advance (Reader *self)
{
  if (self->next_word == self->end)
    return FALSE;

  SavedFrame saved = *(const SavedFrame *) self->next_word++;
  self->translation = GSIZE_TO_POINTER ((guintptr) saved.translation * TRANSLATION_ALIGNMENT);
  self->call = self->translation->code + saved.unit;
  return TRUE;
}

/* Makes that frame at @fp, with no caller yet. */
static PetriPosition
reader_restore (Reader *self, PetriValue *fp)
{
  PetriPosition position = { fp, self->call + 1 };
  const guint64 *is_saved = self->next_word;

  petri_frame_get_header (fp)->translation = self->translation;
  self->next_word += count_bitmap_words (self->call);

  const guint64 *references = petri_position_get_reference_map (position);
  for (guint slot = 0; slot < count_slots (self->call); slot++)
    fp[slot].j = !has_bit (is_saved, slot) ? 0
                 : has_bit (references, slot)
                     ? petri_array_load (self->thread, self->objects, self->next_object++)
                     : (gint64) *self->next_word++;
  self->next_object += can_unload (self->translation);
  return position;
}

/* Lays the frames out from the top down, and runs them. */
static void
run_saved_frames (PetriThread *thread, PetriSuspendedFrames frames)
{
  PetriValue *fp;
  PetriPosition entry = petri_entry_frame_push (thread, &fp);
  PetriPosition top = {};

  fp += *(gint64 *) petri_array_get_elements (*frames.words);
  if ((petri_slot_stack_is_full (thread, fp) && !petri_throw_stack_overflow (thread))
      || !petri_check_stack (thread))
    return;

  for (Reader reader = reader_open (thread, &frames); reader_advance (&reader);)
    {
      PetriFrameHeader *callee = petri_frame_get_header (fp);

      fp -= reader.call->b;
      callee->caller = fp;
      callee->call = reader.call;
      reader_restore (&reader, fp);
      if (top.fp == NULL)
        top = (PetriPosition){ fp, reader.call };
    }
  petri_frame_get_header (fp)->caller = entry.fp;
  petri_frame_get_header (fp)->call = entry.pc;
  *frames.words = *frames.objects = PETRI_NULL;
  petri_interpreter_return_to (thread, top, (PetriValue){ 0 });
}

/* Runs @method, or without one @frames. */
static void
enter (PetriThread *thread, PetriMethod *method, const PetriValue *arguments,
       PetriSuspendedFrames frames)
{
  Entry entry = { newest_entry, thread->engine_words[PETRI_THREAD_WORD_ACTIVATION], c_depth };
  gpointer interpreted = thread->engine_words[PETRI_THREAD_WORD_INTERPRETED];
  PetriRef *handle_top = thread->handle_top;

  newest_entry = &entry;
  if (_setjmp (entry.exit) != 0)
    {
      thread->engine_words[PETRI_THREAD_WORD_ACTIVATION] = entry.activation;
      thread->engine_words[PETRI_THREAD_WORD_INTERPRETED] = interpreted;
      thread->handle_top = handle_top;
    }
  else if (method != NULL)
    petri_interpreter_call (thread, method, arguments);
  else
    run_saved_frames (thread, frames);
  newest_entry = entry.older;
}

static void
start (PetriThread *thread, PetriMethod *method, const PetriValue *arguments)
{
  enter (thread, method, arguments, (PetriSuspendedFrames){});
}

static void
resume (PetriThread *thread, PetriSuspendedFrames frames)
{
  enter (thread, NULL, NULL, frames);
}

static void
walk (const PetriSuspendedFrames *frames, PetriFrameFunc func, PetriFrameRefFunc ref_func,
      gpointer data)
{
  for (Reader reader = reader_open (petri_current_thread, frames); reader_advance (&reader);)
    {
      g_autofree PetriValue *slots = g_new (PetriValue, reader.call->b);
      PetriPosition position = reader_restore (&reader, slots + PETRI_HEADER_SLOTS);

      if (!func (
              &(PetriFrame){ reader.translation->method, petri_position_get_site (position).bci },
              data))
        return;
      if (ref_func != NULL)
        petri_position_report_references (position, ref_func, data);
    }
}

void
petri_continuations_start (void)
{
  static const PetriContinuations table = { start, resume, is_pinned, suspend, leave, walk };

  petri_registry_publish (PETRI_CONTINUATIONS, PETRI_CONTINUATIONS_VERSION, &table);
}

/* Suspends and resumes continuations. Compiled frames are saved as the interpreter's, as if they
 * had been deoptimised, so that what is saved depends on no thread, stack or compiled code.
 *
 * The words are the size of the run in slots, and then each frame, the newest first: a SavedFrame,
 * and its slots as far as its callee's header. The objects are those slots' references, in order.
 */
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

typedef struct
{
  PetriTranslation *translation;
  PetriInstruction *call;
} SavedFrame;

#define SAVED_FRAME_WORDS (sizeof (SavedFrame) / sizeof (PetriValue))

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
hold_slot (guint slot, PetriRef *ref, gpointer data)
{
  g_ptr_array_add (((Copy *) data)->objects, ref);
}

static void
hold_value (guint slot, PetriRef *ref, gpointer data)
{
  Copy *self = data;

  g_ptr_array_add (self->objects, petri_handle_new (self->thread, *ref));
}

/* Resuming on a stack that is nearly full would overflow it, so a deep run stays where it is. */
static inline void
save_frame (Copy *self, PetriPosition call, void (*hold) (guint slot, PetriRef *ref, gpointer data))
{
  SavedFrame saved = { petri_position_get_translation (call), call.pc };

  self->size += call.pc->b;
  self->is_pinned |= (saved.translation->method->marks & PETRI_MARK_WATCHED)
                     || self->size * sizeof (PetriValue) > self->thread->stack_size / 2
                     || !petri_thread_ensure_handles (self->thread, call.pc->b);
  if (self->is_pinned)
    return;

  g_array_append_vals (self->words, &saved, SAVED_FRAME_WORDS);
  g_array_append_vals (self->words, call.fp, count_slots (call.pc));
  petri_position_foreach_reference ((PetriPosition){ call.fp, call.pc + 1 }, hold, self);
  if (can_unload (saved.translation))
    hold_value (0, &(PetriRef){ petri_class_get_mirror (saved.translation->method->owner) }, self);
}

static void
save_compiled_frame (const PetriResumedFrame *frame, gpointer data)
{
  Copy *self = data;

  g_array_set_size (self->scratch,
                    PETRI_HEADER_SLOTS
                        + petri_method_get_stepwise_translation (frame->method)->frame_size);
  PetriValue *fp = &g_array_index (self->scratch, PetriValue, PETRI_HEADER_SLOTS);
  save_frame (self, petri_frame_rebuild (frame, fp, (PetriPosition){}), hold_value);
}

/* The only native method among them is the one that is suspending. */
static void
save_interpreted_frames (Copy *self, const PetriInterpretedActivation *activation)
{
  for (PetriPosition at = activation->top; petri_position_get_translation (at)->method != NULL;
       at = petri_position_get_caller (at))
    if (!(petri_position_get_translation (at)->method->access & PETRI_ACC_NATIVE))
      save_frame (self, (PetriPosition){ at.fp, at.pc - 1 }, hold_slot);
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

static PetriPinning
get_pinning (PetriThread *thread)
{
  if (c_depth != newest_entry->c_depth || thread->has_faulted)
    return PETRI_PINNED_BY_FRAME;
  return thread->lock_count + thread->monitor_count > 0 ? PETRI_PINNED_BY_MONITOR : PETRI_UNPINNED;
}

static PetriPinning
suspend (PetriThread *thread, PetriSuspendedFrames frames)
{
  if (get_pinning (thread) != PETRI_UNPINNED)
    return get_pinning (thread);

  G_GNUC_UNUSED g_auto (PetriScope) scope = petri_scope_open (thread);
  g_autoptr (GArray) words = g_array_sized_new (FALSE, FALSE, sizeof (PetriValue), 128);
  g_autoptr (GArray) scratch = g_array_new (FALSE, FALSE, sizeof (PetriValue));
  g_autoptr (GPtrArray) objects = g_ptr_array_sized_new (32);
  Copy copy = { thread, words, objects, scratch };

  for (PetriActivation *each = thread->engine_words[PETRI_THREAD_WORD_ACTIVATION];
       each != newest_entry->activation && !copy.is_pinned; each = each->older)
    if (each->kind == &petri_interpreted_activation_kind)
      save_interpreted_frames (&copy, (PetriInterpretedActivation *) each);
    else if (!petri_tier->describe_frames (thread, each, save_compiled_frame, &copy))
      copy.is_pinned = TRUE;
  return copy.is_pinned || !make_arrays (&copy, frames) ? PETRI_PINNED_BY_FRAME : PETRI_UNPINNED;
}

/* The C frames on the way are the engines' own, which hold nothing but handles. */
static void
leave (PetriThread *thread)
{
  _longjmp (newest_entry->exit, 1);
}

/* Resuming. */

typedef struct
{
  PetriThread *thread;
  PetriRef objects;
  gint32 next;
} Source;

static void
restore_reference (guint slot, PetriRef *ref, gpointer data)
{
  Source *source = data;

  *ref = petri_array_load (source->thread, source->objects, source->next++);
}

#define FOR_EACH_SAVED_FRAME(saved, words)                                                         \
  for (const SavedFrame *saved = (gpointer) ((PetriValue *) petri_array_get_elements (words) + 1), \
                        *end_ = (gpointer) ((PetriValue *) petri_array_get_elements (words)        \
                                            + petri_array_get_length (words));                     \
       (saved) != end_;                                                                            \
       (saved) = (gpointer) ((PetriValue *) ((saved) + 1) + count_slots ((saved)->call)))

/* Lays the frames out from the top down, and runs them. */
static void
run_saved_frames (PetriThread *thread, PetriSuspendedFrames frames)
{
  Source source = { thread, *frames.objects };
  PetriValue *fp;
  PetriPosition entry = petri_entry_frame_push (thread, &fp);
  PetriPosition top = {};

  fp += *(gint64 *) petri_array_get_elements (*frames.words);
  if ((petri_slot_stack_is_full (thread, fp) && !petri_throw_stack_overflow (thread))
      || !petri_check_stack (thread))
    return;

  FOR_EACH_SAVED_FRAME (saved, *frames.words)
  {
    PetriFrameHeader *callee = petri_frame_get_header (fp);

    fp -= saved->call->b;
    callee->caller = fp;
    callee->call = saved->call;
    *petri_frame_get_header (fp) = (PetriFrameHeader){ saved->translation, entry.fp, entry.pc };
    memcpy (fp, saved + 1, count_slots (saved->call) * sizeof *fp);
    petri_position_foreach_reference ((PetriPosition){ fp, saved->call + 1 }, restore_reference,
                                      &source);
    source.next += can_unload (saved->translation);
    if (top.fp == NULL)
      top = (PetriPosition){ fp, saved->call };
  }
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
walk (PetriRef words, PetriFrameFunc func, gpointer data)
{
  FOR_EACH_SAVED_FRAME (saved, words)
  {
    const PetriTranslation *translation = saved->translation;

    if (!func (&(PetriFrame){ translation->method,
                              translation->sites[saved->call - translation->code].bci },
               data))
      return;
  }
}

void
petri_continuations_start (void)
{
  static const PetriContinuations table = { start, resume, get_pinning, suspend, leave, walk };

  petri_registry_publish (PETRI_CONTINUATIONS, PETRI_CONTINUATIONS_VERSION, &table);
}

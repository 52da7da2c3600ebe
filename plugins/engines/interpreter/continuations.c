/* Suspends and resumes continuations, a segment at a time; see engine/segments.h. */
#include "continuations.h"
#include "debugging/probes.h"
#include <petri/compound-objects.h>
#include <petri/continuations.h>
#include <petri/inline-allocation.h>
#include <petri/registry.h>

/* Where a continuation's frames begin. As an activation, it stands for those still saved. */
typedef struct Entry
{
  PetriActivation base;
  PetriThread *thread;
  PetriRef *saved; /* handles */
  PetriRef *spare_words;
  gsize saved_size;

  struct Entry *outer;
  guint c_depth;
  gpointer interpreted; /* the thread's word, as it was */
  gpointer exit[5];     /* for __builtin_longjmp () */
} Entry;

static __thread Entry *newest_entry;
static __thread guint c_depth; /* the calls from C code that are under way */
static PetriContentionFunc contention_func;

PetriValue
petri_interpreter_call_from_c (PetriThread *thread, PetriMethod *method,
                               const PetriValue *arguments)
{
  c_depth++;
  PetriValue result = petri_interpreter_call (thread, method, arguments);
  c_depth--;
  return result;
}

/* Segments. */

static inline PetriRef
new_array (PetriThread *thread, PetriClass *klass, gint32 length)
{
  return petri_try_allocate_array (thread, klass->id, length)
             ?: petri_heap_new_array (thread, klass, length);
}

guint64 *
petri_segment_writer_finish (PetriSegmentWriter *self, PetriSegmentHeader header, gsize count)
{
  static PetriClass *long_array;
  PetriThread *thread = self->thread;
  gint32 length = (gint32) (thread->handle_top - self->elements);
  PetriRef *words = &self->elements[PETRI_SEGMENT_WORDS];

  if (G_UNLIKELY (long_array == NULL))
    long_array = petri_class_for_primitive_array (PETRI_TYPE_LONG);

  /* A thread that switches in a loop saves as many words each time. */
  if (*self->spare_words != PETRI_NULL
      && petri_array_get_length (*self->spare_words) == (gint32) count + 1)
    {
      *words = *self->spare_words;
      *self->spare_words = PETRI_NULL;
    }
  else
    *words = new_array (thread, long_array, (gint32) count + 1);

  PetriRef segment = *words != PETRI_NULL
                         ? new_array (thread, petri_base_classes.object_array, length)
                         : PETRI_NULL;
  if (segment == PETRI_NULL)
    return NULL;
  petri_heap_store_elements (thread, segment, 0, self->elements, length);
  if (*self->oldest != PETRI_NULL)
    petri_array_store (thread, *self->oldest, PETRI_SEGMENT_OLDER, segment);
  else
    *self->newest = segment;
  *self->oldest = segment;
  self->total_size += header.size;
  self->limit = MIN (2 * self->limit, PETRI_LARGEST_SEGMENT_SIZE);
  thread->handle_top = self->elements + PETRI_SEGMENT_REFERENCES;

  PetriSegmentHeader *start = petri_array_get_elements (*words);
  *start = header;
  return (guint64 *) (start + 1);
}

static inline PetriRef
get_part (PetriThread *thread, PetriRef segment, guint index)
{
  return petri_load_or_observe (thread, segment,
                                PETRI_ARRAY_ELEMENTS_OFFSET + sizeof (PetriRef) * index);
}

static inline PetriSegmentHeader *
get_header (PetriThread *thread, PetriRef segment)
{
  return petri_array_get_elements (get_part (thread, segment, PETRI_SEGMENT_WORDS));
}

static inline const PetriSegmentKind *
open_segment (PetriSegmentReader *reader, PetriThread *thread, PetriRef segment)
{
  PetriRef array = get_part (thread, segment, PETRI_SEGMENT_WORDS);
  const guint64 *words = petri_array_get_elements (array);

  *reader = (PetriSegmentReader){ thread,
                                  segment,
                                  *(const PetriSegmentHeader *) words,
                                  words + 1,
                                  words + petri_array_get_length (array),
                                  PETRI_SEGMENT_REFERENCES };
  return reader->header.is_compiled ? petri_tier->segments : &petri_interpreted_segments;
}

/* Walking. */

static gboolean
walk_segments (PetriThread *thread, PetriRef segment, PetriFrameFunc func,
               PetriFrameRefFunc ref_func, gpointer data)
{
  PetriSegmentReader reader;

  for (; segment != PETRI_NULL; segment = get_part (thread, segment, PETRI_SEGMENT_OLDER))
    if (!open_segment (&reader, thread, segment)->walk (&reader, func, ref_func, data))
      return FALSE;
  return TRUE;
}

static void
walk (PetriThread *thread, PetriRef frames, PetriFrameFunc func, PetriFrameRefFunc ref_func,
      gpointer data)
{
  walk_segments (thread, frames, func, ref_func, data);
}

static gboolean
walk_entry (PetriActivation *activation, PetriFrameFunc func, PetriFrameRefFunc ref_func,
            gpointer data)
{
  const Entry *self = (const Entry *) activation;
  gboolean is_own = self->thread == petri_current_thread && petri_heap_get_pause () == NULL;

  return walk_segments (is_own ? self->thread : NULL, *self->saved, func, ref_func, data);
}

/* Its roots are handles. */
static gboolean
visit_entry (PetriActivation *activation, PetriRootVisitor *visitor, PetriWatermark *watermark)
{
  return FALSE;
}

static const PetriActivationKind entry_kind = { walk_entry, visit_entry };

gboolean
petri_activation_is_saved (const PetriActivation *self)
{
  return self->kind == &entry_kind;
}

/* Suspending. */

/* A recursion that switches on its way down would never overflow, so one that has saved more than
 * the two engines' stacks could hold stays where it is. */
static gboolean
is_pinned (PetriThread *thread)
{
  return c_depth != newest_entry->c_depth || thread->has_faulted
         || petri_thread_has_requests (thread)
         || newest_entry->saved_size * sizeof (PetriValue) > 2 * thread->stack_size;
}

static gboolean
save_activations (PetriSegmentWriter *writer, const Entry *entry)
{
  for (PetriActivation *each = writer->thread->engine_words[PETRI_THREAD_WORD_ACTIVATION];
       each != &entry->base; each = each->older)
    if (!(each->kind == &petri_interpreted_activation_kind ? &petri_interpreted_segments
                                                           : petri_tier->segments)
             ->save (writer, each))
      return FALSE;
  return TRUE;
}

static PetriRef
suspend (PetriThread *thread)
{
  if (is_pinned (thread))
    return PETRI_NULL;

  G_GNUC_UNUSED g_auto (PetriScope) scope = petri_scope_open (thread);
  const Entry *entry = newest_entry;
  PetriSegmentWriter writer = { thread, PETRI_FIRST_SEGMENT_SIZE, entry->saved_size,
                                .spare_words = entry->spare_words };

  writer.newest = petri_handle_new (thread, PETRI_NULL);
  writer.oldest = petri_handle_new (thread, PETRI_NULL);
  writer.elements = petri_handle_new (thread, PETRI_NULL);
  petri_handle_new (thread, PETRI_NULL);
  if (!save_activations (&writer, entry))
    {
      petri_take_exception (thread);
      return PETRI_NULL;
    }
  if (*entry->saved != PETRI_NULL)
    petri_array_store (thread, *writer.oldest, PETRI_SEGMENT_OLDER, *entry->saved);
  get_header (thread, *writer.newest)->total_size = (guint32) writer.total_size;
  return *writer.newest;
}

/* The C frames on the way are the engines' own, which hold nothing but handles. */
static void
leave (PetriThread *thread)
{
  __builtin_longjmp (newest_entry->exit, 1);
}

static void
on_contention (PetriContentionFunc func)
{
  contention_func = func;
}

void
petri_continuation_await_monitor (PetriThread *thread, PetriRef object)
{
  G_GNUC_UNUSED g_auto (PetriScope) scope = petri_scope_open (thread);
  const PetriRef *handle = petri_handle_new (thread, object);

  if (newest_entry != NULL && contention_func != NULL)
    contention_func (thread, handle);
  petri_monitor_await (thread, *handle);
}

/* Resuming. */

/* A result may be a reference, since no safepoint lies between two segments. */
static G_GNUC_NO_INLINE void
run_frames (Entry *self, PetriMethod *method, const PetriValue *arguments)
{
  PetriThread *thread = self->thread;
  PetriValue result = { 0 };

  if (method != NULL)
    result = method->entry != NULL ? petri_tier->call (thread, method, arguments)
                                   : petri_interpreter_call (thread, method, arguments);
  while (*self->saved != PETRI_NULL)
    {
      PetriSegmentReader reader;
      const PetriSegmentKind *kind = open_segment (&reader, thread, *self->saved);

      *self->spare_words = get_part (thread, *self->saved, PETRI_SEGMENT_WORDS);
      *self->saved = get_part (thread, *self->saved, PETRI_SEGMENT_OLDER);
      self->saved_size -= reader.header.size;
      result = kind->run (&reader, result);
    }
}

static void
run (PetriThread *thread, PetriRef frames, PetriMethod *method, const PetriValue *arguments)
{
  Entry entry;

  thread->engine_words[PETRI_THREAD_WORD_DROPS_FRAMES] = thread;
  entry.thread = thread;
  entry.saved = petri_handle_new (thread, frames);
  entry.spare_words = petri_handle_new (thread, PETRI_NULL);
  entry.saved_size = frames != PETRI_NULL ? get_header (thread, frames)->total_size : 0;
  entry.outer = newest_entry;
  entry.c_depth = c_depth;
  entry.interpreted = thread->engine_words[PETRI_THREAD_WORD_INTERPRETED];
  petri_activation_push (thread, &entry.base, &entry_kind);
  newest_entry = &entry;
  if (__builtin_setjmp (entry.exit) == 0)
    run_frames (&entry, method, arguments);
  newest_entry = entry.outer;
  petri_activation_pop (entry.thread, &entry.base);
  entry.thread->engine_words[PETRI_THREAD_WORD_INTERPRETED] = entry.interpreted;
  entry.thread->handle_top = entry.saved;
}

void
petri_continuations_start (void)
{
  static const PetriContinuations table = { run, is_pinned, suspend, leave, walk, on_contention };

  petri_registry_publish (PETRI_CONTINUATIONS, PETRI_CONTINUATIONS_VERSION, &table);
}

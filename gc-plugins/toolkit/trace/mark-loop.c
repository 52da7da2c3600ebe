/* The marking loop.
 *
 * With plenty of work it takes objects a batch at a time: it prefetches them, gathers the
 * references that they hold, and then marks those, all with hardly a branch. With little work it is
 * probably on a list, and goes an object at a time, so that branch prediction can run ahead. */
#include "mark-loop.h"
#include "strides.h"

#include <petri/toolkit/filter.h>

#define NARROW_STACK 4

/* The high half of a stack entry is the element at which a long array goes on. */
#define ELEMENT_SHIFT 32

/* References are marked when more than a stride of them has been found, and after each batch. */
#define FOUND_CAPACITY (2 * PETRI_ARRAY_STRIDE + (PETRI_BATCH_LENGTH + 1) * PETRI_FILTER_WIDTH)
#define HEADROOM ((gsize) 2 * FOUND_CAPACITY + (gsize) PETRI_BATCH_LENGTH * PETRI_MOST_LEAPS)

/* The loop's variables, which the compiler keeps in registers. */
typedef struct
{
  gboolean shared;  /* other threads set marks too */
  gboolean general; /* there may be handles or a restricted scope */
  gboolean vectors;
  PetriMarker *marker;
  PetriWorker *worker;
  const PetriShape *shapes;
  PetriBitmap reached;
  PetriBitmap marks;
  PetriRefRange sieve; /* no other reference needs marking */
  guint64 *top;
  PetriRef *found;
  PetriRef *found_end;
  gint budget;
} Marking;

PETRI_TEMPLATE void
save_stack (Marking *self)
{
  self->worker->stack.top = self->top;
}

PETRI_TEMPLATE void
load_stack (Marking *self)
{
  petri_stack_reserve (&self->worker->stack, HEADROOM);
  self->top = self->worker->stack.top;
}

PETRI_TEMPLATE void
mark (Marking *self, PetriRef ref, gboolean is_narrow)
{
  PetriRef direct = self->general ? petri_marker_find_bit (self->marker, ref) : ref;
  guint64 *word = petri_bitmap_get_word (&self->reached, direct);
  guint64 bit = petri_bitmap_get_bit (direct);
  guint64 before = __atomic_load_n (word, __ATOMIC_RELAXED);

  if (!self->shared && !is_narrow)
    {
      *word = before | bit;
      *self->top = ref;
      self->top += (before & bit) == 0;
      return;
    }
  if ((before & bit) || (self->shared && !petri_bitmap_set_atomically (&self->reached, direct)))
    return;
  if (!self->shared)
    *word = before | bit;
  *self->top++ = ref;
}

/* Atomic operations cannot overlap, so when sharing it pays to weed out the marked first. */
PETRI_TEMPLATE void
mark_found (Marking *self)
{
  const PetriRef *end = self->found_end;

  if (self->shared && !self->general)
    {
      PetriRef *kept = self->found;

      for (const PetriRef *ref = self->found; ref < end; ref++)
        {
          *kept = *ref;
          kept += !petri_bitmap_test (&self->reached, *ref);
        }
      end = kept;
      for (const PetriRef *ref = self->found; ref < end; ref++)
        __builtin_prefetch (petri_bitmap_get_word (&self->reached, *ref), 1);
    }
  for (const PetriRef *ref = self->found; ref < end; ref++)
    mark (self, *ref, FALSE);
  self->found_end = self->found;
  save_stack (self);
  load_stack (self);
}

PETRI_TEMPLATE void
find_references (Marking *self, const PetriRef *slots, guint map)
{
  self->found_end = petri_append_values (
      self->found_end, slots, petri_filter_slots (slots, map, self->sieve, self->vectors),
      self->vectors);
}

PETRI_TEMPLATE void
mark_words (Marking *self, PetriObject *object, gsize size)
{
  PetriRef ref = petri_object_get_direct_ref (object);
  gsize count = size / PETRI_OBJECT_ALIGNMENT;

  if (G_UNLIKELY (count >= PETRI_BITMAP_WORD_BITS))
    {
      gsize first = ref / PETRI_BITMAP_WORD_BITS;
      gsize last = (ref + count) / PETRI_BITMAP_WORD_BITS;

      petri_bitmap_or_word (&self->marks.words[first], -petri_bitmap_get_bit (ref), self->shared);
      memset (&self->marks.words[first + 1], 0xff, (last - first - 1) * sizeof (guint64));
      count = (ref + count) % PETRI_BITMAP_WORD_BITS;
      ref = (PetriRef) (last * PETRI_BITMAP_WORD_BITS);
    }
  petri_bitmap_set_bits (&self->marks, ref, (G_GUINT64_CONSTANT (1) << count) - 1, self->shared);
}

PETRI_TEMPLATE PetriObject *
get_object (const Marking *self, PetriRef ref)
{
  return petri_direct_ref_get_object (self->general ? petri_marker_resolve (self->marker, ref)
                                                    : ref);
}

PETRI_TEMPLATE void
scan_elements (Marking *self, PetriRef ref, gsize first)
{
  PetriObject *array = get_object (self, ref);
  const PetriRef *slots = petri_object_get_elements (array);
  gsize length = (gsize) petri_object_get_length (array);
  gsize end = MIN (first + PETRI_ARRAY_STRIDE, length);

  for (gsize leap = petri_get_longest_leap (first, length); leap >= PETRI_ARRAY_STRIDE; leap /= 2)
    *self->top++ = (guint64) (first + leap) << ELEMENT_SHIFT | ref;

  guint mask = 0;
  for (gsize i = first;
       (i = petri_filter_search (slots, i, end, self->sieve, &mask, self->vectors)) < end;
       i += PETRI_FILTER_WIDTH)
    self->found_end = petri_append_values (self->found_end, slots + i, mask, self->vectors);
  self->budget -= (gint) (end - first) / (2 * PETRI_FILTER_WIDTH);
}

/* Scans whatever of an object is not among its first eight slots, and keeps its class. */
PETRI_TEMPLATE void
scan_rest (Marking *self, PetriRef ref, PetriObject *object, PetriShape shape)
{
  const PetriRef *slots = petri_object_get_slot (object, PETRI_FIELDS_OFFSET);

  if (shape.flags & PETRI_SHAPE_REFERENCE_ARRAY)
    scan_elements (self, ref, 0);
  for (guint32 map = shape.reference_map >> PETRI_FILTER_WIDTH; map != 0;
       map >>= PETRI_FILTER_WIDTH)
    find_references (self, slots += PETRI_FILTER_WIDTH, map & 0xff);
  if (self->found_end - self->found > PETRI_ARRAY_STRIDE)
    mark_found (self);

  if ((shape.flags & ~PETRI_SHAPE_REFERENCE_ARRAY)
      || !self->marker->kept_classes[petri_object_get_class_id (object)])
    {
      save_stack (self);
      petri_marker_scan_unusual (self->marker, self->worker, ref, object);
      load_stack (self);
    }
}

PETRI_TEMPLATE void
blacken (Marking *self, guint64 entry, gboolean is_narrow)
{
  PetriRef ref = (PetriRef) entry;

  /* Beside the program, the reference may be to an object whose header has just been written. */
  if (self->shared)
    __atomic_thread_fence (__ATOMIC_ACQUIRE);
  if (G_UNLIKELY (entry != ref))
    {
      scan_elements (self, ref, entry >> ELEMENT_SHIFT);
      mark_found (self);
      return;
    }

  PetriObject *object = get_object (self, ref);
  PetriClassId id = petri_object_get_class_id (object);
  PetriShape shape = self->shapes[id];
  const PetriRef *slots = petri_object_get_slot (object, PETRI_FIELDS_OFFSET);

  mark_words (self, object, petri_shape_get_size (shape, petri_peek_length (object)));
  if (!is_narrow)
    find_references (self, slots, shape.reference_map & 0xff);
  else
    for (guint map = shape.reference_map & 0xff; map != 0; map &= map - 1)
      mark (self, __atomic_load_n (&slots[__builtin_ctz (map)], __ATOMIC_RELAXED), TRUE);
  if (G_UNLIKELY (!petri_shape_is_plain (shape) || !self->marker->kept_classes[id]))
    {
      scan_rest (self, ref, object, shape);
      if (is_narrow)
        mark_found (self);
    }
}

PETRI_TEMPLATE gsize
get_depth (const Marking *self)
{
  return (gsize) (self->top - self->worker->stack.base);
}

PETRI_TEMPLATE void
fetch_batch (Marking *self, PetriBatch *batch)
{
  guint length = (guint) MIN (get_depth (self), PETRI_BATCH_LENGTH);

  for (guint i = 0; i < length; i++)
    {
      guint64 entry = *--self->top;
      const PetriObject *object = get_object (self, (PetriRef) entry);

      batch->entries[i] = entry;
      petri_prefetch_object (object, FALSE);
      __builtin_prefetch (
          petri_bitmap_get_word (&self->marks, petri_object_get_direct_ref (object)), 1);
    }
  batch->length = length;
}

PETRI_TEMPLATE void
mark_in_batches (Marking *self)
{
  PetriBatch batches[2];
  PetriBatch *waiting = &batches[0];

  fetch_batch (self, waiting);
  do
    {
      PetriBatch *batch = waiting;

      waiting = &batches[batch == &batches[0]];
      fetch_batch (self, waiting);
      for (guint i = 0; i < batch->length; i++)
        blacken (self, batch->entries[i], FALSE);
      mark_found (self);
      self->budget -= (gint) batch->length;
    }
  while (self->budget > 0 && waiting->length + get_depth (self) > NARROW_STACK);
  petri_batch_return (waiting, &self->worker->stack);
  load_stack (self);
}

PETRI_TEMPLATE gsize
mark_slice (PetriTracer *tracer, PetriWorker *worker, gboolean shared, gboolean general,
            gboolean vectors)
{
  PetriMarker *marker = (PetriMarker *) tracer;
  PetriRef found[FOUND_CAPACITY];
  Marking self = { .shared = shared,
                   .general = general,
                   .vectors = vectors,
                   .marker = marker,
                   .worker = worker,
                   .shapes = tracer->host->shapes->shapes,
                   .reached = marker->reached,
                   .marks = marker->marks,
                   .sieve = tracer->liveness.handle_table != NULL
                                ? (PetriRefRange){ 1, G_MAXUINT32 }
                                : marker->scope,
                   .found = found,
                   .found_end = found,
                   .budget = PETRI_SLICE_LENGTH };

  for (load_stack (&self); self.budget > 0 && get_depth (&self) > 0; self.budget--)
    if (get_depth (&self) > NARROW_STACK)
      mark_in_batches (&self);
    else
      blacken (&self, *--self.top, TRUE);
  save_stack (&self);
  return (gsize) (PETRI_SLICE_LENGTH - self.budget) * PETRI_TYPICAL_OBJECT_SIZE;
}

#define DEFINE_SLICES(name, shared, general)                                            \
  static gsize name (PetriTracer *tracer, PetriWorker *worker)                          \
  {                                                                                     \
    return mark_slice (tracer, worker, shared, general, FALSE);                         \
  }                                                                                     \
  PETRI_VECTOR_CODE static gsize name##_wide (PetriTracer *tracer, PetriWorker *worker) \
  {                                                                                     \
    return mark_slice (tracer, worker, shared, general, TRUE);                          \
  }

DEFINE_SLICES (mark_alone, FALSE, FALSE)
DEFINE_SLICES (mark_shared, TRUE, FALSE)
DEFINE_SLICES (mark_alone_in_general, FALSE, TRUE)
DEFINE_SLICES (mark_shared_in_general, TRUE, TRUE)

PetriSliceFunc
petri_choose_mark_loop (gboolean shared, gboolean general, gboolean vectors)
{
  static const PetriSliceFunc loops[2][2][2] = {
    { { mark_alone, mark_alone_wide }, { mark_alone_in_general, mark_alone_in_general_wide } },
    { { mark_shared, mark_shared_wide }, { mark_shared_in_general, mark_shared_in_general_wide } },
  };

  return loops[shared][general][vectors];
}

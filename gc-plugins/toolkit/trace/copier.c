/* The parts of copying that are too rare to belong in the loop. */
#include "strides.h"

#include <petri/toolkit/copy-loop.h>
#include <petri/toolkit/roots.h>

#define DEFAULT_BUFFER_SIZE (32 * PETRI_KB)

/* While others work too, a buffer is given up only when no more than this share of it is left. */
#define WASTE_SHARE 16

/* A larger object that does not fit a descent's buffer goes to the worker's. */
#define LARGEST_WASTE_OF_DESCENT (PETRI_DESCENT_BUFFER_SIZE / WASTE_SHARE)

/* A longer array's elements are shared out among the descents. */
#define LONGEST_ARRAY_OF_DESCENT 32

/* Descents leave their last buffers half empty, which only a large collection can afford. */
#define BYTES_BEFORE_DESCENTS (4 * PETRI_MB)
#define SLICES_BEFORE_DESCENTS \
  (BYTES_BEFORE_DESCENTS / PETRI_SLICE_LENGTH / PETRI_TYPICAL_OBJECT_SIZE)

/* Two buffers may meet within the heap bytes that one word of the starts bitmap covers. */
#define BITMAP_WORD_SPAN ((gsize) PETRI_BITMAP_WORD_BITS * PETRI_OBJECT_ALIGNMENT)

static PetriCopyWorker *
get_worker (const PetriCopier *self, guint index)
{
  return (PetriCopyWorker *) self->tracer.workers[index];
}

static void
give_back (PetriCopier *self, PetriDestination destination, PetriCopyBuffer *buffer)
{
  PetriBufferSource *source = self->sources[destination];

  if (buffer->range.start != NULL)
    source->give_back (source, buffer->range, buffer->cursor);
  *buffer = (PetriCopyBuffer){ 0 };
}

static void
refill (PetriCopier *self, PetriDestination destination, PetriCopyBuffer *buffer, gsize minimum,
        gsize wanted)
{
  PetriBufferSource *source = self->sources[destination];

  g_mutex_lock (&self->source_lock);
  give_back (self, destination, buffer);
  /* Buffers mostly follow each other, and are filled faster if they meet between bitmap words. */
  if (wanted == PETRI_DESCENT_BUFFER_SIZE)
    wanted -= (gsize) self->buffer_ends[destination] % BITMAP_WORD_SPAN;
  if (minimum > 0)
    buffer->range = source->take (source, minimum, MAX (minimum, wanted));
  self->buffer_ends[destination] = buffer->range.end;
  buffer->cursor = buffer->range.start;
  g_mutex_unlock (&self->source_lock);
}

/* The fast path writes a whole block, and sets bits without atomics. So it must stay clear of the
 * buffer's end, and of bitmap words that another worker's buffer may share. */
static void
set_fast_limit (const PetriCopier *self, PetriCopyBuffer *buffer)
{
  gsize start = (gsize) buffer->range.start;
  gsize end = (gsize) buffer->range.end;

  if (self->tracer.worker_count > 1)
    {
      start = petri_align_up (start, BITMAP_WORD_SPAN);
      end = petri_align_down (end, BITMAP_WORD_SPAN);
    }
  buffer->fast_limit = (gsize) buffer->cursor >= start ? (char *) end - PETRI_COPY_BLOCK : NULL;
}

/* Returns a buffer with room for @size bytes: one of @buffers or the worker's own, or else @single,
 * or else NULL. */
static PetriCopyBuffer *
find_room (PetriCopier *self, PetriCopyWorker *worker, PetriCopyBuffer *buffers,
           PetriDestination destination, gsize size, PetriCopyBuffer *single)
{
  PetriCopyBuffer *buffer = &buffers[destination];
  gsize rest = (gsize) (buffer->range.end - buffer->cursor);
  gsize wanted = self->buffer_sizes[destination];

  if (size <= rest)
    return buffer;
  if (buffers != worker->buffers)
    {
      if (size > LARGEST_WASTE_OF_DESCENT || size >= worker->refused_sizes[destination])
        return find_room (self, worker, worker->buffers, destination, size, single);
      wanted = PETRI_DESCENT_BUFFER_SIZE;
    }
  if (size >= worker->refused_sizes[destination])
    return NULL;
  if (worker->worker.is_shared && rest > wanted / WASTE_SHARE)
    {
      buffer = single;
      wanted = size;
    }
  refill (self, destination, buffer, size, wanted);
  if (buffer->cursor != NULL)
    return buffer;
  worker->refused_sizes[destination] = size;
  return NULL;
}

static PetriObject *
fail_evacuation (PetriCopyWorker *worker, PetriObject *object, guint64 header)
{
  if (!petri_object_claim (object, header, header | PETRI_HEADER_SELF_FORWARDED, TRUE))
    return NULL;
  petri_stack_push (&worker->failures, (guint64) object);
  return object;
}

static PetriObject *
copy_into (PetriCopier *self, PetriCopyBuffer *buffer, PetriObject *object, guint64 header,
           gsize size, gboolean shared)
{
  PetriObject *copy = (PetriObject *) buffer->cursor;
  PetriRef ref = petri_object_get_direct_ref (copy);

  if (!petri_object_claim (object, header, petri_header_forwarded_to (header, ref), shared))
    return NULL;
  memcpy (copy, object, size);
  buffer->cursor += size;
  if (self->policy->records_starts)
    petri_bitmap_or_word (petri_bitmap_get_word (&self->starts, ref), petri_bitmap_get_bit (ref),
                          shared);
  set_fast_limit (self, buffer);
  return copy;
}

PetriObject *
petri_copier_evacuate_slowly (PetriCopier *self, PetriCopyWorker *worker, PetriCopyBuffer *buffers,
                              PetriObject *object, guint64 header, gsize size)
{
  guint age = petri_header_get_age (header);
  PetriCopyBuffer single = { 0 };
  PetriCopyBuffer *buffer = NULL;

  if (age < worker->threshold)
    {
      buffer = find_room (self, worker, buffers, PETRI_TO_SURVIVOR, size, &single);
      if (buffer == NULL && size <= PETRI_LARGEST_INLINE_COPY)
        worker->threshold = 0;
    }
  PetriDestination destination = buffer != NULL ? PETRI_TO_SURVIVOR : PETRI_TO_OLD;
  if (buffer == NULL)
    buffer = find_room (self, worker, buffers, PETRI_TO_OLD, size, &single);
  if (buffer == NULL)
    return fail_evacuation (worker, object, header);

  PetriObject *copy = copy_into (self, buffer, object, header, size, worker->worker.is_shared);
  if (copy != NULL)
    {
      gboolean stays_young = destination == PETRI_TO_SURVIVOR;

      copy->header = header + ((guint64) stays_young << PETRI_HEADER_AGE_SHIFT);
      worker->bytes[destination][age] += size;
      petri_copier_count_if_old (self, worker, self->policy->by_region,
                                 petri_object_get_direct_ref (object), size);
    }
  if (buffer == &single)
    refill (self, destination, &single, 0, 0);
  return copy;
}

static void
note_slot (PetriCopier *self, PetriRef *slot)
{
  if (self->policy->note_slot != NULL)
    self->policy->note_slot (self, slot, *slot);
}

static inline gboolean
sift (PetriCopier *self, PetriRef *slot)
{
  if (petri_copier_is_condemned (self, self->policy->by_region, *slot))
    return TRUE;
  if (self->policy->by_region && *slot != PETRI_NULL)
    note_slot (self, slot);
  return FALSE;
}

static inline void
push_if_condemned (PetriCopier *self, PetriWorker *worker, PetriRef *slot)
{
  if (sift (self, slot))
    petri_stack_push (&worker->stack, (guint64) slot);
}

/* Pushes the condemned among the slots in @map, so that the first comes off first. */
PETRI_TEMPLATE void
scan_group (PetriCopier *self, PetriStack *stack, PetriRef *slots, guint map, gboolean vectors)
{
  guint mask = petri_filter_slots (slots, map, self->condemned, vectors);

  stack->top = petri_push_slots (stack->top, slots, mask, vectors);
}

PETRI_TEMPLATE void
scan_elements (PetriCopier *self, PetriStack *stack, PetriObject *array, gsize first,
               gboolean vectors)
{
  gsize length = (gsize) petri_object_get_length (array);
  gsize count = MIN (length - first, PETRI_ARRAY_STRIDE);
  PetriRef *slots = (PetriRef *) petri_object_get_elements (array) + first;

  petri_stack_reserve (stack, PETRI_ARRAY_STRIDE + PETRI_FILTER_WIDTH + PETRI_MOST_LEAPS);
  for (gsize leap = petri_get_longest_leap (first, length); leap >= PETRI_ARRAY_STRIDE; leap /= 2)
    *stack->top++ = (guint64) petri_object_get_direct_ref (array) << 32 | (first + leap) << 1
                    | PETRI_COPIER_ARRAY_TAG;

  guint mask = 0;
  for (gsize i = 0;
       (i = petri_filter_search (slots, i, count, self->condemned, &mask, vectors)) < count;
       i += PETRI_FILTER_WIDTH)
    stack->top = petri_push_slots (stack->top, slots + i, mask, vectors);
}

static inline void
scan_referent (PetriCopier *self, PetriWorker *worker, PetriObject *object, PetriStrength strength)
{
  PetriRef *referent = petri_reference_get_referent (self->tracer.host, object);

  if (petri_reference_is_strong (self->tracer.host, object, strength))
    push_if_condemned (self, worker, referent);
  else if (sift (self, referent))
    petri_stack_push (&worker->discovered.lists[strength], petri_object_get_direct_ref (object));
}

/* Scans @object, from the element @first on if it is an array. */
PETRI_TEMPLATE void
scan (PetriCopier *self, PetriWorker *worker, PetriStack *stack, PetriObject *object, gsize first,
      gboolean vectors)
{
  const PetriShapeTable *table = self->tracer.host->shapes;
  PetriClassId id = petri_object_get_class_id (object);
  PetriShape shape = table->shapes[id];
  PetriRef *slots = petri_object_get_slot (object, PETRI_FIELDS_OFFSET);

  if (shape.flags & PETRI_SHAPE_REFERENCE_ARRAY)
    {
      gboolean is_long = petri_object_get_length (object) > LONGEST_ARRAY_OF_DESCENT;

      scan_elements (self, is_long ? &worker->stack : stack, object, first, vectors);
      return;
    }
  petri_stack_reserve (stack, PETRI_SHAPE_MAP_SLOTS + PETRI_FILTER_WIDTH);
  for (guint32 map = shape.reference_map; map != 0;
       map >>= PETRI_FILTER_WIDTH, slots += PETRI_FILTER_WIDTH)
    scan_group (self, stack, slots, map & 0xff, vectors);
  if (shape.flags & PETRI_SHAPE_HAS_FURTHER_SLOTS)
    for (const guint32 *offset = table->further_slots[id]; *offset != 0; offset++)
      push_if_condemned (self, worker, petri_object_get_slot (object, *offset));
  if (shape.flags & PETRI_SHAPE_STRENGTH_MASK)
    scan_referent (self, worker, object, shape.flags & PETRI_SHAPE_STRENGTH_MASK);
}

PETRI_VECTOR_CODE static void
scan_with_vectors (PetriCopier *self, PetriWorker *worker, PetriStack *stack, PetriObject *object,
                   gsize first)
{
  scan (self, worker, stack, object, first, TRUE);
}

static void
scan_from (PetriCopier *self, PetriWorker *worker, PetriStack *stack, PetriObject *object,
           gsize first)
{
  if (self->has_vectors)
    scan_with_vectors (self, worker, stack, object, first);
  else
    scan (self, worker, stack, object, first, FALSE);
}

void
petri_copier_scan_slowly (PetriCopier *self, PetriWorker *worker, PetriStack *stack,
                          PetriObject *object)
{
  scan_from (self, worker, stack, object, 0);
}

void
petri_copier_continue_array (PetriCopier *self, PetriWorker *worker, guint64 entry)
{
  scan_from (self, worker, &worker->stack, petri_direct_ref_get_object ((PetriRef) (entry >> 32)),
             (guint32) entry >> 1);
}

static gboolean
survives (PetriLiveness *liveness, PetriRef *slot)
{
  PetriCopier *self = (PetriCopier *) liveness;

  if (!petri_copier_is_condemned (self, self->policy->by_region, *slot))
    return TRUE;

  guint64 header = petri_direct_ref_get_object (*slot)->header;
  if (!petri_header_is_evacuated (header))
    return FALSE;
  *slot = petri_header_get_survivor (header, *slot);
  note_slot (self, slot);
  return TRUE;
}

static void
visit_root (gpointer data, guint worker, PetriRef *slot)
{
  PetriCopier *self = data;

  if (petri_copier_is_condemned (self, self->policy->by_region, *slot))
    petri_stack_push (&self->tracer.workers[worker]->stack, (guint64) slot);
}

static void
keep (PetriLiveness *liveness, PetriRef *slot)
{
  visit_root (liveness, 0, slot);
}

static void
visit_class (gpointer self, guint worker, PetriClassId id)
{
  petri_copier_keep_class (self, get_worker (self, worker), id);
}

void
petri_copier_visit_roots (PetriCopier *self, PetriRoots roots)
{
  petri_roots_visit (
      self->tracer.host, self->tracer.gang, roots,
      (PetriRootTask){ visit_root, self->policy->keeps_classes ? visit_class : NULL, self });
  petri_tracer_offer_all (&self->tracer);
}

/* Returns whether that made more work. */
static gboolean
keep_new_classes (PetriCopier *self)
{
  for (guint i = 0; i < self->tracer.worker_count; i++)
    for (PetriStack *ids = &get_worker (self, i)->new_classes; !petri_stack_is_empty (ids);)
      {
        guint64 id = petri_stack_pop (ids);

        if (self->class_slots[id] != PETRI_NULL)
          continue;
        self->class_slots[id] = self->tracer.host->class_objects[id];
        keep (&self->tracer.liveness, &self->class_slots[id]);
      }
  return !petri_stack_is_empty (&self->tracer.workers[0]->stack);
}

void
petri_copier_drain (PetriCopier *self, PetriWorkSource *source)
{
  petri_tracer_drain (&self->tracer, source);
  while (keep_new_classes (self))
    petri_tracer_drain (&self->tracer, NULL);
}

static void
drain (PetriLiveness *liveness)
{
  petri_copier_drain ((PetriCopier *) liveness, NULL);
}

void
petri_copier_begin (PetriCopier *self)
{
  for (guint i = 0; i < self->tracer.worker_count; i++)
    {
      PetriCopyWorker *worker = get_worker (self, i);

      worker->threshold = self->threshold;
      worker->patience = PETRI_RUN_THRESHOLD;
      worker->streak = 0;
      worker->old_bytes = 0;
      if (self->copied_bytes < BYTES_BEFORE_DESCENTS)
        worker->descent_delay = MAX (worker->descent_delay, SLICES_BEFORE_DESCENTS);
      worker->refused_sizes[PETRI_TO_SURVIVOR] = worker->refused_sizes[PETRI_TO_OLD] = G_MAXSIZE;
      memset (worker->bytes, 0, sizeof worker->bytes);
    }
}

static void
add_figures (PetriCopier *self, const PetriCopyWorker *worker)
{
  for (guint age = 0; age <= PETRI_MAX_AGE; age++)
    {
      guint64 kept = worker->bytes[PETRI_TO_SURVIVOR][age];
      guint64 promoted = worker->bytes[PETRI_TO_OLD][age];

      self->survivor_bytes[MIN (age + 1, PETRI_MAX_AGE)] += kept;
      self->copied_bytes += kept + promoted;
      self->reached_bytes[age] += kept + promoted;
      self->promoted_bytes += promoted;
      self->overflow_bytes += age < self->threshold ? promoted : 0;
    }
  self->old_bytes += worker->old_bytes;
}

void
petri_copier_end (PetriCopier *self)
{
  memset (self->survivor_bytes, 0, sizeof self->survivor_bytes);
  memset (self->reached_bytes, 0, sizeof self->reached_bytes);
  self->copied_bytes = self->promoted_bytes = self->overflow_bytes = self->old_bytes = 0;
  petri_stack_clear (&self->stranded);

  for (guint i = 0; i < self->tracer.worker_count; i++)
    {
      PetriCopyWorker *worker = get_worker (self, i);

      for (guint destination = 0; destination < PETRI_DESTINATION_COUNT; destination++)
        {
          give_back (self, destination, &worker->buffers[destination]);
          for (guint j = 0; j < PETRI_DESCENT_COUNT; j++)
            give_back (self, destination, &worker->descents[j].buffers[destination]);
        }
      add_figures (self, worker);
      petri_stack_move (&worker->failures, &self->stranded,
                        petri_stack_get_size (&worker->failures));
      petri_stack_clear (&worker->failures);
      petri_stack_clear (&worker->new_classes);
    }
  if (self->policy->keeps_classes)
    {
      petri_table_zero (self->kept_classes, PETRI_CLASS_ID_LIMIT);
      petri_table_zero (self->class_slots, PETRI_CLASS_ID_LIMIT * sizeof (PetriRef));
    }
  for (const guint64 *entry = self->stranded.base; entry < self->stranded.top; entry++)
    ((PetriObject *) *entry)->header &= ~PETRI_HEADER_SELF_FORWARDED;
}

void
petri_copier_init (PetriCopier *self, const PetriHost *host, PetriGang *gang,
                   const PetriCopyLoop *loop)
{
  *self = (PetriCopier){ .policy = loop->policy,
                         .has_vectors = petri_cpu_has_vectors (),
                         .buffer_sizes = { DEFAULT_BUFFER_SIZE, DEFAULT_BUFFER_SIZE } };
  g_mutex_init (&self->source_lock);
  petri_tracer_init (&self->tracer, host, gang, sizeof (PetriCopyWorker));
  self->tracer.liveness.survives = survives;
  self->tracer.liveness.keep = keep;
  self->tracer.liveness.gang = gang;
  self->tracer.liveness.drain = drain;
  self->tracer.trace_alone = loop->slices[self->has_vectors][FALSE];
  self->tracer.trace_shared = loop->slices[self->has_vectors][TRUE];
  if (self->policy->keeps_classes)
    {
      self->kept_classes = petri_table_new (PETRI_CLASS_ID_LIMIT, FALSE);
      self->class_slots = petri_table_new (PETRI_CLASS_ID_LIMIT * sizeof (PetriRef), FALSE);
    }
}

void
petri_copier_clear (PetriCopier *self)
{
  for (guint i = 0; i < self->tracer.worker_count; i++)
    for (guint j = 0; j < PETRI_DESCENT_COUNT; j++)
      petri_stack_clear (&get_worker (self, i)->descents[j].stack);
  petri_tracer_clear (&self->tracer);
  petri_stack_clear (&self->stranded);
  g_mutex_clear (&self->source_lock);
  if (self->kept_classes != NULL)
    {
      petri_table_free (self->kept_classes, PETRI_CLASS_ID_LIMIT);
      petri_table_free (self->class_slots, PETRI_CLASS_ID_LIMIT * sizeof (PetriRef));
    }
}

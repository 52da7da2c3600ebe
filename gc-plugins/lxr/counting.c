/* Applying batches, and releasing the objects that they leave without a reference. All of it runs
 * on the collector's thread, beside the program and beside its pauses. */
#include "lxr.h"

#define PREFETCH_DISTANCE 16

/* The high half of a dying entry is the element at which a long array goes on. */
#define ELEMENT_SHIFT 32

/* A batch with more entries than this gives its memory back. */
#define LONGEST_SPARE_BATCH (1 << 20)
#define MOST_SPARE_BATCHES 32

#define BATCH_STACKS(batch)                                                          \
  {                                                                                  \
    &(batch)->increments, &(batch)->decrements, &(batch)->slots, &(batch)->promoted, \
        &(batch)->closed, NULL                                                       \
  }

/* Batches. */

static gsize
get_batch_length (const Batch *batch)
{
  return 1 + petri_stack_get_size (&batch->increments) + petri_stack_get_size (&batch->decrements);
}

static void
free_batch (gpointer data)
{
  g_autofree Batch *batch = data;
  PetriStack *stacks[] = BATCH_STACKS (batch);

  for (PetriStack **stack = stacks; *stack != NULL; stack++)
    petri_stack_clear (*stack);
}

static void
reset_batch (Batch *batch)
{
  PetriStack *stacks[] = BATCH_STACKS (batch);

  for (PetriStack **stack = stacks; *stack != NULL; stack++)
    reset_stack (*stack);
  batch->skipped_bytes = batch->log_time = 0;
  batch->starts_trace = FALSE;
}

void
lxr_publish_batch (Lxr *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  self->backlog += get_batch_length (self->batch);
  g_queue_push_tail (&self->queued, self->batch);
  self->batch = g_queue_pop_head (&self->spare) ?: g_new0 (Batch, 1);
}

/* Its stacks have grown to what a pause needs, so the next need not ask for memory. */
static void
recycle_batch (Lxr *self, Batch *batch)
{
  gsize length = get_batch_length (batch);

  reset_batch (batch);
  self->backlog -= length;
  g_mutex_lock (&self->lock);
  if (length <= LONGEST_SPARE_BATCH && self->spare.length < MOST_SPARE_BATCHES)
    g_queue_push_head (&self->spare, g_steal_pointer (&batch));
  g_mutex_unlock (&self->lock);
  g_clear_pointer (&batch, free_batch);
}

void
lxr_drop_batches (Lxr *self)
{
  while (self->queued.length > 0)
    recycle_batch (self, g_queue_pop_head (&self->queued));
  reset_batch (self->batch);
  reset_stack (&self->counting.dying);
}

void
lxr_clear_batches (Lxr *self)
{
  g_queue_clear_full (&self->queued, free_batch);
  g_queue_clear_full (&self->spare, free_batch);
  free_batch (self->batch);
  petri_stack_clear (&self->counting.dying);
  petri_stack_clear (&self->counting.children);
}

/* Counts. */

static inline void
prefetch_count (const OldSpace *old, const guint64 *entry, const guint64 *end)
{
  if (end - entry > PREFETCH_DISTANCE)
    __builtin_prefetch (get_count_word (old, (PetriRef) entry[PREFETCH_DISTANCE]), 1);
}

static void
increment_all (const OldSpace *old, PetriStack entries)
{
  for (const guint64 *entry = entries.base; entry < entries.top; entry++)
    {
      prefetch_count (old, entry, entries.top);
      increment (old, *entry);
    }
}

/* An object keeps its last count, and so its memory, until it has been released. */
static void
decrement_all (Lxr *self, PetriStack entries)
{
  for (const guint64 *entry = entries.base; entry < entries.top; entry++)
    {
      guint count = get_count (&self->old, (PetriRef) *entry);

      prefetch_count (&self->old, entry, entries.top);
      g_assert (count > 0);
      if (count == 1)
        petri_stack_push (&self->counting.dying, *entry);
      else if (count != STUCK)
        add_to_count (&self->old, (PetriRef) *entry, -1);
    }
}

/* A range that crosses blocks is one large object. */
static void
admit_objects (Lxr *self, const Batch *batch)
{
  OldSpace *old = &self->old;

  for (const guint64 *pair = batch->promoted.base; pair < batch->promoted.top; pair += 2)
    {
      lxr_note_extent (old, (PetriObject *) pair[0], pair[1] - pair[0], TRUE);
      old->blocks[get_block_index (old, (char *) pair[0])].is_refilled = TRUE;
    }
  self->counting.unswept_bytes += batch->skipped_bytes;
  for (const guint64 *index = batch->closed.base; index < batch->closed.top; index++)
    {
      old->blocks[*index].is_dirty = TRUE;
      self->counting.unswept_bytes += PETRI_LINE_SIZE;
      g_mutex_lock (&self->lock);
      lxr_set_free_lines (old, *index, 0);
      g_mutex_unlock (&self->lock);
    }
}

/* The increments come first: an object that has only changed places must not touch zero. */
gboolean
lxr_count_batch (Lxr *self)
{
  if (self->backlog == 0)
    return FALSE;
  g_mutex_lock (&self->lock);
  Batch *batch = g_queue_pop_head (&self->queued);
  g_mutex_unlock (&self->lock);

  gsize length = get_batch_length (batch);
  increment_all (&self->old, batch->increments);
  admit_objects (self, batch);
  decrement_all (self, batch->decrements);

  if (self->cycle.phase == PHASE_MARKING)
    for (const guint64 *ref = batch->decrements.base; ref < batch->decrements.top; ref++)
      petri_marker_mark (&self->marker, (PetriRef) *ref);
  else if (self->cycle.phase >= PHASE_REMEMBERING)
    lxr_remember_batch (self, batch);
  if (batch->starts_trace)
    lxr_enter_phase (self, PHASE_PREPARING);

  petri_counter_add (self->counting.logged_slots, petri_stack_get_size (&batch->slots));
  recycle_batch (self, batch);
  self->plan.host->count_work (length * sizeof (guint64));
  return TRUE;
}

/* Releasing. */

static inline void
add_child (PetriRef *slot, gpointer data)
{
  Lxr *self = data;

  if (*slot == PETRI_NULL)
    return;
  __builtin_prefetch (get_count_word (&self->old, *slot), 1);
  petri_stack_push (&self->counting.children, *slot);
}

/* Returns whether those were the last. */
static gboolean
add_elements (Lxr *self, PetriObject *array, gsize first)
{
  gsize length = (gsize) petri_object_get_length (array);
  gsize end = MIN (first + PETRI_ARRAY_STRIDE, length);

  for (gsize i = first; i < end; i++)
    add_child ((PetriRef *) petri_object_get_elements (array) + i, self);
  if (end < length)
    petri_stack_push (&self->counting.dying,
                      (guint64) end << ELEMENT_SHIFT | petri_object_get_direct_ref (array));
  return end == length;
}

/* Returns the bytes freed. */
static inline gsize
release (Lxr *self, guint64 entry)
{
  const PetriShapeTable *shapes = self->plan.host->shapes;
  PetriObject *object = petri_direct_ref_get_object ((PetriRef) entry);
  gsize size = petri_object_get_size (shapes, object);

  if (!(shapes->shapes[petri_object_get_class_id (object)].flags & PETRI_SHAPE_REFERENCE_ARRAY))
    petri_object_foreach_slot (shapes, object, add_child, self);
  else if (!add_elements (self, object, entry >> ELEMENT_SHIFT))
    return 0;

  add_to_count (&self->old, (PetriRef) entry, -1);
  self->old.blocks[get_block_index (&self->old, object)].is_dirty = TRUE;
  if ((gsize) object % PETRI_BLOCK_SIZE + size > PETRI_BLOCK_SIZE)
    lxr_note_extent (&self->old, object, size, FALSE);
  if (size > PETRI_LARGEST_EVACUATED)
    self->counting.unswept_large_bytes += size;
  return size;
}

gboolean
lxr_release_some (Lxr *self)
{
  Counting *counting = &self->counting;
  gsize work = 0, bytes = 0;

  while (work < PETRI_SLICE_LENGTH && !petri_stack_is_empty (&counting->dying))
    {
      PetriBatch dead = { 0 };

      for (; dead.length < PETRI_BATCH_LENGTH && !petri_stack_is_empty (&counting->dying);
           dead.length++)
        {
          dead.entries[dead.length] = petri_stack_pop (&counting->dying);
          petri_prefetch_object (petri_direct_ref_get_object ((PetriRef) dead.entries[dead.length]),
                                 FALSE);
        }
      for (guint i = 0; i < dead.length; i++)
        bytes += release (self, dead.entries[i]);
      decrement_all (self, counting->children);
      work += dead.length + petri_stack_get_size (&counting->children) / 4;
      reset_stack (&counting->children);
    }
  if (work == 0)
    return FALSE;
  counting->unswept_bytes += bytes;
  petri_counter_add (counting->released_bytes, bytes);
  self->plan.host->count_work (work * PETRI_TYPICAL_OBJECT_SIZE);
  return TRUE;
}

void
lxr_walk_block (const OldSpace *self, gsize index, PetriObjectFunc func, gpointer data)
{
  PetriRefRange refs = petri_range_get_refs (get_block_range (self, index, index + 1));

  for (PetriRef first = refs.first; first - refs.first < refs.count; first += COUNTS_PER_WORD)
    for (guint64 bits = find_counted (*get_count_word (self, first)); bits != 0; bits &= bits - 1)
      {
        PetriRef ref = first + (PetriRef) __builtin_ctzll (bits) / COUNT_BITS;
        func (ref, petri_direct_ref_get_object (ref), data);
      }
}

/* The marking loop. References wait in a prefetch queue, and marks are set without a branch. */
#include <petri/toolkit/marker.h>
#include <petri/toolkit/plan.h>

#define HEADROOM ((gsize) (PETRI_SLICE_LENGTH + 1) * PETRI_SHAPE_MAP_SLOTS)
#define WORDS_PER_CHUNK (PETRI_CHUNK_SIZE / PETRI_OBJECT_ALIGNMENT)

/* The high half of a stack entry is the element at which a long array goes on. */
#define ELEMENT_SHIFT 32

/* The loop's variables, which the compiler keeps in registers. */
typedef struct
{
  gboolean shared;  /* other threads set marks too */
  gboolean general; /* there may be handles or a restricted scope */
  PetriMarker *marker;
  PetriWorker *worker;
  PetriBitmap marks;
  guint64 *top;
} Marking;

PETRI_TEMPLATE void
load_stack (Marking *self, gsize headroom)
{
  petri_stack_reserve (&self->worker->stack, headroom);
  self->top = self->worker->stack.top;
}

PETRI_TEMPLATE void
save_stack (Marking *self)
{
  self->worker->stack.top = self->top;
}

PETRI_TEMPLATE Marking
start_marking (PetriMarker *marker, PetriWorker *worker, gsize headroom, gboolean shared,
               gboolean general)
{
  Marking self = { shared, general, marker, worker, marker->marks };

  load_stack (&self, headroom);
  return self;
}

static inline PetriRef
resolve (const PetriMarker *self, PetriRef ref)
{
  const PetriRef *handles = self->tracer.liveness.handle_table;
  return handles != NULL ? handles[ref] : ref;
}

/* The direct reference whose bit stands for @ref. Null's bit is always set, and so stands for all
 * that is out of scope. */
static inline PetriRef
find_bit (const PetriMarker *self, PetriRef ref)
{
  ref = resolve (self, ref);
  ref &= -(PetriRef) petri_ref_range_contains (self->scope, ref);
  if (self->region_limits != NULL)
    ref &= -(PetriRef) (ref < self->region_limits[ref >> self->region_shift]);
  return ref;
}

PETRI_TEMPLATE void
mark (Marking *self, PetriRef ref)
{
  PetriRef direct = self->general ? find_bit (self->marker, ref) : ref;
  guint64 *word = petri_bitmap_get_word (&self->marks, direct);
  guint64 bit = petri_bitmap_get_bit (direct);
  guint64 before = __atomic_load_n (word, __ATOMIC_RELAXED);

  *self->top = ref;
  if (!self->shared)
    {
      *word = before | bit;
      self->top += (before & bit) == 0;
    }
  else if (!(before & bit))
    self->top += petri_bitmap_set_atomically (&self->marks, direct);
}

PETRI_TEMPLATE void
mark_slot (Marking *self, const PetriRef *slot)
{
  mark (self, __atomic_load_n (slot, __ATOMIC_RELAXED));
}

void
petri_marker_mark_on (PetriMarker *self, PetriWorker *worker, PetriRef ref)
{
  Marking marking = start_marking (self, worker, 1, TRUE, TRUE);

  mark (&marking, ref);
  save_stack (&marking);
}

static void
keep_class (PetriMarker *self, PetriWorker *worker, PetriClassId id)
{
  PetriClassId limit = __atomic_load_n (&self->class_limit, __ATOMIC_RELAXED);

  while (limit <= id
         && !__atomic_compare_exchange_n (&self->class_limit, &limit, id + 1, TRUE,
                                          __ATOMIC_RELAXED, __ATOMIC_RELAXED))
    continue;

  PetriRef object = __atomic_load_n (&self->tracer.host->class_objects[id], __ATOMIC_RELAXED);
  self->kept_classes[id] = TRUE;
  petri_marker_mark_on (self, worker, object);
}

void
petri_marker_mark_range (PetriMarker *self, PetriRange range)
{
  petri_bitmap_set_range (&self->marks, range);
  for (gsize chunk = petri_align_up ((gsize) range.start + 1, PETRI_CHUNK_SIZE);
       chunk < (gsize) range.end; chunk += PETRI_CHUNK_SIZE)
    self->overhangs[chunk >> PETRI_CHUNK_SHIFT] = (guint32) (((gsize) range.end - chunk) / 8);
}

PETRI_TEMPLATE void
mark_words (Marking *self, PetriObject *object, gsize size)
{
  PetriRef ref = petri_object_get_direct_ref (object);
  gsize count = size / PETRI_OBJECT_ALIGNMENT;
  guint shift = ref % PETRI_BITMAP_WORD_BITS;
  guint64 *words = petri_bitmap_get_word (&self->marks, ref);

  if (G_UNLIKELY (count >= PETRI_BITMAP_WORD_BITS
                  || ref % WORDS_PER_CHUNK + count > WORDS_PER_CHUNK))
    {
      petri_marker_mark_range (self->marker,
                               (PetriRange){ (char *) object, (char *) object + size });
      return;
    }

  guint64 bits = (G_GUINT64_CONSTANT (1) << count) - 1;
  guint64 spilled = bits >> 1 >> (PETRI_BITMAP_WORD_BITS - 1 - shift);
  if (self->shared)
    {
      __atomic_fetch_or (&words[0], bits << shift, __ATOMIC_RELAXED);
      if (spilled != 0)
        __atomic_fetch_or (&words[1], spilled, __ATOMIC_RELAXED);
    }
  else
    {
      words[0] |= bits << shift;
      words[1] |= spilled;
    }
}

PETRI_TEMPLATE void
scan_elements (Marking *self, PetriRef ref, PetriObject *array, gsize first)
{
  const PetriRef *slots = petri_object_get_elements (array);
  gsize end = (gsize) petri_object_get_length (array);

  save_stack (self);
  load_stack (self, HEADROOM + PETRI_ARRAY_STRIDE);
  if (end - first > PETRI_ARRAY_STRIDE)
    {
      end = first + PETRI_ARRAY_STRIDE;
      *self->top++ = (guint64) end << ELEMENT_SHIFT | ref;
    }
  for (gsize i = end; i > first; i--)
    if (slots[i - 1] != PETRI_NULL)
      mark_slot (self, &slots[i - 1]);
}

/* Scans the further slots and the referent. */
static void
scan_unusual_slots (PetriMarker *self, PetriWorker *worker, PetriRef ref, PetriObject *object)
{
  const PetriHost *host = self->tracer.host;
  PetriClassId id = petri_object_get_class_id (object);
  guint flags = host->shapes->shapes[id].flags;
  PetriStrength strength = flags & PETRI_SHAPE_STRENGTH_MASK;

  if (flags & PETRI_SHAPE_HAS_FURTHER_SLOTS)
    for (const guint32 *offset = host->shapes->further_slots[id]; *offset != 0; offset++)
      petri_marker_mark_on (self, worker, *petri_object_get_slot (object, *offset));
  if (strength == PETRI_STRENGTH_STRONG)
    return;

  PetriRef referent = *petri_reference_get_referent (host, object);
  if (petri_reference_is_strong (host, object, strength))
    petri_marker_mark_on (self, worker, referent);
  else if (referent != PETRI_NULL)
    petri_stack_push (&worker->discovered.lists[strength], ref);
}

PETRI_TEMPLATE PetriObject *
get_object (const Marking *self, PetriRef ref)
{
  return petri_direct_ref_get_object (self->general ? resolve (self->marker, ref) : ref);
}

/* Returns how many ordinary objects the work was worth. */
PETRI_TEMPLATE gint
blacken (Marking *self, const PetriShape *shapes, PetriRef ref)
{
  PetriObject *object = get_object (self, ref);
  PetriClassId id = petri_object_get_class_id (object);
  PetriShape shape = shapes[id];
  const PetriRef *fields = petri_object_get_slot (object, PETRI_FIELDS_OFFSET);
  guint32 length = (guint32) petri_object_get_length (object);

  mark_words (self, object, petri_shape_get_size (shape, length));
  for (guint32 map = shape.reference_map; map != 0; map &= map - 1)
    mark_slot (self, fields + __builtin_ctz (map));
  if (G_LIKELY (shape.flags == 0 && self->marker->kept_classes[id]))
    return 1;

  if (shape.flags & PETRI_SHAPE_REFERENCE_ARRAY)
    scan_elements (self, ref, object, 0);
  save_stack (self);
  if (shape.flags & ~PETRI_SHAPE_REFERENCE_ARRAY)
    scan_unusual_slots (self->marker, self->worker, ref, object);
  if (!self->marker->kept_classes[id])
    keep_class (self->marker, self->worker, id);
  load_stack (self, HEADROOM);
  return shape.element_size == 0 ? 1 : 1 + (gint) MIN (length, PETRI_ARRAY_STRIDE) / 8;
}

PETRI_TEMPLATE gsize
mark_slice (PetriTracer *tracer, PetriWorker *worker, gboolean shared, gboolean general)
{
  Marking self = start_marking ((PetriMarker *) tracer, worker, HEADROOM, shared, general);
  const PetriShape *shapes = tracer->host->shapes->shapes;
  guint64 entries[PETRI_QUEUE_DEPTH];
  PetriPrefetchQueue queue = { entries };
  gint budget = PETRI_SLICE_LENGTH;

  while (budget > 0)
    {
      while (petri_prefetch_queue_has_room (&queue) && self.top != worker->stack.base)
        {
          guint64 entry = *--self.top;
          petri_prefetch_queue_put (&queue, entry, get_object (&self, (PetriRef) entry));
        }
      if (petri_prefetch_queue_is_empty (&queue))
        break;

      guint64 entry = petri_prefetch_queue_get (&queue);
      PetriRef ref = (PetriRef) entry;
      if (G_LIKELY (entry == ref))
        budget -= blacken (&self, shapes, ref);
      else
        {
          scan_elements (&self, ref, get_object (&self, ref), entry >> ELEMENT_SHIFT);
          budget -= PETRI_ARRAY_STRIDE / 8;
        }
    }
  save_stack (&self);
  petri_prefetch_queue_return (&queue, &worker->stack);
  return (gsize) (PETRI_SLICE_LENGTH - budget) * PETRI_TYPICAL_OBJECT_SIZE;
}

#define DEFINE_SLICE(name, shared, general)                                         \
  __attribute__ ((target_clones ("arch=x86-64-v3", "default"))) static gsize name ( \
      PetriTracer *tracer, PetriWorker *worker)                                     \
  {                                                                                 \
    return mark_slice (tracer, worker, shared, general);                            \
  }

DEFINE_SLICE (mark_alone, FALSE, FALSE)
DEFINE_SLICE (mark_shared, TRUE, FALSE)
DEFINE_SLICE (mark_alone_in_general, FALSE, TRUE)
DEFINE_SLICE (mark_shared_in_general, TRUE, TRUE)

static void
choose_loops (PetriMarker *self)
{
  gboolean general = self->tracer.liveness.handle_table != NULL || self->region_limits != NULL
                     || self->scope.count != petri_range_get_refs (self->heap).count;

  self->tracer.trace_alone = general ? mark_alone_in_general : mark_alone;
  self->tracer.trace_shared = general ? mark_shared_in_general : mark_shared;
}

void
petri_marker_use_handles (PetriMarker *self, const PetriRef *handle_table)
{
  self->tracer.liveness.handle_table = handle_table;
  choose_loops (self);
}

void
petri_marker_restrict (PetriMarker *self, PetriRange scope, const PetriRef *region_limits,
                       guint region_shift)
{
  self->scope = petri_range_get_refs (scope);
  self->region_limits = region_limits;
  self->region_shift = region_shift;
  choose_loops (self);
}

void
petri_marker_mark (PetriMarker *self, PetriRef ref)
{
  petri_marker_mark_on (self, self->tracer.workers[0], ref);
}

void
petri_marker_keep_class (PetriMarker *self, PetriClassId id)
{
  if (!self->kept_classes[id])
    keep_class (self, self->tracer.workers[0], id);
}

static void
scan_slot (PetriRef *slot, gpointer data)
{
  petri_marker_mark (data, __atomic_load_n (slot, __ATOMIC_RELAXED));
}

void
petri_marker_scan (PetriMarker *self, PetriObject *object)
{
  const PetriHost *host = self->tracer.host;
  PetriClassId id = petri_object_get_class_id (object);

  petri_marker_keep_class (self, id);
  petri_object_foreach_slot (host->shapes, object, scan_slot, self);
  if (host->shapes->shapes[id].flags & PETRI_SHAPE_STRENGTH_MASK)
    scan_slot (petri_reference_get_referent (host, object), self);
}

void
petri_marker_scan_each (PetriRef ref, PetriObject *object, gpointer marker)
{
  petri_marker_scan (marker, object);
}

typedef struct
{
  PetriRootVisitor visitor;
  PetriMarker *marker;
} RootVisitor;

static void
visit_root (PetriRootVisitor *visitor, PetriRef *slot)
{
  petri_marker_mark (((RootVisitor *) visitor)->marker, *slot);
}

static void
visit_class (PetriRootVisitor *visitor, PetriClassId id)
{
  petri_marker_keep_class (((RootVisitor *) visitor)->marker, id);
}

void
petri_marker_visit_roots (PetriMarker *self, PetriRoots roots)
{
  RootVisitor visitor = { { visit_root, visit_class }, self };

  self->tracer.host->visit_roots (roots, &visitor.visitor);
}

gboolean
petri_marker_step (PetriMarker *self)
{
  PetriWorker *worker = self->tracer.workers[0];
  gsize bytes = self->tracer.trace_shared (&self->tracer, worker);
  gboolean has_more = !petri_stack_is_empty (&worker->stack);

  self->tracer.host->count_work (bytes);
  return has_more;
}

void
petri_marker_begin (PetriMarker *self)
{
  PetriWorker *worker = self->tracer.workers[0];

  memset (self->kept_classes, FALSE, self->class_limit);
  self->class_limit = 0;
  worker->stack.top = worker->stack.base;
  petri_discovered_clear (&worker->discovered);
  petri_discovered_clear (&self->tracer.liveness.discovered);
  petri_bitmap_set (&self->marks, PETRI_NULL);
}

void
petri_marker_finish (PetriMarker *self, gboolean clear_soft)
{
  petri_tracer_drain (&self->tracer, NULL);
  petri_process_references (self->tracer.host, &self->tracer.liveness, clear_soft,
                            PETRI_ROOTS_WEAK | PETRI_ROOTS_CLASSES);
}

void
petri_marker_mark_heap (PetriMarker *self, gboolean clear_soft)
{
  gint64 start = self->tracer.host->now ();

  petri_marker_begin (self);
  petri_marker_visit_roots (self, PETRI_ROOTS_STRONG);
  petri_tracer_drain (&self->tracer, NULL);
  petri_report_phase (self->tracer.host, "Mark live objects", &start);
  petri_marker_finish (self, clear_soft);
  petri_report_phase (self->tracer.host, "Process references", &start);
}

void
petri_marker_unmark (PetriMarker *self, PetriRange range)
{
  gsize chunks = petri_align_up (petri_range_get_size (range), PETRI_CHUNK_SIZE) / PETRI_CHUNK_SIZE;

  petri_bitmap_unset_range (&self->marks, range);
  memset (&self->overhangs[(gsize) range.start >> PETRI_CHUNK_SHIFT], 0, chunks * sizeof (guint32));
}

static gboolean
survives (PetriLiveness *liveness, PetriRef *slot)
{
  PetriMarker *self = (PetriMarker *) liveness;

  return petri_bitmap_test (&self->marks, find_bit (self, *slot));
}

static void
keep (PetriLiveness *liveness, PetriRef *slot)
{
  petri_marker_mark ((PetriMarker *) liveness, *slot);
}

static gsize
get_overhangs_size (const PetriMarker *self)
{
  return (((gsize) self->heap.end >> PETRI_CHUNK_SHIFT) + 1) * sizeof (guint32);
}

void
petri_marker_init (PetriMarker *self, const PetriHost *host, PetriGang *gang, PetriRange heap)
{
  *self = (PetriMarker){ .heap = heap };
  petri_tracer_init (&self->tracer, host, gang, sizeof (PetriWorker));
  self->tracer.liveness.survives = survives;
  self->tracer.liveness.keep = keep;
  petri_bitmap_init (&self->marks, heap);
  self->overhangs = petri_table_new (get_overhangs_size (self), FALSE);
  self->kept_classes = petri_table_new (PETRI_CLASS_ID_LIMIT, FALSE);
  petri_marker_restrict (self, heap, NULL, 0);
}

void
petri_marker_clear (PetriMarker *self)
{
  petri_tracer_clear (&self->tracer);
  petri_bitmap_clear (&self->marks);
  petri_table_free (self->overhangs, get_overhangs_size (self));
  petri_table_free (self->kept_classes, PETRI_CLASS_ID_LIMIT);
}

/* The steps of a marking trace. The loop itself is in mark-loop.c. */
#include "mark-loop.h"

#include <petri/toolkit/report.h>
#include <petri/toolkit/roots.h>

void
petri_marker_mark_on (PetriMarker *self, PetriWorker *worker, PetriRef ref)
{
  PetriRef bit = petri_marker_find_bit (self, ref);

  if (!petri_bitmap_test (&self->reached, bit) && petri_bitmap_set_atomically (&self->reached, bit))
    petri_stack_push (&worker->stack, ref);
}

static gboolean
is_kept (const PetriMarker *self, PetriClassId id)
{
  return __atomic_load_n (&self->kept_classes[id], __ATOMIC_RELAXED);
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

/* The program may be changing the slot. */
static PetriRef
load (const PetriRef *slot)
{
  return __atomic_load_n (slot, __ATOMIC_RELAXED);
}

static PetriStrength
get_strength (const PetriHost *host, const PetriObject *object)
{
  return host->shapes->shapes[petri_object_get_class_id (object)].flags & PETRI_SHAPE_STRENGTH_MASK;
}

static void
scan_referent (PetriMarker *self, PetriWorker *worker, PetriRef ref, PetriObject *reference)
{
  const PetriHost *host = self->tracer.host;
  PetriStrength strength = get_strength (host, reference);
  PetriRef referent = load (petri_reference_get_referent (host, reference));

  if (petri_reference_is_strong (host, reference, strength))
    petri_marker_mark_on (self, worker, referent);
  else if (!petri_marker_is_reached (self, referent))
    petri_stack_push (&worker->discovered.lists[strength], ref);
}

void
petri_marker_scan_unusual (PetriMarker *self, PetriWorker *worker, PetriRef ref,
                           PetriObject *object)
{
  const PetriHost *host = self->tracer.host;
  PetriClassId id = petri_object_get_class_id (object);
  guint flags = host->shapes->shapes[id].flags;

  if (!is_kept (self, id))
    keep_class (self, worker, id);
  if (flags & PETRI_SHAPE_HAS_FURTHER_SLOTS)
    for (const guint32 *offset = host->shapes->further_slots[id]; *offset != 0; offset++)
      petri_marker_mark_on (self, worker, load (petri_object_get_slot (object, *offset)));
  if (flags & PETRI_SHAPE_STRENGTH_MASK)
    scan_referent (self, worker, ref, object);
}

void
petri_marker_rescan_slot (PetriMarker *self, PetriWorker *worker, const PetriBitmap *starts,
                          const PetriRef *slot)
{
  const PetriHost *host = self->tracer.host;
  PetriObject *holder = (PetriObject *) ((char *) slot - host->reference_layout->referent_offset);
  PetriRef ref = petri_address_get_ref (holder);

  if (petri_direct_ref_get_object (ref) == holder && petri_ref_range_contains (self->scope, ref)
      && petri_bitmap_test (starts, ref) && get_strength (host, holder) != PETRI_STRENGTH_STRONG)
    scan_referent (self, worker, ref, holder);
  else
    petri_marker_mark_on (self, worker, load (slot));
}

static void
choose_loops (PetriMarker *self)
{
  gboolean general = self->tracer.liveness.handle_table != NULL || self->tams != NULL
                     || self->scope.count != petri_range_get_refs (self->heap).count;

  self->tracer.trace_alone = petri_choose_mark_loop (FALSE, general, self->has_vectors);
  self->tracer.trace_shared = petri_choose_mark_loop (TRUE, general, self->has_vectors);
}

void
petri_marker_use_handles (PetriMarker *self, const PetriRef *handle_table)
{
  self->tracer.liveness.handle_table = handle_table;
  choose_loops (self);
}

void
petri_marker_restrict (PetriMarker *self, PetriRange scope, const PetriRef *tams,
                       guint region_shift)
{
  self->scope = petri_range_get_refs (scope);
  self->tams = tams;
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
  if (!is_kept (self, id))
    keep_class (self, self->tracer.workers[0], id);
}

static void
scan_slot (PetriRef *slot, gpointer data)
{
  petri_marker_mark (data, load (slot));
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

static void
mark_root (gpointer data, guint worker, PetriRef *slot)
{
  PetriMarker *self = data;

  petri_marker_mark_on (self, self->tracer.workers[worker],
                        __atomic_load_n (slot, __ATOMIC_ACQUIRE));
}

static void
mark_class (gpointer data, guint worker, PetriClassId id)
{
  PetriMarker *self = data;

  if (!is_kept (self, id))
    keep_class (self, self->tracer.workers[worker], id);
}

void
petri_marker_visit_roots (PetriMarker *self, PetriRoots roots)
{
  petri_roots_visit (self->tracer.host, self->tracer.gang, roots,
                     (PetriRootTask){ mark_root, mark_class, self });
  petri_tracer_take_back_all (&self->tracer);
}

gboolean
petri_marker_visit_root_chunk (PetriMarker *self, PetriRoots roots, guint chunk)
{
  return petri_roots_visit_chunk (self->tracer.host, roots, chunk,
                                  (PetriRootTask){ mark_root, mark_class, self });
}

gboolean
petri_marker_is_reached (const PetriMarker *self, PetriRef ref)
{
  return petri_bitmap_test (&self->reached, petri_marker_find_bit (self, ref));
}

gboolean
petri_marker_step (PetriMarker *self)
{
  PetriWorker *worker = self->tracer.workers[0];

  /* What is new lies above a TAMS and needs no mark, so then no other thread sets any. */
  PetriSliceFunc trace = self->tams != NULL ? self->tracer.trace_alone : self->tracer.trace_shared;
  gsize bytes = trace (&self->tracer, worker);
  gboolean has_more = !petri_stack_is_empty (&worker->stack);

  self->tracer.host->count_work (bytes);
  return has_more;
}

gboolean
petri_marker_preclean (PetriMarker *self, PetriPrecleaning *progress)
{
  const PetriHost *host = self->tracer.host;
  PetriDiscovered *discovered = &self->tracer.workers[0]->discovered;
  guint count = 0;

  for (guint strength = 0; strength < G_N_ELEMENTS (discovered->lists); strength++)
    {
      PetriStack *list = &discovered->lists[strength];
      gsize *position = &progress->positions[strength];

      for (; *position < petri_stack_get_size (list) && count < PETRI_SLICE_LENGTH; count++)
        {
          PetriObject *reference = petri_direct_ref_get_object (
              petri_marker_resolve (self, (PetriRef) list->base[*position]));
          PetriRef referent = load (petri_reference_get_referent (host, reference));

          if (strength == PETRI_STRENGTH_SOFT && host->keeps_soft_referent (reference))
            petri_marker_mark (self, referent);
          if (petri_marker_is_reached (self, referent))
            list->base[*position] = *--list->top;
          else
            ++*position;
        }
    }
  host->count_work ((gsize) count * PETRI_TYPICAL_OBJECT_SIZE);
  return count == PETRI_SLICE_LENGTH || !petri_stack_is_empty (&self->tracer.workers[0]->stack);
}

gboolean
petri_marker_keep_soft_referents (PetriMarker *self)
{
  PetriStack *list = &self->tracer.workers[0]->discovered.lists[PETRI_STRENGTH_SOFT];
  gsize size = petri_stack_get_size (list);

  return petri_keep_recent_soft_referents (self->tracer.host, &self->tracer.liveness, list, 0)
         < size;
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
  petri_bitmap_set (&self->reached, PETRI_NULL);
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
  petri_bitmap_unset_range (&self->reached, range);
  petri_bitmap_unset_range (&self->marks, range);
}

static gboolean
survives (PetriLiveness *liveness, PetriRef *slot)
{
  return petri_marker_is_reached ((PetriMarker *) liveness, load (slot));
}

static void
keep (PetriLiveness *liveness, PetriRef *slot)
{
  petri_marker_mark ((PetriMarker *) liveness, *slot);
}

void
petri_marker_init (PetriMarker *self, const PetriHost *host, PetriGang *gang, PetriRange heap)
{
  *self = (PetriMarker){ .heap = heap, .has_vectors = petri_cpu_has_vectors () };
  petri_tracer_init (&self->tracer, host, gang, sizeof (PetriWorker));
  self->tracer.liveness.survives = survives;
  self->tracer.liveness.keep = keep;
  self->tracer.liveness.gang = gang;
  petri_bitmap_init (&self->marks, heap);
  petri_bitmap_init (&self->reached, heap);
  petri_table_expect_random_use (self->marks.words, self->marks.size, host);
  petri_table_expect_random_use (self->reached.words, self->reached.size, host);
  self->kept_classes = petri_table_new (PETRI_CLASS_ID_LIMIT, FALSE);
  petri_marker_restrict (self, heap, NULL, 0);
}

void
petri_marker_clear (PetriMarker *self)
{
  petri_tracer_clear (&self->tracer);
  petri_bitmap_clear (&self->marks);
  petri_bitmap_clear (&self->reached);
  petri_table_free (self->kept_classes, PETRI_CLASS_ID_LIMIT);
}

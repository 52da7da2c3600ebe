/* Mark-sweep: mark the live objects, then turn the gaps between them into holes to allocate in.
 *
 * Invariant: no object ever moves, and below the top of the space every byte belongs to an object,
 * to a filler, or to the allocator. Every hole is a filler. */
#include <petri/toolkit/holes.h>
#include <petri/toolkit/single-space.h>

#define SMALLEST_HOLE 16

typedef struct
{
  PetriSingleSpace heap;
  PetriRangeSource source;
  GMutex lock;
  PetriHoles holes;
} MarkSweep;

static void
add_hole (MarkSweep *self, PetriRange hole)
{
  petri_range_fill (hole);
  petri_holes_add (&self->holes, hole);
}

/* Searching among the holes that may just fit is slow, so it comes after the top of the space. */
static PetriRange
find_hole (MarkSweep *self, gsize size)
{
  PetriRange hole = petri_holes_take_small (&self->holes, size);

  if (hole.start != NULL || size <= petri_space_get_free (&self->heap.space))
    return hole;
  return petri_holes_search (&self->holes, size);
}

static PetriRange
take (PetriRangeSource *source, gsize minimum, gsize wanted)
{
  MarkSweep *self = (MarkSweep *) ((char *) source - offsetof (MarkSweep, source));
  PetriRangeSource *top = &self->heap.space.source;

  g_mutex_lock (&self->lock);
  PetriRange hole = find_hole (self, minimum);
  gsize size = MIN (petri_range_get_size (hole), MAX (minimum, wanted));
  if (size > 0)
    add_hole (self, (PetriRange){ hole.start + size, hole.end });
  g_mutex_unlock (&self->lock);

  if (size == 0)
    return top->take (top, minimum, wanted);
  memset (hole.start, 0, size);
  return (PetriRange){ hole.start, hole.start + size };
}

/* Marks cover whole objects, so the sweep reads the bitmap alone. Returns the largest hole's size.
 */
static gsize
sweep (MarkSweep *self, PetriRange rest)
{
  gsize largest = 0;

  petri_holes_reset (&self->holes);
  for (;;)
    {
      PetriRange gap = petri_bitmap_find_run (&self->heap.marker.marks, rest, FALSE);

      if (gap.end == rest.end)
        {
          petri_space_set_top (&self->heap.space, gap.start);
          return largest;
        }
      add_hole (self, gap);
      largest = MAX (largest, petri_range_get_size (gap));
      rest.start = gap.end;
    }
}

static gboolean
collect (PetriPlan *plan, PetriCollection *collection)
{
  MarkSweep *self = (MarkSweep *) plan;
  PetriSingleSpace *heap = &self->heap;
  PetriRange objects = petri_space_get_objects (&heap->space);

  petri_marker_mark_heap (&heap->marker, collection->clear_soft);

  gint64 start = plan->host->now ();
  gsize largest_hole = sweep (self, objects);
  petri_single_space_unmark (heap, objects);
  petri_report_phase (plan->host, "Sweep", &start);

  gboolean fits_in_hole = MAX (collection->needed, SMALLEST_HOLE) <= largest_hole;
  gboolean has_room =
      petri_single_space_resize (heap, petri_space_get_used (&heap->space) - self->holes.bytes,
                                 fits_in_hole ? 0 : collection->needed);
  self->source.capacity = petri_space_get_free (&heap->space) + self->holes.bytes;
  return has_room;
}

static void
get_usage (PetriCollector *collector, PetriHeapUsage *usage)
{
  MarkSweep *self = (MarkSweep *) collector;

  usage->space_count = 1;
  usage->spaces[0] = petri_space_get_usage (&self->heap.space, "heap", "Heap", PETRI_SPACE_WHOLE);
  usage->spaces[0].used -= MIN (self->holes.bytes, usage->spaces[0].used);
}

static void
destroy (PetriCollector *collector)
{
  MarkSweep *self = (MarkSweep *) collector;

  petri_single_space_clear (&self->heap);
  petri_holes_clear (&self->holes);
  g_mutex_clear (&self->lock);
  g_free (self);
}

static PetriCollector *
create (const PetriHost *host, GError **error)
{
  g_autofree MarkSweep *self = g_new0 (MarkSweep, 1);

  self->source = (PetriRangeSource){ .take = take, .capacity = host->initial_size };
  if (!petri_single_space_init (&self->heap, host, "Mark-Sweep", &self->source, error))
    return NULL;
  g_mutex_init (&self->lock);
  self->holes.smallest = SMALLEST_HOLE;
  self->heap.plan.collect = collect;
  self->heap.plan.collector.get_usage = get_usage;
  self->heap.plan.collector.destroy = destroy;
  return (PetriCollector *) g_steal_pointer (&self);
}

PETRI_DEFINE_COLLECTOR ("mark-sweep", create, NULL,
                        "Marks the live objects, and allocates in the holes between them")

/* Mark-sweep: mark the live objects, then turn the gaps between them into holes to allocate in.
 *
 * Invariant: no object ever moves, and below the top of a space every byte belongs to an object, to
 * a filler, or to the allocator. Every hole is a filler.
 *
 * Small objects soon leave no hole for a large one. That goes to an annex of spare addresses, and
 * is paid for with as many pages out of the holes, which return to the system. */
#include <petri/toolkit/holes.h>
#include <petri/toolkit/single-space.h>

#define SMALLEST_HOLE 16
#define PAGE_SIZE (4 * PETRI_KB)
#define LARGE_SIZE (16 * PETRI_KB)

typedef struct
{
  PetriSingleSpace heap;
  PetriRangeSource source;
  GMutex lock;
  PetriHoles holes;

  PetriSpace annex;
  PetriHoles annex_holes;
  gsize released_bytes; /* of holes that are out of use until the next sweep */
} MarkSweep;

static void
add_hole (PetriHoles *holes, PetriRange hole)
{
  petri_range_fill (hole);
  petri_holes_add (holes, hole);
}

static gsize
count_used (const PetriSpace *space, const PetriHoles *holes)
{
  return petri_space_get_used (space) - MIN (holes->bytes, petri_space_get_used (space));
}

/* Searching among the holes that may just fit is slow, so it comes after the top of the space. */
static PetriRange
find_hole (const PetriSpace *space, PetriHoles *holes, gsize size)
{
  PetriRange hole = petri_holes_take_small (holes, size);

  if (hole.start != NULL || size <= petri_space_get_free (space))
    return hole;
  return petri_holes_search (holes, size);
}

static gboolean
has_room (const PetriSpace *space, PetriHoles *holes, gsize size)
{
  PetriRange hole = find_hole (space, holes, size);

  petri_holes_add (holes, hole);
  return hole.start != NULL || size <= petri_space_get_free (space);
}

static PetriRange
take_from (PetriSpace *space, PetriHoles *holes, gsize minimum, gsize wanted)
{
  PetriRange hole = find_hole (space, holes, minimum);
  gsize size = MIN (petri_range_get_size (hole), MAX (minimum, wanted));

  if (size == 0)
    return space->source.take (&space->source, minimum, wanted);
  add_hole (holes, (PetriRange){ hole.start + size, hole.end });
  memset (hole.start, 0, size);
  return (PetriRange){ hole.start, hole.start + size };
}

/* Gives the system the whole pages of a filler, after its header. Returns their size. */
static gsize
release_pages (PetriRange filler)
{
  gsize start = petri_align_up ((gsize) filler.start + SMALLEST_HOLE, PAGE_SIZE);
  gsize end = MAX (petri_align_down ((gsize) filler.end, PAGE_SIZE), start);

  /* Locked pages stay, and still pay: holes are zeroed as they are taken, so only memory is lost.
   */
  G_GNUC_UNUSED gboolean is_released =
      petri_range_release ((PetriRange){ (char *) start, (char *) end });
  petri_range_fill (filler);
  return end - start;
}

/* Releases holes until they pay for the annex and @size bytes more. Returns whether they do. */
static gboolean
afford (MarkSweep *self, gsize size)
{
  gsize price = count_used (&self->annex, &self->annex_holes) + size;

  if (price > self->released_bytes + self->holes.bytes)
    return FALSE;
  while (price > self->released_bytes)
    {
      PetriRange hole = petri_holes_take_large (&self->holes, 2 * PAGE_SIZE);
      gsize part = MIN (petri_range_get_size (hole), price - self->released_bytes + 2 * PAGE_SIZE);

      if (part == 0)
        return FALSE;
      add_hole (&self->holes, (PetriRange){ hole.start + part, hole.end });
      self->released_bytes += release_pages ((PetriRange){ hole.start, hole.start + part });
    }
  return TRUE;
}

static PetriRange
take (PetriRangeSource *source, gsize minimum, gsize wanted)
{
  MarkSweep *self = (MarkSweep *) ((char *) source - offsetof (MarkSweep, source));

  g_mutex_lock (&self->lock);
  PetriRange range = take_from (&self->heap.space, &self->holes, minimum, wanted);
  if (range.start == NULL && minimum >= LARGE_SIZE && afford (self, minimum))
    range = take_from (&self->annex, &self->annex_holes, minimum, minimum);
  g_mutex_unlock (&self->lock);
  return range;
}

/* Marks cover whole objects, so the sweep reads the bitmap alone. */
static void
sweep (MarkSweep *self, PetriSpace *space, PetriHoles *holes)
{
  PetriRange objects = petri_space_get_objects (space);
  PetriRange gap;

  petri_holes_reset (holes);
  for (PetriRange rest = objects; rest.start < rest.end; rest.start = gap.end)
    {
      gap = petri_bitmap_find_run (&self->heap.marker.marks, rest, FALSE);
      if (space == &self->annex)
        release_pages (gap);
      if (gap.end < rest.end)
        add_hole (holes, gap);
      else
        petri_space_set_top (space, gap.start);
    }
  petri_single_space_unmark (&self->heap, objects);
}

static gsize
get_used (const MarkSweep *self)
{
  gsize used =
      count_used (&self->heap.space, &self->holes) + count_used (&self->annex, &self->annex_holes);

  return used - MIN (self->released_bytes, used);
}

static gboolean
collect (PetriPlan *plan, PetriCollection *collection)
{
  MarkSweep *self = (MarkSweep *) plan;
  PetriSpace *space = &self->heap.space;
  gsize needed = MAX (collection->needed, SMALLEST_HOLE);

  petri_marker_mark_heap (&self->heap.marker, collection->clear_soft);

  gint64 start = plan->host->now ();
  sweep (self, space, &self->holes);
  sweep (self, &self->annex, &self->annex_holes);

  /* The annex is paid for anew, if need be out of what is free above the top. */
  gsize debt = count_used (&self->annex, &self->annex_holes);
  self->released_bytes = 0;
  petri_single_space_resize (&self->heap, get_used (self),
                             debt + (has_room (space, &self->holes, needed) ? 0 : needed));
  if (debt > 0)
    add_hole (&self->holes,
              space->buffers.take (&space->buffers, SMALLEST_HOLE, debt + 2 * PAGE_SIZE));
  afford (self, 0);
  petri_report_phase (plan->host, "Sweep", &start);

  self->source.capacity = petri_space_get_free (space) + self->holes.bytes;
  return has_room (space, &self->holes, needed)
         || (needed >= LARGE_SIZE && has_room (&self->annex, &self->annex_holes, needed)
             && afford (self, needed));
}

static void
get_usage (PetriCollector *collector, PetriHeapUsage *usage)
{
  MarkSweep *self = (MarkSweep *) collector;

  usage->space_count = 1;
  usage->spaces[0] = petri_space_get_usage (&self->heap.space, "heap", "Heap", PETRI_SPACE_WHOLE);
  usage->spaces[0].used = MIN (get_used (self), usage->spaces[0].committed);
}

static void
walk (PetriCollector *collector, PetriObjectFunc func, gpointer data)
{
  MarkSweep *self = (MarkSweep *) collector;
  const PetriShapeTable *shapes = self->heap.plan.host->shapes;

  petri_range_walk (petri_space_get_objects (&self->heap.space), shapes, func, data);
  petri_range_walk (petri_space_get_objects (&self->annex), shapes, func, data);
}

static void
destroy (PetriCollector *collector)
{
  MarkSweep *self = (MarkSweep *) collector;

  petri_single_space_clear (&self->heap);
  petri_holes_clear (&self->holes);
  petri_holes_clear (&self->annex_holes);
  g_mutex_clear (&self->lock);
  g_free (self);
}

static PetriCollector *
create (const PetriHost *host, GError **error)
{
  g_autofree MarkSweep *self = g_new0 (MarkSweep, 1);
  PetriSingleSpace *heap = &self->heap;

  self->source = (PetriRangeSource){ .take = take, .capacity = host->initial_size };
  heap->spare_addresses =
      MIN (host->maximum_size, (PETRI_HEAP_ADDRESS_LIMIT - host->maximum_size) / 4);
  heap->commits_on_demand = TRUE;
  if (!petri_single_space_init (heap, host, "Mark-Sweep", &self->source, error))
    return NULL;
  petri_space_init (&self->annex, (PetriRange){ heap->space.end, heap->marker.heap.end }, 0);
  petri_space_lift_limit (&self->annex);
  g_mutex_init (&self->lock);
  self->holes.smallest = self->annex_holes.smallest = SMALLEST_HOLE;
  heap->plan.collect = collect;
  heap->plan.collector.get_usage = get_usage;
  heap->plan.collector.walk = walk;
  heap->plan.collector.destroy = destroy;
  return (PetriCollector *) g_steal_pointer (&self);
}

PETRI_DEFINE_COLLECTOR ("mark-sweep", create, NULL,
                        "Marks the live objects, and allocates in the holes between them")

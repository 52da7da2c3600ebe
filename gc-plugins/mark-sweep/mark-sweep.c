/* Mark-sweep: mark the live objects, then turn the gaps between them into holes to allocate in.
 *
 * Invariant: no object ever moves, and below the top of the space every byte belongs to an object,
 * to a filler, or to the allocator. Every hole is a filler. */
#include <petri/toolkit/single-space.h>

/* Holes are kept in bins: bin N has those whose size has N binary digits. */
#define BIN_COUNT 64
#define SMALLEST_HOLE 16

typedef struct
{
  PetriSingleSpace heap;
  PetriRangeSource source;
  GMutex lock;
  GArray *bins[BIN_COUNT]; /* of PetriRange */
  gsize free_bytes;        /* in holes */
} MarkSweep;

static void
add_hole (MarkSweep *self, PetriRange hole)
{
  gsize size = petri_range_get_size (hole);

  petri_range_fill (hole);
  if (size < SMALLEST_HOLE)
    return;
  g_array_append_val (self->bins[g_bit_storage (size)], hole);
  self->free_bytes += size;
}

static PetriRange
remove_hole (MarkSweep *self, GArray *bin, guint index)
{
  PetriRange hole = g_array_index (bin, PetriRange, index);

  g_array_remove_index_fast (bin, index);
  self->free_bytes -= petri_range_get_size (hole);
  return hole;
}

/* Any hole of a higher bin will do. Searching the bin of @size itself is slow, so it comes last. */
static PetriRange
find_hole (MarkSweep *self, gsize size)
{
  GArray *bin = self->bins[g_bit_storage (size)];

  for (guint i = g_bit_storage (size - 1) + 1; i < BIN_COUNT; i++)
    if (self->bins[i]->len > 0)
      return remove_hole (self, self->bins[i], self->bins[i]->len - 1);
  if (size <= petri_space_get_free (&self->heap.space))
    return (PetriRange){ 0 };
  for (guint i = bin->len; i-- > 0;)
    if (petri_range_get_size (g_array_index (bin, PetriRange, i)) >= size)
      return remove_hole (self, bin, i);
  return (PetriRange){ 0 };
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

  self->free_bytes = 0;
  for (guint i = 0; i < BIN_COUNT; i++)
    g_array_set_size (self->bins[i], 0);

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
      petri_single_space_resize (heap, petri_space_get_used (&heap->space) - self->free_bytes,
                                 fits_in_hole ? 0 : collection->needed);
  self->source.capacity = petri_space_get_free (&heap->space) + self->free_bytes;
  return has_room;
}

static void
get_usage (PetriCollector *collector, PetriHeapUsage *usage)
{
  MarkSweep *self = (MarkSweep *) collector;

  usage->space_count = 1;
  usage->spaces[0] = petri_space_get_usage (&self->heap.space, "heap", "Heap", PETRI_SPACE_WHOLE);
  usage->spaces[0].used -= MIN (self->free_bytes, usage->spaces[0].used);
}

static void
destroy (PetriCollector *collector)
{
  MarkSweep *self = (MarkSweep *) collector;

  petri_single_space_clear (&self->heap);
  for (guint i = 0; i < BIN_COUNT; i++)
    g_array_unref (self->bins[i]);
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
  for (guint i = 0; i < BIN_COUNT; i++)
    self->bins[i] = g_array_new (FALSE, FALSE, sizeof (PetriRange));
  self->heap.plan.collect = collect;
  self->heap.plan.collector.get_usage = get_usage;
  self->heap.plan.collector.destroy = destroy;
  return (PetriCollector *) g_steal_pointer (&self);
}

PETRI_DEFINE_COLLECTOR ("mark-sweep", create, NULL,
                        "Marks the live objects, and allocates in the holes between them")

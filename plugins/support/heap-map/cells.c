/* Cuts the areas into cells, and fills those. */
#include "walk.h"

#include <petri/heap-map.h>

#define DIVIDE_UP(a, b) (((a) + (b) -1) / (b))

#define MOST_CELLS_WITHOUT_LINES 32

typedef enum
{
  USED,
  LIVE,
  BUFFERED,
} Paint;

static void
paint_area (PetriMappedArea *self, guint64 offset, guint64 end, Paint paint)
{
  for (end = MIN (end, self->area.capacity); offset < end;)
    {
      guint64 index = offset / self->cell_size;
      guint64 bytes = MIN (end, (index + 1) * self->cell_size) - offset;
      PetriCell *cell = &self->cells[index];

      if (paint == USED)
        cell->used += bytes;
      else if (paint == LIVE)
        cell->live += bytes;
      else
        cell->buffered += bytes;
      offset += bytes;
    }
}

PetriMappedArea *
petri_heap_map_find (const PetriHeapMap *self, gconstpointer address)
{
  for (guint low = 0, high = self->by_address->len; low < high;)
    {
      guint middle = (low + high) / 2;
      PetriMappedArea *mapped = self->by_address->pdata[middle];

      if (address < mapped->area.start)
        high = middle;
      else if ((const char *) address >= (char *) mapped->area.start + mapped->area.capacity)
        low = middle + 1;
      else
        return mapped;
    }
  return NULL;
}

/* A range may run on through several regions. */
static void
paint_range (PetriHeapMap *self, const char *start, const char *end, Paint paint)
{
  for (PetriMappedArea *mapped; start < end && (mapped = petri_heap_map_find (self, start)) != NULL;
       start = (char *) mapped->area.start + mapped->area.capacity)
    if (paint != USED || mapped->area.has_holes)
      paint_area (mapped, (guint64) (start - (char *) mapped->area.start),
                  (guint64) (end - (char *) mapped->area.start), paint);
}

static void
paint_object (PetriHeapMap *self, const PetriObject *object, Paint paint)
{
  const char *start = (const char *) object;

  paint_range (self, start, start + petri_object_get_size (&petri_shapes, object), paint);
}

void
petri_heap_map_add_live (PetriHeapMap *self, const PetriObject *object)
{
  paint_object (self, object, LIVE);
}

static void
add_used (PetriRef ref, PetriObject *object, gpointer self)
{
  paint_object (self, object, USED);
}

/* Collectors count a whole buffer as used, and the walk only its objects. */
static void
take_out_buffers (PetriMappedArea *mapped)
{
  for (guint i = 0; !mapped->area.has_holes && i < mapped->cell_count; i++)
    mapped->cells[i].used -= MIN (mapped->cells[i].used, mapped->cells[i].buffered);
}

static void
list_buffer (PetriThread *thread, gpointer buffers)
{
  g_array_append_vals (buffers, &(PetriRange){ thread->mutator.cursor, thread->mutator.limit }, 1);
}

/* Neighbours become one area, with the role of the fullest. */
static PetriArea
merge (const PetriArea *regions, guint count)
{
  PetriArea merged = regions[0];
  guint64 used = 0;

  for (guint i = 0; i < count; i++)
    {
      used += regions[i].used;
      if (regions[i].used > merged.used)
        merged = regions[i];
    }
  merged.start = regions[0].start;
  merged.capacity *= count;
  merged.used = used;
  return merged;
}

static void
add_area (PetriHeapMap *self, PetriArea area, guint cell_count)
{
  guint64 unit = MAX (area.line_size, PETRI_OBJECT_ALIGNMENT);
  guint64 cell_size = MAX (DIVIDE_UP (DIVIDE_UP (area.capacity, cell_count), unit), 1) * unit;
  PetriMappedArea mapped = { area, cell_size, (guint) DIVIDE_UP (area.capacity, cell_size) };

  mapped.cells = g_new0 (PetriCell, mapped.cell_count);
  mapped.area.has_holes = area.has_holes && mapped.cell_count > 1;
  if (!mapped.area.has_holes)
    paint_area (&mapped, 0, area.used, USED);
  g_array_append_val (self->areas, mapped);
}

/* A power of two, so that cells keep their borders as the heap grows. */
static guint
round_down (guint count)
{
  return 1u << (g_bit_storage (MAX (count, 1)) - 1);
}

static void
add_areas (PetriHeapMap *self, const PetriArea *areas, guint count, PetriMapDetail detail)
{
  guint64 region_size = 0;
  guint regions = 0;

  for (guint i = 0; i < count; i++)
    if (areas[i].is_region)
      {
        regions++;
        region_size = areas[i].capacity;
      }
  self->regions_per_area = 1;
  while (DIVIDE_UP (regions, self->regions_per_area) > detail.max_regions)
    self->regions_per_area *= 2;
  if (regions > 0)
    self->region_limit =
        (guint) DIVIDE_UP (petri_heap.host->maximum_size, region_size * self->regions_per_area);

  guint cells =
      self->regions_per_area > 1 ? 1 : round_down (detail.region_cells / MAX (regions, 1));
  for (guint i = 0, run; i < count; i += run)
    {
      run = 1;
      while (run < self->regions_per_area && i + run < count && areas[i].is_region
             && areas[i + run].is_region)
        run++;
      add_area (self, merge (&areas[i], run),
                !areas[i].is_region       ? detail.space_cells
                : areas[i].line_size != 0 ? cells
                                          : MIN (cells, MOST_CELLS_WITHOUT_LINES));
    }
}

static gint
compare_starts (gconstpointer a, gconstpointer b)
{
  gpointer first = (*(PetriMappedArea *const *) a)->area.start;
  gpointer second = (*(PetriMappedArea *const *) b)->area.start;

  return (first > second) - (first < second);
}

PetriHeapMap *
petri_heap_map_new (PetriMapDetail detail)
{
  PetriHeapMap *self = g_new0 (PetriHeapMap, 1);
  g_autoptr (GArray) buffers = g_array_new (FALSE, FALSE, sizeof (PetriRange));
  gboolean has_holes = FALSE;

  petri_threads_foreach (list_buffer, buffers);
  g_autoptr (GArray) areas = petri_heap_list_areas ();
  self->areas = g_array_new (FALSE, FALSE, sizeof (PetriMappedArea));
  self->by_address = g_ptr_array_new ();
  add_areas (self, (PetriArea *) areas->data, areas->len, detail);
  for (guint i = 0; i < self->areas->len; i++)
    {
      PetriMappedArea *mapped = &g_array_index (self->areas, PetriMappedArea, i);

      has_holes |= mapped->area.has_holes;
      if (mapped->area.start != NULL)
        g_ptr_array_add (self->by_address, mapped);
    }
  g_ptr_array_sort (self->by_address, compare_starts);

  for (guint i = 0; i < buffers->len; i++)
    paint_range (self, g_array_index (buffers, PetriRange, i).start,
                 g_array_index (buffers, PetriRange, i).end, BUFFERED);
  for (guint i = 0; i < self->areas->len; i++)
    take_out_buffers (&g_array_index (self->areas, PetriMappedArea, i));
  if (has_holes)
    petri_heap_walk (add_used, self);
  return self;
}

void
petri_heap_map_free (PetriHeapMap *self)
{
  for (guint i = 0; i < self->areas->len; i++)
    g_free (g_array_index (self->areas, PetriMappedArea, i).cells);
  g_array_unref (self->areas);
  g_ptr_array_unref (self->by_address);
  g_free (self);
}

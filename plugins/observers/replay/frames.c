/* The maps of a recording. A cell is one letter, for its role and how full it is; a dot is a cell
 * as in the map before; and a number repeats what precedes it. */
#include "replay.h"

#define LEVELS 8

static const char letters[] = G_CSET_A_2_Z G_CSET_a_2_z;

typedef struct
{
  PetriArea area;       /* for regions: the first one's capacity, and all their used bytes */
  guint cells_per_area; /* for regions */
  guint regions_per_area;
  GByteArray *cells; /* role * LEVELS + level; none for a space without holes */
} Panel;

struct PetriFrameOfHeap
{
  guint panel_count;
  Panel *panels;
};

PetriHeapMap *
petri_frame_map_heap (void)
{
  return petri_heap_map_new (
      (PetriMapDetail){ .space_cells = 256, .region_cells = 2048, .max_regions = 1024 });
}

static const PetriMappedArea *
get_area (const PetriHeapMap *map, guint index)
{
  return &g_array_index (map->areas, PetriMappedArea, index);
}

static gboolean
starts_panel (const PetriHeapMap *map, guint index)
{
  return index == 0 || !get_area (map, index)->area.is_region
         || !get_area (map, index - 1)->area.is_region;
}

static void
add_cells (Panel *panel, const PetriMappedArea *mapped)
{
  for (guint i = 0; i < mapped->cell_count; i++)
    {
      guint64 used = MIN (mapped->cells[i].used, mapped->cell_size);
      guint64 level = (used * (LEVELS - 1) + mapped->cell_size / 2) / mapped->cell_size;
      guint8 cell = (guint8) (mapped->area.role * (guint64) LEVELS + MAX (level, used > 0));

      g_byte_array_append (panel->cells, &cell, 1);
    }
}

PetriFrameOfHeap *
petri_frame_new (const PetriHeapMap *map)
{
  PetriFrameOfHeap *self = g_new0 (PetriFrameOfHeap, 1);

  for (guint i = 0; i < map->areas->len; i++)
    {
      const PetriMappedArea *mapped = get_area (map, i);

      if (starts_panel (map, i))
        {
          self->panels = g_renew (Panel, self->panels, ++self->panel_count);
          self->panels[self->panel_count - 1] =
              (Panel){ mapped->area, mapped->cell_count, map->regions_per_area,
                       g_byte_array_new () };
        }

      Panel *panel = &self->panels[self->panel_count - 1];
      panel->area.used += starts_panel (map, i) ? 0 : mapped->area.used;
      if (mapped->area.is_region || mapped->area.has_holes)
        add_cells (panel, mapped);
    }
  return self;
}

void
petri_frame_append_place (GString *json, const PetriHeapMap *map, gconstpointer address)
{
  const PetriMappedArea *home = petri_heap_map_find (map, address);
  guint64 offset = 0;
  gint panel = -1;

  for (guint i = 0; home != NULL && get_area (map, i) <= home; i++)
    {
      panel += starts_panel (map, i);
      offset = starts_panel (map, i) ? 0 : offset + get_area (map, i - 1)->area.capacity;
    }
  if (home != NULL)
    offset += (guint64) ((const char *) address - (char *) home->area.start);
  g_string_append_printf (json, "%d,%lu,%d", panel, offset / 1024,
                          petri_texts_add (home != NULL ? home->area.name : "heap"));
}

/* The role of the fullest, and the mean level. */
static guint8
join_cells (const GByteArray *cells, guint index, guint coarseness)
{
  guint first = index * coarseness, count = MIN (coarseness, cells->len - first);
  guint fullest = cells->data[first], sum = 0;

  for (const guint8 *cell = cells->data + first; cell < cells->data + first + count; cell++)
    {
      sum += *cell % LEVELS;
      fullest = *cell % LEVELS > fullest % LEVELS ? *cell : fullest;
    }
  return (guint8) (fullest - fullest % LEVELS + MAX ((sum + count / 2) / count, sum > 0));
}

static void
append_cells (GString *json, const GByteArray *cells, const GByteArray *previous, guint coarseness)
{
  guint count = (cells->len + coarseness - 1) / coarseness;
  gboolean is_comparable = previous != NULL && previous->len == cells->len;

  g_string_append_c (json, '"');
  for (guint i = 0; i < count;)
    {
      guint8 cell = join_cells (cells, i, coarseness);
      guint alike = 1, unchanged = 0;

      while (is_comparable && i + unchanged < count
             && join_cells (cells, i + unchanged, coarseness)
                    == join_cells (previous, i + unchanged, coarseness))
        unchanged++;
      while (i + alike < count && join_cells (cells, i + alike, coarseness) == cell)
        alike++;
      g_string_append_c (json, unchanged > alike ? '.' : letters[cell]);
      if (MAX (unchanged, alike) > 1)
        g_string_append_printf (json, "%u", MAX (unchanged, alike));
      i += MAX (unchanged, alike);
    }
  g_string_append_c (json, '"');
}

void
petri_frame_append (GString *json, const PetriFrameOfHeap *self, const PetriFrameOfHeap *previous,
                    guint coarseness)
{
  g_string_append_c (json, '[');
  for (guint i = 0; i < self->panel_count; i++)
    {
      const Panel *panel = &self->panels[i];
      const PetriArea *area = &panel->area;
      guint joined_areas = MAX (coarseness / MAX (panel->cells_per_area, 1), 1);

      g_string_append_printf (petri_next_element (json), "[%lu,",
                              petri_round_to_kilobytes (area->used));
      append_cells (json, panel->cells,
                    previous != NULL && i < previous->panel_count ? previous->panels[i].cells
                                                                  : NULL,
                    coarseness);
      if (area->is_region)
        g_string_append_printf (json, ",%lu,-1,%u,%u,%u]", area->capacity * joined_areas / 1024,
                                MAX (panel->cells_per_area / coarseness, 1),
                                panel->regions_per_area * joined_areas, area->line_size);
      else
        g_string_append_printf (json, ",%lu,%d,%d,%d]", petri_round_to_kilobytes (area->capacity),
                                area->role, petri_texts_add (area->name),
                                petri_texts_add (area->note));
    }
  g_string_append_c (json, ']');
}

/* The map of the whole heap: a bar for each space, and a grid of regions. A box's place depends on
 * nothing but the collector and the heap's limit, so that pictures can be laid over one another. */
#include "views.h"

#include <math.h>
#include <petri/heap-map.h>
#include <petri/live-heap.h>

/* In points. */
#define WIDTH 960.0
#define GRID_HEIGHT 450.0
#define BAR_HEIGHT 110.0
#define TITLE_HEIGHT 62.0
#define GAP 16.0
#define SMALLEST_LETTERED 15.0

/* How many times as wide as a survivor space eden is drawn. */
#define EDEN_WIDTH 3

#define MOST_RESERVED_PLACES 1024

#define BUFFER_COLOUR "#5b2c83"
#define PALENESS 0.62
#define SHADES 8

static const PetriMapDetail detail = { .space_cells = 240,
                                       .region_cells = 16384,
                                       .max_regions = 1536 };

typedef struct
{
  double left, top, width, height;
} Place;

/* Graphviz's list of colours with their shares. Neighbours of one colour are joined. */
typedef struct
{
  GString *text;
  const char *colour;
  guint64 start, end, total;
} Stripes;

static void
add_stripe (Stripes *self, const char *colour, guint64 bytes)
{
  const guint64 scale = 100000;

  if (bytes == 0)
    return;
  if (self->colour != NULL && self->colour != colour)
    {
      guint64 share = self->end * scale / self->total - self->start * scale / self->total;

      if (share > 0)
        g_string_append_printf (self->text, "%s;0.%05lu:", self->colour, MIN (share, scale - 1));
      self->start = self->end;
    }
  self->colour = colour;
  self->end += bytes;
}

/* Between the colour of garbage, for no live bytes, and the role's own. */
static const char *
get_shade (PetriAreaRole role, guint64 live, guint64 used)
{
  guint64 rgb = g_ascii_strtoull (petri_area_role_get_colour (role) + 1, NULL, 16);
  double paleness =
      PALENESS * round (SHADES * (1 - (double) live / (double) MAX (used, 1))) / SHADES;
  char text[sizeof "#rrggbb"];

  for (guint shift = 0; shift < 24; shift += 8)
    rgb += (guint64) (paleness * (double) (255 - (rgb >> shift & 255))) << shift;
  g_snprintf (text, sizeof text, "#%06lx", rgb);
  return g_intern_string (text);
}

static void
fill (Agnode_t *box, const PetriMappedArea *mapped)
{
  const char *free_colour = petri_area_role_get_colour (PETRI_AREA_FREE);
  g_autoptr (GString) text = g_string_new (NULL);
  Stripes stripes = { text, .total = mapped->area.capacity };

  for (guint i = 0; i < mapped->cell_count; i++)
    {
      PetriCell cell = mapped->cells[i];
      guint64 size = MIN (mapped->cell_size, stripes.total - stripes.end);
      guint64 used = MIN (cell.used, size), buffered = MIN (cell.buffered, size - used);
      guint64 live = mapped->area.start != NULL ? MIN (cell.live, used) : used;

      add_stripe (&stripes, get_shade (mapped->area.role, live, used), used);
      add_stripe (&stripes, BUFFER_COLOUR, buffered);
      add_stripe (&stripes, free_colour, size - used - buffered);
    }
  petri_picture_set (box, "style", text->len > 0 ? "striped" : "filled");
  g_string_append (text, stripes.colour != NULL ? stripes.colour : free_colour);
  petri_picture_set (box, "fillcolor", text->str);
}

/* Whole numbers, since the program's locale may have changed the decimal point. */
static void
set_point (Agnode_t *box, const char *name, double x, double y)
{
  g_autofree char *text = g_strdup_printf ("%ld,%ld", lround (x), lround (-y));

  petri_picture_set (box, name, text);
}

static void
set_inches (Agnode_t *box, const char *name, double points)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  petri_picture_set (box, name, g_ascii_formatd (text, sizeof text, "%.4f", points / 72));
}

static Agnode_t *
add_box (PetriCanvas *canvas, const PetriMappedArea *mapped, Place place)
{
  g_autofree char *name = g_strdup_printf ("area%d", agnnodes (canvas->graph));
  Agnode_t *box = agnode (canvas->graph, name, TRUE);

  petri_picture_set (box, "space", mapped->area.name);
  petri_picture_set_number (box, "used", mapped->area.used);
  petri_picture_set_number (box, "capacity", mapped->area.capacity);
  if (mapped->area.note != NULL)
    petri_picture_set (box, "note", mapped->area.note);
  petri_picture_set (box, "label", "");
  petri_picture_set (box, "fixedsize", "shape");
  petri_picture_set (box, "color", "transparent");
  set_point (box, "pos", place.left + place.width / 2, place.top + place.height / 2);
  set_inches (box, "width", place.width);
  set_inches (box, "height", place.height);
  fill (box, mapped);
  return box;
}

static void
add_space (PetriCanvas *canvas, const PetriMappedArea *mapped, Place place)
{
  const PetriArea *area = &mapped->area;
  Agnode_t *box = add_box (canvas, mapped, place);
  g_autofree char *used = petri_label_size (area->used);
  g_autofree char *capacity = petri_label_size (area->capacity);
  g_autofree char *title =
      g_strdup_printf ("%s%s%s\n%s of %s", area->name, area->note != NULL ? ": " : "",
                       area->note != NULL ? area->note : "", used, capacity);

  petri_picture_set (box, "xlabel", title);
  petri_picture_set (box, "fontsize", "17");
  set_point (box, "xlp", place.left + place.width / 2, place.top - 24);
}

static guint
get_share_of_young_row (const PetriArea *area)
{
  if (area->is_region)
    return 0;
  return area->role == PETRI_AREA_EDEN ? EDEN_WIDTH : area->role == PETRI_AREA_SURVIVOR;
}

/* The young spaces share a row, and each other has its own. Returns the height. */
static double
draw_spaces (PetriCanvas *canvas, const PetriMappedArea *areas, guint count)
{
  guint shares = 0;
  double left = 0;

  for (guint i = 0; i < count; i++)
    shares += get_share_of_young_row (&areas[i].area);

  double top = shares > 0 ? TITLE_HEIGHT + BAR_HEIGHT : 0;
  for (guint i = 0; i < count; i++)
    {
      double width = (WIDTH + GAP) * get_share_of_young_row (&areas[i].area) / MAX (shares, 1);

      if (width > 0)
        add_space (canvas, &areas[i], (Place){ left, TITLE_HEIGHT, width - GAP, BAR_HEIGHT });
      else if (!areas[i].area.is_region)
        {
          add_space (canvas, &areas[i], (Place){ 0, top + TITLE_HEIGHT, WIDTH, BAR_HEIGHT });
          top += TITLE_HEIGHT + BAR_HEIGHT;
        }
      left += width;
    }
  return top;
}

/* Room for all the regions that the heap may grow to, unless that leaves the present ones tiny. */
static guint
count_places (const PetriHeapMap *map)
{
  guint count = MIN (map->region_limit, detail.max_regions);

  return count > MOST_RESERVED_PLACES && map->areas->len <= count / 4 ? count / 4 : count;
}

/* Blocks of lines are drawn long, so that their lines can be seen. */
static void
draw_regions (PetriCanvas *canvas, const PetriHeapMap *map, double top)
{
  guint count = count_places (map);
  guint index = 0;

  for (guint i = 0; i < map->areas->len; i++)
    {
      const PetriMappedArea *mapped = &g_array_index (map->areas, PetriMappedArea, i);
      const PetriArea *area = &mapped->area;
      double aspect = area->line_size != 0 ? 6 : 1;
      guint columns = (guint) ceil (sqrt (count * WIDTH / GRID_HEIGHT / aspect));
      double width = floor (WIDTH / MAX (columns, 1)), height = floor (width / aspect);
      double gap = ceil (height / 16);

      if (!area->is_region)
        continue;

      guint row = index / columns, column = index % columns;
      Agnode_t *box = add_box (
          canvas, mapped, (Place){ column * width, top + row * height, width - gap, height - gap });
      petri_picture_set_number (box, "region", (guint64) index++ * map->regions_per_area);
      if (height >= SMALLEST_LETTERED && area->role > PETRI_AREA_WHOLE)
        {
          petri_picture_set (box, "label", (char[]){ g_ascii_toupper (area->name[0]), '\0' });
          petri_picture_set_number (box, "fontsize", (guint64) MIN (height * 0.6, 28));
        }
    }
}

static void
explain_regions (PetriCanvas *canvas, const PetriHeapMap *map)
{
  g_autoptr (GString) text = g_string_new (NULL);
  const PetriMappedArea *areas = (const PetriMappedArea *) map->areas->data;
  const PetriArea *region = NULL;
  guint64 largest = 0;

  for (PetriAreaRole role = PETRI_AREA_FREE; role <= PETRI_AREA_HUMONGOUS; role++)
    {
      guint count = 0;

      for (guint i = 0; i < map->areas->len; i++)
        if (areas[i].area.is_region && areas[i].area.role == role)
          {
            count++;
            region = &areas[i].area;
            largest = MAX (largest, region->capacity);
          }
      if (count > 0)
        g_string_append_printf (text, "%s %u %s", text->len > 0 ? "," : "", count,
                                role == PETRI_AREA_WHOLE ? "in use" : region->name);
    }
  if (region == NULL)
    return;

  g_autofree char *size = petri_label_size (largest);
  const char *unit = region->line_size != 0 ? "block" : "region";
  if (map->regions_per_area > 1)
    petri_canvas_remark (canvas, "Each box is %u %ss, %s in all, coloured as the fullest:%s.",
                         map->regions_per_area, unit, size, text->str);
  else if (region->line_size != 0)
    petri_canvas_remark (canvas, "Each box is a block of %s, in lines of %u B:%s.", size,
                         region->line_size, text->str);
  else
    petri_canvas_remark (canvas, "Each box is a region of %s:%s.", size, text->str);
}

static gboolean
has_buffers (const PetriHeapMap *map)
{
  for (guint i = 0; i < map->areas->len; i++)
    for (guint j = 0; j < g_array_index (map->areas, PetriMappedArea, i).cell_count; j++)
      if (g_array_index (map->areas, PetriMappedArea, i).cells[j].buffered > 0)
        return TRUE;
  return FALSE;
}

static void
add_live_objects (PetriHeapMap *map)
{
  g_autoptr (PetriObjectSet) live = petri_object_set_new_reachable ();

  for (PetriRef ref = PETRI_NULL; (ref = petri_object_set_next (live, ref)) != PETRI_NULL;)
    {
      const PetriClass *mirrored = petri_object_set_find_class (live, ref);

      petri_heap_map_add_live (map, petri_ref_get_object (ref));
      if (mirrored != NULL && mirrored->statics != NULL && *mirrored->statics != PETRI_NULL)
        petri_heap_map_add_live (map, petri_ref_get_object (*mirrored->statics));
    }
}

void
petri_draw_spaces (PetriCanvas *canvas, const PetriSubject *subject)
{
  g_autoptr (PetriHeapMap) map = petri_heap_map_new (detail);

  add_live_objects (map);
  petri_picture_set (canvas->graph, "layout", "nop2");
  petri_picture_set (canvas->graph, "fontsize", "17");
  draw_regions (canvas, map,
                draw_spaces (canvas, (const PetriMappedArea *) map->areas->data, map->areas->len));
  explain_regions (canvas, map);
  petri_canvas_remark (canvas, "Strong colour: reachable objects. Pale: garbage. Grey: free.%s",
                       has_buffers (map) ? " Purple: the unused part of a TLAB." : "");
}

/* Lists the heap's areas. For a collector with no map () they are inferred from where its objects
 * lie. */
#include "walk.h"

#include <petri/heap-map.h>

static void
note_buffer (PetriThread *thread, gpointer has_any)
{
  *(gboolean *) has_any |= thread->mutator.limit != NULL;
}

/* Retiring twice in one pause would shrink the threads' next buffers twice. */
void
petri_heap_walk (PetriObjectFunc func, gpointer data)
{
  gboolean may_hold_memory = petri_heap.collector->allocator->retire != NULL;

  petri_threads_foreach (note_buffer, &may_hold_memory);
  if (may_hold_memory)
    petri_heap_make_walkable ();
  petri_heap.collector->walk (petri_heap.collector, func, data);
}

typedef struct
{
  PetriHeapUsage usage;
  PetriRange spans[PETRI_MAX_SPACES]; /* from a space's first object to the end of its last */
  GArray *regions;                    /* of PetriArea */
  char *first_region;
  gboolean has_grid; /* the regions are aligned, and numbered by address */
} Survey;

static PetriArea
describe_space (const PetriSpaceUsage *space)
{
  static const PetriAreaRole roles[] = { [PETRI_SPACE_WHOLE] = PETRI_AREA_WHOLE,
                                         [PETRI_SPACE_EDEN] = PETRI_AREA_EDEN,
                                         [PETRI_SPACE_SURVIVOR] = PETRI_AREA_SURVIVOR,
                                         [PETRI_SPACE_OLD] = PETRI_AREA_OLD };

  return (PetriArea){ space->name, .role = roles[space->role], .capacity = space->committed,
                      .used = space->used };
}

static void
survey_regions (Survey *self, PetriLocation location, PetriRange object)
{
  gsize size = self->usage.region_size;
  char *first = object.start - (gsize) object.start % size - (gsize) location.region * size;
  PetriArea space = describe_space (&self->usage.spaces[location.space]);

  self->has_grid = location.region >= 0 && (self->regions->len == 0 || first == self->first_region);
  self->first_region = first;
  for (guint i = (guint) location.region; self->has_grid && object.start < object.end; i++)
    {
      char *end = MIN (object.end, first + (i + 1) * size);

      g_array_set_size (self->regions, MAX (self->regions->len, i + 1));
      space.used = g_array_index (self->regions, PetriArea, i).used + (gsize) (end - object.start);
      g_array_index (self->regions, PetriArea, i) = space;
      object.start = end;
    }
}

static void
survey_object (PetriRef ref, PetriObject *object, gpointer data)
{
  Survey *self = data;
  PetriCollector *collector = petri_heap.collector;
  PetriLocation location =
      collector->locate != NULL ? collector->locate (collector, ref) : (PetriLocation){ 0, -1 };
  PetriRange *span = &self->spans[location.space];
  char *start = (char *) object, *end = start + petri_object_get_size (&petri_shapes, object);

  *span =
      (PetriRange){ span->start != NULL ? MIN (span->start, start) : start, MAX (span->end, end) };
  if (self->has_grid)
    survey_regions (self, location, (PetriRange){ start, end });
}

static void
infer_regions (const Survey *self, GArray *areas)
{
  gsize size = self->usage.region_size;
  guint64 committed = 0;

  for (guint i = 0; i < self->usage.space_count; i++)
    committed += self->usage.spaces[i].committed;
  g_array_set_size (self->regions, MAX (self->regions->len, (guint) (committed / size)));
  for (guint i = 0; i < self->regions->len; i++)
    {
      PetriArea area = g_array_index (self->regions, PetriArea, i);

      area.name = area.used > 0 ? area.name : "free";
      area.start = self->first_region + i * size;
      area.capacity = size;
      area.has_holes = area.used > 0;
      area.is_region = TRUE;
      g_array_append_val (areas, area);
    }
}

static void
infer_spaces (const Survey *self, GArray *areas)
{
  for (guint i = 0; i < self->usage.space_count; i++)
    {
      PetriArea area = describe_space (&self->usage.spaces[i]);
      gsize span = (gsize) (self->spans[i].end - self->spans[i].start);

      area.start = span <= area.capacity ? self->spans[i].start : NULL;
      area.has_holes = area.start != NULL;
      g_array_append_val (areas, area);
    }
}

static void
infer_areas (GArray *areas)
{
  g_autoptr (GArray) regions = g_array_new (FALSE, TRUE, sizeof (PetriArea));
  Survey survey = { .regions = regions };

  petri_heap.collector->get_usage (petri_heap.collector, &survey.usage);
  survey.has_grid = survey.usage.region_size != 0;
  petri_heap_walk (survey_object, &survey);
  (survey.has_grid ? infer_regions : infer_spaces) (&survey, areas);
}

static void
add_area (const PetriArea *area, gpointer areas)
{
  g_array_append_vals (areas, area, 1);
}

GArray *
petri_heap_list_areas (void)
{
  GArray *areas = g_array_new (FALSE, FALSE, sizeof (PetriArea));

  if (petri_heap.collector->map != NULL)
    petri_heap.collector->map (petri_heap.collector, add_area, areas);
  else
    infer_areas (areas);
  return areas;
}

const char *
petri_area_role_get_colour (PetriAreaRole role)
{
  static const char *const colours[] = {
    [PETRI_AREA_FREE] = "#f0f0f0", [PETRI_AREA_WHOLE] = "#45b3b0",
    [PETRI_AREA_EDEN] = "#5fb562", [PETRI_AREA_SURVIVOR] = "#eeb227",
    [PETRI_AREA_OLD] = "#5b95d6",  [PETRI_AREA_HUMONGOUS] = "#e0745e",
  };

  return colours[role];
}

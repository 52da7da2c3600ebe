/* The collector that never collects: the baseline for what collecting costs.
 *
 * Invariant: every object ever allocated is still where it was born. */
#include <petri/toolkit/plan.h>
#include <petri/toolkit/space.h>

typedef struct
{
  PetriCollector collector;
  const PetriHost *host;
  PetriSpace space;
} None;

static gpointer
allocate (PetriCollector *collector, PetriMutator *mutator, gsize size, const char **failure)
{
  return collector->allocator->allocate (collector->allocator, mutator, size);
}

static void
collect (PetriCollector *collector, PetriMutator *mutator, PetriRequest request, const char *cause)
{
}

static void
get_usage (PetriCollector *collector, PetriHeapUsage *usage)
{
  None *self = (None *) collector;
  PetriSpaceUsage *space = &usage->spaces[0];

  usage->space_count = 1;
  *space = petri_space_get_usage (&self->space, "heap", "Epsilon Heap", PETRI_SPACE_WHOLE);
  space->committed = MAX (space->used, MIN (self->host->initial_size, space->maximum));
}

static void
walk (PetriCollector *collector, PetriObjectFunc func, gpointer data)
{
  None *self = (None *) collector;

  petri_range_walk (petri_space_get_objects (&self->space), self->host->shapes, func, data);
}

static void
destroy (PetriCollector *collector)
{
  collector->allocator->destroy (collector->allocator);
  g_free (collector);
}

static PetriCollector *
create (const PetriHost *host, GError **error)
{
  g_autofree None *self = g_new0 (None, 1);

  if (!petri_space_reserve_growing (&self->space, host, host->maximum_size, host->initial_size,
                                    error))
    return NULL;
  petri_space_lift_limit (&self->space);
  self->host = host;
  self->collector = (PetriCollector){
    .title = "Epsilon",
    .bean_names[PETRI_PAUSE_FULL] = "Epsilon Heap",
    .allocator = host->create_allocator (NULL, &self->space.source, error),
    .max_fast_size = G_MAXINT32,
    .allocate = allocate,
    .collect = collect,
    .get_usage = get_usage,
    .walk = walk,
    .destroy = destroy,
  };
  return self->collector.allocator != NULL ? (PetriCollector *) g_steal_pointer (&self) : NULL;
}

PETRI_DEFINE_COLLECTOR ("none", create, NULL, "Never collects: the baseline")

/* A semispace collector, written by hand.
 *
 * Invariant: between collections the spare space is empty, and as large as the one in use. */
#include "cheney.h"

#include <petri/toolkit/plan.h>

typedef struct
{
  PetriPlan plan;
  PetriSpace space; /* the allocator draws on this one */
  PetriSpace spare;
} TwoSpaces;

/* The plan has stopped the world. */
static gboolean
collect (PetriPlan *plan, PetriCollection *collection)
{
  TwoSpaces *self = (TwoSpaces *) plan;
  PetriSpace full = self->space;
  Cheney cheney =
      cheney_begin (plan->host, petri_space_get_objects (&full), (PetriRange){ 0 }, &self->spare);

  collection->pause->copied_bytes = cheney_finish (&cheney, collection->clear_soft);
  petri_space_set_top (&full, full.start);
  self->space = self->spare;
  self->spare = full;
  return collection->needed <= petri_space_get_free (&self->space);
}

static void
get_usage (PetriCollector *collector, PetriHeapUsage *usage)
{
  usage->space_count = 1;
  usage->spaces[0] =
      petri_space_get_usage (&((TwoSpaces *) collector)->space, "heap", "Heap", PETRI_SPACE_WHOLE);
}

static void
walk (PetriCollector *collector, PetriObjectFunc func, gpointer data)
{
  TwoSpaces *self = (TwoSpaces *) collector;

  petri_range_walk (petri_space_get_objects (&self->space), self->plan.host->shapes, func, data);
}

static PetriCollector *
create (const PetriHost *host, GError **error)
{
  g_autofree TwoSpaces *self = g_new0 (TwoSpaces, 1);

  self->plan.collect = collect;
  self->plan.collector = (PetriCollector){ .title = "Two Spaces",
                                           .bean_names[PETRI_PAUSE_FULL] = "Cheney",
                                           .get_usage = get_usage,
                                           .walk = walk,
                                           .destroy = petri_plan_destroy };
  if (!petri_space_reserve (&self->space, host, host->maximum_size / 2, error)
      || !petri_space_reserve (&self->spare, host, host->maximum_size / 2, error)
      || !petri_plan_init (&self->plan, host, &self->space.source, error))
    return NULL;
  return (PetriCollector *) g_steal_pointer (&self);
}

PETRI_DEFINE_COLLECTOR ("two-spaces", create, NULL, "The tutorial's semispace collector")

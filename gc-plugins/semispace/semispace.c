/* Semispace: allocate in one half of the heap; when it is full, copy what lives to the other.
 *
 * Invariant: between collections one half is empty, and it is as large as the other, so every
 * survivor fits. */
#include <petri/toolkit/copy-loop.h>
#include <petri/toolkit/plan.h>

typedef struct
{
  PetriPlan plan;
  PetriGang *gang;
  PetriCopier copier;
  PetriSpace space; /* the half in use; the allocator draws on it */
  PetriSpace spare;
} Semispace;

PETRI_DEFINE_COPY_LOOP (copy_loop, .keeps_classes = TRUE);

/* With a threshold of zero every survivor goes to one destination. */
static void
evacuate (Semispace *self, PetriSpace *from, PetriSpace *to, gboolean clear_soft)
{
  PetriCopier *copier = &self->copier;

  copier->condemned = petri_range_get_refs (petri_space_get_objects (from));
  copier->sources[PETRI_TO_OLD] = &to->buffers;
  petri_copier_begin (copier);
  petri_copier_visit_roots (copier, PETRI_ROOTS_STRONG);
  petri_copier_drain (copier, NULL);
  petri_process_references (self->plan.host, &copier->tracer.liveness, clear_soft,
                            PETRI_ROOTS_WEAK | PETRI_ROOTS_CLASSES);
  petri_copier_end (copier);
  g_assert (petri_stack_is_empty (&copier->stranded));
  petri_space_set_top (from, from->start);
  self->plan.host->release_class_ids ();
}

/* The system may refuse either half its memory, so both grow in steps. */
static void
set_capacity (Semispace *self, gsize goal)
{
  gsize capacity = petri_space_get_capacity (&self->space);

  do
    {
      capacity = MIN (goal, capacity + capacity / 4 + PETRI_HUGE_PAGE_SIZE);
      petri_space_set_capacity (&self->spare, capacity);
      petri_space_set_capacity (&self->space, petri_space_get_capacity (&self->spare));
    }
  while (capacity < goal && petri_space_get_capacity (&self->space) >= capacity);
}

static gboolean
collect (PetriPlan *plan, PetriCollection *collection)
{
  Semispace *self = (Semispace *) plan;
  PetriSpace from = self->space;

  self->space = self->spare;
  self->spare = from;
  evacuate (self, &self->spare, &self->space, collection->clear_soft);
  collection->pause->copied_bytes = self->copier.copied_bytes;

  gsize capacity = petri_choose_capacity (
      petri_space_get_capacity (&self->space), petri_space_get_used (&self->space),
      collection->needed, plan->host->initial_size / 2, plan->host->maximum_size / 2);
  set_capacity (self, capacity);
  return collection->needed <= petri_space_get_free (&self->space);
}

static void
get_usage (PetriCollector *collector, PetriHeapUsage *usage)
{
  Semispace *self = (Semispace *) collector;

  usage->space_count = 1;
  usage->spaces[0] = petri_space_get_usage (&self->space, "heap", "Semispace", PETRI_SPACE_WHOLE);
}

static void
walk (PetriCollector *collector, PetriObjectFunc func, gpointer data)
{
  Semispace *self = (Semispace *) collector;

  petri_range_walk (petri_space_get_objects (&self->space), self->plan.host->shapes, func, data);
}

static void
map (PetriCollector *collector, PetriAreaFunc func, gpointer data)
{
  Semispace *self = (Semispace *) collector;
  PetriArea halves[] = { petri_space_get_area (&self->space, "heap", "from", PETRI_AREA_WHOLE),
                         petri_space_get_area (&self->spare, "heap", "to", PETRI_AREA_WHOLE) };
  gboolean is_flipped = self->spare.start < self->space.start;

  func (&halves[is_flipped], data);
  func (&halves[!is_flipped], data);
}

static void
destroy (PetriCollector *collector)
{
  Semispace *self = (Semispace *) collector;

  petri_plan_clear (&self->plan);
  petri_copier_clear (&self->copier);
  petri_gang_free (self->gang);
  g_free (self);
}

static PetriCollector *
create (const PetriHost *host, GError **error)
{
  g_autofree Semispace *self = g_new0 (Semispace, 1);

  if (!petri_space_reserve_growing (&self->space, host, host->maximum_size / 2, 0, error)
      || !petri_space_reserve_growing (&self->spare, host, host->maximum_size / 2, 0, error))
    return NULL;
  petri_space_set_capacity (&self->spare, host->initial_size / 2);
  petri_space_set_capacity (&self->space, petri_space_get_capacity (&self->spare));
  self->plan.collect = collect;
  self->plan.collector = (PetriCollector){ .title = "Semispace",
                                           .bean_names[PETRI_PAUSE_FULL] = "Semispace",
                                           .get_usage = get_usage,
                                           .walk = walk,
                                           .map = map,
                                           .destroy = destroy };
  if (!petri_plan_init (&self->plan, host, &self->space.source, error))
    return NULL;
  self->gang = petri_gang_new (host, 1);
  petri_copier_init (&self->copier, host, self->gang, &copy_loop);
  return (PetriCollector *) g_steal_pointer (&self);
}

PETRI_DEFINE_COLLECTOR ("semispace", create, NULL,
                        "Copies the live objects from one half of the heap to the other")

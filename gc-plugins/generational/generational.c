/* The collector that serial, parnew, parallel and cms configure. This file decides where objects
 * are born and which collection to run, and reports each decision with its reason. */
#include <petri/toolkit/backing.h>
#include <petri/toolkit/generational.h>

#define SMALLEST_YOUNG (3 * PETRI_SPACE_ALIGNMENT)
#define SMALLEST_OLD (4 * PETRI_SPACE_ALIGNMENT)

/* Flexible survivor spaces reserve addresses beyond the heap's size, which a large heap lacks. */
#define LARGEST_FLEXIBLE_HEAP (PETRI_HEAP_ADDRESS_LIMIT / 2)

static gsize
get_setting (const PetriGenerational *self, const char *name)
{
  return (gsize) self->plan.host->settings->get_number (name);
}

static gsize
get_maximum_old_size (const PetriGenerational *self)
{
  return petri_range_get_size (petri_space_get_extent (&self->old));
}

/* Sizes. */

static gsize
choose_young_size (const PetriGenerational *self, gsize heap_size)
{
  gsize size = get_setting (self, "heap.young");

  if (size == 0)
    size = heap_size / (get_setting (self, "heap.new-ratio") + 1);
  return MAX (petri_align_down (size, PETRI_SPACE_ALIGNMENT), SMALLEST_YOUNG);
}

gsize
petri_generational_get_survivor_size (const PetriGenerational *self, gsize young_size)
{
  gsize size = young_size / (get_setting (self, "heap.survivor-ratio") + 2);

  return MAX (petri_align_down (size, PETRI_SPACE_ALIGNMENT), PETRI_SPACE_ALIGNMENT);
}

void
petri_generational_size_young (PetriGenerational *self, gsize size, gsize survivor_size)
{
  survivor_size = MAX (survivor_size, petri_space_get_used (self->young.from));
  survivor_size = MIN (petri_align_up (survivor_size, PETRI_SPACE_ALIGNMENT),
                       petri_range_get_size (petri_space_get_extent (self->young.to)));
  size = MAX (size, 3 * survivor_size);
  petri_young_set_capacities (&self->young, size - 2 * survivor_size, survivor_size);
}

static void
size_young_by_ratio (PetriGenerational *self, gsize size)
{
  petri_generational_size_young (self, size, petri_generational_get_survivor_size (self, size));
}

static gsize
get_initial_old_size (const PetriGenerational *self)
{
  gsize heap_size = MAX (self->plan.host->initial_size, self->initial_young_size + SMALLEST_OLD);

  return MIN (heap_size - self->initial_young_size, get_maximum_old_size (self));
}

/* Promotions may go past the capacity, and a full collection then follows. */
static void
set_old_capacity (PetriGenerational *self, gsize capacity)
{
  petri_space_set_capacity (&self->old, capacity);
  self->old_capacity = MIN (capacity, petri_space_get_capacity (&self->old));
  petri_space_lift_limit (&self->old);
}

void
petri_generational_resize (PetriGenerational *self, gsize live, gsize needed)
{
  gsize maximum = get_maximum_old_size (self);
  gsize capacity = petri_choose_capacity (
      self->old_capacity, live, needed + (gsize) petri_average_get_padded (&self->promoted),
      get_initial_old_size (self), maximum);

  if (capacity == self->old_capacity)
    return;
  petri_report_decision (self->plan.host, "resize the old generation", capacity,
                         "%zu bytes are live in it", live);
  set_old_capacity (self, capacity);

  double share = (double) self->old_capacity / (double) maximum;
  gsize young_size =
      petri_align_down ((gsize) (share * (double) self->maximum_young_size), PETRI_SPACE_ALIGNMENT);
  young_size = MAX (young_size, self->initial_young_size);
  size_young_by_ratio (self, young_size);
}

/* Allocation. */

static gsize
get_old_used (PetriGenerational *self)
{
  return petri_space_get_used (&self->old);
}

static gpointer
allocate_old (PetriGenerational *self, PetriMutator *mutator, gsize size)
{
  char *memory = self->old.source.take (&self->old.source, size, size).start;

  if (memory != NULL)
    mutator->given_bytes += size;
  return memory;
}

static gboolean
fits_in_old (PetriGenerational *self, gsize size)
{
  return self->get_old_used (self) + size <= self->old_capacity;
}

static gboolean
is_born_old (const PetriGenerational *self, gsize size)
{
  return size > MIN (self->largest_young_object, petri_space_get_capacity (&self->young.eden));
}

static gpointer
try_allocate_old (PetriGenerational *self, PetriMutator *mutator, gsize size)
{
  char *memory = fits_in_old (self, size) ? self->allocate_old (self, mutator, size) : NULL;

  if (memory == NULL)
    return NULL;
  /* A concurrent card scan that finds the start must not find a dead object's header there. */
  __atomic_thread_fence (__ATOMIC_RELEASE);
  petri_bitmap_set_atomically (&self->young.copier.starts, petri_address_get_ref (memory));
  if (is_born_old (self, size))
    petri_report_decision (self->plan.host, "allocate in the old generation", size,
                           "the object is larger than %s",
                           size > self->largest_young_object ? "heap.pretenure-size" : "eden");
  return memory;
}

/* How much the next young collection may copy to where @history has been measured. */
static gsize
predict_copying (const PetriGenerational *self, const PetriAverage *history)
{
  double eden = (double) petri_space_get_capacity (&self->young.eden);
  gsize guess =
      (gsize) (eden * petri_backing_guess_survival (self->has_chosen_size && history->count == 0));

  if (history->count == 0 && self->has_chosen_size)
    return guess;
  return MAX ((gsize) petri_average_get_padded (history),
              MIN (guess, self->has_chosen_size ? 16 * PETRI_MB : 2 * PETRI_MB));
}

static void
prepare_for_copying (PetriGenerational *self)
{
  PetriYoung *young = &self->young;
  double progress = petri_backing_get_progress (petri_space_get_used (&young->eden),
                                                petri_space_get_capacity (&young->eden));

  if (progress == 0)
    return;
  petri_space_back (young->to,
                    (gsize) (progress * (double) predict_copying (self, &self->survived)));
  petri_space_back (&self->old,
                    (gsize) (progress * (double) predict_copying (self, &self->promoted)));
}

static gpointer
try_allocate (PetriPlan *plan, PetriMutator *mutator, gsize size)
{
  PetriGenerational *self = (PetriGenerational *) plan;
  PetriAllocator *allocator = plan->collector.allocator;
  gboolean prefers_old = is_born_old (self, size);
  gpointer memory = prefers_old ? try_allocate_old (self, mutator, size) : NULL;

  if (memory != NULL)
    return memory;
  memory = allocator->allocate (allocator, mutator, size);
  if (memory != NULL)
    prepare_for_copying (self);
  else if (self->is_eden_clogged && !prefers_old)
    memory = try_allocate_old (self, mutator, size);
  return memory;
}

/* Collection. */

/* The promotion guarantee: a young collection is tried only if its promotions are likely to fit. */
static gboolean
is_promotion_safe (PetriGenerational *self)
{
  const PetriHost *host = self->plan.host;
  gsize room = petri_space_get_capacity (&self->old) - self->get_old_used (self);
  gsize worst = petri_young_get_used (&self->young);
  gsize likely = (gsize) petri_average_get_padded (&self->promoted);
  gboolean takes_risk = host->settings->get_boolean ("heap.handle-promotion-failure");

  if (room >= worst)
    return TRUE;
  if (takes_risk && room >= likely)
    {
      petri_report_decision (host, "risk a young collection", worst,
                             "the old generation has room for %zu bytes, and at most %zu are "
                             "usually promoted",
                             room, likely);
      return TRUE;
    }
  petri_report_decision (host, "full collection", 0,
                         "the old generation has room for %zu bytes, and %zu %s be promoted", room,
                         takes_risk ? likely : worst, takes_risk ? "will probably" : "could");
  return FALSE;
}

static gboolean
will_young_collection_do (PetriGenerational *self, const PetriCollection *collection)
{
  const char *obstacle = NULL;

  if (collection->whole_heap)
    return FALSE;
  if (petri_space_get_used (self->young.to) > 0)
    obstacle = "both survivor spaces hold objects";
  else if (collection->needed > petri_space_get_capacity (&self->young.eden))
    obstacle = "the new object fits neither in eden nor in the old generation";
  else if (!fits_in_old (self, 0))
    obstacle = "the old generation has outgrown its present size";

  if (obstacle == NULL)
    return is_promotion_safe (self);
  petri_report_decision (self->plan.host, "full collection", 0, "%s", obstacle);
  return FALSE;
}

static void
report_promotion_failure (PetriGenerational *self)
{
  const PetriStack *stranded = &self->young.copier.stranded;
  const PetriHost *host = self->plan.host;

  petri_report_decision (
      host, "promotion failed",
      petri_object_get_size (host->shapes, (PetriObject *) *stranded->base),
      "%zu objects found no room in the old generation, so a full collection follows",
      petri_stack_get_size (stranded));
}

static gboolean
collect_young (PetriGenerational *self, PetriCollection *collection)
{
  PetriPause *pause = collection->pause;

  pause->kind = PETRI_PAUSE_YOUNG;
  pause->name = "Young";
  if (self->before_collection != NULL)
    self->before_collection (self, collection);

  gboolean succeeded =
      petri_young_collect (&self->young, petri_space_get_objects (&self->old), pause);
  petri_average_add (&self->promoted, (double) pause->promoted_bytes);
  petri_average_add (&self->survived, (double) (pause->copied_bytes - pause->promoted_bytes));
  if (succeeded)
    self->is_eden_clogged = FALSE;
  else
    {
      pause->failure = "promotion failed";
      report_promotion_failure (self);
    }
  if (self->after_collection != NULL)
    self->after_collection (self, collection);
  return succeeded;
}

static void
compact (PetriGenerational *self, PetriCollection *collection)
{
  PetriYoung *young = &self->young;
  PetriSpace *spaces[] = { &self->old, &young->eden, young->from, young->to };
  PetriCompactedRange ranges[G_N_ELEMENTS (spaces)];

  petri_space_commit (&self->old, petri_space_get_used (&self->old) + petri_young_get_used (young));
  for (guint i = 0; i < G_N_ELEMENTS (spaces); i++)
    ranges[i] = (PetriCompactedRange){ spaces[i]->start, spaces[i]->top,
                                       MIN (spaces[i]->limit, spaces[i]->committed) };
  petri_card_table_set_range (&young->cards, petri_space_get_objects (&self->old),
                              PETRI_CARD_CLEAN);
  petri_compactor_collect (&self->compactor, ranges, G_N_ELEMENTS (ranges), collection->clear_soft);
  for (guint i = 0; i < G_N_ELEMENTS (spaces); i++)
    petri_space_set_top (spaces[i], ranges[i].top);

  self->is_eden_clogged = petri_young_get_used (young) > 0;
  if (self->is_eden_clogged)
    petri_card_table_set_range (&young->cards, petri_space_get_objects (&self->old),
                                PETRI_CARD_DIRTY);
  collection->pause->copied_bytes = self->compactor.moved_bytes;
  collection->pause->promoted_bytes =
      self->compactor.later_bytes - MIN (petri_young_get_used (young), self->compactor.later_bytes);
}

static void
collect_fully (PetriGenerational *self, PetriCollection *collection)
{
  if (self->before_collection != NULL)
    self->before_collection (self, collection);

  gsize before = self->get_old_used (self);
  compact (self, collection);

  /* Without this sample one large promotion could rule out young collections for good. */
  gsize after = petri_space_get_used (&self->old);
  if (collection->needed > 0)
    petri_average_add (&self->promoted, (double) (after - MIN (before, after)));

  petri_generational_resize (self, after, collection->needed);
  if (self->after_collection != NULL)
    self->after_collection (self, collection);
}

static gboolean
has_room_for (PetriGenerational *self, gsize size)
{
  return size <= petri_space_get_free (&self->young.eden) || fits_in_old (self, size);
}

gboolean
petri_generational_collect (PetriPlan *plan, PetriCollection *collection)
{
  PetriGenerational *self = (PetriGenerational *) plan;
  gsize needed = collection->needed;

  if (will_young_collection_do (self, collection))
    {
      if (collect_young (self, collection) && needed <= petri_space_get_free (&self->young.eden))
        return TRUE;
      petri_plan_continue_as_full (plan, collection);
    }
  collect_fully (self, collection);
  /* A collector may have kept eden small for the sake of its pauses, which is not worth failing. */
  if (!has_room_for (self, needed)
      && petri_generational_get_young_size (self) < self->maximum_young_size)
    size_young_by_ratio (self, self->maximum_young_size);
  return has_room_for (self, needed);
}

/* What the VM asks of the collector. */

static void
get_usage (PetriCollector *collector, PetriHeapUsage *usage)
{
  PetriGenerational *self = (PetriGenerational *) collector;
  const char *const *pools = self->options.pool_names;
  PetriSpaceUsage *eden = &usage->spaces[PETRI_GENERATIONAL_EDEN];
  PetriSpaceUsage *survivor = &usage->spaces[PETRI_GENERATIONAL_SURVIVOR];
  PetriSpaceUsage *old = &usage->spaces[PETRI_GENERATIONAL_OLD];

  usage->space_count = PETRI_GENERATIONAL_SPACES;
  *eden = petri_space_get_usage (&self->young.eden, "eden", pools[PETRI_GENERATIONAL_EDEN],
                                 PETRI_SPACE_EDEN);
  *survivor = petri_space_get_usage (self->young.from, "survivor",
                                     pools[PETRI_GENERATIONAL_SURVIVOR], PETRI_SPACE_SURVIVOR);
  survivor->used =
      MIN (survivor->used + petri_space_get_used (self->young.to), survivor->committed);
  if (self->options.has_flexible_survivors)
    {
      survivor->maximum = survivor->committed;
      eden->maximum = MAX (eden->committed, self->maximum_young_size - 2 * survivor->committed);
    }
  *old = petri_space_get_usage (&self->old, "old", pools[PETRI_GENERATIONAL_OLD], PETRI_SPACE_OLD);
  old->committed = MAX (old->used, self->old_capacity);
  old->used = self->get_old_used (self);
}

static void
map (PetriCollector *collector, PetriAreaFunc func, gpointer data)
{
  PetriGenerational *self = (PetriGenerational *) collector;
  const PetriYoung *young = &self->young;
  PetriArea area = petri_space_get_area (&young->eden, "eden", NULL, PETRI_AREA_EDEN);

  func (&area, data);
  for (const PetriSpace *space = young->survivors; space < young->survivors + 2; space++)
    {
      area = petri_space_get_area (space, "survivor", space == young->from ? "from" : "to",
                                   PETRI_AREA_SURVIVOR);
      func (&area, data);
    }
  area = petri_space_get_area (&self->old, "old", NULL, PETRI_AREA_OLD);
  area.capacity = MAX (area.used, self->old_capacity);
  area.has_holes = self->get_old_used (self) < area.used;
  area.used = self->get_old_used (self);
  func (&area, data);
}

static gboolean
is_young (PetriCollector *collector, PetriRef ref)
{
  return ref >= ((PetriGenerational *) collector)->young.first_ref;
}

static PetriLocation
locate (PetriCollector *collector, PetriRef ref)
{
  PetriRange eden = petri_space_get_extent (&((PetriGenerational *) collector)->young.eden);

  if (petri_range_contains (eden, petri_ref_get_address (ref)))
    return (PetriLocation){ PETRI_GENERATIONAL_EDEN, -1 };
  return (PetriLocation){ is_young (collector, ref) ? PETRI_GENERATIONAL_SURVIVOR
                                                    : PETRI_GENERATIONAL_OLD,
                          -1 };
}

static void
walk (PetriCollector *collector, PetriObjectFunc func, gpointer data)
{
  PetriGenerational *self = (PetriGenerational *) collector;
  const PetriSpace *spaces[] = { &self->young.eden, self->young.from, self->young.to };
  PetriRange old = petri_space_get_objects (&self->old);

  /* Holes cannot be parsed. A sweep that runs on beside this only takes dead objects away. */
  if (self->young.promotes_into_holes)
    petri_bitmap_walk (&self->young.copier.starts, old, func, data);
  else
    petri_range_walk (old, self->plan.host->shapes, func, data);
  for (guint i = 0; i < G_N_ELEMENTS (spaces); i++)
    petri_range_walk (petri_space_get_objects (spaces[i]), self->plan.host->shapes, func, data);
}

static const char *
check_slot (PetriCollector *collector, PetriObject *object, PetriRef *slot)
{
  PetriGenerational *self = (PetriGenerational *) collector;
  PetriRef ref = petri_object_get_direct_ref (object);

  if (is_young (collector, ref) || !is_young (collector, *slot))
    return NULL;
  if (*petri_card_table_get_card (&self->young.cards, slot) == PETRI_CARD_CLEAN)
    return "a young object, but the slot's card is clean";
  if (!petri_bitmap_test (&self->young.copier.starts, ref))
    return "a young object, but a card scan would not find the holder's start";
  return NULL;
}

static void
attach_mutator (PetriCollector *collector, PetriMutator *mutator)
{
  petri_card_table_attach (&((PetriGenerational *) collector)->young.cards, mutator);
}

static void
free_heap (PetriGenerational *self)
{
  petri_plan_clear (&self->plan);
  if (self->full_gang != self->gang)
    petri_gang_free (self->full_gang);
  petri_gang_free (self->gang);
  petri_compactor_clear (&self->compactor);
  petri_marker_clear (&self->marker);
  petri_young_clear (&self->young);
  g_free (self);
}

static void
destroy (PetriCollector *collector)
{
  PetriGenerational *self = (PetriGenerational *) collector;

  if (self->options.old_generation != NULL)
    self->options.old_generation->clear (self);
  free_heap (self);
}

/* Starting. */

static gboolean
lay_out_heap (PetriGenerational *self, GError **error)
{
  const PetriHost *host = self->plan.host;
  gsize heap_size = petri_align_down (host->maximum_size, PETRI_SPACE_ALIGNMENT);
  gsize young_size = choose_young_size (self, heap_size);

  if (young_size + SMALLEST_OLD > heap_size)
    {
      g_set_error (error, PETRI_TOOLKIT_ERROR, 0,
                   "a young generation of %zuk leaves no room for an old one in a heap of %zuk: "
                   "lower heap.young (-Xmn) or raise heap.max-size (-Xmx)",
                   young_size / PETRI_KB, heap_size / PETRI_KB);
      return FALSE;
    }

  gsize old_size = heap_size - young_size;
  gsize survivor_size = petri_generational_get_survivor_size (self, young_size);
  gsize eden_size = young_size - 2 * survivor_size;
  if (self->options.has_flexible_survivors && heap_size <= LARGEST_FLEXIBLE_HEAP)
    {
      eden_size = young_size;
      survivor_size = petri_align_down (young_size / 3, PETRI_SPACE_ALIGNMENT);
    }
  gsize size = old_size + eden_size + 2 * survivor_size;
  PetriRange heap = self->options.commits_on_demand
                        ? petri_range_reserve_uncommitted (host, size, error)
                        : petri_range_reserve (host, size, error);
  if (heap.start == NULL)
    return FALSE;

  self->gang = petri_gang_new (host, self->options.has_parallel_young ? host->worker_count : 1);
  self->full_gang = self->options.has_parallel_full ? self->gang : petri_gang_new (host, 1);
  petri_space_init (&self->old, (PetriRange){ heap.start, heap.start + old_size }, 0);
  petri_young_init (&self->young, host, self->gang, heap, eden_size, survivor_size);
  petri_marker_init (&self->marker, host, self->full_gang, heap);
  petri_compactor_init (&self->compactor, &self->marker, &self->young.copier.starts);
  self->maximum_young_size = young_size;
  return TRUE;
}

static void
set_initial_sizes (PetriGenerational *self)
{
  gsize young_size = choose_young_size (self, self->plan.host->initial_size);
  gsize pretenure_size = get_setting (self, "heap.pretenure-size");

  self->has_chosen_size = self->plan.host->settings->is_set ("heap.initial-size");
  self->initial_young_size = young_size;
  set_old_capacity (self, get_initial_old_size (self));
  self->largest_young_object = pretenure_size > 0 ? pretenure_size : G_MAXSIZE;
  size_young_by_ratio (self, young_size);
}

static gboolean
start_old_generation (PetriGenerational *self, GError **error)
{
  const PetriOldGeneration *old = self->options.old_generation;

  self->allocate_old = old != NULL ? old->allocate : allocate_old;
  self->get_old_used = old != NULL ? old->get_used : get_old_used;
  self->young.promotes_into_holes = old != NULL;
  self->young.copier.sources[PETRI_TO_OLD] =
      old != NULL ? old->init (self, error) : &self->old.buffers;
  return self->young.copier.sources[PETRI_TO_OLD] != NULL;
}

PetriGenerational *
petri_generational_new (gsize size, const PetriHost *host, const PetriGenerationalOptions *options,
                        GError **error)
{
  PetriGenerational *self = g_malloc0 (size);
  PetriCollector *collector = &self->plan.collector;

  self->plan.host = host;
  self->options = *options;
  if (!lay_out_heap (self, error))
    {
      g_free (self);
      return NULL;
    }
  set_initial_sizes (self);

  *collector = (PetriCollector){
    .barriers.after_store = petri_card_table_get_barrier (&self->young.cards),
    .title = options->title,
    .bean_names = { [PETRI_PAUSE_YOUNG] = options->young_bean,
                    [PETRI_PAUSE_FULL] = options->full_bean },
    .attach_mutator = attach_mutator,
    .get_usage = get_usage,
    .is_young = is_young,
    .walk = walk,
    .locate = locate,
    .check_slot = check_slot,
    .destroy = destroy,
    .map = map,
    .log_style = options->log_style,
    .start_cycle = options->start_cycle,
  };
  if (!petri_plan_init (&self->plan, host, &self->young.eden.source, error))
    {
      free_heap (self);
      return NULL;
    }
  collector->max_fast_size = MIN (collector->max_fast_size, self->largest_young_object);
  self->plan.collect = options->collect != NULL ? options->collect : petri_generational_collect;
  self->plan.try_allocate = try_allocate;
  self->before_collection = options->before_collection;
  self->after_collection = options->after_collection;
  if (start_old_generation (self, error))
    return self;
  destroy (collector);
  return NULL;
}

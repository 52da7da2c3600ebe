/* Parallel: both generations are collected by several threads, and the young one sizes itself.
 *
 * Invariant: parnew's, and eden and the two survivor spaces together never pass the young
 * generation's maximum, however they share it.
 *
 * Sizing has three goals, in this order: pauses within heap.pause-goal, collecting for no more of
 * the time than heap.time-ratio allows, and a small heap. */
#include <petri/toolkit/generational.h>
#include <petri/toolkit/tenuring.h>

/* The survivor spaces take between these shares of the young generation each. */
#define SMALLEST_SURVIVOR_SHARE 32
#define LARGEST_SURVIVOR_SHARE 4

/* The overhead limit is reached after this many costly, fruitless full collections in a row. */
#define FUTILE_COLLECTIONS 5

typedef struct
{
  PetriGenerational generational;
  gint64 last_end; /* of a collection */
  PetriAverage pause_time;
  PetriAverage young_pause_time;
  PetriAverage running_time;    /* between two collections */
  PetriAverage survivor_demand; /* bytes that were young enough to stay */
  PetriMortality mortality;
  guint futile_collections;
} Parallel;

static const PetriHost *
get_host (const Parallel *self)
{
  return self->generational.plan.host;
}

static double
get_setting (const Parallel *self, const char *name)
{
  return (double) get_host (self)->settings->get_number (name);
}

/* The share of the time that has lately gone in collecting. */
static double
get_cost (const Parallel *self)
{
  return self->pause_time.mean / MAX (self->pause_time.mean + self->running_time.mean, 1);
}

static gsize
choose_young_size (const Parallel *self)
{
  const PetriGenerational *generational = &self->generational;
  gsize size = petri_generational_get_young_size (generational);
  double pause_goal = get_setting (self, "heap.pause-goal");
  double cost_goal = 1 / (1 + get_setting (self, "heap.time-ratio"));
  gboolean has_pause_goal = get_host (self)->settings->is_set ("heap.pause-goal");
  double pause = self->young_pause_time.mean;
  gsize chosen = size;
  const char *reason = NULL;

  if (has_pause_goal && pause > pause_goal)
    {
      chosen = MAX (size - size / 4, MIN (size, PETRI_MB));
      reason = "pauses are longer than heap.pause-goal";
    }
  else if (get_cost (self) > cost_goal && !(has_pause_goal && pause * 1.5 > pause_goal))
    {
      chosen = MIN (size + size / 2, generational->maximum_young_size);
      reason = "collecting takes more of the time than heap.time-ratio allows";
    }
  else if (get_cost (self) < cost_goal / 4 && size > generational->initial_young_size)
    {
      chosen = MAX (size - size / 8, generational->initial_young_size);
      reason = "both goals are met with room to spare";
    }

  chosen = petri_align_down (chosen, PETRI_SPACE_ALIGNMENT);
  if (chosen != size)
    petri_report_decision (get_host (self), "resize the young generation", chosen,
                           "%s: %.2f ms each, %.1f%% of the time", reason, pause / 1e6,
                           100 * get_cost (self));
  return chosen;
}

/* Room for survivors comes out of eden, so they get what they need and no more. When they need more
 * than they can have, most are promoted whatever they get. */
static gsize
choose_survivor_size (const Parallel *self, gsize young_size)
{
  const PetriGenerational *generational = &self->generational;
  gsize usual = petri_generational_get_survivor_size (generational, young_size);
  gsize present = petri_space_get_capacity (generational->young.to);
  gsize wanted = (gsize) (1.25 * petri_average_get_padded (&self->survivor_demand));

  if (get_host (self)->settings->is_set ("heap.survivor-ratio")
      || wanted > young_size / LARGEST_SURVIVOR_SHARE)
    return usual;
  if (wanted <= present && present <= 2 * wanted && present <= young_size / LARGEST_SURVIVOR_SHARE)
    return present;
  return MAX (wanted, young_size / SMALLEST_SURVIVOR_SHARE);
}

static void
adapt (Parallel *self)
{
  PetriCopier *copier = &self->generational.young.copier;
  gsize young_size = choose_young_size (self);

  petri_average_add (&self->survivor_demand, (double) (copier->copied_bytes - copier->promoted_bytes
                                                       + copier->overflow_bytes));
  petri_adapt_tenuring (&self->mortality, copier);
  petri_generational_size_young (&self->generational, young_size,
                                 choose_survivor_size (self, young_size));
}

static void
after_collection (PetriGenerational *generational, PetriCollection *collection)
{
  Parallel *self = (Parallel *) generational;
  const PetriPause *pause = collection->pause;
  gint64 now = get_host (self)->now ();

  petri_average_add (&self->running_time, (double) MAX (pause->start_time - self->last_end, 0));
  petri_average_add (&self->pause_time, (double) (now - pause->start_time));
  self->last_end = now;
  if (pause->kind == PETRI_PAUSE_FULL && !generational->options.has_parallel_full)
    petri_report_decision (get_host (self), "compact on one thread", 0,
                           "parallel.parallel-old is false; young collections may use %u",
                           get_host (self)->worker_count);
  if (pause->kind != PETRI_PAUSE_YOUNG || pause->failure != NULL)
    {
      petri_mortality_forget_survivors (&self->mortality);
      return;
    }
  petri_average_add (&self->young_pause_time, (double) (now - pause->start_time));
  if (generational->options.has_flexible_survivors)
    adapt (self);
}

static gboolean
was_futile (Parallel *self)
{
  PetriGenerational *generational = &self->generational;
  double free_limit = get_setting (self, "parallel.free-limit") / 100;
  const PetriSpace *old = &generational->old;
  double free =
      (double) (petri_space_get_free (old) + petri_space_get_free (&generational->young.eden));

  return get_cost (self) > get_setting (self, "parallel.time-limit") / 100
         && free < free_limit * (double) get_host (self)->maximum_size;
}

static gboolean
collect (PetriPlan *plan, PetriCollection *collection)
{
  Parallel *self = (Parallel *) plan;
  gboolean has_room = petri_generational_collect (plan, collection);

  if (!has_room || collection->needed == 0 || collection->pause->kind != PETRI_PAUSE_FULL
      || !plan->host->settings->get_boolean ("parallel.overhead-limit"))
    return has_room;
  self->futile_collections = was_futile (self) ? self->futile_collections + 1 : 0;
  if (self->futile_collections < FUTILE_COLLECTIONS)
    return TRUE;

  /* The plan tries once more, clearing soft references, before it takes this for an answer. */
  if (collection->clear_soft)
    {
      petri_report_decision (plan->host, "give up", 0,
                             "collecting takes %.0f%% of the time and frees too little",
                             100 * get_cost (self));
      collection->refusal = "GC overhead limit exceeded";
      self->futile_collections = 0;
    }
  return FALSE;
}

static const PetriLogTerm log_terms[] = {
  { "Mark live objects", .unified = "Marking Phase" },
  { "Compute new addresses", .unified = "Summary Phase" },
  { "Move objects", .unified = "Compaction Phase" },
  { NULL },
};
static const PetriLogStyle log_style = { PETRI_DIALECT_PARALLEL, log_terms,
                                         "PSYoungGen",           "ParOldGen",
                                         "PSYoungGen",           "ParOldGen" };

static PetriCollector *
create (const PetriHost *host, GError **error)
{
  const PetriGenerationalOptions options = {
    .title = "Parallel",
    .log_style = &log_style,
    .commits_on_demand = TRUE,
    .young_bean = "PS Scavenge",
    .full_bean = "PS MarkSweep",
    .pool_names = { "PS Eden Space", "PS Survivor Space", "PS Old Gen" },
    .has_parallel_young = TRUE,
    .has_parallel_full = host->settings->get_boolean ("parallel.parallel-old"),
    .has_flexible_survivors = host->settings->get_boolean ("parallel.adaptive-sizing"),
    .collect = collect,
    .after_collection = after_collection,
  };

  return (PetriCollector *) petri_generational_new (sizeof (Parallel), host, &options, error);
}

static const PetriSetting settings[] = {
  { "parallel.adaptive-sizing", PETRI_SETTING_BOOLEAN, "true",
    "Size the young generation toward heap.pause-goal and heap.time-ratio" },
  { "parallel.parallel-old", PETRI_SETTING_BOOLEAN, "true",
    "Run full collections on several threads too" },
  { "parallel.overhead-limit", PETRI_SETTING_BOOLEAN, "true",
    "Throw OutOfMemoryError when full collections keep passing both limits" },
  { "parallel.time-limit", PETRI_SETTING_INTEGER, "98",
    "The percentage of the time above which collecting is too costly", 0, 100 },
  { "parallel.free-limit", PETRI_SETTING_INTEGER, "2",
    "The percentage of the heap below which a full collection leaves too little free", 0, 100 },
  { NULL },
};

PETRI_DEFINE_COLLECTOR ("parallel", create, settings,
                        "Collects both generations on several threads, and sizes itself")

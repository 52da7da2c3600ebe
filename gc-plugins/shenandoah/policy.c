/* When a cycle starts, which regions it empties, and how fast the program may allocate meanwhile.
 *
 * The level of available memory falls as the program allocates. A cycle starts when what is left,
 * the runway, should just last until its end. In case it does not, the pacer keeps a floor under
 * the level, and lowers it with each step of the cycle: a thread that reaches the floor waits. */
#include "shenandoah.h"

#include <petri/toolkit/space.h>

/* Shares of the heap: kept free for copies, and added to the runway against bursts. */
#define RESERVE_SHARE 20
#define BURST_SHARE 20

/* On predictions from earlier cycles. */
#define MARGIN 1.25

/* Room for copies is lost at the ends of regions, and to threads that lose a race. */
#define COPY_WASTE 1.125

/* When memory is short, a region with this share of garbage is worth emptying. */
#define LEAST_GARBAGE_SHARE 16

/* Updating visits every live object, so evacuation must gain this share of what is free anyway. */
#define LEAST_GAIN_SHARE 4

/* However short memory is, the program may use this share of it between two cycles, and this share
 * at the start of a stage. */
#define GAP_SHARE 8
#define HEAD_START_SHARE 4

/* The floor falls evenly until this share of the expected steps is left, and then ever more slowly.
 */
#define TAIL_SHARE 4

/* It never falls below this share of the stage's first level, nor below a few buffers. */
#define LOWEST_FLOOR_SHARE 16
#define LOWEST_FLOOR (256 * PETRI_KB)

/* A thread meets the pacer once in this many bytes, so one that allocates little seldom waits. */
#define PACING_INTERVAL ((gssize) (32 * PETRI_KB))

/* While the program allocates, the collector's thread looks at the level this often, and starts a
 * cycle by itself. A thread that is woken by the program is apt to take the program's processor. */
#define WATCH_NANOSECONDS 2000000
#define MOST_QUIET_LOOKS 50
#define ALARM_BYTES (8 * PETRI_MB)

static gsize
get_capacity (const Shenandoah *self)
{
  return self->regions.capacity * self->regions.region_size;
}

static gsize
get_runway (const Shenandoah *self)
{
  const PetriAverage *consumption = &self->policy.consumption;

  if (consumption->count == 0)
    return get_capacity (self) / 3;
  return (gsize) (MARGIN * petri_average_get_padded (consumption))
         + get_capacity (self) / BURST_SHARE;
}

/* The part of what is available that needs no larger heap. */
static gsize
get_free_bytes (Shenandoah *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  const PetriRegions *regions = &self->regions;
  gsize beyond = (regions->count - MIN (regions->capacity, regions->count)) * regions->region_size;

  gsize level = get_available (self);

  return level - MIN (level, beyond);
}

/* Pacing. */

static void
set_floor (Shenandoah *self, gsize floor)
{
  Policy *policy = &self->policy;

  policy->floor = floor;
  if (!policy->has_waiters || get_available (self) < floor)
    return;
  policy->has_waiters = FALSE;
  __atomic_add_fetch (&policy->reliefs, 1, __ATOMIC_SEQ_CST);
  self->plan.host->wake (&policy->reliefs, G_MAXINT32);
}

static void
stall (Shenandoah *self, PetriMutator *mutator)
{
  const PetriHost *host = self->plan.host;
  Policy *policy = &self->policy;
  gint64 start = host->now ();

  policy->has_stalled = TRUE;
  while (host->now () - start < policy->longest_stall)
    {
      guint32 seen = __atomic_load_n (&policy->reliefs, __ATOMIC_SEQ_CST);

      policy->has_waiters = TRUE;
      if (get_available (self) >= policy->floor)
        break;
      host->wait_at_safepoint (mutator, &policy->reliefs, seen, start + policy->longest_stall);
    }
  host->report_stall (mutator, "Pacing", start);
}

void
shenandoah_pace (Shenandoah *self, PetriMutator *mutator, gsize size)
{
  Policy *policy = &self->policy;
  guint64 given = mutator->given_bytes + size;
  gsize level = get_available (self);

  if (level < policy->trigger && self->cycle.cause == NULL)
    shenandoah_request_cycle (self, "Allocation Rate");
  else if (level < policy->alarm && atomic_exchange (&policy->alarm, 0) != 0)
    petri_background_resume (&self->background, TRUE);
  if ((gssize) (given - mutator->words[PACED_WORD]) < PACING_INTERVAL)
    return;
  mutator->words[PACED_WORD] = given;
  if (level < policy->floor && policy->longest_stall > 0)
    stall (self, mutator);
}

static void
set_alarm (Shenandoah *self, gsize level)
{
  self->policy.alarm = level - MIN (level, ALARM_BYTES);
}

gboolean
shenandoah_watch (Shenandoah *self)
{
  Policy *policy = &self->policy;
  gsize level = get_available (self);
  gsize fall = policy->watched_level - MIN (policy->watched_level, level);
  gboolean was_watching = policy->quiet_looks < MOST_QUIET_LOOKS;

  policy->watched_level = level;
  policy->quiet_looks = fall > 0 ? 0 : policy->quiet_looks + 1;
  if (policy->quiet_looks < MOST_QUIET_LOOKS)
    self->background.wake_time = self->plan.host->now () + WATCH_NANOSECONDS;
  else
    set_alarm (self, level);
  return was_watching && fall > 0 && level < policy->trigger + 2 * fall;
}

void
shenandoah_begin_stage (Shenandoah *self, Stage stage)
{
  Policy *policy = &self->policy;
  const PetriAverage *steps = &policy->stage_steps[stage];
  gsize level = get_available (self);

  policy->last_floor = MAX (level / LOWEST_FLOOR_SHARE, LOWEST_FLOOR);
  if (stage == STAGE_MARKING)
    {
      if (policy->relies_on_evacuation)
        policy->last_floor = MAX (policy->last_floor, level / 2);
      policy->first_level = policy->lowest_level = level;
      policy->has_stalled = FALSE;
      policy->trigger = policy->alarm = policy->watched_level = 0;
    }
  policy->stage = stage;
  policy->steps = 0;
  policy->expected_steps = steps->count > 0 ? (guint) petri_average_get_padded (steps)
                                            : (guint) (shenandoah_count_used (self) / STRIDE);
  set_floor (self, MAX (level - level / HEAD_START_SHARE, policy->last_floor));
}

void
shenandoah_count_step (Shenandoah *self)
{
  Policy *policy = &self->policy;
  guint expected = policy->expected_steps;
  guint rest = MAX (expected - MIN (policy->steps, expected), expected / TAIL_SHARE) + 2;
  gsize floor = policy->floor;
  gsize level = get_available (self);

  policy->steps++;
  policy->lowest_level = MIN (policy->lowest_level, level);
  set_floor (self, floor - (floor - policy->last_floor) / rest);
}

void
shenandoah_end_stage (Shenandoah *self)
{
  Policy *policy = &self->policy;

  if (policy->stage == STAGE_MARKING)
    policy->relies_on_evacuation = get_available (self) < policy->first_level;

  /* A stage that was cut short would have taken more steps. */
  if (!policy->is_degenerated || policy->steps > policy->expected_steps)
    petri_average_add (&policy->stage_steps[policy->stage], policy->steps);
}

/* The collection set. */

static gint
compare_live_bytes (gconstpointer a, gconstpointer b)
{
  gsize first = (*(const Census *const *) a)->live_bytes;
  gsize second = (*(const Census *const *) b)->live_bytes;

  return (first > second) - (first < second);
}

static gsize
get_garbage (const Census *census)
{
  return petri_range_get_size (census->marked) - census->live_bytes;
}

/* The cheapest first. */
static GPtrArray *
list_candidates (Shenandoah *self, gsize least_garbage)
{
  GPtrArray *candidates = g_ptr_array_new ();

  for (guint i = 0; i < self->cycle.region_count; i++)
    {
      Census *census = &self->cycle.census[i];

      if (census->is_candidate && self->regions.all[i].role == PETRI_REGION_OLD
          && get_garbage (census) >= least_garbage)
        g_ptr_array_add (candidates, census);
    }
  g_ptr_array_sort (candidates, compare_live_bytes);
  return candidates;
}

static guint
count_free_regions (Shenandoah *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return self->regions.counts[PETRI_REGION_FREE];
}

/* Copies may have the reserve and half of the other free regions. */
gboolean
shenandoah_choose_cset (Shenandoah *self)
{
  Evacuation *evacuation = &self->evacuation;
  gsize region_size = self->regions.region_size;
  gboolean is_thorough = self->cycle.is_thorough;
  gsize threshold = self->policy.garbage_threshold;
  gsize free = get_free_bytes (self);
  gsize wanted = 2 * get_runway (self);
  gsize room = MIN ((count_free_regions (self) + self->reserve + 1) / 2 * region_size,
                    get_capacity (self) / 2);
  g_autoptr (GPtrArray) candidates =
      list_candidates (self, MIN (threshold, region_size / LEAST_GARBAGE_SHARE));
  guint count = 0;

  evacuation->live_bytes = evacuation->garbage_bytes = 0;
  for (guint i = 0; i < candidates->len; i++)
    {
      Census *census = candidates->pdata[i];
      gboolean is_short =
          free + evacuation->garbage_bytes < MIN (wanted, get_capacity (self) / GAP_SHARE);

      if (COPY_WASTE * (double) (evacuation->live_bytes + census->live_bytes) > (double) room)
        break;
      if (get_garbage (census) < threshold && !is_short && !is_thorough)
        continue;
      evacuation->live_bytes += census->live_bytes;
      evacuation->garbage_bytes += get_garbage (census);
      candidates->pdata[count++] = census;
    }
  if (count == 0
      || (threshold > 0 && !is_thorough && evacuation->garbage_bytes < free / LEAST_GAIN_SHARE))
    return FALSE;

  evacuation->region_count = count;
  evacuation->extent = ((Census *) candidates->pdata[0])->marked;
  for (guint i = 0; i < count; i++)
    {
      PetriRange marked = ((Census *) candidates->pdata[i])->marked;

      evacuation->in_cset[petri_regions_get_index (&self->regions, marked.start)] = TRUE;
      evacuation->extent.start = MIN (evacuation->extent.start, marked.start);
      evacuation->extent.end = MAX (evacuation->extent.end, marked.end);
    }
  shenandoah_set_reserve (
      self, petri_regions_count_needed (&self->regions,
                                        (gsize) (COPY_WASTE * (double) evacuation->live_bytes)));
  return TRUE;
}

/* The next cycle. */

/* A program that was held back would have taken more. */
void
shenandoah_learn (Shenandoah *self, gboolean has_lost)
{
  Policy *policy = &self->policy;
  gsize consumed = (policy->first_level - policy->lowest_level) * (policy->has_stalled ? 2 : 1);

  if (has_lost || !policy->is_degenerated)
    petri_average_add (&policy->consumption, (double) (has_lost ? get_available (self) : consumed));
}

static void
resize (Shenandoah *self, gboolean may_shrink)
{
  const PetriHost *host = self->plan.host;
  PetriRegions *regions = &self->regions;
  gsize runway = self->policy.consumption.count > 0 ? get_runway (self) : 0;
  gsize size = petri_choose_capacity (get_capacity (self), self->cycle.live_bytes, 3 * runway,
                                      host->initial_size, host->maximum_size);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  guint least = may_shrink ? petri_regions_count_used (regions) : regions->capacity;

  petri_regions_set_capacity (regions, MAX (petri_regions_count_needed (regions, size), least));
}

void
shenandoah_plan_next_cycle (Shenandoah *self, gboolean may_shrink)
{
  resize (self, may_shrink);
  shenandoah_set_reserve (
      self, MIN (self->regions.capacity / RESERVE_SHARE + 1, count_free_regions (self) / 2));

  gsize free = get_free_bytes (self);
  gsize level = get_available (self);
  gsize gap = MAX (free - MIN (free, get_runway (self)), free / GAP_SHARE);
  gsize trigger = level - MIN (level, gap);

  /* The next cycle may be slow to start. */
  self->policy.trigger = trigger;
  set_floor (self, trigger / 2);
}

void
shenandoah_init_policy (Shenandoah *self)
{
  const PetriSettingsReader *settings = self->plan.host->settings;

  self->policy.garbage_threshold = self->regions.region_size
                                   * (gsize) settings->get_number ("shenandoah.garbage-threshold")
                                   / 100;
  self->policy.longest_stall = settings->get_number ("shenandoah.longest-stall");
  self->policy.quiet_looks = MOST_QUIET_LOOKS;
  shenandoah_plan_next_cycle (self, FALSE);
  set_alarm (self, get_available (self));
}

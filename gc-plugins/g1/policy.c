/* G1's decisions: how large eden is, when marking starts, which old regions a pause takes, and when
 * the heap grows. The pause model is a cost for each byte, learnt from recent pauses. */
#include "g1.h"

#define DEFAULT_GOAL 200e6
#define FIRST_YOUNG_COST 0.5
#define FIRST_OLD_COST 1.5

/* The share of the goal that pauses are planned for, since the model is often a little wrong. */
#define GOAL_SHARE 0.8

/* With groups waiting, eden gets this share of a pause, and old regions the rest. */
#define MIXED_EDEN_SHARE 0.4

/* Copying leaves the last survivor region and the last old one partly empty. */
#define SLACK_REGIONS 2.0

/* In a heap this full, freeing old regions comes before the goal. */
#define DESPERATE 0.88

/* Copying out of a fuller region costs more than it frees. */
#define FULLEST_CANDIDATE 0.65
#define LEAST_WORTHWHILE_GARBAGE 0.03

/* Marking starts once old regions fill this much of the heap, and of what the last cycle left. */
#define LOWEST_OCCUPANCY 0.45
#define REFILLED_SHARE 0.35

/* It starts sooner if this many more pauses would promote enough to crowd the heap. */
#define PAUSES_PER_CYCLE 2

/* The heap grows when it is this full after a pause, or pauses take this share of the time. */
#define CROWDED 0.7
#define COSTLY 0.08

static gint64
get_setting (const PetriG1 *self, const char *name)
{
  return self->plan.host->settings->get_number (name);
}

static double
predict (const PetriAverage *average, double first_guess)
{
  return average->count > 0 ? petri_average_get_padded (average) : first_guess;
}

static double
predict_survival (const PetriG1 *self)
{
  return MIN (predict (&self->policy.survival, 1) * 1.2, 1);
}

static gsize
get_capacity_bytes (const PetriG1 *self)
{
  return self->regions.capacity * self->regions.region_size;
}

void
petri_g1_init_policy (PetriG1 *self)
{
  gint64 goal = get_setting (self, "heap.pause-goal");

  self->policy.goal = GOAL_SHARE * (goal != 0 ? (double) goal : DEFAULT_GOAL);
  self->evacuation.copier.threshold = petri_get_max_tenuring_threshold (self->plan.host);
  petri_g1_plan_eden (self);
}

/* Eden. */

/* The live bytes of the waiting groups that one pause has time for. */
static double
predict_old_copying (const PetriG1Policy *policy)
{
  double bytes = 0;

  for (guint group = policy->next_group; group < policy->group_count; group++)
    bytes += (double) policy->group_live_bytes[group];
  return MIN (bytes, policy->goal / predict (&policy->old_cost, FIRST_OLD_COST));
}

/* The most that eden may take if its survivors, and the next old groups, are to find room. */
static double
limit_eden_by_room (const PetriG1 *self, guint spare)
{
  const PetriRegions *regions = &self->regions;
  double reserve = regions->capacity * (double) get_setting (self, "g1.reserve") / 100;
  double survival = predict_survival (self);

  /* Copies may also go into the regions that the heap has yet to grow into. */
  double room = spare + (regions->count - regions->capacity) - SLACK_REGIONS
                - regions->counts[PETRI_REGION_SURVIVOR] * survival;
  double usual = MIN (MAX (spare - reserve, spare / 2.0), room / (1 + survival));
  double old = predict_old_copying (&self->policy) / (double) regions->region_size;

  return MAX (MIN (usual, (room - old) / (1 + survival)), usual / 4);
}

static double
limit_eden_by_time (const PetriG1 *self)
{
  const PetriG1Policy *policy = &self->policy;
  double time = policy->goal * (policy->next_group < policy->group_count ? MIXED_EDEN_SHARE : 1);

  return time / predict (&policy->young_cost, FIRST_YOUNG_COST) / (double) self->regions.region_size
         - self->regions.counts[PETRI_REGION_SURVIVOR];
}

void
petri_g1_plan_eden (PetriG1 *self)
{
  const PetriRegions *regions = &self->regions;
  guint used = petri_regions_count_used (regions) - regions->counts[PETRI_REGION_EDEN];
  guint spare = MAX (regions->capacity, used) - used;
  guint fixed = petri_regions_count_needed (regions, (gsize) get_setting (self, "heap.young"));
  double wanted = fixed > 0 ? (double) fixed - regions->counts[PETRI_REGION_SURVIVOR]
                            : limit_eden_by_time (self);

  wanted = MIN (wanted, limit_eden_by_room (self, spare));
  self->policy.eden_allowance = MIN ((guint) MAX (wanted, 1), spare);
  self->policy.survivor_allowance =
      MAX (self->policy.eden_allowance / (guint) get_setting (self, "heap.survivor-ratio"), 1);
  self->eden.source.capacity = self->policy.eden_allowance * regions->region_size;
}

/* Marking. */

gboolean
petri_g1_wants_cycle (PetriG1 *self)
{
  double capacity = (double) get_capacity_bytes (self);
  double floor = (double) self->policy.old_live_bytes;
  double threshold = MAX (LOWEST_OCCUPANCY * capacity, floor + REFILLED_SHARE * (capacity - floor));
  double pressing = CROWDED * capacity - PAUSES_PER_CYCLE * self->policy.promotion.mean;
  gsize old = petri_g1_count_bytes (self, petri_region_is_old);

  threshold = MIN (threshold, MAX (pressing, floor + LEAST_WORTHWHILE_GARBAGE * capacity));
  if (self->plan.host->settings->is_set ("g1.initiating-occupancy"))
    threshold = capacity * (double) get_setting (self, "g1.initiating-occupancy") / 100;
  if (self->cycle.phase != PETRI_CYCLE_IDLE
      || ((double) old < threshold && !self->cycle.is_requested))
    return FALSE;
  if (self->cycle.is_requested)
    petri_report_decision (self->plan.host, "start marking", old, "the VM has asked for a cycle");
  else
    petri_report_decision (self->plan.host, "start marking", old,
                           "old regions hold more than the threshold of %.0f bytes", threshold);
  return TRUE;
}

/* Mixed collections. */

static gint
compare_live_bytes (gconstpointer a, gconstpointer b)
{
  gsize first = petri_region_get_live (*(PetriRegion *const *) a);
  gsize second = petri_region_get_live (*(PetriRegion *const *) b);

  return (first > second) - (first < second);
}

/* The most live bytes for a group: what fits a pause beside eden, unless the heap cannot wait. */
static gsize
limit_group_size (const PetriG1 *self, gsize all_live_bytes)
{
  const PetriRegions *regions = &self->regions;
  double share = (double) all_live_bytes / PETRI_GROUP_COUNT;
  double affordable =
      self->policy.goal * (1 - MIXED_EDEN_SHARE) / predict (&self->policy.old_cost, FIRST_OLD_COST);

  return (gsize) (petri_regions_count_used (regions) - regions->counts[PETRI_REGION_EDEN]
                          > DESPERATE * regions->count
                      ? share
                      : MIN (share, affordable));
}

static void
form_groups (PetriG1 *self, GPtrArray *candidates, gsize group_size)
{
  PetriG1Policy *policy = &self->policy;
  guint group = 0;

  memset (policy->group_live_bytes, 0, sizeof policy->group_live_bytes);
  g_ptr_array_sort (candidates, compare_live_bytes);
  for (guint i = 0; i < candidates->len && group < PETRI_GROUP_COUNT; i++)
    {
      *petri_regions_get_cset_mask (&self->regions, candidates->pdata[i]) =
          (PetriCsetMask) (1 << group);
      policy->group_live_bytes[group] += petri_region_get_live (candidates->pdata[i]);
      policy->group_count = group + 1;
      group += policy->group_live_bytes[group] > group_size;
    }
  policy->next_group = 0;
  policy->has_lacked_room = FALSE;
}

gboolean
petri_g1_choose_candidates (PetriG1 *self)
{
  PetriRegions *regions = &self->regions;
  g_autoptr (GPtrArray) candidates = g_ptr_array_new ();
  gsize garbage = 0;
  gsize live = 0;

  PETRI_FOREACH_REGION (region, regions)
    if (region->role == PETRI_REGION_OLD && region != self->evacuation.promoted.current
        && region->dead_bytes > 0
        && (double) petri_region_get_live (region)
               < FULLEST_CANDIDATE * (double) regions->region_size)
      {
        g_ptr_array_add (candidates, region);
        garbage += region->dead_bytes;
        live += petri_region_get_live (region);
      }
  if ((double) garbage < LEAST_WORTHWHILE_GARBAGE * (double) get_capacity_bytes (self))
    return FALSE;

  form_groups (self, candidates, limit_group_size (self, live));
  petri_report_decision (self->plan.host, "prepare mixed collections", garbage,
                         "%u old regions are less than %.0f%% alive", candidates->len,
                         100 * FULLEST_CANDIDATE);
  return TRUE;
}

/* Waiting for room would only put off the marking that may find some. */
static void
drop_remaining_groups (PetriG1 *self)
{
  PetriCsetMask dropped = (PetriCsetMask) (PETRI_CSET_YOUNG - (1 << self->policy.next_group));

  PETRI_FOREACH_REGION (region, &self->regions)
    *petri_regions_get_cset_mask (&self->regions, region) &= (PetriCsetMask) ~dropped;
  self->policy.next_group = self->policy.group_count;
}

/* Takes at least one group, whatever the goal, or mixed collections might never end. */
PetriCsetMask
petri_g1_choose_groups (PetriG1 *self, gsize young_bytes, gsize *live_bytes)
{
  PetriG1Policy *policy = &self->policy;
  const PetriRegions *regions = &self->regions;
  double time =
      policy->goal - (double) young_bytes * predict (&policy->young_cost, FIRST_YOUNG_COST);
  double room = (regions->counts[PETRI_REGION_FREE] - SLACK_REGIONS) * (double) regions->region_size
                - (double) young_bytes * predict_survival (self);
  PetriCsetMask groups = 0;

  if (self->cycle.phase != PETRI_CYCLE_MIXED)
    return 0;
  /* A cycle that the VM has asked for comes before the groups. */
  for (; policy->next_group < policy->group_count && !self->cycle.is_requested;
       policy->next_group++)
    {
      gsize bytes = *live_bytes + policy->group_live_bytes[policy->next_group];

      if (groups != 0 && (double) bytes * predict (&policy->old_cost, FIRST_OLD_COST) > time)
        return groups;
      if ((double) bytes > room)
        break;
      *live_bytes = bytes;
      groups |= (PetriCsetMask) (1 << policy->next_group);
    }
  if (policy->next_group < policy->group_count && !policy->has_lacked_room && groups != 0)
    {
      policy->has_lacked_room = TRUE;
      return groups;
    }
  self->cycle.phase =
      policy->next_group == policy->group_count ? PETRI_CYCLE_REGROUPING : PETRI_CYCLE_IDLE;
  drop_remaining_groups (self);
  return groups;
}

/* After a pause. */

void
petri_g1_learn (PetriG1 *self, gint64 start_time, gsize young_bytes, gsize old_live_bytes)
{
  PetriG1Policy *policy = &self->policy;
  PetriCopier *copier = &self->evacuation.copier;
  gint64 now = self->plan.host->now ();
  double time = (double) (now - start_time);
  double young = (double) MAX (young_bytes, self->regions.region_size);
  double copied = (double) copier->copied_bytes;
  double old_share = copied > 0 ? MIN ((double) old_live_bytes / copied, 1) : 0;

  /* Some of what was alive in the old regions has died since, so a mixed pause tells less. */
  if (old_live_bytes == 0)
    {
      petri_average_add (&policy->survival, copied / young);
      petri_average_add (&policy->promotion, (double) copier->promoted_bytes);
    }
  petri_average_add (&policy->young_cost, MAX (time * (1 - old_share), 1) / young);
  if (old_live_bytes >= self->regions.region_size)
    petri_average_add (&policy->old_cost, time * old_share / (double) old_live_bytes);

  policy->pause_share =
      (policy->pause_share + time / (double) MAX (now - policy->last_pause_end, 1)) / 2;
  policy->last_pause_end = now;
  petri_review_tenuring (copier, policy->survivor_allowance * self->regions.region_size);

  /* A mixed pause counts old objects among the ages too. */
  if (old_live_bytes > 0)
    petri_mortality_forget_survivors (&policy->mortality);
  petri_adapt_tenuring (&policy->mortality, copier);

  /* That spares the next pause a pass over its old objects. */
  if (self->cycle.phase == PETRI_CYCLE_MIXED && copier->threshold > 0
      && petri_tenuring_is_adaptive (self->plan.host))
    {
      petri_report_decision (self->plan.host, "lower the tenuring threshold", 0,
                             "the next collection is a mixed one");
      petri_set_tenuring_threshold (copier, 0);
    }
}

void
petri_g1_resize (PetriG1 *self, gsize needed, gboolean may_shrink)
{
  const PetriHost *host = self->plan.host;
  PetriRegions *regions = &self->regions;
  gsize used = petri_regions_count_used (regions) * regions->region_size;
  gsize present = get_capacity_bytes (self);
  gsize size = present;

  needed += regions->region_size;
  if (may_shrink)
    size = petri_choose_capacity (present, used, needed, host->initial_size, host->maximum_size);
  else if ((double) (used + needed) > CROWDED * (double) present
           || self->policy.pause_share > COSTLY)
    size = MAX (present, used + needed) * 3 / 2;

  guint capacity = MIN (petri_regions_count_needed (regions, size), regions->count);
  if (capacity == regions->capacity)
    return;
  petri_report_decision (host, "resize the heap", capacity * regions->region_size,
                         "%zu bytes are in use, and pauses take %.1f%% of the time", used,
                         100 * self->policy.pause_share);
  petri_regions_set_capacity (regions, capacity);
  self->policy.pause_share = 0;
}

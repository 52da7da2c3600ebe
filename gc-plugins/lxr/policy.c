/* The decisions: how large the heap and the nursery are, when to sweep, when to trace, and how fast
 * the program may allocate meanwhile. */
#include "lxr.h"

#include <petri/toolkit/space.h>

#define DEFAULT_PAUSE_GOAL 10000000

/* Pauses aim at this share of the goal, so that an unusual one still meets it. */
#define GOAL_SHARE 8

/* Whatever was measured, the nursery has no more bytes than this for each nanosecond of the goal.
 * That bounds the pause in which everything suddenly survives. */
#define BYTES_PER_GOAL_TIME 4
#define LARGEST_NURSERY (64 * PETRI_MB)
#define NURSERY_SHARE 8

/* Threads wait for memory rather than go on with a nursery of less than this share of the heap. */
#define LEAST_NURSERY_SHARE 64

#define GROWTH_SHARE 4

/* The sizes of new old objects are looked at whenever they have taken this share of the heap. */
#define SAMPLE_SHARE 16

/* A trace starts when the memory that is left, the runway, should last twice as long as it does,
 * with this share of the heap to spare. Before the first, the runway is the second share. */
#define BURST_SHARE 8
#define FIRST_RUNWAY_SHARE 3

/* However short memory is, the program may use this share of it between two cycles, and this share
 * as a trace begins. */
#define GAP_SHARE 4
#define HEAD_START_SHARE 4

/* Sizes. */

gsize
lxr_get_heap_size (const Lxr *self)
{
  return self->old.capacity * PETRI_BLOCK_SIZE + self->nursery.capacity;
}

/* For a heap of @size bytes, of which @spare are not needed for old objects. */
static gsize
choose_nursery_capacity (const Policy *self, gsize size, gsize spare)
{
  gsize by_goal = (gsize) MIN (self->pause_goal, G_MAXINT32) * BYTES_PER_GOAL_TIME;
  gsize capacity = self->chosen_young ?: MIN (MIN (size / NURSERY_SHARE, by_goal), LARGEST_NURSERY);

  return petri_align_down (MAX (MIN (capacity, spare / 2), SMALLEST_NURSERY), PETRI_BLOCK_SIZE);
}

gsize
lxr_get_largest_nursery (const Lxr *self)
{
  gsize size = self->plan.host->maximum_size;

  return choose_nursery_capacity (&self->policy, size, size);
}

/* Returns how many of @size bytes at @start the system has given. */
static gsize
commit (char *start, gsize size)
{
  return (gsize) (petri_range_commit ((PetriRange){ start, start + size }) - start);
}

/* The old space keeps at least @least_blocks, even if the system refuses more. */
static void
divide_heap (Lxr *self, gsize size, gsize young, gsize least_blocks)
{
  young = commit (self->nursery.extent.start, young);

  /* A pause may need twice the nursery's size beyond the capacity. */
  gsize overdraft = 2 * young + 4 * PETRI_BLOCK_SIZE;
  gsize wanted = size - MIN (size, young) + overdraft;
  gsize given = commit (self->old.start, wanted);

  if (given == wanted || young < self->nursery.capacity || self->nursery.capacity == 0)
    self->nursery.capacity = young;
  lxr_set_old_capacity (&self->old,
                        MAX ((given - MIN (given, overdraft)) / PETRI_BLOCK_SIZE, least_blocks));
  self->policy.least_nursery = MAX (size / LEAST_NURSERY_SHARE, SMALLEST_NURSERY);
}

void
lxr_resize (Lxr *self, gsize size, gsize old_bytes)
{
  char *start = self->nursery.extent.start;
  char *end = start + self->nursery.capacity;
  gsize young = choose_nursery_capacity (&self->policy, size, size - MIN (size, old_bytes));
  gboolean is_zero G_GNUC_UNUSED =
      start + young < end && petri_range_release ((PetriRange){ start + young, end });

  divide_heap (self, size, young, self->old.high_water);
}

/* While the program runs, neither space may shrink. */
static gboolean
grow_to (Lxr *self, gsize size)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  gsize before = lxr_get_heap_size (self);

  size = MIN (size, self->plan.host->maximum_size);
  if (size < before + PETRI_BLOCK_SIZE)
    return FALSE;

  gsize young =
      choose_nursery_capacity (&self->policy, size, size - self->old.capacity * PETRI_BLOCK_SIZE);
  divide_heap (self, size, MAX (young, self->nursery.capacity), self->old.capacity);
  return lxr_get_heap_size (self) > before;
}

gboolean
lxr_grow (Lxr *self, gsize needed)
{
  gsize size = lxr_get_heap_size (self);

  return grow_to (self, size + MAX (needed + needed / GROWTH_SHARE, size / GROWTH_SHARE));
}

/* Pauses. */

double
lxr_get_copying_time (const Lxr *self)
{
  return (double) self->policy.pause_goal / GOAL_SHARE;
}

/* However long the roots and the log take, as much goes to the survivors. A smaller nursery would
 * only make such pauses more frequent. */
void
lxr_learn_from_pause (Lxr *self, gsize used, gint64 root_time, gint64 other_time)
{
  Policy *policy = &self->policy;

  if (policy->chosen_young > 0 || used < self->nursery.limit / 2 || used == 0)
    return;
  petri_average_add (&policy->root_time, (double) root_time);
  petri_average_add (&policy->byte_time, (double) MAX (other_time, 1) / (double) used);

  double time = MAX (lxr_get_copying_time (self) - policy->root_time.mean, policy->root_time.mean);
  double bytes = time / petri_average_get_padded (&policy->byte_time);

  policy->wanted_nursery =
      (gsize) CLAMP (bytes, 2. * SMALLEST_NURSERY, 4. * (double) MAX (used, SMALLEST_NURSERY));
}

/* Sweeps and cycles. */

/* The later a sweep comes, the larger are the holes that it finds. */
gboolean
lxr_is_sweep_due (const Lxr *self)
{
  const Counting *counting = &self->counting;

  return counting->unswept_bytes > lxr_get_usable_bytes (&self->old) / 2 + PETRI_BLOCK_SIZE
         || counting->unswept_large_bytes > self->old.free_bytes / 2;
}

static gsize
get_runway (const Lxr *self)
{
  const PetriAverage *consumption = &self->policy.consumption;
  gsize capacity = self->old.capacity * PETRI_BLOCK_SIZE;

  if (consumption->count == 0)
    return capacity / FIRST_RUNWAY_SHARE;
  return 2 * (gsize) petri_average_get_padded (consumption) + capacity / BURST_SHARE;
}

static void
sample_sizes (Lxr *self)
{
  Policy *policy = &self->policy;
  gsize taken = self->old.taken - policy->sampled_taken;
  gsize long_bytes = self->old.long_bytes - policy->sampled_long_bytes;

  if (taken < lxr_get_heap_size (self) / SAMPLE_SHARE)
    return;
  self->old.long_share = (self->old.long_share + MIN ((double) long_bytes / (double) taken, 1)) / 2;
  policy->sampled_taken += taken;
  policy->sampled_long_bytes += long_bytes;
}

/* While the counts free as much as is promoted, the level holds and no trace is needed. */
void
lxr_consider_cycle (Lxr *self)
{
  Policy *policy = &self->policy;
  gsize level = lxr_get_usable_bytes (&self->old) + self->counting.unswept_bytes;

  if (self->counting.is_sweeping || self->cycle.cause != NULL
      || __atomic_load_n (&self->plan.cycle_edges, __ATOMIC_SEQ_CST) % 2 == 1)
    return;
  sample_sizes (self);
  policy->highest_level = MAX (policy->highest_level, level);

  gsize gap = policy->highest_level / GAP_SHARE;
  if (level >= MIN (get_runway (self), policy->highest_level - gap)
      || self->old.taken - policy->last_taken < gap)
    return;
  petri_report_decision (self->plan.host, "start a cycle", level,
                         "counting leaves %zu bytes, and a trace should have %zu", level,
                         get_runway (self));
  lxr_request_cycle (self, "Low Memory");
}

void
lxr_begin_pacing (Lxr *self)
{
  Policy *policy = &self->policy;

  policy->first_taken = self->old.taken;
  policy->first_level = lxr_get_usable_bytes (&self->old);
  policy->marked_bytes = 0;
  if (policy->expected_marked_bytes == 0)
    policy->expected_marked_bytes = self->old.high_water * PETRI_BLOCK_SIZE;
  lxr_count_marking (self, 0);
}

/* The floor falls as the marker gets on, and ever more slowly once that should have ended. */
void
lxr_count_marking (Lxr *self, gsize bytes)
{
  Policy *policy = &self->policy;
  double progress =
      (double) (policy->marked_bytes += bytes) / (double) (policy->expected_marked_bytes + 1);
  double rest = progress < 1 ? 1 - progress * 3 / 4 : 1 / (4 * progress);
  gsize first_floor = policy->first_level - policy->first_level / HEAD_START_SHARE;

  atomic_store_explicit (&policy->floor, (gsize) ((double) first_floor * rest),
                         memory_order_relaxed);
}

void
lxr_learn_from_trace (Lxr *self)
{
  const PetriHost *host = self->plan.host;
  Policy *policy = &self->policy;

  petri_average_add (&policy->consumption, (double) (self->old.taken - policy->first_taken));
  policy->expected_marked_bytes = policy->marked_bytes;
  policy->floor = 0;
  grow_to (self, petri_choose_capacity (lxr_get_heap_size (self), self->cycle.live_bytes,
                                        get_runway (self), host->initial_size, host->maximum_size));
}

void
lxr_init_policy (Lxr *self, const PetriHost *host)
{
  Policy *policy = &self->policy;
  const PetriSettingsReader *settings = host->settings;

  policy->pause_goal = settings->get_number ("heap.pause-goal") ?: DEFAULT_PAUSE_GOAL;
  policy->chosen_young = (gsize) settings->get_number ("heap.young");
  policy->always_defragments = g_str_equal (settings->get_text ("lxr.defragment"), "always");
  policy->wanted_nursery =
      MAX (policy->chosen_young ?: (gsize) policy->pause_goal, SMALLEST_NURSERY);
}

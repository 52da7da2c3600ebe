/* What the parts of G1 share. The overview is in g1.c. */
#pragma once

#include <petri/toolkit/average.h>
#include <petri/toolkit/background.h>
#include <petri/toolkit/compactor.h>
#include <petri/toolkit/copier.h>
#include <petri/toolkit/plan.h>
#include <petri/toolkit/region-source.h>
#include <petri/toolkit/snapshot.h>
#include <petri/toolkit/tenuring.h>

typedef struct PetriG1 PetriG1;

/* Fills regions of one role, one after another. */
typedef struct
{
  PetriBufferSource buffers;
  PetriRegions *regions;
  PetriRegionRole role;
  PetriRegion *current;
  guint allowance; /* how many more regions it may take */
} PetriRegionFiller;

typedef struct
{
  PetriCopier copier;
  PetriRegions *regions;
  guint8 *condemned; /* by region */
  PetriRegionFiller survivors;
  PetriRegionFiller promoted;

  PetriCardScan card_scan;
  GArray *card_ranges; /* of PetriRange: what the card scan covers */
  guint next_card_range;

  /* By region: it may have a dirty card. Pauses rely on it only if the barrier keeps it too. */
  guint8 *summary;
  gboolean has_summary;
} PetriEvacuation;

static inline void
petri_evacuation_note_dirty (PetriEvacuation *self, gsize region_index)
{
  /* Many threads pass here, and a store would take the cache line from the others. */
  if (!__atomic_load_n (&self->summary[region_index], __ATOMIC_RELAXED))
    __atomic_store_n (&self->summary[region_index], TRUE, __ATOMIC_RELAXED);
}

typedef enum
{
  PETRI_CYCLE_IDLE,
  PETRI_CYCLE_SCANNING_SURVIVORS,
  PETRI_CYCLE_MARKING,
  PETRI_CYCLE_AWAITING_REMARK,
  PETRI_CYCLE_SCRUBBING,
  PETRI_CYCLE_AWAITING_CLEANUP,
  PETRI_CYCLE_REBUILDING,
  PETRI_CYCLE_MIXED,      /* the remembered sets are complete, and groups remain */
  PETRI_CYCLE_REGROUPING, /* within the pause that takes the last group */
} PetriCyclePhase;

typedef struct
{
  _Atomic PetriCyclePhase phase;
  PetriRef *tams;      /* by region, the top at mark start: objects from there up count as alive */
  PetriRegion *region; /* where the present phase has got to */
  char *cursor;
  PetriRef last_start; /* of an object before the cursor, while rebuilding */
  guint handshakes;
  gboolean is_requested; /* by the VM, and not yet started */
} PetriCycle;

typedef struct
{
  double goal;             /* nanoseconds */
  PetriAverage young_cost; /* nanoseconds for each byte of young regions */
  PetriAverage old_cost;   /* nanoseconds for each live byte of old ones */
  PetriAverage survival;   /* the share of young bytes that is copied */
  PetriAverage promotion;  /* bytes in a pause */
  PetriMortality mortality;
  gint64 last_pause_end;
  double pause_share; /* of recent time */

  guint eden_allowance; /* regions */
  guint survivor_allowance;
  gsize old_live_bytes; /* as the last marking or compaction found */

  gsize group_live_bytes[PETRI_GROUP_COUNT];
  guint next_group;
  guint group_count;
  gboolean has_lacked_room; /* for some of these groups, in an earlier pause */
} PetriG1Policy;

struct PetriG1
{
  PetriPlan plan;
  PetriRegions regions;
  PetriGang *gang;

  GMutex allocation_lock;
  gboolean has_chosen_size; /* the user gave heap.initial-size */
  PetriRegionSource eden;
  guint eden_count; /* regions taken since the last collection, humongous ones included */
  gboolean is_full; /* the last compaction left no region free */

  PetriEvacuation evacuation;
  PetriSnapshot snapshot;
  PetriMarker marker;
  PetriCompactor compactor;
  PetriBackground background;
  PetriCycle cycle;
  PetriG1Policy policy;
};

/* allocation.c */

gboolean petri_g1_start_allocation (PetriG1 *self, const PetriHost *host, GError **error);

/* At the end of a collection. Returns whether there is room for @needed bytes. */
gboolean petri_g1_reopen_eden (PetriG1 *self, gsize needed, gboolean has_compacted);

/* barrier.c */

void petri_g1_init_barriers (PetriG1 *self);

/* evacuation.c */

void petri_evacuation_init (PetriEvacuation *self, PetriG1 *g1);
void petri_evacuation_clear (PetriEvacuation *self);

/* Empties the young regions and those of the old @groups. Returns FALSE if some objects had to
 * stay where they were, for lack of room; the heap is sound either way. */
gboolean petri_evacuation_run (PetriEvacuation *self, PetriCsetMask groups, guint survivor_regions);

/* cycle.c */

void petri_g1_init_cycle (PetriG1 *self);

/* In a pause: just after an evacuation, just before one, and before a compaction. */
void petri_g1_start_cycle (PetriG1 *self);
void petri_g1_finish_scanning_survivors (PetriG1 *self);
void petri_g1_abandon_cycle (PetriG1 *self);

/* In a pause: chooses the next groups for mixed collections, or else ends the cycle. */
void petri_g1_regroup (PetriG1 *self);

gboolean petri_g1_has_concurrent_work (const PetriG1 *self);

/* policy.c */

void petri_g1_init_policy (PetriG1 *self);
gboolean petri_g1_wants_cycle (PetriG1 *self);

/* Sorts the old regions with most garbage into groups. Returns FALSE if none is worth taking. */
gboolean petri_g1_choose_candidates (PetriG1 *self);

/* The groups for this pause, and their live bytes. */
PetriCsetMask petri_g1_choose_groups (PetriG1 *self, gsize young_bytes, gsize *live_bytes);

void petri_g1_learn (PetriG1 *self, gint64 start_time, gsize young_bytes, gsize old_live_bytes);
void petri_g1_resize (PetriG1 *self, gsize needed, gboolean may_shrink);
void petri_g1_plan_eden (PetriG1 *self);

/* inspection.c */

void petri_g1_init_inspection (PetriG1 *self);
gsize petri_g1_count_bytes (const PetriG1 *self,
                            gboolean (*is_counted) (const PetriRegion *region));

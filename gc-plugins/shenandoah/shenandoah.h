/* What the parts of Shenandoah share. The overview is in shenandoah.c. */
#pragma once

#include <petri/toolkit/average.h>
#include <petri/toolkit/background.h>
#include <petri/toolkit/plan.h>
#include <petri/toolkit/regions.h>
#include <petri/toolkit/snapshot.h>
#include <stdatomic.h>

/* The mutator's words. Those between are the snapshot's. */
#define FORWARDING_WORD 0 /* set while slots may name old copies */
#define WEAK_READ_WORD 5  /* set then too, and during marking */
#define COLLECTOR_WORD 6
#define PACED_WORD 7 /* the thread's given_bytes when the pacer last looked at it */

/* How much of a region one step covers. */
#define STRIDE (32 * PETRI_KB)

/* A list of a stride's objects ends with this many nulls, so that a loop can prefetch ahead. */
#define LOOK_AHEAD 8
#define STRIDE_CAPACITY (STRIDE / PETRI_OBJECT_ALIGNMENT + LOOK_AHEAD)

/* In order. Those that wait do so for the pause of that name. */
typedef enum
{
  PHASE_IDLE,
  PHASE_AWAITING_INIT_MARK,
  PHASE_MARKING,
  PHASE_AWAITING_FINAL_MARK,
  PHASE_SELECTING,
  PHASE_AWAITING_INIT_EVACUATION,
  PHASE_EVACUATING,
  PHASE_UPDATING,
  PHASE_AWAITING_FINAL_UPDATE,
  PHASE_CLEANING,
} Phase;

/* What the present cycle knows about a region. */
typedef struct
{
  PetriRange marked; /* its objects at the start of marking; the live ones have marks */
  char *watermark;   /* its top at the start of evacuation: no later object names an old copy */
  gsize live_bytes;
  gboolean is_candidate;    /* it gets no more objects, and so may be emptied */
  gboolean needs_scrubbing; /* it will stay, and has dead objects */
  gboolean has_pinned;      /* it is in the collection set, but some objects could not leave */
} Census;

typedef struct
{
  _Atomic Phase phase;
  const char *_Atomic cause; /* of the next cycle, once one is wanted */
  gboolean is_reported;      /* it began beside the program, and the log knows */
  Census *census;            /* as the regions */
  PetriRef *tams;            /* for the marker */
  gsize live_bytes;

  guint region_count; /* committed at the last pause */
  guint region;       /* where the present phase has got to */
  char *cursor;
  PetriRef *elements; /* what is left of a long array */
  gsize element_count;

  guint final_marks; /* so far */
  PetriPrecleaning precleaning;
  guint handshakes;
  guint barren_steps;    /* since the last handshake: the logs gave nothing to trace */
  gboolean was_fruitful; /* some other step has */
} Cycle;

typedef struct
{
  gboolean is_forwarding;
  guint8 *in_cset;   /* by a reference's region; the barrier's table */
  PetriRange extent; /* from its first region to its last */
  guint region_count;
  gsize live_bytes;
  gsize garbage_bytes;
  _Atomic gsize pinned_bytes;
  PetriRegion *_Atomic target; /* takes the copies */
} Evacuation;

/* Memory comes back twice in a cycle, and each stage is paced toward one of those times. */
typedef enum
{
  STAGE_MARKING,
  STAGE_EVACUATION,
  STAGE_COUNT,
} Stage;

/* The levels are of available bytes. */
typedef struct
{
  gsize garbage_threshold; /* bytes of a region */
  gint64 longest_stall;
  _Atomic gsize trigger;    /* a cycle starts below this level */
  _Atomic gsize floor;      /* threads that allocate wait below this one */
  PetriAverage consumption; /* how far the level falls in a cycle */
  gsize first_level;
  gsize lowest_level;
  _Atomic gboolean has_stalled;

  gboolean is_degenerated; /* the world is stopped, so the cycle teaches nothing */

  Stage stage;
  gsize last_floor;              /* of the stage */
  gboolean relies_on_evacuation; /* last time, marking alone freed less than it took */
  guint steps;
  guint expected_steps;
  PetriAverage stage_steps[STAGE_COUNT];
  _Atomic gboolean has_waiters;
  guint32 reliefs; /* rises when the waiters may go on */
} Policy;

typedef struct
{
  PetriPlan plan;
  PetriGang *gang;
  PetriMarker marker;
  PetriSnapshot snapshot;
  PetriCompactor compactor;
  PetriBackground background;
  void (*collect_by_plan) (PetriCollector *self, PetriMutator *mutator, PetriRequest request,
                           const char *cause);

  GMutex lock; /* guards what follows, up to the cycle */
  PetriRegions regions;
  PetriRangeSource source;
  PetriRegion *nursery;    /* takes the new objects */
  guint reserve;           /* free regions that only copies may have */
  _Atomic gsize available; /* bytes that new objects may have, if the heap grows to its maximum */

  Cycle cycle;
  Evacuation evacuation;
  Policy policy;
} Shenandoah;

static inline gsize
get_region_key (const Shenandoah *self, guint index)
{
  return petri_regions_get_index (&self->regions, self->regions.all[index].start);
}

static inline gboolean
is_in_cset (const Shenandoah *self, PetriRef ref)
{
  return self->evacuation.in_cset[ref >> self->regions.ref_shift];
}

/* allocation.c */

gboolean shenandoah_start_allocation (Shenandoah *self, const PetriHost *host, GError **error);
gboolean shenandoah_has_room (Shenandoah *self, gsize size);
void shenandoah_set_reserve (Shenandoah *self, guint regions);
void shenandoah_free_region (Shenandoah *self, PetriRegion *region);

/* Room for a copy, or NULL. Any thread may call it, also from a barrier. */
gpointer shenandoah_allocate_copy (Shenandoah *self, gsize size);

/* barriers.c */

void shenandoah_init_barriers (Shenandoah *self);

/* In a pause: tells the threads what their barriers must now do. */
void shenandoah_arm_barriers (Shenandoah *self, gboolean is_marking, gboolean is_forwarding);

/* cycle.c */

void shenandoah_init_cycle (Shenandoah *self);

/* From a running Java thread. */
void shenandoah_request_cycle (Shenandoah *self, const char *cause);

/* In a pause: finishes the present cycle, or runs a whole one if there is none. */
void shenandoah_finish_cycle (Shenandoah *self, PetriPause *pause);

/* In a pause: leaves no cycle, no mark and no old copy, as cheaply as it can. */
void shenandoah_abandon_cycle (Shenandoah *self, PetriPause *pause);

/* evacuation.c */

/* Where the object lives from now on that @ref names in the collection set. */
PetriRef shenandoah_evacuate (Shenandoah *self, PetriRef ref);

/* The same for any reference, with no copying: the object may still be waiting for that. */
PetriRef shenandoah_resolve (const Shenandoah *self, PetriRef ref);

/* Fills @refs with the marked objects that start in @stride, and returns how many. */
guint shenandoah_list_marked (const Shenandoah *self, PetriRange stride, PetriRef *refs);

/* A step. Returns whether it has finished the cycle's present region. */
gboolean shenandoah_evacuate_some (Shenandoah *self);

/* Once nothing names an old copy: makes an ordinary region of one that could not be emptied. */
void shenandoah_unpin (Shenandoah *self, PetriRange marked);

/* updating.c */

void shenandoah_update_slots (Shenandoah *self, PetriRef *slots, gsize count);
void shenandoah_update_roots (Shenandoah *self, PetriRoots roots);

/* A step, as above. */
gboolean shenandoah_update_some (Shenandoah *self);

/* policy.c */

void shenandoah_init_policy (Shenandoah *self);

/* Before a thread allocates @size bytes: may ask for a cycle, or hold the thread back. */
void shenandoah_pace (Shenandoah *self, PetriMutator *mutator, gsize size);

void shenandoah_begin_stage (Shenandoah *self, Stage stage);
void shenandoah_count_step (Shenandoah *self);
void shenandoah_end_stage (Shenandoah *self);

/* Returns FALSE if no evacuation is worth its cost. */
gboolean shenandoah_choose_cset (Shenandoah *self);

void shenandoah_learn (Shenandoah *self, gboolean has_lost);

/* Sizes the heap and the reserve, and says when the next cycle starts. */
void shenandoah_plan_next_cycle (Shenandoah *self, gboolean may_shrink);

/* inspection.c */

void shenandoah_init_inspection (Shenandoah *self);
gsize shenandoah_count_used (Shenandoah *self);

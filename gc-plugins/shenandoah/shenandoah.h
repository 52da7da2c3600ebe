/* What the parts of Shenandoah share. The overview is in shenandoah.c. */
#pragma once

#include <petri/toolkit/average.h>
#include <petri/toolkit/background.h>
#include <petri/toolkit/clearing.h>
#include <petri/toolkit/plan.h>
#include <petri/toolkit/region-source.h>
#include <petri/toolkit/snapshot.h>
#include <stdatomic.h>

/* The mutator's words. Those between are the snapshot's. */
#define FORWARDING_WORD 0 /* set while slots may name old copies */
#define WEAK_READ_WORD 5  /* set then too, and during marking and clearing */
#define COLLECTOR_WORD 6
#define PACED_WORD 7 /* the thread's given_bytes when the pacer last looked at it */

/* How much of a region one step covers. */
#define STRIDE (32 * PETRI_KB)

/* A list of a stride's objects ends with this many nulls, so that a loop can prefetch ahead. */
#define LOOK_AHEAD 8
#define STRIDE_CAPACITY (STRIDE / PETRI_OBJECT_ALIGNMENT + LOOK_AHEAD)

/* In order; the table in cycle.c says what each does. */
typedef enum
{
  PHASE_IDLE,
  PHASE_DEFLATING,
  PHASE_PREPARING,
  PHASE_INIT_MARK,
  PHASE_MARKING_STACKS,
  PHASE_MARKING_TABLES,
  PHASE_MARKING,
  PHASE_FLUSHING,
  PHASE_FINAL_MARK,
  PHASE_CLEARING,
  PHASE_CLEARED,
  PHASE_REVIVING,
  PHASE_SELECTING,
  PHASE_FINAL_ROOTS,
  PHASE_LISTING_ROOTS,
  PHASE_INIT_EVACUATION,
  PHASE_EVACUATING,
  PHASE_UPDATING_STACKS,
  PHASE_UPDATING_TABLES,
  PHASE_UPDATING,
  PHASE_UPDATED,
  PHASE_RECLAIMING,
  PHASE_FINAL_UPDATE,
  PHASE_CLEANING,
} Phase;

typedef enum
{
  BARRIERS_OFF,
  BARRIERS_MARK,
  BARRIERS_CLEAR,
  BARRIERS_FORWARD,
} BarrierMode;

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

/* Where a thread of the collector has got to, in a phase that goes through the regions. */
typedef struct
{
  guint region;
  char *next;
  PetriRef *elements; /* what is left of a long array */
  gsize element_count;
  PetriRange buffer; /* room for copies, which holds a filler between steps */
} Cursor;

typedef struct
{
  _Atomic Phase phase;
  const char *_Atomic cause; /* of the next cycle, once one is wanted */
  gboolean is_reported;      /* it began beside the program, and the log knows */
  Census *census;            /* as the regions */
  PetriRef *tams;            /* for the marker */
  gsize live_bytes;

  _Atomic gboolean wants_thorough; /* System.gc () has asked for the next cycle */
  gboolean is_thorough;

  guint region_count; /* committed at the last pause */
  Cursor cursor;
  guint chunk; /* likewise, among roots */

  gboolean has_waited; /* only for the collector's thread: it has just been unblocked */
  gboolean has_stacks; /* likewise: some were still deferred then */

  guint handshakes;
  guint barren_steps;    /* since the last handshake: the logs gave nothing to trace */
  gboolean was_fruitful; /* some other step has */
} Cycle;

typedef struct
{
  guint8 *in_cset;   /* by a reference's region; the barrier's table */
  PetriRange extent; /* from its first region to its last */
  guint region_count;
  gsize live_bytes;
  gsize garbage_bytes;
  _Atomic gsize pinned_bytes;

  /* The bare roots that may name the set, under the lock. Only they are updated in a pause. */
  PetriStack roots;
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

  _Atomic gsize alarm; /* below this level the collector's thread is woken, to watch it */
  gsize watched_level;
  guint quiet_looks;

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
  PetriGang *concurrent_gang;
  PetriMarker marker;
  PetriSnapshot snapshot;
  PetriClearing clearing;
  PetriCompactor compactor;
  PetriBackground background;
  void (*collect_by_plan) (PetriCollector *self, PetriMutator *mutator, PetriRequest request,
                           const char *cause);

  GMutex lock; /* guards what follows, up to the cycle */
  PetriRegions regions;
  PetriRegionSource nursery;   /* for new objects */
  PetriRegionSource target;    /* for copies */
  gsize closed_bytes;          /* used in all other regions */
  guint reserve;               /* free regions that only copies may have */
  _Atomic gsize spare_bytes;   /* in the other free ones, if the heap grows to its maximum */
  _Atomic guint reached_count; /* no later region has been used */
  PetriStack changed;          /* the regions whose tops may have moved since a survey began */

  gsize backed_bytes; /* from the start of the heap */
  BarrierMode mode;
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
  return __atomic_load_n (&self->evacuation.in_cset[ref >> self->regions.ref_shift],
                          __ATOMIC_RELAXED);
}

/* The level: how many bytes new objects may still have. */
static inline gsize
get_available (const Shenandoah *self)
{
  return self->spare_bytes + petri_region_source_get_rest (&self->nursery);
}

/* allocation.c */

gboolean shenandoah_start_allocation (Shenandoah *self, const PetriHost *host, GError **error);
gboolean shenandoah_has_room (Shenandoah *self, gsize size);
void shenandoah_set_reserve (Shenandoah *self, guint regions);
void shenandoah_free_region (Shenandoah *self, guint index);

/* A step of having the system back the regions that will be taken next, so that the program meets
 * no page faults. Returns FALSE if there is nothing to do. */
gboolean shenandoah_back_ahead (Shenandoah *self);

/* A survey notes each region's top beside the program, so that the pause after it need correct only
 * the few that have changed meanwhile, by calling @note again. */
void shenandoah_begin_survey (Shenandoah *self);
void shenandoah_end_survey (Shenandoah *self, void (*note) (Shenandoah *self, guint index));

/* barriers.c */

void shenandoah_init_barriers (Shenandoah *self);

/* In a pause: tells the threads what their barriers must now do. */
void shenandoah_arm_barriers (Shenandoah *self, BarrierMode mode);

/* cycle.c */

void shenandoah_init_cycle (Shenandoah *self);

/* From a running Java thread. */
void shenandoah_request_cycle (Shenandoah *self, const char *cause);

/* In a pause: finishes the present cycle, or runs a whole one if there is none. */
void shenandoah_finish_cycle (Shenandoah *self, PetriPause *pause);

/* In a pause: leaves no cycle, no mark and no old copy, as cheaply as it can. */
void shenandoah_abandon_cycle (Shenandoah *self, PetriPause *pause);

/* The phases. A step returns whether its phase is done, or in a phase that goes through the
 * regions, its present region. What returns a Phase ends one, and names the next. */

/* marking.c */

gboolean shenandoah_prepare_region (Shenandoah *self, Cursor *cursor);
Phase shenandoah_init_mark (Shenandoah *self, PetriPause *pause);
gboolean shenandoah_mark_stacks (Shenandoah *self);
gboolean shenandoah_mark_tables (Shenandoah *self);
Phase shenandoah_resume_marking (Shenandoah *self);
gboolean shenandoah_mark_some (Shenandoah *self);
Phase shenandoah_review_marking (Shenandoah *self);
Phase shenandoah_final_mark (Shenandoah *self, PetriPause *pause);

/* reclaiming.c */

Phase shenandoah_begin_selecting (Shenandoah *self);
gboolean shenandoah_take_census (Shenandoah *self, Cursor *cursor);
Phase shenandoah_finish_selecting (Shenandoah *self);
Phase shenandoah_final_roots (Shenandoah *self, PetriPause *pause);
Phase shenandoah_init_evacuation (Shenandoah *self, PetriPause *pause);
gboolean shenandoah_reclaim_region (Shenandoah *self, Cursor *cursor);
Phase shenandoah_finish_reclaiming (Shenandoah *self);
Phase shenandoah_final_update (Shenandoah *self, PetriPause *pause);
gboolean shenandoah_clean_region (Shenandoah *self, Cursor *cursor);

/* evacuation.c */

/* Where the object lives from now on that @ref names in the collection set. */
PetriRef shenandoah_evacuate (Shenandoah *self, PetriRef ref);

/* The same for any reference, with no copying: the object may still be waiting for that. */
PetriRef shenandoah_resolve (const Shenandoah *self, PetriRef ref);

/* Fills @refs with the marked objects that start in @stride, and returns how many. */
guint shenandoah_list_marked (const Shenandoah *self, PetriRange stride, PetriRef *refs);

gboolean shenandoah_evacuate_some (Shenandoah *self, Cursor *cursor);

/* Once nothing names an old copy: makes an ordinary region of one that could not be emptied. */
void shenandoah_unpin (Shenandoah *self, PetriRange marked);

/* updating.c */

void shenandoah_update_slots (Shenandoah *self, PetriRef *slots, gsize count);
gboolean shenandoah_update_some (Shenandoah *self, Cursor *cursor);

/* roots.c */

void shenandoah_before_root_store (PetriCollector *collector, PetriMutator *mutator, PetriRef *slot,
                                   PetriRoots roots);
gboolean shenandoah_list_roots (Shenandoah *self);

/* In a pause: updates the roots that are read with no barrier, and defers the stacks. */
void shenandoah_update_bare_roots (Shenandoah *self);
gboolean shenandoah_update_tables (Shenandoah *self);

/* policy.c */

void shenandoah_init_policy (Shenandoah *self);

/* Before a thread allocates @size bytes: may ask for a cycle, or hold the thread back. */
void shenandoah_pace (Shenandoah *self, PetriMutator *mutator, gsize size);

/* Between cycles: returns whether the next should begin, and otherwise sets when to look again. */
gboolean shenandoah_watch (Shenandoah *self);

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

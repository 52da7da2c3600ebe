/* What the parts of LXR share. The overview is in lxr.c. */
#pragma once

#include <petri/toolkit/average.h>
#include <petri/toolkit/background.h>
#include <petri/toolkit/blocks.h>
#include <petri/toolkit/compactor.h>
#include <petri/toolkit/plan.h>
#include <petri/toolkit/snapshot.h>
#include <stdatomic.h>

/* The nursery is never opened with less room than this. */
#define SMALLEST_NURSERY (64 * PETRI_KB)

/* A count that reaches its maximum is stuck there: only a trace can free that object. */
#define COUNT_BITS 4
#define STUCK ((1u << COUNT_BITS) - 1)
#define COUNTS_PER_WORD (64 / COUNT_BITS)
#define LOWEST_COUNT_BITS (G_MAXUINT64 / STUCK)

/* In an increment: makes the count stick. */
#define PIN ((guint64) STUCK << 32)

/* What a pause hands to the collector's thread: all that has changed since the pause before. */
typedef struct
{
  PetriStack increments; /* references */
  PetriStack decrements;
  PetriStack slots;    /* that the barrier logged */
  PetriStack promoted; /* ranges that new old objects fill, as pairs of start and end */
  PetriStack closed;   /* blocks that get no more of them */
  gsize skipped_bytes; /* in lines that those blocks still have free */
  gsize log_time;      /* what the slots will cost a pause, at a guess, in nanoseconds */
  gboolean starts_trace;
} Batch;

typedef enum
{
  BLOCK_ABSENT, /* beyond the heap's present size */
  BLOCK_FREE,
  BLOCK_VACATED, /* free, and kept for huge objects, since it held one */
  BLOCK_HUGE,    /* its free lines lie between objects longer than a block */
  BLOCK_LARGE,   /* between other objects that are too large to evacuate */
  BLOCK_SPARSE,  /* between small ones, and are at least half of it */
  BLOCK_DENSE,   /* are fewer */
  BLOCK_FULL,
  BLOCK_OPEN, /* is being filled, or has objects that are not counted yet */
  BLOCK_EVACUATING,
  BLOCK_STATE_COUNT,
} BlockState;

/* A bit for each line of a block. */
typedef unsigned __int128 Lines;

typedef struct
{
  Lines free_lines;    /* at the last sweep; under the lock */
  guint8 longest_hole; /* in lines; likewise */
  guint8 use;          /* BLOCK_HUGE or BLOCK_LARGE, if last opened for such objects, or 0 */

  /* The rest is the collector's thread's. */
  guint8 is_dirty;    /* a sweep might find more free lines */
  guint8 is_refilled; /* since the trace began */
  guint8 group;       /* in which it is evacuated, or 0 */
  PetriRef entering;  /* the object that reaches into it from an earlier block */
  guint32 live_bytes; /* by the last trace */
} Block;

/* Where objects of some size go next. */
typedef struct
{
  PetriRange room;
  char *unrecorded; /* the objects from here to the room are in no batch yet */
  Block *block;     /* open, or NULL */
  Lines lines;      /* its further holes */
} Cursor;

typedef struct
{
  char *start;
  gsize block_count; /* that are reserved */
  Block *blocks;
  PetriMetadata counts;

  /* Under the lock. */
  guint8 *states;                    /* by block */
  gsize totals[BLOCK_STATE_COUNT];   /* of blocks */
  gsize searched[BLOCK_STATE_COUNT]; /* where the next search begins */
  gsize untouched;                   /* blocks from here on are zero */
  Cursor small, medium, large, huge;
  _Atomic gsize capacity;   /* blocks from here on are absent */
  _Atomic gsize high_water; /* and from here on, at least free */
  _Atomic gsize available;  /* bytes in free lines, outside open blocks */
  _Atomic gsize free_bytes; /* of those, in free blocks */
  _Atomic gsize taken;      /* bytes, ever */
  _Atomic gsize long_bytes; /* ever, of objects that few holes can take */

  _Atomic double long_share; /* of what was taken lately; the collector's thread sets it */
} OldSpace;

typedef struct
{
  PetriRangeSource source;
  PetriRange extent;
  _Atomic gsize used;
  _Atomic gsize limit;    /* until the next pause; 0 while threads must wait for memory */
  _Atomic gsize capacity; /* its share of the heap */
  gsize touched;          /* its pages are backed this far */
  _Atomic guint openings;
  _Atomic gsize large_bytes; /* allocated outside it since the last pause */
} Nursery;

/* The collector's thread owns this, and the counts. */
typedef struct
{
  PetriStack dying;    /* objects whose last reference has gone; they still count as 1 */
  PetriStack children; /* of those being released */
  gsize unswept_bytes; /* released, or left over in closed blocks, since the last sweep */
  gsize unswept_large_bytes;
  gsize next_swept; /* the block that a sweep has got to */
  gboolean is_sweeping;
  gsize backed; /* blocks before this have their pages */
  PetriCounter *released_bytes;
  PetriCounter *logged_slots;
} Counting;

typedef enum
{
  PHASE_IDLE,
  PHASE_PREPARING,
  PHASE_MARKING,
  PHASE_SWEEPING,
  PHASE_REMEMBERING,
  PHASE_EVACUATING,
} Phase;

typedef struct
{
  const char *_Atomic cause;     /* of the next cycle, once one is wanted */
  _Atomic gboolean awaits_pause; /* only a pause can take the phase further */
  PetriStack roots;              /* of the snapshot */
  PetriStack classes;

  /* The rest is the collector's thread's. */
  Phase phase;
  gsize block; /* where the phase has got to */
  gsize block_count;
  guint final_marks; /* so far */
  PetriPrecleaning precleaning;
  gsize live_bytes;
} Cycle;

#define MOST_GROUPS 255

typedef struct
{
  PetriStack blocks;
  PetriStack slots; /* the remembered set */
} Group;

typedef struct
{
  Group groups[MOST_GROUPS + 1]; /* from 1 */
  guint group_count;
  guint next_group;
} Evacuation;

typedef struct
{
  gint64 pause_goal;
  gsize chosen_young; /* heap.young, or 0 */
  gboolean always_defragments;

  /* Pauses keep these. */
  PetriAverage root_time;
  PetriAverage byte_time; /* the rest of a pause, for each byte of nursery */
  _Atomic gsize wanted_nursery;
  _Atomic gsize least_nursery; /* with less available, threads wait */
  _Atomic gsize promoted_bytes;

  /* The collector's thread keeps these. */
  gsize highest_level;      /* of reclaimable memory, since the last cycle */
  PetriAverage consumption; /* of old space during a trace */
  gsize first_taken;        /* as the last cycle began */
  gsize last_taken;         /* and as it ended */
  gsize first_level;
  gsize sampled_taken; /* when the old space's long_share was last set */
  gsize sampled_long_bytes;
  gsize marked_bytes;
  gsize expected_marked_bytes;
  _Atomic gsize floor; /* threads are paced while less is usable */
} Policy;

typedef struct
{
  PetriPlan plan;
  PetriRange extent; /* the old space, and then the nursery */
  PetriGang *gang;
  PetriMarker marker;
  PetriSnapshot snapshot;
  PetriCompactor compactor;
  PetriMetadata log_bits;
  PetriStack unvisited; /* slots, in a pause */
  PetriStack roots;     /* the threads' slots in a pause, and afterwards what they held */
  PetriStack pinned;    /* slots, in a pause */
  PetriDiscovered discovered;

  GMutex lock;   /* guards the batches, and the old space where it says so */
  Batch *batch;  /* being filled */
  GQueue queued; /* of Batch, oldest first */
  GQueue spare;
  _Atomic gsize backlog; /* entries in the queued batches */
  _Atomic gboolean is_log_full;
  _Atomic gboolean is_exhausted; /* only a full collection can help */

  PetriBackground background;
  _Atomic gboolean is_dozing; /* the thread no longer looks for batches by itself */
  _Atomic guint demands;      /* by threads that are waiting for memory */
  guint32 answered;           /* the last of them for which all has been tried */
  gint64 last_work_time;
  const char *pause_cause;

  Nursery nursery;
  OldSpace old;
  Counting counting;
  Cycle cycle;
  Evacuation evacuation;
  Policy policy;
} Lxr;

static inline gboolean
is_in_nursery (const Lxr *self, PetriRef ref)
{
  return ref >= petri_address_get_ref (self->nursery.extent.start);
}

static inline gsize
get_block_index (const OldSpace *self, gconstpointer address)
{
  return (gsize) ((const char *) address - self->start) / PETRI_BLOCK_SIZE;
}

/* Of the blocks from @first up to @end. */
static inline PetriRange
get_block_range (const OldSpace *self, gsize first, gsize end)
{
  return (PetriRange){ self->start + first * PETRI_BLOCK_SIZE,
                       self->start + end * PETRI_BLOCK_SIZE };
}

static inline BlockState
get_block_state (const OldSpace *self, gsize index)
{
  return __atomic_load_n (&self->states[index], __ATOMIC_RELAXED);
}

static inline gboolean
is_free (BlockState state)
{
  return state == BLOCK_FREE || state == BLOCK_VACATED;
}

static inline gboolean
has_holes (BlockState state)
{
  return state >= BLOCK_HUGE && state <= BLOCK_DENSE;
}

static inline gsize
count_line_bytes (Lines lines)
{
  return (gsize) (__builtin_popcountll ((guint64) lines)
                  + __builtin_popcountll ((guint64) (lines >> 64)))
         * PETRI_LINE_SIZE;
}

/* One thread owns the counts, so these need none of PetriMetadata's atomic operations. */
static inline guint64 *
get_count_word (const OldSpace *self, PetriRef ref)
{
  return (guint64 *) self->counts.bytes + ref / COUNTS_PER_WORD;
}

static inline guint
get_count (const OldSpace *self, PetriRef ref)
{
  return (guint) (*get_count_word (self, ref) >> ref % COUNTS_PER_WORD * COUNT_BITS) & STUCK;
}

/* The sum must lie between 0 and STUCK. */
static inline void
add_to_count (const OldSpace *self, PetriRef ref, gint amount)
{
  *get_count_word (self, ref) += (guint64) (gint64) amount << ref % COUNTS_PER_WORD * COUNT_BITS;
}

/* @entry is a reference, perhaps with PIN. */
static inline void
increment (const OldSpace *self, guint64 entry)
{
  guint headroom = STUCK - get_count (self, (PetriRef) entry);

  add_to_count (self, (PetriRef) entry, (gint) MIN (1 + (guint) (entry >> 32), headroom));
}

/* The lowest bit of each count of @word that is not zero. */
static inline guint64
find_counted (guint64 word)
{
  word |= word >> 2;
  return (word | word >> 1) & LOWEST_COUNT_BITS;
}

static inline void
reset_stack (PetriStack *stack)
{
  stack->top = stack->base;
}

/* allocation.c */

gboolean lxr_start_allocation (Lxr *self, GError **error);

/* In a pause that has emptied the nursery: opens it, unless threads should wait first. */
void lxr_reset_nursery (Lxr *self, gsize needed);

/* Reports the time since @start as a stall, if it was long. @mutator may be NULL. */
void lxr_report_delay (const Lxr *self, PetriMutator *mutator, const char *cause, gint64 start);

/* After a full collection. */
gboolean lxr_has_room (const Lxr *self, gsize needed);

/* background.c */

void lxr_init_background (Lxr *self);

/* From a running Java thread, or at the end of a pause: there is work for the thread. */
void lxr_rouse (Lxr *self);

/* In a pause: takes over what the collector's thread owns, until lxr_rouse (). */
void lxr_take_over (Lxr *self);

/* barrier.c */

void lxr_init_barriers (Lxr *self);

/* In a pause: moves the threads' logs into the batch, and lets the barrier log those slots again.
 */
void lxr_gather_logs (Lxr *self);

/* counting.c */

/* At the end of a pause: queues the batch, and starts the next. */
void lxr_publish_batch (Lxr *self);

/* Applies the oldest queued batch. Returns FALSE if there was none. */
gboolean lxr_count_batch (Lxr *self);

/* A step of releasing dying objects. Returns FALSE if there was none. */
gboolean lxr_release_some (Lxr *self);

/* Forgets every batch, and every dying object. */
void lxr_drop_batches (Lxr *self);
void lxr_clear_batches (Lxr *self);

/* Calls @func on each object with a count that starts in the block. */
void lxr_walk_block (const OldSpace *self, gsize index, PetriObjectFunc func, gpointer data);

/* cycle.c */

void lxr_request_cycle (Lxr *self, const char *cause);

/* In a pause, once the nursery is empty and before the batch is published: begins the cycle that
 * was requested, unless one is running. */
void lxr_try_to_start_cycle (Lxr *self, PetriPause *pause);

void lxr_enter_phase (Lxr *self, Phase phase);

/* A step of the present phase. Returns FALSE if there is none, or only a pause can help. */
gboolean lxr_step_cycle (Lxr *self);

/* In a pause, after the batch is published: does what the cycle has been waiting for. */
void lxr_advance_cycle (Lxr *self, PetriPause *pause);

void lxr_abandon_cycle (Lxr *self);

/* evacuation.c */

/* After a trace's sweep. Returns FALSE if no block is worth evacuating. */
gboolean lxr_choose_groups (Lxr *self);

/* Add to the remembered sets what refers into a group. */
void lxr_remember_block (Lxr *self, gsize index);
void lxr_remember_batch (Lxr *self, const Batch *batch);

/* In a pause, with every batch counted. Returns whether any group is left. */
gboolean lxr_evacuate_group (Lxr *self, PetriPause *pause);

void lxr_drop_groups (Lxr *self);

/* full.c */

void lxr_collect_full (Lxr *self, PetriCollection *collection);

/* inspection.c */

void lxr_init_inspection (Lxr *self);

/* lxr.c */

/* With the world stopped: any kind of collection. */
gboolean lxr_collect (PetriPlan *plan, PetriCollection *collection);

/* old-space.c */

void lxr_init_old_space (OldSpace *self, PetriRange extent);
void lxr_clear_old_space (OldSpace *self);

/* What is available, less what new objects of the recent sizes could not have. */
gsize lxr_get_usable_bytes (const OldSpace *self);

/* These need the lock. A block offers its free lines, unless it is open or to be evacuated. */
gsize lxr_get_offered_bytes (const OldSpace *self, gsize index);
void lxr_set_block_state (OldSpace *self, gsize index, BlockState state);
void lxr_set_free_lines (OldSpace *self, gsize index, Lines lines);
void lxr_set_old_capacity (OldSpace *self, gsize capacity);

/* Room for an object that is too large for a hole, or NULL. It needs the lock too. */
gpointer lxr_take_run (Lxr *self, gsize size);

/* In a pause: room for a survivor. It never fails, but may take the heap beyond its size. */
gpointer lxr_make_room (Lxr *self, gsize size);

/* In a pause: tells the batch of all the room that has been filled. */
void lxr_record_promotions (Lxr *self);

/* policy.c */

void lxr_init_policy (Lxr *self, const PetriHost *host);

/* The most that the nursery can ever have. */
gsize lxr_get_largest_nursery (const Lxr *self);

/* While nothing else runs: divides a heap of @size bytes between the empty nursery and the old
 * space, which should get at least @old_bytes. */
void lxr_resize (Lxr *self, gsize size, gsize old_bytes);

/* Makes the heap larger, by at least @needed if it can. Returns whether it has grown at all. */
gboolean lxr_grow (Lxr *self, gsize needed);

gsize lxr_get_heap_size (const Lxr *self);

/* What a pause may spend on copying, in nanoseconds. */
double lxr_get_copying_time (const Lxr *self);

/* Sizes the next nursery, from a pause that emptied @used bytes of this one. */
void lxr_learn_from_pause (Lxr *self, gsize used, gint64 root_time, gint64 other_time);

/* On the collector's thread. */
gboolean lxr_is_sweep_due (const Lxr *self);
void lxr_consider_cycle (Lxr *self);
void lxr_begin_pacing (Lxr *self);
void lxr_count_marking (Lxr *self, gsize bytes);
void lxr_learn_from_trace (Lxr *self);

/* sweep.c */

/* Tells the later blocks that @object reaches into of it, or that it has died. */
void lxr_note_extent (OldSpace *self, const PetriObject *object, gsize size, gboolean is_alive);

/* Finds the block's free lines, and offers them. */
void lxr_sweep_block (Lxr *self, gsize index);

/* A step of a sweep over the dirty blocks, which begins if none is running. */
void lxr_sweep_some (Lxr *self);

/* young.c */

/* In a pause: empties the nursery, and fills the batch. */
void lxr_collect_young (Lxr *self, PetriPause *pause);

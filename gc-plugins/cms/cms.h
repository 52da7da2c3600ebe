/* What the parts of CMS share. The overview is in cms.c. */
#pragma once

#include <petri/toolkit/background.h>
#include <petri/toolkit/generational.h>
#include <petri/toolkit/holes.h>

/* The old generation's free memory: the holes that sweeping finds, and the room above the top. */
typedef struct
{
  PetriBufferSource buffers; /* for promotion */
  PetriRangeSource source;   /* for the allocator */
  PetriGenerational *heap;
  GMutex lock; /* guards the holes, between the sweeper and threads that allocate */
  PetriHoles holes;

  PetriRange unswept;
  char *open_hole;             /* the start of a gap that runs on into what is unswept, or NULL */
  _Atomic gsize unfound_bytes; /* were in holes before the sweep, and have yet to be found again */

  /* If cms.old-allocator names one, it places every object. */
  PetriAllocator *allocator;
  GMutex allocator_lock;
  PetriMutator stand_in;
} PetriFreeSpace;

typedef enum
{
  PETRI_CMS_IDLE,
  PETRI_CMS_AWAITING_INITIAL_MARK,
  PETRI_CMS_MARKING,
  PETRI_CMS_PRECLEANING,
  PETRI_CMS_AWAITING_REMARK,
  PETRI_CMS_SWEEPING,
} PetriCmsPhase;

typedef struct
{
  PetriGenerational heap;
  PetriFreeSpace free_space;
  PetriBackground background;
  PetriCmsPhase phase;
  PetriPause pause;      /* the record of an initial mark or a remark */
  gboolean is_requested; /* the present collection was asked for, and not forced by a full heap */
  gboolean is_cycle_requested; /* by the VM, and not yet started */
  gsize initiating_occupancy;  /* a percentage */
  gboolean has_fixed_occupancy;

  /* Young collections clean the cards, so while marking runs they note them here first. */
  PetriCardTable modified;
  PetriCardScan rescan;
  PetriRange unscanned_survivors;
  gint64 remark_deadline;

  guint young_collections;   /* in the present cycle */
  PetriAverage cycle_length; /* in young collections */
  gboolean has_swept;        /* since the heap was last sized */
} PetriCms;

/* free-space.c */

gboolean petri_free_space_init (PetriFreeSpace *self, PetriGenerational *heap, GError **error);
void petri_free_space_clear (PetriFreeSpace *self);

/* Returns @size zeroed bytes, or NULL. Any thread may call. */
gpointer petri_free_space_allocate (PetriFreeSpace *self, gsize size);
gsize petri_free_space_get_used (const PetriFreeSpace *self);

/* In a pause: forgets every hole, and any sweep under way. */
void petri_free_space_reset (PetriFreeSpace *self);

/* In a pause, once marking is complete. */
void petri_free_space_start_sweep (PetriFreeSpace *self);

/* Returns whether any is left. */
gboolean petri_free_space_sweep_some (PetriFreeSpace *self);

/* cycle.c */

void petri_cms_init_cycle (PetriCms *self);
void petri_cms_enter_phase (PetriCms *self, PetriCmsPhase phase);

/* In a pause that has just emptied eden. */
void petri_cms_mark_initially (PetriCms *self);
void petri_cms_remark (PetriCms *self);
void petri_cms_note_young_collection (PetriCms *self);

/* In any pause. */
void petri_cms_finish_sweep (PetriCms *self);
void petri_cms_abandon_cycle (PetriCms *self);

/* cms.c */

/* Whether the old generation has room for what @count young collections will probably promote. */
gboolean petri_cms_has_room_for (PetriCms *self, double count);

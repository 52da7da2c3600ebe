/* The heap as equal regions that change role, and the side tables that describe them.
 * Without generations, every region of small objects is old. One thread calls at a time. */
#pragma once

#include <petri/toolkit/cards.h>
#include <petri/toolkit/compactor.h>

typedef enum
{
  PETRI_REGION_FREE,
  PETRI_REGION_EDEN,
  PETRI_REGION_SURVIVOR,
  PETRI_REGION_OLD,
  PETRI_REGION_YOUNG_HUMONGOUS, /* the first region of one object that never moves */
  PETRI_REGION_OLD_HUMONGOUS,
  PETRI_REGION_CONTINUED, /* the rest of it */
  PETRI_REGION_ROLE_COUNT,
} PetriRegionRole;

typedef struct
{
  char *start;
  char *top;                    /* of its objects; past its own end for a humongous one */
  _Atomic PetriRegionRole role; /* threads take regions while the collector's looks through them */
  gboolean is_touched;          /* not known to be all zero */
  gboolean is_backed;           /* its pages have been asked for ahead of their use */
  guint age;                    /* of a young humongous object */
  gsize dead_bytes;             /* as of the last marking */
} PetriRegion;

/* The collection set (cset) is the regions that a pause empties. A mask names parts of one: the
 * young regions, and groups of old ones that mixed collections will take. References into a region
 * that has a bit must be found without tracing the whole heap. */
typedef guint16 PetriCsetMask;
#define PETRI_GROUP_COUNT 15
#define PETRI_CSET_YOUNG ((PetriCsetMask) (1 << PETRI_GROUP_COUNT))

typedef struct
{
  PetriRange extent;
  gsize region_size;
  guint ref_shift;         /* from a reference to an index of the tables by region */
  guint count;             /* falls, in a pause, if the system refuses memory */
  _Atomic guint committed; /* the first so many may be used; never below the capacity */
  guint capacity;          /* how many may be in use before the heap has to grow */
  guint counts[PETRI_REGION_ROLE_COUNT];
  PetriRegion *all;
  guint lowest_free; /* no free region lies outside these two */
  guint highest_free;

  PetriCsetMask *cset_masks; /* by region */

  /* Only after petri_regions_add_remembered_sets (). */
  PetriCardTable cards;
  PetriCsetMask *remembered; /* by card: the groups that it may refer to */
  PetriBitmap starts;        /* of the objects in old and survivor regions */
} PetriRegions;

/* The plugin @collector must declare the setting COLLECTOR.region-size. */
gboolean petri_regions_init (PetriRegions *self, const PetriHost *host, const char *collector,
                             GError **error);
void petri_regions_add_remembered_sets (PetriRegions *self);
void petri_regions_clear (PetriRegions *self);

/* A zeroed table with an entry for every possible reference's region. */
gpointer petri_regions_new_table (const PetriRegions *self, gsize entry_size);

/* These return NULL when there is no such room. They leave the capacity to their caller. */
PetriRegion *petri_regions_take (PetriRegions *self, PetriRegionRole role);
PetriRegion *petri_regions_find_run (PetriRegions *self, gsize size);
void petri_regions_take_run (PetriRegions *self, PetriRegion *first, gsize size);

/* Zeroes a run that has been taken. Other threads may use @self meanwhile. */
void petri_regions_zero_run (const PetriRegions *self, const PetriRegion *first);

/* Has the system back the @count regions that would be taken for @role after the next @skipped. */
void petri_regions_back (PetriRegions *self, PetriRegionRole role, guint skipped, guint count);

void petri_regions_set_role (PetriRegions *self, PetriRegion *region, PetriRegionRole role);

/* Frees @region, with its continuation. */
void petri_regions_free (PetriRegions *self, PetriRegion *region);

/* If the system refuses the memory, the heap's largest size falls to what it gave. */
void petri_regions_set_capacity (PetriRegions *self, guint capacity);

/* Ends a full collection whose marking is done: slides what is alive into the lowest regions,
 * around the humongous objects. All is old afterwards. Returns the region filled last, or NULL. */
PetriRegion *petri_regions_compact (PetriRegions *self, PetriCompactor *compactor);

/* A collector's map (). @kinds has the names for each role; PETRI_COMMON_AREAS gives some. */
void petri_regions_map (const PetriRegions *self, const PetriArea *kinds, PetriAreaFunc func,
                        gpointer data);

#define PETRI_COMMON_AREAS                                                        \
  [PETRI_REGION_FREE] = { "free", .role = PETRI_AREA_FREE },                      \
  [PETRI_REGION_YOUNG_HUMONGOUS] = { "humongous", .role = PETRI_AREA_HUMONGOUS }, \
  [PETRI_REGION_OLD_HUMONGOUS] = { "humongous", .role = PETRI_AREA_HUMONGOUS },   \
  [PETRI_REGION_CONTINUED] = { "humongous", "continued", PETRI_AREA_HUMONGOUS }

static inline guint
petri_regions_count_used (const PetriRegions *self)
{
  return self->count - self->counts[PETRI_REGION_FREE];
}

static inline guint
petri_regions_count_needed (const PetriRegions *self, gsize size)
{
  return (guint) MIN ((size + self->region_size - 1) / self->region_size, G_MAXINT);
}

static inline gboolean
petri_regions_is_humongous (const PetriRegions *self, gsize size)
{
  return size >= self->region_size / 2;
}

static inline gsize
petri_regions_get_index (const PetriRegions *self, gconstpointer address)
{
  return petri_address_get_ref (address) >> self->ref_shift;
}

static inline PetriRegion *
petri_regions_find (const PetriRegions *self, gconstpointer address)
{
  return self->all + petri_regions_get_index (self, address)
         - petri_regions_get_index (self, self->extent.start);
}

static inline PetriCsetMask *
petri_regions_get_cset_mask (const PetriRegions *self, const PetriRegion *region)
{
  return &self->cset_masks[petri_regions_get_index (self, region->start)];
}

static inline PetriCsetMask *
petri_regions_get_remembered (const PetriRegions *self, gconstpointer address)
{
  return &self->remembered[(guintptr) address >> PETRI_CARD_SHIFT];
}

static inline PetriRange
petri_region_get_objects (const PetriRegion *self)
{
  return (PetriRange){ self->start, self->top };
}

static inline gsize
petri_region_get_used (const PetriRegion *self)
{
  return (gsize) (__atomic_load_n (&self->top, __ATOMIC_RELAXED) - self->start);
}

static inline gsize
petri_region_get_live (const PetriRegion *self)
{
  return petri_region_get_used (self) - self->dead_bytes;
}

static inline gboolean
petri_region_is_old (const PetriRegion *self)
{
  return self->role == PETRI_REGION_OLD || self->role == PETRI_REGION_OLD_HUMONGOUS;
}

static inline gboolean
petri_region_is_young (const PetriRegion *self)
{
  return self->role == PETRI_REGION_EDEN || self->role == PETRI_REGION_SURVIVOR
         || self->role == PETRI_REGION_YOUNG_HUMONGOUS;
}

static inline gboolean
petri_region_is_humongous (const PetriRegion *self)
{
  return self->role == PETRI_REGION_YOUNG_HUMONGOUS || self->role == PETRI_REGION_OLD_HUMONGOUS;
}

static inline gboolean
petri_region_is_primitive_array (const PetriRegion *self, const PetriShapeTable *table)
{
  if (!petri_region_is_humongous (self))
    return FALSE;

  PetriShape shape = table->shapes[petri_object_get_class_id ((const PetriObject *) self->start)];
  return shape.element_size != 0 && shape.flags == 0;
}

#define PETRI_FOREACH_REGION(region, regions)                                                \
  for (PetriRegion *region = (regions)->all; region < (regions)->all + (regions)->committed; \
       region++)

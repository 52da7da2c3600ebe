/* The map of the whole heap, from the collector interface alone: its areas, each cut into equal
 * cells that say how full they are. Use it with the world stopped, and link with "heap-map". */
#pragma once

#include <petri/heap.h>

/* Bytes. */
typedef struct
{
  guint64 used;
  guint64 live;     /* of those, as far as petri_heap_map_add_live () has been told */
  guint64 buffered; /* of the others, held in a thread's allocation buffer */
} PetriCell;

typedef struct
{
  PetriArea area; /* its start is NULL if its objects are scattered, and its cells then a gauge */
  guint64 cell_size;
  guint cell_count;
  PetriCell *cells;
} PetriMappedArea;

typedef struct
{
  guint space_cells;  /* for each area that is no region */
  guint region_cells; /* shared among the regions; each gets at least one */
  guint max_regions;  /* past this, an area stands for several neighbours */
} PetriMapDetail;

typedef struct
{
  GArray *areas;          /* of PetriMappedArea, in the collector's order */
  GPtrArray *by_address;  /* those that have a start */
  guint regions_per_area; /* 1 unless there are too many */
  guint region_limit;     /* how many areas of regions the heap may grow to */
} PetriHeapMap;

/* If it must walk the heap to find the holes, it retires the threads' buffers. */
PetriHeapMap *petri_heap_map_new (PetriMapDetail detail);
void petri_heap_map_free (PetriHeapMap *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PetriHeapMap, petri_heap_map_free)

/* The area that has @address, or NULL. */
PetriMappedArea *petri_heap_map_find (const PetriHeapMap *self, gconstpointer address);

void petri_heap_map_add_live (PetriHeapMap *self, const PetriObject *object);

/* The PetriAreas as the collector gives them, or as they follow from its other answers. */
GArray *petri_heap_list_areas (void);

/* "#rrggbb": one colour for each role, in every picture. */
const char *petri_area_role_get_colour (PetriAreaRole role);

/* The generational policy: where objects are born, when a young collection will do, and how the
 * heap grows. It joins a young generation to an old one that full collections compact. */
#pragma once

#include <petri/toolkit/average.h>
#include <petri/toolkit/compactor.h>
#include <petri/toolkit/plan.h>
#include <petri/toolkit/young.h>

enum
{
  PETRI_GENERATIONAL_EDEN,
  PETRI_GENERATIONAL_SURVIVOR,
  PETRI_GENERATIONAL_OLD,
  PETRI_GENERATIONAL_SPACES,
};

typedef struct PetriGenerational PetriGenerational;

/* An old generation that reuses the holes between its objects, where the default only bumps a
 * pointer. Its holes must have no bits among the starts. */
typedef struct
{
  /* Runs once the rest of the heap is ready. Returns where promotion gets its buffers, or NULL.
   * clear () follows in either case. */
  PetriBufferSource *(*init) (PetriGenerational *heap, GError **error);
  void (*clear) (PetriGenerational *heap);

  /* Returns @size zeroed bytes, or NULL. Any thread may call. */
  gpointer (*allocate) (PetriGenerational *heap, PetriMutator *mutator, gsize size);
  gsize (*get_used) (PetriGenerational *heap);
} PetriOldGeneration;

typedef struct
{
  const char *title;
  const char *young_bean;
  const char *full_bean;
  const char *pool_names[PETRI_GENERATIONAL_SPACES];
  gboolean has_parallel_young;
  gboolean has_parallel_full;

  /* Leaves room for petri_generational_size_young () to enlarge the survivor spaces. */
  gboolean has_flexible_survivors;

  /* Commits memory as the spaces grow. Then nothing may be written past a space's top, in the heap
   * or in a side table, but through the space. */
  gboolean commits_on_demand;

  /* The rest may be NULL. */
  const PetriLogStyle *log_style;
  const PetriOldGeneration *old_generation;

  /* The plan's collect (), for a collector that wraps petri_generational_collect (). */
  gboolean (*collect) (PetriPlan *plan, PetriCollection *collection);

  /* Called around each collection, whose kind is that of its pause. */
  void (*before_collection) (PetriGenerational *self, PetriCollection *collection);
  void (*after_collection) (PetriGenerational *self, PetriCollection *collection);

  /* For a concurrent collector: see PetriCollector. */
  void (*start_cycle) (PetriCollector *collector, PetriMutator *mutator, const char *cause);
} PetriGenerationalOptions;

/* A collector's own structure starts with this. */
struct PetriGenerational
{
  PetriPlan plan;
  PetriGenerationalOptions options;
  PetriGang *gang;      /* for young collections */
  PetriGang *full_gang; /* the same, or one of one */
  PetriYoung young;
  PetriSpace old; /* its limit is its end; .old_capacity says when it counts as full */
  PetriMarker marker;
  PetriCompactor compactor;

  gsize old_capacity;
  gsize initial_young_size;
  gsize maximum_young_size;
  gsize largest_young_object;
  gboolean has_chosen_size; /* the user gave heap.initial-size */
  gboolean is_eden_clogged; /* the last full collection could not empty it */
  PetriAverage promoted;    /* bytes in a young collection */
  PetriAverage survived;    /* bytes that stay young */

  /* What the options chose, or the defaults. */
  gpointer (*allocate_old) (PetriGenerational *self, PetriMutator *mutator, gsize size);
  gsize (*get_old_used) (PetriGenerational *self);
  void (*before_collection) (PetriGenerational *self, PetriCollection *collection);
  void (*after_collection) (PetriGenerational *self, PetriCollection *collection);
};

/* Makes a collector of @size zeroed bytes that starts with a PetriGenerational. */
PetriGenerational *petri_generational_new (gsize size, const PetriHost *host,
                                           const PetriGenerationalOptions *options, GError **error);

/* In a pause that has emptied eden: sizes the old generation for @live bytes and @needed more. The
 * young generation keeps its proportion to the old. */
void petri_generational_resize (PetriGenerational *self, gsize live, gsize needed);

/* Gives the young generation @size bytes, of which each survivor space gets @survivor_size. */
void petri_generational_size_young (PetriGenerational *self, gsize size, gsize survivor_size);

/* What heap.survivor-ratio gives each survivor space of a young generation of @young_size. */
gsize petri_generational_get_survivor_size (const PetriGenerational *self, gsize young_size);

static inline gsize
petri_generational_get_young_size (const PetriGenerational *self)
{
  return petri_space_get_capacity (&self->young.eden)
         + 2 * petri_space_get_capacity (self->young.to);
}

/* The plan's collect (), for collectors that wrap it. */
gboolean petri_generational_collect (PetriPlan *plan, PetriCollection *collection);

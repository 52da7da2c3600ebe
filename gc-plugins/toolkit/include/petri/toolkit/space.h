/* A contiguous space that fills from the bottom up. */
#pragma once

#include <petri/toolkit/memory.h>

/* Where a copier gets room for survivors. One thread calls at a time, in a pause. */
typedef struct PetriBufferSource PetriBufferSource;
struct PetriBufferSource
{
  /* At least @minimum bytes and near @wanted, not zeroed; an empty range when it has none. */
  PetriRange (*take) (PetriBufferSource *self, gsize minimum, gsize wanted);

  /* Returns a buffer that holds objects below @top, and nothing from there on. */
  void (*give_back) (PetriBufferSource *self, PetriRange buffer, char *top);
};

/*   start        top           limit            end
 *     | objects   | free        | room to grow   |      */
typedef struct
{
  PetriRangeSource source;   /* for an allocator: zeroed ranges below the limit */
  PetriBufferSource buffers; /* for a copier */
  char *start;
  char *top;
  char *limit;
  char *end;
  char *untouched; /* all is zero from here, or from the top if that is higher */
  char *backed;    /* pages below have been asked for ahead of their use */
  char *committed; /* what lies below may be written */
} PetriSpace;

void petri_space_init (PetriSpace *self, PetriRange extent, gsize capacity);

/* Starts a space on about @size bytes of heap of its own, all within its limit. */
gboolean petri_space_reserve (PetriSpace *self, const PetriHost *host, gsize size, GError **error);

/* The same with a limit at @capacity, and with memory committed only as the limit rises. */
gboolean petri_space_reserve_growing (PetriSpace *self, const PetriHost *host, gsize size,
                                      gsize capacity, GError **error);

/* Moves the limit, as far as the top, the end and the system allow, and commits what lies below.
 * Pages given up return to the system. */
void petri_space_set_capacity (PetriSpace *self, gsize capacity);

/* Moves the limit to the end, but commits the room gained only as it is taken. */
void petri_space_lift_limit (PetriSpace *self);

/* After that: commits the first @size bytes, or else lowers the limit to what the system gave. */
void petri_space_commit (PetriSpace *self, gsize size);

/* After objects have left or been packed. Only in a pause. */
void petri_space_set_top (PetriSpace *self, char *top);

/* Has the system back the next @size free bytes now, so that a pause need not wait for it. */
void petri_space_back (PetriSpace *self, gsize size);

static inline PetriRange
petri_space_get_extent (const PetriSpace *self)
{
  return (PetriRange){ self->start, self->end };
}

static inline PetriRange
petri_space_get_objects (const PetriSpace *self)
{
  return (PetriRange){ self->start, __atomic_load_n (&self->top, __ATOMIC_RELAXED) };
}

static inline gsize
petri_space_get_used (const PetriSpace *self)
{
  return petri_range_get_size (petri_space_get_objects (self));
}

static inline gsize
petri_space_get_capacity (const PetriSpace *self)
{
  return (gsize) (self->limit - self->start);
}

static inline gsize
petri_space_get_free (const PetriSpace *self)
{
  return petri_space_get_capacity (self) - petri_space_get_used (self);
}

PetriSpaceUsage petri_space_get_usage (const PetriSpace *self, const char *name,
                                       const char *pool_name, PetriSpaceRole role);

static inline PetriArea
petri_space_get_area (const PetriSpace *self, const char *name, const char *note,
                      PetriAreaRole role)
{
  gsize used = petri_space_get_used (self);

  return (PetriArea){ name, note, role, self->start, MAX (used, petri_space_get_capacity (self)),
                      used };
}

/* The capacity for a space that has @live bytes after a full collection and must take @needed
 * more. It stays at @present while that leaves a sensible share free. */
gsize petri_choose_capacity (gsize present, gsize live, gsize needed, gsize initial, gsize maximum);

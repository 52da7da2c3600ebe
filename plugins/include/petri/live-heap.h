/* Looks at the running VM's objects and roots, with the world stopped, and changes nothing. Link
 * with the helper "live-heap".
 *
 * To people and to their tools a class's statics belong to the class. So here the object that holds
 * them is left out, and its class's mirror stands in for it. */
#pragma once

#include <petri/class.h>
#include <petri/engine.h>

/* A set of objects, as a bit for each possible reference. */
typedef struct
{
  guint64 *bits;
  gsize committed;  /* bytes of those */
  gsize first_word; /* those outside this range are zero */
  gsize end_word;
  GHashTable *classes; /* the PetriClass of each mirror, and of each holder of statics */
} PetriObjectSet;

/* What the roots reach, weak references included. */
PetriObjectSet *petri_object_set_new_reachable (void);
PetriObjectSet *petri_object_set_new_strongly_reachable (void);

/* Garbage too. The heap must be walkable. */
PetriObjectSet *petri_object_set_new_all (void);

/* An empty one, for a search of the caller's own. */
PetriObjectSet *petri_object_set_new (void);
void petri_object_set_add (PetriObjectSet *self, PetriRef ref);

void petri_object_set_free (PetriObjectSet *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PetriObjectSet, petri_object_set_free)

static inline gboolean
petri_object_set_contains (const PetriObjectSet *self, PetriRef ref)
{
  return (gboolean) (self->bits[ref / 64] >> (ref % 64) & 1);
}

/* The first member after @ref, or null; start from null. */
static inline PetriRef
petri_object_set_next (const PetriObjectSet *self, PetriRef ref)
{
  gsize word = ref / 64;
  guint64 rest = self->bits[word] & (G_MAXUINT64 - 1) << (ref % 64);

  for (word = MAX (word, self->first_word - (self->first_word > 0)); rest == 0;
       rest = self->bits[word])
    if (++word >= self->end_word)
      return PETRI_NULL;
  return (PetriRef) (word * 64 + __builtin_ctzll (rest));
}

/* The class that @ref is the mirror of, or NULL. */
static inline PetriClass *
petri_object_set_find_class (const PetriObjectSet *self, PetriRef ref)
{
  return g_hash_table_lookup (self->classes, GUINT_TO_POINTER (ref));
}

/* The member that a slot holding @ref means; null if none, as in a stale slot of a dead object. */
static inline PetriRef
petri_object_set_resolve (const PetriObjectSet *self, PetriRef ref)
{
  if (G_LIKELY (ref == PETRI_NULL || petri_object_set_contains (self, ref)))
    return ref;
  ref = petri_collector_resolve (petri_heap.collector, ref);
  if (petri_object_set_contains (self, ref))
    return ref;

  const PetriClass *klass = petri_object_set_find_class (self, ref);
  PetriRef mirror = klass != NULL ? petri_class_get_mirror (klass) : PETRI_NULL;
  return petri_object_set_contains (self, mirror) ? mirror : PETRI_NULL;
}

typedef enum
{
  PETRI_ROOT_FRAME,
  PETRI_ROOT_THREAD, /* the Thread of a stack */
  PETRI_ROOT_CLASS,  /* a class that never unloads */
  PETRI_ROOT_LOADER, /* a loader that never unloads */
  PETRI_ROOT_GLOBAL, /* JNI's, or the VM's own */
  PETRI_ROOT_HANDLE, /* whatever else a thread holds: JNI's local references, locks, classes */
} PetriRootKind;

/* A frame keeps its method's class loaded. */
#define PETRI_LOCAL_CLASS (-2)

typedef struct
{
  PetriRootKind kind;
  PetriRef ref;
  guint thread; /* for a frame or a thread: an index into the stacks */
  guint frame;
  gint local; /* -1 for an operand, or PETRI_LOCAL_CLASS */
} PetriLiveRoot;

typedef struct
{
  PetriRef thread;
  GArray *frames; /* of PetriFrame, newest first; unmounted threads share equal ones */
} PetriLiveStack;

typedef struct
{
  GArray *roots;  /* of PetriLiveRoot; they may name holders of statics */
  GArray *stacks; /* of PetriLiveStack */
} PetriLiveRoots;

PetriLiveRoots *petri_live_roots_new (void);

/* For people: also the stacks of the virtual threads that are unmounted. Those lie in the heap and
 * may become garbage, so only the ones that are strongly reachable are listed. */
PetriLiveRoots *petri_live_roots_new_with_unmounted (void);

void petri_live_roots_free (PetriLiveRoots *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PetriLiveRoots, petri_live_roots_free)

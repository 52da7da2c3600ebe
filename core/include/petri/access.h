/* Each way of touching a reference, with the barriers and the ordering that it needs. This is the
 * only statement of them: the runtime and the interpreter run the functions below, and the
 * compiler's lowering reads the same tables. docs/barriers.md explains them. */
#pragma once

#include <petri/barrier.h>

/* How an access is ordered with others, as VarHandle names it. */
typedef enum
{
  PETRI_ORDER_PLAIN,
  PETRI_ORDER_OPAQUE, /* really happens, each time; orders nothing else */
  PETRI_ORDER_ACQUIRE_RELEASE,
  PETRI_ORDER_VOLATILE,
} PetriOrder;

typedef enum
{
  PETRI_FENCE_NONE,
  PETRI_FENCE_ACQUIRE, /* earlier loads stay before whatever follows */
  PETRI_FENCE_RELEASE, /* whatever came earlier stays before later stores */
  PETRI_FENCE_FULL,
} PetriFence;

static const struct
{
  PetriFence after_load;
  PetriFence before_store;
  PetriFence after_store;
} petri_order_fences[] = {
  [PETRI_ORDER_ACQUIRE_RELEASE] = { PETRI_FENCE_ACQUIRE, PETRI_FENCE_RELEASE },
  [PETRI_ORDER_VOLATILE] = { PETRI_FENCE_ACQUIRE, PETRI_FENCE_RELEASE, PETRI_FENCE_FULL },
};

/* The members of PetriBarriers. */
typedef enum
{
  PETRI_NO_BARRIER,
  PETRI_BEFORE_STORE,
  PETRI_AFTER_STORE,
  PETRI_AFTER_LOAD,
  PETRI_ON_WEAK_READ,
} PetriBarrierPoint;

/* An exchange is a loop of a load and a compare-and-swap. */
typedef enum
{
  PETRI_ACCESS_LOAD,
  PETRI_ACCESS_STORE,
  PETRI_ACCESS_COMPARE_AND_SWAP,
  PETRI_ACCESS_WEAK_READ,    /* of a referent or a weak table; keeps the object alive */
  PETRI_ACCESS_WEAK_COMPARE, /* Reference.refersTo (), which must not */
  PETRI_ACCESS_WEAK_CLEAR,   /* a referent is no part of any snapshot or count */
  PETRI_ACCESS_RANGE_COPY,
  PETRI_ACCESS_CLONE,
  PETRI_ACCESS_ROOT_READ, /* of a bare root, which a pause brings up to date */
} PetriAccessKind;

typedef struct
{
  PetriBarrierPoint on_read; /* for the value that it finds */
  PetriBarrierPoint before_write;
  PetriBarrierPoint after_write;
  PetriOrder order; /* the least that it has */
} PetriAccessRule;

static const PetriAccessRule petri_access_rules[] = {
  [PETRI_ACCESS_LOAD] = { PETRI_AFTER_LOAD },
  [PETRI_ACCESS_STORE] = { PETRI_NO_BARRIER, PETRI_BEFORE_STORE, PETRI_AFTER_STORE },
  [PETRI_ACCESS_COMPARE_AND_SWAP] = { PETRI_AFTER_LOAD, PETRI_BEFORE_STORE, PETRI_AFTER_STORE,
                                      PETRI_ORDER_VOLATILE },
  [PETRI_ACCESS_WEAK_READ] = { PETRI_ON_WEAK_READ, .order = PETRI_ORDER_OPAQUE },
  [PETRI_ACCESS_WEAK_COMPARE] = { PETRI_AFTER_LOAD, .order = PETRI_ORDER_OPAQUE },
  [PETRI_ACCESS_WEAK_CLEAR] = { .order = PETRI_ORDER_OPAQUE },
  [PETRI_ACCESS_RANGE_COPY] = { PETRI_AFTER_LOAD, PETRI_BEFORE_STORE, PETRI_AFTER_STORE },
  [PETRI_ACCESS_CLONE] = { PETRI_AFTER_LOAD, PETRI_BEFORE_STORE, PETRI_AFTER_STORE },
  [PETRI_ACCESS_ROOT_READ] = { PETRI_NO_BARRIER },
};

/* With a constant kind, each of these folds to just the code that it needs. */
#define PETRI_ACCESS_INLINE static inline __attribute__ ((always_inline))

PETRI_ACCESS_INLINE void
petri_fence (PetriFence fence)
{
  if (fence != PETRI_FENCE_NONE)
    __atomic_thread_fence (fence == PETRI_FENCE_ACQUIRE   ? __ATOMIC_ACQUIRE
                           : fence == PETRI_FENCE_RELEASE ? __ATOMIC_RELEASE
                                                          : __ATOMIC_SEQ_CST);
}

/* NULL if the collector has none there. */
PETRI_ACCESS_INLINE const PetriBarrier *
petri_barriers_find (const PetriBarriers *self, PetriBarrierPoint point)
{
  const PetriBarrier *barrier = point == PETRI_BEFORE_STORE  ? &self->before_store
                                : point == PETRI_AFTER_STORE ? &self->after_store
                                : point == PETRI_AFTER_LOAD  ? &self->after_load
                                                             : &self->on_weak_read;

  return point != PETRI_NO_BARRIER && barrier->action != PETRI_ACTION_NONE ? barrier : NULL;
}

PETRI_ACCESS_INLINE void
petri_barriers_run (const PetriBarriers *self, PetriBarrierPoint point, PetriAccess *access)
{
  if (petri_barriers_find (self, point) != NULL)
    petri_barrier_run (petri_barriers_find (self, point), self, access);
}

/* In C every read acquires and every write releases. That is all that any order needs but for the
 * fence after a volatile store, and it publishes a new object's header and final fields too. */

PETRI_ACCESS_INLINE PetriRef
petri_access_read (PetriAccessKind kind, const PetriBarriers *barriers, PetriMutator *mutator,
                   PetriObject *object, const PetriRef *slot)
{
  const PetriBarrier *barrier = petri_barriers_find (barriers, petri_access_rules[kind].on_read);

  return G_LIKELY (barrier == NULL)
             ? __atomic_load_n (slot, __ATOMIC_ACQUIRE)
             : petri_barriers_load (barriers, barrier, mutator, object, (PetriRef *) slot);
}

PETRI_ACCESS_INLINE void
petri_access_write (PetriAccessKind kind, const PetriBarriers *barriers, PetriMutator *mutator,
                    PetriObject *object, PetriRef *slot, PetriRef value)
{
  PetriAccess access = { mutator, object, slot, __atomic_load_n (slot, __ATOMIC_RELAXED), value };

  petri_barriers_run (barriers, petri_access_rules[kind].before_write, &access);
  __atomic_store_n (slot, value, __ATOMIC_RELEASE);
  petri_barriers_run (barriers, petri_access_rules[kind].after_write, &access);
}

/* Returns what the slot held: @expected if it was changed. Under a barrier that forwards, the slot
 * may name @expected by its old address, so the comparison is of what a load would give. */
static inline PetriRef
petri_access_compare_and_swap (const PetriBarriers *barriers, PetriMutator *mutator,
                               PetriObject *object, PetriRef *slot, PetriRef expected,
                               PetriRef value)
{
  const PetriAccessRule *rule = &petri_access_rules[PETRI_ACCESS_COMPARE_AND_SWAP];

  for (PetriRef bits = expected;;)
    {
      PetriAccess access = { mutator, object, slot, expected, value };

      petri_barriers_run (barriers, rule->before_write, &access);
      if (__atomic_compare_exchange_n (slot, &bits, value, FALSE, __ATOMIC_SEQ_CST,
                                       __ATOMIC_SEQ_CST))
        {
          petri_barriers_run (barriers, rule->after_write, &access);
          return expected;
        }
      access.value = bits;
      petri_barriers_run (barriers, rule->on_read, &access);
      if (access.value != expected)
        return access.value;
    }
}

/* Reference stores, with the usual shapes of barrier statement run inline.
 *
 * At start-up the collector's statement is boiled down to a few numbers. They settle the common
 * stores: those that the first filters turn away, and those that only mark a card. Any other store
 * runs the statement itself, in C.  */
#pragma once

#include <petri/heap.h>

#pragma GCC visibility push(hidden)

typedef enum
{
  PETRI_BEFORE_NOTHING,
  PETRI_BEFORE_IF_WORD_SET, /* as a snapshot barrier is, while marking */
  PETRI_BEFORE_IF_HEADER,   /* as an object-logging barrier is */
  PETRI_BEFORE_IF_BIT,      /* as a field-logging barrier is */
  PETRI_BEFORE_ALWAYS,
} PetriBeforeShape;

typedef enum
{
  PETRI_AFTER_NOTHING,
  PETRI_AFTER_CARD,
  PETRI_AFTER_FILTERED_CARD,
  PETRI_AFTER_FILTERED_STATEMENT,
} PetriAfterShape;

typedef struct
{
  guintptr lowest;
  guintptr highest;
} PetriAddressRange;

typedef struct
{
  guint64 mask;
  guint64 value;
} PetriHeaderTest;

typedef struct
{
  PetriBeforeShape before;
  guint before_word;
  PetriHeaderTest before_header;
  PetriFilter before_bit;
  guintptr before_limit; /* with that filter: an object at or above it needs nothing */

  /* A store that fails one of these filters needs nothing after it. */
  PetriAfterShape after;
  PetriAddressRange ranges[PETRI_OPERAND_VALUE + 1];
  PetriHeaderTest after_header;
  gboolean object_crosses; /* rather than the slot */
  guint crossing_shift;    /* 0 when there is no such filter */

  gboolean marks_object; /* rather than the slot */
  guint8 *cards;
  guint card_shift;
  guint8 card_value;
} PetriStorePlan;

extern PetriStorePlan petri_store_plan;

void petri_store_plan_init (void);

/* These run the statement. */
void petri_store_with_barriers (PetriThread *thread, PetriObject *object, PetriRef *slot,
                                PetriRef value);
void petri_run_barrier_after_store (PetriThread *thread, PetriObject *object, PetriRef *slot,
                                    PetriRef value);

static inline gboolean
petri_header_test_passes (PetriHeaderTest self, const PetriObject *object)
{
  return (petri_object_get_header (object) & self.mask) == self.value;
}

static inline gboolean
petri_address_range_contains (PetriAddressRange self, gconstpointer address)
{
  return (guintptr) address >= self.lowest && (guintptr) address <= self.highest;
}

static inline gboolean
petri_store_needs_barrier_before (const PetriThread *thread, const PetriObject *object,
                                  const PetriRef *slot)
{
  const PetriStorePlan *plan = &petri_store_plan;

  if (G_LIKELY (plan->before == PETRI_BEFORE_NOTHING))
    return FALSE;
  if (plan->before == PETRI_BEFORE_IF_WORD_SET)
    return thread->mutator.words[plan->before_word] != 0;
  if (plan->before == PETRI_BEFORE_IF_BIT)
    return (guintptr) object < plan->before_limit
           && (guint64) petri_side_table_get_bit (&plan->before_bit.table, &thread->mutator,
                                                  (guintptr) slot)
                  == plan->before_bit.value;
  return plan->before == PETRI_BEFORE_ALWAYS
         || petri_header_test_passes (plan->before_header, object);
}

static inline gboolean
petri_store_passes_filters (const PetriObject *object, const PetriRef *slot, PetriRef value)
{
  const PetriStorePlan *plan = &petri_store_plan;
  const PetriObject *target = petri_direct_ref_get_object (value);
  guintptr source = plan->object_crosses ? (guintptr) object : (guintptr) slot;

  return petri_address_range_contains (plan->ranges[PETRI_OPERAND_SLOT], slot)
         && petri_address_range_contains (plan->ranges[PETRI_OPERAND_VALUE], target)
         && petri_address_range_contains (plan->ranges[PETRI_OPERAND_OBJECT], object)
         && (plan->crossing_shift == 0 || (source ^ (guintptr) target) >> plan->crossing_shift != 0)
         && petri_header_test_passes (plan->after_header, object);
}

static inline __attribute__ ((always_inline)) void
petri_store_by_plan (PetriThread *thread, PetriObject *object, PetriRef *slot, PetriRef value)
{
  const PetriStorePlan *plan = &petri_store_plan;

  if (G_UNLIKELY (petri_store_needs_barrier_before (thread, object, slot)))
    {
      petri_store_with_barriers (thread, object, slot, value);
      return;
    }

  __atomic_store_n (slot, value, __ATOMIC_RELEASE);
  if (plan->after != PETRI_AFTER_CARD
      && (plan->after == PETRI_AFTER_NOTHING || !petri_store_passes_filters (object, slot, value)))
    return;

  guintptr marked = plan->marks_object ? (guintptr) object : (guintptr) slot;
  if (G_UNLIKELY (plan->after == PETRI_AFTER_FILTERED_STATEMENT))
    petri_run_barrier_after_store (thread, object, slot, value);
  else
    __atomic_store_n (plan->cards + (marked >> plan->card_shift), plan->card_value,
                      __ATOMIC_RELEASE);
}

#pragma GCC visibility pop

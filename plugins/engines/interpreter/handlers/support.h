/* The small functions that handlers are made of. IS_DIRECT is the including file's. */
#pragma once

#include "debugging/probes.h"
#include "loop.h"
#include "store-barrier.h"
#include <math.h>
#include <petri/inline-allocation.h>
#include <petri/vm.h>

#define INLINE static inline __attribute__ ((always_inline))

/* Whole slots. */

INLINE PetriValue
from_int (guint32 bits)
{
  return (PetriValue){ .j = bits };
}

INLINE PetriValue
from_long (guint64 bits)
{
  return (PetriValue){ .j = (gint64) bits };
}

INLINE PetriValue
from_float (float value)
{
  return from_int ((PetriValue){ .f = value }.ref);
}

INLINE PetriValue
from_double (double value)
{
  return (PetriValue){ .d = value };
}

/* Objects. */

INLINE PetriObject *
get_object (PetriRef ref)
{
  return IS_DIRECT ? petri_direct_ref_get_object (ref) : petri_ref_get_object (ref);
}

INLINE PetriClassId
get_class_id (PetriRef ref)
{
  return petri_object_get_class_id (get_object (ref));
}

INLINE PetriClass *
get_class (PetriRef ref)
{
  return petri_classes[get_class_id (ref)];
}

INLINE gboolean
is_instance (PetriRef ref, PetriClassId id)
{
  return get_class_id (ref) == id || petri_class_is_subtype (get_class (ref), petri_classes[id]);
}

INLINE gboolean
can_hold (PetriRef array, PetriRef value)
{
  return value == PETRI_NULL
         || petri_class_is_subtype (get_class (value), get_class (array)->component);
}

/* bastore serves arrays of booleans too, which keep only one bit. */
INLINE gint8
narrow_for_array (PetriRef array, gint32 value)
{
  return (gint8) (get_class (array)->element_type == PETRI_TYPE_BOOLEAN ? value & 1 : value);
}

/* Root slots lie low enough for an immediate to hold their address. */
INLINE PetriRef
read_root (PetriThread *thread, gint32 address)
{
  return petri_access_read (PETRI_ACCESS_ROOT_READ, &petri_heap.barriers, &thread->mutator, NULL,
                            (const PetriRef *) (guintptr) (guint32) address);
}

INLINE PetriRef
load_reference (PetriThread *thread, PetriRef holder, gsize offset)
{
  return IS_DIRECT ? __atomic_load_n (petri_object_get_slot (get_object (holder), offset),
                                      __ATOMIC_ACQUIRE)
                   : petri_heap_load (thread, holder, offset);
}

INLINE void
store_reference (PetriThread *thread, PetriRef holder, gsize offset, PetriRef value)
{
  PetriObject *object = get_object (holder);

  petri_store_by_plan (thread, object, petri_object_get_slot (object, offset), value);
}

static PetriValue
load_any (PetriThread *thread, PetriRef holder, gsize offset, PetriType type)
{
  if (type == PETRI_TYPE_REFERENCE)
    return from_int (load_reference (thread, holder, offset));
  return petri_load_primitive (petri_object_get_field (get_object (holder), offset), type);
}

static void
store_any (PetriThread *thread, PetriRef holder, gsize offset, PetriType type, PetriValue value)
{
  if (type == PETRI_TYPE_REFERENCE)
    store_reference (thread, holder, offset, value.ref);
  else
    petri_store_primitive (petri_object_get_field (get_object (holder), offset), type, value);
}

/* The loads and stores above acquire and release, which leaves this. */
INLINE void
finish_volatile_store (void)
{
  petri_fence (petri_order_fences[PETRI_ORDER_VOLATILE].after_store);
}

/* Calls. */

INLINE PetriCallInstruction *
as_call (PetriInstruction *instruction)
{
  return (PetriCallInstruction *) instruction;
}

/* Returns the new frame. The arguments may lie where it will be, so all are read first. */
INLINE PetriValue *
push_frame (PetriValue *fp, PetriInstruction *call, PetriTranslation *callee)
{
  const guint16 *arguments = as_call (call)->arguments;
  PetriValue first = fp[arguments[0]];
  PetriValue second = fp[arguments[1]];
  PetriValue third = fp[arguments[2]];
  PetriValue fourth = fp[arguments[3]];
  PetriValue *frame = fp + call->b;

  *petri_frame_get_header (frame) = (PetriFrameHeader){ callee, fp, call };
  frame[0] = first;
  frame[1] = second;
  frame[2] = third;
  frame[3] = fourth;
  return frame;
}

/* Returns @selected. When that is @guess, the processor predicts as much and runs ahead into the
 * callee, without waiting for the chain of loads that selection takes. */
INLINE PetriMethod *
prefer_guess (PetriMethod *selected, PetriMethod *guess)
{
  PetriMethod *opaque = guess;

  __asm__("" : "+r"(opaque));
  if (G_LIKELY (selected == opaque))
    {
      __asm__ volatile(""); /* keeps this a branch */
      return guess;
    }
  return selected;
}

/* NULL if @receiver does not implement the interface @named. */
INLINE PetriMethod *
select_from_itable (const PetriClass *receiver, const PetriMethod *resolved, PetriClassId named)
{
  const PetriClass *interface = resolved->owner;

  if (interface->id != named && !petri_class_is_subtype (receiver, petri_classes[named]))
    return NULL;
  for (const PetriItableEntry *entry = receiver->itable; entry->interface != NULL; entry++)
    if (entry->interface == interface)
      return entry->methods[resolved->table_index];
  return NULL;
}

/* Switches. Each returns the number of the case, or 0 for the default. */

INLINE guint
find_table_case (const PetriInstruction *instruction, gint32 key)
{
  guint32 index = (guint32) key - (guint32) petri_switch_get_keys (instruction)[0];

  return index < (guint32) instruction->immediate ? index + 1 : 0;
}

INLINE guint
find_lookup_case (const PetriInstruction *instruction, gint32 key)
{
  const gint32 *keys = petri_switch_get_keys (instruction);
  guint first = 0;

  for (guint count = instruction->immediate; count > 1; count -= count / 2)
    first += keys[first + count / 2] <= key ? count / 2 : 0;
  return instruction->immediate > 0 && keys[first] == key ? first + 1 : 0;
}

/* Profiles. */

INLINE void
count_class (PetriClassProfile *profile, PetriClassId id)
{
  for (guint i = 0; i < PETRI_PROFILE_CLASSES; i++)
    {
      if (G_UNLIKELY (profile->ids[i] == 0))
        profile->ids[i] = id;
      if (profile->ids[i] == id)
        {
          profile->counts[i]++;
          return;
        }
    }
  profile->other_count++;
}

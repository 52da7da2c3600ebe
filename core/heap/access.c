/* The runtime's reference accesses, which follow the collector's barrier statements as the engines'
 * do; and identity hashes. */
#include "private.h"

#include <string.h>

void
petri_heap_store (PetriThread *thread, PetriRef ref, gsize offset, PetriRef value)
{
  PetriObject *object = petri_ref_get_object (ref);

  petri_barriers_store (&petri_heap.barriers, &thread->mutator, object,
                        petri_object_get_slot (object, offset), value);
}

PetriRef
petri_heap_compare_and_exchange (PetriThread *thread, PetriRef ref, gsize offset, PetriRef expected,
                                 PetriRef value)
{
  const PetriBarriers *barriers = &petri_heap.barriers;
  PetriObject *object = petri_ref_get_object (ref);
  PetriAccess access = { .mutator = &thread->mutator,
                         .object = object,
                         .slot = petri_object_get_slot (object, offset),
                         .old_value = expected,
                         .value = value };

  /* A load barrier may have to mend the slot before its bits can be compared. */
  if (barriers->after_load.action != PETRI_ACTION_NONE)
    petri_heap_load (thread, ref, offset);

  petri_barrier_run (&barriers->before_store, barriers, &access);
  if (__atomic_compare_exchange_n (access.slot, &expected, value, FALSE, __ATOMIC_SEQ_CST,
                                   __ATOMIC_SEQ_CST))
    {
      petri_barrier_run (&barriers->after_store, barriers, &access);
      return expected;
    }

  access.value = expected;
  petri_barrier_run (&barriers->after_load, barriers, &access);
  return access.value;
}

static gboolean
has_range_form (const PetriBarrier *barrier)
{
  return barrier->action == PETRI_ACTION_NONE || barrier->range != NULL;
}

static void
copy_one_by_one (PetriThread *thread, PetriRef from, gint32 from_index, PetriRef to,
                 gint32 to_index, gint32 count)
{
  gboolean is_backwards = from == to && from_index < to_index;

  for (gint32 done = 0; done < count; done++)
    {
      gint32 i = is_backwards ? count - 1 - done : done;
      petri_array_store (thread, to, to_index + i, petri_array_load (thread, from, from_index + i));
    }
}

void
petri_heap_copy_elements (PetriThread *thread, PetriRef from, gint32 from_index, PetriRef to,
                          gint32 to_index, gint32 count)
{
  const PetriBarriers *barriers = &petri_heap.barriers;

  if (count == 0)
    return;
  if (barriers->after_load.action != PETRI_ACTION_NONE || !has_range_form (&barriers->before_store)
      || !has_range_form (&barriers->after_store))
    {
      copy_one_by_one (thread, from, from_index, to, to_index, count);
      return;
    }

  PetriObject *target = petri_ref_get_object (to);
  PetriRef *slots = (PetriRef *) petri_object_get_elements (target) + to_index;

  if (barriers->before_store.range != NULL)
    barriers->before_store.range (&thread->mutator, target, slots, (gsize) count);
  memmove (slots, (PetriRef *) petri_array_get_elements (from) + from_index,
           (gsize) count * sizeof (PetriRef));
  if (barriers->after_store.range != NULL)
    barriers->after_store.range (&thread->mutator, target, slots, (gsize) count);
}

PetriRef
petri_heap_load_referent (PetriThread *thread, PetriRef reference)
{
  PetriObject *object = petri_ref_get_object (reference);

  return petri_barriers_load (
      &petri_heap.barriers, &petri_heap.barriers.on_weak_read, &thread->mutator, object,
      petri_object_get_slot (object, petri_reference_layout.referent_offset));
}

PetriRef
petri_heap_read_weak (PetriThread *thread, PetriRef *slot)
{
  return petri_barriers_load (&petri_heap.barriers, &petri_heap.barriers.on_weak_read,
                              &thread->mutator, NULL, slot);
}

/* SplitMix64, one stream a thread, so that hashes do not depend on how threads interleave. */
static guint64
draw_hash (PetriThread *thread)
{
  guint64 bits = petri_thread_get_record (thread)->hash_state += 0x9e3779b97f4a7c15u;

  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9u;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111ebu;
  return MAX (bits >> 33, 1);
}

gint32
petri_heap_get_identity_hash (PetriThread *thread, PetriRef ref)
{
  PetriObject *object = petri_ref_get_object (ref);
  guint64 header = petri_object_get_header (object);

  if (petri_header_get_hash (header) != 0)
    return petri_header_get_hash (header);

  guint64 hash = draw_hash (thread);
  while (!__atomic_compare_exchange_n (&object->header, &header,
                                       header | hash << PETRI_HEADER_HASH_SHIFT, TRUE,
                                       __ATOMIC_RELAXED, __ATOMIC_RELAXED))
    if (petri_header_get_hash (header) != 0)
      return petri_header_get_hash (header);
  return (gint32) hash;
}

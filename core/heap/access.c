/* The runtime's reference accesses, and identity hashes. */
#include "heap-private.h"

void
petri_heap_store (PetriThread *thread, PetriRef ref, gsize offset, PetriRef value)
{
  petri_heap_write (thread, PETRI_ACCESS_STORE, ref, offset, value);
}

PetriRef
petri_heap_compare_and_exchange (PetriThread *thread, PetriRef ref, gsize offset, PetriRef expected,
                                 PetriRef value)
{
  PetriObject *object = petri_ref_get_object (ref);

  return petri_access_compare_and_swap (&petri_heap.barriers, &thread->mutator, object,
                                        petri_object_get_slot (object, offset), expected, value);
}

/* memmove () may move single bytes, and another thread could then see half of a reference. */
static void
move_slots (volatile PetriRef *to, const volatile PetriRef *from, gsize count)
{
  typedef PetriRef Four __attribute__ ((vector_size (4 * sizeof (PetriRef)), aligned (4)));
  gsize fours = count / 4;

  if (to <= from || to >= from + count)
    {
#pragma GCC unroll 4
      for (gsize i = 0; i < fours; i++)
        ((volatile Four *) to)[i] = ((const volatile Four *) from)[i];
      for (gsize i = 4 * fours; i < count; i++)
        to[i] = from[i];
      return;
    }
  for (gsize i = count; i-- > 4 * fours;)
    to[i] = from[i];
#pragma GCC unroll 4
  for (gsize i = fours; i > 0; i--)
    ((volatile Four *) to)[i - 1] = ((const volatile Four *) from)[i - 1];
}

/* @source holds the slots @sources; it is NULL if they have been through their barrier. */
static inline __attribute__ ((always_inline)) void
copy_range (PetriMutator *mutator, PetriObject *source, const PetriRef *sources, PetriRef to,
            gint32 to_index, gint32 count)
{
  const PetriBarriers *barriers = &petri_heap.barriers;
  const PetriAccessKind kind = PETRI_ACCESS_RANGE_COPY;
  const PetriAccessRule *rule = &petri_access_rules[kind];
  const PetriBarrier *load = source != NULL ? petri_barriers_find (barriers, rule->on_read) : NULL;
  const PetriBarrier *before = petri_barriers_find (barriers, rule->before_write);
  const PetriBarrier *after = petri_barriers_find (barriers, rule->after_write);
  PetriObject *target = petri_ref_get_object (to);
  PetriRef *targets = (PetriRef *) petri_object_get_elements (target) + to_index;

  if ((load != NULL && load->range == NULL) || (before != NULL && before->range == NULL)
      || (after != NULL && after->range == NULL))
    for (gint32 done = 0; done < count; done++)
      {
        gint32 i = sources < targets ? count - 1 - done : done;
        petri_access_write (kind, barriers, mutator, target, targets + i,
                            source != NULL
                                ? petri_access_read (kind, barriers, mutator, source, sources + i)
                                : sources[i]);
      }
  else if (count > 0)
    {
      if (load != NULL)
        load->range (mutator, source, (PetriRef *) sources, (gsize) count);
      if (before != NULL)
        before->range (mutator, target, targets, (gsize) count);
      petri_fence (PETRI_FENCE_RELEASE);
      move_slots (targets, sources, (gsize) count);
      if (after != NULL)
        after->range (mutator, target, targets, (gsize) count);
    }
}

void
petri_heap_copy_elements (PetriThread *thread, PetriRef from, gint32 from_index, PetriRef to,
                          gint32 to_index, gint32 count)
{
  PetriObject *source = petri_ref_get_object (from);

  copy_range (&thread->mutator, source,
              (PetriRef *) petri_object_get_elements (source) + from_index, to, to_index, count);
}

void
petri_heap_store_elements (PetriThread *thread, PetriRef to, gint32 to_index,
                           const PetriRef *values, gint32 count)
{
  copy_range (&thread->mutator, NULL, values, to, to_index, count);
}

PetriRef
petri_heap_load_referent (PetriThread *thread, PetriRef reference)
{
  return petri_heap_read (thread, PETRI_ACCESS_WEAK_READ, reference,
                          petri_reference_layout.referent_offset);
}

PetriRef
petri_heap_read_weak (PetriThread *thread, PetriRef *slot)
{
  return petri_access_read (PETRI_ACCESS_WEAK_READ, &petri_heap.barriers, &thread->mutator, NULL,
                            slot);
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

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

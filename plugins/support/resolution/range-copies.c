/* Copying many references at once, with the barriers of a range copy. */
#include <petri/compound-objects.h>
#include <petri/short-spans.h>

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
      if (petri_has_short_spans () && count * sizeof (PetriRef) <= PETRI_SHORT_MOVE)
        petri_short_move (targets, sources, count * sizeof (PetriRef));
      else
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

/* Mark-compact: mark the live objects, then slide them together and update every reference.
 *
 * Invariant: objects lie in the order of their allocation, and all free memory is one range above
 * them. */
#include <petri/toolkit/single-space.h>

typedef struct
{
  PetriSingleSpace heap;
  PetriCompactor compactor;
} MarkCompact;

static gboolean
collect (PetriPlan *plan, PetriCollection *collection)
{
  MarkCompact *self = (MarkCompact *) plan;
  PetriSingleSpace *heap = &self->heap;
  PetriRange objects = petri_space_get_objects (&heap->space);

  petri_marker_mark_heap (&heap->marker, collection->clear_soft);
  petri_single_space_slide (heap, &self->compactor, collection->pause);
  petri_single_space_unmark (heap, objects);
  return petri_single_space_resize (heap, petri_space_get_used (&heap->space), collection->needed);
}

static void
destroy (PetriCollector *collector)
{
  MarkCompact *self = (MarkCompact *) collector;

  petri_compactor_clear (&self->compactor);
  petri_single_space_clear (&self->heap);
  g_free (self);
}

static PetriCollector *
create (const PetriHost *host, GError **error)
{
  g_autofree MarkCompact *self = g_new0 (MarkCompact, 1);

  self->heap.commits_on_demand = TRUE;
  if (!petri_single_space_init (&self->heap, host, "Mark-Compact", &self->heap.space.source, error))
    return NULL;
  petri_compactor_init (&self->compactor, &self->heap.marker, NULL);
  self->heap.plan.collect = collect;
  self->heap.plan.collector.destroy = destroy;
  return (PetriCollector *) g_steal_pointer (&self);
}

PETRI_DEFINE_COLLECTOR ("mark-compact", create, NULL,
                        "Marks the live objects and slides them together")

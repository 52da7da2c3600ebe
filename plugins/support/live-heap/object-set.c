/* Gathers the objects of the heap, by tracing from the roots or by the collector's walk. */
#include <petri/live-heap.h>

#include <petri/vm.h>

/* It is committed up to the highest reference in it. */
#define BITMAP_BYTES ((gsize) 1 << 29)

static void
add_class (PetriClass *klass, gpointer classes)
{
  g_hash_table_insert (classes, GUINT_TO_POINTER (petri_class_get_mirror (klass)), klass);
  if (klass->statics != NULL && *klass->statics != PETRI_NULL)
    g_hash_table_insert (classes, GUINT_TO_POINTER (*klass->statics), klass);
}

PetriObjectSet *
petri_object_set_new (void)
{
  PetriObjectSet *self = g_new0 (PetriObjectSet, 1);

  self->bits = petri_vm_reserve (BITMAP_BYTES);
  if (self->bits == NULL)
    petri_vm_fail ("no address space is left for a map of the heap");
  self->first_word = G_MAXSIZE;
  self->classes = g_hash_table_new (NULL, NULL);
  petri_classes_foreach (add_class, self->classes);
  return self;
}

void
petri_object_set_free (PetriObjectSet *self)
{
  petri_vm_unmap (self->bits, BITMAP_BYTES);
  g_hash_table_unref (self->classes);
  g_free (self);
}

void
petri_object_set_add (PetriObjectSet *self, PetriRef ref)
{
  if (ref / 8 >= self->committed)
    petri_vm_commit (self->bits, &self->committed, ref / 8 + 1, "a map of the heap");
  self->bits[ref / 64] |= G_GUINT64_CONSTANT (1) << (ref % 64);
  self->first_word = MIN (self->first_word, ref / 64);
  self->end_word = MAX (self->end_word, ref / 64 + 1);
}

static void
take_out (PetriObjectSet *self, PetriRef ref)
{
  self->bits[ref / 64] &= ~(G_GUINT64_CONSTANT (1) << (ref % 64));
}

static gboolean
holds_statics (PetriClassId id)
{
  return petri_classes[id]->id != id;
}

/* A dead object may have outlived its class. */
static void
add_walked (PetriRef ref, PetriObject *object, gpointer self)
{
  PetriClassId id = petri_object_get_class_id (object);

  if (petri_classes[id] != NULL && !holds_statics (id))
    petri_object_set_add (self, ref);
}

PetriObjectSet *
petri_object_set_new_all (void)
{
  PetriObjectSet *self = petri_object_set_new ();

  petri_heap.collector->walk (petri_heap.collector, add_walked, self);
  return self;
}

typedef struct
{
  PetriObjectSet *set;
  GArray *unscanned;
  GArray *holders;
  gboolean follows_referents;
} Trace;

static void
mark (Trace *trace, PetriRef ref)
{
  if (ref == PETRI_NULL || petri_object_set_contains (trace->set, ref))
    return;
  petri_object_set_add (trace->set, ref);
  __builtin_prefetch (petri_ref_get_object (ref));
  g_array_append_val (trace->unscanned, ref);
}

static void
mark_slot (PetriRef *slot, gpointer trace)
{
  mark (trace, petri_collector_resolve (petri_heap.collector, *slot));
}

static void
scan (Trace *trace, PetriRef ref)
{
  PetriObject *object = petri_ref_get_object (ref);
  PetriClassId id = petri_object_get_class_id (object);

  if (holds_statics (id))
    g_array_append_val (trace->holders, ref);
  mark (trace, petri_class_objects[id]);
  petri_object_foreach_slot (&petri_shapes, object, mark_slot, trace);
  if (trace->follows_referents && (petri_shapes.shapes[id].flags & PETRI_SHAPE_STRENGTH_MASK))
    mark_slot (petri_object_get_slot (object, petri_reference_layout.referent_offset), trace);
}

static PetriObjectSet *
trace_from_roots (gboolean follows_referents)
{
  g_autoptr (PetriLiveRoots) found = petri_live_roots_new ();
  g_autoptr (GArray) generation = g_array_new (FALSE, FALSE, sizeof (PetriRef));
  g_autoptr (GArray) next_generation = g_array_new (FALSE, FALSE, sizeof (PetriRef));
  g_autoptr (GArray) holders = g_array_new (FALSE, FALSE, sizeof (PetriRef));
  Trace trace = { petri_object_set_new (), next_generation, holders, follows_referents };

  for (guint i = 0; i < found->roots->len; i++)
    mark (&trace, g_array_index (found->roots, PetriLiveRoot, i).ref);

  /* Breadth first, so that memory can fetch many objects at once. */
  while (trace.unscanned->len > 0)
    {
      GArray *current = trace.unscanned;

      trace.unscanned = current == generation ? next_generation : generation;
      for (guint i = 0; i < current->len; i++)
        scan (&trace, g_array_index (current, PetriRef, i));
      g_array_set_size (current, 0);
    }
  for (guint i = 0; i < holders->len; i++)
    take_out (trace.set, g_array_index (holders, PetriRef, i));
  return trace.set;
}

PetriObjectSet *
petri_object_set_new_reachable (void)
{
  return trace_from_roots (TRUE);
}

PetriObjectSet *
petri_object_set_new_strongly_reachable (void)
{
  return trace_from_roots (FALSE);
}

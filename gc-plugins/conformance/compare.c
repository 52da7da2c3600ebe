/* Walks the heap and the model side by side: first what is strongly reachable, then the rest. */
#include "model.h"

typedef struct
{
  guint visit;
  gboolean is_strong;    /* the part of the walk in progress */
  GPtrArray *unscanned;  /* of Node */
  GPtrArray *references; /* of Node, met and not yet judged */
} Comparison;

/* Where a reference was found, for messages. */
typedef struct
{
  const char *kind;
  const Node *holder; /* NULL for a root */
  guint index;
} Place;

static char *
describe (const Node *node)
{
  if (node == NULL)
    return g_strdup ("null");
  return g_strdup_printf ("%s #%u", model_get_class_name (node->class_id), node->number);
}

G_NORETURN static void
fail_at (Place place, const Node *expected, const char *fault, const char *cause)
{
  mock_fail ("%s %u%s%s should hold %s, but %s; likely cause: %s", place.kind, place.index,
             place.holder != NULL ? " of " : "",
             place.holder != NULL ? describe (place.holder) : "", describe (expected), fault,
             cause);
}

static void
reach (Comparison *self, Place place, PetriRef ref, Node *expected)
{
  if (ref == PETRI_NULL && expected == NULL)
    return;
  if (ref != PETRI_NULL)
    ref = petri_collector_resolve (mock.collector, ref);

  Node *found = ref != PETRI_NULL ? model_find_node (model_get_object (ref)) : NULL;
  if (found == NULL || found != expected)
    fail_at (place, expected,
             g_strdup_printf ("holds %s", found == NULL && ref != PETRI_NULL ? "another object"
                                                                             : describe (found)),
             place.holder == NULL ? "a missed root, or a header that lost its identity hash"
                                  : "a stale reference: the slot was not updated when its object "
                                    "moved, or a missing barrier hid it");
  if (found->visit == self->visit)
    {
      if (found->ref != ref)
        fail_at (place, expected, "holds a second copy of it",
                 "an object that was copied without being forwarded");
      return;
    }
  found->visit = self->visit;
  found->ref = ref;
  found->is_safe_from_clearing =
      self->is_strong && (found->was_strong_in_pause || mock.collector->before_root_store == NULL);
  if (mock.pause != NULL)
    found->was_strong_in_pause = self->is_strong;
  g_ptr_array_add (self->unscanned, found);
}

static void
check_contents (const Node *node, PetriObject *object)
{
  gboolean is_array = mock.shapes->shapes[node->class_id].element_size != 0;

  if (petri_object_get_class_id (object) != node->class_id
      || (is_array && (guint32) petri_object_get_length (object) != node->length))
    mock_fail (
        "%s has changed its class or length; likely cause: another object was written over it",
        describe (node));

  gsize offset = model_find_damage (object, node);
  if (offset != 0)
    mock_fail (
        "the number at offset %zu of %s has changed; likely cause: a copy of the wrong size, "
        "or a number that was taken for a reference",
        offset, describe (node));
}

static void
scan (Comparison *self, Node *node)
{
  PetriObject *object = model_get_object (node->ref);
  PetriClassId id = node->class_id;

  check_contents (node, object);
  model.live_bytes += petri_object_get_size (mock.shapes, object);
  model.layout = model.layout * 31 + node->ref;
  for (guint i = 0; i < node->slot_count; i++)
    reach (self, (Place){ "slot", node, i }, *model_get_slot (object, node, i), node->slots[i]);

  if (id >= CLASS_FIRST_UNLOADABLE && mock.class_objects[id] == PETRI_NULL)
    mock_fail ("the class of the live %s was unloaded; likely cause: marking an object does not "
               "mark class_objects[] of its class",
               describe (node));
  reach (self, (Place){ "class object", NULL, id }, mock.class_objects[id],
         model_graph.class_objects[id]);
  if (mock.shapes->shapes[id].flags & PETRI_SHAPE_STRENGTH_MASK)
    g_ptr_array_add (self->references, node);
}

static void
scan_all (Comparison *self)
{
  while (self->unscanned->len > 0)
    scan (self, g_ptr_array_steal_index (self->unscanned, self->unscanned->len - 1));
}

/* A weak slot holds what it held, or null if that was not strongly reachable. A collector that
 * clears beside the program judges by the last pause, and hides the dead until it gets to them. */
static void
reach_weakly (Comparison *self, Place place, PetriRef ref, Node **expected)
{
  gboolean is_safe =
      *expected != NULL && (*expected)->visit == self->visit && (*expected)->is_safe_from_clearing;

  if (ref != PETRI_NULL && petri_collector_resolve (mock.collector, ref) != PETRI_NULL)
    reach (self, place, ref, *expected);
  else if (is_safe)
    fail_at (place, *expected, "was cleared while that is strongly reachable",
             "weak things were settled before the trace was complete");
  else if (ref == PETRI_NULL)
    *expected = NULL;
  else if (*expected != NULL)
    (*expected)->was_strong_in_pause = FALSE;
}

static void
judge_reference (Comparison *self, Node *node)
{
  PetriRef ref = *petri_object_get_slot (model_get_object (node->ref), MOCK_REFERENT_OFFSET);
  Place place = { "the referent at offset", node, MOCK_REFERENT_OFFSET };

  if (ref == PETRI_NULL && node->referent != NULL)
    {
      if (node->class_id == CLASS_FINAL_REFERENCE)
        fail_at (place, node->referent, "was cleared", "a finalizable object was not revived");
      if (!node->is_enqueued)
        fail_at (place, node->referent, "was cleared and not enqueued",
                 "enqueue_references () was not called");
      if (node->class_id == CLASS_SOFT_REFERENCE && node->is_recently_used && !model.may_clear_soft)
        fail_at (place, node->referent, "was cleared with memory to spare",
                 "keeps_soft_referent () was not asked");
    }
  reach_weakly (self, place, ref, &node->referent);
}

static void
reach_pending_references (Comparison *self)
{
  for (guint i = 0; i < mock.pending->len; i++)
    {
      PetriRef ref = g_array_index (mock.pending, PetriRef, i);
      Node *node =
          model_find_node (model_get_object (petri_collector_resolve (mock.collector, ref)));

      if (node == NULL || node->class_id < CLASS_SOFT_REFERENCE
          || node->class_id > CLASS_PHANTOM_REFERENCE)
        mock_fail ("%s was enqueued, and is no Reference; likely cause: a missed root, since "
                   "enqueued references are global roots",
                   describe (node));
      node->is_enqueued = TRUE;
      reach (self, (Place){ "pending reference", NULL, i }, ref, node);
    }
}

/* Once the collector says that no instance is left, the heap checker holds it to that. */
static void
reach_classes (Comparison *self)
{
  gboolean releases = g_atomic_int_compare_and_exchange (&mock.may_release_class_ids, TRUE, FALSE);

  for (PetriClassId id = CLASS_FIRST_UNLOADABLE; id < MOCK_CLASS_LIMIT; id++)
    {
      /* A release from outside a pause does not speak for the classes of the pause after it. */
      if (releases && model_graph.class_objects[id] == NULL)
        mock.shapes->shapes[id] = (PetriShape){ 0 };
      reach_weakly (self, (Place){ "class object", NULL, id }, mock.class_objects[id],
                    &model_graph.class_objects[id]);
    }
}

void
model_compare (void)
{
  static guint visits;
  g_autoptr (GPtrArray) unscanned = g_ptr_array_new ();
  g_autoptr (GPtrArray) references = g_ptr_array_new ();
  Comparison self = { ++visits, TRUE, unscanned, references };

  /* This also makes a collector's own thread keep still. */
  petri_collector_resolve (mock.collector, PETRI_NULL);
  model.live_bytes = model.new_bytes = 0;
  for (guint i = 0; i < MOCK_STRONG_ROOTS; i++)
    reach (&self, (Place){ "root", NULL, i }, mock.roots[i], model_graph.roots[i]);
  scan_all (&self);

  self.is_strong = FALSE;
  reach_pending_references (&self);
  reach_classes (&self);
  for (guint i = 0; i < MOCK_WEAK_ROOTS; i++)
    reach_weakly (&self, (Place){ "weak root", NULL, i }, mock.weak_roots[i],
                  &model_graph.weak_roots[i]);
  for (scan_all (&self); references->len > 0; scan_all (&self))
    judge_reference (&self, g_ptr_array_steal_index (references, references->len - 1));
  model.peak_bytes = MAX (model.peak_bytes, model.live_bytes);
}

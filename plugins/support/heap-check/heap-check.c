/* The heap checker: every reference that the roots reach must name an object that the collector
 * knows of, and be known to its barriers. It uses only the host table, so it also serves the mock
 * heap. */
#include <petri/heap-check.h>

#include <petri/vm.h>

/* One bit for each possible reference. It is committed up to the highest that is set. */
#define SET_BYTES ((gsize) 1 << 29)

typedef struct
{
  guint8 *bits;
  gsize committed;
} Set;

typedef struct
{
  PetriRootVisitor visitor;
  const PetriHost *host;
  PetriCollector *collector;
  const char *(*get_class_name) (PetriClassId id);
  Set objects; /* the references that the collector's walk gave */
  Set reached;
  GArray *pending;       /* of PetriRef */
  PetriRoots roots;      /* being visited */
  const char *root_kind; /* their name */
  gboolean may_be_stale; /* the collector may have left them for later */
  PetriObject *holder;   /* being scanned, or last walked */
  char *problem;         /* the first found */
} Checker;

static gboolean
set_contains (const Set *set, PetriRef ref)
{
  return (set->bits[ref / 8] >> (ref % 8) & 1) != 0;
}

static void
set_add (Set *set, PetriRef ref)
{
  petri_vm_commit (set->bits, &set->committed, ref / 8 + 1, "checking the heap");
  set->bits[ref / 8] |= (guint8) (1 << (ref % 8));
}

static gboolean
has_class (const Checker *self, const PetriObject *object)
{
  return self->host->shapes->shapes[petri_object_get_class_id (object)].base_words != 0;
}

static char *
describe_object (const Checker *self, const PetriObject *object)
{
  PetriClassId id = petri_object_get_class_id (object);
  const char *name = self->get_class_name != NULL ? self->get_class_name (id) : NULL;

  if (name == NULL)
    return g_strdup_printf ("the object of class id %u at %p", id, object);
  return g_strdup_printf ("the %s at %p", name, object);
}

static char *
describe_slot (const Checker *self, const PetriRef *slot)
{
  if (self->holder == NULL)
    return g_strdup_printf ("a %s root", self->root_kind);

  g_autofree char *holder = describe_object (self, self->holder);
  gsize offset = (gsize) ((const char *) slot - (const char *) self->holder);
  PetriShape shape = self->host->shapes->shapes[petri_object_get_class_id (self->holder)];

  if (shape.flags & PETRI_SHAPE_REFERENCE_ARRAY)
    return g_strdup_printf ("element %zu of %s",
                            (offset - PETRI_ARRAY_ELEMENTS_OFFSET) / sizeof (PetriRef), holder);
  return g_strdup_printf ("the field at offset %zu of %s", offset, holder);
}

static void
fail_at_slot (Checker *self, const PetriRef *slot, const char *fault, const char *cause)
{
  g_autofree char *place = describe_slot (self, slot);

  self->problem =
      g_strdup_printf ("%s holds %#x, %s; likely cause: %s", place, *slot, fault, cause);
}

static gboolean
is_weak (const Checker *self, const PetriRef *slot)
{
  if (self->holder == NULL)
    return self->roots == PETRI_ROOTS_WEAK;

  PetriShape shape = self->host->shapes->shapes[petri_object_get_class_id (self->holder)];
  return (shape.flags & PETRI_SHAPE_STRENGTH_MASK)
         && slot
                == petri_object_get_slot (self->holder,
                                          self->host->reference_layout->referent_offset);
}

static const char *
guess_why_dangling (const Checker *self, const PetriRef *slot)
{
  PetriCollector *collector = self->collector;

  if (self->holder == NULL)
    return "a missed root";

  if (is_weak (self, slot))
    return "a stale reference: the referent was neither updated nor cleared";
  if (collector->is_young != NULL && collector->barriers.handle_table == NULL
      && !collector->is_young (collector, petri_object_get_direct_ref (self->holder))
      && collector->is_young (collector, *slot))
    return "a missing barrier: an old object's reference to a young one was not remembered";
  return "a stale reference: the slot was not traced, or not updated when its object moved";
}

static gboolean
check_header (Checker *self, const PetriRef *slot, PetriRef ref)
{
  guint64 header =
      petri_object_get_header (petri_barriers_get_object (&self->collector->barriers, ref));

  if (header & PETRI_HEADER_FORWARDED)
    fail_at_slot (self, slot, "an object that has been moved away",
                  guess_why_dangling (self, slot));
  else if (header & PETRI_HEADER_SELF_FORWARDED)
    fail_at_slot (self, slot, "an object still forwarded to itself",
                  "a header was not restored after a failed evacuation");
  return self->problem == NULL;
}

static void
check_slot (PetriRef *slot, gpointer data)
{
  Checker *self = data;
  PetriRef ref = *slot;

  if (ref == PETRI_NULL || self->problem != NULL)
    return;
  if (self->holder != NULL || self->roots == PETRI_ROOTS_WEAK || self->may_be_stale)
    ref = petri_collector_resolve (self->collector, ref);
  if (ref == PETRI_NULL && is_weak (self, slot))
    return;
  if (!set_contains (&self->objects, ref))
    {
      fail_at_slot (self, slot, "which is no object", guess_why_dangling (self, slot));
      return;
    }
  if (self->holder != NULL && self->collector->check_slot != NULL)
    {
      const char *missing = self->collector->check_slot (self->collector, self->holder, slot);
      if (missing != NULL)
        {
          fail_at_slot (self, slot, missing, "a missing barrier");
          return;
        }
    }
  if (!set_contains (&self->reached, ref) && check_header (self, slot, ref))
    {
      set_add (&self->reached, ref);
      g_array_append_val (self->pending, ref);
    }
}

static void
check_root (PetriRootVisitor *visitor, PetriRef *slot)
{
  check_slot (slot, visitor);
}

static void
note_object (PetriRef ref, PetriObject *object, gpointer data)
{
  Checker *self = data;

  if (has_class (self, object))
    {
      set_add (&self->objects, ref);
      self->holder = object;
    }
  else if (self->problem == NULL)
    {
      g_autofree char *previous =
          self->holder != NULL ? describe_object (self, self->holder) : g_strdup ("no object");
      self->problem = g_strdup_printf (
          "the header %#" G_GINT64_MODIFIER
          "x at %p, after %s, names no class; likely cause: a gap "
          "without a filler, an object of the wrong size, or a class id released too soon",
          petri_object_get_header (object), object, previous);
    }
}

static void
check_roots (Checker *self, PetriRoots roots, const char *kind)
{
  self->holder = NULL;
  self->roots = roots;
  self->root_kind = kind;
  self->may_be_stale =
      self->collector->before_root_store != NULL && !(roots & PETRI_ROOTS_ONLY_BARE);
  self->host->visit_roots (roots, &self->visitor);
}

static void
check_pending_objects (Checker *self)
{
  const PetriShapeTable *shapes = self->host->shapes;

  while (self->pending->len > 0 && self->problem == NULL)
    {
      PetriRef ref = g_array_index (self->pending, PetriRef, self->pending->len - 1);
      PetriObject *object = petri_barriers_get_object (&self->collector->barriers, ref);

      g_array_set_size (self->pending, self->pending->len - 1);
      self->holder = object;
      petri_object_foreach_slot (shapes, object, check_slot, self);
      if (shapes->shapes[petri_object_get_class_id (object)].flags & PETRI_SHAPE_STRENGTH_MASK)
        check_slot (petri_object_get_slot (object, self->host->reference_layout->referent_offset),
                    self);
    }
}

gboolean
petri_heap_check (const PetriHost *host, PetriCollector *collector,
                  const char *(*get_class_name) (PetriClassId id), GError **error)
{
  guint8 *sets = petri_vm_reserve (2 * SET_BYTES);
  if (sets == NULL)
    g_error ("no address space is left for checking the heap");

  g_autoptr (GArray) pending = g_array_new (FALSE, FALSE, sizeof (PetriRef));
  Checker self = { .visitor.visit = check_root,
                   .host = host,
                   .collector = collector,
                   .get_class_name = get_class_name,
                   .objects.bits = sets,
                   .reached.bits = sets + SET_BYTES,
                   .pending = pending };

  collector->walk (collector, note_object, &self);
  check_roots (&self, PETRI_ROOTS_THREADS, "thread");
  check_roots (&self, PETRI_ROOTS_GLOBAL, "global");
  check_roots (&self, PETRI_ROOTS_GLOBAL | PETRI_ROOTS_ONLY_BARE, "global");
  check_roots (&self, PETRI_ROOTS_CLASSES | PETRI_ROOTS_ONLY_BARE, "class");
  check_roots (&self, PETRI_ROOTS_WEAK, "weak");
  check_pending_objects (&self);
  petri_vm_unmap (sets, 2 * SET_BYTES);

  if (self.problem == NULL)
    return TRUE;
  g_set_error_literal (error, PETRI_HEAP_CHECK_ERROR, 0, self.problem);
  g_free (self.problem);
  return FALSE;
}

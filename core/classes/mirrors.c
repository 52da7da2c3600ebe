/* Mirrors, and the objects that a class or a loader keeps alive.
 *
 * What an unloadable class keeps hangs from its mirror, in a chain of two-element arrays, so it
 * dies with the class. A permanent class simply has global roots. */
#include "classes-private.h"

enum
{
  CELL_OBJECT,
  CELL_NEXT,
  CELL_LENGTH,
};

static const PetriInjectedField class_fields[] = {
  { "<class>", "J" },
  { "<statics>", "Ljava/lang/Object;" },
  { "<kept>", "Ljava/lang/Object;" },
  { NULL },
};

static const PetriInjectedField loader_fields[] = {
  { "<kept>", "Ljava/lang/Object;" },
  { NULL },
};

static guint32 statics_offset;

const PetriInjectedField *
petri_mirrors_get_injected_fields (const char *class_name)
{
  if (g_str_equal (class_name, "java/lang/Class"))
    return class_fields;
  return g_str_equal (class_name, "java/lang/ClassLoader") ? loader_fields : NULL;
}

void
petri_mirrors_start (void)
{
  PetriClass *class = petri_base_classes.class;

  petri_base_classes.mirror_class_offset = petri_class_find_field (class, "<class>", NULL)->offset;
  statics_offset = petri_class_find_field (class, "<statics>", NULL)->offset;
}

static const PetriRef *
add_root (PetriClass *klass, PetriTableKind kind, PetriRef object)
{
  PetriClassRecord *record = petri_class_get_record (klass);
  GSList *link = PETRI_CLASS_NEW (klass, GSList, 1);

  link->data = petri_root_new (kind, object);
  do
    link->next = g_atomic_pointer_get (&record->roots);
  while (!g_atomic_pointer_compare_and_exchange (&record->roots, link->next, link));
  return link->data;
}

void
petri_class_drop_roots (PetriClass *self)
{
  PetriClassRecord *record = petri_class_get_record (self);

  for (; record->roots != NULL; record->roots = record->roots->next)
    petri_root_free (record->roots->data);
}

/* Adds the object in the slot @object to the chain of the mirror or loader in the slot @keeper. */
static gboolean
hang (PetriThread *thread, const PetriRef *keeper, const PetriRef *object)
{
  PetriRef cell = petri_heap_new_array (thread, petri_base_classes.object_array, CELL_LENGTH);
  if (cell == PETRI_NULL)
    return FALSE;

  /* A loader's subclass might declare a field of any name, but cannot come first. */
  PetriClass *klass = petri_ref_get_class (*keeper);
  while (klass->super != petri_base_classes.object)
    klass = klass->super;
  guint32 offset = petri_class_find_field (klass, "<kept>", NULL)->offset;

  PetriRef next;
  petri_array_store (thread, cell, CELL_OBJECT, *object);
  do
    {
      next = petri_heap_load (thread, *keeper, offset);
      petri_array_store (thread, cell, CELL_NEXT, next);
    }
  while (petri_heap_compare_and_exchange (thread, *keeper, offset, next, cell) != next);
  return TRUE;
}

const PetriRef *
petri_class_keep (PetriThread *thread, PetriClass *self, PetriRef object)
{
  if (self->flags & PETRI_CLASS_PERMANENT)
    return add_root (self, PETRI_TABLE_GLOBAL, object);

  g_auto (PetriScope) scope = petri_scope_open (thread);
  PetriRef *kept = petri_handle_new (thread, object);
  PetriRef *mirror = petri_handle_new (thread, petri_class_get_mirror (self));
  return hang (thread, mirror, kept) ? add_root (self, PETRI_TABLE_CLASSES, *kept) : NULL;
}

gboolean
petri_loader_keep (PetriThread *thread, PetriLoader *self, PetriClass *klass)
{
  g_auto (PetriScope) scope = petri_scope_open (thread);
  return hang (thread, self->object, petri_handle_new (thread, petri_class_get_mirror (klass)));
}

static gboolean
create_holder (PetriThread *thread, PetriClass *klass, const PetriRef *mirror)
{
  PetriClassId id = petri_class_get_record (klass)->holder_id;
  PetriRef holder = petri_heap_allocate (thread, id, 0);

  if (holder == PETRI_NULL)
    return FALSE;
  petri_root_set (&petri_class_objects[id], holder);
  petri_heap_store (thread, holder, PETRI_FIELDS_OFFSET, *mirror);
  petri_heap_store (thread, *mirror, statics_offset, holder);
  return TRUE;
}

/* Leaves a handle on the mirror in the caller's scope. */
gboolean
petri_class_create_mirror (PetriThread *thread, PetriClass *self, const PetriDefinition *definition)
{
  PetriRef *mirror =
      petri_handle_new (thread, petri_heap_allocate (thread, petri_base_classes.class->id, 0));

  if (*mirror == PETRI_NULL)
    return FALSE;
  *(PetriClass **) petri_ref_get_field (*mirror, petri_base_classes.mirror_class_offset) = self;
  petri_root_set (&petri_class_objects[self->id], *mirror);
  if (self->flags & PETRI_CLASS_PERMANENT)
    add_root (self, PETRI_TABLE_GLOBAL, *mirror);

  return (self->statics == NULL || create_holder (thread, self, mirror))
         && petri_vm.library->loading->complete_mirror (thread, self, definition);
}

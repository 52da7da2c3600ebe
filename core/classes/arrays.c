/* The classes that have no class file: arrays and primitives. */
#include "classes-private.h"

#define ARRAY_ACCESS (PETRI_ACC_FINAL | PETRI_ACC_ABSTRACT)

static const struct
{
  PetriType type;
  const char *name;
} primitive_types[] = {
  { PETRI_TYPE_BOOLEAN, "boolean" }, { PETRI_TYPE_BYTE, "byte" },     { PETRI_TYPE_CHAR, "char" },
  { PETRI_TYPE_SHORT, "short" },     { PETRI_TYPE_INT, "int" },       { PETRI_TYPE_LONG, "long" },
  { PETRI_TYPE_FLOAT, "float" },     { PETRI_TYPE_DOUBLE, "double" }, { PETRI_TYPE_VOID, "void" },
};

static PetriClass *primitives['Z' + 1];
static PetriClass *array_interfaces[2];

PetriClass *
petri_class_for_primitive (PetriType type)
{
  return (gsize) type < G_N_ELEMENTS (primitives) ? primitives[type] : NULL;
}

PetriClass *
petri_class_for_primitive_array (PetriType element_type)
{
  return primitives[element_type]->array_class;
}

static gboolean
create_primitive (PetriThread *thread, PetriType type, const char *name)
{
  g_auto (PetriScope) scope = petri_scope_open (thread);
  PetriClass *klass = petri_class_new (petri_boot_loader, PETRI_CLASS_PERMANENT);

  petri_class_take_name (klass, g_strdup (name));
  klass->primitive_type = type;
  klass->access = PETRI_ACC_PUBLIC | ARRAY_ACCESS;
  klass->state = PETRI_CLASS_INITIALISED;
  klass->itable = petri_base_classes.object->itable;
  primitives[type] = klass;
  if (!petri_class_assign_ids (thread, klass, FALSE))
    return FALSE;
  petri_class_fill_supertypes (klass, NULL, NULL, 0, TRUE);
  if (!petri_class_create_mirror (thread, klass, NULL))
    return FALSE;

  g_mutex_lock (&petri_classes_lock);
  petri_class_publish (klass);
  g_mutex_unlock (&petri_classes_lock);
  return type == PETRI_TYPE_VOID || petri_class_get_array_class (thread, klass) != NULL;
}

gboolean
petri_primitives_create (PetriThread *thread)
{
  array_interfaces[0] = petri_base_classes.cloneable;
  array_interfaces[1] = petri_base_classes.serializable;
  for (gsize i = 0; i < G_N_ELEMENTS (primitive_types); i++)
    if (!create_primitive (thread, primitive_types[i].type, primitive_types[i].name))
      return FALSE;
  return TRUE;
}

/* S[] is a supertype of T[] whenever S is one of T. Returns the nearest of those in the display,
 * and adds the secondary ones to @others. */
static PetriClass *
find_supertypes (PetriThread *thread, PetriClass *component, GPtrArray *others)
{
  for (gsize i = 0; i < G_N_ELEMENTS (array_interfaces); i++)
    g_ptr_array_add (others, array_interfaces[i]);
  for (const PetriClassId *id = component->secondary_supers; *id != 0; id++)
    {
      PetriClass *other = petri_class_get_array_class (thread, petri_classes[*id]);
      if (other == NULL)
        return NULL;
      g_ptr_array_add (others, other);
    }

  for (int i = component->display_index - 1; i >= 0; i--)
    if (component->display[i] != 0)
      return petri_class_get_array_class (thread, petri_classes[component->display[i]]);
  return petri_base_classes.object;
}

static char *
dup_array_name (const PetriClass *component)
{
  if (petri_class_is_primitive (component))
    return g_strdup_printf ("[%c", component->primitive_type);
  return g_strdup_printf (petri_class_is_array (component) ? "[%s" : "[L%s;", component->name);
}

static PetriClass *
new_array_class (PetriClass *component)
{
  PetriClass *object = petri_base_classes.object;
  PetriClass *klass = petri_class_new (component->loader, component->flags & PETRI_CLASS_PERMANENT);

  petri_class_take_name (klass, dup_array_name (component));
  klass->component = component;
  klass->element_type = component->primitive_type;
  klass->access = (component->access & PETRI_ACC_PUBLIC) | ARRAY_ACCESS;
  klass->state = PETRI_CLASS_INITIALISED;
  klass->super = object;
  klass->interfaces = array_interfaces;
  klass->interface_count = G_N_ELEMENTS (array_interfaces);
  klass->vtable = object->vtable;
  klass->vtable_length = object->vtable_length;
  klass->itable = object->itable;
  return klass;
}

static gboolean
build_array_class (PetriThread *thread, PetriClass *klass)
{
  PetriClass *component = klass->component;
  g_autoptr (GPtrArray) others = g_ptr_array_new ();
  PetriClass *parent = find_supertypes (thread, component, others);

  if (parent == NULL || !petri_class_assign_ids (thread, klass, FALSE))
    return FALSE;
  petri_class_fill_supertypes (klass, parent, (PetriClass **) others->pdata, others->len,
                               component->display_index < PETRI_DISPLAY_SIZE);
  petri_shapes.shapes[klass->id] = (PetriShape){
    .base_words = PETRI_ARRAY_ELEMENTS_OFFSET / 8,
    .element_size = petri_type_get_size (klass->element_type),
    .flags = petri_class_is_primitive (component) ? 0 : PETRI_SHAPE_REFERENCE_ARRAY,
  };
  if (!petri_class_create_mirror (thread, klass, NULL))
    return FALSE;

  /* The two live and die together. */
  return (klass->flags & PETRI_CLASS_PERMANENT)
         || (petri_class_keep (thread, klass, petri_class_get_mirror (component)) != NULL
             && petri_class_keep (thread, component, petri_class_get_mirror (klass)) != NULL);
}

PetriClass *
petri_class_get_array_class (PetriThread *thread, PetriClass *self)
{
  PetriClass *klass = g_atomic_pointer_get (&self->array_class);
  if (G_LIKELY (klass != NULL))
    return klass;

  if (strspn (self->name, "[") >= PETRI_MAX_DIMENSIONS || self->primitive_type == PETRI_TYPE_VOID)
    {
      petri_throw (thread, "java/lang/IllegalArgumentException", NULL);
      return NULL;
    }

  g_auto (PetriScope) scope = petri_scope_open (thread);
  petri_handle_new (thread, petri_class_get_mirror (self));
  klass = new_array_class (self);
  if (!build_array_class (thread, klass))
    {
      petri_class_abandon (klass);
      return NULL;
    }

  g_mutex_lock (&petri_classes_lock);
  if (self->array_class == NULL)
    {
      petri_class_publish (klass);
      g_atomic_pointer_set (&self->array_class, klass);
    }
  g_mutex_unlock (&petri_classes_lock);
  if (self->array_class != klass)
    petri_class_abandon (klass);
  return self->array_class;
}

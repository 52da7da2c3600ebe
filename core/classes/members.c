/* Looking up fields and methods by name, as JVMS 5.4.3.2 to 5.4.3.4 describe it. */
#include "classes-private.h"

/* A plain search through this many methods is as fast as hashing. */
#define MAX_UNINDEXED_METHODS 8

static guint32
hash_method (const char *name, const char *descriptor)
{
  return petri_symbol_get_hash (name) + petri_symbol_get_hash (descriptor);
}

void
petri_class_index_methods (PetriClass *self)
{
  PetriClassRecord *record = petri_class_get_record (self);

  if (self->method_count <= MAX_UNINDEXED_METHODS)
    return;

  guint32 mask = (2U << g_bit_storage (self->method_count)) - 1;
  record->method_index_mask = mask;
  record->method_index = PETRI_CLASS_NEW (self, guint16, mask + 1);
  for (guint i = 0; i < self->method_count; i++)
    {
      guint32 place = hash_method (self->methods[i].name, self->methods[i].descriptor);
      while (record->method_index[place & mask] != 0)
        place++;
      record->method_index[place & mask] = i + 1;
    }
}

PetriMethod *
petri_class_get_declared_method (const PetriClass *self, const char *name, const char *descriptor)
{
  const PetriClassRecord *record = petri_class_get_record (self);

  if (record->method_index == NULL || descriptor == NULL)
    {
      for (guint i = 0; i < self->method_count; i++)
        if (self->methods[i].name == name
            && (self->methods[i].descriptor == descriptor || descriptor == NULL))
          return &self->methods[i];
      return NULL;
    }

  for (guint32 place = hash_method (name, descriptor);; place++)
    {
      guint number = record->method_index[place & record->method_index_mask];
      if (number == 0)
        return NULL;
      PetriMethod *method = &self->methods[number - 1];
      if (method->name == name && method->descriptor == descriptor)
        return method;
    }
}

static PetriField *
get_declared_field (const PetriClass *klass, const char *name, const char *descriptor)
{
  for (guint i = 0; i < klass->field_count; i++)
    if (klass->fields[i].name == name
        && (klass->fields[i].descriptor == descriptor || descriptor == NULL))
      return &klass->fields[i];
  return NULL;
}

static PetriField *
look_up_interface_field (const PetriClass *interface, const char *name, const char *descriptor)
{
  PetriField *field = get_declared_field (interface, name, descriptor);

  for (const PetriClassId *id = interface->secondary_supers; field == NULL && *id != 0; id++)
    field = get_declared_field (petri_classes[*id], name, descriptor);
  return field;
}

static PetriField *
look_up_field (PetriClass *self, const char *name, const char *descriptor)
{
  PetriField *field = NULL;

  for (; field == NULL && self != NULL; self = self->super)
    {
      field = get_declared_field (self, name, descriptor);
      for (guint i = 0; field == NULL && i < self->interface_count; i++)
        field = look_up_interface_field (self->interfaces[i], name, descriptor);
    }
  return field;
}

/* The method that @klass, if it is an interface, offers to its subtypes. */
static PetriMethod *
get_inheritable_method (const PetriClass *klass, const char *name, const char *descriptor)
{
  if (!petri_class_is_interface (klass))
    return NULL;

  PetriMethod *method = petri_class_get_declared_method (klass, name, descriptor);
  return method != NULL && !(method->access & (PETRI_ACC_STATIC | PETRI_ACC_PRIVATE)) ? method
                                                                                      : NULL;
}

static gboolean
is_maximally_specific (const PetriClass *klass, const PetriMethod *method)
{
  for (const PetriClassId *id = klass->secondary_supers; *id != 0; id++)
    {
      const PetriClass *other = petri_classes[*id];
      if (other != method->owner && petri_class_is_subtype (other, method->owner)
          && get_inheritable_method (other, method->name, method->descriptor) != NULL)
        return FALSE;
    }
  return TRUE;
}

PetriMethod *
petri_class_look_up_in_interfaces (const PetriClass *self, const char *name, const char *descriptor,
                                   PetriMethod **rival)
{
  PetriMethod *best = NULL;

  *rival = NULL;
  for (const PetriClassId *id = self->secondary_supers; *id != 0; id++)
    {
      PetriMethod *method = get_inheritable_method (petri_classes[*id], name, descriptor);
      if (method == NULL || (best != NULL && (method->access & PETRI_ACC_ABSTRACT))
          || !is_maximally_specific (self, method))
        continue;
      if (best == NULL || (best->access & PETRI_ACC_ABSTRACT))
        best = method;
      else
        *rival = method;
    }
  return best;
}

static PetriMethod *
look_up_method (PetriClass *self, const char *name, const char *descriptor)
{
  for (PetriClass *klass = self; klass != NULL; klass = klass->super)
    {
      PetriMethod *method = petri_class_get_declared_method (klass, name, descriptor);

      /* An interface has only the public instance methods of Object. */
      if (method != NULL
          && (klass == self || !petri_class_is_interface (self)
              || (method->access & (PETRI_ACC_PUBLIC | PETRI_ACC_STATIC)) == PETRI_ACC_PUBLIC))
        return method;
    }

  PetriMethod *rival;
  return petri_class_look_up_in_interfaces (self, name, descriptor, &rival);
}

/* A text that is no symbol is no member's. */
static gboolean
find_symbols (const char **name, const char **descriptor)
{
  return (*name = petri_symbol_find (*name)) != NULL
         && (*descriptor == NULL || (*descriptor = petri_symbol_find (*descriptor)) != NULL);
}

PetriField *
petri_class_find_field (PetriClass *self, const char *name, const char *descriptor)
{
  return find_symbols (&name, &descriptor) ? look_up_field (self, name, descriptor) : NULL;
}

PetriMethod *
petri_class_find_method (PetriClass *self, const char *name, const char *descriptor)
{
  return find_symbols (&name, &descriptor) ? look_up_method (self, name, descriptor) : NULL;
}

/* Verification types and their subtyping (JVMS 4.10.1.2). Classes are known by name, and loaded
 * only when two names differ. */
#include "checker-private.h"

PetriVType
petri_checker_name_type (PetriChecker *self, const char *text)
{
  PetriVName *name = g_hash_table_lookup (self->names_by_text, text);

  if (name == NULL)
    {
      gsize size = strlen (text) + 1;
      name = petri_scratch_allocate (&self->class_scratch, sizeof (PetriVName) + size);
      name->type = petri_vtype_make (PETRI_V_NAMED, self->names->len);
      memcpy (name->text, text, size);
      g_ptr_array_add (self->names, name);
      g_hash_table_insert (self->names_by_text, name->text, name);
    }
  return name->type;
}

static PetriVName *
get_vname (const PetriChecker *self, PetriVType type)
{
  return self->names->pdata[petri_vtype_get_number (type)];
}

const char *
petri_checker_get_name (const PetriChecker *self, PetriVType type)
{
  return petri_vtype_get_kind (type) == PETRI_V_NAMED ? get_vname (self, type)->text : "";
}

PetriVType
petri_checker_get_pool_type (PetriChecker *self, guint index)
{
  if (petri_pool_get_tag (self->klass, index) != PETRI_CONSTANT_CLASS)
    {
      petri_checker_fail (self, "Illegal type at constant pool entry");
      return self->object_type;
    }
  if (self->pool_types[index] == 0)
    self->pool_types[index] =
        petri_checker_name_type (self, petri_pool_get_text (self->klass, index));
  return self->pool_types[index];
}

PetriVType
petri_vtype_for_primitive (char letter)
{
  switch (letter)
    {
    case PETRI_TYPE_LONG:
      return PETRI_V_LONG;
    case PETRI_TYPE_FLOAT:
      return PETRI_V_FLOAT;
    case PETRI_TYPE_DOUBLE:
      return PETRI_V_DOUBLE;
    case PETRI_TYPE_VOID:
      return PETRI_V_VOID;
    default:
      return PETRI_V_INT;
    }
}

/* Advances *@descriptor past the type. */
static PetriVType
read_type (PetriChecker *self, const char **descriptor)
{
  const char *start = *descriptor;
  const char *end = *descriptor = petri_descriptor_skip_type (start);

  if (petri_descriptor_get_type (start) != PETRI_TYPE_REFERENCE)
    return petri_vtype_for_primitive (*start);

  g_autofree char *name =
      *start == '[' ? g_strndup (start, end - start) : g_strndup (start + 1, end - start - 2);
  return petri_checker_name_type (self, name);
}

PetriVType
petri_checker_get_component (PetriChecker *self, PetriVType array)
{
  const char *descriptor = petri_checker_get_name (self, array) + 1;
  return read_type (self, &descriptor);
}

const PetriSignature *
petri_checker_get_signature (PetriChecker *self, const char *descriptor)
{
  PetriSignature *signature = g_hash_table_lookup (self->signatures, descriptor);
  if (signature != NULL)
    return signature;

  PetriVType arguments[PETRI_MAX_ARGUMENT_SLOTS];
  guint count = 0;
  const char *next = descriptor;
  if (*next == '(')
    {
      for (next++; *next != ')'; count++)
        arguments[count] = read_type (self, &next);
      next++;
    }

  signature = petri_scratch_allocate (&self->class_scratch,
                                      sizeof (PetriSignature) + count * sizeof (PetriVType));
  signature->result = read_type (self, &next);
  signature->argument_count = count;
  for (guint i = 0; i < count; i++)
    {
      signature->arguments[i] = arguments[i];
      signature->argument_slots += petri_vtype_get_width (arguments[i]);
    }
  g_hash_table_insert (self->signatures, (gpointer) descriptor, signature);
  return signature;
}

static PetriClass *
load (PetriChecker *self, PetriVType type)
{
  PetriVName *name = get_vname (self, type);

  if (type == self->this_type)
    return self->klass;
  if (name->klass == NULL && !self->has_failed)
    {
      name->klass =
          petri_loader_require_for (self->thread, self->klass->loader, name->text, "verification");
      self->has_failed = name->klass == NULL;
    }
  return name->klass;
}

static gboolean
is_array_of_references (const char *name)
{
  return name[0] == '[' && petri_descriptor_get_type (name + 1) == PETRI_TYPE_REFERENCE;
}

static gboolean
is_name_assignable (PetriChecker *self, PetriVType from, PetriVType to)
{
  const char *from_name = petri_checker_get_name (self, from);
  const char *to_name = petri_checker_get_name (self, to);

  if (from == to || to == self->object_type)
    return TRUE;
  if (to_name[0] == '[')
    return is_array_of_references (from_name) && is_array_of_references (to_name)
           && is_name_assignable (self, petri_checker_get_component (self, from),
                                  petri_checker_get_component (self, to));
  if (from_name[0] == '[')
    return g_str_equal (to_name, "java/lang/Cloneable")
           || g_str_equal (to_name, "java/io/Serializable");

  /* Any class passes as any interface: the call checks, when it runs. */
  PetriClass *to_class = load (self, to);
  if (to_class == NULL || petri_class_is_interface (to_class))
    return to_class != NULL;

  PetriClass *from_class = load (self, from);
  return from_class != NULL && petri_class_is_subtype (from_class, to_class);
}

gboolean
petri_checker_is_assignable (PetriChecker *self, PetriVType from, PetriVType to)
{
  guint kind = petri_vtype_get_kind (from);

  if (from == to || to == PETRI_V_TOP)
    return TRUE;
  if (to == PETRI_V_REFERENCE)
    return kind >= PETRI_V_NULL && kind <= PETRI_V_UNINITIALISED;
  return petri_vtype_get_kind (to) == PETRI_V_NAMED
         && (kind == PETRI_V_NULL
             || (kind == PETRI_V_NAMED && is_name_assignable (self, from, to)));
}

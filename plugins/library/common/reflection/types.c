/* Turns descriptors and attributes into the objects that reflection hands out. */
#include "agents.h"
#include "reflection.h"

static PetriKnownClass class_class = { "java/lang/Class" };
static PetriKnownClass object_class = { "java/lang/Object" };

static PetriRef *
hold (PetriThread *thread, PetriRef object)
{
  return object != PETRI_NULL ? petri_handle_new (thread, object) : NULL;
}

PetriRef *
petri_new_array_handle (PetriThread *thread, PetriKnownClass *component, gsize length)
{
  return hold (thread, petri_known_new_array (thread, component, (gint32) length));
}

PetriRef *
petri_new_object_array_handle (PetriThread *thread, gsize length)
{
  return petri_new_array_handle (thread, &object_class, length);
}

PetriRef *
petri_new_instance_handle (PetriThread *thread, PetriKnownClass *known)
{
  return hold (thread, petri_known_new (thread, known));
}

PetriRef
petri_reflect_classes (PetriThread *thread, PetriClass *const *classes, gsize count)
{
  PetriRef array = petri_known_new_array (thread, &class_class, (gint32) count);

  for (gsize i = 0; array != PETRI_NULL && i < count; i++)
    petri_array_store (thread, array, (gint32) i, petri_class_get_mirror (classes[i]));
  return array;
}

/* The class for the field descriptor, or "V", at @start. */
static PetriClass *
require_type (PetriThread *thread, PetriLoader *loader, const char *start)
{
  const char *end = petri_descriptor_skip_type (start);

  if (petri_descriptor_get_type (start) != PETRI_TYPE_REFERENCE)
    return petri_class_for_primitive ((PetriType) *start);

  g_autofree char *name =
      *start == '[' ? g_strndup (start, end - start) : g_strndup (start + 1, end - start - 2);
  return petri_loader_require_for (thread, loader, name, "a signature");
}

PetriRef
petri_reflect_type (PetriThread *thread, PetriClass *user, const char *descriptor)
{
  return petri_mirror_or_null (require_type (thread, user->loader, descriptor));
}

PetriRef
petri_reflect_parameter_types (PetriThread *thread, PetriClass *user, const char *descriptor)
{
  g_auto (PetriScope) scope = petri_scope_open (thread);
  gsize count = 0;

  for (const char *type = descriptor + 1; *type != ')'; type = petri_descriptor_skip_type (type))
    count++;

  PetriRef *types = petri_new_array_handle (thread, &class_class, count);
  if (types == NULL)
    return PETRI_NULL;

  const char *type = descriptor + 1;
  for (gsize i = 0; i < count; i++, type = petri_descriptor_skip_type (type))
    if (!petri_fill_element (thread, types, i, petri_reflect_type (thread, user, type)))
      return PETRI_NULL;
  return *types;
}

PetriRef
petri_reflect_return_type (PetriThread *thread, PetriClass *user, const char *descriptor)
{
  const char *type = descriptor + 1;

  /* A class's name may hold a parenthesis, so searching for one would not do. */
  while (*type != ')')
    type = petri_descriptor_skip_type (type);
  return petri_reflect_type (thread, user, type + 1);
}

PetriRef
petri_reflect_annotations (PetriThread *thread, PetriClass *version, const char *name,
                           PetriBytes body)
{
  if (body.data == NULL)
    return PETRI_NULL;

  PetriRef bytes = petri_new_byte_array (thread, body.data, body.length);
  if (bytes != PETRI_NULL && version->epoch != 0
      && !petri_agent_hooks.renumber_annotations (version, name, petri_array_get_elements (bytes),
                                                  body.length))
    return PETRI_THROW ("java/lang/InternalError", "%s has had too many annotations", version->name)
        .ref;
  return bytes;
}

PetriRef
petri_reflect_text (PetriThread *thread, PetriClass *klass, PetriBytes attribute)
{
  PetriReader reader = petri_reader_open (attribute);

  return petri_string_intern_text (
      thread, petri_pool_find_text (klass, petri_reader_u16 (&reader), PETRI_CONSTANT_UTF8));
}

gboolean
petri_widen (PetriType from, PetriType to, PetriValue *value)
{
  static const char order[] = "BSIJFD";
  const char *source = strchr (order, from == PETRI_TYPE_CHAR ? PETRI_TYPE_INT : from);

  if (from == to)
    return TRUE;
  if (source == NULL || strchr (source, to) == NULL)
    return FALSE;

  gint64 whole = from == PETRI_TYPE_LONG ? value->j : value->i;
  if (to == PETRI_TYPE_DOUBLE)
    value->d = from == PETRI_TYPE_FLOAT ? (double) value->f : (double) whole;
  else if (to == PETRI_TYPE_FLOAT)
    value->f = (float) whole;
  else
    value->j = whole;
  return TRUE;
}

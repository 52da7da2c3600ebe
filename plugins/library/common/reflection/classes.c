/* What java.lang.Class tells of a class by itself: its name, attributes and record components. */
#include "reflection.h"

#define COMPONENT "java/lang/reflect/RecordComponent"

static PetriKnownField class_name = { "java/lang/Class", "name" };

PetriRef
petri_reflect_class_name (PetriThread *thread, PetriClass *klass)
{
  PetriRef name = petri_get_ref (thread, petri_class_get_mirror (klass), &class_name);

  if (name != PETRI_NULL)
    return name;

  g_autofree char *text = petri_class_dup_java_name (klass);
  name = petri_string_intern_text (thread, text);
  petri_set_ref (thread, petri_class_get_mirror (klass), &class_name, name);
  return name;
}

PETRI_NATIVE (init_class_name)
{
  return PETRI_REF (petri_reflect_class_name (thread, petri_class_from_mirror (arguments[0].ref)));
}

PETRI_NATIVE (is_hidden)
{
  PetriClass *klass = petri_class_from_mirror (arguments[0].ref);

  return PETRI_BOOLEAN (!petri_class_is_array (klass) && (klass->flags & PETRI_CLASS_HIDDEN));
}

PETRI_NATIVE (is_record)
{
  return PETRI_BOOLEAN (petri_class_from_mirror (arguments[0].ref)->flags & PETRI_CLASS_RECORD);
}

PETRI_NATIVE (get_interfaces)
{
  PetriClass *klass = petri_class_from_mirror (arguments[0].ref);
  PetriClass *of_arrays[] = { petri_base_classes.cloneable, petri_base_classes.serializable };

  if (petri_class_is_array (klass))
    return PETRI_REF (petri_reflect_classes (thread, of_arrays, G_N_ELEMENTS (of_arrays)));
  return PETRI_REF (petri_reflect_classes (thread, klass->interfaces, klass->interface_count));
}

PETRI_NATIVE (get_generic_signature)
{
  PetriClass *version = petri_class_get_version (petri_class_from_mirror (arguments[0].ref));

  return PETRI_REF (
      petri_reflect_text (thread, version, petri_class_get_attribute (version, "Signature")));
}

static PetriValue
reflect_attribute (PetriThread *thread, PetriRef mirror, const char *name)
{
  PetriClass *version = petri_class_get_version (petri_class_from_mirror (mirror));

  return PETRI_REF (
      petri_reflect_annotations (thread, version, name, petri_class_get_attribute (version, name)));
}

PETRI_NATIVE (get_annotations)
{
  return reflect_attribute (thread, arguments[0].ref, "RuntimeVisibleAnnotations");
}

PETRI_NATIVE (get_type_annotations)
{
  return reflect_attribute (thread, arguments[0].ref, "RuntimeVisibleTypeAnnotations");
}

/* Reads one of a record component's attributes from @record. */
static gboolean
fill_component_attribute (PetriThread *thread, PetriClass *klass, PetriRef *component,
                          PetriReader *record)
{
  static PetriKnownField signature = { COMPONENT, "signature" },
                         annotations = { COMPONENT, "annotations" },
                         type_annotations = { COMPONENT, "typeAnnotations" };
  const char *name = petri_pool_get_text (klass, petri_reader_u16 (record));
  PetriBytes body = petri_reader_take (record, petri_reader_u32 (record));

  if (g_str_equal (name, "Signature"))
    return petri_fill_field (thread, component, &signature,
                             petri_reflect_text (thread, klass, body));
  if (g_str_equal (name, "RuntimeVisibleAnnotations"))
    return petri_fill_field (thread, component, &annotations,
                             petri_reflect_annotations (thread, klass, name, body));
  if (g_str_equal (name, "RuntimeVisibleTypeAnnotations"))
    return petri_fill_field (thread, component, &type_annotations,
                             petri_reflect_annotations (thread, klass, name, body));
  return TRUE;
}

static PetriKnownClass component_class = { COMPONENT };

/* Reads the next component from @record. */
static PetriRef
reflect_component (PetriThread *thread, PetriClass *klass, PetriReader *record)
{
  static PetriKnownField owner = { COMPONENT, "clazz" }, name_field = { COMPONENT, "name" },
                         type = { COMPONENT, "type" }, accessor_field = { COMPONENT, "accessor" };
  g_auto (PetriScope) scope = petri_scope_open (thread);
  const char *name = petri_pool_get_text (klass, petri_reader_u16 (record));
  const char *descriptor = petri_pool_get_text (klass, petri_reader_u16 (record));
  g_autofree char *accessor_descriptor = g_strconcat ("()", descriptor, NULL);
  PetriMethod *accessor =
      petri_class_find_method (petri_version_get_class (klass), name, accessor_descriptor);
  PetriRef *self = petri_new_instance_handle (thread, &component_class);

  gboolean filled =
      self != NULL && petri_fill_field (thread, self, &owner, petri_class_get_mirror (klass))
      && petri_fill_field (thread, self, &name_field, petri_string_intern_text (thread, name))
      && petri_fill_field (thread, self, &type, petri_reflect_type (thread, klass, descriptor))
      && (accessor == NULL
          || petri_fill_field (thread, self, &accessor_field,
                               petri_reflect_method (thread, accessor)));
  for (guint count = petri_reader_u16 (record); filled && count > 0; count--)
    filled = fill_component_attribute (thread, klass, self, record);
  return filled ? *self : PETRI_NULL;
}

PETRI_NATIVE (get_record_components)
{
  PetriClass *klass = petri_class_from_mirror (arguments[0].ref);

  if (!(klass->flags & PETRI_CLASS_RECORD) || !petri_class_link (thread, klass))
    return PETRI_VOID;

  PetriClass *version = petri_class_get_version (klass);
  PetriReader record = petri_reader_open (petri_class_get_attribute (version, "Record"));
  guint count = petri_reader_u16 (&record);
  PetriRef *components = petri_new_array_handle (thread, &component_class, count);
  if (components == NULL)
    return PETRI_VOID;
  for (guint i = 0; i < count; i++)
    if (!petri_fill_element (thread, components, i, reflect_component (thread, version, &record)))
      return PETRI_VOID;
  return PETRI_REF (*components);
}

PETRI_NATIVES (class, "java/lang/Class", { "initClassName", init_class_name },
               { "isHidden", is_hidden }, { "isRecord0", is_record },
               { "getInterfaces0", get_interfaces },
               { "getGenericSignature0", get_generic_signature },
               { "getRawAnnotations", get_annotations },
               { "getRawTypeAnnotations", get_type_annotations },
               { "getRecordComponents0", get_record_components });

/* What a new version of a class must keep: its supertypes, modifiers, nest and members. */
#include "redefinition.h"

static gboolean
have_same_supertypes (const PetriClass *klass, const PetriClass *version)
{
  return klass->super == version->super && klass->interface_count == version->interface_count
         && memcmp (klass->interfaces, version->interfaces,
                    klass->interface_count * sizeof (gpointer))
                == 0;
}

static gint
compare_addresses (gconstpointer first, gconstpointer second)
{
  guintptr a = *(const guintptr *) first, b = *(const guintptr *) second;

  return (a > b) - (a < b);
}

/* Passes over a record component's attributes. NULL if it has no generic type. */
static const char *
read_signature (PetriClass *klass, PetriReader *reader)
{
  PetriBytes signature = petri_attributes_find (klass, reader, "Signature");

  return signature.length == 2 ? petri_pool_get_text (klass, petri_read_u16 (signature.data))
                               : NULL;
}

/* The symbols that the attribute names, which is a record's components or a set of classes. */
static GPtrArray *
list_names (PetriClass *klass, const char *name)
{
  PetriBytes attribute = petri_class_get_attribute (klass, name);
  PetriReader reader = petri_reader_open (attribute);
  GPtrArray *names = g_ptr_array_new ();
  gboolean is_record = g_str_equal (name, "Record");

  if (is_record && attribute.data != NULL)
    g_ptr_array_add (names, NULL); /* one without components is still a record */
  for (guint count = g_str_equal (name, "NestHost") ? 1 : petri_reader_u16 (&reader);
       count > 0 && petri_reader_get_remaining (&reader) > 0; count--)
    {
      for (guint i = 0; i < (is_record ? 2 : 1); i++)
        g_ptr_array_add (names, (gpointer) petri_pool_get_text (klass, petri_reader_u16 (&reader)));
      if (is_record)
        g_ptr_array_add (names, (gpointer) read_signature (klass, &reader));
    }
  if (!is_record)
    g_ptr_array_sort (names, compare_addresses);
  return names;
}

static gboolean
have_same_attribute (PetriClass *klass, PetriClass *version, const char *name)
{
  g_autoptr (GPtrArray) before = list_names (klass, name);
  g_autoptr (GPtrArray) after = list_names (version, name);

  return before->len == after->len
         && (before->len == 0
             || memcmp (before->pdata, after->pdata, before->len * sizeof (gpointer)) == 0);
}

static gboolean
have_same_fields (const PetriClass *klass, const PetriClass *version)
{
  if (klass->field_count != version->field_count)
    return FALSE;
  for (guint i = 0; i < klass->field_count; i++)
    {
      const PetriField *before = &klass->fields[i], *after = &version->fields[i];

      if (before->name != after->name || before->descriptor != after->descriptor
          || before->access != after->access)
        return FALSE;
    }
  return TRUE;
}

/* They may come in another order, and may become native or cease to be. */
static jvmtiError
check_methods (const PetriClass *klass, const PetriClass *version)
{
  for (guint i = 0; i < version->method_count; i++)
    {
      const PetriMethod *after = &version->methods[i];
      const PetriMethod *before =
          petri_class_get_declared_method (klass, after->name, after->descriptor);

      PETRI_JVMTI_REQUIRE (before != NULL, UNSUPPORTED_REDEFINITION_METHOD_ADDED);
      PETRI_JVMTI_REQUIRE (((before->access ^ after->access) & ~PETRI_ACC_NATIVE) == 0,
                           UNSUPPORTED_REDEFINITION_METHOD_MODIFIERS_CHANGED);
    }
  for (guint i = 0; i < klass->method_count; i++)
    PETRI_JVMTI_REQUIRE (petri_class_get_declared_method (version, klass->methods[i].name,
                                                          klass->methods[i].descriptor)
                             != NULL,
                         UNSUPPORTED_REDEFINITION_METHOD_DELETED);

  /* Nothing has checked a boot class for a method that comes twice. */
  PETRI_JVMTI_REQUIRE (klass->method_count == version->method_count, INVALID_CLASS_FORMAT);
  return JVMTI_ERROR_NONE;
}

jvmtiError
petri_version_check_shape (PetriClass *klass, PetriClass *version)
{
  static const char *const attributes[] = { "NestHost", "NestMembers", "Record",
                                            "PermittedSubclasses" };

  PETRI_JVMTI_REQUIRE (have_same_supertypes (klass, version),
                       UNSUPPORTED_REDEFINITION_HIERARCHY_CHANGED);
  PETRI_JVMTI_REQUIRE (klass->access == version->access,
                       UNSUPPORTED_REDEFINITION_CLASS_MODIFIERS_CHANGED);
  for (gsize i = 0; i < G_N_ELEMENTS (attributes); i++)
    PETRI_JVMTI_REQUIRE (have_same_attribute (klass, version, attributes[i]),
                         UNSUPPORTED_REDEFINITION_CLASS_ATTRIBUTE_CHANGED);
  PETRI_JVMTI_REQUIRE (have_same_fields (klass, version), UNSUPPORTED_REDEFINITION_SCHEMA_CHANGED);
  return check_methods (klass, version);
}

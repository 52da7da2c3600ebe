/* HotSpot's words for linkage errors, which programs and their tests quote. */
#include "classes/classes.h"
#include "common.h"
#include "jdk.h"
#include "parts.h"

/* The parts of a violation as messages spell them; NULL for those that it lacks. */
typedef struct
{
  const char *klass;
  const char *other;
  const char *owner; /* of the field or the method */
  const char *method;
} Names;

static const char *
get_kind (const PetriClass *self)
{
  if (petri_class_is_interface (self))
    return "interface";
  return self->access & PETRI_ACC_ABSTRACT ? "abstract class" : "class";
}

static char *
describe_supertype (const PetriViolation *violation, Names names)
{
  gboolean is_interface = petri_class_is_interface (violation->other);
  const char *format;

  if (violation->kind == PETRI_VIOLATION_SUPERCLASS)
    format = is_interface ? "class %s has interface %s as super class"
                          : "class %s cannot inherit from final class %s";
  else if (violation->kind == PETRI_VIOLATION_SUPERINTERFACE)
    format = "class %s can not implement %s, because it is not an interface";
  else if (!is_interface)
    format = "class %s cannot inherit from sealed class %s";
  else
    format = petri_class_is_interface (violation->klass)
                 ? "class %s cannot extend sealed interface %s"
                 : "class %s cannot implement sealed interface %s";
  return g_strdup_printf (format, names.klass, names.other);
}

static char *
describe_class_access (const PetriViolation *violation, Names names)
{
  if (violation->text != NULL)
    return g_strdup (violation->text);

  g_autofree char *origins = petri_modules_describe_origin (violation->other, violation->klass);
  return g_strdup_printf ("failed to access class %s from class %s (%s)", names.other, names.klass,
                          origins);
}

static char *
describe_supertype_access (const PetriViolation *violation, Names names)
{
  gboolean is_interface = petri_class_is_interface (violation->other);

  if (violation->text != NULL)
    return g_strdup_printf ("%s check failed: %s",
                            is_interface ? "superinterface" : "superclass access", violation->text);

  g_autofree char *origins = petri_modules_describe_origin (violation->klass, violation->other);
  const char *role = is_interface                                    ? "superinterface"
                     : violation->other->access & PETRI_ACC_ABSTRACT ? "abstract superclass"
                                                                     : "superclass";
  return g_strdup_printf ("class %s cannot access its %s %s (%s)", names.klass, role, names.other,
                          origins);
}

static PetriClass *
get_owner (const PetriViolation *violation)
{
  if (violation->field != NULL)
    return violation->field->owner;
  return violation->method != NULL ? violation->method->owner : NULL;
}

static char *
describe_member_access (const PetriViolation *violation, Names names)
{
  const PetriField *field = violation->field;
  guint16 access = field != NULL ? field->access : violation->method->access;
  g_autofree char *member = field != NULL
                                ? g_strdup_printf ("field %s.%s", names.owner, field->name)
                                : g_strdup_printf ("method '%s'", names.method);
  g_autofree char *origins =
      petri_modules_describe_origin (violation->klass, get_owner (violation));

  return g_strdup_printf ("class %s tried to access %s%s%s%s (%s)", names.klass,
                          access & PETRI_ACC_ABSTRACT ? "abstract " : "",
                          access & PETRI_ACC_PROTECTED ? "protected " : "",
                          access & PETRI_ACC_PRIVATE ? "private " : "", member, origins);
}

static char *
describe_missing_field (const PetriViolation *violation, Names names)
{
  if (!petri_jdk.describes_missing_fields)
    return g_strdup (violation->text);

  g_autoptr (GString) type = g_string_new (NULL);
  petri_append_type_name (type, violation->descriptor);
  return g_strdup_printf ("Class %s does not have member field '%s %s'", names.klass, type->str,
                          violation->text);
}

static char *
describe_reference (const PetriViolation *violation, Names names)
{
  if (violation->descriptor[0] != '(')
    return describe_missing_field (violation, names);

  g_autofree char *name =
      petri_dup_method_name (violation->klass, violation->text, violation->descriptor);
  if (violation->kind == PETRI_VIOLATION_NO_MEMBER)
    return g_strdup_printf ("'%s'", name);
  return g_strdup_printf ("Method '%s' must be %s constant", name,
                          petri_class_is_interface (violation->klass) ? "InterfaceMethodref"
                                                                      : "Methodref");
}

static char *
describe_staticness (const PetriViolation *violation, Names names)
{
  const PetriField *field = violation->field;

  if (field != NULL)
    return g_strdup_printf ("Expected %s field %s.%s",
                            field->access & PETRI_ACC_STATIC ? "non-static" : "static", names.owner,
                            field->name);
  if (violation->opcode == PETRI_OP_INVOKESTATIC)
    return g_strdup_printf ("Expected static method '%s'", names.method);
  if (violation->opcode == PETRI_OP_INVOKEVIRTUAL)
    return g_strdup_printf ("Expecting non-static method '%s'", names.method);
  return g_strdup_printf ("Expected instance not static method '%s'", names.method);
}

static char *
describe_final_update (const PetriViolation *violation, Names names)
{
  const PetriField *field = violation->field;
  gboolean is_static = field->access & PETRI_ACC_STATIC;
  const char *kind = is_static ? "static" : "non-static";

  if (violation->klass != field->owner)
    return g_strdup_printf (
        "Update to %s final field %s.%s attempted from a different class (%s) than "
        "the field's declaring class",
        kind, names.owner, field->name, names.klass);
  return g_strdup_printf (
      "Update to %s final field %s.%s attempted from a different method (%s) than "
      "the initializer method %s ",
      kind, names.owner, field->name, violation->method->name, is_static ? "<clinit>" : "<init>");
}

static char *
describe_missing_implementation (const PetriViolation *violation, Names names)
{
  const PetriMethod *resolved = violation->method;
  g_autofree char *name = petri_dup_method_name (NULL, resolved->name, resolved->descriptor);

  return g_strdup_printf ("Receiver class %s does not define or inherit an implementation of the "
                          "resolved method '%s%s' of %s %s.",
                          names.klass, resolved->access & PETRI_ACC_ABSTRACT ? "abstract " : "",
                          name, get_kind (resolved->owner), names.owner);
}

static char *
describe_duplicate (const PetriViolation *violation, Names names)
{
  g_autofree char *lineage = petri_modules_describe_lineage (violation->klass);

  return g_strdup_printf ("loader %s attempted duplicate %s definition for %s. (%s)",
                          violation->loader->name, get_kind (violation->klass), names.klass,
                          lineage);
}

static char *
describe_loading_constraint (const PetriViolation *violation, Names names)
{
  g_autofree char *lineage = petri_modules_describe_lineage (violation->other);

  return g_strdup_printf (
      "loader constraint violation: loader %s wants to load %s %s. A different %s with "
      "the same name was previously loaded by %s. (%s)",
      violation->loader->name, get_kind (violation->klass), names.klass,
      get_kind (violation->other), violation->other->loader->name, lineage);
}

/* The other constraints' messages end by saying where two classes come from. Frees @text. */
static char *
finish_constraint (PetriClass *first, PetriClass *second, char *text)
{
  g_autofree char *middle = text;
  g_autofree char *first_lineage = petri_modules_describe_lineage (first);
  g_autofree char *second_lineage = petri_modules_describe_lineage (second);

  return g_strdup_printf ("loader constraint violation%s (%s; %s)", middle, first_lineage,
                          second_lineage);
}

static char *
describe_field_constraint (const PetriViolation *violation, Names names)
{
  PetriClass *user = violation->klass, *owner = violation->field->owner;
  g_autofree char *type = g_strdelimit (g_strdup (violation->text), "/", '.');

  return finish_constraint (
      user, owner,
      g_strdup_printf (": when resolving field \"%s\" of type %s, the class loader %s of the "
                       "current class, %s, and the class loader %s for the field's defining %s, "
                       "%s, have different Class objects for type %s",
                       violation->field->name, type, user->loader->name, names.klass,
                       owner->loader->name, get_kind (owner), names.owner, type));
}

static char *
describe_call_constraint (const PetriViolation *violation)
{
  const PetriMethod *method = violation->method;
  PetriClass *user = violation->klass, *owner = method->owner;
  g_autofree char *name =
      petri_dup_method_name (violation->other, method->name, method->descriptor);

  return finish_constraint (
      user, owner,
      g_strdup_printf (": when resolving %smethod '%s' the class loader %s of the current class, "
                       "%s, and the class loader %s for the method's defining class, %s, have "
                       "different Class objects for the type %s used in the signature",
                       petri_class_is_interface (violation->other) ? "interface " : "", name,
                       user->loader->name, user->name, owner->loader->name, owner->name,
                       violation->text));
}

static char *
describe_selection_constraint (const PetriViolation *violation, Names names)
{
  PetriClass *owner = violation->method->owner, *super = violation->other_method->owner;
  g_autofree char *resolved_name = petri_method_dup_java_name (violation->other_method);
  g_autofree char *super_name = petri_class_dup_java_name (super);
  g_autofree char *type = g_strdelimit (g_strdup (violation->text), "/", '.');

  if (violation->kind == PETRI_VIOLATION_VTABLE_CONSTRAINT)
    return finish_constraint (
        owner, super,
        g_strdup_printf (" for class %s: when selecting overriding method '%s' the class loader %s "
                         "of the selected method's type %s, and the class loader %s for its super "
                         "type %s have different Class objects for the type %s used in the "
                         "signature",
                         names.klass, names.method, owner->loader->name, names.owner,
                         super->loader->name, super_name, type));
  return finish_constraint (
      super, owner,
      g_strdup_printf (" in interface itable initialization for class %s: when selecting method "
                       "'%s' the class loader %s for super interface %s, and the class loader %s "
                       "of the selected method's %s, %s have different Class objects for the type "
                       "%s used in the signature",
                       names.klass, resolved_name, super->loader->name, super_name,
                       owner->loader->name, get_kind (owner), names.owner, type));
}

static char *
describe_final_override (const PetriViolation *violation, Names names)
{
  const PetriMethod *method = violation->other_method;
  g_autofree char *super = petri_class_dup_java_name (method->owner);

  return g_strdup_printf ("class %s overrides final method %s.%s%s", names.klass, super,
                          method->name, method->descriptor);
}

static char *
describe (const PetriViolation *violation, Names names)
{
  switch (violation->kind)
    {
    case PETRI_VIOLATION_DUPLICATE_CLASS:
      return describe_duplicate (violation, names);
    case PETRI_VIOLATION_SUPERCLASS:
    case PETRI_VIOLATION_SUPERINTERFACE:
    case PETRI_VIOLATION_SEALED:
      return describe_supertype (violation, names);
    case PETRI_VIOLATION_FINAL_METHOD:
      return describe_final_override (violation, names);
    case PETRI_VIOLATION_CLASS_ACCESS:
      return describe_class_access (violation, names);
    case PETRI_VIOLATION_SUPERTYPE_ACCESS:
      return describe_supertype_access (violation, names);
    case PETRI_VIOLATION_MEMBER_ACCESS:
      return describe_member_access (violation, names);
    case PETRI_VIOLATION_NO_MEMBER:
    case PETRI_VIOLATION_KIND_OF_CONSTANT:
      return describe_reference (violation, names);
    case PETRI_VIOLATION_KIND_OF_CLASS:
      return g_strdup_printf (petri_class_is_interface (violation->klass)
                                  ? "Found interface %s, but class was expected"
                                  : "Found class %s, but interface was expected",
                              names.klass);
    case PETRI_VIOLATION_STATICNESS:
      return describe_staticness (violation, names);
    case PETRI_VIOLATION_FINAL_FIELD:
      return describe_final_update (violation, names);
    case PETRI_VIOLATION_INDIRECT_INTERFACE:
      return g_strdup_printf (
          "Interface method reference: '%s', is in an indirect superinterface of %s", names.method,
          names.klass);
    case PETRI_VIOLATION_NOT_IMPLEMENTED:
      return g_strdup_printf ("Class %s does not implement the requested interface %s", names.klass,
                              names.other);
    case PETRI_VIOLATION_CONFLICTING_METHODS:
      return g_strdup_printf ("Conflicting default methods: %s.%s %s.%s",
                              violation->method->owner->name, violation->method->name,
                              violation->other_method->owner->name, violation->other_method->name);
    case PETRI_VIOLATION_UNCALLABLE_METHOD:
      return g_strdup_printf ("'%s'", names.method);
    case PETRI_VIOLATION_NO_IMPLEMENTATION:
      return describe_missing_implementation (violation, names);
    case PETRI_VIOLATION_LOADING_CONSTRAINT:
      return describe_loading_constraint (violation, names);
    case PETRI_VIOLATION_FIELD_CONSTRAINT:
      return describe_field_constraint (violation, names);
    case PETRI_VIOLATION_CALL_CONSTRAINT:
      return describe_call_constraint (violation);
    case PETRI_VIOLATION_VTABLE_CONSTRAINT:
    case PETRI_VIOLATION_ITABLE_CONSTRAINT:
      return describe_selection_constraint (violation, names);
    }
  g_assert_not_reached ();
}

static char *
dup_name (const PetriClass *klass)
{
  return klass != NULL ? petri_class_dup_java_name (klass) : NULL;
}

char *
petri_violation_describe (const PetriViolation *violation)
{
  g_autofree char *klass = dup_name (violation->klass);
  g_autofree char *other = dup_name (violation->other);
  g_autofree char *owner = dup_name (get_owner (violation));
  g_autofree char *method =
      violation->method != NULL ? petri_method_dup_java_name (violation->method) : NULL;

  return describe (violation, (Names){ klass, other, owner, method });
}

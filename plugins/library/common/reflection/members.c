/* Field, Method and Constructor objects. The "slot" of each is the member's index in its class. */
#include "reflection.h"

#define FIELD "java/lang/reflect/Field"
#define METHOD "java/lang/reflect/Method"
#define CONSTRUCTOR "java/lang/reflect/Constructor"
#define ANNOTATIONS "RuntimeVisibleAnnotations"
#define TYPE_ANNOTATIONS "RuntimeVisibleTypeAnnotations"

/* Method and Constructor each declare these fields for themselves. */
typedef struct
{
  PetriKnownClass klass;
  PetriKnownField owner, slot, modifiers, parameter_types, exception_types, signature, annotations,
      parameter_annotations;
} ExecutableLayout;

#define EXECUTABLE_LAYOUT(name)                                                        \
  {                                                                                    \
    { name }, { name, "clazz" }, { name, "slot" }, { name, "modifiers" },              \
        { name, "parameterTypes" }, { name, "exceptionTypes" }, { name, "signature" }, \
        { name, "annotations" }, { name, "parameterAnnotations" },                     \
  }

static ExecutableLayout method_layout = EXECUTABLE_LAYOUT (METHOD);
static ExecutableLayout constructor_layout = EXECUTABLE_LAYOUT (CONSTRUCTOR);
static PetriKnownClass field_class = { FIELD };
static PetriKnownField field_owner = { FIELD, "clazz" };
static PetriKnownField field_slot = { FIELD, "slot" };

gboolean
petri_field_is_trusted_final (const PetriField *field)
{
  return (field->access & PETRI_ACC_FINAL)
         && ((field->access & PETRI_ACC_STATIC)
             || (field->owner->flags & (PETRI_CLASS_HIDDEN | PETRI_CLASS_RECORD)));
}

static PetriRef
reflect_field_annotations (PetriThread *thread, const PetriField *field, const char *name)
{
  PetriField *newest = petri_field_get_newest (field);

  return petri_reflect_annotations (thread, newest->owner, name,
                                    petri_field_get_attribute (newest, name));
}

PetriRef
petri_reflect_field (PetriThread *thread, PetriField *field)
{
  static PetriKnownField name = { FIELD, "name" }, type = { FIELD, "type" },
                         modifiers = { FIELD, "modifiers" }, trusted = { FIELD, "trustedFinal" },
                         signature = { FIELD, "signature" }, annotations = { FIELD, "annotations" };
  g_auto (PetriScope) scope = petri_scope_open (thread);
  PetriClass *owner = field->owner;
  PetriRef *self = petri_new_instance_handle (thread, &field_class);

  if (self == NULL)
    return PETRI_NULL;
  PETRI_FIELD (gint32, *self, &field_slot) = (gint32) (field - owner->fields);
  PETRI_FIELD (gint32, *self, &modifiers) = field->access & PETRI_FIELD_MODIFIERS;
  PETRI_FIELD (guint8, *self, &trusted) = petri_field_is_trusted_final (field);

  gboolean filled =
      petri_fill_field (thread, self, &field_owner, petri_class_get_mirror (owner))
      && petri_fill_field (thread, self, &name, petri_string_intern_text (thread, field->name))
      && petri_fill_field (thread, self, &type,
                           petri_reflect_type (thread, owner, field->descriptor))
      && petri_fill_field (thread, self, &signature,
                           petri_reflect_text (thread, petri_class_get_version (owner),
                                               petri_field_get_attribute (
                                                   petri_field_get_newest (field), "Signature")))
      && petri_fill_field (thread, self, &annotations,
                           reflect_field_annotations (thread, field, ANNOTATIONS));
  return filled ? *self : PETRI_NULL;
}

static PetriRef
reflect_exception_types (PetriThread *thread, PetriMethod *method)
{
  PetriReader attribute = petri_reader_open (petri_method_get_attribute (method, "Exceptions"));
  PetriClass *version = petri_method_get_version (method);
  guint count = petri_reader_u16 (&attribute);
  g_autofree PetriClass **classes = g_new (PetriClass *, count);

  for (guint i = 0; i < count; i++)
    {
      classes[i] = petri_resolve_class (thread, version, petri_reader_u16 (&attribute));
      if (classes[i] == NULL)
        return PETRI_NULL;
    }
  return petri_reflect_classes (thread, classes, count);
}

static PetriRef
reflect_attribute (PetriThread *thread, PetriMethod *method, const char *name)
{
  return petri_reflect_annotations (thread, petri_method_get_version (method), name,
                                    petri_method_get_attribute (method, name));
}

static gboolean
fill_executable (PetriThread *thread, PetriRef *self, ExecutableLayout *layout, PetriMethod *method)
{
  PetriClass *owner = method->owner;

  PETRI_FIELD (gint32, *self, &layout->slot) = (gint32) (method - owner->methods);
  PETRI_FIELD (gint32, *self, &layout->modifiers) = method->access & PETRI_METHOD_MODIFIERS;
  return petri_fill_field (thread, self, &layout->owner, petri_class_get_mirror (owner))
         && petri_fill_field (thread, self, &layout->parameter_types,
                              petri_reflect_parameter_types (thread, owner, method->descriptor))
         && petri_fill_field (thread, self, &layout->exception_types,
                              reflect_exception_types (thread, method))
         && petri_fill_field (thread, self, &layout->signature,
                              petri_reflect_text (thread, petri_method_get_version (method),
                                                  petri_method_get_attribute (method, "Signature")))
         && petri_fill_field (thread, self, &layout->annotations,
                              reflect_attribute (thread, method, ANNOTATIONS))
         && petri_fill_field (
             thread, self, &layout->parameter_annotations,
             reflect_attribute (thread, method, "RuntimeVisibleParameterAnnotations"));
}

static gboolean
fill_method (PetriThread *thread, PetriRef *self, PetriMethod *method)
{
  static PetriKnownField name = { METHOD, "name" }, return_type = { METHOD, "returnType" },
                         default_value = { METHOD, "annotationDefault" };

  return petri_fill_field (thread, self, &name, petri_string_intern_text (thread, method->name))
         && petri_fill_field (thread, self, &return_type,
                              petri_reflect_return_type (thread, method->owner, method->descriptor))
         && petri_fill_field (thread, self, &default_value,
                              reflect_attribute (thread, method, "AnnotationDefault"));
}

PetriRef
petri_reflect_method (PetriThread *thread, PetriMethod *method)
{
  g_auto (PetriScope) scope = petri_scope_open (thread);

  if (method->marks & PETRI_MARK_OBSOLETE)
    method = petri_class_get_declared_method (method->owner, method->name, method->descriptor);

  ExecutableLayout *layout = method->name[0] == '<' ? &constructor_layout : &method_layout;
  PetriRef *self = petri_new_instance_handle (thread, &layout->klass);

  if (self == NULL || !fill_executable (thread, self, layout, method)
      || (layout == &method_layout && !fill_method (thread, self, method)))
    return PETRI_NULL;
  return *self;
}

static ExecutableLayout *
get_layout (PetriRef executable)
{
  return petri_is_instance (executable, &method_layout.klass) ? &method_layout
                                                              : &constructor_layout;
}

PetriMethod *
petri_method_from_reflected (PetriThread *thread, PetriRef executable)
{
  ExecutableLayout *layout = get_layout (executable);
  PetriClass *owner = petri_class_from_mirror (petri_get_ref (thread, executable, &layout->owner));

  return &owner->methods[PETRI_FIELD (gint32, executable, &layout->slot)];
}

PetriRef
petri_executable_get_parameter_types (PetriThread *thread, PetriRef executable)
{
  return petri_get_ref (thread, executable, &get_layout (executable)->parameter_types);
}

PetriField *
petri_field_from_reflected (PetriThread *thread, PetriRef field)
{
  PetriClass *owner = petri_class_from_mirror (petri_get_ref (thread, field, &field_owner));

  return &owner->fields[PETRI_FIELD (gint32, field, &field_slot)];
}

static gboolean
is_listed (guint16 access, gboolean only_public)
{
  return !only_public || (access & PETRI_ACC_PUBLIC);
}

/* The array of @members, which are fields or else methods of @klass. */
static PetriValue
reflect_members (PetriThread *thread, PetriClass *klass, PetriKnownClass *kind,
                 const GPtrArray *members)
{
  if (!petri_class_link (thread, klass))
    return PETRI_VOID;

  PetriRef *array = petri_new_array_handle (thread, kind, members->len);
  if (array == NULL)
    return PETRI_VOID;
  for (guint i = 0; i < members->len; i++)
    if (!petri_fill_element (thread, array, i,
                             kind == &field_class
                                 ? petri_reflect_field (thread, members->pdata[i])
                                 : petri_reflect_method (thread, members->pdata[i])))
      return PETRI_VOID;
  return PETRI_REF (*array);
}

PETRI_NATIVE (get_declared_fields)
{
  PetriClass *klass = petri_class_from_mirror (arguments[0].ref);
  g_autoptr (GPtrArray) fields = g_ptr_array_new ();

  for (guint i = 0; i < klass->field_count; i++)
    if (!(klass->fields[i].marks & PETRI_MARK_INJECTED)
        && is_listed (klass->fields[i].access, arguments[1].i))
      g_ptr_array_add (fields, &klass->fields[i]);
  return reflect_members (thread, klass, &field_class, fields);
}

static PetriValue
get_declared_executables (PetriThread *thread, const PetriValue *arguments,
                          ExecutableLayout *layout)
{
  PetriClass *klass = petri_class_from_mirror (arguments[0].ref);
  g_autoptr (GPtrArray) methods = g_ptr_array_new ();

  for (guint i = 0; i < klass->method_count; i++)
    {
      PetriMethod *method = &klass->methods[i];
      gboolean is_of_kind =
          layout == &method_layout ? method->name[0] != '<' : g_str_equal (method->name, "<init>");

      if (is_of_kind && is_listed (method->access, arguments[1].i))
        g_ptr_array_add (methods, method);
    }
  return reflect_members (thread, klass, &layout->klass, methods);
}

PETRI_NATIVE (get_declared_methods)
{
  return get_declared_executables (thread, arguments, &method_layout);
}

PETRI_NATIVE (get_declared_constructors)
{
  return get_declared_executables (thread, arguments, &constructor_layout);
}

PETRI_NATIVES (class, "java/lang/Class", { "getDeclaredFields0", get_declared_fields },
               { "getDeclaredMethods0", get_declared_methods },
               { "getDeclaredConstructors0", get_declared_constructors });

PETRI_NATIVE (get_parameters)
{
  static PetriKnownClass parameter_class = { "java/lang/reflect/Parameter" };
  static PetriKnownMethod constructor = { "java/lang/reflect/Parameter", "<init>",
                                          "(Ljava/lang/String;ILjava/lang/reflect/Executable;I)V" };
  PetriMethod *described = petri_method_from_reflected (thread, arguments[0].ref);
  PetriReader attribute =
      petri_reader_open (petri_method_get_attribute (described, "MethodParameters"));
  PetriClass *version = petri_method_get_version (described);
  guint count = petri_reader_u8 (&attribute);

  if (attribute.failed)
    return PETRI_VOID;

  PetriRef *parameters = petri_new_array_handle (thread, &parameter_class, count);
  if (parameters == NULL)
    return PETRI_VOID;

  for (guint i = 0; i < count; i++)
    {
      guint index = petri_reader_u16 (&attribute);
      guint flags = petri_reader_u16 (&attribute);
      const char *text = petri_pool_find_text (version, index, PETRI_CONSTANT_UTF8);

      if (index != 0 && text == NULL)
        return PETRI_THROW ("java/lang/IllegalArgumentException",
                            "Wrong type at constant pool index");

      PetriRef name = petri_string_new (thread, text);
      if (petri_has_exception (thread)
          || !petri_fill_element (
              thread, parameters, i,
              petri_construct (thread, &constructor,
                               PETRI_ARGUMENTS (PETRI_REF (name), PETRI_INT (flags), arguments[0],
                                                PETRI_INT (i)))))
        return PETRI_VOID;
    }
  return PETRI_REF (*parameters);
}

PETRI_NATIVE (get_method_type_annotations)
{
  return PETRI_REF (reflect_attribute (
      thread, petri_method_from_reflected (thread, arguments[0].ref), TYPE_ANNOTATIONS));
}

PETRI_NATIVES (executable, "java/lang/reflect/Executable", { "getParameters0", get_parameters },
               { "getTypeAnnotationBytes0", get_method_type_annotations });

PETRI_NATIVE (get_field_type_annotations)
{
  PetriField *field = petri_field_from_reflected (thread, arguments[0].ref);

  return PETRI_REF (reflect_field_annotations (thread, field, TYPE_ANNOTATIONS));
}

PETRI_NATIVES (field, FIELD, { "getTypeAnnotationBytes0", get_field_type_annotations });

/* The format of attributes (JVMS 4.7). Annotations are left to the class library, which parses
 * them when asked, and stack maps to the type checker. */
#include "format-private.h"

#define MAX_CODE_LENGTH 65535
#define IN_MEMBERS (PETRI_IN_CLASS | PETRI_IN_FIELD | PETRI_IN_METHOD)
#define IN_DECLARATIONS (IN_MEMBERS | PETRI_IN_COMPONENT)

/* Checks one row of an attribute; most attributes are a single row, or a counted list of them. */
typedef gboolean (*RowCheck) (PetriFormat *self, PetriReader *reader);

static gboolean
check_nothing (PetriFormat *self, PetriReader *reader)
{
  return TRUE;
}

static gboolean
skip_rest (PetriFormat *self, PetriReader *reader)
{
  reader->next = reader->end;
  return TRUE;
}

static gboolean
check_utf8 (PetriFormat *self, PetriReader *reader)
{
  return petri_format_expect_tag (self, petri_reader_u16 (reader), PETRI_CONSTANT_UTF8);
}

static gboolean
check_class (PetriFormat *self, PetriReader *reader)
{
  return petri_format_expect_tag (self, petri_reader_u16 (reader), PETRI_CONSTANT_CLASS);
}

static gboolean
check_optional (PetriFormat *self, PetriReader *reader, PetriConstantTag tag)
{
  guint index = petri_reader_u16 (reader);
  return index == 0 || petri_format_expect_tag (self, index, tag);
}

static gboolean
check_rows (PetriFormat *self, PetriReader *reader, RowCheck check)
{
  for (guint count = petri_reader_u16 (reader); count > 0 && !reader->failed; count--)
    if (!check (self, reader))
      return FALSE;
  return TRUE;
}

static PetriConstantTag
get_constant_tag (PetriBytes descriptor)
{
  switch (descriptor.data[0])
    {
    case PETRI_TYPE_LONG:
      return PETRI_CONSTANT_LONG;
    case PETRI_TYPE_FLOAT:
      return PETRI_CONSTANT_FLOAT;
    case PETRI_TYPE_DOUBLE:
      return PETRI_CONSTANT_DOUBLE;
    default:
      if (petri_bytes_equal_text (descriptor, "Ljava/lang/String;"))
        return PETRI_CONSTANT_STRING;
      return descriptor.length == 1 ? PETRI_CONSTANT_INTEGER : PETRI_CONSTANT_UNUSABLE;
    }
}

static gboolean
check_constant_value (PetriFormat *self, PetriReader *reader)
{
  if (!(self->member_access & PETRI_ACC_STATIC))
    return skip_rest (self, reader);

  PetriConstantTag tag = get_constant_tag (petri_format_get_text (self, self->descriptor_index));
  return (tag != PETRI_CONSTANT_UNUSABLE
          && petri_format_get_tag (self, petri_reader_u16 (reader)) == tag)
         || petri_format_fail (self, "Inconsistent constant value type");
}

static gboolean
check_handler (PetriFormat *self, PetriReader *reader)
{
  guint start = petri_reader_u16 (reader);
  guint end = petri_reader_u16 (reader);

  if (start >= end || end > self->code_length)
    return petri_format_fail (self, "Illegal exception table range");
  if (petri_reader_u16 (reader) >= self->code_length)
    return petri_format_fail (self, "Illegal exception table handler");
  return check_optional (self, reader, PETRI_CONSTANT_CLASS);
}

static gboolean
check_code (PetriFormat *self, PetriReader *reader)
{
  guint receiver_slots = self->member_access & PETRI_ACC_STATIC ? 0 : 1;

  petri_reader_u16 (reader);
  self->max_locals = petri_reader_u16 (reader);
  self->code_length = petri_reader_u32 (reader);
  if (self->code_length == 0 || self->code_length > MAX_CODE_LENGTH)
    return petri_format_fail (self, "Invalid method Code length %u", self->code_length);
  if (self->argument_slots[self->descriptor_index] + receiver_slots > self->max_locals)
    return petri_format_fail (self, "Arguments can't fit into locals");
  petri_reader_take (reader, self->code_length);
  return check_rows (self, reader, check_handler)
         && petri_format_check_attributes (self, reader, PETRI_IN_CODE);
}

static gboolean
check_line (PetriFormat *self, PetriReader *reader)
{
  guint start = petri_reader_u16 (reader);

  petri_reader_u16 (reader);
  return start < self->code_length || petri_format_fail (self, "Invalid pc in LineNumberTable");
}

static gboolean
check_variable_with (PetriFormat *self, PetriReader *reader, gboolean has_descriptor)
{
  guint start = petri_reader_u16 (reader);
  guint length = petri_reader_u16 (reader);
  guint name = petri_reader_u16 (reader);
  guint type = petri_reader_u16 (reader);
  guint slot = petri_reader_u16 (reader);

  if (start >= self->code_length || start + length > self->code_length)
    return petri_format_fail (self, "Invalid pc %u in LocalVariableTable", start);
  if (slot >= self->max_locals)
    return petri_format_fail (self, "Invalid index %u in LocalVariableTable", slot);
  return petri_format_check_text (self, name, PETRI_FORM_FIELD_NAME)
         && (has_descriptor ? petri_format_check_text (self, type, PETRI_FORM_FIELD_DESCRIPTOR)
                            : petri_format_expect_tag (self, type, PETRI_CONSTANT_UTF8));
}

static gboolean
check_variable (PetriFormat *self, PetriReader *reader)
{
  return check_variable_with (self, reader, TRUE);
}

static gboolean
check_generic_variable (PetriFormat *self, PetriReader *reader)
{
  return check_variable_with (self, reader, FALSE);
}

/* Reflection judges the names, with an exception of its own. */
static gboolean
check_parameters (PetriFormat *self, PetriReader *reader)
{
  petri_reader_take (reader, 4 * petri_reader_u8 (reader));
  return TRUE;
}

static gboolean
check_inner_class (PetriFormat *self, PetriReader *reader)
{
  PetriReader row = *reader;

  if (!check_class (self, reader) || !check_optional (self, reader, PETRI_CONSTANT_CLASS)
      || !check_optional (self, reader, PETRI_CONSTANT_UTF8)
      || !petri_format_check_class_flags (self, petri_reader_u16 (reader)))
    return FALSE;

  guint inner = petri_reader_u16 (&row);
  guint outer = petri_reader_u16 (&row);
  if (outer != 0 && petri_format_get_text (self, outer).data[0] == '[')
    return petri_format_fail (self, "Outer class is an array class in InnerClasses attribute");
  return inner != outer || petri_format_fail (self, "Class is both outer and inner class");
}

static gboolean
check_enclosing_method (PetriFormat *self, PetriReader *reader)
{
  return check_class (self, reader) && check_optional (self, reader, PETRI_CONSTANT_NAME_AND_TYPE);
}

static gboolean
check_bootstrap_argument (PetriFormat *self, PetriReader *reader)
{
  guint index = petri_reader_u16 (reader);
  PetriConstantTag tag = petri_format_get_tag (self, index);

  return (tag >= PETRI_CONSTANT_INTEGER && tag <= PETRI_CONSTANT_STRING)
         || (tag >= PETRI_CONSTANT_METHOD_HANDLE && tag <= PETRI_CONSTANT_DYNAMIC)
         || petri_format_fail (self, "argument_index %u has bad constant type", index);
}

static gboolean
check_bootstrap_method (PetriFormat *self, PetriReader *reader)
{
  self->bootstrap_count++;
  return petri_format_expect_tag (self, petri_reader_u16 (reader), PETRI_CONSTANT_METHOD_HANDLE)
         && check_rows (self, reader, check_bootstrap_argument);
}

static gboolean
check_component (PetriFormat *self, PetriReader *reader)
{
  return petri_format_check_text (self, petri_reader_u16 (reader), PETRI_FORM_FIELD_NAME)
         && petri_format_check_text (self, petri_reader_u16 (reader), PETRI_FORM_FIELD_DESCRIPTOR)
         && petri_format_check_attributes (self, reader, PETRI_IN_COMPONENT);
}

typedef enum
{
  ONE_ROW = 0,
  MANY_ROWS = 1 << 0,
  REPEATABLE = 1 << 1,
} Shape;

typedef struct
{
  const char *name;
  guint32 name_length;
  PetriPlace places;
  guint first_version;
  RowCheck check;
  Shape shape;
} Attribute;

#define NAMED(name) name, sizeof (name) - 1

/* Those that other rules speak of come first. */
enum
{
  CODE,
  NEST_HOST,
  NEST_MEMBERS,
  PERMITTED_SUBCLASSES,
};

static const Attribute attributes[] = {
  [CODE] = { NAMED ("Code"), PETRI_IN_METHOD, 0, check_code },
  [NEST_HOST] = { NAMED ("NestHost"), PETRI_IN_CLASS, PETRI_JAVA_11, check_class },
  [NEST_MEMBERS] = { NAMED ("NestMembers"), PETRI_IN_CLASS, PETRI_JAVA_11, check_class, MANY_ROWS },
  [PERMITTED_SUBCLASSES] = { NAMED ("PermittedSubclasses"), PETRI_IN_CLASS, PETRI_JAVA_17,
                             check_class, MANY_ROWS },
  { NAMED ("LineNumberTable"), PETRI_IN_CODE, 0, check_line, MANY_ROWS | REPEATABLE },
  { NAMED ("LocalVariableTable"), PETRI_IN_CODE, 0, check_variable, MANY_ROWS | REPEATABLE },
  { NAMED ("LocalVariableTypeTable"), PETRI_IN_CODE, PETRI_JAVA_5, check_generic_variable,
    MANY_ROWS | REPEATABLE },
  { NAMED ("StackMapTable"), PETRI_IN_CODE, PETRI_JAVA_6, skip_rest },
  { NAMED ("Signature"), IN_DECLARATIONS, PETRI_JAVA_5, check_utf8 },
  { NAMED ("Exceptions"), PETRI_IN_METHOD, 0, check_class, MANY_ROWS | REPEATABLE },
  { NAMED ("ConstantValue"), PETRI_IN_FIELD, 0, check_constant_value },
  { NAMED ("MethodParameters"), PETRI_IN_METHOD, 0, check_parameters },
  { NAMED ("Synthetic"), IN_MEMBERS, 0, check_nothing, REPEATABLE },
  { NAMED ("Deprecated"), IN_MEMBERS, 0, check_nothing, REPEATABLE },
  { NAMED ("SourceFile"), PETRI_IN_CLASS, 0, check_utf8 },
  { NAMED ("SourceDebugExtension"), PETRI_IN_CLASS, 0, skip_rest },
  { NAMED ("InnerClasses"), PETRI_IN_CLASS, 0, check_inner_class, MANY_ROWS },
  { NAMED ("EnclosingMethod"), PETRI_IN_CLASS, PETRI_JAVA_5, check_enclosing_method },
  { NAMED ("BootstrapMethods"), PETRI_IN_CLASS, PETRI_JAVA_7, check_bootstrap_method, MANY_ROWS },
  { NAMED ("Record"), PETRI_IN_CLASS, PETRI_JAVA_16, check_component, MANY_ROWS },
  { NAMED ("RuntimeVisibleAnnotations"), IN_DECLARATIONS, PETRI_JAVA_5, skip_rest },
  { NAMED ("RuntimeInvisibleAnnotations"), IN_DECLARATIONS, PETRI_JAVA_5, skip_rest },
  { NAMED ("RuntimeVisibleTypeAnnotations"), IN_DECLARATIONS, PETRI_JAVA_5, skip_rest },
  { NAMED ("RuntimeInvisibleTypeAnnotations"), IN_DECLARATIONS, PETRI_JAVA_5, skip_rest },
  { NAMED ("RuntimeVisibleParameterAnnotations"), PETRI_IN_METHOD, PETRI_JAVA_5, skip_rest },
  { NAMED ("RuntimeInvisibleParameterAnnotations"), PETRI_IN_METHOD, PETRI_JAVA_5, skip_rest },
  { NAMED ("AnnotationDefault"), PETRI_IN_METHOD, PETRI_JAVA_5, skip_rest },
};

static const Attribute *
find_attribute (const PetriFormat *self, PetriBytes name, PetriPlace place)
{
  for (const Attribute *each = attributes; each < attributes + G_N_ELEMENTS (attributes); each++)
    if (each->name_length == name.length && (each->places & place)
        && memcmp (each->name, name.data, name.length) == 0)
      return self->version >= each->first_version ? each : NULL;
  return NULL;
}

static gboolean
check_body (PetriFormat *self, const Attribute *attribute, PetriBytes body)
{
  PetriReader reader = petri_reader_open (body);

  if (!(attribute->shape & MANY_ROWS ? check_rows (self, &reader, attribute->check)
                                     : attribute->check (self, &reader)))
    return FALSE;
  return (!reader.failed && petri_reader_get_remaining (&reader) == 0)
         || petri_format_fail (self, "Wrong %s attribute length %u", attribute->name, body.length);
}

/* @seen has a bit for each entry of the table above. */
static gboolean
check_combination (PetriFormat *self, guint32 seen, PetriPlace place)
{
  gboolean needs_code =
      place == PETRI_IN_METHOD && !(self->member_access & (PETRI_ACC_NATIVE | PETRI_ACC_ABSTRACT));

  if (needs_code && !(seen & 1 << CODE))
    return petri_format_fail (self,
                              "Absent Code attribute in method that is not native or abstract");
  if (!needs_code && (seen & 1 << CODE))
    return petri_format_fail (self, "Code attribute in native or abstract methods");
  if ((seen & 1 << NEST_HOST) && (seen & 1 << NEST_MEMBERS))
    return petri_format_fail (self, "Conflicting NestHost and NestMembers attributes");
  if ((seen & 1 << PERMITTED_SUBCLASSES) && (self->access & PETRI_ACC_FINAL))
    return petri_format_fail (self, "PermittedSubclasses attribute in final class");
  return TRUE;
}

gboolean
petri_format_check_attributes (PetriFormat *self, PetriReader *reader, PetriPlace place)
{
  guint32 seen = 0;

  for (guint count = petri_reader_u16 (reader); count > 0; count--)
    {
      guint name = petri_reader_u16 (reader);
      PetriBytes body = petri_reader_take (reader, petri_reader_u32 (reader));
      if (!petri_format_is_sound (self, reader)
          || !petri_format_expect_tag (self, name, PETRI_CONSTANT_UTF8))
        return FALSE;

      const Attribute *attribute = find_attribute (self, petri_format_get_text (self, name), place);
      if (attribute == NULL)
        continue;

      guint32 bit = 1U << (attribute - attributes);
      if ((seen & bit) && !(attribute->shape & REPEATABLE))
        return petri_format_fail (self, "Multiple %s attributes", attribute->name);
      seen |= bit;
      if (!check_body (self, attribute, body))
        return FALSE;
    }
  return petri_format_is_sound (self, reader) && check_combination (self, seen, place);
}

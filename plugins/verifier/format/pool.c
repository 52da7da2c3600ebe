/* The format of the constant pool (JVMS 4.4). */
#include "format-private.h"

#define TAG_MODULE 19
#define TAG_PACKAGE 20

enum
{
  REF_GET_FIELD = 1,
  REF_PUT_STATIC = 4,
  REF_INVOKE_VIRTUAL,
  REF_INVOKE_STATIC,
  REF_INVOKE_SPECIAL,
  REF_NEW_INVOKE_SPECIAL,
  REF_INVOKE_INTERFACE,
};

PetriConstantTag
petri_format_get_tag (const PetriFormat *self, guint index)
{
  return index < self->pool_count && self->offsets[index] != 0
             ? self->file.data[self->offsets[index]]
             : PETRI_CONSTANT_UNUSABLE;
}

gboolean
petri_format_expect_tag (PetriFormat *self, guint index, PetriConstantTag tag)
{
  return petri_format_get_tag (self, index) == tag
         || petri_format_fail (self, "Invalid constant pool index %u", index);
}

/* The 16 bits at @offset in the entry, after its tag. */
static guint
get_operand (const PetriFormat *self, guint index, guint offset)
{
  return petri_read_u16 (self->file.data + self->offsets[index] + 1 + offset);
}

PetriBytes
petri_format_get_text (const PetriFormat *self, guint index)
{
  if (petri_format_get_tag (self, index) == PETRI_CONSTANT_CLASS)
    index = get_operand (self, index, 0);
  return (PetriBytes){ self->file.data + self->offsets[index] + 3, get_operand (self, index, 0) };
}

static gboolean
check_field_texts (PetriFormat *self, guint name_and_type)
{
  return petri_format_check_text (self, get_operand (self, name_and_type, 0), PETRI_FORM_FIELD_NAME)
         && petri_format_check_text (self, get_operand (self, name_and_type, 2),
                                     PETRI_FORM_FIELD_DESCRIPTOR);
}

static gboolean
check_method_texts (PetriFormat *self, guint name_and_type)
{
  return petri_format_check_method_texts (self, get_operand (self, name_and_type, 0),
                                          get_operand (self, name_and_type, 2));
}

static PetriBytes
get_member_name (const PetriFormat *self, guint index)
{
  return petri_format_get_text (self, get_operand (self, get_operand (self, index, 2), 0));
}

static gboolean
check_member (PetriFormat *self, guint index, PetriConstantTag tag)
{
  guint name_and_type = get_operand (self, index, 2);

  if (tag == PETRI_CONSTANT_DYNAMIC || tag == PETRI_CONSTANT_INVOKE_DYNAMIC)
    self->bootstraps_needed = MAX (self->bootstraps_needed, get_operand (self, index, 0) + 1);
  else if (!petri_format_expect_tag (self, get_operand (self, index, 0), PETRI_CONSTANT_CLASS))
    return FALSE;
  if (!petri_format_expect_tag (self, name_and_type, PETRI_CONSTANT_NAME_AND_TYPE))
    return FALSE;
  if (tag == PETRI_CONSTANT_FIELD || tag == PETRI_CONSTANT_DYNAMIC)
    return check_field_texts (self, name_and_type);
  return check_method_texts (self, name_and_type)
         && (!petri_bytes_equal_text (get_member_name (self, index), "<clinit>")
             || petri_format_fail (self, "Bad method name at constant pool index %u", index));
}

static gboolean
suits_reference_kind (const PetriFormat *self, guint kind, PetriConstantTag tag)
{
  switch (kind)
    {
    case REF_INVOKE_VIRTUAL:
    case REF_NEW_INVOKE_SPECIAL:
      return tag == PETRI_CONSTANT_METHOD;
    case REF_INVOKE_STATIC:
    case REF_INVOKE_SPECIAL:
      return tag == PETRI_CONSTANT_METHOD
             || (tag == PETRI_CONSTANT_INTERFACE_METHOD && self->version >= PETRI_JAVA_8);
    case REF_INVOKE_INTERFACE:
      return tag == PETRI_CONSTANT_INTERFACE_METHOD;
    default:
      return kind >= REF_GET_FIELD && kind <= REF_PUT_STATIC && tag == PETRI_CONSTANT_FIELD;
    }
}

static gboolean
check_method_handle (PetriFormat *self, guint index)
{
  guint kind = self->file.data[self->offsets[index] + 1];
  guint member = get_operand (self, index, 1);
  PetriConstantTag tag = petri_format_get_tag (self, member);

  if (!suits_reference_kind (self, kind, tag))
    return petri_format_fail (self, "Bad method handle kind at constant pool index %u", index);
  return check_member (self, member, tag)
         && (tag == PETRI_CONSTANT_FIELD
             || petri_bytes_equal_text (get_member_name (self, member), "<init>")
                    == (kind == REF_NEW_INVOKE_SPECIAL)
             || petri_format_fail (self, "Bad method name at constant pool index %u", index));
}

static gboolean
check_name_and_type (PetriFormat *self, guint index)
{
  guint descriptor = get_operand (self, index, 2);

  if (!petri_format_expect_tag (self, descriptor, PETRI_CONSTANT_UTF8))
    return FALSE;

  PetriBytes text = petri_format_get_text (self, descriptor);
  return text.length > 0 && text.data[0] == '(' ? check_method_texts (self, index)
                                                : check_field_texts (self, index);
}

static gboolean
check_entry (PetriFormat *self, guint index)
{
  PetriConstantTag tag = petri_format_get_tag (self, index);

  if ((tag >= PETRI_CONSTANT_METHOD_HANDLE && self->version < PETRI_JAVA_7)
      || (tag == PETRI_CONSTANT_DYNAMIC && self->version < PETRI_JAVA_11))
    return petri_format_fail (self, "Class file version does not support constant tag %u", tag);

  switch (tag)
    {
    case PETRI_CONSTANT_UTF8:
      return petri_format_is_utf8 (self, petri_format_get_text (self, index))
             || petri_format_fail (self, "Illegal UTF8 string in constant pool");
    case PETRI_CONSTANT_CLASS:
      return petri_format_check_text (self, get_operand (self, index, 0), PETRI_FORM_CLASS_NAME);
    case PETRI_CONSTANT_STRING:
      return petri_format_expect_tag (self, get_operand (self, index, 0), PETRI_CONSTANT_UTF8);
    case PETRI_CONSTANT_METHOD_TYPE:
      return petri_format_check_text (self, get_operand (self, index, 0),
                                      PETRI_FORM_METHOD_DESCRIPTOR);
    case PETRI_CONSTANT_NAME_AND_TYPE:
      return check_name_and_type (self, index);
    case PETRI_CONSTANT_METHOD_HANDLE:
      return check_method_handle (self, index);
    case PETRI_CONSTANT_FIELD:
    case PETRI_CONSTANT_METHOD:
    case PETRI_CONSTANT_INTERFACE_METHOD:
    case PETRI_CONSTANT_DYNAMIC:
    case PETRI_CONSTANT_INVOKE_DYNAMIC:
      return check_member (self, index, tag);
    default:
      return TRUE;
    }
}

/* A module's descriptor has two tags that no class has, but only the flags after its pool prove it
 * one. @reader has just read the tag at which the scan stopped. */
static gboolean
describes_module (PetriFormat *self, PetriReader reader)
{
  for (guint index = 1; index < self->pool_count && !reader.failed; index++)
    {
      PetriConstantTag previous = petri_format_get_tag (self, index - 1);
      if (self->offsets[index] != 0 || previous == PETRI_CONSTANT_LONG
          || previous == PETRI_CONSTANT_DOUBLE)
        continue;
      if (reader.next[-1] != TAG_MODULE && reader.next[-1] != TAG_PACKAGE)
        return FALSE;
      petri_reader_u16 (&reader);
      if (petri_pool_scan (&reader, self->file.data, self->offsets + index,
                           self->pool_count - index))
        return (petri_reader_u16 (&reader) & PETRI_ACC_MODULE) != 0;
    }
  return FALSE;
}

static gboolean
explain_failed_scan (PetriFormat *self, const PetriReader *reader)
{
  guint8 last_byte = reader->next[-1];

  if (!petri_format_is_sound (self, reader))
    return FALSE;

  /* The scan stops at an unknown tag, or after a long or double that has no room. */
  PetriConstantTag last_tag = petri_format_get_tag (self, self->pool_count - 1);
  if (last_tag == PETRI_CONSTANT_LONG || last_tag == PETRI_CONSTANT_DOUBLE)
    return petri_format_fail (self, "Invalid constant pool entry %u", self->pool_count - 1);
  self->is_module = self->version >= PETRI_JAVA_9 && describes_module (self, *reader);
  return petri_format_fail (self, "Unknown constant tag %u", last_byte);
}

gboolean
petri_format_check_pool (PetriFormat *self, PetriReader *reader)
{
  self->pool_count = petri_reader_u16 (reader);
  self->offsets = g_new0 (guint32, self->pool_count);
  self->proven_forms = g_new0 (guint8, self->pool_count);
  self->argument_slots = g_new0 (guint8, self->pool_count);

  if (!petri_pool_scan (reader, self->file.data, self->offsets, self->pool_count))
    return explain_failed_scan (self, reader);
  for (guint index = 1; index < self->pool_count; index++)
    if (!check_entry (self, index))
      return FALSE;
  return TRUE;
}

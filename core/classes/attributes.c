/* Attributes, which stay in the class file until someone asks for them. */
#include "classes-private.h"

PetriBytes
petri_attributes_find (const PetriClass *klass, PetriReader *reader, const char *name)
{
  PetriBytes found = { NULL, 0 };

  for (guint count = petri_reader_u16 (reader); count > 0 && !reader->failed; count--)
    {
      PetriBytes its_name = petri_pool_get_utf8 (klass, petri_reader_u16 (reader));
      PetriBytes body = petri_reader_take (reader, petri_reader_u32 (reader));
      if (found.data == NULL && petri_bytes_equal_text (its_name, name))
        found = body;
    }
  return found;
}

void
petri_attributes_skip (PetriReader *reader)
{
  for (guint count = petri_reader_u16 (reader); count > 0 && !reader->failed; count--)
    {
      petri_reader_take (reader, 2);
      petri_reader_take (reader, petri_reader_u32 (reader));
    }
}

/* In a file from before its time an attribute means nothing, and is not checked (JVMS 4.7). */
static gboolean
is_too_new (const PetriClass *klass, const char *name)
{
  static const struct
  {
    const char *prefix;
    guint first_version;
  } newest_first[] = { { "PermittedSubclasses", 61 },
                       { "Record", 60 },
                       { "Nest", 55 },
                       { "Signature", 49 },
                       { "EnclosingMethod", 49 },
                       { "Runtime", 49 },
                       { "AnnotationDefault", 49 },
                       {} };

  for (guint i = 0; newest_first[i].first_version > klass->major_version; i++)
    if (g_str_has_prefix (name, newest_first[i].prefix))
      return TRUE;
  return FALSE;
}

static PetriBytes
find_attribute (const PetriClass *klass, guint32 offset, const char *name)
{
  if (offset == 0 || is_too_new (klass, name))
    return (PetriBytes){ NULL, 0 };

  PetriReader reader = petri_reader_open (petri_class_get_file (klass));
  petri_reader_take (&reader, offset);
  return petri_attributes_find (klass, &reader, name);
}

PetriBytes
petri_class_get_file (const PetriClass *self)
{
  return petri_class_get_record (self)->file;
}

PetriBytes
petri_class_get_attribute (PetriClass *self, const char *name)
{
  return find_attribute (self, petri_class_get_record (self)->attributes_offset, name);
}

PetriBytes
petri_method_get_attribute (PetriMethod *self, const char *name)
{
  return find_attribute (petri_method_get_version (self), self->attributes_offset, name);
}

PetriBytes
petri_field_get_attribute (PetriField *self, const char *name)
{
  return find_attribute (self->owner, self->attributes_offset, name);
}

gboolean
petri_attribute_lists_class (PetriClass *klass, PetriBytes attribute, const PetriClass *member)
{
  PetriReader reader = petri_reader_open (attribute);

  for (guint count = petri_reader_u16 (&reader); count > 0; count--)
    if (petri_pool_get_class_name (klass, petri_reader_u16 (&reader)) == member->name)
      return TRUE;
  return FALSE;
}

static const PetriCode *
parse_code (PetriClass *klass, PetriBytes attribute)
{
  PetriReader reader = petri_reader_open (attribute);
  PetriCode *code = PETRI_CLASS_NEW (klass, PetriCode, 1);

  code->max_stack = petri_reader_u16 (&reader);
  code->max_locals = petri_reader_u16 (&reader);
  PetriBytes bytes = petri_reader_take (&reader, petri_reader_u32 (&reader));
  code->bytes = bytes.data;
  code->length = bytes.length;
  code->handler_count = petri_reader_u16 (&reader);

  PetriExceptionHandler *handlers =
      PETRI_CLASS_NEW (klass, PetriExceptionHandler, code->handler_count);
  for (guint i = 0; i < code->handler_count; i++)
    {
      handlers[i].start = petri_reader_u16 (&reader);
      handlers[i].end = petri_reader_u16 (&reader);
      handlers[i].handler = petri_reader_u16 (&reader);
      handlers[i].class_index = petri_reader_u16 (&reader);
    }
  code->handlers = handlers;
  return code;
}

const PetriCode *
petri_method_get_code (PetriMethod *self)
{
  const PetriCode *code = g_atomic_pointer_get (&self->code);
  if (code != NULL || (self->access & (PETRI_ACC_NATIVE | PETRI_ACC_ABSTRACT)))
    return code;

  PetriBytes attribute = petri_method_get_attribute (self, "Code");
  if (attribute.data != NULL)
    g_atomic_pointer_compare_and_exchange (&self->code, NULL, parse_code (self->owner, attribute));
  return g_atomic_pointer_get (&self->code);
}

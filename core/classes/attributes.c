/* Attributes, which stay in the class file until someone asks for them. */
#include "classes-private.h"

#define MAX_ANNOTATION_DEPTH 32

static const struct
{
  const char *type;
  PetriMarks marks;
} annotations[] = {
  { "Ljdk/internal/vm/annotation/IntrinsicCandidate;", PETRI_MARK_INTRINSIC_CANDIDATE },
  { "Ljdk/internal/vm/annotation/ForceInline;", PETRI_MARK_FORCE_INLINE },
  { "Ljdk/internal/vm/annotation/DontInline;", PETRI_MARK_DONT_INLINE },
  { "Ljdk/internal/vm/annotation/Hidden;", PETRI_MARK_HIDDEN },
  { "Ljdk/internal/vm/annotation/Stable;", PETRI_MARK_STABLE },
  { "Ljdk/internal/reflect/CallerSensitive;", PETRI_MARK_CALLER_SENSITIVE },
  { "Ljava/lang/invoke/LambdaForm$Compiled;", PETRI_MARK_LAMBDA_FORM },
};

static const PetriMethodWatcher *method_watcher;

static void skip_element_value (PetriReader *reader, guint depth);

static void
skip_elements (PetriReader *reader, gboolean are_named, guint depth)
{
  if (depth > MAX_ANNOTATION_DEPTH)
    reader->failed = TRUE;
  for (guint count = petri_reader_u16 (reader); count > 0 && !reader->failed; count--)
    {
      petri_reader_take (reader, are_named ? 2 : 0);
      skip_element_value (reader, depth + 1);
    }
}

static void
skip_element_value (PetriReader *reader, guint depth)
{
  guint8 tag = petri_reader_u8 (reader);

  petri_reader_take (reader, tag == 'e' ? 4 : tag == '[' ? 0 : 2);
  if (tag == '@' || tag == '[')
    skip_elements (reader, tag == '@', depth);
}

static PetriMarks
read_marks (const PetriClass *klass, PetriBytes attribute)
{
  PetriReader reader = petri_reader_open (attribute);
  PetriMarks marks = 0;

  for (guint count = petri_reader_u16 (&reader); count > 0 && !reader.failed; count--)
    {
      PetriBytes type = petri_pool_get_utf8 (klass, petri_reader_u16 (&reader));
      for (gsize i = 0; i < G_N_ELEMENTS (annotations); i++)
        if (petri_bytes_equal_text (type, annotations[i].type))
          marks |= annotations[i].marks;
      skip_elements (&reader, TRUE, 0);
    }
  return marks;
}

/* Passes over a table of attributes, and returns the first that is called @name. */
static inline PetriBytes
read_attributes (const PetriClass *klass, PetriReader *reader, const char *name)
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

PetriMarks
petri_attributes_skip (const PetriClass *klass, PetriReader *reader)
{
  PetriBytes attribute = read_attributes (klass, reader, "RuntimeVisibleAnnotations");

  return attribute.data != NULL && (klass->flags & PETRI_CLASS_PRIVILEGED)
             ? read_marks (klass, attribute)
             : 0;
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
  return read_attributes (klass, &reader, name);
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
  return find_attribute (self->owner, self->attributes_offset, name);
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

/* A reader at the attributes inside the method's Code attribute. */
static PetriReader
open_code_attributes (PetriMethod *method)
{
  PetriReader reader = petri_reader_open (petri_method_get_attribute (method, "Code"));

  petri_reader_take (&reader, 4);
  petri_reader_take (&reader, petri_reader_u32 (&reader));
  petri_reader_take (&reader, 8 * petri_reader_u16 (&reader));
  return reader;
}

PetriBytes
petri_method_get_code_attribute (PetriMethod *self, const char *name)
{
  PetriReader reader = open_code_attributes (self);
  return read_attributes (self->owner, &reader, name);
}

/* A method may have several tables of lines, each in any order. */
gint
petri_method_get_line (PetriMethod *self, guint bci)
{
  PetriReader reader = open_code_attributes (self);
  gint best_line = -1;
  guint best_start = 0;

  for (guint count = petri_reader_u16 (&reader); count > 0 && !reader.failed; count--)
    {
      PetriBytes name = petri_pool_get_utf8 (self->owner, petri_reader_u16 (&reader));
      PetriBytes table = petri_reader_take (&reader, petri_reader_u32 (&reader));
      if (!petri_bytes_equal_text (name, "LineNumberTable"))
        continue;
      for (guint32 at = 2; at + 4 <= table.length; at += 4)
        {
          guint start = petri_read_u16 (table.data + at);
          if (start > bci || start < best_start)
            continue;
          best_start = start;
          best_line = petri_read_u16 (table.data + at + 2);
          if (start == bci)
            return best_line;
        }
    }
  return best_line;
}

gboolean
petri_method_bind_native (PetriThread *thread, PetriMethod *self)
{
  if (self->native != NULL || petri_vm.library->loading->bind_native (thread, self))
    return TRUE;
  if (petri_has_exception (thread))
    return FALSE;

  g_autofree char *name = petri_method_dup_java_name (self);
  return petri_throw (thread, "java/lang/UnsatisfiedLinkError", "'%s'", name);
}

void
petri_methods_set_watcher (const PetriMethodWatcher *watcher)
{
  method_watcher = watcher;
}

void
petri_method_report_entry (PetriThread *thread, PetriMethod *self, const PetriValue *arguments)
{
  method_watcher->entered (thread, self, arguments);
}

void
petri_method_report_exit (PetriThread *thread, PetriMethod *self, PetriValue result)
{
  method_watcher->left (thread, self, result);
}

/* The annotations by which the JDK's own classes speak to the VM. */
#include "classes/classes.h"
#include "common.h"

#define ATTRIBUTE "RuntimeVisibleAnnotations"
#define MAX_ANNOTATION_DEPTH 32

static const struct
{
  const char *type;
  PetriMarks marks;
} annotations[] = {
  { "Ljdk/internal/vm/annotation/IntrinsicCandidate;", PETRI_MARK_INTRINSIC_CANDIDATE },
  { "Ljdk/internal/vm/annotation/ForceInline;", PETRI_MARK_FORCE_INLINE },
  { "Ljdk/internal/vm/annotation/DontInline;", PETRI_MARK_DONT_INLINE },
  { "Ljdk/internal/vm/annotation/ChangesCurrentThread;", PETRI_MARK_DONT_INLINE },
  { "Ljdk/internal/vm/annotation/Hidden;", PETRI_MARK_HIDDEN },
  { "Ljdk/internal/vm/annotation/Stable;", PETRI_MARK_STABLE },
  { "Ljdk/internal/vm/annotation/Contended;", PETRI_MARK_CONTENDED },
  { "Ljdk/internal/reflect/CallerSensitive;", PETRI_MARK_CALLER_SENSITIVE },
  { "Ljava/lang/invoke/LambdaForm$Compiled;", PETRI_MARK_LAMBDA_FORM },
};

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

void
petri_class_read_annotations (PetriClass *klass)
{
  PetriMarks of_all_fields =
      read_marks (klass, petri_class_get_attribute (klass, ATTRIBUTE)) & PETRI_MARK_CONTENDED;

  for (PetriField *field = klass->fields; field < klass->fields + klass->field_count; field++)
    {
      field->marks |=
          of_all_fields | read_marks (klass, petri_field_get_attribute (field, ATTRIBUTE));
      if (field->access & PETRI_ACC_STATIC)
        field->marks &= ~PETRI_MARK_CONTENDED;
    }
  for (guint i = 0; i < klass->method_count; i++)
    klass->methods[i].marks |=
        read_marks (klass, petri_method_get_attribute (&klass->methods[i], ATTRIBUTE));
}

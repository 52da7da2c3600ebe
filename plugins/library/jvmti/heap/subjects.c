/* What a walk tells of one object: its tags, its size, and the primitives in it. */
#include "walk.h"

PetriSubject
petri_walk_describe (PetriWalk *self, PetriRef ref)
{
  PetriClass *klass = petri_ref_get_class (ref);
  PetriRef mirror = petri_walk_adopt (self, petri_class_get_mirror (klass));
  jlong tag = petri_tags_get (self->thread, self->env, ref);

  return (PetriSubject){
    .ref = ref,
    .klass = klass,
    .class_tag = petri_tags_get (self->thread, self->env, mirror),
    .size = petri_jvmti_get_object_size (ref),
    .length = petri_class_is_array (klass) ? petri_array_get_length (ref) : -1,
    .tag = tag,
    .saved_tag = tag,
  };
}

gboolean
petri_walk_wants (const PetriWalk *self, const PetriSubject *subject)
{
  jint traits = (subject->tag != 0 ? JVMTI_HEAP_FILTER_TAGGED : JVMTI_HEAP_FILTER_UNTAGGED)
                | (subject->class_tag != 0 ? JVMTI_HEAP_FILTER_CLASS_TAGGED
                                           : JVMTI_HEAP_FILTER_CLASS_UNTAGGED);

  return !self->is_aborted && !(self->heap_filter & traits)
         && (self->only_class == NULL || subject->klass == self->only_class
             || (self->includes_subclasses
                 && petri_class_is_subtype (subject->klass, self->only_class)));
}

void
petri_walk_settle (PetriWalk *self, PetriSubject *subject, jint result)
{
  if (subject->tag != subject->saved_tag)
    petri_tags_set (self->thread, self->env, subject->ref, subject->tag);
  subject->saved_tag = subject->tag;
  self->is_aborted |= (result & JVMTI_VISIT_ABORT) != 0;
}

/* Injected fields come last. */
static jint
count_declared_fields (const PetriClass *klass)
{
  jint count = klass->field_count;

  while (count > 0 && (klass->fields[count - 1].marks & PETRI_MARK_INJECTED))
    count--;
  return count;
}

static jint
count_interface_fields (const PetriClass *klass, GHashTable *counted)
{
  jint count = 0;

  for (; klass != NULL; klass = klass->super)
    for (guint i = 0; i < klass->interface_count; i++)
      if (g_hash_table_add (counted, klass->interfaces[i]))
        count += count_declared_fields (klass->interfaces[i])
                 + count_interface_fields (klass->interfaces[i], counted);
  return count;
}

/* The fields of all its interfaces come first, and then those of each class from Object down. */
jint
petri_walk_number_field (PetriWalk *self, const PetriClass *klass, const PetriField *field)
{
  gpointer first;

  if (field->marks & PETRI_MARK_INJECTED)
    return -1;
  if (!g_hash_table_lookup_extended (self->numberings, klass, NULL, &first))
    {
      g_autoptr (GHashTable) counted = g_hash_table_new (NULL, NULL);

      first = GINT_TO_POINTER (count_interface_fields (klass, counted));
      g_hash_table_insert (self->numberings, (gpointer) klass, first);
    }

  jint index = GPOINTER_TO_INT (first) + (jint) (field - field->owner->fields);
  for (const PetriClass *super = field->owner->super; super != NULL; super = super->super)
    index += count_declared_fields (super);
  return index;
}

/* Reports those that @declarer declares, of an instance of @klass or of its statics. */
static void
report_fields (PetriWalk *self, PetriSubject *subject, const PetriClass *klass,
               const PetriClass *declarer, gboolean are_static)
{
  for (jint i = 0; i < count_declared_fields (declarer) && petri_walk_wants (self, subject); i++)
    {
      const PetriField *field = &declarer->fields[i];
      jvalue value = { 0 };

      if (field->type == PETRI_TYPE_REFERENCE
          || ((field->access & PETRI_ACC_STATIC) != 0) != are_static)
        continue;

      jvmtiHeapReferenceInfo info = { .field = { petri_walk_number_field (self, klass, field) } };
      PetriRef holder = are_static ? petri_walk_adopt (self, *klass->statics) : subject->ref;
      memcpy (&value, petri_ref_get_field (holder, field->offset),
              petri_type_get_size (field->type));
      petri_walk_settle (
          self, subject,
          self->callbacks.primitive_field_callback (are_static ? JVMTI_HEAP_REFERENCE_STATIC_FIELD
                                                               : JVMTI_HEAP_REFERENCE_FIELD,
                                                    &info, subject->class_tag, &subject->tag, value,
                                                    (jvmtiPrimitiveType) field->type, self->data));
    }
}

static void
report_string (PetriWalk *self, PetriSubject *subject)
{
  gint32 length = petri_string_get_length (self->thread, subject->ref);
  g_autofree gunichar2 *chars = g_new (gunichar2, (gsize) length + 1);

  petri_string_get_chars (self->thread, subject->ref, 0, length, chars);
  petri_walk_settle (self, subject,
                     self->callbacks.string_primitive_value_callback (subject->class_tag,
                                                                      subject->size, &subject->tag,
                                                                      chars, length, self->data));
}

void
petri_walk_report_primitives (PetriWalk *self, PetriSubject *subject)
{
  const jvmtiHeapCallbacks *callbacks = &self->callbacks;
  const PetriClass *klass = subject->klass;
  const PetriClass *mirrored = petri_jvmti_find_mirrored (subject->ref);

  if (callbacks->primitive_field_callback != NULL && mirrored == NULL)
    for (const PetriClass *declarer = klass; declarer != NULL; declarer = declarer->super)
      report_fields (self, subject, klass, declarer, FALSE);
  else if (callbacks->primitive_field_callback != NULL && mirrored->state >= PETRI_CLASS_LINKED)
    report_fields (self, subject, mirrored, mirrored, TRUE);

  if (!petri_walk_wants (self, subject))
    return;
  if (callbacks->string_primitive_value_callback != NULL && klass == petri_base_classes.string)
    report_string (self, subject);
  if (callbacks->array_primitive_value_callback != NULL && petri_class_is_array (klass)
      && klass->element_type != PETRI_TYPE_REFERENCE)
    petri_walk_settle (self, subject,
                       callbacks->array_primitive_value_callback (
                           subject->class_tag, subject->size, &subject->tag, subject->length,
                           (jvmtiPrimitiveType) klass->element_type,
                           petri_array_get_elements (subject->ref), self->data));
}

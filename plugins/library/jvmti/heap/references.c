/* The references that lead out of an object, as JVMTI sees them. */
#include "walk.h"
#include <petri/resolution.h>

/* A class stands in for the holder of its statics, to which frames and VarHandles refer. */
static PetriRef
get_shown (const PetriWalk *self, PetriRef ref)
{
  const PetriClass *klass = petri_ref_get_class (ref);

  return klass->id == petri_object_get_class_id (petri_ref_get_object (ref))
             ? ref
             : petri_walk_adopt (self, petri_class_get_mirror (klass));
}

void
petri_walk_schedule (PetriWalk *self, PetriRef ref)
{
  ref = get_shown (self, ref);
  if (petri_object_set_contains (self->met, ref))
    return;
  petri_object_set_add (self->met, ref);
  g_array_append_val (self->unvisited, ref);
}

/* What the filters hide is still followed. */
void
petri_walk_report_reference (PetriWalk *self, jvmtiHeapReferenceKind kind,
                             const jvmtiHeapReferenceInfo *info, PetriSubject *referrer,
                             PetriRef ref)
{
  jint result = JVMTI_VISIT_OBJECTS;

  if (ref == PETRI_NULL || self->is_aborted)
    return;

  PetriSubject other = petri_walk_describe (self, get_shown (self, ref));
  PetriSubject *subject = referrer != NULL && referrer->ref == other.ref ? referrer : &other;
  if (self->callbacks.heap_reference_callback != NULL && petri_walk_wants (self, subject))
    {
      result = self->callbacks.heap_reference_callback (
          kind, info, subject->class_tag, referrer != NULL ? referrer->class_tag : 0, subject->size,
          &subject->tag, referrer != NULL ? &referrer->tag : NULL, subject->length, self->data);
      petri_walk_settle (self, subject, result);
      if (referrer != NULL)
        petri_walk_settle (self, referrer, result);

      /* The callback may just have tagged the referrer's class. */
      if (referrer != NULL && kind == JVMTI_HEAP_REFERENCE_CLASS)
        referrer->class_tag = subject->tag;
    }
  if (result & JVMTI_VISIT_OBJECTS)
    petri_walk_schedule (self, ref);
}

/* A field, an element and a constant are all told by one index. */
static void
report_indexed (PetriWalk *self, jvmtiHeapReferenceKind kind, jint index, PetriSubject *referrer,
                PetriRef ref)
{
  petri_walk_report_reference (self, kind, &(jvmtiHeapReferenceInfo){ .field = { index } },
                               referrer, ref);
}

static void
report_class (PetriWalk *self, jvmtiHeapReferenceKind kind, PetriSubject *referrer,
              const PetriClass *klass)
{
  petri_walk_report_reference (self, kind, NULL, referrer,
                               petri_walk_adopt (self, petri_class_get_mirror (klass)));
}

/* An injected field has no index. What hangs from one, such as the monitors of a virtual thread
 * that is not running, is reported as a root. */
static void
visit_fields (PetriWalk *self, PetriSubject *subject)
{
  for (const PetriClass *klass = subject->klass; klass != NULL; klass = klass->super)
    for (const PetriField *field = klass->fields; field < klass->fields + klass->field_count;
         field++)
      if (field->type == PETRI_TYPE_REFERENCE && !(field->access & PETRI_ACC_STATIC))
        {
          jint index = petri_walk_number_field (self, subject->klass, field);
          PetriRef ref = petri_load_any_ref (self->thread, subject->ref, field->offset);

          if (index >= 0)
            report_indexed (self, JVMTI_HEAP_REFERENCE_FIELD, index, subject, ref);
          else if (self->is_from_roots && g_str_has_prefix (field->descriptor, "["))
            petri_walk_report_reference (self, JVMTI_HEAP_REFERENCE_OTHER, NULL, NULL, ref);
        }
}

static void
visit_constants (PetriWalk *self, PetriSubject *subject, PetriClass *klass)
{
  klass = petri_class_get_version (klass);
  for (guint index = 1; index < petri_pool_get_count (klass); index++)
    {
      PetriConstantTag tag = petri_pool_get_tag (klass, index);
      const PetriRef *slot = tag == PETRI_CONSTANT_STRING || tag == PETRI_CONSTANT_CLASS
                                 ? petri_peek_constant (klass, index)
                                 : NULL;

      if (slot != NULL)
        report_indexed (self, JVMTI_HEAP_REFERENCE_CONSTANT_POOL, (jint) index, subject,
                        petri_walk_adopt (self, *slot));
    }
}

static void
visit_class (PetriWalk *self, PetriSubject *subject, PetriClass *klass)
{
  static struct
  {
    jvmtiHeapReferenceKind kind;
    PetriKnownField field;
  } links[] = {
    { JVMTI_HEAP_REFERENCE_CLASS_LOADER, { "java/lang/Class", "classLoader" } },
    { JVMTI_HEAP_REFERENCE_PROTECTION_DOMAIN, { "java/lang/Class", "protectionDomain" } },
    { JVMTI_HEAP_REFERENCE_SIGNERS, { "java/lang/Class", "signers" } },
  };

  if (klass->super != NULL && klass->super != petri_base_classes.object)
    report_class (self, JVMTI_HEAP_REFERENCE_SUPERCLASS, subject, klass->super);
  for (gsize i = 0; i < G_N_ELEMENTS (links); i++)
    petri_walk_report_reference (self, links[i].kind, NULL, subject,
                                 petri_get_ref (self->thread, subject->ref, &links[i].field));
  visit_constants (self, subject, klass);
  for (guint i = 0; i < klass->interface_count; i++)
    report_class (self, JVMTI_HEAP_REFERENCE_INTERFACE, subject, klass->interfaces[i]);
  for (const PetriField *field = klass->fields; field < klass->fields + klass->field_count; field++)
    if (field->type == PETRI_TYPE_REFERENCE && (field->access & PETRI_ACC_STATIC))
      report_indexed (
          self, JVMTI_HEAP_REFERENCE_STATIC_FIELD, petri_walk_number_field (self, klass, field),
          subject,
          petri_heap_load (self->thread, petri_walk_adopt (self, *klass->statics), field->offset));
}

/* As on HotSpot, a mirror shows its class and not its own fields, and only once that is linked. */
void
petri_walk_visit (PetriWalk *self, PetriRef ref)
{
  PetriSubject subject = petri_walk_describe (self, ref);
  PetriClass *mirrored = petri_jvmti_find_mirrored (ref);

  if (mirrored == NULL)
    {
      report_class (self, JVMTI_HEAP_REFERENCE_CLASS, &subject, subject.klass);
      visit_fields (self, &subject);
      petri_walk_report_unmounted (self, &subject);
    }
  else if (petri_class_get_file (mirrored).data != NULL && mirrored->state >= PETRI_CLASS_LINKED)
    visit_class (self, &subject, mirrored);
  for (jint i = 0; subject.klass->element_type == PETRI_TYPE_REFERENCE && i < subject.length; i++)
    report_indexed (self, JVMTI_HEAP_REFERENCE_ARRAY_ELEMENT, i, &subject,
                    petri_array_load (self->thread, ref, i));
  petri_walk_report_primitives (self, &subject);
}

/* The exceptions that instructions throw, and method handles' linkers. */
#include <engine/runtime.h>
#include <petri/class-events.h>
#include <petri/linking.h>
#include <petri/vm.h>

void
petri_throw_null_pointer (PetriThread *thread)
{
  petri_throw (thread, "java/lang/NullPointerException", NULL);
}

void
petri_throw_division_by_zero (PetriThread *thread)
{
  petri_throw (thread, "java/lang/ArithmeticException", "/ by zero");
}

void
petri_throw_array_index (PetriThread *thread, gint32 index, gint32 length)
{
  petri_throw (thread, "java/lang/ArrayIndexOutOfBoundsException",
               "Index %d out of bounds for length %d", index, length);
}

void
petri_throw_array_store (PetriThread *thread, PetriClass *value_class)
{
  g_autofree char *name = petri_class_dup_java_name (value_class);

  petri_throw (thread, "java/lang/ArrayStoreException", "%s", name);
}

void
petri_throw_class_cast (PetriThread *thread, PetriClass *from, PetriClass *to)
{
  g_autofree char *from_name = petri_class_dup_java_name (from);
  g_autofree char *to_name = petri_class_dup_java_name (to);
  g_autofree char *origins = petri_vm.library->linking->describe_origin (from, to);

  if (from->name == to->name)
    petri_publish_class_event ((PetriClassEvent){ PETRI_CLASS_STEP_CAST_FAILED, from, to });
  petri_throw (thread, "java/lang/ClassCastException", "class %s cannot be cast to class %s (%s)",
               from_name, to_name, origins);
}

void
petri_throw_illegal_monitor_state (PetriThread *thread)
{
  petri_throw (thread, "java/lang/IllegalMonitorStateException", "current thread is not owner");
}

void
petri_throw_wrong_receiver (PetriThread *thread, PetriClass *receiver, PetriClass *interface,
                            gboolean is_special)
{
  g_autofree char *receiver_name = petri_class_dup_java_name (receiver);
  g_autofree char *interface_name = petri_class_dup_java_name (interface);

  if (is_special)
    petri_throw (thread, "java/lang/IllegalAccessError",
                 "Receiver class %s must be the current class or a subtype of interface %s",
                 receiver_name, interface_name);
  else
    petri_throw (thread, "java/lang/IncompatibleClassChangeError",
                 "Class %s does not implement the requested interface %s", receiver_name,
                 interface_name);
}

gboolean
petri_field_is_referent (const PetriField *field)
{
  return field->offset == petri_reference_layout.referent_offset
         && !(field->access & PETRI_ACC_STATIC)
         && strcmp (field->owner->name, "java/lang/ref/Reference") == 0;
}

PetriMethod *
petri_linker_find_target (PetriThread *thread, PetriMethod *linker, const PetriValue *arguments)
{
  const PetriMethodHandleLayout *layout = petri_vm.library->linking->layout;
  PetriRef member = arguments[linker->argument_slots - 1].ref;

  if (linker->linker != PETRI_LINKER_STATIC && arguments[0].ref == PETRI_NULL)
    {
      petri_throw_null_pointer (thread);
      return NULL;
    }
  if (linker->linker == PETRI_LINKER_INVOKE_BASIC)
    member =
        petri_heap_load (thread, petri_heap_load (thread, arguments[0].ref, layout->form_offset),
                         layout->vmentry_offset);

  PetriMethod *resolved = *(PetriMethod **) petri_ref_get_field (member, layout->target_offset);
  if (linker->linker == PETRI_LINKER_VIRTUAL || linker->linker == PETRI_LINKER_INTERFACE)
    return petri_class_require_method (thread, petri_ref_get_class (arguments[0].ref), resolved,
                                       linker->linker == PETRI_LINKER_VIRTUAL);
  if (G_UNLIKELY (resolved->owner->state < PETRI_CLASS_INITIALISING)
      && resolved->access & PETRI_ACC_STATIC
      && !petri_class_initialise (thread, resolved->owner, "method handle"))
    return NULL;
  return resolved;
}

/* Linking (JVMS 5.4) and initialisation (JVMS 5.5). */
#include "classes-private.h"

#include <petri/registry.h>

static const PetriVerifier *verifier;
static gboolean verifies_boot_classes;

gboolean
petri_verifier_start (GError **error)
{
  const char *which = petri_settings.get_text ("vm.verify");
  if (g_str_equal (which, "none"))
    return TRUE;

  const PetriPlugin *plugin =
      petri_registry_load (PETRI_PLUGIN_VERIFIER, petri_settings.get_text ("vm.verifier"), error);
  if (plugin == NULL)
    return FALSE;
  verifier = plugin->interface;
  verifies_boot_classes = g_str_equal (which, "all");
  return TRUE;
}

const PetriVerifier *
petri_get_verifier (const PetriLoader *loader)
{
  return loader != petri_boot_loader || verifies_boot_classes ? verifier : NULL;
}

static PetriClassState
get_state (const PetriClass *klass)
{
  return __atomic_load_n (&klass->state, __ATOMIC_ACQUIRE);
}

static void
set_state (PetriClass *klass, PetriClassState state)
{
  __atomic_store_n (&klass->state, state, __ATOMIC_RELEASE);
}

/* Returns FALSE if this thread has the lock already. */
static gboolean
acquire (PetriThread *thread, PetriClassLock *lock)
{
  if (g_atomic_pointer_get (&lock->owner) == thread)
    return FALSE;
  for (;;)
    {
      guint32 release_count = g_atomic_int_get (&lock->release_count);
      if (g_atomic_pointer_compare_and_exchange (&lock->owner, NULL, thread))
        return TRUE;
      g_atomic_int_inc (&lock->waiter_count);
      petri_thread_wait (thread, &lock->release_count, release_count, PETRI_FOREVER);
      g_atomic_int_add (&lock->waiter_count, -1);
    }
}

static void
release (PetriClassLock *lock)
{
  g_atomic_pointer_set (&lock->owner, NULL);
  g_atomic_int_inc (&lock->release_count);
  if (g_atomic_int_get (&lock->waiter_count) > 0)
    petri_scheduler_wake (&lock->release_count, G_MAXINT);
}

/* A program's hierarchy can be as deep as it likes; the library's is shallow, and is needed for
 * throwing the error. */
static gboolean
can_recurse (PetriThread *thread, const PetriClass *klass)
{
  return klass->loader == petri_boot_loader || petri_check_stack (thread);
}

gboolean
petri_class_verify (PetriThread *thread, PetriClass *klass)
{
  if (petri_get_verifier (klass->loader) == NULL || (klass->flags & PETRI_CLASS_UNCHECKED))
    return TRUE;
  petri_publish_class_event ((PetriClassEvent){ PETRI_CLASS_STEP_VERIFY, klass });
  return verifier->verify (thread, klass);
}

static gboolean
assign_constant (PetriThread *thread, PetriField *field)
{
  PetriClass *klass = field->owner;
  PetriBytes attribute = petri_field_get_attribute (field, "ConstantValue");
  if (attribute.length != 2)
    return TRUE;

  guint index = petri_read_u16 (attribute.data);
  if (field->type == PETRI_TYPE_REFERENCE)
    {
      PetriRef text =
          petri_vm.library->loading->intern_string (thread, petri_pool_get_text (klass, index));
      petri_heap_store (thread, *klass->statics, field->offset, text);
      return text != PETRI_NULL;
    }

  PetriValue value = petri_pool_get_number (klass, index);
  if (field->type == PETRI_TYPE_BOOLEAN)
    value.i &= 1;
  memcpy (petri_ref_get_field (*klass->statics, field->offset), &value,
          petri_type_get_size (field->type));
  return TRUE;
}

/* Constants cannot wait for initialisation: the library reads some through Unsafe before that. */
static gboolean
prepare (PetriThread *thread, PetriClass *klass)
{
  for (guint i = 0; i < klass->field_count; i++)
    if ((klass->fields[i].access & PETRI_ACC_STATIC)
        && !assign_constant (thread, &klass->fields[i]))
      return FALSE;

  if (!petri_class_fill_tables (thread, klass))
    return FALSE;
  if (petri_vm.engine->class_linked != NULL)
    petri_vm.engine->class_linked (thread, klass);
  set_state (klass, PETRI_CLASS_LINKED);
  petri_publish_class_event ((PetriClassEvent){ PETRI_CLASS_STEP_PREPARE, klass });
  return TRUE;
}

gboolean
petri_class_link (PetriThread *thread, PetriClass *self)
{
  if (G_LIKELY (get_state (self) != PETRI_CLASS_LOADED))
    return TRUE;

  g_auto (PetriScope) scope = petri_scope_open (thread);
  petri_handle_new (thread, petri_class_get_mirror (self));
  if (!can_recurse (thread, self)
      || (self->super != NULL && !petri_class_link (thread, self->super)))
    return FALSE;
  for (guint i = 0; i < self->interface_count; i++)
    if (!petri_class_link (thread, self->interfaces[i]))
      return FALSE;

  /* Verification runs class loaders, so it holds no lock, and may be done twice. */
  if (!petri_class_verify (thread, self))
    return FALSE;

  PetriClassLock *lock = &petri_class_get_record (self)->linking_lock;
  if (!acquire (thread, lock))
    return TRUE;
  gboolean succeeded = get_state (self) != PETRI_CLASS_LOADED || prepare (thread, self);
  release (lock);
  return succeeded;
}

static gboolean
declares_default_method (const PetriClass *interface)
{
  for (guint i = 0; i < interface->method_count; i++)
    if (!(interface->methods[i].access & (PETRI_ACC_STATIC | PETRI_ACC_ABSTRACT)))
      return TRUE;
  return FALSE;
}

/* Those with default methods, each after its own superinterfaces. */
static gboolean
initialise_interfaces (PetriThread *thread, PetriClass *klass)
{
  PetriClassRecord *record = petri_class_get_record (klass);

  if (g_atomic_int_get (&record->has_initialised_interfaces))
    return TRUE;

  gboolean are_all_done = TRUE;
  for (guint i = 0; i < klass->interface_count; i++)
    {
      PetriClass *interface = klass->interfaces[i];
      gboolean is_needed = declares_default_method (interface);
      if (!can_recurse (thread, interface) || !initialise_interfaces (thread, interface)
          || (is_needed && !petri_class_initialise (thread, interface, "an implementing class")))
        return FALSE;
      are_all_done &= petri_class_get_record (interface)->has_initialised_interfaces
                      && (!is_needed || petri_class_is_initialised (interface));
    }
  g_atomic_int_set (&record->has_initialised_interfaces, are_all_done);
  return TRUE;
}

static gboolean
run_initialiser (PetriThread *thread, PetriClass *klass, const char *trigger)
{
  if (!petri_class_is_interface (klass) && klass->super != NULL
      && (!petri_class_initialise (thread, klass->super, "a subclass")
          || !initialise_interfaces (thread, klass)))
    return FALSE;

  petri_publish_class_event (
      (PetriClassEvent){ PETRI_CLASS_STEP_INITIALISE, klass, .detail = trigger });
  PetriMethod *initialiser = petri_class_get_declared_method (klass, petri_symbols.initialiser,
                                                              petri_symbols.no_arguments);
  if (initialiser == NULL)
    return TRUE;
  petri_call (thread, initialiser, NULL);
  return !petri_has_exception (thread);
}

static void
record_failure (PetriThread *thread, PetriClass *klass)
{
  const PetriRef *error = petri_handle_new (thread, petri_take_exception (thread));
  PetriRef summary = petri_vm.library->loading->summarise_error (thread, *error);

  if (summary != PETRI_NULL)
    petri_class_get_record (klass)->initialisation_error =
        petri_class_keep (thread, klass, summary);
  thread->exception = *error;
  if (!petri_exception_is (thread, "java/lang/Error"))
    petri_throw_wrapping (thread, "java/lang/ExceptionInInitializerError", NULL);
}

static gboolean
throw_failed_before (PetriThread *thread, PetriClass *klass)
{
  const PetriRef *error = petri_class_get_record (klass)->initialisation_error;
  g_autofree char *name = petri_class_dup_java_name (klass);

  if (error == NULL)
    return petri_throw (thread, PETRI_NO_CLASS_ERROR, "Could not initialize class %s", name);
  thread->exception = *error;
  return petri_throw_wrapping (thread, PETRI_NO_CLASS_ERROR, "Could not initialize class %s", name);
}

gboolean
petri_class_initialise (PetriThread *thread, PetriClass *self, const char *trigger)
{
  if (G_LIKELY (petri_class_is_initialised (self)))
    return TRUE;

  g_auto (PetriScope) scope = petri_scope_open (thread);
  petri_handle_new (thread, petri_class_get_mirror (self));
  if (!petri_class_link (thread, self) || !can_recurse (thread, self))
    return FALSE;

  PetriClassRecord *record = petri_class_get_record (self);
  thread->awaited = petri_class_get_mirror (self); /* for thread dumps; it stays runnable */
  gboolean is_acquired = acquire (thread, &record->initialisation_lock);
  thread->awaited = PETRI_NULL;
  if (!is_acquired)
    return TRUE;

  PetriClassState state = get_state (self);
  if (state == PETRI_CLASS_LINKED)
    {
      set_state (self, PETRI_CLASS_INITIALISING);
      gboolean succeeded = run_initialiser (thread, self, trigger);
      if (!succeeded)
        record_failure (thread, self);
      set_state (self, succeeded ? PETRI_CLASS_INITIALISED : PETRI_CLASS_FAILED);
    }
  release (&record->initialisation_lock);
  return state == PETRI_CLASS_FAILED ? throw_failed_before (thread, self)
                                     : petri_class_is_initialised (self);
}

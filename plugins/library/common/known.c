/* Looks up the boot classes and members that C code names, and calls the methods. */
#include "common.h"

#define MAX_KNOWN_SLOTS 32

PetriClass *
petri_known_class (PetriThread *thread, PetriKnownClass *known)
{
  if (G_UNLIKELY (known->klass == NULL))
    {
      PetriClass *klass = petri_loader_require (thread, petri_boot_loader, known->name);

      if (klass == NULL)
        return NULL;
      known->klass = klass;
    }
  return known->klass;
}

static PetriClass *
initialise (PetriThread *thread, PetriClass *klass)
{
  if (klass == NULL || petri_class_is_initialised (klass))
    return klass;
  return petri_class_initialise (thread, klass, "the VM") ? klass : NULL;
}

PetriClass *
petri_known_class_initialise (PetriThread *thread, PetriKnownClass *known)
{
  return initialise (thread, petri_known_class (thread, known));
}

gboolean
petri_is_instance (PetriRef object, PetriKnownClass *known)
{
  if (object == PETRI_NULL)
    return FALSE;
  if (G_UNLIKELY (known->klass == NULL))
    {
      PetriClass *klass = petri_loader_find_loaded (petri_boot_loader, known->name);

      if (klass == NULL)
        return FALSE;
      known->klass = klass;
    }
  return petri_class_is_subtype (petri_ref_get_class (object), known->klass);
}

PetriRef
petri_known_new (PetriThread *thread, PetriKnownClass *known)
{
  PetriClass *klass = petri_known_class_initialise (thread, known);

  return klass != NULL ? petri_heap_new_instance (thread, klass) : PETRI_NULL;
}

PetriRef
petri_known_new_array (PetriThread *thread, PetriKnownClass *component, gint32 length)
{
  PetriClass *klass = petri_known_class (thread, component);

  if (klass != NULL)
    klass = petri_class_get_array_class (thread, klass);
  return klass != NULL ? petri_heap_new_array (thread, klass, length) : PETRI_NULL;
}

PetriRef
petri_new_primitive_array (PetriThread *thread, PetriType element_type, gint32 length)
{
  return petri_heap_new_array (thread, petri_class_for_primitive_array (element_type), length);
}

PetriRef
petri_new_byte_array (PetriThread *thread, gconstpointer bytes, gsize length)
{
  PetriRef array =
      petri_new_primitive_array (thread, PETRI_TYPE_BYTE, (gint32) MIN (length, G_MAXINT32));

  if (array != PETRI_NULL && length > 0)
    memcpy (petri_array_get_elements (array), bytes, length);
  return array;
}

/* Without a member that it names, the binding cannot go on. */
static gpointer
require (gpointer member, const char *class_name, const char *name, const char *descriptor)
{
  if (member == NULL)
    petri_vm_fail ("the class library has no %s %s.%s%s: Petri needs OpenJDK %s",
                   descriptor != NULL ? "method" : "field", class_name, name,
                   descriptor != NULL ? descriptor : "", petri_jdk.name);
  return member;
}

PetriField *
petri_require_field (PetriClass *klass, const char *name)
{
  return require (petri_class_find_field (klass, name, NULL), klass->name, name, NULL);
}

PetriMethod *
petri_require_method (PetriClass *klass, const char *name, const char *descriptor)
{
  return require (petri_class_find_method (klass, name, descriptor), klass->name, name,
                  descriptor != NULL ? descriptor : "");
}

static PetriField *
find_field (const PetriKnownField *known)
{
  PetriClass *klass = petri_loader_find_loaded (petri_boot_loader, known->class_name);

  return petri_require_field (require (klass, known->class_name, known->name, NULL), known->name);
}

guint32
petri_known_field_resolve (PetriKnownField *field)
{
  return field->offset = find_field (field)->offset;
}

PetriRef
petri_known_statics (PetriKnownField *field)
{
  return *find_field (field)->owner->statics;
}

PetriValue
petri_load_value (PetriThread *thread, PetriRef object, gsize offset, PetriType type)
{
  if (type == PETRI_TYPE_REFERENCE)
    return PETRI_REF (petri_load_any_ref (thread, object, offset));
  return petri_load_primitive (petri_ref_get_field (object, offset), type);
}

void
petri_store_value (PetriThread *thread, PetriRef object, gsize offset, PetriType type,
                   PetriValue value)
{
  if (type == PETRI_TYPE_REFERENCE)
    petri_heap_store (thread, object, offset, value.ref);
  else
    petri_store_primitive (petri_ref_get_field (object, offset), type, value);
}

/* A copy of a call's arguments that outlasts safepoints. */
typedef struct
{
  PetriValue values[MAX_KNOWN_SLOTS];
  PetriRef *handles[MAX_KNOWN_SLOTS]; /* NULL for a primitive */
  guint count;
} HeldArguments;

/* Copies the parameters of @descriptor, leaving @first slots free before them. */
static void
hold_arguments (PetriThread *thread, HeldArguments *held, guint first, const char *descriptor,
                const PetriValue *arguments)
{
  *held = (HeldArguments){ .count = first };
  for (const char *type = descriptor + 1; *type != ')'; type++)
    {
      guint slots = petri_type_get_slots ((PetriType) *type);

      g_assert (held->count + slots <= MAX_KNOWN_SLOTS);
      held->values[held->count] = arguments[held->count - first];
      if (*type == 'L' || *type == '[')
        held->handles[held->count] = petri_handle_new (thread, held->values[held->count].ref);
      held->count += slots;

      type += strspn (type, "[");
      if (*type == 'L')
        type = strchr (type, ';');
    }
}

static PetriValue
call (PetriThread *thread, PetriMethod *method, const PetriValue *arguments)
{
  PetriValue result = petri_call (thread, method, arguments);

  return petri_has_exception (thread) ? PETRI_VOID : result;
}

static PetriValue
call_with_held (PetriThread *thread, PetriMethod *method, HeldArguments *held)
{
  for (guint i = 0; i < held->count; i++)
    if (held->handles[i] != NULL)
      held->values[i] = PETRI_REF (*held->handles[i]);
  return call (thread, method, held->values);
}

/* NULL while its class is not loaded. No safepoint. */
static PetriMethod *
peek_method (PetriKnownMethod *known)
{
  if (G_LIKELY (known->method != NULL))
    return known->method;

  PetriClass *klass = petri_loader_find_loaded (petri_boot_loader, known->class_name);
  if (klass == NULL)
    return NULL;

  return known->method = petri_require_method (klass, known->name, known->descriptor);
}

static PetriMethod *
prepare_method (PetriThread *thread, PetriKnownMethod *known)
{
  if (known->method == NULL
      && petri_loader_require (thread, petri_boot_loader, known->class_name) == NULL)
    return NULL;
  return initialise (thread, peek_method (known)->owner) != NULL ? known->method : NULL;
}

static PetriValue
call_static_first_time (PetriThread *thread, PetriKnownMethod *known, const PetriValue *arguments)
{
  g_auto (PetriScope) scope = petri_scope_open (thread);
  HeldArguments held;

  hold_arguments (thread, &held, 0, known->descriptor, arguments);
  PetriMethod *method = prepare_method (thread, known);
  return method != NULL ? call_with_held (thread, method, &held) : PETRI_VOID;
}

PetriValue
petri_call_known (PetriThread *thread, PetriKnownMethod *known, const PetriValue *arguments)
{
  PetriMethod *method = peek_method (known);

  /* Where there is a receiver, its class is loaded. */
  if (method != NULL && !(method->access & PETRI_ACC_STATIC))
    {
      method = petri_select_method (thread, arguments[0].ref, method);
      return method != NULL ? call (thread, method, arguments) : PETRI_VOID;
    }
  if (method != NULL && petri_class_is_initialised (method->owner))
    return call (thread, method, arguments);
  return call_static_first_time (thread, known, arguments);
}

PetriMethod *
petri_select_method (PetriThread *thread, PetriRef receiver, PetriMethod *resolved)
{
  if (resolved->access & PETRI_ACC_PRIVATE || resolved->name[0] == '<')
    return resolved;
  return petri_class_require_method (thread, petri_ref_get_class (receiver), resolved, FALSE);
}

PetriRef
petri_construct (PetriThread *thread, PetriKnownMethod *constructor, const PetriValue *arguments)
{
  g_auto (PetriScope) scope = petri_scope_open (thread);
  HeldArguments held;

  hold_arguments (thread, &held, 1, constructor->descriptor, arguments);
  PetriMethod *method = prepare_method (thread, constructor);
  if (method == NULL)
    return PETRI_NULL;

  held.handles[0] = petri_handle_new (thread, petri_heap_new_instance (thread, method->owner));
  if (!petri_has_exception (thread))
    call_with_held (thread, method, &held);
  return petri_has_exception (thread) ? PETRI_NULL : *held.handles[0];
}

/* Unsafe's access to fields and elements. Its arguments start with Unsafe itself, an object and a
 * two-slot offset. */
#include "natives/unsafe.h"
#include "common.h"
#include "objects.h"
#include "parts.h"
#include <processor.h>
#include <unistd.h>

#define CONSTANTS "jdk/internal/misc/UnsafeConstants"

enum
{
  OBJECT = 1,
  OFFSET = 2,
  VALUE = 4,
};

gboolean
petri_unsafe_prepare (PetriThread *thread)
{
  PetriClass *constants = petri_known_class_initialise (thread, &(PetriKnownClass){ CONSTANTS });
  if (constants == NULL)
    return FALSE;

  petri_faults_expect ();
  PetriRef statics = *constants->statics;
  PETRI_FIELD (gint32, statics, &((PetriKnownField){ CONSTANTS, "ADDRESS_SIZE0" })) =
      sizeof (gpointer);
  PETRI_FIELD (gint32, statics, &((PetriKnownField){ CONSTANTS, "PAGE_SIZE" })) = getpagesize ();
  PETRI_FIELD (guint8, statics, &((PetriKnownField){ CONSTANTS, "UNALIGNED_ACCESS" })) =
      PETRI_ALLOWS_UNALIGNED_ACCESS;
  return TRUE;
}

PETRI_NATIVE (full_fence)
{
  petri_fence (PETRI_FENCE_FULL);
  return PETRI_VOID;
}

PETRI_NATIVE (load_fence)
{
  petri_fence (PETRI_FENCE_ACQUIRE);
  return PETRI_VOID;
}

PETRI_NATIVE (store_fence)
{
  petri_fence (PETRI_FENCE_RELEASE);
  return PETRI_VOID;
}

/* Every load acquires, so the volatile ones are the same. */
#define DEFINE_ACCESSORS(Name, type)                                                               \
  PETRI_UNSAFE_ACCESS (get_##Name)                                                                 \
  {                                                                                                \
    return petri_load_primitive (petri_unsafe_get_address (arguments + OBJECT), type);             \
  }                                                                                                \
  PETRI_UNSAFE_ACCESS (put_##Name)                                                                 \
  {                                                                                                \
    petri_store_primitive (petri_unsafe_get_address (arguments + OBJECT), type, arguments[VALUE]); \
    return PETRI_VOID;                                                                             \
  }                                                                                                \
  LIST_ACCESSORS (Name)

#define LIST_ACCESSORS(Name)                                                                   \
  PETRI_NATIVE (put_volatile_##Name)                                                           \
  {                                                                                            \
    put_##Name (thread, method, arguments);                                                    \
    petri_fence (petri_order_fences[PETRI_ORDER_VOLATILE].after_store);                        \
    return PETRI_VOID;                                                                         \
  }                                                                                            \
  PETRI_NATIVES (Name, PETRI_UNSAFE, { "get" #Name, get_##Name }, { "put" #Name, put_##Name }, \
                 { "get" #Name "Volatile", get_##Name },                                       \
                 { "put" #Name "Volatile", put_volatile_##Name })

DEFINE_ACCESSORS (Boolean, PETRI_TYPE_BOOLEAN);
DEFINE_ACCESSORS (Byte, PETRI_TYPE_BYTE);
DEFINE_ACCESSORS (Char, PETRI_TYPE_CHAR);
DEFINE_ACCESSORS (Short, PETRI_TYPE_SHORT);
DEFINE_ACCESSORS (Int, PETRI_TYPE_INT);
DEFINE_ACCESSORS (Long, PETRI_TYPE_LONG);
DEFINE_ACCESSORS (Float, PETRI_TYPE_FLOAT);
DEFINE_ACCESSORS (Double, PETRI_TYPE_DOUBLE);

PETRI_NATIVE (get_Reference)
{
  if (!petri_require_object (thread, arguments[OBJECT].ref))
    return PETRI_VOID;
  return PETRI_REF (petri_load_any_ref (thread, arguments[OBJECT].ref, arguments[OFFSET].j));
}

PETRI_NATIVE (put_Reference)
{
  if (petri_require_object (thread, arguments[OBJECT].ref))
    petri_heap_store (thread, arguments[OBJECT].ref, arguments[OFFSET].j, arguments[VALUE].ref);
  return PETRI_VOID;
}

LIST_ACCESSORS (Reference);

PETRI_UNSAFE_ACCESS (exchange_int)
{
  gint32 *address = petri_unsafe_get_address (arguments + OBJECT);

  return PETRI_INT (
      __sync_val_compare_and_swap (address, arguments[VALUE].i, arguments[VALUE + 1].i));
}

PETRI_UNSAFE_ACCESS (exchange_long)
{
  gint64 *address = petri_unsafe_get_address (arguments + OBJECT);

  return PETRI_LONG (
      __sync_val_compare_and_swap (address, arguments[VALUE].j, arguments[VALUE + 2].j));
}

PETRI_NATIVE (exchange_reference)
{
  PetriRef object = arguments[OBJECT].ref;
  PetriRef found = petri_heap_compare_and_exchange (thread, object, arguments[OFFSET].j,
                                                    arguments[VALUE].ref, arguments[VALUE + 1].ref);

  return PETRI_REF (petri_is_referent_slot (object, arguments[OFFSET].j)
                        ? petri_heap_read_weak (thread, &found)
                        : found);
}

PETRI_NATIVE (set_int)
{
  return PETRI_BOOLEAN (exchange_int (thread, method, arguments).i == arguments[VALUE].i);
}

PETRI_NATIVE (set_long)
{
  return PETRI_BOOLEAN (exchange_long (thread, method, arguments).j == arguments[VALUE].j);
}

PETRI_NATIVE (set_reference)
{
  return PETRI_BOOLEAN (petri_heap_compare_and_exchange (thread, arguments[OBJECT].ref,
                                                         arguments[OFFSET].j, arguments[VALUE].ref,
                                                         arguments[VALUE + 1].ref)
                        == arguments[VALUE].ref);
}

PETRI_NATIVES (atomics, PETRI_UNSAFE, { "compareAndExchangeInt", exchange_int },
               { "compareAndExchangeLong", exchange_long },
               { "compareAndExchangeReference", exchange_reference },
               { "compareAndSetInt", set_int }, { "compareAndSetLong", set_long },
               { "compareAndSetReference", set_reference }, { "fullFence", full_fence },
               { "loadFence", load_fence }, { "storeFence", store_fence });

PETRI_NATIVE (answer_yes)
{
  return PETRI_BOOLEAN (TRUE);
}

PETRI_NATIVES (atomic_long, "java/util/concurrent/atomic/AtomicLong",
               { "VMSupportsCS8", answer_yes });

/* NULL, with an exception, unless the field is static exactly when @static_flag says so. */
static const PetriField *
get_field (PetriThread *thread, PetriRef reflected, guint16 static_flag)
{
  const PetriField *field = petri_field_from_reflected (thread, reflected);

  if ((field->access & PETRI_ACC_STATIC) == static_flag)
    return field;
  petri_throw (thread, "java/lang/IllegalArgumentException", NULL);
  return NULL;
}

PETRI_NATIVE (get_instance_offset)
{
  const PetriField *field = get_field (thread, arguments[1].ref, 0);

  return PETRI_LONG (field != NULL ? field->offset : 0);
}

PETRI_NATIVE (get_static_offset)
{
  const PetriField *field = get_field (thread, arguments[1].ref, PETRI_ACC_STATIC);

  return PETRI_LONG (field != NULL ? field->offset : 0);
}

PETRI_NATIVE (get_static_base)
{
  const PetriField *field = get_field (thread, arguments[1].ref, PETRI_ACC_STATIC);

  return PETRI_REF (field != NULL ? *field->owner->statics : PETRI_NULL);
}

PETRI_NATIVE (get_offset_by_name)
{
  g_autofree char *name = petri_string_dup_text (thread, arguments[2].ref);
  PetriClass *klass = petri_class_from_mirror (arguments[1].ref);
  const PetriField *field = petri_class_find_field (klass, name, NULL);

  if (field == NULL || field->owner != klass)
    return PETRI_THROW ("java/lang/InternalError", "%s", name);
  return PETRI_LONG (field->offset);
}

PETRI_NATIVE (get_array_scale)
{
  PetriClass *klass = petri_class_from_mirror (arguments[1].ref);

  if (!petri_class_is_array (klass))
    return PETRI_THROW ("java/io/InvalidClassException", "%s is not an array", klass->name);
  return PETRI_INT (petri_type_get_size (klass->element_type));
}

PETRI_NATIVE (get_array_base)
{
  get_array_scale (thread, method, arguments);
  return PETRI_INT (PETRI_ARRAY_ELEMENTS_OFFSET);
}

PETRI_NATIVE (should_be_initialised)
{
  return PETRI_BOOLEAN (!petri_class_is_initialised (petri_class_from_mirror (arguments[1].ref)));
}

PETRI_NATIVE (ensure_initialised)
{
  petri_class_initialise (thread, petri_class_from_mirror (arguments[1].ref), "Unsafe");
  return PETRI_VOID;
}

PETRI_NATIVE (allocate_instance)
{
  if (!petri_require_object (thread, arguments[1].ref))
    return PETRI_VOID;
  return PETRI_REF (petri_object_allocate (thread, petri_class_from_mirror (arguments[1].ref)));
}

PETRI_NATIVE (throw_exception)
{
  if (petri_require_object (thread, arguments[1].ref))
    thread->exception = arguments[1].ref;
  return PETRI_VOID;
}

PETRI_NATIVES (layout, PETRI_UNSAFE, { "objectFieldOffset0", get_instance_offset },
               { "objectFieldOffset1", get_offset_by_name },
               { "staticFieldOffset0", get_static_offset }, { "staticFieldBase0", get_static_base },
               { "arrayBaseOffset0", get_array_base }, { "arrayIndexScale0", get_array_scale },
               { "shouldBeInitialized0", should_be_initialised },
               { "ensureClassInitialized0", ensure_initialised },
               { "allocateInstance", allocate_instance }, { "throwException", throw_exception });

/* System.arraycopy (), with HotSpot's messages. */
#include "common.h"
#include "intrinsics/intrinsics.h"

#include <petri/compound-objects.h>

#define STORE_EXCEPTION "java/lang/ArrayStoreException"
#define OUT_OF_BOUNDS "java/lang/ArrayIndexOutOfBoundsException"

typedef struct
{
  PetriRef array;
  PetriClass *klass;
  gint32 index;
  const char *role;
} End;

static const char *
describe_elements (const End *end)
{
  return end->klass->element_type == PETRI_TYPE_REFERENCE ? "object array"
                                                          : end->klass->component->name;
}

static gboolean
check_is_array (PetriThread *thread, const End *end)
{
  if (petri_class_is_array (end->klass))
    return TRUE;

  g_autofree char *name = petri_class_dup_java_name (end->klass);
  return petri_throw (thread, STORE_EXCEPTION, "arraycopy: %s type %s is not an array", end->role,
                      name);
}

static gboolean
check_start (PetriThread *thread, const End *end)
{
  return end->index >= 0
         || petri_throw (thread, OUT_OF_BOUNDS, "arraycopy: %s index %d out of bounds for %s[%d]",
                         end->role, end->index, describe_elements (end),
                         petri_array_get_length (end->array));
}

static gboolean
check_last (PetriThread *thread, const End *end, gint32 count)
{
  gint32 length = petri_array_get_length (end->array);

  return count <= length - end->index
         || petri_throw (thread, OUT_OF_BOUNDS,
                         "arraycopy: last %s index %u out of bounds for %s[%d]", end->role,
                         (guint) end->index + count, describe_elements (end), length);
}

static inline gboolean
check (PetriThread *thread, const End *from, const End *to, gint32 count)
{
  return check_is_array (thread, from) && check_is_array (thread, to)
         && (from->klass->element_type == to->klass->element_type
             || petri_throw (thread, STORE_EXCEPTION,
                             "arraycopy: type mismatch: can not copy %s[] into %s[]",
                             describe_elements (from), describe_elements (to)))
         && check_start (thread, from) && check_start (thread, to)
         && (count >= 0
             || petri_throw (thread, OUT_OF_BOUNDS, "arraycopy: length %d is negative", count))
         && check_last (thread, from, count) && check_last (thread, to, count);
}

static void
throw_wrong_element (PetriThread *thread, PetriClass *from, PetriClass *to)
{
  g_autofree char *from_name = petri_class_dup_java_name (from);
  g_autofree char *to_name = petri_class_dup_java_name (to);

  petri_throw (
      thread, STORE_EXCEPTION,
      petri_class_is_subtype (to, from)
          ? "arraycopy: element type mismatch: can not cast one of the elements of %s[] to "
            "the type of the destination array, %s"
          : "arraycopy: type mismatch: can not copy %s[] into %s[]",
      from_name, to_name);
}

PETRI_NATIVE (array_copy)
{
  if (!petri_require_object (thread, arguments[0].ref)
      || !petri_require_object (thread, arguments[2].ref))
    return PETRI_VOID;

  End from = { arguments[0].ref, petri_ref_get_class (arguments[0].ref), arguments[1].i, "source" };
  End to = { arguments[2].ref, petri_ref_get_class (arguments[2].ref), arguments[3].i,
             "destination" };
  gint32 count = arguments[4].i;
  if (!check (thread, &from, &to, count) || count == 0)
    return PETRI_VOID;

  gsize size = petri_shapes.shapes[from.klass->id].element_size;
  if (from.klass->element_type != PETRI_TYPE_REFERENCE)
    memmove ((char *) petri_array_get_elements (to.array) + to.index * size,
             (char *) petri_array_get_elements (from.array) + from.index * size, count * size);
  else if (petri_class_is_subtype (from.klass, to.klass))
    petri_heap_copy_elements (thread, from.array, from.index, to.array, to.index, count);
  else if (!petri_copy_fitting_elements (thread, from.array, from.index, to.array, to.index, count))
    throw_wrong_element (thread, from.klass->component, to.klass->component);
  return PETRI_VOID;
}

PETRI_NATIVES (system, "java/lang/System", { "arraycopy", array_copy });

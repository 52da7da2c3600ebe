/* Leaf functions for objects, threads and arrays. */
#include "classes.h"

LEAF (get_class)
{
  const PetriObject *object = petri_ref_get_object (arguments[0].ref);

  return give (result, petri_class_objects[petri_object_get_class_id (object)]);
}

LEAF (get_identity_hash)
{
  PetriRef ref = arguments[0].ref;

  return give (result, ref == PETRI_NULL ? 0 : petri_heap_get_identity_hash (thread, ref));
}

LEAF (get_current_thread)
{
  return give (result, thread->object);
}

/* Leaves a copy that must check each element to the method. */
LEAF (copy_array)
{
  PetriRef from = arguments[0].ref;
  PetriRef to = arguments[2].ref;
  gint32 count = arguments[4].i;

  if (from == PETRI_NULL || to == PETRI_NULL)
    return FALSE;

  const PetriClass *klass = petri_ref_get_class (from);
  const PetriClass *target_class = petri_ref_get_class (to);
  if (!petri_class_is_array (target_class)
      || (klass != target_class && !petri_class_is_subtype (klass, target_class)))
    return FALSE;

  gsize size = petri_shapes.shapes[klass->id].element_size;
  gconstpointer source = get_span (from, arguments[1].i, count, size);
  gpointer target = get_span (to, arguments[3].i, count, size);
  if (source == NULL || target == NULL)
    return FALSE;

  if (klass->element_type != PETRI_TYPE_REFERENCE)
    memmove (target, source, count * size);
  else if (count > 0)
    petri_heap_copy_elements (thread, from, arguments[1].i, to, arguments[3].i, count);
  return TRUE;
}

/* Eight bytes at a time, with @value repeated across them. */
static gboolean
fill_span (PetriRef array, gint32 start, gint32 end, guint64 value)
{
  if (array == PETRI_NULL || start > end)
    return FALSE;

  gsize size = petri_type_get_size (petri_ref_get_class (array)->element_type);
  guint8 *bytes = get_span (array, start, end - start, size);
  if (bytes == NULL)
    return FALSE;

  gsize length = (end - start) * size;
  guint64 mask = G_MAXUINT64 >> (64 - 8 * size);
  guint64 pattern = (value & mask) * (G_MAXUINT64 / mask);
  if (pattern == (guint8) pattern * (G_MAXUINT64 / G_MAXUINT8))
    {
      memset (bytes, (guint8) pattern, length);
      return TRUE;
    }
  for (; length >= sizeof pattern; length -= sizeof pattern, bytes += sizeof pattern)
    memcpy (bytes, &pattern, sizeof pattern);
  memcpy (bytes, &pattern, length);
  return TRUE;
}

LEAF (fill_range)
{
  return fill_span (arguments[0].ref, arguments[1].i, arguments[2].i, arguments[3].j);
}

LEAF (fill)
{
  PetriRef array = arguments[0].ref;

  return array != PETRI_NULL
         && fill_span (array, 0, petri_array_get_length (array), arguments[1].j);
}

LEAF (compare_arrays)
{
  PetriRef first = arguments[0].ref;
  PetriRef second = arguments[1].ref;

  return first != PETRI_NULL && second != PETRI_NULL
         && give (result, arrays_are_equal (
                              first, second,
                              petri_type_get_size (petri_ref_get_class (first)->element_type)));
}

/* Addresses are Unsafe's: an object, which may be null, and an offset. */
LEAF (find_vector_mismatch)
{
  guint scale = arguments[7].i;
  gsize size = (gsize) arguments[6].i << scale;
  gsize offset = find_mismatch (petri_ref_get_field (arguments[0].ref, arguments[1].j),
                                petri_ref_get_field (arguments[3].ref, arguments[4].j), size);

  /* With no mismatch, it gives the complement of how many elements are left to check. */
  return give (result, offset < size ? (gint64) (offset >> scale) : ~0);
}

const PetriLeafMethod petri_object_leaves[] = {
  { "getClass", "()Ljava/lang/Class;", get_class },
  { "hashCode", "()I", get_identity_hash, TRUE },
  { 0 },
};

const PetriLeafMethod petri_system_leaves[] = {
  { "identityHashCode", "(Ljava/lang/Object;)I", get_identity_hash, TRUE },
  { "arraycopy", "(Ljava/lang/Object;ILjava/lang/Object;II)V", copy_array, TRUE, PETRI_TYPE_VOID },
  { 0 },
};

const PetriLeafMethod petri_thread_leaves[] = {
  { "currentThread", "()Ljava/lang/Thread;", get_current_thread },
  { 0 },
};

#define FILL_METHODS(letter)                                                \
  { "fill", "([" letter letter ")V", fill, TRUE, PETRI_TYPE_VOID },         \
  {                                                                         \
    "fill", "([" letter "II" letter ")V", fill_range, TRUE, PETRI_TYPE_VOID \
  }

const PetriLeafMethod petri_arrays_leaves[] = {
  FILL_METHODS ("Z"),
  FILL_METHODS ("B"),
  FILL_METHODS ("C"),
  FILL_METHODS ("S"),
  FILL_METHODS ("I"),
  FILL_METHODS ("J"),
  FILL_METHODS ("F"),
  FILL_METHODS ("D"),
  { "equals", "([B[B)Z", compare_arrays, TRUE },
  { "equals", "([C[C)Z", compare_arrays, TRUE },
  { 0 },
};

const PetriLeafMethod petri_arrays_support_leaves[] = {
  { "vectorizedMismatch", "(Ljava/lang/Object;JLjava/lang/Object;JII)I", find_vector_mismatch,
    TRUE },
  { 0 },
};

/* Leaf functions for objects, threads and arrays. */
#include "intrinsics.h"
#include "leaves.h"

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

/* Moves from @width to twice @width bytes, as a first and a last piece that may overlap. */
static inline __attribute__ ((always_inline)) void
move_ends (char *to, const char *from, gsize size, gsize width)
{
  char first[16];
  char last[16];

  memcpy (first, from, width);
  memcpy (last, from + size - width, width);
  memcpy (to, first, width);
  memcpy (to + size - width, last, width);
}

/* Most copies are too short to be worth a call. */
static inline void
move_bytes (char *to, const char *from, gsize size)
{
  if (size > 32)
    memmove (to, from, size);
  else if (size >= 16)
    move_ends (to, from, size, 16);
  else if (size >= 8)
    move_ends (to, from, size, 8);
  else if (size >= 4)
    move_ends (to, from, size, 4);
  else if (size >= 2)
    move_ends (to, from, size, 2);
  else if (size == 1)
    *to = *from;
}

/* Another thread may change the source meanwhile, so each element is read once, and checked and
 * stored from there. */
gboolean
petri_copy_fitting_elements (PetriThread *thread, PetriRef from, gint32 from_index, PetriRef to,
                             gint32 to_index, gint32 count)
{
  const PetriClass *component = petri_ref_get_class (to)->component;
  const PetriClass *accepted = component;
  PetriRef batch[128];

  for (gint32 done = 0; done < count;)
    {
      gint32 wanted = MIN (count - done, (gint32) G_N_ELEMENTS (batch));
      gint32 fitting = 0;

      for (; fitting < wanted; fitting++)
        {
          PetriRef element = batch[fitting] =
              petri_array_load (thread, from, from_index + done + fitting);
          const PetriClass *klass =
              element != PETRI_NULL ? petri_ref_get_class (element) : accepted;

          if (klass != accepted && !petri_class_is_subtype (klass, component))
            break;
          accepted = klass;
        }
      petri_heap_store_elements (thread, to, to_index + done, batch, fitting);
      if (fitting < wanted)
        return FALSE;
      done += wanted;
    }
  return TRUE;
}

/* If an element does not fit, the method starts over, which the arrays' difference allows. */
G_GNUC_NO_INLINE static gboolean
copy_references (PetriThread *thread, const PetriValue *arguments)
{
  const PetriClass *target = petri_ref_get_class (arguments[2].ref);

  if (!petri_class_is_subtype (petri_ref_get_class (arguments[0].ref), target))
    return petri_copy_fitting_elements (thread, arguments[0].ref, arguments[1].i, arguments[2].ref,
                                        arguments[3].i, arguments[4].i);
  petri_heap_copy_elements (thread, arguments[0].ref, arguments[1].i, arguments[2].ref,
                            arguments[3].i, arguments[4].i);
  return TRUE;
}

/* (source, start, target, start, count) */
LEAF (copy_array)
{
  if (arguments[0].ref == PETRI_NULL || arguments[2].ref == PETRI_NULL
      || (arguments[1].i | arguments[3].i | arguments[4].i) < 0)
    return FALSE;

  const PetriObject *from = petri_ref_get_object (arguments[0].ref);
  const PetriObject *to = petri_ref_get_object (arguments[2].ref);
  PetriClassId id = petri_object_get_class_id (to);
  PetriShape shape = petri_shapes.shapes[id];
  gboolean has_references = shape.flags & PETRI_SHAPE_REFERENCE_ARRAY;
  gsize size = shape.element_size;
  gint32 count = arguments[4].i;

  if (petri_object_get_class_id (from) != id
      && !(has_references
           && petri_shapes.shapes[petri_object_get_class_id (from)].flags
                  & PETRI_SHAPE_REFERENCE_ARRAY))
    return FALSE;
  if (size == 0 || arguments[1].i > petri_object_get_length (from) - count
      || arguments[3].i > petri_object_get_length (to) - count)
    return FALSE;
  if (has_references)
    return copy_references (thread, arguments);

  move_bytes ((char *) petri_object_get_elements (to) + arguments[3].i * size,
              (char *) petri_object_get_elements (from) + arguments[1].i * size, count * size);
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

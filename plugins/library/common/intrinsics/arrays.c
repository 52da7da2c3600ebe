/* Leaf functions that copy, fill and compare arrays and other blocks of memory. */
#include "blocks.h"
#include "faults.h"
#include "intrinsics.h"
#include "leaves.h"

#include <petri/compound-objects.h>

#define LONGEST_FILLED_BY_LOOP 256

/* Another thread may change the source meanwhile, so each element is read once, and checked and
 * stored from there. */
gboolean
petri_copy_fitting_elements (PetriThread *thread, PetriRef from, gint32 from_index, PetriRef to,
                             gint32 to_index, gint32 count)
{
  const PetriClass *component = petri_ref_get_class (to)->component;
  PetriClassId accepted = component->id;
  PetriRef batch[128];

  for (gint32 done = 0; done < count;)
    {
      gint32 wanted = MIN (count - done, (gint32) G_N_ELEMENTS (batch));
      gint32 fitting = 0;

      for (; fitting < wanted; fitting++)
        {
          PetriRef element = batch[fitting] =
              petri_array_load (thread, from, from_index + done + fitting);
          PetriClassId id = element != PETRI_NULL
                                ? petri_object_get_class_id (petri_ref_get_object (element))
                                : accepted;

          if (G_UNLIKELY (id != accepted) && !petri_class_is_subtype (petri_classes[id], component))
            break;
          accepted = id;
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

  petri_move_bytes ((char *) petri_object_get_elements (to) + arguments[3].i * size,
                    (char *) petri_object_get_elements (from) + arguments[1].i * size,
                    count * size);
  return TRUE;
}

INLINE gboolean
fill_block (Operands operands, gsize start, gsize width)
{
  const guint64 pattern = *(const guint64 *) operands.first;

  for (gsize i = 0; i < width; i += sizeof pattern)
    memcpy ((guint8 *) operands.second + start + i, &pattern, sizeof pattern);
  return TRUE;
}

/* Eight bytes at a time, with @value repeated across them. */
INLINE gboolean
fill_span (PetriRef array, gint32 start, gint32 end, guint64 value, gsize size)
{
  guint8 *bytes = start <= end ? get_elements (array, start, end - start, size) : NULL;
  gsize length = (gsize) (end - start) * size;
  guint64 mask = G_MAXUINT64 >> (64 - 8 * size);
  guint64 pattern = (value & mask) * (G_MAXUINT64 / mask);

  if (bytes == NULL)
    return FALSE;
  if (petri_has_short_spans () && length <= PETRI_SHORT_MOVE)
    petri_short_fill (bytes, pattern, length);
  else if (length < sizeof pattern)
    petri_move_bytes ((char *) bytes, (const char *) &pattern, length);
  else if (length > LONGEST_FILLED_BY_LOOP && pattern == (guint8) pattern * (G_MAXUINT64 / 0xff))
    memset (bytes, (guint8) pattern, length);
  else
    pass_blocks (fill_block, (Operands){ &pattern, bytes }, 0, length);
  return TRUE;
}

#define FILLS(size)                                                                            \
  VECTOR_LEAF (fill_range_##size)                                                              \
  {                                                                                            \
    return fill_span (arguments[0].ref, arguments[1].i, arguments[2].i, arguments[3].j, size); \
  }                                                                                            \
  VECTOR_LEAF (fill_##size)                                                                    \
  {                                                                                            \
    PetriRef array = arguments[0].ref;                                                         \
                                                                                               \
    return array != PETRI_NULL                                                                 \
           && fill_span (array, 0, petri_array_get_length (array), arguments[1].j, size);      \
  }

FILLS (1)
FILLS (2)
FILLS (4)
FILLS (8)

LEAF (compare_arrays)
{
  PetriRef first = arguments[0].ref;
  PetriRef second = arguments[1].ref;

  return first != PETRI_NULL && second != PETRI_NULL
         && give (result, arrays_are_equal (
                              first, second,
                              petri_type_get_size (petri_ref_get_class (first)->element_type)));
}

/* In the rest, addresses are Unsafe's: an object, which may be null, and an offset. */

static PetriValue
copy_memory_directly (const PetriValue *arguments)
{
  petri_move_bytes (petri_ref_get_field (arguments[4].ref, arguments[5].j),
                    petri_ref_get_field (arguments[1].ref, arguments[2].j), arguments[7].j);
  return (PetriValue){ 0 };
}

/* (any, source, target, size). After a fault, the native method meets it again, and throws. */
LEAF (copy_memory)
{
  return petri_faults_try (copy_memory_directly, arguments, &(PetriValue){ 0 });
}

VECTOR_LEAF (find_vector_mismatch)
{
  guint scale = arguments[7].i;
  gsize size = (gsize) arguments[6].i << scale;
  gsize offset = find_mismatch (petri_ref_get_field (arguments[0].ref, arguments[1].j),
                                petri_ref_get_field (arguments[3].ref, arguments[4].j), size);

  /* With no mismatch, it gives the complement of how many elements are left to check. */
  return give (result, offset < size ? (gint64) (offset >> scale) : ~0);
}

const PetriLeafMethod petri_array_copy_leaves[] = {
  { "arraycopy", "(Ljava/lang/Object;ILjava/lang/Object;II)V", copy_array, TRUE, PETRI_TYPE_VOID },
  { 0 },
};

const PetriLeafMethod petri_unsafe_leaves[] = {
  { "copyMemory0", "(Ljava/lang/Object;JLjava/lang/Object;JJ)V", copy_memory, TRUE,
    PETRI_WRITES_FIELDS },
  { 0 },
};

#define FILL_METHODS(letter, size)                                                 \
  { "fill", "([" letter letter ")V", fill_##size, TRUE, PETRI_TYPE_VOID },         \
  {                                                                                \
    "fill", "([" letter "II" letter ")V", fill_range_##size, TRUE, PETRI_TYPE_VOID \
  }

const PetriLeafMethod petri_arrays_leaves[] = {
  FILL_METHODS ("Z", 1),
  FILL_METHODS ("B", 1),
  FILL_METHODS ("C", 2),
  FILL_METHODS ("S", 2),
  FILL_METHODS ("I", 4),
  FILL_METHODS ("J", 8),
  FILL_METHODS ("F", 4),
  FILL_METHODS ("D", 8),
  { "equals", "([B[B)Z", compare_arrays, TRUE },
  { "equals", "([C[C)Z", compare_arrays, TRUE },
  { 0 },
};

const PetriLeafMethod petri_arrays_support_leaves[] = {
  { "vectorizedMismatch", "(Ljava/lang/Object;JLjava/lang/Object;JII)I", find_vector_mismatch,
    TRUE },
  { 0 },
};

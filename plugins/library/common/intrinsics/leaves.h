/* The leaf functions of each library class, and what writing one takes. */
#pragma once

#include <petri/intrinsics.h>
#include <string.h>

#pragma GCC visibility push(hidden)

const PetriLeafMethod *petri_leaf_find (const PetriMethod *method);

/* Each list ends with a zeroed entry. */
extern const PetriLeafMethod petri_object_leaves[], petri_system_leaves[], petri_thread_leaves[],
    petri_array_copy_leaves[], petri_unsafe_leaves[], petri_arrays_leaves[],
    petri_arrays_support_leaves[], petri_string_leaves[], petri_latin1_leaves[],
    petri_utf16_leaves[], petri_latin1_searches[], petri_utf16_searches[],
    petri_latin1_conversions[], petri_utf16_conversions[], petri_coding_conversions[],
    petri_latin1_hashes[], petri_utf16_hashes[], petri_array_hashes[], petri_math_leaves[],
    petri_library_math_leaves[], petri_integer_leaves[], petri_long_leaves[], petri_crc32_leaves[],
    petri_crc32c_leaves[], petri_adler32_leaves[];

extern PetriLeafMethod petri_strict_math_leaves[];

void petri_strict_math_prepare (PetriClass *klass);
void petri_string_leaves_prepare (PetriClass *klass);
void petri_utf16_conversions_prepare (PetriClass *klass);

#pragma GCC visibility pop

/* What an accelerator exports: a shared object, with the leaves that call one outside library.
 * Returns NULL if it has none for @klass. */
const PetriLeafMethod *petri_accelerator_find_leaves (PetriClass *klass);

#define LEAF(name) \
  static gboolean name (PetriThread *thread, const PetriValue *arguments, PetriValue *result)

/* For one with loops that the C compiler can vectorise. */
#define VECTOR_LEAF(name) PETRI_FOR_EACH_VECTOR_WIDTH LEAF (name)

/* Sets a leaf's result, and returns TRUE. */
static inline gboolean
give (PetriValue *result, gint64 value)
{
  result->j = value;
  return TRUE;
}

/* The @count elements from @start, each of @size bytes; NULL unless @array has them all. The
 * array's own elements may be smaller, as when bytes hold UTF-16. */
static inline gpointer
get_span (PetriRef array, gint32 start, gint32 count, gsize size)
{
  if (array == PETRI_NULL || start < 0 || count < 0)
    return NULL;

  const PetriObject *object = petri_ref_get_object (array);
  gsize element_size = petri_shapes.shapes[petri_object_get_class_id (object)].element_size;
  if (((gsize) start + count) * size > petri_object_get_length (object) * element_size)
    return NULL;
  return (char *) petri_object_get_elements (object) + start * size;
}

/* The same for an array whose elements are known to have @size bytes, which is quicker. */
static inline gpointer
get_elements (PetriRef array, gint32 start, gint32 count, gsize size)
{
  if (array == PETRI_NULL || (start | count) < 0 || start > petri_array_get_length (array) - count)
    return NULL;
  return (char *) petri_array_get_elements (array) + start * size;
}

static inline gboolean
arrays_are_equal (PetriRef first, PetriRef second, gsize element_size)
{
  gint32 length = petri_array_get_length (first);

  return length == petri_array_get_length (second)
         && memcmp (petri_array_get_elements (first), petri_array_get_elements (second),
                    length * element_size)
                == 0;
}

/* Objects that take more than one allocation or access to make. */
#include <petri/compound-objects.h>

#include <petri/vm.h>
#include <string.h>

static PetriRef
new_nested_arrays (PetriThread *thread, PetriClass *array_class, const gint32 *lengths,
                   guint dimensions)
{
  g_auto (PetriScope) scope = petri_scope_open (thread);
  PetriRef *array = petri_handle_new (thread, petri_heap_new_array (thread, array_class, *lengths));

  for (gint32 i = 0; *array != PETRI_NULL && dimensions > 1 && i < *lengths; i++)
    {
      PetriRef row =
          new_nested_arrays (thread, array_class->component, lengths + 1, dimensions - 1);

      if (row == PETRI_NULL)
        return PETRI_NULL;
      petri_array_store (thread, *array, i, row);
    }
  return *array;
}

PetriRef
petri_heap_new_multi_array (PetriThread *thread, PetriClass *array_class, const gint32 *lengths,
                            guint dimensions)
{
  /* A negative length throws before anything is made, even beneath a length of zero. */
  for (guint i = 0; i < dimensions; i++)
    if (lengths[i] < 0)
      return petri_heap_new_array (thread, array_class, lengths[i]);
  return new_nested_arrays (thread, array_class, lengths, dimensions);
}

static PetriRef
register_if_finalizable (PetriThread *thread, PetriClass *klass, PetriRef ref)
{
  if (G_LIKELY (!(klass->flags & PETRI_CLASS_HAS_FINALIZER)) || ref == PETRI_NULL)
    return ref;

  g_auto (PetriScope) scope = petri_scope_open (thread);
  PetriRef *object = petri_handle_new (thread, ref);
  return petri_vm.library->register_finalizer (thread, ref) ? *object : PETRI_NULL;
}

typedef struct
{
  PetriThread *thread;
  PetriRef original;
  PetriRef copy;
} Cloning;

/* The bytes are in place already; this stores them again for the barriers to see. */
static void
clone_slot (PetriRef *slot, gpointer data)
{
  Cloning *cloning = data;
  gsize offset = (gsize) ((char *) slot - (char *) petri_ref_get_object (cloning->copy));

  *slot = PETRI_NULL;
  petri_heap_write (
      cloning->thread, PETRI_ACCESS_CLONE, cloning->copy, offset,
      petri_heap_read (cloning->thread, PETRI_ACCESS_CLONE, cloning->original, offset));
}

PetriRef
petri_heap_clone (PetriThread *thread, PetriRef original)
{
  g_auto (PetriScope) scope = petri_scope_open (thread);
  PetriRef *source = petri_handle_new (thread, original);
  PetriClass *klass = petri_ref_get_class (original);
  gint32 length = petri_class_is_array (klass) ? petri_array_get_length (original) : 0;
  PetriRef copy = petri_heap_allocate (thread, klass->id, length);

  if (copy == PETRI_NULL)
    return PETRI_NULL;

  PetriObject *object = petri_ref_get_object (copy);
  if (klass->element_type == PETRI_TYPE_REFERENCE)
    petri_heap_copy_elements (thread, *source, 0, copy, 0, length);
  else
    {
      memcpy (petri_object_get_field (object, PETRI_FIELDS_OFFSET),
              petri_ref_get_field (*source, PETRI_FIELDS_OFFSET),
              petri_object_get_size (&petri_shapes, object) - PETRI_FIELDS_OFFSET);
      petri_object_foreach_slot (&petri_shapes, object, clone_slot,
                                 &(Cloning){ thread, *source, copy });
    }
  return register_if_finalizable (thread, klass, copy);
}

/* Loads and stores whose type or field is known only at run time. No safepoint. */
#pragma once

#include "natives.h"

static inline PetriValue
petri_load_primitive (gconstpointer address, PetriType type)
{
  switch (type)
    {
    case PETRI_TYPE_BOOLEAN:
      return PETRI_BOOLEAN (__atomic_load_n ((const guint8 *) address, __ATOMIC_ACQUIRE));
    case PETRI_TYPE_BYTE:
      return PETRI_INT (__atomic_load_n ((const gint8 *) address, __ATOMIC_ACQUIRE));
    case PETRI_TYPE_CHAR:
      return PETRI_INT (__atomic_load_n ((const guint16 *) address, __ATOMIC_ACQUIRE));
    case PETRI_TYPE_SHORT:
      return PETRI_INT (__atomic_load_n ((const gint16 *) address, __ATOMIC_ACQUIRE));
    case PETRI_TYPE_LONG:
    case PETRI_TYPE_DOUBLE:
      return PETRI_LONG (__atomic_load_n ((const gint64 *) address, __ATOMIC_ACQUIRE));
    default:
      return PETRI_INT (__atomic_load_n ((const gint32 *) address, __ATOMIC_ACQUIRE));
    }
}

static inline void
petri_store_primitive (gpointer address, PetriType type, PetriValue value)
{
  if (type == PETRI_TYPE_BOOLEAN)
    value.i &= 1;
  switch (petri_type_get_size (type))
    {
    case 1:
      __atomic_store_n ((gint8 *) address, (gint8) value.i, __ATOMIC_RELEASE);
      break;
    case 2:
      __atomic_store_n ((gint16 *) address, (gint16) value.i, __ATOMIC_RELEASE);
      break;
    case 4:
      __atomic_store_n ((gint32 *) address, value.i, __ATOMIC_RELEASE);
      break;
    default:
      __atomic_store_n ((gint64 *) address, value.j, __ATOMIC_RELEASE);
    }
}

/* As petri_heap_load (), for a slot that may be a Reference's referent. */
static inline PetriRef
petri_load_any_ref (PetriThread *thread, PetriRef object, gsize offset)
{
  if (offset == petri_reference_layout.referent_offset
      && petri_shapes.shapes[petri_object_get_class_id (petri_ref_get_object (object))].flags
             & PETRI_SHAPE_STRENGTH_MASK)
    return petri_heap_load_referent (thread, object);
  return petri_heap_load (thread, object, offset);
}

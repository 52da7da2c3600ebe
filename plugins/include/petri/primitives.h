/* Loads and stores of a primitive whose type is known only at run time. Loads acquire, and fill the
 * whole value; stores release. */
#pragma once

#include <petri/types.h>

static inline PetriValue
petri_load_primitive (gconstpointer address, PetriType type)
{
  switch (type)
    {
    case PETRI_TYPE_BOOLEAN:
      return (PetriValue){ .j = __atomic_load_n ((const guint8 *) address, __ATOMIC_ACQUIRE) != 0 };
    case PETRI_TYPE_BYTE:
      return (PetriValue){ .j = __atomic_load_n ((const gint8 *) address, __ATOMIC_ACQUIRE) };
    case PETRI_TYPE_CHAR:
      return (PetriValue){ .j = __atomic_load_n ((const guint16 *) address, __ATOMIC_ACQUIRE) };
    case PETRI_TYPE_SHORT:
      return (PetriValue){ .j = __atomic_load_n ((const gint16 *) address, __ATOMIC_ACQUIRE) };
    case PETRI_TYPE_LONG:
    case PETRI_TYPE_DOUBLE:
      return (PetriValue){ .j = __atomic_load_n ((const gint64 *) address, __ATOMIC_ACQUIRE) };
    default:
      return (PetriValue){ .j = __atomic_load_n ((const gint32 *) address, __ATOMIC_ACQUIRE) };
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

/* Between a field of a primitive type and a whole slot. */
#pragma once

#include <petri/types.h>

static inline PetriValue
petri_read_primitive (gconstpointer field, PetriType type)
{
  switch (type)
    {
    case PETRI_TYPE_BOOLEAN:
    case PETRI_TYPE_BYTE:
      return (PetriValue){ .j = *(const gint8 *) field };
    case PETRI_TYPE_CHAR:
      return (PetriValue){ .j = *(const guint16 *) field };
    case PETRI_TYPE_SHORT:
      return (PetriValue){ .j = *(const gint16 *) field };
    case PETRI_TYPE_INT:
    case PETRI_TYPE_FLOAT:
      return (PetriValue){ .j = *(const gint32 *) field };
    default:
      return (PetriValue){ .j = *(const gint64 *) field };
    }
}

static inline void
petri_write_primitive (gpointer field, PetriType type, PetriValue value)
{
  guint size = petri_type_get_size (type);

  if (size == 1)
    *(gint8 *) field = (gint8) (type == PETRI_TYPE_BOOLEAN ? value.i & 1 : value.i);
  else if (size == 2)
    *(gint16 *) field = (gint16) value.i;
  else if (size == 4)
    *(gint32 *) field = value.i;
  else
    *(gint64 *) field = value.j;
}

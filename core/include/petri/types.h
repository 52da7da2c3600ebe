/* The names that the runtime's headers share. */
#pragma once

#include <petri/object.h>

typedef struct PetriClass PetriClass;
typedef struct PetriField PetriField;
typedef struct PetriLoader PetriLoader;
typedef struct PetriMethod PetriMethod;
typedef struct PetriThread PetriThread;

/* A type by its descriptor's first letter. Arrays are references too. */
typedef enum __attribute__ ((packed))
{
  PETRI_TYPE_BOOLEAN = 'Z',
  PETRI_TYPE_BYTE = 'B',
  PETRI_TYPE_CHAR = 'C',
  PETRI_TYPE_SHORT = 'S',
  PETRI_TYPE_INT = 'I',
  PETRI_TYPE_LONG = 'J',
  PETRI_TYPE_FLOAT = 'F',
  PETRI_TYPE_DOUBLE = 'D',
  PETRI_TYPE_REFERENCE = 'L',
  PETRI_TYPE_VOID = 'V',
} PetriType;

/* One local variable. Arguments are laid out as the callee's locals: the receiver comes first, and
 * a long or double lies in the first of two. Types narrower than int are extended to .i; beside a
 * 32-bit value the upper half means nothing. */
typedef union
{
  gint64 j;
  gint32 i;
  float f;
  double d;
  PetriRef ref;
} PetriValue;

/* Bytes in a field or an array element. */
static inline guint
petri_type_get_size (PetriType type)
{
  switch (type)
    {
    case PETRI_TYPE_BOOLEAN:
    case PETRI_TYPE_BYTE:
      return 1;
    case PETRI_TYPE_CHAR:
    case PETRI_TYPE_SHORT:
      return 2;
    case PETRI_TYPE_LONG:
    case PETRI_TYPE_DOUBLE:
      return 8;
    case PETRI_TYPE_VOID:
      return 0;
    default:
      return 4;
    }
}

/* How many locals a value takes. */
static inline guint
petri_type_get_slots (PetriType type)
{
  return type == PETRI_TYPE_VOID ? 0 : type == PETRI_TYPE_LONG || type == PETRI_TYPE_DOUBLE ? 2 : 1;
}

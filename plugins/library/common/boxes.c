/* Primitive values as Integer, Long and the like. */
#include "common.h"

typedef struct
{
  PetriType type;
  PetriKnownClass klass;
  PetriKnownField value;
} Box;

#define BOX(type, name)                       \
  {                                           \
    PETRI_TYPE_##type, { "java/lang/" name }, \
    {                                         \
      "java/lang/" name, "value"              \
    }                                         \
  }

static Box boxes[] = {
  BOX (INT, "Integer"),    BOX (LONG, "Long"), BOX (BOOLEAN, "Boolean"), BOX (DOUBLE, "Double"),
  BOX (CHAR, "Character"), BOX (BYTE, "Byte"), BOX (SHORT, "Short"),     BOX (FLOAT, "Float"),
};

PetriRef
petri_box (PetriThread *thread, PetriType type, PetriValue value)
{
  for (Box *box = boxes; box < boxes + G_N_ELEMENTS (boxes); box++)
    if (box->type == type)
      {
        PetriRef object = petri_known_new (thread, &box->klass);

        if (object != PETRI_NULL)
          petri_store_value (thread, object, petri_known_offset (&box->value), type, value);
        return object;
      }
  return type == PETRI_TYPE_REFERENCE ? value.ref : PETRI_NULL;
}

PetriType
petri_unbox (PetriThread *thread, PetriRef object, PetriValue *value)
{
  for (Box *box = boxes; box < boxes + G_N_ELEMENTS (boxes); box++)
    if (petri_is_instance (object, &box->klass))
      {
        *value = petri_load_value (thread, object, petri_known_offset (&box->value), box->type);
        return box->type;
      }
  return PETRI_TYPE_REFERENCE;
}

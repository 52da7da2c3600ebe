/* java.lang.reflect.Array. */
#include "reflection.h"

#include <petri/compound-objects.h>

#define ILLEGAL_ARGUMENT "java/lang/IllegalArgumentException"
#define MAX_DIMENSIONS 255

static PetriClass *
require_array (PetriThread *thread, PetriRef array)
{
  if (!petri_require_object (thread, array))
    return NULL;

  PetriClass *klass = petri_ref_get_class (array);
  if (petri_class_is_array (klass))
    return klass;
  petri_throw (thread, ILLEGAL_ARGUMENT, "Argument is not an array");
  return NULL;
}

typedef struct
{
  PetriClass *component;
  PetriType type;
  gsize offset;
} Element;

/* Every accessor's first two arguments are the array and the index. */
static gboolean
find_element (PetriThread *thread, const PetriValue *arguments, Element *element)
{
  PetriClass *klass = require_array (thread, arguments[0].ref);
  gint32 index = arguments[1].i;

  if (klass == NULL)
    return FALSE;
  *element = (Element){ klass->component, klass->element_type,
                        PETRI_ARRAY_ELEMENTS_OFFSET
                            + (gsize) index * petri_type_get_size (klass->element_type) };
  return (index >= 0 && index < petri_array_get_length (arguments[0].ref))
         || petri_throw (thread, "java/lang/ArrayIndexOutOfBoundsException", NULL);
}

static gboolean
widen (PetriThread *thread, PetriType from, PetriType to, PetriValue *value)
{
  return petri_widen (from, to, value)
         || petri_throw (thread, ILLEGAL_ARGUMENT, "argument type mismatch");
}

PETRI_NATIVE (get_length)
{
  if (require_array (thread, arguments[0].ref) == NULL)
    return PETRI_VOID;
  return PETRI_INT (petri_array_get_length (arguments[0].ref));
}

/* get (), getInt () and the rest differ only in their return type. */
PETRI_NATIVE (get)
{
  Element element;

  if (!find_element (thread, arguments, &element))
    return PETRI_VOID;

  PetriValue value = petri_load_value (thread, arguments[0].ref, element.offset, element.type);
  if (method->return_type == PETRI_TYPE_REFERENCE)
    return PETRI_REF (petri_box (thread, element.type, value));
  if (element.type == PETRI_TYPE_REFERENCE)
    return PETRI_THROW (ILLEGAL_ARGUMENT, "Argument is not an array of primitive type");
  return widen (thread, element.type, method->return_type, &value) ? value : PETRI_VOID;
}

static gboolean
convert_for_store (PetriThread *thread, const Element *element, PetriType type, PetriValue *value)
{
  if (type == PETRI_TYPE_REFERENCE && element->type == PETRI_TYPE_REFERENCE)
    return value->ref == PETRI_NULL
           || petri_class_is_subtype (petri_ref_get_class (value->ref), element->component)
           || petri_throw (thread, ILLEGAL_ARGUMENT, "array element type mismatch");
  if (type == PETRI_TYPE_REFERENCE)
    type = petri_unbox (thread, value->ref, value);
  return widen (thread, type, element->type, value);
}

PETRI_NATIVE (set)
{
  Element element;
  PetriValue value = arguments[2];

  if (find_element (thread, arguments, &element)
      && convert_for_store (thread, &element, method->parameter_types[2], &value))
    petri_store_value (thread, arguments[0].ref, element.offset, element.type, value);
  return PETRI_VOID;
}

static PetriClass *
add_dimensions (PetriThread *thread, PetriClass *klass, gint32 count)
{
  if (klass->primitive_type == PETRI_TYPE_VOID
      || (petri_class_is_array (klass)
          && strspn (klass->name, "[") + (gsize) count > MAX_DIMENSIONS))
    {
      petri_throw (thread, ILLEGAL_ARGUMENT, NULL);
      return NULL;
    }
  while (klass != NULL && count-- > 0)
    klass = petri_class_get_array_class (thread, klass);
  return klass;
}

PETRI_NATIVE (new_array)
{
  if (!petri_require_object (thread, arguments[0].ref))
    return PETRI_VOID;
  if (arguments[1].i < 0)
    return PETRI_THROW ("java/lang/NegativeArraySizeException", "%d", arguments[1].i);

  PetriClass *klass = add_dimensions (thread, petri_class_from_mirror (arguments[0].ref), 1);
  return klass != NULL ? PETRI_REF (petri_heap_new_array (thread, klass, arguments[1].i))
                       : PETRI_VOID;
}

PETRI_NATIVE (new_multi_array)
{
  gint32 lengths[MAX_DIMENSIONS];

  if (!petri_require_object (thread, arguments[0].ref)
      || !petri_require_object (thread, arguments[1].ref))
    return PETRI_VOID;

  gint32 count = petri_array_get_length (arguments[1].ref);
  if (count == 0 || count > MAX_DIMENSIONS)
    return PETRI_THROW (ILLEGAL_ARGUMENT, "Wrong number of dimensions");
  memcpy (lengths, petri_array_get_elements (arguments[1].ref), count * sizeof *lengths);

  PetriClass *klass = add_dimensions (thread, petri_class_from_mirror (arguments[0].ref), count);
  return klass != NULL ? PETRI_REF (petri_heap_new_multi_array (thread, klass, lengths, count))
                       : PETRI_VOID;
}

PETRI_NATIVES (array, "java/lang/reflect/Array", { "getLength", get_length }, { "get", get },
               { "getBoolean", get }, { "getByte", get }, { "getChar", get }, { "getShort", get },
               { "getInt", get }, { "getLong", get }, { "getFloat", get }, { "getDouble", get },
               { "set", set }, { "setBoolean", set }, { "setByte", set }, { "setChar", set },
               { "setShort", set }, { "setInt", set }, { "setLong", set }, { "setFloat", set },
               { "setDouble", set }, { "newArray", new_array },
               { "multiNewArray", new_multi_array });

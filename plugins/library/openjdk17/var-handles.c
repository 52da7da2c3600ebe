/* To describe a static field's VarHandle, the library casts the field's base to Class. In Petri the
 * base is the holder of the class's statics, so that one method gets a native body. */
#include "common.h"
#include "parts.h"

#define VAR_HANDLES "java/lang/invoke/VarHandles"
#define FIND_STATIC_FIELD "getStaticFieldFromBaseAndOffset"

/* The arguments are the base, the offset and the field's type. */
PETRI_NATIVE (find_static_field)
{
  PetriClass *klass = petri_ref_get_class (arguments[0].ref);

  for (PetriField *field = klass->fields; field < klass->fields + klass->field_count; field++)
    if ((field->access & PETRI_ACC_STATIC) && field->offset == arguments[1].j)
      return PETRI_REF (petri_reflect_field (thread, field));
  return PETRI_THROW ("java/lang/InternalError", "Static field not found at offset");
}

PETRI_NATIVES (var_handles, VAR_HANDLES, { FIND_STATIC_FIELD, find_static_field });

void
petri_jdk_amend_class (PetriClass *klass)
{
  if (g_str_equal (klass->name, VAR_HANDLES))
    petri_require_method (klass, FIND_STATIC_FIELD, NULL)->access |= PETRI_ACC_NATIVE;
}

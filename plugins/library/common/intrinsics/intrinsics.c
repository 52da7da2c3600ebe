/* What the engines ask about fields, boxes and callers. */
#include "intrinsics.h"
#include "bindings.h"
#include "leaves.h"

#include "jdk.h"
#include "known.h"
#include <petri/loader.h>

static gboolean
is_boot_class (const PetriClass *klass, const char *name)
{
  return klass->loader == petri_boot_loader && strcmp (klass->name, name) == 0;
}

static gboolean
has_trusted_finals (const PetriClass *klass)
{
  static const char *const prefixes[] = {
    "java/lang/invoke/", "sun/invoke/",    "jdk/internal/foreign/", "java/lang/String",
    "java/lang/Boolean", "java/lang/Byte", "java/lang/Character",   "java/lang/Short",
    "java/lang/Integer", "java/lang/Long", "java/lang/Float",       "java/lang/Double",
    "java/lang/Enum",
  };

  if (klass->flags & (PETRI_CLASS_HIDDEN | PETRI_CLASS_RECORD))
    return TRUE;
  if (klass->loader != petri_boot_loader)
    return FALSE;
  for (gsize i = 0; i < G_N_ELEMENTS (prefixes); i++)
    if (g_str_has_prefix (klass->name, prefixes[i]))
      return TRUE;
  return g_str_has_prefix (klass->name, "java/util/concurrent/atomic/")
         && strstr (klass->name, "FieldUpdater$") != NULL;
}

static PetriConstancy
get_constancy (const PetriField *field)
{
  if (is_boot_class (field->owner, "java/lang/invoke/CallSite")
      && g_str_equal (field->name, "target"))
    return PETRI_FIELD_IS_CALL_SITE_TARGET;
  if (!(field->access & PETRI_ACC_FINAL))
    return PETRI_FIELD_VARIES;
  if (!(field->access & PETRI_ACC_STATIC))
    return has_trusted_finals (field->owner) ? PETRI_FIELD_IS_FIXED : PETRI_FIELD_VARIES;

  /* System.setOut () and its kin change final fields. */
  return is_boot_class (field->owner, "java/lang/System")
                 && g_str_has_prefix (field->descriptor, "Ljava/io/")
             ? PETRI_FIELD_VARIES
             : PETRI_FIELD_IS_FIXED;
}

static const PetriField *
get_box_field (PetriClass *box)
{
  return petri_require_field (box, "value");
}

static PetriRef
get_box_cache (PetriThread *thread, const PetriClass *box)
{
  PetriClass *holder =
      petri_loader_find_loaded (petri_boot_loader, g_str_equal (box->name, "java/lang/Long")
                                                       ? "java/lang/Long$LongCache"
                                                       : "java/lang/Integer$IntegerCache");

  if (holder == NULL || !petri_class_is_initialised (holder))
    return PETRI_NULL;
  return petri_heap_load (thread, *holder->statics, petri_require_field (holder, "cache")->offset);
}

static gboolean
is_forwarder (const PetriMethod *method)
{
  return (method->marks & (PETRI_MARK_LAMBDA_FORM | PETRI_MARK_CALLER_SENSITIVE))
         || g_str_has_prefix (method->owner->name, "jdk/internal/reflect/");
}

const PetriIntrinsics petri_library_intrinsics = {
  .find_leaf = petri_leaf_find,
  .bind = petri_bind_intrinsic,
  .get_constancy = get_constancy,
  .get_box_field = get_box_field,
  .get_box_cache = get_box_cache,
  .is_forwarder = is_forwarder,
  .plan_foreign_call = petri_jdk_plan_foreign_call,
};

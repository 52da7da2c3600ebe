/* What the library knows of a new class that the JVM specification does not say. */
#include "classes/classes.h"
#include "common.h"
#include "parts.h"

static const struct
{
  const char *class_name;
  PetriStrength strength;
} reference_classes[] = {
  { "java/lang/ref/SoftReference", PETRI_STRENGTH_SOFT },
  { "java/lang/ref/WeakReference", PETRI_STRENGTH_WEAK },
  { "java/lang/ref/FinalReference", PETRI_STRENGTH_FINAL },
  { "java/lang/ref/PhantomReference", PETRI_STRENGTH_PHANTOM },
};

PetriStrength
petri_class_get_own_strength (const PetriClass *klass)
{
  if (klass->loader == petri_boot_loader)
    for (gsize i = 0; i < G_N_ELEMENTS (reference_classes); i++)
      if (g_str_equal (klass->name, reference_classes[i].class_name))
        return reference_classes[i].strength;
  return PETRI_STRENGTH_STRONG;
}

/* As on HotSpot, a finalizer that only returns is none. */
static gboolean
has_finalizer (PetriClass *klass)
{
  PetriMethod *method = petri_class_get_declared_method (klass, petri_symbol_intern ("finalize"),
                                                         petri_symbol_intern ("()V"));

  if (method == NULL || (method->access & PETRI_ACC_STATIC))
    return klass->super != NULL && (klass->super->flags & PETRI_CLASS_HAS_FINALIZER);

  const PetriCode *code = petri_method_get_code (method);
  return code == NULL || code->length != 1 || code->bytes[0] != PETRI_OP_RETURN;
}

/* Only the class library can pass on an exemption: its boot classes, and the loader that it keeps
 * for the purpose in the same package. */
static gboolean
inherits_exemption (const PetriClass *klass)
{
  return klass->super != NULL && (klass->super->flags & PETRI_CLASS_UNCHECKED)
         && (klass->loader == petri_boot_loader
             || petri_class_is_in_package_of (petri_ref_get_class (*klass->loader->object),
                                              klass->super));
}

static void
amend_boot_class (PetriClass *klass)
{
  if (g_str_equal (klass->name, "java/lang/ref/Reference"))
    petri_require_field (klass, "referent")->marks |= PETRI_MARK_REFERENT;
  if (g_strcmp0 (klass->name, petri_jdk.unchecked_class) == 0)
    klass->flags |= PETRI_CLASS_UNCHECKED;

  /* Reflection tells a wrong argument from its callee's failure by the exception's stack trace. */
  if (g_str_equal (klass->name, "sun/invoke/util/ValueConversions"))
    for (guint i = 0; i < klass->method_count; i++)
      klass->methods[i].marks |= PETRI_MARK_TRACED;
  petri_jdk_amend_class (klass);
}

void
petri_class_amend (PetriClass *klass)
{
  petri_metadata_discount_text (klass);
  if (has_finalizer (klass) && petri_settings.get_boolean ("vm.finalization"))
    klass->flags |= PETRI_CLASS_HAS_FINALIZER;
  if (inherits_exemption (klass))
    klass->flags |= PETRI_CLASS_UNCHECKED;
  if ((klass->access & PETRI_ACC_FINAL) && klass->super != NULL
      && g_str_equal (klass->super->name, "java/lang/Record")
      && petri_class_get_attribute (klass, "Record").data != NULL)
    klass->flags |= PETRI_CLASS_RECORD;

  if (klass->flags & PETRI_CLASS_PRIVILEGED)
    petri_class_read_annotations (klass);
  for (guint i = 0; (klass->flags & PETRI_CLASS_HIDDEN) && i < klass->method_count; i++)
    klass->methods[i].marks |= PETRI_MARK_HIDDEN;
  if (klass->loader == petri_boot_loader)
    amend_boot_class (klass);
}

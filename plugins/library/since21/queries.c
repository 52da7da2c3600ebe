/* What the library has asked about the VM and its classes since OpenJDK 21. */
#include "boot/home.h"
#include "common.h"
#include "deterministic/deterministic.h"
#include "entry.h"

PETRI_NATIVE (is_preview_enabled)
{
  return PETRI_BOOLEAN (petri_settings.get_boolean ("vm.enable-preview"));
}

PETRI_NATIVES (previews, "jdk/internal/misc/PreviewFeatures",
               { "isPreviewEnabled", is_preview_enabled });

PETRI_NATIVE (is_finalization_enabled)
{
  return PETRI_BOOLEAN (petri_settings.get_boolean ("vm.finalization"));
}

PETRI_NATIVES (finalizer, "java/lang/ref/Finalizer",
               { "isFinalizationEnabled", is_finalization_enabled },
               { "reportComplete", petri_native_nothing });

PETRI_NATIVE (get_class_file_version)
{
  const PetriClass *klass = petri_class_from_mirror (arguments[0].ref);

  return PETRI_INT (petri_class_is_primitive (klass)
                        ? petri_jdk.class_file_version
                        : (guint) klass->minor_version << 16 | klass->major_version);
}

PETRI_NATIVES (class, "java/lang/Class", { "getClassFileVersion0", get_class_file_version });

/* The foreign-function API finds its functions here, those of the C library too. */
PETRI_NATIVE (find_symbol)
{
  g_autofree char *name = petri_string_dup_text (thread, arguments[2].ref);

  petri_thread_become_safe (thread);
  gpointer address = petri_deterministic_find_symbol (GSIZE_TO_POINTER (arguments[0].j), name);
  petri_thread_become_running (thread);
  return PETRI_LONG (address);
}

PETRI_NATIVES (library, "jdk/internal/loader/NativeLibrary", { "findEntry0", find_symbol });

/* Only -XshowSettings asks, to decide whether to print the control groups' limits. */
jboolean JVM_IsUseContainerSupport (void);

PETRI_EXPORT jboolean
JVM_IsContainerized (void)
{
  return JVM_IsUseContainerSupport ();
}

PETRI_EXPORT jboolean
JVM_IsStaticallyLinked (void)
{
  return FALSE;
}

PETRI_EXPORT void *
JVM_LoadZipLibrary (void)
{
  return petri_home_open_library ("zip");
}

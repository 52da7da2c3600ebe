/* The names in OpenJDK 21 that other versions spell differently, or keep elsewhere. */
#include "natives/thread.h"
#include "threads.h"

PetriJdk petri_jdk = {
  .name = "21",
  .plugin_name = "openjdk21",
  .summary = "Runs the class library of OpenJDK 21: JNI, reflection, modules and method handles",
  .class_file_version = 65,
  .jni_version = 21 << 16,
  .describes_missing_fields = TRUE,
  .unchecked_class = "jdk/internal/reflect/MagicAccessorImpl",
  .protection_domain = { "java/lang/Class", "protectionDomain" },
  PETRI_FIELD_HOLDER_NAMES,
};

PETRI_NATIVES (object, "java/lang/Object", { "wait0", petri_object_wait });

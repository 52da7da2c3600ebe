/* The names in OpenJDK 25 that other versions spell differently, or keep elsewhere. */
#include "threads.h"

PetriJdk petri_jdk = {
  .name = "25",
  .plugin_name = "openjdk25",
  .summary = "Runs the class library of OpenJDK 25: JNI, reflection, modules and method handles",
  .class_file_version = 69,
  .jni_version = 24 << 16,
  .describes_missing_fields = TRUE,
  .protection_domain = { "java/lang/Class", "protectionDomain" },
  PETRI_FIELD_HOLDER_NAMES,
};

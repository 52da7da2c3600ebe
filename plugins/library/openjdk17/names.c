/* The names in OpenJDK 17 that other versions spell differently, or keep elsewhere. */
#include "common.h"
#include "tools/tools.h"
#include <jni.h>

PetriJdk petri_jdk = {
  .name = "17",
  .plugin_name = "openjdk17",
  .summary = "Runs the class library of OpenJDK 17: JNI, reflection, modules and method handles",
  .class_file_version = 61,
  .jni_version = JNI_VERSION_10,
  .unchecked_class = "jdk/internal/reflect/MagicAccessorImpl",
  .protection_domain = { "java/lang/Class", "protectionDomain" },
  .thread_status = { "java/lang/Thread", "threadStatus" },
  .thread_priority = { "java/lang/Thread", "priority" },
  .thread_daemon = { "java/lang/Thread", "daemon" },
  .thread_group = { "java/lang/Thread", "group" },
  .thread_stack_size = { "java/lang/Thread", "stackSize" },
};

const PetriCommand petri_jdk_commands[] = { {} };

/* The plugin that binds Petri to the class library of OpenJDK 17. */
#include "boot/boot.h"

const PetriPlugin *
petri_plugin_describe (void)
{
  static const PetriPlugin plugin = {
    .interface_version = PETRI_INTERFACE_VERSION,
    .kind = PETRI_PLUGIN_LIBRARY,
    .name = "openjdk17",
    .summary = "Runs the class library of OpenJDK 17: JNI, reflection, modules and method handles",
    .settings = petri_library_settings,
    .interface = &petri_library,
  };

  return &plugin;
}

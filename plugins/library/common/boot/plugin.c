/* The plugin that binds Petri to the class library of one JDK. */
#include "boot/boot.h"
#include "jdk.h"

const PetriPlugin *
petri_plugin_describe (void)
{
  static PetriPlugin plugin = {
    .interface_version = PETRI_INTERFACE_VERSION,
    .kind = PETRI_PLUGIN_LIBRARY,
    .settings = petri_library_settings,
    .interface = &petri_library,
  };

  plugin.name = petri_jdk.plugin_name;
  plugin.summary = petri_jdk.summary;
  return &plugin;
}

/* Another collector, as if it had been written before there were maps and log styles. */
#include <petri/collector.h>
#include <petri/registry.h>

static PetriCollector *
create (const PetriHost *host, GError **error)
{
  const PetriPlugin *plugin = petri_registry_load (
      PETRI_PLUGIN_COLLECTOR, host->settings->get_text ("unmapped.collector"), error);
  const PetriCollectorInterface *interface = plugin != NULL ? plugin->interface : NULL;
  PetriCollector *collector = interface != NULL ? interface->create (host, error) : NULL;

  if (collector != NULL)
    {
      collector->map = NULL;
      collector->log_style = NULL;
    }
  return collector;
}

const PetriPlugin *
petri_plugin_describe (void)
{
  static const PetriSetting settings[] = {
    { "unmapped.collector", PETRI_SETTING_PLUGIN, NULL, "The collector", .choices = "collector" },
    { NULL },
  };
  static const PetriCollectorInterface interface = { create };
  static const PetriPlugin plugin = { .interface_version = PETRI_INTERFACE_VERSION,
                                      .kind = PETRI_PLUGIN_COLLECTOR,
                                      .name = "unmapped",
                                      .summary =
                                          "Another collector, less its map and its log style",
                                      .settings = settings,
                                      .interface = &interface };
  return &plugin;
}

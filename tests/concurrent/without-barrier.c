/* Another collector with one of its barriers taken out, to show that the tests would notice. */
#include <petri/collector.h>
#include <petri/registry.h>

static const PetriSetting settings[] = {
  { .name = "without-barrier.collector",
    .type = PETRI_SETTING_PLUGIN,
    .choices = "collector",
    .help = "The collector to break" },
  { .name = "without-barrier.barrier",
    .type = PETRI_SETTING_CHOICE,
    .choices = "before-store after-store after-load on-weak-read",
    .help = "The barrier to take out" },
  { 0 },
};

static PetriCollector *
create (const PetriHost *host, GError **error)
{
  const char *barrier = host->settings->get_text ("without-barrier.barrier");
  const PetriPlugin *plugin = petri_registry_load (
      PETRI_PLUGIN_COLLECTOR, host->settings->get_text ("without-barrier.collector"), error);
  const PetriCollectorInterface *interface = plugin != NULL ? plugin->interface : NULL;
  PetriCollector *collector = interface != NULL ? interface->create (host, error) : NULL;

  if (collector == NULL)
    return NULL;
  if (g_str_equal (barrier, "before-store"))
    collector->barriers.before_store = (PetriBarrier){ 0 };
  else if (g_str_equal (barrier, "after-store"))
    collector->barriers.after_store = (PetriBarrier){ 0 };
  else if (g_str_equal (barrier, "after-load"))
    collector->barriers.after_load = (PetriBarrier){ 0 };
  else
    collector->barriers.on_weak_read = (PetriBarrier){ 0 };
  return collector;
}

const PetriPlugin *
petri_plugin_describe (void)
{
  static const PetriCollectorInterface interface = { create };
  static const PetriPlugin plugin = { .interface_version = PETRI_INTERFACE_VERSION,
                                      .kind = PETRI_PLUGIN_COLLECTOR,
                                      .name = "without-barrier",
                                      .summary = "Another collector, less one barrier",
                                      .settings = settings,
                                      .interface = &interface };
  return &plugin;
}

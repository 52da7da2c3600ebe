/* heap.verify: checks the whole heap before and after each pause, and ends the VM if it is broken.
 */
#include <petri/events.h>
#include <petri/heap-check.h>
#include <petri/vm.h>

static const char *
get_class_name (PetriClassId id)
{
  return petri_classes[id] != NULL ? petri_classes[id]->name : NULL;
}

static void
verify (const PetriEvent *event, gpointer data)
{
  g_autoptr (GError) error = NULL;

  if (!petri_heap_check (petri_heap.host, petri_heap.collector, get_class_name, &error))
    petri_vm_fail ("heap.verify failed %s GC(%u) Pause %s under %s: %s",
                   event->kind == PETRI_EVENT_PAUSE_BEGIN ? "before" : "after",
                   event->pause->number, event->pause->name,
                   petri_settings.get_text ("heap.collector"), error->message);
}

static gboolean
start (const PetriObserverHost *host, GError **error)
{
  host->subscribe (PETRI_EVENT_BIT (PETRI_EVENT_PAUSE_BEGIN)
                       | PETRI_EVENT_BIT (PETRI_EVENT_PAUSE_END),
                   verify, NULL);
  return TRUE;
}

const PetriPlugin *
petri_plugin_describe (void)
{
  static const PetriObserverInterface observer = { start };
  static const PetriPlugin plugin = {
    .interface_version = PETRI_INTERFACE_VERSION,
    .kind = PETRI_PLUGIN_OBSERVER,
    .name = "heap-verify",
    .summary = "Checks the whole heap around each pause, when heap.verify is set",
    .interface = &observer,
  };

  return &plugin;
}

/* Starting and ending the VM. */
#include "private.h"
#include "threads/task.h"

#include <petri/class-lifetime.h>
#include <petri/events.h>
#include <petri/launcher.h>
#include <petri/registry.h>
#include <stdio.h>
#include <unistd.h>

#define MAX_FAULT_HANDLERS 8

PetriVm petri_vm;
PetriLauncher petri_launcher;

static PetriFaultHandler fault_handlers[MAX_FAULT_HANDLERS];
static gint fault_handler_count;

G_DEFINE_QUARK (petri_vm_error, petri_vm_error)

static gconstpointer
load_interface (PetriPluginKind kind, const char *setting, GError **error)
{
  const PetriPlugin *plugin = petri_registry_load (kind, petri_settings.get_text (setting), error);

  return plugin != NULL ? plugin->interface : NULL;
}

static gboolean
start_observers (GError **error)
{
  static const PetriObserverHost host = { .settings = &petri_settings,
                                          .subscribe = petri_events_subscribe,
                                          .declare_counter = petri_counter_declare };

  for (const PetriPlugin *const *plugin = petri_plugin_source.list_observers (); *plugin != NULL;
       plugin++)
    {
      const PetriObserverInterface *observer = (*plugin)->interface;

      if (!observer->start (&host, error))
        return FALSE;
    }
  return TRUE;
}

gboolean
petri_vm_create (GError **error)
{
  if (!petri_scheduler_start (error))
    return FALSE;
  petri_roots_start ();

  petri_vm.library = load_interface (PETRI_PLUGIN_LIBRARY, "vm.library", error);
  if (petri_vm.library == NULL)
    return FALSE;
  petri_vm.engine = load_interface (PETRI_PLUGIN_ENGINE, "vm.engine", error);

  return petri_vm.engine != NULL && petri_heap_start (error) && start_observers (error)
         && petri_vm.engine->start (error) && petri_classes_start (error);
}

void
petri_vm_finish (int status)
{
  static gint has_finished;

  if (g_atomic_int_compare_and_exchange (&has_finished, FALSE, TRUE))
    petri_events_publish ((PetriEvent){ .kind = PETRI_EVENT_EXIT, .status = status });
}

void
petri_vm_add_fault_handler (PetriFaultHandler handler)
{
  gint index = g_atomic_int_add (&fault_handler_count, 1);

  g_assert (index < MAX_FAULT_HANDLERS);
  g_atomic_pointer_set (&fault_handlers[index], handler);
}

gboolean
petri_vm_offer_fault (int signal, siginfo_t *info, gpointer context)
{
  for (guint i = 0; i < MAX_FAULT_HANDLERS && fault_handlers[i] != NULL; i++)
    if (fault_handlers[i](signal, info, context))
      return TRUE;
  return FALSE;
}

void
petri_vm_fail (const char *format, ...)
{
  va_list arguments;
  char message[1024];

  /* Nothing here allocates: the failure may be that there is no memory. */
  (void) fflush (NULL);
  va_start (arguments, format);
  (void) vsnprintf (message, sizeof message, format, arguments);
  va_end (arguments);

  /* The petri command and the tests use parts of core with no launcher. */
  if (petri_launcher.give_up != NULL)
    {
      petri_launcher.print (stderr, "petri: %s\n", message);
      petri_launcher.give_up ();
    }
  (void) fprintf (stderr, "petri: %s\n", message);
  _exit (1);
}

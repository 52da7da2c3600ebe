/* Petri's own commands, which put its observers to work on a running program. An observer is
 * started as at start-up, and is stopped by being told that the VM exits. Both happen with the
 * world stopped, which also guards the state here. */
#include "commands.h"
#include "overrides.h"

#include <petri/gc-log.h>
#include <petri/heap-tools.h>

typedef struct
{
  const char *name;
  gboolean can_restart;

  char *file; /* NULL unless it is running */
  guint starts;
  PetriListener finish;
  gpointer finish_data;
} Session;

static Session *starting;

static gboolean
draw_graph (const PetriCommandCall *call, GError **error)
{
  const PetriGraphInterface *graph = petri_commands_load_observer ("graph", error);
  g_autofree char *file = g_canonicalize_filename (call->values[1], NULL);
  g_autoptr (PetriConfig) overrides =
      graph != NULL ? petri_overrides_new ("graph", file, call->settings, error) : NULL;

  if (overrides == NULL)
    return FALSE;
  petri_config_set (overrides, "graph.view", call->values[0], PETRI_COMMAND_LINE, NULL);
  if (!petri_config_check (overrides, error))
    return FALSE;

  petri_world_stop (call->thread);
  petri_overrides_apply ("graph", g_steal_pointer (&overrides));
  gboolean is_drawn = graph->draw_heap (call->thread, &(PetriGraphRequest){ file }, error);
  petri_overrides_apply ("graph", NULL);
  petri_world_resume ();

  if (is_drawn)
    g_string_append_printf (call->output, "Wrote %s\n", file);
  return is_drawn;
}

/* Returns the file, to be freed; NULL if the observer was not running. */
static char *
finish (Session *self, PetriThread *thread)
{
  petri_world_stop (thread);
  char *file = g_steal_pointer (&self->file);
  if (file != NULL)
    self->finish (&(PetriEvent){ PETRI_EVENT_EXIT, petri_clock_now (), thread }, self->finish_data);
  petri_world_resume ();
  return file;
}

static void
finish_at_exit (const PetriEvent *event, gpointer self)
{
  g_free (finish (self, event->thread));
}

/* A subscription lasts for ever, so those of a later start are there already. */
static void
subscribe (guint32 kinds, PetriListener listener, gpointer data)
{
  const guint32 exit = PETRI_EVENT_BIT (PETRI_EVENT_EXIT);

  if (starting->starts > 0)
    return;
  petri_events_subscribe (kinds & ~exit, listener, data);
  if (kinds & exit)
    {
      starting->finish = listener;
      starting->finish_data = data;
      petri_events_subscribe (exit, finish_at_exit, starting);
    }
}

static gboolean
has_started_with_vm (const Session *self)
{
  const PetriPlugin *plugin = petri_registry_load (PETRI_PLUGIN_OBSERVER, self->name, NULL);

  for (const PetriSetting *setting = plugin->settings; setting->name != NULL; setting++)
    if (self->starts == 0 && petri_settings.is_set (setting->name))
      return TRUE;
  return FALSE;
}

static gboolean
check_idle (const Session *self, GError **error)
{
  if (self->file != NULL)
    return PETRI_COMMAND_FAIL (error, "%s is running already, for %s", self->name, self->file);
  if (has_started_with_vm (self))
    return PETRI_COMMAND_FAIL (error, "%s was set up at start-up, and runs until the program ends",
                               self->name);
  return self->starts == 0 || self->can_restart
         || PETRI_COMMAND_FAIL (error, "%s can run only once in a program's life", self->name);
}

static gboolean
start_stopped (Session *self, const PetriObserverInterface *observer, PetriConfig *given,
               GError **error)
{
  static const PetriObserverHost host = { &petri_settings, subscribe, petri_counter_declare };
  g_autoptr (PetriConfig) overrides = given;

  if (!check_idle (self, error))
    return FALSE;
  petri_overrides_apply (self->name, g_steal_pointer (&overrides));
  starting = self;
  if (observer->start (&host, error))
    return TRUE;
  petri_overrides_apply (self->name, NULL);
  return FALSE;
}

static gboolean
start (Session *self, const PetriCommandCall *call, GError **error)
{
  if (call->values[1] == NULL)
    return PETRI_COMMAND_FAIL (error, "To start, name a file");

  const PetriObserverInterface *observer = petri_commands_load_observer (self->name, error);
  g_autofree char *file = g_canonicalize_filename (call->values[1], NULL);
  PetriConfig *overrides =
      observer != NULL ? petri_overrides_new (self->name, file, call->settings, error) : NULL;

  if (overrides == NULL)
    return FALSE;

  petri_world_stop (call->thread);
  gboolean has_started = start_stopped (self, observer, overrides, error);
  if (has_started)
    {
      g_string_append_printf (call->output, "Recording for %s\n", file);
      self->file = g_steal_pointer (&file);
      self->starts++;
      petri_attach_host->observer_started ();
    }
  petri_world_resume ();
  return has_started;
}

static gboolean
control (Session *self, const PetriCommandCall *call, GError **error)
{
  if (g_str_equal (call->values[0], "start"))
    return start (self, call, error);
  if (!g_str_equal (call->values[0], "stop"))
    return PETRI_COMMAND_FAIL (error, "The action must be start or stop, not %s", call->values[0]);

  g_autofree char *file = finish (self, call->thread);
  if (file == NULL)
    return PETRI_COMMAND_FAIL (error, "No command has started %s", self->name);
  g_string_append_printf (call->output, "Stopped recording for %s\n", file);
  return TRUE;
}

static gboolean
control_trace (const PetriCommandCall *call, GError **error)
{
  static Session session = { "loader-trace", .can_restart = TRUE };

  return control (&session, call, error);
}

static gboolean
control_replay (const PetriCommandCall *call, GError **error)
{
  static Session session = { "replay" };

  return control (&session, call, error);
}

static gboolean
change_log (const PetriCommandCall *call, GError **error)
{
  const char *const *values = call->values;

  if (values[0] == NULL && values[1] == NULL && values[2] == NULL && values[4] == NULL)
    return PETRI_COMMAND_FAIL (error, "Say what to log, as in what=gc* output=gc.log");

  const PetriGcLogInterface *log = petri_commands_load_observer ("gc-log", error);
  const char *output = values[1] ?: "stdout";
  g_autofree char *option = g_strdup_printf (
      "%s:\"%s\":%s:%s", values[4] != NULL ? "disable" : values[0] ?: "",
      output + (g_str_has_prefix (output, "file=") ? strlen ("file=") : 0), values[2] ?: "",
      values[3] ?: "");

  return log != NULL && log->configure (call->thread, option, error);
}

/* clang-format off */
#define ACTION { "action", PETRI_PARAMETER_REQUIRED, "start or stop" }
#define SETTINGS(example) { "setting", PETRI_PARAMETER_SETTINGS, "One of its settings: " example }
/* clang-format on */

const PetriCommand petri_observer_commands[] = {
  { "Petri.graph", PETRI_NEEDS_THREAD, draw_graph, "Draws a view of the heap.",
    PETRI_PARAMETERS ({ "view", PETRI_PARAMETER_REQUIRED, "Any value of graph.view" },
                      { "file", PETRI_PARAMETER_REQUIRED, "A .dot, .svg, .png or .pdf" },
                      SETTINGS ("root=Shop.orders")) },
  { "Petri.loader_trace", PETRI_NEEDS_THREAD, control_trace, "Starts or stops a loader trace.",
    PETRI_PARAMETERS (ACTION, { "file", PETRI_PARAMETER_OPTIONAL, "A .txt, .jsonl or picture" },
                      SETTINGS ("classes=org.h2.*")) },
  { "Petri.replay", PETRI_NEEDS_THREAD, control_replay,
    "Starts recording the pauses, or stops and writes the page that plays them.",
    PETRI_PARAMETERS (ACTION, { "file", PETRI_PARAMETER_OPTIONAL, "The HTML page" },
                      SETTINGS ("follow=shop.*")) },
  { "VM.log", PETRI_NEEDS_THREAD, change_log, "Starts, changes or ends the logs of -Xlog.",
    PETRI_PARAMETERS ({ "what", PETRI_PARAMETER_OPTION, "Tags and levels, such as gc*=debug" },
                      { "output", PETRI_PARAMETER_OPTION, "stdout, stderr or a file" },
                      { "decorators", PETRI_PARAMETER_OPTION, "Such as uptime,tags" },
                      { "output_options", PETRI_PARAMETER_OPTION, "Such as filecount=0" },
                      { "disable", PETRI_PARAMETER_SWITCH, "End every log" }) },
  {},
};

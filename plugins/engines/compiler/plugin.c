/* The engine that interprets first and compiles what is hot. This file is all that start-up pays
 * for. */
#include "compiler.h"
#include "optimise.h"

#include <dlfcn.h>
#include <petri/method-marks.h>
#include <petri/registry.h>
#include <petri/vm.h>

/* In proportion to compiler.threshold: when profiling starts, and when a loop is hot. */
#define WARM_DIVISOR 6
#define ITERATION_FACTOR 20

/* Profiling and starting the compiler cost about as much as interpreting until methods have grown
 * warm this often, so a short run does neither. A threshold that the user gives is followed from
 * the first. */
#define EARLY_REPORTS 6000

static PetriTier tier;
static gint reports_to_ignore;
static const PetriCompiler *compiler; /* NULL until something is hot */

static const PetriCompiler *
load_compiler (void)
{
  if (g_once_init_enter (&compiler))
    {
      g_autofree char *path = g_build_filename (petri_registry_get_installation (), "lib",
                                                PETRI_COMPILER_LIBRARY, NULL);
      gpointer library = dlopen (path, RTLD_NOW);
      if (library == NULL)
        petri_vm_fail ("cannot load the compiler (%s): build it, or run with -Xint", dlerror ());

      const PetriCompiler *loaded = dlsym (library, "petri_compiler");
      tier.segments = loaded->segments;
      loaded->start (&tier);
      g_once_init_leave (&compiler, loaded);
    }
  return compiler;
}

static gboolean
may_profile (void)
{
  return g_atomic_int_get (&reports_to_ignore) <= 0
         || g_atomic_int_add (&reports_to_ignore, -1) <= 0;
}

static void
method_is_hot (PetriThread *thread, PetriProfile *profile)
{
  load_compiler ()->method_is_hot (thread, profile);
}

static gconstpointer
loop_is_hot (PetriThread *thread, PetriProfile *profile, guint bci)
{
  return load_compiler ()->loop_is_hot (thread, profile, bci);
}

static PetriValue
call (PetriThread *thread, PetriMethod *method, const PetriValue *arguments)
{
  return compiler->call (thread, method, arguments);
}

static PetriValue
enter_loop (PetriThread *thread, gconstpointer code, const PetriValue *locals)
{
  return compiler->enter_loop (thread, code, locals);
}

static void
now_debugged (PetriMethod *method)
{
  if (compiler != NULL)
    compiler->now_debugged (method);
}

static void
deoptimise_thread (PetriThread *thread)
{
  if (g_atomic_pointer_get (&compiler) != NULL)
    compiler->deoptimise_thread (thread);
}

static void
class_linked (PetriThread *thread, PetriClass *klass)
{
  if (g_atomic_pointer_get (&compiler) != NULL)
    compiler->class_linked (thread, klass);
}

static void
call_site_changed (PetriThread *thread, PetriRef call_site)
{
  if (g_atomic_pointer_get (&compiler) != NULL)
    compiler->call_site_changed (thread, call_site);
}

static void
forget_loads (PetriThread *thread)
{
  if (compiler != NULL)
    compiler->forget_loads (thread);
}

static void
classes_unloading (PetriClass *const *classes, gsize count)
{
  if (compiler != NULL)
    compiler->classes_unloading (classes, count);
  petri_interpreter_classes_unloading (classes, count);
}

static void
now_watched (PetriMethod *const *methods, gsize count)
{
  if (compiler != NULL)
    compiler->now_watched (methods, count);
  petri_interpreter_retranslate (methods, count);
}

static void
redefined (GHashTable *replaced)
{
  if (compiler != NULL)
    compiler->redefined (replaced);
  petri_interpreter_redefined (replaced);
}

static void
observe (const PetriEvent *event, gpointer data)
{
  if (g_atomic_pointer_get (&compiler) != NULL)
    compiler->observe (event);
}

static gboolean
start (GError **error)
{
  static const PetriMethodMarks marks = { now_watched, redefined };
  guint32 threshold = petri_settings.get_number ("compiler.threshold");

  tier = (PetriTier){ .warm_count = threshold / WARM_DIVISOR,
                      .may_profile = may_profile,
                      .invocation_limit = threshold,
                      .iteration_limit = threshold * ITERATION_FACTOR,
                      .method_is_hot = method_is_hot,
                      .loop_is_hot = loop_is_hot,
                      .call = call,
                      .enter_loop = enter_loop,
                      .now_debugged = now_debugged,
                      .deoptimise_thread = deoptimise_thread };
  reports_to_ignore = petri_settings.is_set ("compiler.threshold") ? 0 : EARLY_REPORTS;
  petri_interpreter_start (&tier);
  petri_registry_publish (PETRI_METHOD_MARKS, 1, &marks);
  petri_events_subscribe (
      PETRI_EVENT_BIT (PETRI_EVENT_PAUSE_END) | PETRI_EVENT_BIT (PETRI_EVENT_EXIT), observe, NULL);
  return TRUE;
}

static const PetriEngine engine = {
  .start = start,
  .attach_thread = petri_interpreter_attach_thread,
  .detach_thread = petri_interpreter_detach_thread,
  .call = petri_interpreter_call_from_c,
  .walk_frames = petri_frames_walk,
  .walk_frame_refs = petri_frames_walk_refs,
  .visit_roots = petri_frames_visit_roots,
  .visit_some_roots = petri_frames_visit_some_roots,
  .class_linked = class_linked,
  .call_site_changed = call_site_changed,
  .forget_loads = forget_loads,
  .classes_unloading = classes_unloading,
};

static const PetriSetting settings[] = {
  { "compiler.threshold", PETRI_SETTING_INTEGER, "300",
    "The profiled calls after which a method is compiled", 1, 10000000 },
  { "compiler.background", PETRI_SETTING_BOOLEAN, "true",
    "Compile on a thread of its own while the program goes on" },
  { "compiler.code-cache-size", PETRI_SETTING_SIZE, "128m", "The room for machine code", 256 << 10,
    512 << 20 },
  { "compiler.only", PETRI_SETTING_WORDS, NULL,
    "Compile only these methods: patterns like java.util.HashMap::get*" },
  { "compiler.exclude", PETRI_SETTING_WORDS, NULL,
    "Do not compile these methods, except by inlining them" },
  { "compiler.print", PETRI_SETTING_BOOLEAN, "false",
    "Print a line for each compilation, and the totals at exit" },
  { "compiler.print-traps", PETRI_SETTING_BOOLEAN, "false",
    "Print a line for each failed speculation" },
  { "compiler.disassemble", PETRI_SETTING_WORDS, NULL, "Print the machine code of these methods" },
  { "compiler.graph", PETRI_SETTING_WORDS, NULL, "Write the graphs of these methods as DOT" },
  { "compiler.graph-folder", PETRI_SETTING_PATH, ".", "Where those graphs go" },
  { "compiler.perf-map", PETRI_SETTING_BOOLEAN, "false",
    "Name compiled methods for perf, in /tmp/perf-PID.map" },
  { "compiler.frame-pointers", PETRI_SETTING_BOOLEAN, NULL,
    "Spend a register on linking the frames, for perf record -g; default: compiler.perf-map" },
  { "compiler.stress", PETRI_SETTING_INTEGER, "0",
    "Deoptimise at random, about once in this many guards; 0 is never", 0, 1 << 30 },
  PETRI_OPTIMISER_SETTINGS,
  { NULL },
};

const PetriPlugin *
petri_plugin_describe (void)
{
  static const PetriPlugin plugin = {
    PETRI_INTERFACE_VERSION,
    PETRI_PLUGIN_ENGINE,
    "compiler",
    "Interprets at first, and compiles hot methods to optimised machine code",
    settings,
    &engine
  };
  return &plugin;
}

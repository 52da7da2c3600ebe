/* The report of a crash. It calls functions that are not safe in a signal handler; the process is
 * lost anyway, and an alarm ends a hang. */
#include "crash.h"
#include "ending.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <petri/debug-info.h>
#include <petri/native-stack.h>
#include <petri/plugin.h>
#include <petri/vm.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#define MAX_FRAMES 40
#define REPORT_SECONDS 10
#define REPORT_ROOM ((gsize) 4 << 20)

static const int fatal_signals[] = { SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT };

/* Address space to give back when none is left, so that a report can still be made. */
static gpointer report_room;

/* The newest plugin on the stack, since the fault itself may lie in libc or core. */
static const PetriPlugin *
find_plugin (gpointer *frames, int count)
{
  for (int i = 0; i < count; i++)
    {
      Dl_info place;
      gpointer object =
          dladdr (frames[i], &place) ? dlopen (place.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
      const PetriPlugin *(*describe) (void) =
          object != NULL ? dlsym (object, "petri_plugin_describe") : NULL;

      if (describe != NULL)
        return describe ();
    }
  return NULL;
}

/* The crash that is being reported. */
static const siginfo_t *crash;
static const ucontext_t *crash_context;

typedef struct
{
  int descriptor;
  int remaining;
} Listing;

static gboolean
print_java_frame (const PetriFrame *frame, gpointer data)
{
  Listing *listing = data;
  PetriMethod *method = frame->method;

  dprintf (listing->descriptor, "  at %s.%s, line %d\n", method->owner->name, method->name,
           frame->bci >= 0 ? petri_method_get_line (method, (guint) frame->bci) : -1);
  return --listing->remaining > 0;
}

/* gdb calls it too, so it must stay a function. */
__attribute__ ((used, noinline)) static void
petri_crash_print_java_stack (int descriptor)
{
  dprintf (descriptor, "Java stack:\n");
  petri_vm.engine->walk_frames (petri_current_thread, print_java_frame,
                                &(Listing){ descriptor, MAX_FRAMES });
}

static void
report_crash (int descriptor)
{
  gpointer frames[MAX_FRAMES];
  const PetriPause *pause = petri_heap_get_pause ();

  dprintf (descriptor, "petri: crashed with SIG%s at %p, on address %p\n",
           sigabbrev_np (crash->si_signo), petri_context_get_instruction (crash_context),
           crash->si_addr);
  if (pause != NULL)
    dprintf (descriptor, "During: GC(%u) Pause %s\n", pause->number, pause->name);

  int count = backtrace (frames, MAX_FRAMES);
  const PetriPlugin *plugin = find_plugin (frames, count);
  if (plugin != NULL)
    dprintf (descriptor, "Plugin: %s\n", plugin->name);
  dprintf (descriptor, "Native stack:\n");
  petri_native_stack_print (descriptor, crash->si_signo);

  if (petri_current_thread != NULL)
    petri_crash_print_java_stack (descriptor);
}

static void
handle_signal (int number, siginfo_t *info, gpointer context)
{
  if (number != SIGABRT && petri_vm_offer_fault (number, info, context))
    return;

  for (guint i = 0; i < G_N_ELEMENTS (fatal_signals); i++)
    (void) signal (fatal_signals[i], SIG_DFL);
  alarm (REPORT_SECONDS);
  crash = info;
  crash_context = context;
  petri_ending_report_crash (report_crash);
  (void) raise (number);
}

static gboolean
take_method (const PetriFrame *frame, gpointer method)
{
  *(PetriMethod **) method = frame->method;
  return FALSE;
}

/* GLib tells of a failed allocation only through its log, and would then abort. */
static void
handle_glib_error (const char *domain, GLogLevelFlags level, const char *message, gpointer data)
{
  const char *request = strstr (message, "failed to allocate ");
  PetriThread *thread = petri_current_thread;
  PetriMethod *method = NULL;
  gpointer frames[MAX_FRAMES];

  if (request == NULL)
    {
      g_log_default_handler (domain, level, message, data);
      return;
    }
  (void) munmap (g_atomic_pointer_exchange (&report_room, NULL), REPORT_ROOM);

  const PetriPlugin *plugin = find_plugin (frames, backtrace (frames, MAX_FRAMES));
  const char *part = plugin != NULL ? plugin->name : "core";
  if (thread != NULL && !thread->is_safe)
    petri_vm.engine->walk_frames (thread, take_method, &method);
  if (method == NULL)
    petri_vm_fail ("out of native memory: %s for the VM's %s", request, part);
  petri_vm_fail ("out of native memory: %s for the VM's %s, to run %s.%s", request, part,
                 method->owner->name, method->name);
}

void
petri_crash_start (void)
{
  struct sigaction action = { .sa_sigaction = handle_signal, .sa_flags = SA_SIGINFO | SA_NODEFER };

  /* Writable, so that giving it up makes room under ulimit -d as well as ulimit -v. */
  report_room =
      mmap (NULL, REPORT_ROOM, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (report_room == MAP_FAILED)
    petri_vm_fail ("out of native memory: there is too little to start the VM");
  g_log_set_handler ("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL, handle_glib_error, NULL);
  for (guint i = 0; i < G_N_ELEMENTS (fatal_signals); i++)
    if (sigaction (fatal_signals[i], &action, NULL) != 0)
      petri_vm_fail ("Cannot handle SIG%s", sigabbrev_np (fatal_signals[i]));
}

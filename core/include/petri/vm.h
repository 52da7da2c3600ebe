/* The VM as a whole: its parts, its start and its end. */
#pragma once

#include <petri/engine.h>
#include <petri/library.h>
#include <signal.h>

#define PETRI_VERSION "0.1.0"

#define PETRI_VM_ERROR (petri_vm_error_quark ())
GQuark petri_vm_error_quark (void);

typedef struct
{
  const PetriEngine *engine;
  const PetriLibrary *library;
} PetriVm;

extern PetriVm petri_vm;

extern const PetriSetting petri_vm_settings[];

/* Once the settings are loaded: opens the plugins that they name, and starts the scheduler, the
 * heap, the observers and the engine. */
gboolean petri_vm_create (GError **error);

/* Publishes PETRI_EVENT_EXIT, the first time only. The library calls it, on a running thread, after
 * the shutdown hooks; it may reach a safepoint. */
void petri_vm_finish (int status);

/* For a state that the VM cannot go on from: prints one line and exits with status 1. */
G_NORETURN void petri_vm_fail (const char *format, ...) G_GNUC_PRINTF (1, 2);

/* Reserved memory reads as zero, and must be committed before it is written. Only committed memory
 * counts against ulimit -d. Returns NULL if the system refuses. */
gpointer petri_vm_reserve (gsize size);

/* The same in the lowest 2 GB of the address space, where a 32-bit address reaches it; it is never
 * freed. Fails the VM, naming @purpose, if it cannot. */
gpointer petri_vm_reserve_low (gsize size, const char *purpose);

/* For a reservation whose size is a power of two, at least 64 KB, and of which *@committed bytes
 * are committed: makes that @needed or more. The second fails the VM if the system refuses. */
gboolean petri_vm_try_commit (gpointer start, gsize *committed, gsize needed);
void petri_vm_commit (gpointer start, gsize *committed, gsize needed, const char *purpose);

void petri_vm_unmap (gpointer start, gsize size);

#define PETRI_PAGE_ALIGNED __attribute__ ((aligned (4096)))

/* Offered each SIGSEGV, SIGBUS, SIGFPE and SIGILL before it is reported as a crash. Returns TRUE if
 * it has dealt with it, by changing @context, a ucontext_t. */
typedef gboolean (*PetriFaultHandler) (int signal, siginfo_t *info, gpointer context);
void petri_vm_add_fault_handler (PetriFaultHandler handler);
gboolean petri_vm_offer_fault (int signal, siginfo_t *info, gpointer context);

static inline PetriValue
petri_call (PetriThread *thread, PetriMethod *method, const PetriValue *arguments)
{
  return petri_vm.engine->call (thread, method, arguments);
}

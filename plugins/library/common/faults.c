/* Goes on after a fault in a mapped file that has shrunk. */
#include "faults.h"
#include <petri/vm.h>
#include <signal.h>

/* Where the access under way goes on after a fault. GCC's own jumps cost a few instructions. */
static __thread gpointer *recovery __attribute__ ((tls_model ("initial-exec")));

static gboolean
handle_fault (int signal, siginfo_t *info, gpointer context)
{
  if (signal == SIGBUS && recovery != NULL)
    __builtin_longjmp (g_steal_pointer (&recovery), 1);
  return FALSE;
}

void
petri_faults_expect (void)
{
  petri_vm_add_fault_handler (handle_fault);
}

gboolean
petri_faults_try (PetriMemoryFunc access, const PetriValue *arguments, PetriValue *result)
{
  gpointer place[5];

  if (__builtin_setjmp (place))
    return FALSE;
  recovery = place;
  *result = access (arguments);
  recovery = NULL;
  return TRUE;
}

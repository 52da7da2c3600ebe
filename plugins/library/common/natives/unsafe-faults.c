/* Turns a fault in a mapped file that has shrunk into an exception, as HotSpot does. */
#include "common.h"
#include "natives/unsafe.h"
#include <petri/vm.h>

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
petri_unsafe_expect_faults (void)
{
  petri_vm_add_fault_handler (handle_fault);
}

PetriValue
petri_unsafe_access (PetriUnsafeAccess access, PetriThread *thread, const PetriValue *arguments)
{
  gpointer place[5];

  if (__builtin_setjmp (place))
    {
      petri_throw_mapping_fault (thread);
      return PETRI_VOID;
    }
  recovery = place;
  PetriValue result = access (arguments);
  recovery = NULL;
  return result;
}

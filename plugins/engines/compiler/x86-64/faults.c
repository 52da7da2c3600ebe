/* Null checks that the processor makes, and accesses to mapped files that have shrunk. */
#include "runtime/code-cache.h"
#include "runtime/code.h"
#include "runtime/stubs.h"

#include <Zydis/Zydis.h>
#include <petri/vm.h>
#include <ucontext.h>

/* Makes the faulting instruction look like a call of the trap stub. */
static gboolean
trap_on_null (const PetriCompiledCode *code, const guint8 *address, greg_t *registers)
{
  const PetriSite *site = petri_code_find_site (code, address + 1);

  if (site == NULL || site->kind != PETRI_SITE_FAULT)
    return FALSE;
  registers[REG_RSP] -= sizeof (gpointer);
  *(const guint8 **) registers[REG_RSP] = address + 1;
  registers[REG_RIP] = (greg_t) petri_stubs.trap;
  return TRUE;
}

/* An access through Unsafe has no frame state to throw from. As in HotSpot, it is left out, and
 * the error follows at the next poll or on leaving compiled code. */
static gboolean
skip_access (const guint8 *address, greg_t *registers)
{
  ZydisDecoder decoder;
  ZydisDecodedInstruction instruction;

  ZydisDecoderInit (&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  if (ZYAN_FAILED (ZydisDecoderDecodeInstruction (&decoder, NULL, address,
                                                  ZYDIS_MAX_INSTRUCTION_LENGTH, &instruction)))
    return FALSE;
  registers[REG_RIP] += instruction.length;
  petri_current_thread->has_faulted = TRUE;
  petri_current_thread->poll_requested = TRUE;
  return TRUE;
}

static gboolean
handle_fault (int signal, siginfo_t *info, gpointer context)
{
  greg_t *registers = ((ucontext_t *) context)->uc_mcontext.gregs;
  const guint8 *address = (const guint8 *) registers[REG_RIP];
  const PetriCompiledCode *code = petri_code_cache_find (address);

  if (code == NULL)
    return FALSE;
  if (signal == SIGBUS && info->si_code == BUS_ADRERR)
    return skip_access (address, registers);
  return signal == SIGSEGV && trap_on_null (code, address, registers);
}

void
petri_target_handle_faults (void)
{
  petri_vm_add_fault_handler (handle_fault);
}

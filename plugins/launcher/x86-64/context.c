/* Where a signal found its thread. */
#include "crash.h"

gconstpointer
petri_context_get_instruction (const ucontext_t *context)
{
  return (gconstpointer) context->uc_mcontext.gregs[REG_RIP];
}

/* Whether the processor has what PETRI_VECTOR_CODE asks for. */
#include <petri/toolkit/memory.h>

gboolean
petri_cpu_has_vectors (void)
{
  return __builtin_cpu_supports ("avx2") && __builtin_cpu_supports ("bmi2")
         && g_getenv ("PETRI_PORTABLE") == NULL;
}

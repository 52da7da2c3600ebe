/* The state of the vector registers. */
#pragma once

/* Compiled code and most C use SSE instructions, which run several times slower while the upper
 * halves of the AVX registers hold data. Call this after any code that may leave them so: a
 * library's assembly, or a native method. C compilers and the C library clear them by themselves.
 */
static inline void
petri_vectors_clear_upper_halves (void)
{
  if (__builtin_cpu_supports ("avx"))
    __asm__ volatile("vzeroupper");
}

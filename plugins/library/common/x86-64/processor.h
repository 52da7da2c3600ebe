/* What the binding to the class library knows of the processor. The build chooses the folder. */
#pragma once

#include <elf.h>
#include <glib.h>

#define PETRI_MACHINE_NAME "x86_64"        /* as uname () gives it */
#define PETRI_MULTIARCH "x86_64-linux-gnu" /* the folder of Debian's libraries */
#define PETRI_ALLOWS_UNALIGNED_ACCESS TRUE

/* Compiles a function twice, and lets the dynamic linker choose what suits the processor. */
#define PETRI_FOR_EACH_VECTOR_WIDTH __attribute__ ((target_clones ("avx2", "default")))

/* System calls that not every processor has, with the C library's names for them. */
#define PETRI_OWN_SYSTEM_CALLS \
  { SYS_lstat, "lstat" },      \
  {                            \
    SYS_stat, "stat"           \
  }

/* Whether a relocation of this type fills a slot of the global offset table. */
static inline gboolean
petri_relocation_is_import (guint type)
{
  return type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT;
}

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

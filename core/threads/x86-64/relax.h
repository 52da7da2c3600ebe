/* Tells the processor that this thread is spinning, so that it spares the core's other thread. */
#pragma once

static inline void
petri_spin_relax (void)
{
  __builtin_ia32_pause ();
}

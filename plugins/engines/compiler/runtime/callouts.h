/* The C side of the callout stubs; see PetriStubs for what each is for. */
#pragma once

#include "runtime/stubs.h"

PetriReturnSlot petri_callout_resolve (PetriThread *thread, PetriCallout *callout);
PetriReturnSlot petri_callout_unwind (PetriThread *thread, PetriCallout *callout);
PetriReturnSlot petri_callout_overflow (PetriThread *thread, PetriCallout *callout);
PetriReturnSlot petri_callout_trap (PetriThread *thread, PetriCallout *callout);
PetriReturnSlot petri_callout_stress (PetriThread *thread, PetriCallout *callout);
PetriReturnSlot petri_callout_invalid_return (PetriThread *thread, PetriCallout *callout);
PetriReturnSlot petri_callout_poll (PetriThread *thread, PetriCallout *callout);
PetriReturnSlot petri_callout_poll_keeping_result (PetriThread *thread, PetriCallout *callout);
PetriReturnSlot petri_callout_allocate (PetriThread *thread, PetriCallout *callout);
PetriReturnSlot petri_callout_lock (PetriThread *thread, PetriCallout *callout);
PetriReturnSlot petri_callout_unlock (PetriThread *thread, PetriCallout *callout);
PetriReturnSlot petri_callout_release_locks (PetriThread *thread, PetriCallout *callout);
PetriReturnSlot petri_callout_barrier (PetriThread *thread, PetriCallout *callout);

/* Makes guards deoptimise at random about once in @stress_period times, unless that is 0. */
void petri_callouts_start (guint stress_period);

/* The stubs call each of those through this. */
PetriReturnSlot petri_callout_run (PetriThread *thread, PetriCallout *callout,
                                   PetriCalloutFunc function);

/* Only Java code can give a virtual thread to its scheduler, and releasing a monitor can run none.
 * So the library keeps a thread, which asks the VM for those that are to be unblocked. */
#pragma once

#include <petri/thread.h>

void petri_unblocker_start (void);

/* No safepoint. */
void petri_unblocker_add (PetriThread *thread, PetriRef virtual_thread);

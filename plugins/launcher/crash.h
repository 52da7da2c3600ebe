/* Faults that no part of the VM expects, and running out of native memory. */
#pragma once

#include <glib.h>
#include <ucontext.h>

void petri_crash_start (void);

/* The processor's folder has this one. */
gconstpointer petri_context_get_instruction (const ucontext_t *context);

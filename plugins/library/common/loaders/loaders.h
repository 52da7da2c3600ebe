/* What booting asks of this folder: configured loaders, their tracing, and the JDK's verifier. */
#pragma once

#include <petri/loader.h>

/* Runs once the options are parsed, before the boot class path is opened and any class loaded. */
gboolean petri_loader_support_start (GError **error);

/* Runs once the system class loader exists. */
gboolean petri_loader_support_finish (PetriThread *thread);

/* As in PetriLoadingHooks and PetriLinkingHooks. */
void petri_error_detach (PetriThread *thread, PetriRef error);
PetriRef petri_error_summarise (PetriThread *thread, PetriRef error);
void petri_error_repeat (PetriThread *thread, PetriRef error);

/* The calls from the VM to a ClassLoader. */
#pragma once

#include <petri/loader.h>

/* As in PetriLoadingHooks. */
PetriClass *petri_class_loader_load (PetriThread *thread, PetriLoader *loader, const char *name);
gboolean petri_class_loader_add_class (PetriThread *thread, PetriClass *klass);

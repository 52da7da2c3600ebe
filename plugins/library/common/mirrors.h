/* The objects that stand for the VM's records: Class, ClassLoader and Thread. Nothing here reaches
 * a safepoint. */
#pragma once

#include "known.h"

/* Class.module */
extern PetriKnownField petri_mirror_module;

/* The record of a ClassLoader, made at first use; the boot loader's for null. */
PetriLoader *petri_loader_from_object (PetriThread *thread, PetriRef object);

static inline PetriRef
petri_loader_get_object (const PetriLoader *loader)
{
  return loader->object != NULL ? *loader->object : PETRI_NULL;
}

/* The thread of a java.lang.Thread; NULL unless it is alive. */
PetriThread *petri_thread_from_object (PetriRef object);

/* What a definition puts in its mirror: PetriDefinition.library_data. Each is a handle. */
typedef struct
{
  const PetriRef *protection_domain;
  const PetriRef *class_data;
} PetriMirrorFields;

/* As in PetriLoadingHooks. It may reach a safepoint. */
gboolean petri_mirror_complete (PetriThread *thread, PetriClass *klass,
                                const PetriDefinition *definition);

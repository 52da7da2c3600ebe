/* The VM's copy of the module graph, against which it checks access when it links. */
#pragma once

#include "common.h"
#include "parts.h"

/* A module lives as long as its loader. Others know it by its number, which is never reused. */
typedef struct
{
  gsize number;
  char *name; /* NULL for a loader's unnamed module */
  char *version;
  char *location;
  PetriLoader *loader;
  PetriRef *object; /* a root; NULL for the unnamed module of a loader other than boot */
  gboolean is_open;
  gboolean reads_all_unnamed;
  gboolean reads_agents; /* one of its classes has been transformed */
  GHashTable *reads;     /* of numbers */
} PetriModule;

typedef struct
{
  char *name; /* "java/lang" */
  PetriModule *module;
  gboolean is_exported_to_all;
  gboolean is_exported_to_unnamed;
  GHashTable *friends; /* the numbers of the modules that it is exported to; may be NULL */
} PetriPackage;

/* Guards the graph. Nobody reaches a safepoint while holding it. */
extern GMutex petri_modules_lock;

/* NULL until java.base is defined. */
static inline PetriPackage *
petri_class_get_package (const PetriClass *klass)
{
  return klass->library_data;
}

static inline const PetriModule *
petri_class_get_module (const PetriClass *klass)
{
  return klass->library_data != NULL ? petri_class_get_package (klass)->module : NULL;
}

PetriRef petri_module_get_object (PetriThread *thread, const PetriModule *self);

/* These two take the lock held. The list starts with the unnamed module. */
const GPtrArray *petri_modules_get_of_loader (PetriLoader *loader);
PetriPackage *petri_modules_find_package (PetriLoader *loader, const char *name);

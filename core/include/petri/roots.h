/* Root tables: slots outside the heap that collectors keep up to date. A slot never moves, and
 * lies in the lowest 2 GB of the address space. Nothing here reaches a safepoint, and only a
 * running thread, or one that has stopped the world, may use it. */
#pragma once

#include <petri/types.h>

typedef enum
{
  PETRI_TABLE_GLOBAL,  /* strong */
  PETRI_TABLE_CLASSES, /* see PETRI_ROOTS_CLASSES: something in the heap must hold the object too */
  PETRI_TABLE_WEAK,    /* null once the object is dead; read with petri_heap_read_weak () */
  PETRI_TABLE_NATIVE,  /* strong, but read in that way too, so that no pause need visit it */
} PetriTableKind;

PetriRef *petri_root_new (PetriTableKind kind, PetriRef value);
void petri_root_set (PetriRef *root, PetriRef value);
void petri_root_free (PetriRef *root);

/* By class id: a class's mirror, or the holder of its statics for the holder's own id. Written
 * with petri_root_set (). It counts among PETRI_ROOTS_CLASSES, so a class that never unloads
 * needs a global root as well. */
extern PetriRef *petri_class_objects;

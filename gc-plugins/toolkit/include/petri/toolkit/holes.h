/* The free ranges between objects that do not move, in lists by size. It never touches the heap,
 * and takes no lock. */
#pragma once

#include <petri/toolkit/memory.h>
#include <petri/toolkit/stack.h>

#define PETRI_HOLE_BINS 40

typedef struct
{
  PetriStack bins[PETRI_HOLE_BINS]; /* bin N has the holes whose size has N binary digits */
  gsize smallest;                   /* a smaller range is not worth listing */
  gsize bytes;
} PetriHoles;

void petri_holes_clear (PetriHoles *self);

/* Forgets every hole. */
void petri_holes_reset (PetriHoles *self);

void petri_holes_add (PetriHoles *self, PetriRange hole);

/* Each removes a whole hole of at least @size bytes, or returns an empty range. The first takes one
 * of about the least such size, and the second one of about the greatest, both at once; the third
 * searches those that the others cannot be sure of. */
PetriRange petri_holes_take_small (PetriHoles *self, gsize size);
PetriRange petri_holes_take_large (PetriHoles *self, gsize size);
PetriRange petri_holes_search (PetriHoles *self, gsize size);

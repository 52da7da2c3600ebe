/* A young generation of eden and two survivor spaces, over any old generation that lies below it.
 *
 * Invariant: a slot of an old object that refers to a young one lies on a dirty card. */
#pragma once

#include <petri/toolkit/cards.h>
#include <petri/toolkit/copier.h>

/* Eden lies between the survivor spaces, so that eden and either of them form one range. */
typedef struct
{
  PetriCopier copier; /* the owner sets sources[PETRI_TO_OLD]; .starts is the old generation's */
  PetriCardTable cards;
  PetriCardScan scan;
  PetriRange heap;
  PetriRef first_ref; /* of the young generation */
  PetriSpace eden;
  PetriSpace survivors[2];
  PetriSpace *from; /* holds the survivors */
  PetriSpace *to;   /* empty, unless a promotion has failed */

  /* Set it if promotion may fill holes among the old objects: all cards are then scanned before
   * anything is copied. */
  gboolean promotes_into_holes;
} PetriYoung;

/* Takes the top @eden_size + 2 * @survivor_size bytes of @heap. */
void petri_young_init (PetriYoung *self, const PetriHost *host, PetriGang *gang, PetriRange heap,
                       gsize eden_size, gsize survivor_size);
void petri_young_clear (PetriYoung *self);

void petri_young_set_capacities (PetriYoung *self, gsize eden, gsize survivor);

/* Copies the live young objects to the empty survivor space or the old generation, whose objects
 * lie in @old. Returns FALSE if some found no room: the heap is then consistent, but all three
 * spaces may hold objects. */
gboolean petri_young_collect (PetriYoung *self, PetriRange old, PetriPause *pause);

static inline gsize
petri_young_get_used (const PetriYoung *self)
{
  return petri_space_get_used (&self->eden) + petri_space_get_used (&self->survivors[0])
         + petri_space_get_used (&self->survivors[1]);
}

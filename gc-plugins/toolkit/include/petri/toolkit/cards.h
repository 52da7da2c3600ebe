/* The card table: one byte for each 512 bytes of heap, dirtied by every reference store. */
#pragma once

#include <petri/toolkit/bitmap.h>
#include <petri/toolkit/tracer.h>

#define PETRI_CARD_SHIFT 9
#define PETRI_CARD_SIZE ((gsize) 1 << PETRI_CARD_SHIFT)
#define PETRI_CARD_CLEAN 0
#define PETRI_CARD_DIRTY 1

typedef struct
{
  guint8 *cards; /* from address zero, so the first card belongs to no object */
  gsize size;
} PetriCardTable;

void petri_card_table_init (PetriCardTable *self, PetriRange heap);
void petri_card_table_clear (PetriCardTable *self);

/* Sets every card that @range touches. */
void petri_card_table_set_range (const PetriCardTable *self, PetriRange range, guint8 value);

/* The barrier for after a store: it dirties the slot's card. Uses the mutator's word 0, which
 * petri_card_table_attach () sets. */
PetriBarrier petri_card_table_get_barrier (const PetriCardTable *self);
void petri_card_table_attach (const PetriCardTable *self, PetriMutator *mutator);

static inline guint8 *
petri_card_table_get_card (const PetriCardTable *self, gconstpointer address)
{
  return &self->cards[(guintptr) address >> PETRI_CARD_SHIFT];
}

/* A search of dirty cards for references into .targets. As a work source it covers .range. */
typedef struct
{
  PetriWorkSource source;
  const PetriHost *host;
  const PetriCardTable *table;
  const PetriBitmap *starts;    /* has the bit of each object's first word, and no other */
  const PetriCardTable *record; /* where the dirty cards are noted as they are cleaned, or NULL */
  PetriRefRange targets;
  PetriRange range; /* what is left; it starts on a card */
  gboolean has_vectors;
  PetriRef long_object; /* the last whose start took long to find */
} PetriCardScan;

void petri_card_scan_init (PetriCardScan *self, const PetriHost *host, const PetriCardTable *table,
                           const PetriBitmap *starts);

/* Cleans the dirty cards of @range, which starts on a card, and pushes on @stack the address of
 * each slot on them that refers into the targets. A Reference's referent counts as a slot. */
void petri_card_scan_range (PetriCardScan *self, PetriRange range, PetriStack *stack);

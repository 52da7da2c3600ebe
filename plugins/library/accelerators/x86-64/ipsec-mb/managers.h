/* The leaf functions that call Intel's IPsec-MB. It does its work through a manager, which serves
 * one thread at a time. */
#pragma once

#include "fields.h"

#include <intel-ipsec-mb.h>

#pragma GCC visibility push(hidden)

#define PETRI_MOST_KEY_WORDS 60

/* It keeps what it has derived from the last keys, since the next call most likely has the same. */
typedef struct
{
  struct gcm_key_data hash_table __attribute__ ((aligned (64)));
  guint64 hash_key[2];

  guint32 schedules[2][PETRI_MOST_KEY_WORDS]; /* to encrypt, and to decrypt */
  guint32 key[IMB_KEY_256_BYTES / sizeof (guint32)];
  gsize key_size;

  IMB_MGR *library;
  gboolean is_taken;
} PetriManager;

/* Lends a manager to the calling thread, until the end of the block that has its g_autoptr (). */
PetriManager *petri_manager_take (void);
void petri_manager_give_back (PetriManager *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PetriManager, petri_manager_give_back)

/* The library works in place, or on ranges that lie apart. */
static inline gboolean
are_usable (const guint8 *from, const guint8 *to, gsize size)
{
  return from != NULL && to != NULL && (from == to || from + size <= to || to + size <= from);
}

/* Each returns NULL if @klass is not one of its own, or lacks the fields that it should have. */
const PetriLeafMethod *petri_aes_find_leaves (PetriClass *klass);
const PetriLeafMethod *petri_chacha_find_leaves (PetriClass *klass);
const PetriLeafMethod *petri_ghash_find_leaves (PetriClass *klass);

#pragma GCC visibility pop

/* The leaf function for GHASH, the checksum of AES-GCM. */
#include "tables.h"

#include <nettle/gcm.h>

/* The JDK keeps a block as two numbers, and Nettle as their bytes, the highest first. */
static void
swap_block (guint64 *to, const guint64 *from)
{
  to[0] = GUINT64_TO_BE (from[0]);
  to[1] = GUINT64_TO_BE (from[1]);
}

/* Nettle gets the hash's key by encrypting zeros. Here it is known already. */
static void
give_key (const void *key, size_t size, uint8_t *to, const uint8_t *zeros)
{
  memcpy (to, key, size);
}

/* (array, start, the number of blocks, state, key) */
LEAF (process_blocks)
{
  gint32 count = arguments[2].i;
  const guint8 *blocks =
      count > 0 && count <= G_MAXINT32 / GCM_BLOCK_SIZE
          ? get_span (arguments[0].ref, arguments[1].i, count * GCM_BLOCK_SIZE, 1)
          : NULL;
  guint64 *state = get_span (arguments[3].ref, 0, GCM_BLOCK_SIZE, 1);
  const guint64 *key = get_span (arguments[4].ref, 0, GCM_BLOCK_SIZE, 1);
  struct gcm_ctx context = { 0 };
  struct gcm_key table;
  guint64 key_bytes[2];

  if (blocks == NULL || state == NULL || key == NULL)
    return FALSE;
  swap_block (key_bytes, key);
  gcm_set_key (&table, key_bytes, give_key);
  swap_block (context.x.u64, state);
  gcm_update (&context, &table, (gsize) count * GCM_BLOCK_SIZE, blocks);
  swap_block (state, context.x.u64);
  return TRUE;
}

static const PetriLeafMethod leaves[] = {
  { "processBlocks", "([BII[J[J)V", process_blocks, TRUE, PETRI_TYPE_LONG },
  { 0 },
};

const PetriLeafMethod *
petri_ghash_find_leaves (PetriClass *klass)
{
  return is_named (klass, "GHASH") ? leaves : NULL;
}

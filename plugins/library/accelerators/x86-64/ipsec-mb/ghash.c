/* The leaf function for GHASH, the checksum of AES-GCM. */
#include "managers.h"

#define BLOCK_SIZE 16

/* The JDK keeps a block as two numbers, and the library as their bytes, the highest first. */
static void
swap_block (guint64 *to, const guint64 *from)
{
  to[0] = GUINT64_TO_BE (from[0]);
  to[1] = GUINT64_TO_BE (from[1]);
}

/* (array, start, the number of blocks, state, key) */
LEAF (process_blocks)
{
  gint32 count = arguments[2].i;
  const guint8 *blocks = count > 0 && count <= G_MAXINT32 / BLOCK_SIZE
                             ? get_span (arguments[0].ref, arguments[1].i, count * BLOCK_SIZE, 1)
                             : NULL;
  guint64 *state = get_span (arguments[3].ref, 0, BLOCK_SIZE, 1);
  const guint64 *key = get_span (arguments[4].ref, 0, BLOCK_SIZE, 1);
  guint64 bytes[2];

  if (blocks == NULL || state == NULL || key == NULL)
    return FALSE;

  g_autoptr (PetriManager) manager = petri_manager_take ();
  swap_block (bytes, key);
  if (((bytes[0] ^ manager->hash_key[0]) | (bytes[1] ^ manager->hash_key[1])) != 0)
    {
      memcpy (manager->hash_key, bytes, sizeof bytes);
      IMB_GHASH_PRE (manager->library, bytes, &manager->hash_table);
    }
  swap_block (bytes, state);
  IMB_GHASH (manager->library, &manager->hash_table, blocks, (gsize) count * BLOCK_SIZE,
             (guint8 *) bytes, sizeof bytes);
  swap_block (state, bytes);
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

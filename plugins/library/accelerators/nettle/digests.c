/* Leaf functions for MD5, SHA-1, SHA-2 and SHA-3. Most take (digest, array, start), and work one
 * block into the digest's state, whose words Nettle and the JDK keep alike. */
#include "fields.h"

#include <nettle/md5.h>
#include <nettle/sha1.h>
#include <nettle/sha2.h>
#include <nettle/sha3.h>

/* @work sees @state and @block. */
#define DIGEST(name, state_size, block_size, work)                                    \
  static const PetriField *name##_state;                                              \
  LEAF (compress_##name)                                                              \
  {                                                                                   \
    const guint8 *block = get_span (arguments[1].ref, arguments[2].i, block_size, 1); \
    gpointer state = get_bytes (thread, arguments[0].ref, name##_state, state_size);  \
                                                                                      \
    if (block == NULL || state == NULL)                                               \
      return FALSE;                                                                   \
    work;                                                                             \
    return TRUE;                                                                      \
  }

/* Nettle compresses SHA-2's blocks only as part of an update. */
#define UPDATE(name)                                     \
  struct name##_ctx context;                             \
  context.index = 0;                                     \
  memcpy (context.state, state, sizeof context.state);   \
  name##_update (&context, sizeof context.block, block); \
  memcpy (state, context.state, sizeof context.state)

DIGEST (md5, MD5_DIGEST_SIZE, MD5_BLOCK_SIZE, nettle_md5_compress (state, block))
DIGEST (sha1, SHA1_DIGEST_SIZE, SHA1_BLOCK_SIZE, nettle_sha1_compress (state, block))
DIGEST (sha256, SHA256_DIGEST_SIZE, SHA256_BLOCK_SIZE, UPDATE (sha256))
DIGEST (sha512, SHA512_DIGEST_SIZE, SHA512_BLOCK_SIZE, UPDATE (sha512))

static const PetriField *sha3_state;

/* (digest), whose block has been mixed in. */
LEAF (permute_sha3)
{
  struct sha3_state *state = get_bytes (thread, arguments[0].ref, sha3_state, sizeof *state);

  if (state != NULL)
    sha3_permute (state);
  return state != NULL;
}

static const struct
{
  const char *name;
  const char *state_type;
  const PetriField **state;
  PetriLeafMethod leaves[2];
} digests[] = {
  { "MD5", "[I", &md5_state, { { "implCompress0", "([BI)V", compress_md5, TRUE, 'I' } } },
  { "SHA", "[I", &sha1_state, { { "implCompress0", "([BI)V", compress_sha1, TRUE, 'I' } } },
  { "SHA2", "[I", &sha256_state, { { "implCompress0", "([BI)V", compress_sha256, TRUE, 'I' } } },
  { "SHA5", "[J", &sha512_state, { { "implCompress0", "([BI)V", compress_sha512, TRUE, 'J' } } },
  { "SHA3", "[J", &sha3_state, { { "keccak", "()V", permute_sha3, TRUE, 'J' } } },
#if G_BYTE_ORDER == G_LITTLE_ENDIAN /* an older library keeps the words as bytes, lowest first */
  { "SHA3", "[B", &sha3_state, { { "keccak", "()V", permute_sha3, TRUE, 'B' } } },
#endif
};

const PetriLeafMethod *
petri_accelerator_find_leaves (PetriClass *klass)
{
  for (guint i = 0; i < G_N_ELEMENTS (digests); i++)
    if (is_named (klass, digests[i].name)
        && (*digests[i].state = petri_class_find_field (klass, "state", digests[i].state_type)))
      return digests[i].leaves;
  return NULL;
}

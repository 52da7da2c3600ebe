/* Leaf functions for ChaCha20 and Poly1305. The JDK calls them apart, and the library can resume
 * them only together, so each leaf throws the other's half away. That is still much the faster. */
#include "managers.h"

#define STREAM_BLOCK 64
#define HASH_BLOCK 16
#define STATE_WORDS 16
#define KEY_WORD 4
#define NONCE_WORD 13
#define PIECE 8192
#define SHORTEST_HASHED 256 /* Java is as quick with less */

/* The JDK keeps a number modulo 2^130 - 5 in limbs, which may be negative. */
#define LIMBS 5
#define LIMB_BITS 26
#define LIMB_MASK ((1 << LIMB_BITS) - 1)
#define TOP_LIMB_SHIFT ((LIMBS - 1) * LIMB_BITS - 64) /* in the second word */
#define LIFT G_GINT64_CONSTANT (64)

typedef struct chacha20_poly1305_context_data Context;

static struct
{
  const PetriField *state, *stream, *used, *counter, *last_counter;
  const PetriField *limit; /* of the stream; NULL on 17, where it is always one block */
} cipher;

static struct
{
  const PetriField *sum, *key, *block, *filled;
} hash;

#define FIELD(Type, object, field) (*(Type *) petri_ref_get_field (object, (field)->offset))

/* (cipher, input, its start, size, output, its start) */
LEAF (transform)
{
  PetriRef self = arguments[0].ref;
  gint32 size = arguments[3].i, used = FIELD (gint32, self, cipher.used);
  const guint8 *from = get_elements (arguments[1].ref, arguments[2].i, size, 1);
  guint8 *to = get_elements (arguments[4].ref, arguments[5].i, size, 1);
  guint8 *stream = get_bytes (thread, self, cipher.stream, STREAM_BLOCK);
  const guint32 *state = get_bytes (thread, self, cipher.state, STATE_WORDS * sizeof (guint32));
  gint64 counter = FIELD (gint64, self, cipher.counter);
  gint64 last_counter = MIN (FIELD (gint64, self, cipher.last_counter), G_MAXUINT32);

  if (!are_usable (from, to, size) || stream == NULL || state == NULL || used < 0
      || used > STREAM_BLOCK
      || (cipher.limit != NULL && FIELD (gint32, self, cipher.limit) != STREAM_BLOCK) || counter < 1
      || counter + size / STREAM_BLOCK + 1 > last_counter)
    return FALSE;
  for (; size > 0 && used < STREAM_BLOCK; size--)
    *to++ = *from++ ^ stream[used++];
  if (size > 0)
    {
      g_autoptr (PetriManager) manager = petri_manager_take ();
      Context context = { .last_block_count = (guint64) counter - 1 };
      gint32 whole = (size - 1) / STREAM_BLOCK * STREAM_BLOCK;

      memcpy (context.IV, state + NONCE_WORD, sizeof context.IV);
      IMB_CHACHA20_POLY1305_ENC_UPDATE (manager->library, state + KEY_WORD, &context, to, from,
                                        whole);
      memset (stream, 0, STREAM_BLOCK);
      IMB_CHACHA20_POLY1305_ENC_UPDATE (manager->library, state + KEY_WORD, &context, stream,
                                        stream, STREAM_BLOCK);
      for (used = 0; whole + used < size; used++)
        to[whole + used] = from[whole + used] ^ stream[used];
      FIELD (gint64, self, cipher.counter) = counter + whole / STREAM_BLOCK + 1;
    }
  FIELD (gint32, self, cipher.used) = used;
  return TRUE;
}

static gint64 *
get_limbs (PetriThread *thread, PetriRef holder, const PetriField *field)
{
  static const PetriField *limbs;
  PetriRef number = petri_heap_load (thread, holder, field->offset);

  if (number != PETRI_NULL && g_atomic_pointer_get (&limbs) == NULL)
    g_atomic_pointer_set (&limbs,
                          petri_class_find_field (petri_ref_get_class (number), "limbs", "[J"));
  return number != PETRI_NULL && limbs != NULL
             ? get_bytes (thread, number, limbs, LIMBS * sizeof (gint64))
             : NULL;
}

/* Into three words, the lowest first. Adding a multiple of the modulus makes every limb positive.
 */
static void
join_limbs (const gint64 *limbs, guint64 *words)
{
  guint64 digits[LIMBS], carry = 0;

  for (guint i = 0; i < LIMBS; i++)
    {
      carry += limbs[i] + LIFT * (i == 0 ? LIMB_MASK - 4 : LIMB_MASK);
      digits[i] = carry & LIMB_MASK;
      carry >>= LIMB_BITS;
    }

  /* 2^130 is 5. */
  unsigned __int128 sum = 5 * carry;
  for (guint i = 0; i < LIMBS - 1; i++)
    sum += (unsigned __int128) digits[i] << LIMB_BITS * i;
  words[0] = (guint64) sum;
  sum = (sum >> 64) + ((unsigned __int128) digits[LIMBS - 1] << TOP_LIMB_SHIFT);
  words[1] = (guint64) sum;
  words[2] = (guint64) (sum >> 64);
}

static void
split_words (const guint64 *words, gint64 *limbs)
{
  unsigned __int128 low = (unsigned __int128) words[1] << 64 | words[0];

  for (guint i = 0; i < LIMBS - 1; i++)
    limbs[i] = (gint64) (low >> LIMB_BITS * i) & LIMB_MASK;
  limbs[LIMBS - 1] =
      (gint64) (words[1] >> TOP_LIMB_SHIFT | (words[2] & 3) << (64 - TOP_LIMB_SHIFT));
  limbs[0] += 5 * (gint64) (words[2] >> 2);
}

/* Decrypting is what hashes the input. */
static void
hash_blocks (Context *context, const guint8 *from, gint32 size)
{
  static const guint8 any_key[IMB_KEY_256_BYTES];
  g_autoptr (PetriManager) manager = petri_manager_take ();
  guint8 waste[PIECE];

  for (; size > 0; from += PIECE, size -= PIECE)
    IMB_CHACHA20_POLY1305_DEC_UPDATE (manager->library, any_key, context, waste, from,
                                      MIN (size, PIECE));
}

/* (hash, input, its start, size) */
LEAF (update)
{
  PetriRef self = arguments[0].ref;
  gint32 size = arguments[3].i, filled = FIELD (gint32, self, hash.filled);
  const guint8 *from = get_elements (arguments[1].ref, arguments[2].i, size, 1);
  guint8 *block = get_bytes (thread, self, hash.block, HASH_BLOCK);
  gint64 *sum = get_limbs (thread, self, hash.sum);
  const gint64 *key = get_limbs (thread, self, hash.key);
  gint32 whole = size / HASH_BLOCK * HASH_BLOCK;
  Context context = { 0 };
  guint64 words[3];

  if (from == NULL || block == NULL || sum == NULL || key == NULL || filled != 0
      || size < SHORTEST_HASHED)
    return FALSE;

  /* A tiny key would come out with the modulus added. */
  join_limbs (key, words);
  if (words[2] != 0)
    return FALSE;
  memcpy (context.poly_key, words, HASH_BLOCK);
  join_limbs (sum, context.hash);
  hash_blocks (&context, from, whole);
  split_words (context.hash, sum);
  memcpy (block, from + whole, size - whole);
  FIELD (gint32, self, hash.filled) = size - whole;
  return TRUE;
}

static const PetriLeafMethod cipher_leaves[] = {
  { "chaCha20Transform", "([BII[BI)V", transform, TRUE, PETRI_WRITES_FIELDS },
  { 0 },
};

static const PetriLeafMethod hash_leaves[] = {
  { "engineUpdate", "([BII)V", update, TRUE, PETRI_WRITES_FIELDS },
  { 0 },
};

const PetriLeafMethod *
petri_chacha_find_leaves (PetriClass *klass)
{
  if (is_named (klass, "ChaCha20Cipher"))
    cipher.limit = petri_class_find_field (klass, "keyStrLimit", "I");
  if (is_named (klass, "ChaCha20Cipher")
      && (cipher.state = petri_class_find_field (klass, "startState", "[I")) != NULL
      && (cipher.stream = petri_class_find_field (klass, "keyStream", "[B")) != NULL
      && (cipher.used = petri_class_find_field (klass, "keyStrOffset", "I")) != NULL
      && (cipher.counter = petri_class_find_field (klass, "counter", "J")) != NULL
      && (cipher.last_counter = petri_class_find_field (klass, "finalCounterValue", "J")) != NULL)
    return cipher_leaves;
  if (is_named (klass, "Poly1305") && (hash.sum = petri_class_find_field (klass, "a", NULL)) != NULL
      && (hash.key = petri_class_find_field (klass, "r", NULL)) != NULL
      && (hash.block = petri_class_find_field (klass, "block", "[B")) != NULL
      && (hash.filled = petri_class_find_field (klass, "blockOffset", "I")) != NULL)
    return hash_leaves;
  return NULL;
}

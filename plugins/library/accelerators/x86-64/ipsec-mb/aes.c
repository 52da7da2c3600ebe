/* Leaf functions for AES and its modes. A mode with any other cipher is left to Java. */
#include "managers.h"

#include <petri/vm.h>

#define BLOCK_SIZE ((gsize) IMB_AES_BLOCK_SIZE)
#define LARGEST_PIECE ((gsize) 32768) /* some of the library's modes take under 64 KB */

typedef struct
{
  const guint8 *from;
  guint8 *to;
  gsize size;

  const guint32 *schedule; /* the JDK's, for encrypting */
  gsize key_size;
} Job;

static const PetriField *round_keys; /* of AESCrypt: those for encrypting, and for decrypting */
static const PetriField *ecb_cipher, *cbc_cipher, *cbc_previous;
static const PetriField *ctr_cipher, *ctr_counter, *ctr_stream, *ctr_used;

/* @input and @output are each an array and a start. */
static gboolean
read_job (PetriThread *thread, PetriRef cipher, const PetriValue *input, const PetriValue *output,
          gint32 size, Job *job)
{
  const PetriField *field = g_atomic_pointer_get (&round_keys);

  job->from = get_elements (input[0].ref, input[1].i, size, 1);
  job->to = get_elements (output[0].ref, output[1].i, size, 1);
  job->size = size;
  if (!are_usable (job->from, job->to, job->size) || field == NULL || cipher == PETRI_NULL
      || petri_ref_get_class (cipher) != field->owner)
    return FALSE;

  PetriRef both = petri_heap_load (thread, cipher, field->offset);
  PetriRef schedule = both != PETRI_NULL ? petri_array_load (thread, both, 0) : PETRI_NULL;
  if (schedule == PETRI_NULL)
    return FALSE;

  /* Keys of 16, 24 and 32 bytes have schedules of 44, 52 and 60 words. */
  job->schedule = petri_array_get_elements (schedule);
  job->key_size = petri_array_get_length (schedule) - (PETRI_MOST_KEY_WORDS - IMB_KEY_256_BYTES);
  return job->key_size == IMB_KEY_128_BYTES || job->key_size == IMB_KEY_192_BYTES
         || job->key_size == IMB_KEY_256_BYTES;
}

/* The arguments are (mode, input, start, size, output, start). */
static gboolean
read_job_of_mode (PetriThread *thread, const PetriValue *arguments, const PetriField *cipher,
                  Job *job)
{
  return read_job (thread, petri_heap_load (thread, arguments[0].ref, cipher->offset),
                   arguments + 1, arguments + 4, arguments[3].i, job);
}

/* A schedule starts with the key itself, in the JDK with each word's first byte highest. */
static PetriManager *
start (Job *job)
{
  PetriManager *manager = petri_manager_take ();
  guint32 differences = 0;

  for (gsize i = 0; i < G_N_ELEMENTS (manager->key); i++)
    differences |= manager->key[i] ^ GUINT32_TO_BE (job->schedule[i]);
  if (differences == 0 && manager->key_size == job->key_size)
    return manager;

  keyexp_t expand = job->key_size == IMB_KEY_128_BYTES   ? manager->library->keyexp_128
                    : job->key_size == IMB_KEY_192_BYTES ? manager->library->keyexp_192
                                                         : manager->library->keyexp_256;
  for (gsize i = 0; i < G_N_ELEMENTS (manager->key); i++)
    manager->key[i] = GUINT32_TO_BE (job->schedule[i]);
  manager->key_size = job->key_size;
  expand (manager->key, manager->schedules[0], manager->schedules[1]);
  return manager;
}

/* Does the next @size bytes of @job. @vector is NULL for a mode that has none. */
static void
advance (PetriManager *manager, Job *job, gsize size, IMB_CIPHER_MODE mode,
         IMB_CIPHER_DIRECTION direction, const guint8 *vector)
{
  IMB_JOB *piece = IMB_GET_NEXT_JOB (manager->library);

  piece->cipher_mode = mode;
  piece->cipher_direction = direction;
  piece->chain_order = IMB_ORDER_CIPHER_HASH;
  piece->hash_alg = IMB_AUTH_NULL;
  piece->enc_keys = manager->schedules[0];
  piece->dec_keys = manager->schedules[1];
  piece->key_len_in_bytes = job->key_size;
  piece->src = job->from;
  piece->dst = job->to;
  piece->cipher_start_src_offset_in_bytes = 0;
  piece->msg_len_to_cipher_in_bytes = size;
  piece->iv = vector;
  piece->iv_len_in_bytes = vector != NULL ? BLOCK_SIZE : 0;
  piece = IMB_SUBMIT_JOB (manager->library) ?: IMB_FLUSH_JOB (manager->library);
  if (piece == NULL || piece->status != IMB_STATUS_COMPLETED)
    petri_vm_fail ("IPsec-MB has refused a job: %s",
                   imb_get_strerror (imb_get_errno (manager->library)));
  job->from += size;
  job->to += size;
  job->size -= size;
}

/* ECB, or with a @previous block CBC. Gives the size. */
static gboolean
crypt_blocks (Job *job, IMB_CIPHER_DIRECTION direction, guint8 *previous, PetriValue *result)
{
  gsize total = job->size;

  if (total % BLOCK_SIZE != 0)
    return FALSE;

  g_autoptr (PetriManager) manager = start (job);
  while (job->size > 0)
    {
      gsize size = MIN (job->size, LARGEST_PIECE);
      guint8 last_input[BLOCK_SIZE];

      memcpy (last_input, job->from + size - BLOCK_SIZE, BLOCK_SIZE);
      advance (manager, job, size, previous != NULL ? IMB_CIPHER_CBC : IMB_CIPHER_ECB, direction,
               previous);
      if (previous != NULL)
        memcpy (previous, direction == IMB_DIR_ENCRYPT ? job->to - BLOCK_SIZE : last_input,
                BLOCK_SIZE);
    }
  return give (result, (gint64) total);
}

/* The first takes (cipher, input, start, output, start). */
#define BLOCK_LEAVES(verb, direction)                                                          \
  LEAF (verb##_block)                                                                          \
  {                                                                                            \
    Job job;                                                                                   \
                                                                                               \
    return read_job (thread, arguments[0].ref, arguments + 1, arguments + 3, BLOCK_SIZE, &job) \
           && crypt_blocks (&job, direction, NULL, &(PetriValue){ 0 });                        \
  }                                                                                            \
  LEAF (verb##_ecb)                                                                            \
  {                                                                                            \
    Job job;                                                                                   \
                                                                                               \
    return read_job_of_mode (thread, arguments, ecb_cipher, &job)                              \
           && crypt_blocks (&job, direction, NULL, result);                                    \
  }                                                                                            \
  LEAF (verb##_cbc)                                                                            \
  {                                                                                            \
    guint8 *previous = get_bytes (thread, arguments[0].ref, cbc_previous, BLOCK_SIZE);         \
    Job job;                                                                                   \
                                                                                               \
    return previous != NULL && read_job_of_mode (thread, arguments, cbc_cipher, &job)          \
           && crypt_blocks (&job, direction, previous, result);                                \
  }

BLOCK_LEAVES (encrypt, IMB_DIR_ENCRYPT)
BLOCK_LEAVES (decrypt, IMB_DIR_DECRYPT)

/* Uses what is left of the block of key stream that the mode keeps between calls. */
static void
use_stream (Job *job, const guint8 *stream, gint32 *used)
{
  for (; job->size > 0 && *used >= 0 && *used < (gint32) BLOCK_SIZE; job->size--)
    *job->to++ = *job->from++ ^ stream[(*used)++];
}

/* Takes all whole blocks. The library counts in only the lowest word, so no piece passes a carry.
 */
static void
count_blocks (PetriManager *manager, Job *job, guint8 *counter)
{
  while (job->size >= BLOCK_SIZE)
    {
      guint64 halves[2];

      memcpy (halves, counter, BLOCK_SIZE);

      guint64 low = GUINT64_FROM_BE (halves[1]);
      guint64 blocks = MIN (MIN (job->size, LARGEST_PIECE) / BLOCK_SIZE, (~low & G_MAXUINT32) + 1);
      advance (manager, job, blocks * BLOCK_SIZE, IMB_CIPHER_CNTR, IMB_DIR_ENCRYPT, counter);
      halves[0] = GUINT64_TO_BE (GUINT64_FROM_BE (halves[0]) + (low + blocks == 0));
      halves[1] = GUINT64_TO_BE (low + blocks);
      memcpy (counter, halves, BLOCK_SIZE);
    }
}

LEAF (crypt_ctr)
{
  guint8 *counter = get_bytes (thread, arguments[0].ref, ctr_counter, BLOCK_SIZE);
  guint8 *stream = get_bytes (thread, arguments[0].ref, ctr_stream, BLOCK_SIZE);
  gint32 *used = petri_ref_get_field (arguments[0].ref, ctr_used->offset);
  gint32 size = arguments[3].i;
  Job job;

  if (counter == NULL || stream == NULL || !read_job_of_mode (thread, arguments, ctr_cipher, &job))
    return FALSE;
  use_stream (&job, stream, used);
  if (job.size == 0)
    return give (result, size);

  g_autoptr (PetriManager) manager = start (&job);
  count_blocks (manager, &job, counter);
  if (job.size > 0)
    {
      Job rest = { job.from, job.to, job.size };

      job.from = job.to = memset (stream, 0, job.size = BLOCK_SIZE);
      count_blocks (manager, &job, counter);
      *used = 0;
      use_stream (&rest, stream, used);
    }
  return give (result, size);
}

#define MODE "([BII[BI)I"

static const PetriLeafMethod block_leaves[] = {
  { "implEncryptBlock", "([BI[BI)V", encrypt_block, TRUE, PETRI_TYPE_BYTE },
  { "implDecryptBlock", "([BI[BI)V", decrypt_block, TRUE, PETRI_TYPE_BYTE },
  { 0 },
};

static const PetriLeafMethod ecb_leaves[] = {
  { "implECBEncrypt", MODE, encrypt_ecb, TRUE, PETRI_TYPE_BYTE },
  { "implECBDecrypt", MODE, decrypt_ecb, TRUE, PETRI_TYPE_BYTE },
  { 0 },
};

static const PetriLeafMethod cbc_leaves[] = {
  { "implEncrypt", MODE, encrypt_cbc, TRUE, PETRI_TYPE_BYTE },
  { "implDecrypt", MODE, decrypt_cbc, TRUE, PETRI_TYPE_BYTE },
  { 0 },
};

static const PetriLeafMethod ctr_leaves[] = {
  { "implCrypt", MODE, crypt_ctr, TRUE, PETRI_WRITES_FIELDS },
  { 0 },
};

const PetriLeafMethod *
petri_aes_find_leaves (PetriClass *klass)
{
  const PetriField *cipher = petri_class_find_field (klass, "embeddedCipher", NULL);

  if (is_named (klass, "AESCrypt"))
    {
      g_atomic_pointer_set (&round_keys, petri_class_find_field (klass, "sessionK", "[[I"));
      return block_leaves;
    }
  if (is_named (klass, "ElectronicCodeBook") && (ecb_cipher = cipher) != NULL)
    return ecb_leaves;
  if (is_named (klass, "CipherBlockChaining") && (cbc_cipher = cipher) != NULL
      && (cbc_previous = petri_class_find_field (klass, "r", "[B")) != NULL)
    return cbc_leaves;
  if (is_named (klass, "CounterMode") && (ctr_cipher = cipher) != NULL
      && (ctr_counter = petri_class_find_field (klass, "counter", "[B")) != NULL
      && (ctr_stream = petri_class_find_field (klass, "encryptedCounter", "[B")) != NULL
      && (ctr_used = petri_class_find_field (klass, "used", "I")) != NULL)
    return ctr_leaves;
  return NULL;
}

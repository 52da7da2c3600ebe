/* Leaf functions for AES and its modes. A mode with any other cipher is left to Java. */
#include "tables.h"

#include <nettle/aes.h>
#include <nettle/cbc.h>
#include <nettle/ctr.h>
#include <nettle/nettle-meta.h>

typedef struct
{
  const struct nettle_cipher *cipher;
  union
  {
    struct aes128_ctx aes128;
    struct aes192_ctx aes192;
    struct aes256_ctx aes256;
  } context;
} Key;

typedef struct
{
  Key key;
  const guint8 *from;
  guint8 *to;
  gsize size;
} Job;

static const PetriField *round_keys; /* of AESCrypt: those for encrypting, and for decrypting */
static const PetriField *ecb_cipher, *cbc_cipher, *cbc_previous;
static const PetriField *ctr_cipher, *ctr_counter, *ctr_stream, *ctr_used;

/* Both libraries keep FIPS 197's key schedule, the JDK with each word's first byte highest. To copy
 * it is far quicker than to derive it again. */
static gboolean
read_key (PetriThread *thread, PetriRef cipher, Key *key)
{
  const PetriField *field = g_atomic_pointer_get (&round_keys);

  if (field == NULL || cipher == PETRI_NULL || petri_ref_get_class (cipher) != field->owner)
    return FALSE;

  PetriRef both = petri_heap_load (thread, cipher, field->offset);
  PetriRef schedule = both != PETRI_NULL ? petri_array_load (thread, both, 0) : PETRI_NULL;
  if (schedule == PETRI_NULL)
    return FALSE;

  const guint32 *words = petri_array_get_elements (schedule);
  gsize size = petri_array_get_length (schedule) * sizeof *words;
  key->cipher = size == sizeof key->context.aes128   ? &nettle_aes128
                : size == sizeof key->context.aes192 ? &nettle_aes192
                                                     : &nettle_aes256;
  if (size != key->cipher->context_size)
    return FALSE;
  for (gsize i = 0; i < size / sizeof *words; i++)
    key->context.aes256.keys[i] = GUINT32_SWAP_LE_BE (words[i]);
  return TRUE;
}

static void
invert_key (Key *key)
{
  if (key->cipher == &nettle_aes128)
    aes128_invert_key (&key->context.aes128, &key->context.aes128);
  else if (key->cipher == &nettle_aes192)
    aes192_invert_key (&key->context.aes192, &key->context.aes192);
  else
    aes256_invert_key (&key->context.aes256, &key->context.aes256);
}

/* Nettle works in place, or on ranges that lie apart. */
static gboolean
are_usable (const guint8 *from, const guint8 *to, gsize size)
{
  return from != NULL && to != NULL && (from == to || from + size <= to || to + size <= from);
}

/* The arguments are (mode, input, start, size, output, start). */
static gboolean
read_job (PetriThread *thread, const PetriValue *arguments, const PetriField *cipher, Job *job)
{
  job->from = get_span (arguments[1].ref, arguments[2].i, arguments[3].i, 1);
  job->to = get_span (arguments[4].ref, arguments[5].i, arguments[3].i, 1);
  job->size = arguments[3].i;
  return are_usable (job->from, job->to, job->size)
         && read_key (thread, petri_heap_load (thread, arguments[0].ref, cipher->offset),
                      &job->key);
}

/* (cipher, input, start, output, start) */
LEAF (encrypt_block)
{
  const guint8 *from = get_span (arguments[1].ref, arguments[2].i, AES_BLOCK_SIZE, 1);
  guint8 *to = get_span (arguments[3].ref, arguments[4].i, AES_BLOCK_SIZE, 1);
  Key key;

  if (!are_usable (from, to, AES_BLOCK_SIZE) || !read_key (thread, arguments[0].ref, &key))
    return FALSE;
  key.cipher->encrypt (&key.context, AES_BLOCK_SIZE, to, from);
  return TRUE;
}

LEAF (encrypt_ecb)
{
  Job job;

  if (!read_job (thread, arguments, ecb_cipher, &job) || job.size % AES_BLOCK_SIZE != 0)
    return FALSE;
  job.key.cipher->encrypt (&job.key.context, job.size, job.to, job.from);
  return give (result, (gint64) job.size);
}

LEAF (decrypt_ecb)
{
  Job job;

  if (!read_job (thread, arguments, ecb_cipher, &job) || job.size % AES_BLOCK_SIZE != 0)
    return FALSE;
  invert_key (&job.key);
  job.key.cipher->decrypt (&job.key.context, job.size, job.to, job.from);
  return give (result, (gint64) job.size);
}

LEAF (encrypt_cbc)
{
  guint8 *previous = get_bytes (thread, arguments[0].ref, cbc_previous, AES_BLOCK_SIZE);
  Job job;

  if (previous == NULL || !read_job (thread, arguments, cbc_cipher, &job)
      || job.size % AES_BLOCK_SIZE != 0)
    return FALSE;
  cbc_encrypt (&job.key.context, job.key.cipher->encrypt, AES_BLOCK_SIZE, previous, job.size,
               job.to, job.from);
  return give (result, (gint64) job.size);
}

LEAF (decrypt_cbc)
{
  guint8 *previous = get_bytes (thread, arguments[0].ref, cbc_previous, AES_BLOCK_SIZE);
  Job job;

  if (previous == NULL || !read_job (thread, arguments, cbc_cipher, &job)
      || job.size % AES_BLOCK_SIZE != 0)
    return FALSE;
  invert_key (&job.key);
  cbc_decrypt (&job.key.context, job.key.cipher->decrypt, AES_BLOCK_SIZE, previous, job.size,
               job.to, job.from);
  return give (result, (gint64) job.size);
}

/* Uses what is left of the block of key stream that the mode keeps between calls. */
static void
use_stream (Job *job, const guint8 *stream, gint32 *used)
{
  for (; job->size > 0 && *used >= 0 && *used < AES_BLOCK_SIZE; job->size--)
    *job->to++ = *job->from++ ^ stream[(*used)++];
}

LEAF (crypt_ctr)
{
  guint8 *counter = get_bytes (thread, arguments[0].ref, ctr_counter, AES_BLOCK_SIZE);
  guint8 *stream = get_bytes (thread, arguments[0].ref, ctr_stream, AES_BLOCK_SIZE);
  gint32 *field =
      petri_object_get_field (petri_ref_get_object (arguments[0].ref), ctr_used->offset);
  gint32 used = *field, size = arguments[3].i;
  Job job;

  if (counter == NULL || stream == NULL || !read_job (thread, arguments, ctr_cipher, &job))
    return FALSE;
  use_stream (&job, stream, &used);

  gsize whole = job.size - job.size % AES_BLOCK_SIZE;
  nettle_cipher_func *encrypt = job.key.cipher->encrypt;
  ctr_crypt (&job.key.context, encrypt, AES_BLOCK_SIZE, counter, whole, job.to, job.from);
  if (whole < job.size)
    {
      job = (Job){ job.key, job.from + whole, job.to + whole, job.size - whole };
      memset (stream, 0, AES_BLOCK_SIZE);
      ctr_crypt (&job.key.context, encrypt, AES_BLOCK_SIZE, counter, AES_BLOCK_SIZE, stream,
                 stream);
      used = 0;
      use_stream (&job, stream, &used);
    }
  *field = used;
  return give (result, size);
}

#define MODE "([BII[BI)I"

/* One block is not worth inverting the key for, so Java decrypts that. */
static const PetriLeafMethod block_leaves[] = {
  { "implEncryptBlock", "([BI[BI)V", encrypt_block, TRUE, PETRI_TYPE_BYTE },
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

/* Leaf functions for SHA-1 and SHA-256, by the processor's instructions for them. Each takes
 * (digest, array, start), and works one block into the digest's state. */
#include "leaves.h"
#include <immintrin.h>
#include <sys/platform/x86.h>

#define DIGEST_CODE __attribute__ ((target ("sha,sse4.1")))

#define BLOCK_SIZE 64
#define QUARTERS 4    /* of a block; each holds four words */
#define SHA1_STEPS 20 /* of four rounds */
#define SHA256_STEPS 16

static const PetriField *sha1_state;
static const PetriField *sha256_state;
static const PetriField *sha256_constants;

gboolean
petri_sha1_leaves_prepare (PetriClass *klass)
{
  sha1_state = petri_class_find_field (klass, "state", "[I");
  return CPU_FEATURE_ACTIVE (SHA);
}

gboolean
petri_sha256_leaves_prepare (PetriClass *klass)
{
  sha256_state = petri_class_find_field (klass, "state", "[I");
  sha256_constants = petri_class_find_field (klass, "ROUND_CONSTS", "[I");
  return CPU_FEATURE_ACTIVE (SHA);
}

static gpointer
get_words (PetriThread *thread, PetriRef holder, const PetriField *field)
{
  return petri_array_get_elements (petri_heap_load (thread, holder, field->offset));
}

DIGEST_CODE static inline __m128i
reverse_words (__m128i words)
{
  return _mm_shuffle_epi32 (words, _MM_SHUFFLE (0, 1, 2, 3));
}

DIGEST_CODE static inline __m128i
swap_bytes_of_words (__m128i words)
{
  return _mm_shuffle_epi8 (words,
                           _mm_setr_epi8 (3, 2, 1, 0, 7, 6, 5, 4, 11, 10, 9, 8, 15, 14, 13, 12));
}

/* The instruction takes the round function as a literal. */
DIGEST_CODE static inline __m128i
run_sha1_step (__m128i abcd, __m128i input, guint step)
{
  switch (step / 5)
    {
    case 0:
      return _mm_sha1rnds4_epu32 (abcd, input, 0);
    case 1:
      return _mm_sha1rnds4_epu32 (abcd, input, 1);
    case 2:
      return _mm_sha1rnds4_epu32 (abcd, input, 2);
    default:
      return _mm_sha1rnds4_epu32 (abcd, input, 3);
    }
}

DIGEST_CODE
LEAF (compress_sha1)
{
  const __m128i_u *block = get_span (arguments[1].ref, arguments[2].i, BLOCK_SIZE, 1);
  gint32 *state = get_words (thread, arguments[0].ref, sha1_state);
  __m128i first_abcd = reverse_words (*(__m128i_u *) state);
  __m128i e = _mm_set_epi32 (state[4], 0, 0, 0);
  __m128i abcd = first_abcd;
  __m128i previous = abcd;
  __m128i w[SHA1_STEPS];

  if (block == NULL)
    return FALSE;

#pragma GCC unroll 20
  for (guint i = 0; i < SHA1_STEPS; i++)
    {
      w[i] = i < QUARTERS ? reverse_words (swap_bytes_of_words (block[i]))
                          : _mm_sha1msg2_epu32 (_mm_sha1msg1_epu32 (w[i - 4], w[i - 3]) ^ w[i - 2],
                                                w[i - 1]);

      __m128i input = i == 0 ? _mm_add_epi32 (e, w[i]) : _mm_sha1nexte_epu32 (previous, w[i]);
      previous = abcd;
      abcd = run_sha1_step (abcd, input, i);
    }

  *(__m128i_u *) state = reverse_words (_mm_add_epi32 (abcd, first_abcd));
  state[4] = _mm_extract_epi32 (_mm_sha1nexte_epu32 (previous, e), 3);
  return TRUE;
}

DIGEST_CODE
LEAF (compress_sha256)
{
  const __m128i_u *block = get_span (arguments[1].ref, arguments[2].i, BLOCK_SIZE, 1);
  const __m128i_u *constants =
      get_words (thread, *sha256_constants->owner->statics, sha256_constants);
  __m128i_u *state = get_words (thread, arguments[0].ref, sha256_state);

  /* The instructions want the eight words in this order, the first in the highest lane. */
  __m128i abef = reverse_words (_mm_unpacklo_epi64 (state[0], state[1]));
  __m128i cdgh = reverse_words (_mm_unpackhi_epi64 (state[0], state[1]));
  __m128i w[SHA256_STEPS];

  if (block == NULL)
    return FALSE;

#pragma GCC unroll 16
  for (guint i = 0; i < SHA256_STEPS; i++)
    {
      w[i] = i < QUARTERS
                 ? swap_bytes_of_words (block[i])
                 : _mm_sha256msg2_epu32 (_mm_add_epi32 (_mm_sha256msg1_epu32 (w[i - 4], w[i - 3]),
                                                        _mm_alignr_epi8 (w[i - 1], w[i - 2], 4)),
                                         w[i - 1]);

      __m128i input = _mm_add_epi32 (w[i], constants[i]);
      cdgh = _mm_sha256rnds2_epu32 (cdgh, abef, input);
      abef = _mm_sha256rnds2_epu32 (abef, cdgh, _mm_unpackhi_epi64 (input, input));
    }

  abef = reverse_words (abef);
  cdgh = reverse_words (cdgh);
  state[0] = _mm_add_epi32 (state[0], _mm_unpacklo_epi64 (abef, cdgh));
  state[1] = _mm_add_epi32 (state[1], _mm_unpackhi_epi64 (abef, cdgh));
  return TRUE;
}

const PetriLeafMethod petri_sha1_leaves[] = {
  { "implCompress0", "([BI)V", compress_sha1, TRUE, PETRI_TYPE_INT },
  { 0 },
};

const PetriLeafMethod petri_sha256_leaves[] = {
  { "implCompress0", "([BI)V", compress_sha256, TRUE, PETRI_TYPE_INT },
  { 0 },
};

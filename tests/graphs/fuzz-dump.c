/* libFuzzer's entry points for the HPROF reader and the views. See test_dump_fuzzing.py.
 */
#include "sample-dump.h"

size_t LLVMFuzzerMutate (guint8 *data, size_t size, size_t max_size) __attribute__ ((weak));

/* Now and then it starts afresh from a sound dump, so it needs no corpus. */
size_t
LLVMFuzzerCustomMutator (guint8 *data, size_t size, size_t max_size, unsigned seed)
{
  if (seed % 1000 != 0)
    return LLVMFuzzerMutate (data, size, max_size);

  g_autoptr (GRand) random = g_rand_new_with_seed (seed);
  g_autoptr (GByteArray) dump = petri_sample_dump_new (random, 5, g_rand_boolean (random) ? 4 : 8);
  size = MIN (dump->len, max_size);
  memcpy (data, dump->data, size);
  return size;
}

int
LLVMFuzzerTestOneInput (const guint8 *data, size_t size)
{
  petri_try_dump (data, size, NULL);
  return 0;
}

/* A libFuzzer target: the input as a GC log, and as runs.csv. */
#include "running/gc-log.h"
#include "running/results.h"

int LLVMFuzzerTestOneInput (const guint8 *data, gsize size);

int
LLVMFuzzerTestOneInput (const guint8 *data, gsize size)
{
  petri_gc_log_free (petri_gc_log_parse ((const char *) data, size));
  g_autoptr (PetriResults) results = petri_results_parse ((const char *) data, size, "", NULL);
  return 0;
}

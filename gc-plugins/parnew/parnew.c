/* ParNew: as serial, but several threads copy the young generation.
 *
 * Invariant: serial's, and each live young object is copied exactly once. The worker whose
 * compare-and-swap forwards its header owns the copy, and scans it. */
#include <petri/toolkit/generational.h>

static const PetriLogTerm log_terms[] = {
  PETRI_SERIAL_OLD_TERMS,
  { NULL },
};
static const PetriLogStyle log_style = { PETRI_DIALECT_SERIAL,
                                         log_terms,
                                         "ParNew",
                                         "Tenured",
                                         "par new generation",
                                         "tenured generation",
                                         .numbers_workers = TRUE };

static PetriCollector *
create (const PetriHost *host, GError **error)
{
  static const PetriGenerationalOptions options = {
    .title = "ParNew",
    .log_style = &log_style,
    .commits_on_demand = TRUE,
    .young_bean = "ParNew",
    .full_bean = "MarkSweepCompact",
    .pool_names = { "Par Eden Space", "Par Survivor Space", "Tenured Gen" },
    .has_parallel_young = TRUE,
  };

  return (PetriCollector *) petri_generational_new (sizeof (PetriGenerational), host, &options,
                                                    error);
}

PETRI_DEFINE_COLLECTOR (
    "parnew", create, NULL,
    "Copies the young generation on several threads, and compacts the old on one")

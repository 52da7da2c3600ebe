/* Serial: a copying young generation over a mark-compact old one, each collected by one thread.
 *
 * Invariant: a slot of an old object that refers to a young one lies on a dirty card. So a young
 * collection finds every live young object from the roots and the dirty cards alone.
 *
 * It is the collector in ../generational/ with nothing added: read generational.c there for the
 * policy, young.c for a young collection, and the toolkit's compactor.c for a full one. */
#include <petri/toolkit/generational.h>

static const PetriLogTerm log_terms[] = {
  PETRI_SERIAL_OLD_TERMS,
  { NULL },
};
static const PetriLogStyle log_style = {
  PETRI_DIALECT_SERIAL, log_terms, "DefNew", "Tenured", "def new generation", "tenured generation"
};

static PetriCollector *
create (const PetriHost *host, GError **error)
{
  static const PetriGenerationalOptions options = {
    .title = "Serial",
    .log_style = &log_style,
    .commits_on_demand = TRUE,
    .young_bean = "Copy",
    .full_bean = "MarkSweepCompact",
    .pool_names = { "Eden Space", "Survivor Space", "Tenured Gen" },
  };

  return (PetriCollector *) petri_generational_new (sizeof (PetriGenerational), host, &options,
                                                    error);
}

PETRI_DEFINE_COLLECTOR ("serial", create, NULL,
                        "Copies the young generation and compacts the old, on one thread")

/* A plan is a collector whose collections start in the thread that needs one. This part stops the
 * world, retries the allocation, and clears soft references before it gives up. */
#pragma once

#include <petri/toolkit/memory.h>
#include <petri/toolkit/report.h>

typedef struct
{
  PetriPause *pause;   /* starts as a full pause; the plan may rename it */
  gsize needed;        /* the allocation that failed, or 0 */
  gboolean whole_heap; /* a young collection will not do */
  gboolean clear_soft; /* the last resort */
  const char *refusal; /* set by the plan, to throw OutOfMemoryError with this message */
  PetriPause records[2];
  gboolean wants_cycle; /* see petri_plan_start_cycle () */
} PetriCollection;

#undef PetriPlan /* see <petri/loader-policy.h> */

/* A collector's own structure starts with this. */
typedef struct PetriPlan PetriPlan;
struct PetriPlan
{
  PetriCollector collector;
  const PetriHost *host;

  /* Collects, with the world stopped. Returns whether there is now room for what is needed. */
  gboolean (*collect) (PetriPlan *self, PetriCollection *collection);

  /* Allocates without collecting, or returns NULL. By default it asks the allocator. */
  gpointer (*try_allocate) (PetriPlan *self, PetriMutator *mutator, gsize size);

  guint32 cycle_edges; /* starts and ends of concurrent cycles, so odd during one */

  /* System.gc () calls the collector's start_cycle () and waits, unless the user says otherwise. */
  gboolean prefers_cycles;
};

/* Fills in allocate () and collect () of the collector, and starts its allocator on @source. */
gboolean petri_plan_init (PetriPlan *self, const PetriHost *host, PetriRangeSource *source,
                          GError **error);
void petri_plan_clear (PetriPlan *self);

/* A destroy () for a collector that owns nothing more than its own structure. */
void petri_plan_destroy (PetriCollector *collector);

/* A start_cycle () for a concurrent collector: a collection with .wants_cycle set. */
void petri_plan_start_cycle (PetriCollector *collector, PetriMutator *mutator, const char *cause);

/* A concurrent collector says here whether a cycle is running, for System.gc () to wait on. */
void petri_plan_set_in_cycle (PetriPlan *self, gboolean is_in_cycle);

/* Ends the record of the present pause, and goes on in a full one. */
void petri_plan_continue_as_full (PetriPlan *self, PetriCollection *collection);

/* Defines the entry point of the collector plugin @plugin_name. @plugin_settings may be NULL. */
#define PETRI_DEFINE_COLLECTOR(plugin_name, create, plugin_settings, plugin_summary)  \
  const PetriPlugin *petri_plugin_describe (void)                                     \
  {                                                                                   \
    static const PetriCollectorInterface interface = { create };                      \
    static const PetriPlugin plugin = { .interface_version = PETRI_INTERFACE_VERSION, \
                                        .kind = PETRI_PLUGIN_COLLECTOR,               \
                                        .name = (plugin_name),                        \
                                        .summary = (plugin_summary),                  \
                                        .settings = (plugin_settings),                \
                                        .interface = &interface };                    \
    return &plugin;                                                                   \
  }

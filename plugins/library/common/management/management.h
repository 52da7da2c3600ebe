/* The VM's side of java.lang.management. */
#pragma once

#include "reflection/reflection.h"
#include <petri/events.h>
#include <petri/metadata.h>

#define PETRI_MAX_POOLS (PETRI_MAX_SPACES + 1)
#define PETRI_NO_LIMIT G_MAXUINT64

/* The collector's spaces, and then the metaspace. */
typedef struct
{
  guint count;
  PetriSpaceUsage pools[PETRI_MAX_POOLS];
} PetriPools;

/* One pause or cycle, as a collector's bean reports it. */
typedef struct
{
  PetriPauseKind bean; /* an index into PetriCollector.bean_names */
  gint64 number;       /* among that bean's, from 1 */
  gint64 start_time;
  gint64 end_time;
  const char *action;
  char cause[64];
  PetriPools before;
  PetriPools after;
} PetriCollection;

void petri_pools_start (void);
PetriPools petri_pools_measure (void);

/* Whether the collector with this bean collects the pool. */
gboolean petri_bean_collects (PetriPauseKind bean, const PetriPools *pools, guint pool);

/* The beans are made by the library's first look at any of them. No safepoint. */
guint petri_pool_from_bean (PetriRef bean);
PetriPauseKind petri_collector_from_bean (PetriRef bean);
PetriRef petri_collector_get_bean (PetriPauseKind bean);

PetriRef petri_memory_usage_new (PetriThread *thread, const PetriPools *pools, guint pool);
PetriRef petri_gc_info_new (PetriThread *thread, PetriRef builder,
                            const PetriCollection *collection);

/* Lets the notification thread know of a pause. It neither waits nor allocates in the heap. */
void petri_notifications_post (const PetriCollection *collection);

/* The interface of the observer plugin @name, or NULL. */
gconstpointer petri_management_load_observer (const char *name, GError **error);

/* Turn the unified log's lines on or off, as -verbose:gc and -verbose:class do. */
void petri_management_log_collections (PetriThread *thread, gboolean is_on);
void petri_management_log_classes (PetriThread *thread, gboolean is_on);

/* Makes a bean's native method return the number @value. */
#define PETRI_NUMBER_NATIVE(name, value) \
  PETRI_NATIVE (name)                    \
  {                                      \
    return PETRI_LONG (value);           \
  }

static inline gint64
petri_to_milliseconds (gint64 nanoseconds)
{
  return nanoseconds / 1000000;
}

/* The heap checker. Link with the helper "heap-check". */
#pragma once

#include <petri/collector.h>

#define PETRI_HEAP_CHECK_ERROR (g_quark_from_static_string ("petri-heap-check-error"))

/* Refuses a barrier statement that makes no sense. The error names the barrier and its member. */
gboolean petri_barriers_check (const PetriCollector *collector, GError **error);

/* With the world stopped, checks everything that the roots reach. The error names the
 * object, the slot and the likely cause. @get_class_name may be NULL. */
gboolean petri_heap_check (const PetriHost *host, PetriCollector *collector,
                           const char *(*get_class_name) (PetriClassId id), GError **error);

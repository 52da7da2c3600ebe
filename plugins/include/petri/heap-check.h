/* The heap checker. Link with the helper "heap-check". */
#pragma once

#include <petri/collector.h>

/* With the world stopped, checks everything that the roots reach. The error names the
 * object, the slot and the likely cause. @get_class_name may be NULL. */
gboolean petri_heap_check (const PetriHost *host, PetriCollector *collector,
                           const char *(*get_class_name) (PetriClassId id), GError **error);

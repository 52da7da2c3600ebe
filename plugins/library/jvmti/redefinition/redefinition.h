/* Changing classes: as they are loaded, and afterwards. <petri/versions.h> describes the result. */
#pragma once

#include "../tool-interface.h"

/* The library_data of a PetriDefinition that redefines a class. */
typedef struct
{
  PetriMirrorFields fields;
  gboolean is_retransformation;
} PetriRedefinition;

/* Whether @version differs from @klass only as redefinition allows; if not, how. No safepoint. */
jvmtiError petri_version_check_shape (PetriClass *klass, PetriClass *version);

/* Whether the two do the same with the same instructions, whatever their constants' numbers. No
 * safepoint. */
gboolean petri_methods_are_equivalent (PetriMethod *first, PetriMethod *second);

/* Whether the two entries, of any constant pools, say the same. No safepoint. */
gboolean petri_constants_are_equal (PetriClass *first_pool, guint first, PetriClass *second_pool,
                                    guint second);

/* Stops the world, and makes each of @versions the newest of its class. */
void petri_versions_install (PetriThread *thread, const GPtrArray *versions);

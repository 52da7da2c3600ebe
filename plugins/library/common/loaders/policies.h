/* Configured loaders at work: the C half of the class PolicyLoader. */
#pragma once

#include <petri/thread.h>

#define PETRI_POLICIES_JAR "lib/petri/loaders.jar"

gboolean petri_policies_start (GError **error);

/* Makes the loaders, and sets the system and context loaders. */
gboolean petri_policies_install (PetriThread *thread);

/* Last of all, so that agents are not taken for the main class. */
gboolean petri_policies_prepare_launch (PetriThread *thread);

/* What becomes of compiled code when methods are redefined. */
#pragma once

#include <glib.h>

/* As PetriMethodMarks.redefined (). */
void petri_code_methods_redefined (GHashTable *replaced);

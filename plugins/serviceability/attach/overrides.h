/* Settings that a command gives, which then stand in for those that the VM started with. */
#pragma once

#include <petri/config.h>

/* Checks @assignments, each KEY=VALUE or @section.KEY=VALUE, and @file as SECTION.file. */
PetriConfig *petri_overrides_new (const char *section, const char *file,
                                  const char *const *assignments, GError **error);

/* With the world stopped: makes petri_settings answer for @section from @overrides, wherever they
 * have an entry. It takes them over, in place of the section's former ones. They may be NULL. */
void petri_overrides_apply (const char *section, PetriConfig *overrides);

/* The loaders that [loader NAME] sections describe. */
#pragma once

#include <petri/loader-policy.h>

typedef struct
{
  const char *name;
  const char *parent;
  const char *const *path;
  const PetriLoaderPolicy *policy;
  gpointer state; /* the policy's */
} PetriConfiguredLoader;

/* Checks the sections and program.loader, and opens the policies. Returns the loaders, each after
 * its parent. An error starts with the place of the setting at fault. */
GArray *petri_configured_loaders_read (GError **error);

/* The loader's place in @loaders, or -1. */
gint petri_configured_loaders_find (const GArray *loaders, const char *name);

/* Finds and opens plugins, and lets them publish tables for one another. */
#pragma once

#include <petri/plugin.h>

/* Opens NAME.so, once, from vm.plugin-path or the installation, and checks its version and kind.
 * A library plugin's symbols become global. The error is one line with the cause and the remedy. */
const PetriPlugin *petri_registry_load (PetriPluginKind kind, const char *name, GError **error);

/* Offers @table to other plugins under @name. */
void petri_registry_publish (const char *name, guint32 version, gconstpointer table);

/* The table published under @name with at least this version, or NULL. */
gconstpointer petri_registry_find_published (const char *name, guint32 version);

/* The folder that holds bin/, lib/ and jdk/: build/ in a checkout. */
const char *petri_registry_get_installation (void);

/* Core reads no config and searches no folder. Whoever does fills this in, and petri_settings. */
typedef struct
{
  const PetriPlugin *(*load) (PetriPluginKind kind, const char *name, GError **error);

  /* The observers that the settings ask for, ended by NULL. */
  const PetriPlugin *const *(*list_observers) (void);
} PetriPluginSource;

extern PetriPluginSource petri_plugin_source;

/* Finds and opens plugins, and lets them publish tables for one another. */
#pragma once

#include <petri/plugin.h>

/* Opens NAME.so, once, from vm.plugin-path or the installation, and checks its version and kind.
 * A library plugin's symbols become global. The error is one line with the cause and the remedy. */
const PetriPlugin *petri_registry_load (PetriPluginKind kind, const char *name, GError **error);

/* The file NAME.so in the folders of @search_path or else the installation, or NULL. */
char *petri_registry_find_file (const char *const *search_path, const char *name);

/* The names of the plugins in those folders, sorted. */
char **petri_registry_list (const char *const *search_path);

/* Opens a plugin of any kind by its file, once, checks its version and declares its settings. */
const PetriPlugin *petri_registry_open_file (const char *path, GError **error);

/* The same by name, for a plugin whose kind is named @kind; NULL allows any. */
const PetriPlugin *petri_registry_open (const char *const *search_path, const char *kind,
                                        const char *name, GError **error);

/* "collector", "allocator" and so on; NULL past the last kind. */
const char *petri_plugin_kind_get_name (PetriPluginKind kind);

/* The observers that have a setting set, ended by NULL. */
const PetriPlugin *const *petri_registry_get_wanted_observers (void);

/* Offers @table to other plugins under @name. */
void petri_registry_publish (const char *name, guint32 version, gconstpointer table);

/* The table published under @name with at least this version, or NULL. */
gconstpointer petri_registry_find_published (const char *name, guint32 version);

/* The folder that holds bin/, lib/ and jdk/: build/ in a checkout. */
const char *petri_registry_get_installation (void);

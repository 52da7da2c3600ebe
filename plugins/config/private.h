/* What the files of this folder share. */
#pragma once

#include <petri/config.h>

/* Guards declarations, open plugins and cached values: plugins are opened by any thread. */
extern GRecMutex petri_settings_lock;

extern const PetriSetting petri_common_settings[];

/* A table whose keys are names, in any letter case. */
GHashTable *petri_name_table_new (GDestroyNotify free_key, GDestroyNotify free_value);

/* The declaration of @name among those made so far, or NULL. */
const PetriSetting *petri_settings_find_declared (const char *name);

/* As petri_text_suggest (), among the declared names. */
char *petri_settings_suggest (const char *name);

PetriConfig *petri_config_get_active (void);

/* For PetriPluginSource. */
const PetriPlugin *petri_config_load_plugin (PetriPluginKind kind, const char *name,
                                             GError **error);
const PetriPlugin *const *petri_config_list_observers (void);

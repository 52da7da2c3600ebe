/* The options that the class library is started with. */
#pragma once

#include <glib.h>

gboolean petri_options_parse (const char *const *options, GError **error);

/* A system property as the VM hands it to the library, or NULL. */
const char *petri_options_get_property (const char *name);

/* Before the library boots: sets a property, or adds a jar or folder to the boot class path. */
void petri_options_set_property (const char *name, const char *value);
void petri_options_set_default (const char *name, const char *value);
void petri_options_append_boot_path (const char *path);

/* RuntimeMXBean.getInputArguments (), ended by NULL. */
const char *const *petri_options_get_vm_arguments (void);

/* Two search paths as one, to be freed. Either may be NULL. */
char *petri_options_join_paths (const char *first, const char *second);

/* Every property: keys and values in turn, ended by NULL. Free the array with g_free (). */
const char **petri_options_list_properties (void);

/* -Xrs: the signals that end a program are left alone. */
gboolean petri_options_reduces_signal_use (void);
gboolean petri_options_wants_jmx_agent (void);

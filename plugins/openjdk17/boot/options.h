/* The options that the class library is started with. */
#pragma once

#include <glib.h>

gboolean petri_options_parse (const char *const *options, GError **error);

/* A system property as the VM hands it to the library, or NULL. */
const char *petri_options_get_property (const char *name);

/* Before the library boots: sets a property, or adds a jar or folder to the boot class path. */
void petri_options_set_property (const char *name, const char *value);
void petri_options_append_boot_path (const char *path);

/* RuntimeMXBean.getInputArguments (), ended by NULL. */
const char *const *petri_options_get_vm_arguments (void);

/* The files in /tmp/hsperfdata_USER/. Anyone may have made a folder or a link by that name, so a
 * folder is opened once, checked, and from then on known only by its descriptor. */
#pragma once

#include <glib.h>

/* Clears away the files of VMs that were killed, and moves the table into this process's file. */
gboolean petri_files_create_own (void);
void petri_files_remove_own (void);

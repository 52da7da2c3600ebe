/* The limits that Linux's control groups put on this process: in a container, under Slurm or under
 * systemd. */
#pragma once

#include <glib.h>

/* Each reads proc/ and sys/ in the folder @root, and returns G_MAXUINT64 where there is no limit.
 */
guint64 petri_cgroups_get_memory (const char *root);

/* The quota of processor time, in processors, rounded up. */
guint64 petri_cgroups_get_processors (const char *root);

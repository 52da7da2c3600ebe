/* Tells a process that hangs from one that is only slow. Link with the helpers "hang-watch" and
 * "native-stack". */
#pragma once

#include <glib.h>

/* Calls @report, on a thread of its own, once *@progress has stood still for @limit nanoseconds;
 * then prints every thread's native stack to @descriptor, and exits with status 1. Time that the
 * process spends waiting for a processor does not count. */
void petri_hang_watch_start (const guint *progress, gint64 limit,
                             void (*report) (const char *cause), int descriptor);

/* Writes the live heap as HPROF. */
#pragma once

#include <glib.h>

/* With the world stopped and the heap walkable. Returns the bytes written, or -1 with errno set. */
gint64 petri_hprof_write (int descriptor);

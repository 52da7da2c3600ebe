/* Compressed heap dumps. */
#pragma once

#include <glib.h>

/* Writes @source, compressed, to the new and private file @target. @level is gzip's, 1 to 9. */
gboolean petri_gzip_file (const char *source, const char *target, guint level, GError **error);

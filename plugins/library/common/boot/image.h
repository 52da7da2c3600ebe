/* The JDK's run-time image, lib/modules. */
#pragma once

#include <glib.h>

gboolean petri_image_open (GError **error);

/* The bytes of @module's file @name ("java/lang/Object.class"), which last; NULL if it has none. */
const guint8 *petri_image_find (const char *module, const char *name, gsize *length);

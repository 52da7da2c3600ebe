/* Small HPROF files for tests. */
#pragma once

#include <glib.h>

/* A dump of the class Sample, a thread, a string and @count instances of Sample. Their two fields
 * and the class's one static point at random. */
GByteArray *petri_sample_dump_new (GRand *random, guint count, guint id_size);

/* Reads the bytes as a dump and, if they are accepted, draws every view. Returns whether they were.
 */
gboolean petri_try_dump (const guint8 *bytes, gsize length, GError **error);

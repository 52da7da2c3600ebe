/* What `petri pack` says about the files that it takes and leaves. */
#pragma once

#include <glib.h>

/* Prints the set @names to standard error, with files of one kind on one line. */
void petri_listing_print (const char *title, GHashTable *names, guint most_lines);

/* The log that petri asks HotSpot for, and how it is read. */
#pragma once

#include "gc-log.h"

/* These go after the program's own options, which then cannot change the log. */
void petri_hotspot_log_add_options (GStrvBuilder *command, const char *file, gboolean is_before_9,
                                    gboolean uses_zgc);

/* Fills an empty @log. */
void petri_hotspot_log_read (PetriGcLog *log, const char *text, gsize length);

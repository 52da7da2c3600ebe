/* Tells logs and observers what a collector did, and why. */
#pragma once

#include <petri/collector.h>

/* Reports that the phase @name, begun at *@start, is over, and moves *@start to now. */
void petri_report_phase (const PetriHost *host, const char *name, gint64 *start);

/* Reports that @name was decided about @bytes, and why. */
void petri_report_decision (const PetriHost *host, const char *name, guint64 bytes,
                            const char *reason_format, ...) G_GNUC_PRINTF (4, 5);

/* The names and values that only experiments have. */
#pragma once

#include <petri/config.h>

#define PETRI_MAX_RUNS 100000

/* What follows "SECTION." in @name, or NULL. */
const char *petri_name_after (const char *name, const char *section);

/* The setting that an entry is about: @name without "vary." or "setup.NAME.". */
const char *petri_name_get_subject (const char *name);

/* The COLUMN in a setting named workload.NAME.metric.COLUMN, or NULL for any other setting. */
const char *petri_name_get_metric (const char *name);

/* What follows the section: the last part of @name, or metric.COLUMN. */
const char *petri_name_get_key (const char *name);

/* The values in a line of [vary], still quoted, with ranges such as 1..5 written out. */
char **petri_axis_split (const char *text);

/* Whether @text is like "1024m" or "60s", which tables show as typed, not as 1g or 1min. */
gboolean petri_is_plain_quantity (const char *text);

/* Reads a multiple such as "1.5x"; 0 for any other text. */
double petri_parse_multiple (const char *text);

/* Reads a percentage such as "2%", as a share of up to 1; 0 for any other text. */
double petri_parse_percentage (const char *text);

/* The entries of @config in the order in which they were given. */
GPtrArray *petri_config_sort_entries (const PetriConfig *config);

/* Whether experiment.baseline, as @text, means this value of this axis. */
gboolean petri_baseline_matches (const char *text, const char *axis, const char *label);

/* Whether the setting @name is one that gives the size of the whole heap. */
gboolean petri_name_is_heap_size (const char *name);

/* The counters in memory, laid out as version 2 of HotSpot's hsperfdata. */
#pragma once

#include <petri/counters.h>

#define PETRI_TABLE_SIZE (32 << 10)

void petri_table_start (void);

/* As in PetriCounters. */
gpointer petri_table_add (PetriPerfCounter counter, gsize length);
void petri_table_add_text (const char *name, const char *text);

/* Moves the table into the empty @file. The counters keep their addresses. */
gboolean petri_table_move_to (int file);

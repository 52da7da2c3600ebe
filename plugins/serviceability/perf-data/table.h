/* The counters in memory, laid out as version 2 of HotSpot's hsperfdata. */
#pragma once

#include <petri/perf-data.h>

#define PETRI_TABLE_SIZE (16 << 10)

void petri_table_start (void);

/* Moves the table into the empty @file. The counters keep their addresses. */
gboolean petri_table_move_to (int file);

/* The counters of the heap, the classes and the compiler, under HotSpot's names. */
#pragma once

/* Adds them to the table, and starts listening to pauses. */
void petri_figures_start (void);

/* Stores their present values. One thread at a time calls it. */
void petri_figures_sample (void);

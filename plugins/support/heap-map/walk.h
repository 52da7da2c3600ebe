#pragma once

#include <petri/heap.h>

/* The collector's walk (), after retiring the allocator if it holds anything. */
void petri_heap_walk (PetriObjectFunc func, gpointer data);

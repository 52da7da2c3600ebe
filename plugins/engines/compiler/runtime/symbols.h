/* Tells gdb and perf what is in the code cache. */
#pragma once

#include "target/target.h"

/* Before any code is made. With @has_perf_map, each name also goes to /tmp/perf-PID.map. */
void petri_symbols_start (gboolean has_perf_map);

/* For code that @assembler has just been copied to. */
void petri_symbols_add (gconstpointer start, gsize size, const char *name,
                        const PetriAssembler *assembler);
void petri_symbols_remove (gconstpointer start);

/* "java.util.HashMap::get", to be freed. */
char *petri_method_dup_symbol (const PetriMethod *method);

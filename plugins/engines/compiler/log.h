/* What the compiler tells those who study it. */
#pragma once

#include "runtime/code.h"

void petri_log_start (void);

/* Whether "java.util.HashMap::get" matches one of @patterns, in which * and ? are wild. */
gboolean petri_method_matches (const PetriMethod *method, const char *const *patterns);

typedef struct
{
  gint64 start_time; /* the thread's processor time */
  GArray *notes;     /* for PetriBackendOptions */
} PetriCompilationLog;

PetriCompilationLog petri_log_begin (const PetriMethod *method);

/* Numbers @code, which is NULL after a failure. @graph is NULL if its classes may be gone. */
void petri_log_end (PetriCompilationLog *self, const PetriGraph *graph, PetriCompiledCode *code);

void petri_log_trap (const PetriCompiledCode *code, PetriTrap trap);
void petri_log_retirement (const PetriCompiledCode *code, const char *why);
void petri_log_totals (void);

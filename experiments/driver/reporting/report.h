/* The report of a results folder. It runs nothing that it finds there. */
#pragma once

#include "running/experiment.h"

typedef enum
{
  PETRI_PRINT_NOTHING,
  PETRI_PRINT_TABLE,
  PETRI_PRINT_JSON,
} PetriPrinting;

/* Prints the main tables and the findings, and writes figures/ and report.html. */
gboolean petri_report (const char *folder, PetriPrinting printing, GError **error);

/* Prints one of petri_table_names, and writes nothing. */
gboolean petri_report_table (const char *folder, const char *name, gboolean as_json,
                             GError **error);

/* Checks, before anything runs, the settings that only the report uses. */
gboolean petri_experiment_check_report (const PetriExperiment *experiment, GError **error);

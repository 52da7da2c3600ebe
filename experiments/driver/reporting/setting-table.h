/* Settings as rows of a table. */
#pragma once

#include "table.h"

#include <petri/config.h>

/* @is_markdown puts names and values in backticks. */
PetriTable *petri_setting_table_new (void);
void petri_setting_table_add (PetriTable *table, const PetriSetting *setting, gboolean is_markdown);

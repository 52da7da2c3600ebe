/* petri report: the table, the figures and report.html of a results folder. */
#include "reporting/report.h"

#include "command.h"

int
petri_command_report (int argc, char **argv)
{
  GError *error = NULL;
  gboolean wants_json = FALSE;
  g_autofree char *table = NULL;
  const GOptionEntry entries[] = {
    { "table", 0, 0, G_OPTION_ARG_STRING, &table,
      "Only print one: means, geometric-means, ratios, bounds, pauses or min-heaps", "NAME" },
    { "json", 0, 0, G_OPTION_ARG_NONE, &wants_json, "Print the table as JSON" },
    { NULL },
  };

  petri_command_parse (&argc, &argv, entries, 1, 1);
  if (table != NULL)
    petri_report_table (argv[1], table, wants_json, &error);
  else
    petri_report (argv[1], wants_json ? PETRI_PRINT_JSON : PETRI_PRINT_TABLE, &error);
  return petri_command_finish (error);
}

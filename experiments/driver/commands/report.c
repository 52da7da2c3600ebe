/* petri report: the table, the figures and report.html of a results folder. */
#include "reporting/report.h"

#include "command.h"

int
petri_command_report (int argc, char **argv)
{
  GError *error = NULL;
  gboolean wants_json = FALSE;
  const GOptionEntry entries[] = {
    { "json", 0, 0, G_OPTION_ARG_NONE, &wants_json, "Print the table as JSON" },
    { NULL },
  };

  petri_command_parse (&argc, &argv, entries, 1, 1);
  petri_report (argv[1], wants_json ? PETRI_PRINT_JSON : PETRI_PRINT_TABLE, &error);
  return petri_command_finish (error);
}

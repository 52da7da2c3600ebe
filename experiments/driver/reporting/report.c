/* Draws the figures and writes report.html. */
#include "report.h"

#include "figures.h"
#include "files.h"
#include "running/lock.h"
#include "running/process.h"

#include <stdio.h>

static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src "
    "'unsafe-inline'\">\n"
    "<style>\n"
    "body { font: 15px/1.5 sans-serif; color: #222; max-width: 78em; margin: 2em auto; padding: 0 "
    "1em }\n"
    "h2 { margin: 1.8em 0 0 }\n"
    ".table, pre { overflow-x: auto }\n"
    "table { border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums }\n"
    "th, td { padding: .25em .7em; text-align: left; white-space: nowrap; border-bottom: 1px solid "
    "#ddd }\n"
    ".number { text-align: right }\n"
    ".note { color: #555; margin: .4em 0 }\n"
    "svg { width: 100%; max-width: 66em; height: auto }\n"
    "</style>\n";

gboolean
petri_experiment_check_report (const PetriExperiment *experiment, GError **error)
{
  const PetriConfigEntry *baseline = petri_config_find (experiment->config, "experiment.baseline");
  g_autoptr (GArray) figures = g_array_new (FALSE, FALSE, sizeof (int));
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();

  if (!petri_figures_parse (experiment->config, figures, error))
    return FALSE;
  if (baseline == NULL || petri_experiment_has_baseline (experiment, baseline->text))
    return TRUE;
  for (guint i = 0; i < experiment->axes->len; i++)
    {
      const PetriAxis *axis = experiment->axes->pdata[i];
      /* The command line may have narrowed the baseline away. */
      if (g_str_equal (axis->entry->origin, PETRI_COMMAND_LINE)
          && !g_str_equal (baseline->origin, PETRI_COMMAND_LINE))
        return TRUE;
      g_strv_builder_addv (builder, (const char **) axis->labels);
    }
  g_auto (GStrv) labels = g_strv_builder_end (builder);
  g_autofree char *hint = petri_text_suggest (baseline->text, (const char *const *) labels);
  return petri_config_fail (error, baseline->origin, "the baseline %s is not a value in [vary]%s",
                            baseline->text, hint);
}

static gboolean
run_gnuplot (GPtrArray *plots, const char *folder, GError **error)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();

  if (plots->len == 0)
    return TRUE;
  g_strv_builder_add_many (builder, "gnuplot", "--default-settings", NULL);
  for (guint i = 0; i < plots->len; i++)
    {
      g_autofree char *script = g_strconcat (((PetriPlot *) plots->pdata[i])->name, ".gp", NULL);
      if (!petri_plot_write (plots->pdata[i], folder, error))
        return FALSE;
      g_strv_builder_add (builder, script);
    }

  g_auto (GStrv) command = g_strv_builder_end (builder);
  g_autofree char *output = petri_process_ask ((const char *const *) command, folder, error);
  return output != NULL;
}

static gboolean
move_files (const char *from, const char *to, GError **error)
{
  g_autoptr (GPtrArray) names = petri_folder_list (from, 1, FALSE);

  for (guint i = 0; i < names->len; i++)
    {
      g_autofree char *source = g_build_filename (from, names->pdata[i], NULL);
      g_autofree char *target = g_build_filename (to, names->pdata[i], NULL);
      if (rename (source, target) != 0)
        return petri_fail_with_errno (error, "write", target);
    }
  return TRUE;
}

/* gnuplot works in an empty folder, so it meets only the files that were just written. What else
 * figures/ holds may be the user's, and stays. */
static char *
draw (const PetriSummary *summary, GPtrArray *plots, GError **error)
{
  g_autofree char *path = g_build_filename (summary->folder, "figures", NULL);

  if (g_file_test (path, G_FILE_TEST_IS_SYMLINK))
    petri_folder_remove (path);

  g_autofree char *folder = petri_folder_ensure (summary->folder, "figures", error);
  g_autofree char *scratch = folder != NULL ? petri_folder_renew (folder, ".partial", error) : NULL;
  if (scratch == NULL)
    return NULL;

  gboolean is_drawn = run_gnuplot (plots, scratch, error) && move_files (scratch, folder, error);
  petri_folder_remove (scratch);
  return is_drawn ? g_steal_pointer (&folder) : NULL;
}

static void
append_figure (GString *html, const PetriPlot *plot, const char *folder)
{
  g_autofree char *path = g_strconcat (folder, "/", plot->name, ".svg", NULL);
  g_autofree char *image = NULL;

  petri_html_append (
      html, "<h2>%s</h2>\n<p class=\"note\">%s%s Files: figures/%s.svg, .pdf, .gp and .dat.</p>\n",
      plot->title, plot->caption,
      plot->is_cut ? " Only the first combinations fit; the table has them all." : "", plot->name);
  const char *start =
      g_file_get_contents (path, &image, NULL, NULL) ? strstr (image, "<svg") : NULL;
  g_string_append (html, start != NULL ? start : "");
}

static void
append_lock (GString *html, const char *folder)
{
  g_autofree char *path = g_build_filename (folder, PETRI_LOCK_FILE, NULL);
  g_autoptr (GBytes) lock =
      g_file_test (path, G_FILE_TEST_IS_SYMLINK) ? NULL : petri_file_map (path, NULL);
  if (lock == NULL)
    return;
  g_autofree char *text =
      g_utf8_make_valid (g_bytes_get_data (lock, NULL), (gssize) g_bytes_get_size (lock));
  petri_html_append (html,
                     "<h2>Settings, inputs and "
                     "hardware</h2>\n<details><summary>lock.ini</summary><pre>%s</pre></details>\n",
                     text);
}

static gboolean
write_page (const PetriSummary *summary, const PetriTable *table, const char *explanation,
            GError **error)
{
  g_autoptr (GPtrArray) plots = petri_figures_plan (summary);
  g_autofree char *figures = draw (summary, plots, error);
  g_autofree char *title = petri_text_make_printable (strrchr (summary->folder, '/') + 1);
  g_autoptr (GString) html = g_string_new (head);
  if (figures == NULL)
    return FALSE;

  petri_html_append (html, "<title>%s</title>\n</head>\n<body>\n<h1>%s</h1>\n", title, title);
  petri_table_append_html (table, html);
  petri_html_append (html, "<p class=\"note\">%s</p>\n", explanation);
  for (guint i = 0; i < plots->len; i++)
    append_figure (html, plots->pdata[i], figures);
  append_lock (html, summary->folder);
  g_string_append (html, "</body>\n</html>\n");
  return petri_file_write (summary->folder, "report.html", html->str, error);
}

gboolean
petri_report (const char *folder, PetriPrinting printing, GError **error)
{
  g_autoptr (PetriSummary) summary = petri_summary_read (folder, error);
  if (summary == NULL)
    return FALSE;

  g_autoptr (PetriTable) table = petri_summary_tabulate (summary);
  g_autofree char *explanation = petri_summary_explain (summary);
  if (printing == PETRI_PRINT_JSON)
    petri_summary_print_json (summary);
  else if (printing == PETRI_PRINT_TABLE)
    {
      petri_table_print (table, FALSE);
      printf ("\n%s\n", explanation);
    }
  fflush (stdout);

  if (!write_page (summary, table, explanation, error))
    return FALSE;
  fprintf (stderr, "The report is %s/report.html\n", folder);
  return TRUE;
}

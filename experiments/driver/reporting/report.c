/* Prints the tables, draws the figures and writes report.html. */
#include "report.h"

#include "figures.h"
#include "files.h"
#include "findings.h"
#include "gnuplot.h"
#include "pooled-pauses.h"
#include "running/lock.h"
#include "running/process.h"
#include "summary-table.h"

#include <stdio.h>

static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src "
    "'unsafe-inline'\">\n"
    "<style>\n"
    "body { font: 15px/1.5 sans-serif; color: #222; max-width: 84em; margin: 2em auto; padding: 0 "
    "1em }\n"
    "h2 { margin: 1.8em 0 0 }\n"
    ".table, pre { overflow-x: auto }\n"
    "table { border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums }\n"
    "th, td { padding: .25em .7em; text-align: left; white-space: nowrap; border-bottom: 1px solid "
    "#ddd }\n"
    ".number { text-align: right }\n"
    ".note { color: #555; margin: .4em 0 }\n"
    "svg { max-width: 100%; height: auto; zoom: 1.1; vertical-align: top }\n"
    "summary { cursor: pointer }\n"
    "</style>\n";

/* A longer table starts folded, so that the figures are not far down. */
#define MOST_OPEN_GROUPS 24

typedef struct
{
  const PetriSummary *summary;
  const PetriLayout *layout;
  const GPtrArray *pauses;
  const GPtrArray *findings;
} Report;

static int
find_named_axis (const PetriExperiment *experiment, const char *text, const gboolean *is_taken)
{
  for (guint i = 0; i < experiment->axes->len; i++)
    {
      const PetriAxis *axis = experiment->axes->pdata[i];
      for (char **label = axis->labels; *label != NULL && !is_taken[i]; label++)
        if (petri_baseline_matches (text, axis->name, *label))
          return (int) i;
    }
  return -1;
}

/* Each part of a baseline names a value of an axis of its own. */
static gboolean
has_baseline (const PetriExperiment *experiment, const char *text)
{
  g_auto (GStrv) parts = petri_baseline_split (text);
  g_autofree gboolean *is_taken = g_new0 (gboolean, experiment->axes->len);

  for (char **part = parts; *part != NULL; part++)
    {
      int axis = find_named_axis (experiment, *part, is_taken);
      if (axis < 0)
        return petri_experiment_has_baseline (experiment, text);
      is_taken[axis] = TRUE;
    }
  return *parts != NULL;
}

gboolean
petri_experiment_check_report (const PetriExperiment *experiment, GError **error)
{
  const PetriConfigEntry *baseline = petri_config_find (experiment->config, "experiment.baseline");
  g_autoptr (GArray) figures = g_array_new (FALSE, FALSE, sizeof (int));
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();

  if (!petri_figures_parse (experiment->config, figures, error))
    return FALSE;
  if (baseline == NULL || has_baseline (experiment, baseline->text))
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

  if (!plot->is_summary)
    petri_html_append (
        html, "<h2>%s</h2>\n<p class=\"note\">%s Files: figures/%s.svg, .pdf, .gp and .dat.</p>\n",
        plot->title, plot->caption, plot->name);
  const char *start =
      g_file_get_contents (path, &image, NULL, NULL) ? strstr (image, "<svg") : NULL;
  g_string_append (html, start != NULL ? start : "");
}

/* Writes the table as LaTeX too. */
static gboolean
append_table (GString *html, const Report *self, PetriTableKind kind, const char *folder,
              GError **error)
{
  g_autoptr (PetriTable) table = petri_summary_tabulate (self->layout, self->pauses, kind, TRUE);
  if (petri_table_is_empty (table))
    return TRUE;

  g_autofree char *explanation = petri_summary_explain (self->summary, kind);
  g_autofree char *latex = petri_table_format_latex (table);
  g_autofree char *name = g_strconcat (petri_table_names[kind], ".tex", NULL);
  gboolean is_open =
      kind == PETRI_TABLE_GEOMETRIC_MEANS
      || (kind == PETRI_TABLE_MEANS && self->summary->groups->len <= MOST_OPEN_GROUPS);

  petri_html_append (html, "<details%s><summary>%s</summary>\n", is_open ? " open" : "",
                     petri_table_titles[kind]);
  petri_table_append_html (table, html);
  petri_html_append (html, "<p class=\"note\">%s As LaTeX: figures/%s.</p></details>\n",
                     explanation, name);
  return petri_file_write (folder, name, latex, error);
}

static const char *
introduce_findings (const PetriSummary *summary)
{
  return summary->workload_count > 1 ? "Found, in geometric means over the workloads:" : "Found:";
}

static void
append_findings (GString *html, const Report *self)
{
  if (self->findings->len == 0)
    return;
  petri_html_append (html, "<p>%s</p>\n<ul>\n", introduce_findings (self->summary));
  for (guint i = 0; i < self->findings->len; i++)
    petri_html_append (html, "<li>%s</li>\n", (char *) self->findings->pdata[i]);
  g_string_append (html, "</ul>\n");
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

static GPtrArray *
plan_figures (const Report *self)
{
  GPtrArray *plots = g_ptr_array_new_with_free_func ((GDestroyNotify) petri_plot_free);

  petri_plot_times (self->layout, plots);
  petri_plot_curves (self->layout, self->pauses, plots);
  petri_plot_time_lines (self->layout, plots);
  petri_plot_counts (self->layout, plots);
  petri_plot_further_figures (self->layout, plots);
  return plots;
}

static gboolean
write_page (const Report *self, GError **error)
{
  const PetriSummary *summary = self->summary;
  g_autoptr (GPtrArray) plots = plan_figures (self);
  g_autofree char *figures = draw (summary, plots, error);
  g_autofree char *title = petri_text_make_printable (strrchr (summary->folder, '/') + 1);
  g_autoptr (GString) html = g_string_new (head);
  if (figures == NULL)
    return FALSE;

  petri_html_append (html, "<title>%s</title>\n</head>\n<body>\n<h1>%s</h1>\n", title, title);
  append_findings (html, self);
  for (PetriTableKind kind = 0; kind < PETRI_TABLE_COUNT; kind++)
    if (!append_table (html, self, kind, figures, error))
      return FALSE;
  for (guint i = 0; i < plots->len; i++)
    append_figure (html, plots->pdata[i], figures);
  append_lock (html, summary->folder);
  g_string_append (html, "</body>\n</html>\n");
  return petri_file_write (summary->folder, "report.html", html->str, error);
}

/* Returns whether the results have anything for it. */
static gboolean
print_table (const Report *self, PetriTableKind kind, const char *before)
{
  g_autoptr (PetriTable) table = petri_summary_tabulate (self->layout, self->pauses, kind, FALSE);
  g_autofree char *explanation = petri_summary_explain (self->summary, kind);
  if (petri_table_is_empty (table))
    return FALSE;

  fputs (before, stdout);
  petri_table_print (table, FALSE);
  printf ("\n%s\n", explanation);
  return TRUE;
}

static void
print_overview (const Report *self)
{
  print_table (self, PETRI_TABLE_MEANS, "");
  if (!print_table (self, PETRI_TABLE_GEOMETRIC_MEANS, "\n"))
    print_table (self, PETRI_TABLE_RATIOS, "\n");
  print_table (self, PETRI_TABLE_MIN_HEAPS, "\n");
  if (self->findings->len > 0)
    printf ("\n%s\n", introduce_findings (self->summary));
  for (guint i = 0; i < self->findings->len; i++)
    printf ("- %s\n", (char *) self->findings->pdata[i]);
}

gboolean
petri_report (const char *folder, PetriPrinting printing, GError **error)
{
  g_autoptr (PetriSummary) summary = petri_summary_read (folder, error);
  if (summary == NULL)
    return FALSE;

  g_autoptr (PetriLayout) layout = petri_layout_new (summary);
  g_autoptr (GPtrArray) pauses = petri_summary_pool_pauses (summary);
  g_autoptr (GPtrArray) findings = petri_findings_state (layout);
  Report report = { summary, layout, pauses, findings };
  if (printing == PETRI_PRINT_JSON)
    petri_summary_print_json (summary, pauses, PETRI_TABLE_MEANS);
  else if (printing == PETRI_PRINT_TABLE)
    print_overview (&report);
  fflush (stdout);

  if (!write_page (&report, error))
    return FALSE;
  fprintf (stderr, "The report is %s/report.html\n", folder);
  return TRUE;
}

gboolean
petri_report_table (const char *folder, const char *name, gboolean as_json, GError **error)
{
  int kind = petri_find_name (petri_table_names, PETRI_TABLE_COUNT, name);
  if (kind < 0)
    {
      g_autofree char *names = g_strjoinv (", ", (char **) petri_table_names);
      return petri_config_fail (error, "--table", "there is no table %s; there are %s", name,
                                names);
    }

  g_autoptr (PetriSummary) summary = petri_summary_read (folder, error);
  if (summary == NULL)
    return FALSE;

  g_autoptr (PetriLayout) layout = petri_layout_new (summary);
  g_autoptr (GPtrArray) pauses = petri_summary_pool_pauses (summary);
  if (as_json)
    petri_summary_print_json (summary, pauses, kind);
  return as_json || print_table (&(Report){ summary, layout, pauses }, kind, "")
         || petri_fail (error, "the results in %s have nothing for the table %s", folder, name);
}

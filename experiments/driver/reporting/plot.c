/* Writes a figure's gnuplot script and data. */
#include "plot.h"

#include "files.h"
#include "table.h"

#include <math.h>

#define MOST_PANELS 16
#define MOST_SERIES 12
#define MOST_TICKS 12
#define MOST_FAILURE_MARKS 40
#define LONGEST_LABEL 48

/* In pixels. */
#define WIDTH 960
#define PANEL_HEIGHT 280
#define KEY_ROW_HEIGHT 20

/* Paul Tol's colours, which stay apart for colour-blind readers. */
static const char *const colours[MOST_SERIES] = {
  "#0077bb", "#ee7733", "#009988", "#cc3311", "#33bbee", "#ee3377",
  "#999933", "#332288", "#aa4499", "#888888", "#117733", "#882255",
};

typedef struct
{
  guint panel;
  guint series;
  double x;
  PetriEstimate y;
  char *tick;
  char *failure;
} Point;

static void
clear_point (gpointer data)
{
  g_free (((Point *) data)->tick);
  g_free (((Point *) data)->failure);
}

PetriPlot *
petri_plot_new (const char *name, const char *title, const char *y_label, const char *caption)
{
  PetriPlot *self = g_new (PetriPlot, 1);
  *self = (PetriPlot){
    g_strdup (name),
    g_strdup (title),
    g_strdup (caption),
    NULL,
    y_label,
    .panels = g_ptr_array_new_with_free_func (g_free),
    .series_names = g_ptr_array_new_with_free_func (g_free),
    .points = g_array_new (FALSE, FALSE, sizeof (Point)),
  };
  g_array_set_clear_func (self->points, clear_point);
  return self;
}

void
petri_plot_free (PetriPlot *self)
{
  g_free (self->name);
  g_free (self->title);
  g_free (self->caption);
  g_free (self->x_label);
  g_ptr_array_unref (self->panels);
  g_ptr_array_unref (self->series_names);
  g_array_unref (self->points);
  g_free (self);
}

static gboolean
find_or_add (GPtrArray *names, const char *name, guint most, guint *index)
{
  if (g_ptr_array_find_with_equal_func (names, name, g_str_equal, index))
    return TRUE;
  *index = names->len;
  if (*index < most)
    g_ptr_array_add (names, g_strdup (name));
  return *index < most;
}

void
petri_plot_add (PetriPlot *self, const PetriPoint *given)
{
  Point point = { .x = given->x, .y = given->y };
  if (!find_or_add (self->panels, given->panel, MOST_PANELS, &point.panel)
      || !find_or_add (self->series_names, given->series, MOST_SERIES, &point.series))
    {
      self->is_cut = TRUE;
      return;
    }
  point.x = self->style == PETRI_PLOT_BARS ? point.series : point.x;
  point.tick = g_strdup (given->tick);
  point.failure = g_strdup (given->failure);
  g_array_append_val (self->points, point);
}

gboolean
petri_plot_is_full (const PetriPlot *self)
{
  return self->panels->len == MOST_PANELS;
}

gboolean
petri_plot_has_values (const PetriPlot *self)
{
  for (guint i = 0; i < self->points->len; i++)
    if (isfinite (g_array_index (self->points, Point, i).y.value))
      return TRUE;
  return FALSE;
}

/* Between single quotes gnuplot substitutes nothing; only the quote itself is special. */
static void
append_quoted (GString *script, const char *before, const char *text, const char *after)
{
  g_autofree char *printable = petri_text_make_printable (text);
  g_autofree char *start =
      g_utf8_substring (printable, 0, MIN (g_utf8_strlen (printable, -1), LONGEST_LABEL));
  g_autoptr (GString) quoted = g_string_new (start);

  g_string_replace (quoted, "'", "’", 0);
  g_string_append_printf (script, "%s'%s%s'%s", before, quoted->str,
                          strlen (start) < strlen (printable) ? "…" : "", after);
}

static gint
compare_points (gconstpointer one, gconstpointer other)
{
  const Point *a = one, *b = other;
  if (a->panel != b->panel)
    return (gint) a->panel - (gint) b->panel;
  if (a->series != b->series)
    return (gint) a->series - (gint) b->series;
  return (a->x > b->x) - (a->x < b->x);
}

/* The points of one panel, and the script and data that they are added to. */
typedef struct
{
  const PetriPlot *plot;
  const Point *points;
  guint count;
  GString *script;
  GString *data;
  guint *blocks; /* in the data so far */
} Panel;

/* A round distance between ticks, of which a narrow panel has room for five. */
static double
choose_step (double range)
{
  double step = pow (10, floor (log10 (range)));
  return range > 5 * step ? 2 * step : range > 2.5 * step ? step : step / 2;
}

static void
write_ranges (const Panel *self)
{
  double left = INFINITY, right = -INFINITY, top = 0;
  for (guint i = 0; i < self->count; i++)
    {
      const Point *point = &self->points[i];
      left = fmin (left, point->x);
      right = fmax (right, point->x);
      /* One wild interval must not flatten the rest. */
      top = fmax (top, point->y.high > point->y.value ? fmin (point->y.high, 1.5 * point->y.value)
                                                      : point->y.value);
    }

  double margin = right == left                             ? 1
                  : self->plot->style == PETRI_PLOT_STACKED ? 0
                                                            : (right - left) / 12;
  if (self->plot->style == PETRI_PLOT_BARS)
    g_string_append_printf (self->script, "set xrange [-0.7:%g]\n",
                            self->plot->series_names->len - 0.3);
  else if (self->plot->has_log_x)
    g_string_append_printf (self->script, "set xrange [%g:%g]\n", left / 1.4, right * 1.4);
  else
    g_string_append_printf (self->script, "set xrange [%.15g:%.15g]\n", left - margin,
                            right + margin);
  if (self->plot->style == PETRI_PLOT_STACKED && right > left)
    g_string_append_printf (self->script, "set xtics %g\n", choose_step (right - left));
  top = strchr (self->plot->y_label, '%') != NULL ? 100 : top;
  g_string_append_printf (self->script, "set yrange [0:%g]\n", top > 0 ? top * 1.1 : 1);
}

static void
write_ticks (const Panel *self)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GPtrArray) ticks = g_ptr_array_new ();

  for (guint i = 0; i < self->count; i++)
    if (self->points[i].tick != NULL && g_hash_table_add (seen, self->points[i].tick))
      g_ptr_array_add (ticks, (gpointer) &self->points[i]);
  if (ticks->len == 0)
    return;

  for (guint i = 0; i < ticks->len; i += (ticks->len + MOST_TICKS - 1) / MOST_TICKS)
    {
      const Point *point = ticks->pdata[i];
      g_autoptr (GString) tick = g_string_new (point->tick);
      g_string_replace (tick, "%", "%%", 0); /* a tick's label is a format */
      append_quoted (self->script, i == 0 ? "set xtics (" : ", ", tick->str, "");
      g_string_append_printf (self->script, " %.15g", point->x);
    }
  g_string_append (self->script, ")\n");
}

static void
write_failures (const Panel *self)
{
  gboolean has_bars = self->plot->style == PETRI_PLOT_BARS;
  g_autoptr (GHashTable) stacked = g_hash_table_new (g_double_hash, g_double_equal);

  for (guint i = 0, marks = 0; i < self->count && marks < MOST_FAILURE_MARKS; i++)
    {
      const Point *point = &self->points[i];
      if (point->failure == NULL || *point->failure == '\0')
        continue;
      guint below = GPOINTER_TO_UINT (g_hash_table_lookup (stacked, &point->x));
      g_hash_table_insert (stacked, (gpointer) &point->x, GUINT_TO_POINTER (below + 1));
      append_quoted (self->script, "set label ", point->failure, "");
      g_string_append_printf (
          self->script, " at first %.15g, graph %g %s front textcolor rgb '%s'\n", point->x,
          has_bars ? 0.05 : 0.95 - 0.08 * below, has_bars ? "left rotate" : "center",
          has_bars ? "black" : colours[point->series]);
      marks++;
    }
}

static void
append_style (GString *script, const PetriPlot *plot, guint series)
{
  static const char *const styles[] = { "linespoints linewidth 2 pointsize 0.7", "boxes",
                                        "filledcurves x1" };
  g_string_append_printf (script, " with %s linecolor rgb '%s'", styles[plot->style],
                          colours[series]);
  if (plot->style == PETRI_PLOT_LINES)
    g_string_append_printf (script, " pointtype %u", 5 + 2 * (series % 6));
}

static void
write_series (const Panel *self, const Point *points, guint count)
{
  g_autofree char *panel = petri_text_make_printable (self->plot->panels->pdata[points->panel]);
  g_autofree char *series =
      petri_text_make_printable (self->plot->series_names->pdata[points->series]);
  gboolean has_values = FALSE, has_intervals = FALSE;

  g_string_append_printf (self->data, "# %.200s: %.200s\n", panel, series);
  for (guint i = 0; i < count; i++)
    {
      g_string_append_printf (self->data, "%.15g %.9g %.9g %.9g\n", points[i].x, points[i].y.value,
                              points[i].y.low, points[i].y.high);
      has_values |= isfinite (points[i].y.value);
      has_intervals |= points[i].y.high > points[i].y.low;
    }
  g_string_append (self->data, "\n\n");

  if (has_values)
    {
      g_string_append_printf (self->script, ", \\\n  data index %u using 1:2", *self->blocks);
      append_style (self->script, self->plot, points->series);
    }
  if (has_intervals)
    g_string_append_printf (
        self->script,
        ", \\\n  data index %u using 1:2:3:4 with yerrorbars pointtype -1 linecolor rgb '%s'",
        *self->blocks, self->plot->style == PETRI_PLOT_BARS ? "black" : colours[points->series]);
  ++*self->blocks;
}

static void
write_panel (const Panel *self)
{
  append_quoted (self->script, "\nunset label\nset title ",
                 self->plot->panels->pdata[self->points->panel], "\n");
  write_ranges (self);
  write_ticks (self);
  write_failures (self);
  g_string_append (self->script, "plot NaN");
  for (guint first = 0, next = 0; first < self->count; first = next)
    {
      while (next < self->count && self->points[next].series == self->points[first].series)
        next++;
      write_series (self, self->points + first, next - first);
    }
  g_string_append_c (self->script, '\n');
}

static guint
count_key_columns (const PetriPlot *self)
{
  gsize longest = 0;
  for (guint i = 0; i < self->series_names->len; i++)
    longest = MAX (longest, MIN (strlen (self->series_names->pdata[i]), LONGEST_LABEL));
  return longest == 0 ? 0 : MIN (self->series_names->len, 120 / (longest + 10));
}

/* One key serves all panels: an empty plot of its own, under them. */
static void
write_key (const PetriPlot *self, GString *script, guint rows, double share)
{
  g_string_append_printf (script,
                          "\nunset label; unset title; unset xlabel; unset ylabel; unset border; "
                          "unset tics; unset grid\n"
                          "set origin 0,0; set size 1,%g; set margins 0,0,0,0\n"
                          "set key at screen 0.5,%g center center vertical maxrows %u Left reverse "
                          "samplen 2 width 2\nplot NaN notitle",
                          share, share / 2, rows);
  for (guint i = 0; i < self->series_names->len; i++)
    {
      append_quoted (script, ", \\\n  keyentry title ", self->series_names->pdata[i], "");
      append_style (script, self, i);
    }
  g_string_append_c (script, '\n');
}

static void
write_preamble (const PetriPlot *self, GString *script, guint width, guint height)
{
  g_string_append_printf (
      script,
      "# Run `gnuplot %1$s.gp` in this folder to draw %1$s.svg and %1$s.pdf.\n"
      "data = '%1$s.dat'\n"
      "do for [format in 'svg pdf'] {\n"
      "reset\nset encoding utf8\n"
      "if (format eq 'svg') { set terminal svg size %2$u,%3$u dynamic noenhanced font "
      "'sans-serif,12' background 'white' }\n"
      "if (format eq 'pdf') { set terminal pdfcairo size %4$g,%5$g noenhanced font 'sans,12' }\n"
      "set output '%1$s.'.format\n"
      "set border 3; set tics nomirror out; set grid ytics linecolor rgb '#cccccc'; unset key\n"
      "set style fill solid 1 noborder; set boxwidth 0.75; set pointintervalbox 0.001\n",
      self->name, width, height, width / 100.0, height / 100.0);
  append_quoted (script, "set ylabel ", self->y_label, "\n");
  append_quoted (script, "set xlabel ", self->x_label != NULL ? self->x_label : "", "\n");
  g_string_append (script, self->style == PETRI_PLOT_BARS ? "unset xtics\n"
                           : self->has_log_x              ? "set logscale x\n"
                                                          : "");
  g_string_append (script, "set multiplot\n");
}

gboolean
petri_plot_write (PetriPlot *self, const char *folder, GError **error)
{
  g_autoptr (GString) script = g_string_new (NULL);
  g_autoptr (GString) data =
      g_string_new ("# x, mean, and the ends of its 95% confidence interval\n");
  guint columns = self->panels->len == 4 ? 2 : MIN (self->panels->len, 3);
  guint rows = (self->panels->len + columns - 1) / columns;
  guint key_columns = count_key_columns (self);
  guint key_rows = key_columns > 0 ? (self->series_names->len + key_columns - 1) / key_columns : 0;
  guint height =
      rows * PANEL_HEIGHT + (columns == 1 ? PANEL_HEIGHT / 3 : 0) + (key_rows + 1) * KEY_ROW_HEIGHT;
  double key_share = (double) (key_rows + 1) * KEY_ROW_HEIGHT / height;
  guint blocks = 0;

  g_array_sort (self->points, compare_points);
  write_preamble (self, script, WIDTH, height);
  const Point *points = (const Point *) self->points->data;
  for (guint first = 0, next = 0; first < self->points->len; first = next)
    {
      guint panel = points[first].panel;
      guint rows_below = rows - 1 - panel / columns;
      while (next < self->points->len && points[next].panel == panel)
        next++;
      g_string_append_printf (script, "\nset size %g,%g; set origin %g,%g", 1.0 / columns,
                              (1 - key_share) / rows, (double) (panel % columns) / columns,
                              key_share + (1 - key_share) * rows_below / rows);
      write_panel (&(Panel){ self, points + first, next - first, script, data, &blocks });
    }
  if (key_rows > 0)
    write_key (self, script, key_rows, key_share);
  g_string_append (script, "unset multiplot\nunset output\n}\n");

  g_autofree char *script_name = g_strconcat (self->name, ".gp", NULL);
  g_autofree char *data_name = g_strconcat (self->name, ".dat", NULL);
  return petri_file_write (folder, script_name, script->str, error)
         && petri_file_write (folder, data_name, data->str, error);
}

/* Writes a figure's gnuplot script and data. */
#include "gnuplot.h"

#include "axis-scale.h"
#include "files.h"
#include "sheet.h"
#include "table.h"

#include <math.h>

#define LONGEST_LABEL 120

/* Colour is never the only difference between two series, so a figure can be printed in grey. The
 * colours are Paul Tol's, which stay apart for colour-blind readers; the rest are gnuplot's codes.
 */
static const struct
{
  const char *colour;
  int point;
  int dash;
} looks[] = {
  { "#0077bb", 7, 1 },  { "#ee7733", 4, 2 },  { "#009988", 9, 1 }, { "#cc3311", 12, 4 },
  { "#332288", 2, 1 },  { "#ee3377", 10, 2 }, { "#999933", 5, 5 }, { "#33bbee", 6, 1 },
  { "#aa4499", 13, 3 }, { "#888888", 1, 1 },  { "#117733", 8, 4 }, { "#882255", 11, 2 },
};

/* For areas, which have no marks: from dark to light. */
static const char *const shades[] = { "#440154", "#482173", "#433e85", "#38588c",
                                      "#2d708e", "#25858e", "#1e9b8a", "#2ab07f",
                                      "#52c569", "#86d549", "#c2df23", "#fde725" };

typedef struct
{
  const PetriPlot *plot;
  const PetriSheet *sheet;
  GString *script;
  GString *data;
  guint blocks; /* in the data so far */

  /* The panel that is being written. */
  const PetriMark *marks;
  guint count;
  PetriBox box;
  PetriScale values;
} Writer;

#define SAY(self, ...) g_string_append_printf ((self)->script, __VA_ARGS__)

/* Between single quotes gnuplot substitutes nothing; only the quote itself is special. */
static void
say_quoted (Writer *self, const char *before, const char *text, glong longest)
{
  g_autofree char *printable = petri_text_make_printable (text);
  glong length = g_utf8_strlen (printable, -1);
  g_autofree char *start = g_utf8_substring (printable, 0, length > longest ? longest - 1 : length);
  g_autoptr (GString) quoted = g_string_new (start);

  g_string_replace (quoted, "'", "’", 0);
  SAY (self, "%s'%s%s'", before, quoted->str, length > longest ? "…" : "");
}

static void
say_place (Writer *self, const char *before, double x, double y)
{
  SAY (self, "%s screen %.4f,%.4f", before, x / self->sheet->width, 1 - y / self->sheet->height);
}

static void
say_label (Writer *self, const char *text, glong longest, double x, double y, const char *options)
{
  say_quoted (self, "set label ", text, longest);
  say_place (self, " at", x, y);
  SAY (self, " %s\n", options);
}

static void
say_margins (Writer *self, PetriBox box)
{
  double width = self->sheet->width, height = self->sheet->height;
  SAY (self, "set margins screen %.4f, screen %.4f, screen %.4f, screen %.4f\n", box.left / width,
       (box.left + box.width) / width, 1 - (box.top + box.height) / height, 1 - box.top / height);
}

static void
say_tick (Writer *self, const char *axis, const char *text, double value)
{
  g_autoptr (GString) label = g_string_new (text);

  g_string_replace (label, "%", "%%", 0); /* a tick's label is a format */
  SAY (self, "set %stics add ", axis);
  say_quoted (self, "(", label->str, G_MAXLONG);
  SAY (self, " %.15g)\n", value);
}

static void
say_range (Writer *self, const char *axis, const PetriScale *scale)
{
  SAY (self, "unset logscale %1$s; set %1$srange [%2$.15g:%3$.15g]; set %1$stics ()\n", axis,
       scale->low, scale->high);
  if (scale->is_log)
    SAY (self, "set logscale %s\n", axis);
}

static void
say_round_ticks (Writer *self, const char *axis, const PetriScale *scale, guint room)
{
  g_autoptr (GArray) ticks = petri_scale_choose_ticks (scale, MAX (room, 2));

  for (guint i = 0; i < ticks->len; i++)
    {
      double tick = g_array_index (ticks, double, i);
      double unit = scale->high >= 1e9 ? 1e9 : scale->high >= 1e6 ? 1e6 : 1e3;
      g_autofree char *text = scale->high < 1e5 || scale->is_log || tick == 0
                                  ? g_strdup_printf ("%g", tick)
                                  : g_strdup_printf ("%g%s", tick / unit,
                                                     unit == 1e9   ? "G"
                                                     : unit == 1e6 ? "M"
                                                                   : "k");
      say_tick (self, axis, text, tick);
    }
}

static gboolean
shares_scale (const Writer *self, const PetriMark *mark)
{
  return g_str_equal (self->plot->scales->pdata[mark->panel],
                      self->plot->scales->pdata[self->marks->panel]);
}

/* Time lines of different runs each have their own length. */
static gboolean
shares_x_axis (const Writer *self, const PetriMark *mark)
{
  return self->plot->style == PETRI_PLOT_LINES ? shares_scale (self, mark)
                                               : mark->panel == self->marks->panel;
}
static PetriScale
choose_value_scale (const Writer *self)
{
  const PetriPlot *plot = self->plot;
  double least = INFINITY, most = -INFINITY, reach = -INFINITY;

  for (guint i = 0; i < plot->marks->len; i++)
    {
      const PetriMark *mark = &g_array_index (plot->marks, PetriMark, i);
      double value = mark->y.value;
      if (!isfinite (value) || (plot->has_log_y && value <= 0) || !shares_scale (self, mark))
        continue;
      least = fmin (least, value);
      most = fmax (most, value);
      /* One wild interval must not flatten the rest. */
      reach = fmax (reach, fmin (fmax (value, mark->y.high), value + fabs (value) / 4));
    }
  if (least > most)
    return (PetriScale){ 0, 1 };

  PetriScale scale = { least, reach, plot->has_log_y };
  gboolean has_lines = plot->style == PETRI_PLOT_LINES;
  if (plot->is_ratio && has_lines)
    scale = (PetriScale){ fmin (least, 1), reach, least > 0 && most > 5 };
  else if (!scale.is_log)
    scale = (PetriScale){ fmin (least, 0), fmax (reach, 0) };

  gboolean starts_at_zero = scale.low == 0;
  petri_scale_widen (&scale, 0.05);
  scale.low = starts_at_zero ? 0 : scale.low;
  return scale;
}

static gint
compare_places (gconstpointer one, gconstpointer other)
{
  const PetriMark *a = *(PetriMark *const *) one, *b = *(PetriMark *const *) other;
  return (a->x > b->x) - (a->x < b->x);
}

/* Leaves out each tick whose label would run into the one before. */
static void
say_named_ticks (Writer *self, const PetriScale *scale, GPtrArray *marks)
{
  double taken = -INFINITY;

  g_ptr_array_sort (marks, compare_places);
  for (guint i = 0; i < marks->len; i++)
    {
      const PetriMark *mark = marks->pdata[i];
      double centre = petri_scale_locate (scale, mark->x) * self->box.width;
      double half = PETRI_LETTER_WIDTH * (double) strlen (mark->tick) / 2 + 1;
      if (centre - half < taken)
        continue;
      say_tick (self, "x", mark->tick, mark->x);
      taken = centre + half;
    }
  if (marks->len == 0)
    say_round_ticks (self, "x", scale, (guint) (self->box.width / 34));
}

static void
write_axes (Writer *self)
{
  PetriScale x = { INFINITY, -INFINITY, self->plot->has_log_x };
  g_autoptr (GPtrArray) named = g_ptr_array_new ();

  for (guint i = 0; i < self->plot->marks->len; i++)
    {
      PetriMark *mark = &g_array_index (self->plot->marks, PetriMark, i);
      if (!shares_x_axis (self, mark))
        continue;
      x = (PetriScale){ fmin (x.low, mark->x), fmax (x.high, mark->x), x.is_log };
      if (mark->tick != NULL)
        g_ptr_array_add (named, mark);
    }
  if (self->plot->style == PETRI_PLOT_LINES)
    petri_scale_widen (&x, 0.06);
  else
    x = (PetriScale){ fmin (x.low, 0), fmax (1.02 * x.high, 1e-6) };
  say_range (self, "x", &x);
  say_named_ticks (self, &x, named);
  say_range (self, "y", &self->values);
  /* An interval may reach below 0, which a logarithmic axis has no place for. */
  SAY (self, "within(y) = y > %1$.15g ? y : %1$.15g\n", self->values.low);
  say_round_ticks (self, "y", &self->values, (guint) (self->box.height / 24));
}

static guint
find_place (const Writer *self, guint series)
{
  guint place = 0;
  while (g_array_index (self->sheet->shown_series, guint, place) != series)
    place++;
  return place;
}

static void
write_bar_axes (Writer *self)
{
  const GArray *shown = self->sheet->shown_series;

  say_range (self, "x", &self->values);
  say_round_ticks (self, "x", &self->values, (guint) (self->box.width / 40));
  SAY (self, "unset ytics; set yrange [%g:-0.7]\n", shown->len - 0.3);
  for (guint i = 0; i < shown->len && self->marks->panel % self->sheet->columns == 0; i++)
    say_label (self, self->plot->series_names->pdata[g_array_index (shown, guint, i)],
               PETRI_LONGEST_NAME, self->box.left - 6,
               self->box.top + PETRI_LINE_HEIGHT * (i + 0.7), "right");
  for (const PetriMark *mark = self->marks; mark < self->marks + self->count; mark++)
    if (petri_plot_shows (self->plot, mark) && !isfinite (mark->y.value))
      say_label (self, mark->failure, (glong) (self->box.width / PETRI_LETTER_WIDTH),
                 self->box.left + 5,
                 self->box.top + PETRI_LINE_HEIGHT * (find_place (self, mark->series) + 0.7),
                 "left front");
}

static const char *
get_colour (const Writer *self, guint series)
{
  guint last = self->plot->series_names->len - 1;
  if (self->plot->style == PETRI_PLOT_STACKED)
    return shades[last > 0 ? (last - series) * (G_N_ELEMENTS (shades) - 1) / last : 4];
  return looks[series % G_N_ELEMENTS (looks)].colour;
}

static void
say_style (Writer *self, guint series)
{
  if (self->plot->style == PETRI_PLOT_STACKED)
    SAY (self, " with filledcurves x1 fillstyle solid 1 noborder");
  else if (self->plot->style == PETRI_PLOT_EVENTS)
    SAY (self,
         series == 0 ? " with lines linewidth 0.8" : " with points pointtype 6 pointsize mark");
  else
    SAY (self, " with linespoints linewidth 1.2 dashtype %d pointtype %d pointsize mark",
         looks[series].dash, looks[series].point);
  SAY (self, " linecolor rgb '%s'", get_colour (self, series));
}

static gboolean
has_interval (const PetriMark *mark)
{
  return mark->y.high > mark->y.low;
}

/* A band joins each stretch of intervals, and one that stands alone is a plain line. */
static void
say_bands (Writer *self, const PetriMark *marks, guint count)
{
  for (guint first = 0, next = 0; first < count; first = ++next)
    {
      while (next < count && isfinite (marks[next].y.high))
        next++;
      if (next == first || (next == first + 1 && !has_interval (&marks[first])))
        continue;
      SAY (self, ", \\\n  data index %u every ::%u::%u using %s linecolor rgb '%s'", self->blocks,
           first, next - 1,
           next == first + 1
               ? "1:(within($3)):(0):($4-within($3)) with vectors nohead"
               : "1:(within($3)):4 with filledcurves fillstyle transparent solid 0.13 noborder",
           get_colour (self, marks->series));
    }
}

static void
say_bar (Writer *self, const PetriMark *mark)
{
  guint place = find_place (self, mark->series);

  SAY (self,
       ", \\\n  data index %u using 2:(%u):(0):2:(%g):(%g) with boxxyerror fillstyle solid 0.55 "
       "noborder linecolor rgb '%s'",
       self->blocks, place, place - 0.36, place + 0.36, get_colour (self, mark->series));
  if (has_interval (mark))
    SAY (self,
         ", \\\n  data index %u using 3:(%u):($4-$3):(0) with vectors nohead linecolor rgb 'black'",
         self->blocks, place);
}

static void
write_data (Writer *self, const PetriMark *marks, guint count)
{
  g_autofree char *panel = petri_text_make_printable (self->plot->panels->pdata[marks->panel]);
  g_autofree char *series =
      petri_text_make_printable (self->plot->series_names->pdata[marks->series]);

  g_string_append_printf (self->data, "# %.200s: %.200s\n", panel, series);
  for (guint i = 0; i < count; i++)
    g_string_append_printf (self->data, "%.15g %.9g %.9g %.9g\n", marks[i].x, marks[i].y.value,
                            marks[i].y.low, marks[i].y.high);
  g_string_append (self->data, "\n\n");
}

static void
write_series (Writer *self, const PetriMark *marks, guint count)
{
  gboolean has_values = FALSE;
  for (guint i = 0; i < count; i++)
    has_values |= isfinite (marks[i].y.value);
  if (!has_values)
    return;

  write_data (self, marks, count);
  if (self->plot->style == PETRI_PLOT_BARS)
    say_bar (self, marks);
  else
    {
      say_bands (self, marks, count);
      SAY (self, ", \\\n  data index %u using 1:2", self->blocks);
      say_style (self, marks->series);
    }
  self->blocks++;
}

static void
write_panel (Writer *self)
{
  guint panel = self->marks->panel;

  self->box = petri_sheet_locate_panel (self->sheet, panel);
  self->values = choose_value_scale (self);
  SAY (self, "\nunset label\n");
  say_margins (self, self->box);
  say_label (self, self->plot->panels->pdata[panel],
             (glong) (self->sheet->column_step / PETRI_LETTER_WIDTH),
             self->box.left + self->box.width / 2, self->box.top - 11, "center");
  (self->plot->style == PETRI_PLOT_BARS ? write_bar_axes : write_axes) (self);

  SAY (self, "plot NaN");
  for (guint first = 0, next = 0; first < self->count; first = next)
    {
      while (next < self->count && self->marks[next].series == self->marks[first].series)
        next++;
      write_series (self, self->marks + first, next - first);
    }
  SAY (self, "\n");
}

static void
say_sample (Writer *self, guint series, PetriBox place)
{
  PetriPlotStyle style = self->plot->style;
  gboolean is_event = style == PETRI_PLOT_EVENTS && series > 0;

  if (style == PETRI_PLOT_LINES || is_event)
    {
      SAY (self, ", \\\n  '+' using (%g):(%g)", place.left + place.width / 2, place.top);
      say_style (self, series);
    }
  if (!is_event)
    SAY (self,
         ", \\\n  '+' using (%g+$0*%g):(%g) with lines linewidth %g dashtype %d linecolor rgb '%s'",
         place.left, place.width, place.top, style == PETRI_PLOT_STACKED ? 10 : 1.2,
         style == PETRI_PLOT_LINES ? looks[series].dash : 1, get_colour (self, series));
}

/* The key is drawn in a plot whose units are the sheet's pixels. */
static void
write_key (Writer *self)
{
  const GArray *shown = self->sheet->shown_series;
  guint count = self->sheet->key_columns > 0 ? shown->len : 0;

  for (guint i = 0; i < count; i++)
    {
      PetriBox sample = petri_sheet_locate_sample (self->sheet, i);
      say_label (self, self->plot->series_names->pdata[g_array_index (shown, guint, i)],
                 PETRI_LONGEST_NAME, sample.left + sample.width + 5, sample.top, "left");
    }
  SAY (self, "plot NaN");
  for (guint i = 0; i < count; i++)
    {
      PetriBox sample = petri_sheet_locate_sample (self->sheet, i);
      say_sample (self, g_array_index (shown, guint, i), sample);
    }
  SAY (self, "\n");
}

static void
write_surroundings (Writer *self)
{
  const PetriSheet *sheet = self->sheet;
  const PetriPlot *plot = self->plot;
  gboolean has_bars = plot->style == PETRI_PLOT_BARS;
  const char *across = has_bars ? plot->y_label : plot->x_label;
  double half = PETRI_LETTER_WIDTH * (double) g_utf8_strlen (across, -1) / 2;

  SAY (self,
       "\nunset label; unset border; unset tics; unset grid; unset logscale; set samples 2\n"
       "set xrange [0:%g]; set yrange [%g:0]\n",
       sheet->width, sheet->height);
  say_margins (self, (PetriBox){ 0, 0, sheet->width, sheet->height });
  say_label (self, across, (glong) (sheet->width / PETRI_LETTER_WIDTH),
             fmax (sheet->width / 2,
                   fmin (sheet->panels.left + sheet->panels.width / 2, sheet->width - half)),
             sheet->x_label_top + PETRI_LINE_HEIGHT / 2, "center");
  if (!has_bars)
    say_label (self, plot->y_label, (glong) (sheet->x_label_top / PETRI_LETTER_WIDTH) + 2, 9,
               sheet->panels.top + sheet->panels.height / 2, "center rotate by 90");
  for (guint i = 0; i < sheet->note_lines->len; i++)
    say_label (self, sheet->note_lines->pdata[i], LONGEST_LABEL, 4,
               sheet->notes_top + PETRI_LINE_HEIGHT * (i + 0.5), "left font small");
  write_key (self);
}

static void
write_preamble (Writer *self)
{
  const PetriSheet *sheet = self->sheet;

  SAY (self,
       "# Run `gnuplot %1$s.gp` in this folder to draw %1$s.svg and %1$s.pdf.\n"
       "data = '%1$s.dat'\n"
       "do for [format in 'svg pdf'] {\n"
       "reset\nset encoding utf8\n"
       "if (format eq 'svg') {\n"
       "  set terminal svg size %2$g,%3$g noenhanced font 'sans-serif,12' background 'white'\n"
       "  small = ',10.5'; mark = 0.65\n"
       "} else {\n"
       "  set terminal pdfcairo size %4$g,%5$g noenhanced font 'sans,8' fontscale 0.75 "
       "linewidth 1.2\n"
       "  small = ',7'; mark = 0.52\n"
       "}\n"
       "set output '%1$s.'.format\n"
       "set border 3; set tics nomirror out scale 0.5,0; unset key; set clip two\n"
       "set xtics offset 0,0.3; set ytics offset 0.5,0\n"
       "set grid %6$s linetype 1 linewidth 0.5 linecolor rgb '#dddddd'\n"
       "set multiplot\n",
       self->plot->name, sheet->width, sheet->height, sheet->width / PETRI_PIXELS_PER_INCH,
       sheet->height / PETRI_PIXELS_PER_INCH,
       self->plot->style == PETRI_PLOT_BARS ? "xtics" : "ytics");
}

static gint
compare_marks (gconstpointer one, gconstpointer other)
{
  const PetriMark *a = one, *b = other;
  if (a->panel != b->panel)
    return (gint) a->panel - (gint) b->panel;
  if (a->series != b->series)
    return (gint) a->series - (gint) b->series;
  return (a->x > b->x) - (a->x < b->x);
}

gboolean
petri_plot_write (PetriPlot *self, const char *folder, GError **error)
{
  g_autoptr (GString) script = g_string_new (NULL);
  g_autoptr (GString) data =
      g_string_new ("# x, value, and the ends of its 95% confidence interval\n");
  g_auto (PetriSheet) sheet = petri_sheet_arrange (self);
  Writer writer = { self, &sheet, script, data };

  g_array_sort (self->marks, compare_marks);
  write_preamble (&writer);
  const PetriMark *marks = (const PetriMark *) self->marks->data;
  for (guint first = 0, next = 0; first < self->marks->len; first = next)
    {
      while (next < self->marks->len && marks[next].panel == marks[first].panel)
        next++;
      writer.marks = marks + first;
      writer.count = next - first;
      write_panel (&writer);
    }
  write_surroundings (&writer);
  g_string_append (script, "unset multiplot\nunset output\n}\n");

  g_autofree char *script_name = g_strconcat (self->name, ".gp", NULL);
  g_autofree char *data_name = g_strconcat (self->name, ".dat", NULL);
  return petri_file_write (folder, script_name, script->str, error)
         && petri_file_write (folder, data_name, data->str, error);
}

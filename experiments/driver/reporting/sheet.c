/* Shares a figure's area out among panels, labels, the key and the notes. */
#include "sheet.h"

#include <math.h>

#define COLUMN_WIDTH 360 /* 3.33 inches */
#define PAGE_WIDTH 756   /* 7 inches */
#define TICK_LABELS_WIDTH 46
#define KEY_SAMPLE_WIDTH 46
#define MOST_NOTE_LINES 4

static void
choose_series (PetriSheet *self, const PetriPlot *plot)
{
  g_autofree gboolean *is_shown = g_new0 (gboolean, plot->series_names->len);

  for (guint i = 0; i < plot->marks->len; i++)
    {
      const PetriMark *mark = &g_array_index (plot->marks, PetriMark, i);
      is_shown[mark->series] |= petri_plot_shows (plot, mark);
    }
  for (guint series = 0; series < plot->series_names->len; series++)
    if (is_shown[series])
      g_array_append_val (self->shown_series, series);
}

static double
measure_longest_name (const PetriSheet *self, const PetriPlot *plot)
{
  glong longest = 0;
  for (guint i = 0; i < self->shown_series->len; i++)
    longest = MAX (
        longest, g_utf8_strlen (
                     plot->series_names->pdata[g_array_index (self->shown_series, guint, i)], -1));
  return PETRI_LETTER_WIDTH * (double) MIN (longest, PETRI_LONGEST_NAME);
}

static guint
count_columns (const PetriPlot *plot)
{
  guint count = plot->panels->len;
  if (plot->is_summary || count == 1)
    return 1;
  if (plot->panels_in_step == 2)
    return count <= 6 ? 2 : 4;
  if (plot->panels_in_step == 4 && plot->style == PETRI_PLOT_LINES)
    return 4;
  return count == 2 || count == 4 ? 2 : 3;
}

static void
place_panels (PetriSheet *self, const PetriPlot *plot)
{
  gboolean has_bars = plot->style == PETRI_PLOT_BARS;
  guint rows = (plot->panels->len + self->columns - 1) / self->columns;
  double gap = has_bars ? 20 : TICK_LABELS_WIDTH;
  double left = has_bars ? measure_longest_name (self, plot) + 18 : PETRI_LINE_HEIGHT + 4 + gap;
  double top = *(char *) plot->panels->pdata[0] != '\0' ? PETRI_LINE_HEIGHT + 8 : 10;
  double height = has_bars    ? PETRI_LINE_HEIGHT * (self->shown_series->len + 0.4)
                  : rows == 1 ? 170
                  : plot->style == PETRI_PLOT_LINES ? 130
                                                    : 90;

  self->column_step = (self->width - 14 - left + gap) / self->columns;
  self->row_step = top + height + PETRI_LINE_HEIGHT + 10;
  self->first_panel = (PetriBox){ left, top, self->column_step - gap, height };
  self->panels =
      (PetriBox){ left, top, self->width - 14 - left, (rows - 1) * self->row_step + height };
  self->x_label_top = rows * self->row_step;
}

/* As many notes as fit, and a count of the others. */
static void
wrap_notes (PetriSheet *self, const PetriPlot *plot)
{
  gsize room = (gsize) (self->width / PETRI_LETTER_WIDTH) + 4; /* their type is smaller */
  g_autoptr (GString) line = g_string_new ("Left out:");

  for (guint i = 0; i < plot->notes->len; i++)
    {
      const char *note = plot->notes->pdata[i];
      gboolean is_last_line = self->note_lines->len + 1 == MOST_NOTE_LINES;
      if (is_last_line && line->len + strlen (note) + strlen (" and 100 more.") > room)
        {
          g_string_append_printf (line, " and %u more.", plot->notes->len - i);
          break;
        }
      if (line->len + strlen (note) + 2 > room)
        {
          g_ptr_array_add (self->note_lines, g_strdup (g_strchug (line->str)));
          g_string_truncate (line, 0);
        }
      g_string_append_printf (line, " %s%s", note, i + 1 < plot->notes->len ? ";" : ".");
    }
  if (plot->notes->len > 0)
    g_ptr_array_add (self->note_lines, g_strdup (g_strchug (line->str)));
  if (plot->is_cut)
    g_ptr_array_add (self->note_lines, g_strdup ("Only the first combinations fit."));
}

static guint
place_key (PetriSheet *self, const PetriPlot *plot)
{
  double names = measure_longest_name (self, plot);
  guint count = self->shown_series->len;
  if (plot->style == PETRI_PLOT_BARS || names == 0)
    return 0;

  self->key_step = names + KEY_SAMPLE_WIDTH;
  guint most = MAX (1, (guint) (self->width / self->key_step));
  guint rows = (count + most - 1) / most;
  self->key_columns = (count + rows - 1) / rows;
  return rows;
}

PetriSheet
petri_sheet_arrange (const PetriPlot *plot)
{
  PetriSheet self = {
    .columns = count_columns (plot),
    .shown_series = g_array_new (FALSE, FALSE, sizeof (guint)),
    .note_lines = g_ptr_array_new_with_free_func (g_free),
  };

  self.width = self.columns == 1 ? COLUMN_WIDTH : PAGE_WIDTH;
  choose_series (&self, plot);
  place_panels (&self, plot);
  wrap_notes (&self, plot);
  self.key_top = self.x_label_top + PETRI_LINE_HEIGHT + 4;
  self.notes_top = self.key_top + PETRI_LINE_HEIGHT * place_key (&self, plot) + 2;
  self.height = ceil (self.notes_top + PETRI_LINE_HEIGHT * self.note_lines->len + 2);
  return self;
}

void
petri_sheet_clear (PetriSheet *self)
{
  g_array_unref (self->shown_series);
  g_ptr_array_unref (self->note_lines);
}

PetriBox
petri_sheet_locate_panel (const PetriSheet *self, guint panel)
{
  PetriBox box = self->first_panel;
  guint row = panel / self->columns;
  box.left += self->column_step * (panel % self->columns);
  box.top += self->row_step * row;
  return box;
}

PetriBox
petri_sheet_locate_sample (const PetriSheet *self, guint place)
{
  guint row = place / self->key_columns;
  double from_middle = place % self->key_columns - self->key_columns / 2.0;
  return (PetriBox){ self->width / 2 + self->key_step * from_middle + 6,
                     self->key_top + PETRI_LINE_HEIGHT * (row + 0.5), KEY_SAMPLE_WIDTH - 18, 0 };
}

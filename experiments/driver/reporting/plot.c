/* Collects a figure's points. */
#include "plot.h"

#include <math.h>

/* DaCapo's 22 workloads and their mean, on two VMs. */
#define MOST_PANELS 48
#define MOST_PANELS_OF_A_RUN 16
#define MOST_LINES 12
#define MOST_BARS 32

static void
clear_mark (gpointer data)
{
  g_free (((PetriMark *) data)->tick);
  g_free (((PetriMark *) data)->failure);
}

PetriPlot *
petri_plot_new (const char *name, PetriPlotStyle style, const char *title, const char *y_label,
                const char *caption)
{
  PetriPlot *self = g_new (PetriPlot, 1);
  *self = (PetriPlot){
    .name = g_strdup (name),
    .title = g_strdup (title),
    .caption = g_strdup (caption),
    .y_label = g_strdup (y_label),
    .style = style,
    .panels = g_ptr_array_new_with_free_func (g_free),
    .scales = g_ptr_array_new_with_free_func (g_free),
    .series_names = g_ptr_array_new_with_free_func (g_free),
    .marks = g_array_new (FALSE, FALSE, sizeof (PetriMark)),
    .notes = g_ptr_array_new_with_free_func (g_free),
  };
  g_array_set_clear_func (self->marks, clear_mark);
  return self;
}

void
petri_plot_free (PetriPlot *self)
{
  g_free (self->name);
  g_free (self->title);
  g_free (self->caption);
  g_free (self->x_label);
  g_free (self->y_label);
  g_ptr_array_unref (self->panels);
  g_ptr_array_unref (self->scales);
  g_ptr_array_unref (self->series_names);
  g_array_unref (self->marks);
  g_ptr_array_unref (self->notes);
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

static gboolean
find_series (PetriPlot *self, const char *name, guint *index)
{
  return find_or_add (self->series_names, name,
                      self->style == PETRI_PLOT_BARS ? MOST_BARS : MOST_LINES, index);
}

static guint
get_most_panels (const PetriPlot *self)
{
  return self->style == PETRI_PLOT_LINES || self->style == PETRI_PLOT_BARS ? MOST_PANELS
                                                                           : MOST_PANELS_OF_A_RUN;
}

guint
petri_plot_name_series (PetriPlot *self, const char *name)
{
  guint place;
  find_series (self, name, &place);
  return place;
}

void
petri_plot_add (PetriPlot *self, const PetriPoint *given)
{
  PetriMark mark = { .x = given->x, .y = given->y };
  if (!find_series (self, given->series, &mark.series)
      || !find_or_add (self->panels, given->panel, get_most_panels (self), &mark.panel))
    {
      self->is_cut = TRUE;
      return;
    }
  if (mark.panel == self->scales->len)
    g_ptr_array_add (self->scales, g_strdup (given->scale));
  mark.x = self->style == PETRI_PLOT_BARS ? mark.series : mark.x;
  mark.tick = g_strdup (given->tick);
  mark.failure = g_strdup (given->failure);
  g_array_append_val (self->marks, mark);
}

void
petri_plot_note (PetriPlot *self, const char *note)
{
  g_ptr_array_add (self->notes, g_strdup (note));
}

gboolean
petri_plot_is_full (const PetriPlot *self)
{
  return self->panels->len == get_most_panels (self);
}

gboolean
petri_plot_shows (const PetriPlot *self, const PetriMark *mark)
{
  return isfinite (mark->y.value)
         || (self->style == PETRI_PLOT_BARS && mark->failure != NULL && *mark->failure != '\0');
}

static void
drop_empty_panels (PetriPlot *self)
{
  PetriMark *marks = (PetriMark *) self->marks->data;
  gboolean is_used[MOST_PANELS] = { FALSE };
  guint places[MOST_PANELS], kept = 0, count = self->panels->len;

  for (guint i = 0; i < self->marks->len; i++)
    is_used[marks[i].panel] |= petri_plot_shows (self, &marks[i]);
  for (guint panel = 0; panel < count; panel++)
    if (is_used[panel])
      places[panel] = kept++;
    else
      {
        g_ptr_array_remove_index (self->panels, kept);
        g_ptr_array_remove_index (self->scales, kept);
        self->panels_in_step = 1;
      }
  for (guint i = self->marks->len; i-- > 0;)
    if (is_used[marks[i].panel])
      marks[i].panel = places[marks[i].panel];
    else
      g_array_remove_index_fast (self->marks, i);
}

void
petri_plot_keep (PetriPlot *self, GPtrArray *plots)
{
  gboolean is_wanted = FALSE;

  drop_empty_panels (self);
  for (guint i = 0; i < self->marks->len; i++)
    is_wanted |= plots->len == 0 || isfinite (g_array_index (self->marks, PetriMark, i).y.value);
  if (is_wanted)
    g_ptr_array_add (plots, self);
  else
    petri_plot_free (self);
}

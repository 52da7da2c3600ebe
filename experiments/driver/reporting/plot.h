/* A figure as data: panels of series of points. It becomes a gnuplot script and a data file. */
#pragma once

#include "statistics.h"

typedef enum
{
  PETRI_PLOT_LINES,   /* with a band for the intervals */
  PETRI_PLOT_BARS,    /* one for each series, lying down beside its name */
  PETRI_PLOT_STACKED, /* areas; each series includes those after it */
  PETRI_PLOT_EVENTS,  /* the first series as a thin line, and the second as marks */
} PetriPlotStyle;

typedef struct
{
  char *name; /* of its files */
  char *title;
  char *caption;
  char *x_label;
  char *y_label;
  PetriPlotStyle style;
  gboolean has_log_x;
  gboolean has_log_y;
  gboolean is_ratio;    /* its values are 1 or more, so the axis need not start at 0 */
  gboolean is_summary;  /* of the plot before it; it stays in one column of a paper */
  guint panels_in_step; /* so many panels in a row belong side by side; 0 is as 1 */
  GPtrArray *panels;
  GPtrArray *scales; /* for each panel */
  GPtrArray *series_names;
  GArray *marks; /* PetriMarks */
  GPtrArray *notes;
  gboolean is_cut; /* there were more panels or series than fit */
} PetriPlot;

typedef struct
{
  const char *panel;
  const char *scale; /* panels with the same name here show the same range of values */
  const char *series;
  double x;
  const char *tick; /* what the axis shows at x; NULL for the number */
  PetriEstimate y;
  const char *failure; /* what stands in place of a missing bar, or NULL */
} PetriPoint;

/* A point as a plot keeps it. */
typedef struct
{
  guint panel;
  guint series;
  double x;
  PetriEstimate y;
  char *tick;
  char *failure;
} PetriMark;

PetriPlot *petri_plot_new (const char *name, PetriPlotStyle style, const char *title,
                           const char *y_label, const char *caption);
void petri_plot_free (PetriPlot *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PetriPlot, petri_plot_free)

/* A series has the look that goes with its place among those named, with points or without.
 * Returns that place. */
guint petri_plot_name_series (PetriPlot *self, const char *name);

/* Points of a series are joined in the order of x. */
void petri_plot_add (PetriPlot *self, const PetriPoint *given);

/* Names runs that the figure leaves out. Notes stand under it, clear of the data. */
void petri_plot_note (PetriPlot *self, const char *note);

/* Whether a new panel would be left out. */
gboolean petri_plot_is_full (const PetriPlot *self);

/* Whether there is anything to see of @mark: a value, or a failure in place of a bar. */
gboolean petri_plot_shows (const PetriPlot *self, const PetriMark *mark);

/* Drops the empty panels. Then it moves @self to @plots if it has any values, or if it is the first
 * and can say that every run failed; otherwise it frees it. */
void petri_plot_keep (PetriPlot *self, GPtrArray *plots);

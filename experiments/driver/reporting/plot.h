/* A figure as data: panels of series of points. It becomes a gnuplot script and a data file. */
#pragma once

#include "statistics.h"

typedef enum
{
  PETRI_PLOT_LINES,
  PETRI_PLOT_BARS,    /* one for each series */
  PETRI_PLOT_STACKED, /* areas; each series includes those after it */
} PetriPlotStyle;

typedef struct
{
  char *name; /* of its files */
  char *title;
  char *caption;
  char *x_label;
  const char *y_label;
  PetriPlotStyle style;
  gboolean has_log_x;
  GPtrArray *panels;
  GPtrArray *series_names;
  GArray *points;
  gboolean is_cut; /* there were more panels or series than fit */
} PetriPlot;

typedef struct
{
  const char *panel;
  const char *series;
  double x;
  const char *tick; /* what the axis shows at x; NULL for the number */
  PetriEstimate y;
  const char *failure; /* of runs that the point does not include, or NULL */
} PetriPoint;

PetriPlot *petri_plot_new (const char *name, const char *title, const char *y_label,
                           const char *caption);
void petri_plot_free (PetriPlot *self);

/* Points of a series are joined in the order of x. */
void petri_plot_add (PetriPlot *self, const PetriPoint *given);

/* Whether a new panel would be left out. */
gboolean petri_plot_is_full (const PetriPlot *self);
gboolean petri_plot_has_values (const PetriPlot *self);

/* Writes NAME.gp and NAME.dat. Running the script makes NAME.svg and NAME.pdf. */
gboolean petri_plot_write (PetriPlot *self, const char *folder, GError **error);

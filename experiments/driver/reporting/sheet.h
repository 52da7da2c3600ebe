/* Where the parts of a figure go. A figure has the width of one column of a two-column paper, or of
 * both, and type of 8 points. Lengths are in pixels, from the top left. */
#pragma once

#include "plot.h"

#define PETRI_PIXELS_PER_INCH 108.0
#define PETRI_LETTER_WIDTH 7.0 /* on average, in a wide face */
#define PETRI_LINE_HEIGHT 16.0
#define PETRI_LONGEST_NAME 28

typedef struct
{
  double left;
  double top;
  double width;
  double height;
} PetriBox;

typedef struct
{
  double width;
  double height;
  guint columns;
  PetriBox first_panel; /* within its axes */
  double column_step;
  double row_step;
  PetriBox panels; /* around the axes of all */
  double x_label_top;
  GArray *shown_series; /* guints: those that have a bar's place, or a line in the key */
  guint key_columns;
  double key_step;
  double key_top;
  GPtrArray *note_lines;
  double notes_top;
} PetriSheet;

PetriSheet petri_sheet_arrange (const PetriPlot *plot);
void petri_sheet_clear (PetriSheet *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PetriSheet, petri_sheet_clear)

PetriBox petri_sheet_locate_panel (const PetriSheet *self, guint panel);

/* The line that shows a series' look in the key. It has no height. */
PetriBox petri_sheet_locate_sample (const PetriSheet *self, guint place);

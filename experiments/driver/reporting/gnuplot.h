/* Plots as gnuplot scripts. */
#pragma once

#include "plot.h"

/* Writes NAME.gp and NAME.dat. Running the script makes NAME.svg and NAME.pdf. */
gboolean petri_plot_write (PetriPlot *self, const char *folder, GError **error);

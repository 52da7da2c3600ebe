/* The range and the ticks of a figure's axis. */
#pragma once

#include <glib.h>

typedef struct
{
  double low;
  double high;
  gboolean is_log;
} PetriScale;

/* Where @value lies on the axis, from 0 to 1. */
double petri_scale_locate (const PetriScale *self, double value);

/* Adds this share of the axis at each end. */
void petri_scale_widen (PetriScale *self, double share);

/* Round numbers within the range, about @room of them at most, as an array of doubles. */
GArray *petri_scale_choose_ticks (const PetriScale *self, guint room);

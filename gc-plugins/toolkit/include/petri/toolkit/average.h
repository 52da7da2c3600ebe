/* A moving average that also knows how far its samples stray, for predicting the next one. */
#pragma once

#include <glib.h>

#define PETRI_AVERAGE_MEMORY 4

typedef struct
{
  double mean;
  double deviation;
  guint count;
} PetriAverage;

static inline void
petri_average_add (PetriAverage *self, double sample)
{
  self->count = MIN (self->count + 1, PETRI_AVERAGE_MEMORY);
  self->mean += (sample - self->mean) / self->count;
  self->deviation += (ABS (sample - self->mean) - self->deviation) / self->count;
}

/* A figure that the next sample is unlikely to pass. */
static inline double
petri_average_get_padded (const PetriAverage *self)
{
  return self->mean + 2 * self->deviation;
}

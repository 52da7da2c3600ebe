/* Ranges and ticks. */
#include "axis-scale.h"

#include <math.h>

static double
straighten (const PetriScale *self, double value)
{
  return self->is_log ? log (value) : value;
}

double
petri_scale_locate (const PetriScale *self, double value)
{
  double low = straighten (self, self->low);
  return (straighten (self, value) - low) / (straighten (self, self->high) - low);
}

void
petri_scale_widen (PetriScale *self, double share)
{
  double length = straighten (self, self->high) - straighten (self, self->low);
  double margin = length > 1e-9 * fabs (straighten (self, self->high)) ? share * length
                  : self->is_log || self->high == 0                    ? 1
                                                                       : fabs (self->high) / 10;

  self->low = self->is_log ? self->low / exp (margin) : self->low - margin;
  self->high = self->is_log ? self->high * exp (margin) : self->high + margin;
}

static void
add_even_ticks (const PetriScale *self, guint room, GArray *ticks)
{
  double least = (self->high - self->low) / room;
  double power = pow (10, floor (log10 (least)));
  double step = power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
  double first = ceil (self->low / step);

  for (guint i = 0; i <= room && (first + i) * step <= self->high; i++)
    g_array_append_vals (ticks, &(double){ (first + i) * step + 0.0 }, 1);
}

static void
add_powers (const PetriScale *self, guint room, GArray *ticks)
{
  static const double factors[] = { 1, 2, 5 };
  double decades = log10 (self->high / self->low);
  gsize count = 3 * decades <= room + 1 ? G_N_ELEMENTS (factors) : 1;
  int stride = (int) ceil (decades / (room + 1));

  for (int power = (int) floor (log10 (self->low)); pow (10, power) <= self->high; power += stride)
    for (gsize i = 0; i < count; i++)
      {
        double tick = factors[i] * pow (10, power);
        if (self->low <= tick && tick <= self->high)
          g_array_append_val (ticks, tick);
      }
}

GArray *
petri_scale_choose_ticks (const PetriScale *self, guint room)
{
  GArray *ticks = g_array_new (FALSE, FALSE, sizeof (double));
  (self->is_log && self->high > 5 * self->low ? add_powers : add_even_ticks) (self, room, ticks);
  return ticks;
}

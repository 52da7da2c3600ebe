/* Periods with and without helpers, compared in pairs. */
#include <petri/toolkit/staffing.h>

#include <math.h>

#define TRIAL_NANOSECONDS 400000
#define TRIALS_PER_LONG_PERIOD 24

/* The first periods are all trials. After them, each comparison counts for one in this many. */
#define MEMORY 6

/* Helpers keep the benefit of this much doubt. */
#define TOLERANCE 0.03

void
petri_staffing_record (PetriStaffing *self, guint64 bytes, gint64 time)
{
  gboolean is_favoured =
      self->periods >= MEMORY && self->works_alone == (self->advantage < -TOLERANCE);

  self->bytes += bytes;
  self->time += time;
  if (self->time < (gint64) TRIAL_NANOSECONDS * (is_favoured ? TRIALS_PER_LONG_PERIOD : 1))
    return;

  double speed = (double) (self->bytes + 1) / (double) self->time;
  if (self->periods > 0)
    {
      /* One period in which a thread lost its processor must not decide alone. */
      double gain = CLAMP (log (speed / self->last_speed), -1, 1);

      self->advantage += ((self->works_alone ? -gain : gain) - self->advantage) / self->periods;
    }
  *self = (PetriStaffing){ .works_alone = !self->works_alone,
                           .last_speed = speed,
                           .advantage = self->advantage,
                           .periods = MIN (self->periods + 1, MEMORY) };
}

/* The VM's clock: the system's, or the schedule's in a deterministic run. */
#include "task.h"

#include <petri/vm.h>
#include <time.h>

/* Midnight UTC on 1 January 2025. */
#define DETERMINISTIC_EPOCH (1735689600 * PETRI_NANOSECONDS_PER_SECOND)

static gint64 monotonic_start;
static gint64 epoch;

static gint64
read_clock (clockid_t clock)
{
  struct timespec time;

  if (clock_gettime (clock, &time) != 0)
    petri_vm_fail ("Cannot read the system's clock");
  return time.tv_sec * PETRI_NANOSECONDS_PER_SECOND + time.tv_nsec;
}

void
petri_clock_start (void)
{
  monotonic_start = read_clock (CLOCK_MONOTONIC);
  epoch = petri_scheduler_is_deterministic () ? DETERMINISTIC_EPOCH : read_clock (CLOCK_REALTIME);
}

gint64
petri_clock_now (void)
{
  return petri_scheduler_is_deterministic () ? petri_scheduler->now ()
                                             : read_clock (CLOCK_MONOTONIC) - monotonic_start;
}

gint64
petri_clock_get_epoch (void)
{
  return epoch;
}

gint64
petri_clock_get_date (void)
{
  return petri_scheduler_is_deterministic () ? epoch + petri_scheduler->now ()
                                             : read_clock (CLOCK_REALTIME);
}

gint64
petri_clock_get_deadline (gint64 nanoseconds)
{
  gint64 deadline;

  /* A wait with any timeout is a timed one, so its deadline stays short of PETRI_FOREVER. */
  return __builtin_add_overflow (petri_clock_now (), nanoseconds, &deadline)
             ? PETRI_LAST_DEADLINE
             : MIN (deadline, PETRI_LAST_DEADLINE);
}

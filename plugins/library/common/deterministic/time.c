/* Native code reads the virtual clock too, and sleeps on it. */
#include "deterministic/replacements.h"
#include <sys/time.h>
#include <unistd.h>

#define NANOSECONDS_PER_SECOND G_GINT64_CONSTANT (1000000000)

/* Reading the clock counts as this much work, or a loop that watches it would never end. */
#define WORK_BYTES_PER_READING 64

gint64
petri_time_from_spec (const struct timespec *time)
{
  return time->tv_sec >= G_MAXINT64 / NANOSECONDS_PER_SECOND
             ? G_MAXINT64
             : time->tv_sec * NANOSECONDS_PER_SECOND + time->tv_nsec;
}

struct timespec
petri_time_to_spec (gint64 nanoseconds)
{
  return (struct timespec){ nanoseconds / NANOSECONDS_PER_SECOND,
                            nanoseconds % NANOSECONDS_PER_SECOND };
}

/* The monotonic clock starts at zero, so a time after the epoch is a date. */
gint64
petri_time_get_remaining (const struct timespec *end)
{
  gint64 time = petri_time_from_spec (end);

  return time - (time >= petri_clock_get_epoch () ? petri_clock_get_date () : petri_clock_now ());
}

static gboolean
is_date (clockid_t clock)
{
  return clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE || clock == CLOCK_TAI;
}

static int
replace_clock_gettime (clockid_t clock, struct timespec *time)
{
  if (!petri_time_is_virtual ())
    return clock_gettime (clock, time);
  petri_scheduler_count_work (WORK_BYTES_PER_READING);
  *time = petri_time_to_spec (is_date (clock) ? petri_clock_get_date () : petri_clock_now ());
  return 0;
}

static int
replace_gettimeofday (struct timeval *date, struct timezone *zone)
{
  struct timespec now;

  replace_clock_gettime (CLOCK_REALTIME, &now);
  if (date != NULL)
    TIMESPEC_TO_TIMEVAL (date, &now);
  if (zone != NULL)
    *zone = (struct timezone){};
  return 0;
}

static time_t
replace_time (time_t *date)
{
  struct timespec now;

  replace_clock_gettime (CLOCK_REALTIME, &now);
  if (date != NULL)
    *date = now.tv_sec;
  return now.tv_sec;
}

static int
replace_clock_nanosleep (clockid_t clock, int flags, const struct timespec *time,
                         struct timespec *left)
{
  static const guint32 never = FALSE;

  if (!petri_time_is_virtual ())
    return clock_nanosleep (clock, flags, time, left);

  gint64 span =
      flags & TIMER_ABSTIME ? petri_time_get_remaining (time) : petri_time_from_spec (time);
  petri_scheduler_wait (&never, FALSE, petri_clock_get_deadline (span));
  return 0;
}

static int
replace_nanosleep (const struct timespec *span, struct timespec *left)
{
  return petri_time_is_virtual () ? replace_clock_nanosleep (CLOCK_MONOTONIC, 0, span, left)
                                  : nanosleep (span, left);
}

static int
replace_usleep (useconds_t microseconds)
{
  struct timespec span = petri_time_to_spec (microseconds * G_GINT64_CONSTANT (1000));

  return replace_nanosleep (&span, NULL);
}

static unsigned
replace_sleep (unsigned seconds)
{
  struct timespec left = {};

  replace_nanosleep (&(struct timespec){ seconds }, &left);
  return (unsigned) left.tv_sec;
}

static int
replace_sched_yield (void)
{
  petri_scheduler_yield ();
  return 0;
}

const PetriReplacement petri_time_replacements[] = {
  { "clock_gettime", replace_clock_gettime },
  { "gettimeofday", replace_gettimeofday },
  { "time", replace_time },
  { "clock_nanosleep", replace_clock_nanosleep },
  { "nanosleep", replace_nanosleep },
  { "usleep", replace_usleep },
  { "sleep", replace_sleep },
  { "sched_yield", replace_sched_yield },
  {},
};

/* The progress bar. */
#include "progress.h"

#include <stdio.h>
#include <unistd.h>

#define BAR "########################"

/* A terminal is told not to wrap, as only one line is erased. */
#define ERASE_LINE "\r\033[K"
#define WRAP_OFF "\033[?7l"
#define WRAP_ON "\033[?7h"

PetriProgress
petri_progress_start (guint done, guint total)
{
  PetriProgress self = { done, total, g_get_monotonic_time (), isatty (STDERR_FILENO) };
  if (done > 0)
    fprintf (stderr, "%u of %u runs are already done\n", done, total);
  if (done < total)
    petri_progress_show (&self, done, "");
  return self;
}

static char *
format_time_left (const PetriProgress *self, guint done)
{
  if (done <= self->done_at_start)
    return g_strdup ("");
  gint64 elapsed = g_get_monotonic_time () - self->start_time;
  guint seconds = elapsed / (done - self->done_at_start) * (self->total - done) / G_USEC_PER_SEC;
  return g_strdup_printf (", %u:%02u:%02u left", seconds / 3600, seconds / 60 % 60, seconds % 60);
}

void
petri_progress_show (const PetriProgress *self, guint done, const char *note)
{
  g_autofree char *time_left = format_time_left (self, done);
  int width = (int) strlen (BAR);

  fprintf (stderr, "%s[%-*.*s] %u/%u%s  %s%s", self->is_redrawn ? ERASE_LINE WRAP_OFF : "", width,
           (int) (width * done / self->total), BAR, done, self->total, time_left, note,
           self->is_redrawn ? WRAP_ON : "\n");
}

void
petri_progress_end (PetriProgress *self)
{
  if (self->is_redrawn)
    fputs (ERASE_LINE, stderr);
}

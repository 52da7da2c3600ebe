/* Reports of phases and decisions. */
#include <petri/toolkit/report.h>

void
petri_report_phase (const PetriHost *host, const char *name, gint64 *start)
{
  gint64 now = host->now ();

  if (host->wants_reports ())
    host->report (
        &(PetriReport){ .kind = PETRI_REPORT_PHASE, .name = name, .duration = now - *start });
  *start = now;
}

void
petri_report_decision (const PetriHost *host, const char *name, guint64 bytes,
                       const char *reason_format, ...)
{
  va_list arguments;

  if (!host->wants_reports ())
    return;
  va_start (arguments, reason_format);
  g_autofree char *reason = g_strdup_vprintf (reason_format, arguments);
  va_end (arguments);
  host->report (&(PetriReport){
      .kind = PETRI_REPORT_DECISION, .name = name, .reason = reason, .bytes = bytes });
}

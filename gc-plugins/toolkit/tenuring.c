/* The dynamic age rule. */
#include <petri/toolkit/plan.h>
#include <petri/toolkit/tenuring.h>

guint
petri_get_max_tenuring_threshold (const PetriHost *host)
{
  return (guint) MIN (host->settings->get_number ("heap.max-tenuring-threshold"), PETRI_MAX_AGE);
}

static void
report_promotions (const PetriCopier *copier)
{
  const PetriHost *host = copier->tracer.host;
  guint64 aged_bytes = copier->promoted_bytes - copier->overflow_bytes;

  if (aged_bytes > 0)
    petri_report_decision (host, "promote", aged_bytes,
                           "they had reached the tenuring threshold of %u", copier->threshold);
  if (copier->overflow_bytes > 0)
    petri_report_decision (host, "promote", copier->overflow_bytes,
                           "the survivor space had no room for them");
}

void
petri_review_tenuring (PetriCopier *copier, gsize survivor_capacity)
{
  const PetriHost *host = copier->tracer.host;
  gsize percent = (gsize) host->settings->get_number ("heap.target-survivor-ratio");
  PetriAgeTable ages = { .desired_survivor_bytes = survivor_capacity * percent / 100,
                         .max_threshold = petri_get_max_tenuring_threshold (host) };
  guint64 total = 0;

  report_promotions (copier);
  memcpy (ages.bytes, copier->survivor_bytes, sizeof ages.bytes);

  /* The first age at which the survivors, summed from the youngest, pass their share. */
  while (ages.threshold < ages.max_threshold && total <= ages.desired_survivor_bytes)
    total += ages.bytes[++ages.threshold];
  if (ages.threshold < ages.max_threshold && ages.threshold != copier->threshold)
    petri_report_decision (host, "lower the tenuring threshold", total,
                           "survivors up to age %u fill more than %zu%% of the survivor space",
                           ages.threshold, percent);
  copier->threshold = ages.threshold;
  if (host->wants_reports ())
    host->report (&(PetriReport){ .kind = PETRI_REPORT_AGES, .name = "ages", .ages = &ages });
}

/* The dynamic age rule, and a threshold learnt from how objects die. */
#include <petri/toolkit/report.h>
#include <petri/toolkit/tenuring.h>

/* One more round among the survivors must let this share die, to be worth its copying. */
#define WORTHWHILE_DEATH_RATE 0.35

/* How much an earlier collection counts against the one after it. */
#define DECAY 0.5

/* Ages past the threshold are not seen, so now and then objects wait for a round longer. */
#define COLLECTIONS_PER_PROBE 8

guint
petri_get_max_tenuring_threshold (const PetriHost *host)
{
  return (guint) MIN (host->settings->get_number ("heap.max-tenuring-threshold"), PETRI_MAX_AGE);
}

gboolean
petri_tenuring_is_adaptive (const PetriHost *host)
{
  return host->settings->is_set ("heap.adaptive-tenuring")
             ? host->settings->get_boolean ("heap.adaptive-tenuring")
             : !host->settings->is_set ("heap.max-tenuring-threshold");
}

void
petri_set_tenuring_threshold (PetriCopier *copier, guint threshold)
{
  const PetriHost *host = copier->tracer.host;

  copier->threshold = copier->ages.threshold = threshold;
  if (host->wants_reports ())
    host->report (
        &(PetriReport){ .kind = PETRI_REPORT_AGES, .name = "ages", .ages = &copier->ages });
}

static void
report_promotions (const PetriCopier *copier)
{
  const PetriHost *host = copier->tracer.host;
  guint64 aged_bytes = copier->promoted_bytes - copier->overflow_bytes - copier->old_bytes;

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
  copier->ages = ages;
  petri_set_tenuring_threshold (copier, ages.threshold);
}

void
petri_adapt_tenuring (PetriMortality *self, PetriCopier *copier)
{
  guint threshold = 0;

  if (!petri_tenuring_is_adaptive (copier->tracer.host))
    return;
  for (guint age = 1; age <= PETRI_MAX_AGE; age++)
    {
      guint64 waited = self->waiting[age];

      self->waited[age] = self->waited[age] * DECAY + (double) waited;
      self->died[age] =
          self->died[age] * DECAY + (double) (waited - MIN (copier->reached_bytes[age], waited));
      self->waiting[age] = copier->survivor_bytes[age];
    }
  while (threshold < copier->threshold
         && self->died[threshold + 1] >= WORTHWHILE_DEATH_RATE * self->waited[threshold + 1])
    threshold++;
  if (++self->collections % COLLECTIONS_PER_PROBE == 0 || threshold == copier->threshold)
    threshold = MIN (threshold + 1, copier->threshold);
  else
    petri_report_decision (copier->tracer.host, "lower the tenuring threshold", 0,
                           "only %.0f%% of the survivors of age %u have been dying",
                           100 * self->died[threshold + 1] / self->waited[threshold + 1],
                           threshold + 1);
  if (threshold != copier->threshold)
    petri_set_tenuring_threshold (copier, threshold);
}

/* Cuts the measured window out of a GC log, and sums it up. */
#include "log-figures.h"

#include "pause-statistics.h"

#include <math.h>

/* One end of the window, in the terms of the log. */
typedef struct
{
  guint pauses;                    /* before it */
  double time_ms;                  /* NAN if unknown */
  const PetriLoggedTotals *totals; /* NULL if unknown */
} Cut;

static gboolean
is_before (const PetriGcLog *log, const PetriLoggedPause *pause, const PetriMoment *moment)
{
  if (log->is_from_petri)
    return pause->printed[moment->stream] < (double) moment->line_end;
  if (isfinite (log->origin_ms))
    return log->origin_ms + pause->start_ms + pause->duration_ms <= moment->wall_ms;
  return pause->offset <= moment->log_length;
}

/* Petri marks the very line, unless it was printed past java.io. HotSpot's log is cut where petri
 * saw the line. */
static Cut
cut_at_line (const PetriGcLog *log, const PetriMoment *moment)
{
  Cut cut = { 0, log->is_from_petri ? NAN : moment->wall_ms - log->origin_ms };

  for (guint i = 0; i < log->marks->len; i++)
    {
      const PetriLoggedTotals *mark = &g_array_index (log->marks, PetriLoggedTotals, i);
      if (mark->printed[moment->stream] == (double) moment->line_end)
        return (Cut){ (guint) fmin (mark->collections, log->pauses->len), mark->time_ms, mark };
    }
  while (cut.pauses < log->pauses->len
         && is_before (log, &g_array_index (log->pauses, PetriLoggedPause, cut.pauses), moment))
    cut.pauses++;
  return cut;
}

static void
add_counts (double *figures, const PetriGcLog *log, const PetriLoggedPause *pauses, guint count)
{
  double unless_hotspot = log->is_from_petri ? 0 : NAN;

  figures[PETRI_FIGURE_COLLECTIONS] = count;
  figures[PETRI_FIGURE_CLASSES] = log->classes_defined;
  figures[PETRI_FIGURE_METADATA] = log->metadata_bytes;
  figures[PETRI_FIGURE_FULL_COLLECTIONS] = 0;
  figures[PETRI_FIGURE_COPIED] = unless_hotspot;
  figures[PETRI_FIGURE_PROMOTED] = unless_hotspot;
  figures[PETRI_FIGURE_FAILED_COLLECTIONS] = unless_hotspot;
  figures[PETRI_FIGURE_PAUSE_CPU] = unless_hotspot;
  for (guint i = 0; i < count; i++)
    {
      figures[PETRI_FIGURE_FULL_COLLECTIONS] += pauses[i].kind == PETRI_PAUSE_FULL;
      figures[PETRI_FIGURE_COPIED] += pauses[i].copied_bytes;
      figures[PETRI_FIGURE_PROMOTED] += pauses[i].promoted_bytes;
      figures[PETRI_FIGURE_FAILED_COLLECTIONS] += pauses[i].has_failed;
      figures[PETRI_FIGURE_PAUSE_CPU] += pauses[i].cpu_ms;
    }
}

static void
add_growth (PetriRow *row, int figure, const PetriLoggedTotals *first,
            const PetriLoggedTotals *last)
{
  /* A counter that was declared later stood at zero. */
  double before = first != NULL ? fmax (petri_row_get (first->sums, figure), 0) : 0;

  petri_row_set (row, figure, petri_row_get (last->sums, figure) - before);
}

/* @first is NULL for the start of the run. */
static void
add_totals (PetriRow *row, const PetriLoggedTotals *first, const PetriLoggedTotals *last)
{
  add_growth (row, PETRI_FIGURE_ALLOCATED, first, last);
  add_growth (row, PETRI_FIGURE_STALL, first, last);
  for (guint i = 0; i < last->sums->extras->len; i++)
    add_growth (row, g_array_index (last->sums->extras, PetriExtra, i).figure, first, last);
}

static void
add_levels (PetriRow *row, const PetriRow *levels)
{
  row->figures[PETRI_FIGURE_SIDE_TABLES] = levels->figures[PETRI_FIGURE_SIDE_TABLES];
  for (guint i = 0; i < levels->extras->len; i++)
    {
      const PetriExtra *level = &g_array_index (levels->extras, PetriExtra, i);
      petri_row_set (row, level->figure, level->value);
    }
}

static void
add_spans (PetriRow *row, const PetriGcLog *log, double open_ms, double close_ms)
{
  gboolean is_known = !isnan (open_ms) && !isnan (close_ms);

  if (log->tells_stalls && is_known)
    row->figures[PETRI_FIGURE_STALL] = 0;
  for (guint i = 0; i < log->spans->len; i++)
    {
      const PetriLoggedSpan *span = &g_array_index (log->spans, PetriLoggedSpan, i);
      if (!is_known)
        petri_row_set (row, span->figure, NAN);
      else if (span->end_ms > open_ms && span->end_ms <= close_ms)
        petri_row_set (row, span->figure,
                       fmax (petri_row_get (row, span->figure), 0) + span->duration_ms);
    }
}

/* Stalls and stops count as pauses do. A stall of one thread counts in full, as if of all. */
static void
add_utilisation (double *figures, const PetriGcLog *log, const PetriLoggedPause *pauses,
                 guint count, double open_ms, double close_ms)
{
  g_autofree double *starts = g_new (double, count + log->holds->len + 1);
  g_autofree double *durations = g_new (double, count + log->holds->len + 1);
  double stopped = figures[PETRI_FIGURE_PAUSE_SUM];

  /* Where the log does not mark the window, its pauses do. */
  if (isnan (open_ms))
    open_ms = count > 0 ? pauses[0].start_ms : INFINITY;
  if (isnan (close_ms))
    close_ms = count > 0 ? pauses[count - 1].start_ms : -INFINITY;
  for (guint i = 0; i < count; i++)
    {
      starts[i] = pauses[i].start_ms;
      durations[i] = pauses[i].duration_ms;
    }
  for (guint i = 0; i < log->holds->len; i++)
    {
      const PetriLoggedHold *hold = &g_array_index (log->holds, PetriLoggedHold, i);

      if (hold->end_ms <= open_ms || hold->start_ms >= close_ms)
        continue;
      starts[count] = fmax (hold->start_ms, open_ms);
      durations[count] = fmin (hold->end_ms, close_ms) - starts[count];
      stopped += hold->is_stop ? durations[count] : 0;
      count++;
    }

  gsize merged = petri_merge_intervals (starts, durations, count);
  for (guint i = 0; i < PETRI_MMU_WINDOWS; i++)
    if (petri_mmu_windows_ms[i] <= figures[PETRI_FIGURE_WALL])
      figures[PETRI_FIGURE_MMU + i] =
          petri_minimum_utilisation (starts, durations, merged, petri_mmu_windows_ms[i]);
  figures[PETRI_FIGURE_MUTATOR] = fmax (figures[PETRI_FIGURE_WALL] - stopped, 0);
}

static void
add_pause_times (double *figures, const PetriLoggedPause *pauses, guint count)
{
  g_autofree double *durations = g_new (double, count + 1);
  double sum = 0;

  for (guint i = 0; i < count; i++)
    sum += durations[i] = pauses[i].duration_ms;
  /* A deterministic run's clock is virtual, and must not pass for a measurement. */
  if (figures[PETRI_FIGURE_DETERMINISTIC] != 0)
    {
      figures[PETRI_FIGURE_VIRTUAL_PAUSE_SUM] = sum;
      figures[PETRI_FIGURE_PAUSE_CPU] = figures[PETRI_FIGURE_STALL] = NAN;
      return;
    }

  figures[PETRI_FIGURE_PAUSE_SUM] = sum;
  figures[PETRI_FIGURE_PAUSE_MAX] = count > 0 ? petri_percentile (durations, count, 100) : 0;
  figures[PETRI_FIGURE_PAUSE_P50] = petri_percentile (durations, count, 50);
  figures[PETRI_FIGURE_PAUSE_P90] = petri_percentile (durations, count, 90);
  figures[PETRI_FIGURE_PAUSE_P99] = petri_percentile (durations, count, 99);
  figures[PETRI_FIGURE_PAUSE_P999] = petri_percentile (durations, count, 99.9);
}

void
petri_log_figures_add (PetriRow *row, const PetriGcLog *log, const PetriProcessOutcome *outcome)
{
  Cut open = { 0, -INFINITY };
  Cut close = { log->pauses->len, INFINITY, log->exit.sums != NULL ? &log->exit : NULL };

  if (!log->is_understood)
    return;
  if (outcome->open.line_end > 0)
    open = cut_at_line (log, &outcome->open);
  if (outcome->close.line_end > 0)
    close = cut_at_line (log, &outcome->close);

  const PetriLoggedPause *pauses = (const PetriLoggedPause *) log->pauses->data + open.pauses;
  guint count = MAX (close.pauses, open.pauses) - open.pauses;
  row->figures[PETRI_FIGURE_WARM_UP_COLLECTIONS] = open.pauses;
  add_counts (row->figures, log, pauses, count);
  if (close.totals != NULL && (open.totals != NULL || outcome->open.line_end == 0))
    add_totals (row, open.totals, close.totals);
  if (close.totals != NULL)
    add_levels (row, close.totals->levels);
  add_pause_times (row->figures, pauses, count);
  if (row->figures[PETRI_FIGURE_DETERMINISTIC] != 0)
    return;
  add_spans (row, log, open.time_ms, close.time_ms);
  add_utilisation (row->figures, log, pauses, count, open.time_ms, close.time_ms);
}

/* Only Petri's log gives stalls and copied bytes both, and then its phases were summed too. */
void
petri_log_figures_fill_phases (PetriResults *results)
{
  for (guint i = 0; i < results->extra_figures->len; i++)
    {
      int figure = g_array_index (results->extra_figures, int, i);
      if (!g_str_has_prefix (petri_figure_get_name (figure), PETRI_PHASE_PREFIX))
        continue;
      for (guint j = 0; j < results->rows->len; j++)
        {
          PetriRow *row = results->rows->pdata[j];
          if (isfinite (row->figures[PETRI_FIGURE_STALL] + row->figures[PETRI_FIGURE_COPIED]))
            petri_row_set (row, figure, fmax (petri_row_get (row, figure), 0));
        }
    }
}

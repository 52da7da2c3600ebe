/* gc.jsonl: a JSON object on each line. It is written directly, because loading a JSON library
 * would cost a short run more than the whole log does. docs/logs.md lists the fields. */
#include "log.h"
#include "measurement.h"

#include <unistd.h>

static PetriOutput *output;
static GString *text;

static struct
{
  gint64 count, sum, longest, copied_bytes, promoted_bytes, stalled;
} totals;

static gboolean has_ended;

/* Starts a member, or with a NULL @key an array's element. */
static void
add_key (const char *key)
{
  if (text->len > 0 && strchr ("{[", text->str[text->len - 1]) == NULL)
    g_string_append_c (text, ',');
  if (key != NULL)
    g_string_append (g_string_append (g_string_append_c (text, '"'), key), "\":");
}

static void
open_value (const char *key, char bracket)
{
  add_key (key);
  g_string_append_c (text, bracket);
}

static void
close_value (char bracket)
{
  g_string_append_c (text, bracket);
}

static void
add_number (const char *key, guint64 number)
{
  char digits[20], *first = digits + sizeof digits;

  /* A record has dozens of numbers, and printf () would be most of its cost. */
  do
    *--first = (char) ('0' + number % 10);
  while ((number /= 10) != 0);
  add_key (key);
  g_string_append_len (text, first, digits + sizeof digits - first);
}

/* Leaves the member out if there is no @value. */
static void
add_text (const char *key, const char *value)
{
  if (value == NULL)
    return;
  open_value (key, '"');
  for (; *value != '\0'; value++)
    if (*value == '"' || *value == '\\' || g_ascii_iscntrl (*value))
      g_string_append_printf (text, "\\u%04x", (guint) *value);
    else
      g_string_append_c (text, *value);
  close_value ('"');
}

static void
begin_record (const char *event, gint64 time)
{
  g_string_assign (text, "{");
  add_text ("event", event);
  add_number ("time_ns", time);
}

static void
end_record (void)
{
  petri_output_write (output, g_string_append (text, "}\n"));
}

static void
add_report (const PetriReport *report)
{
  add_text ("name", report->name);
  if (report->kind != PETRI_REPORT_DECISION)
    add_number ("duration_ns", report->duration);
  else
    {
      add_text ("reason", report->reason);
      add_number ("bytes", report->bytes);
    }
}

static void
add_reports (const char *key, const GArray *reports, PetriReportKind kind)
{
  open_value (key, '[');
  for (guint i = 0; i < reports->len; i++)
    if (g_array_index (reports, PetriTimedReport, i).report.kind == kind)
      {
        open_value (NULL, '{');
        add_report (&g_array_index (reports, PetriTimedReport, i).report);
        close_value ('}');
      }
  close_value (']');
}

static void
add_spaces (const PetriHeapUsage *before, const PetriHeapUsage *after)
{
  open_value ("spaces", '[');
  for (guint i = 0; i < after->space_count; i++)
    {
      open_value (NULL, '{');
      add_text ("name", after->spaces[i].name);
      add_number ("before", before->spaces[i].used);
      add_number ("after", after->spaces[i].used);
      add_number ("committed", after->spaces[i].committed);
      close_value ('}');
    }
  close_value (']');
}

static void
add_ages (const PetriAgeTable *ages)
{
  add_number ("tenuring_threshold", ages->threshold);
  open_value ("bytes_by_age", '[');
  for (guint age = 0; age <= PETRI_MAX_AGE; age++)
    add_number (NULL, ages->bytes[age]);
  close_value (']');
}

/* How much the program had printed tells an experiment which iteration a pause fell in. */
static void
add_position (const char *key, int descriptor)
{
  off_t position = lseek (descriptor, 0, SEEK_CUR);

  if (position >= 0)
    add_number (key, position);
}

static void
write_pause (const PetriPauseRecord *record)
{
  static const char *const kinds[] = { "young", "full", "cycle" };
  const PetriPause *pause = &record->pause;
  gint64 duration = pause->end_time - pause->start_time;

  totals.count++;
  totals.sum += duration;
  totals.longest = MAX (totals.longest, duration);
  totals.copied_bytes += (gint64) pause->copied_bytes;
  totals.promoted_bytes += (gint64) pause->promoted_bytes;

  begin_record ("pause", pause->start_time);
  add_number ("number", pause->number);
  add_text ("kind", kinds[pause->kind]);
  add_text ("name", pause->name);
  add_text ("cause", pause->cause);
  add_text ("failure", pause->failure);
  add_number ("duration_ns", duration);
  if (!petri_scheduler_is_deterministic ())
    add_number ("cpu_ns", record->cpu.user + record->cpu.system);
  add_number ("before", petri_usage_sum (&pause->before, PETRI_WHOLE_HEAP).used);
  add_number ("after", petri_usage_sum (&pause->after, PETRI_WHOLE_HEAP).used);
  add_number ("committed", petri_usage_sum (&pause->after, PETRI_WHOLE_HEAP).committed);
  add_number ("copied_bytes", pause->copied_bytes);
  add_number ("promoted_bytes", pause->promoted_bytes);
  add_number ("metadata_bytes", record->classes_after.used);
  add_spaces (&pause->before, &pause->after);
  add_reports ("phases", record->reports, PETRI_REPORT_PHASE);
  add_reports ("decisions", record->reports, PETRI_REPORT_DECISION);
  if (record->has_ages)
    add_ages (&record->ages);
  add_position ("stdout_bytes", STDOUT_FILENO);
  add_position ("stderr_bytes", STDERR_FILENO);
  end_record ();
}

static void
write_report (const PetriTimedReport *timed, guint pause_number, PetriCpuTime cpu)
{
  if (timed->report.kind == PETRI_REPORT_CONCURRENT_BEGIN)
    return;
  begin_record (timed->report.kind == PETRI_REPORT_DECISION ? "decision" : "concurrent",
                timed->time - timed->report.duration);
  add_report (&timed->report);
  end_record ();
}

static void
write_stall (const PetriEvent *event, gpointer unused)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&petri_log_lock);
  gint64 duration = petri_stall_get_duration (event);

  if (has_ended)
    return;
  totals.stalled += duration;
  begin_record ("stall", event->stall->start_time);
  add_text ("cause", event->stall->cause);
  add_number ("duration_ns", duration);
  add_number ("end_ns", event->time);
  end_record ();
}

static void
write_stop (const PetriEvent *event, gpointer unused)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&petri_log_lock);

  if (has_ended)
    return;
  begin_record ("stop", event->stall->start_time);
  add_text ("cause", event->stall->cause);
  add_number ("duration_ns", event->time - event->stall->start_time);
  end_record ();
}

static void
add_counters (const char *key, PetriCounterKind kind)
{
  open_value (key, '{');
  for (const PetriCounter *counter = petri_counters_get_first (); counter != NULL;
       counter = __atomic_load_n (&counter->next, __ATOMIC_ACQUIRE))
    if (counter->kind == kind)
      add_number (counter->name, __atomic_load_n (&counter->value, __ATOMIC_RELAXED));
  close_value ('}');
}

static void
add_running_totals (void)
{
  add_number ("allocated_bytes", petri_heap_get_allocated_bytes ());
  add_number ("stall_sum_ns", totals.stalled);
  add_counters ("counters", PETRI_COUNTER_SUM);
  add_counters ("levels", PETRI_COUNTER_LEVEL);
}

static void
write_mark (const PetriEvent *event, gint64 end, guint pause_count)
{
  if (has_ended)
    return;
  begin_record ("mark", event->time);
  add_number (event->output->descriptor == STDOUT_FILENO ? "stdout_bytes" : "stderr_bytes", end);
  add_number ("collections", pause_count);
  add_running_totals ();
  end_record ();
}

static void
add_allocator (PetriAllocator *allocator)
{
  PetriAllocatorStatistics statistics;

  if (allocator == NULL || allocator->get_statistics == NULL)
    return;
  allocator->get_statistics (allocator, &statistics);
  add_number ("wasted_bytes", statistics.wasted_bytes);
  add_number ("free_list_bytes", statistics.free_bytes);
  add_number ("largest_free_bytes", statistics.largest_free_bytes);
}

static void
write_exit (const PetriEvent *event, const PetriHeapUsage *usage)
{
  PetriMetadataUsage classes = petri_metadata_get_usage ();

  begin_record ("exit", event->time);
  add_number ("collections", totals.count);
  add_number ("pause_sum_ns", totals.sum);
  add_number ("pause_max_ns", totals.longest);
  add_running_totals ();
  add_number ("copied_bytes", totals.copied_bytes);
  add_number ("promoted_bytes", totals.promoted_bytes);
  add_number ("used_bytes", petri_usage_sum (usage, PETRI_WHOLE_HEAP).used);
  add_allocator (petri_heap.collector->allocator);
  add_number ("classes_defined", classes.loaded_count);
  add_number ("classes_unloaded", classes.unloaded_count);
  add_number ("metadata_bytes", classes.used);
  end_record ();
  has_ended = TRUE;
}

gboolean
petri_json_log_start (const PetriObserverHost *host, GPtrArray *formats, GError **error)
{
  static PetriLogFormat format = { write_pause, write_report, write_exit, .wants_cpu_time = TRUE };
  const char *file = host->settings->get_text ("gc-log.file");

  if (file == NULL || !g_str_has_suffix (file, ".jsonl"))
    return TRUE;
  output = petri_output_new_for_file (file, (PetriRotation){ 0 }, error);
  if (output == NULL)
    return FALSE;

  text = g_string_new (NULL);
  g_ptr_array_add (formats, &format);
  begin_record ("start", petri_clock_now ());
  add_text ("collector", host->settings->get_text ("heap.collector"));
  add_text ("clock", petri_scheduler_is_deterministic () ? "virtual" : "real");
  add_number ("initial_bytes", petri_heap.host->initial_size);
  add_number ("maximum_bytes", petri_heap.host->maximum_size);
  end_record ();
  petri_stalls_start (host);
  host->subscribe (PETRI_EVENT_BIT (PETRI_EVENT_STALL), write_stall, NULL);
  host->subscribe (PETRI_EVENT_BIT (PETRI_EVENT_STOP), write_stop, NULL);
  return petri_marks_start (host, write_mark, error) && petri_perf_events_start (host, error);
}

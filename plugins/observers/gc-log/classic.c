/* The log of HotSpot 8, which -Xloggc and -XX:+PrintGCDetails ask for. Each of its collectors had
 * lines of its own shape, and tools expect exactly those. */
#include "log.h"

#include <unistd.h>

#define ADD(...) g_string_append_printf (text, __VA_ARGS__)

static struct
{
  gboolean details, time_stamps, date_stamps, tenuring, promotion_failure, stopped_time,
      running_time, heap_at_gc;
} options;

static PetriOutput *output;
static GString *text;
static gint64 last_end_time;
static guint collection_count;
static guint full_count;

/* A failed promotion and the full collection after it share a line. This is the first of them. */
static PetriPauseRecord unfinished;
static gboolean has_unfinished;

static gboolean
is_dialect (PetriDialect dialect)
{
  return petri_log_get_style ()->dialect == dialect;
}

static const char *
translate (const char *name)
{
  return petri_log_find_term (name).classic ?: name;
}

static void
flush (void)
{
  petri_output_write (output, text);
  g_string_truncate (text, 0);
}

static void
add_stamps (gint64 time)
{
  if (options.date_stamps)
    {
      petri_append_date (text, time, FALSE);
      ADD (": ");
    }
  if (options.time_stamps)
    ADD ("%.3f: ", PETRI_SECONDS (time));
}

static void
add_change (const PetriHeapUsage *before, const PetriHeapUsage *after, guint roles)
{
  PetriSpaceUsage now = petri_usage_sum (after, roles);

  ADD ("%luK->%luK(%luK)", PETRI_KILOBYTES (petri_usage_sum (before, roles).used),
       PETRI_KILOBYTES (now.used), PETRI_KILOBYTES (now.committed));
}

static void
add_occupancy (const PetriHeapUsage *usage, guint roles)
{
  PetriSpaceUsage sum = petri_usage_sum (usage, roles);

  ADD ("%luK(%luK)", PETRI_KILOBYTES (sum.used), PETRI_KILOBYTES (sum.committed));
}

static void
add_duration (gint64 duration)
{
  ADD (", %.7f secs]", PETRI_SECONDS (duration));
}

static gint64
get_duration (const PetriPause *pause)
{
  return pause->end_time - pause->start_time;
}

static void
end_line (PetriCpuTime cpu, gint64 duration)
{
  if (options.details)
    ADD (" [Times: user=%.2f sys=%.2f, real=%.2f secs] ", PETRI_SECONDS (cpu.user),
         PETRI_SECONDS (cpu.system), PETRI_SECONDS (duration));
  ADD ("\n");
}

static void
add_metaspace (const PetriPauseRecord *record)
{
  ADD (", [Metaspace: %luK->%luK(%luK)]", PETRI_KILOBYTES (record->classes_before.used),
       PETRI_KILOBYTES (record->classes_after.used), PETRI_KILOBYTES (record->classes_after.used));
}

static void
add_ages (const PetriPauseRecord *record)
{
  if (!options.tenuring || !record->has_ages)
    return;

  g_auto (GStrv) lines = petri_describe_ages (&record->ages);
  ADD ("\nDesired survivor size %lu bytes, new threshold %u (max %u)\n",
       (unsigned long) record->ages.desired_survivor_bytes, record->ages.threshold,
       record->ages.max_threshold);
  for (char **line = lines; *line != NULL && !is_dialect (PETRI_DIALECT_PARALLEL); line++)
    ADD ("%s\n", *line);
}

static void
add_failed_size (const PetriPauseRecord *record)
{
  for (guint i = 0; options.promotion_failure && i < record->reports->len; i++)
    {
      const PetriReport *report = &g_array_index (record->reports, PetriTimedReport, i).report;

      if (g_strcmp0 (report->name, record->pause.failure) == 0
          && record->pause.kind == PETRI_PAUSE_YOUNG)
        ADD (" (%spromotion failure size = %lu) ",
             petri_log_get_style ()->numbers_workers ? "0: " : "", report->bytes / 8);
    }
}

/* [DefNew: 5442K->640K(6144K), 0.0017366 secs] */
static void
add_timed_generation (const PetriPauseRecord *record)
{
  const PetriPause *pause = &record->pause;
  gboolean is_young = pause->kind == PETRI_PAUSE_YOUNG;

  add_stamps (pause->start_time);
  ADD ("[%s", is_young ? petri_log_get_style ()->young : petri_log_get_style ()->old);
  add_failed_size (record);
  if (pause->failure != NULL)
    ADD (" (%s)", pause->failure);
  add_ages (record);
  ADD (": ");
  add_change (&pause->before, &pause->after, is_young ? PETRI_YOUNG : PETRI_OLD);
  add_duration (get_duration (pause));
}

/* [PSYoungGen: 5442K->640K(6144K)] */
static void
add_parallel_generations (const PetriPauseRecord *record)
{
  const PetriPause *pause = &record->pause;

  add_ages (record);
  ADD ("%s[%s: ", pause->failure != NULL ? "--" : "", petri_log_get_style ()->young);
  add_change (&pause->before, &pause->after, PETRI_YOUNG);
  if (pause->kind != PETRI_PAUSE_YOUNG)
    {
      ADD ("] [%s: ", petri_log_get_style ()->old);
      add_change (&pause->before, &pause->after, PETRI_OLD);
    }
  ADD ("]");
}

static void
begin_collection (const PetriPause *pause)
{
  add_stamps (pause->start_time);
  ADD (pause->kind == PETRI_PAUSE_FULL ? "[Full GC " : "[GC ");
  if (pause->kind == PETRI_PAUSE_CYCLE)
    ADD ("(%s) ", translate (pause->name));
  else if (pause->cause != NULL)
    ADD ("(%s) ", translate (pause->cause));
}

/* The line began with @first, and ends with @last, which is usually the same. */
static void
end_collection (const PetriPauseRecord *first, const PetriPauseRecord *last)
{
  gint64 duration = last->pause.end_time - first->pause.start_time;
  PetriCpuTime cpu = last->cpu;

  if (first != last)
    cpu = (PetriCpuTime){ cpu.user + first->cpu.user, cpu.system + first->cpu.system };
  ADD (" ");
  add_change (&first->pause.before, &last->pause.after, PETRI_WHOLE_HEAP);
  if (options.details && last->pause.kind == PETRI_PAUSE_FULL)
    add_metaspace (last);
  add_duration (duration);
  end_line (cpu, duration);
}

static void
finish_unfinished (void)
{
  if (has_unfinished)
    end_collection (&unfinished, &unfinished);
  has_unfinished = FALSE;
}

static void
add_collection (const PetriPauseRecord *record)
{
  gboolean continues = has_unfinished && record->pause.start_time == unfinished.pause.end_time;
  gboolean is_timed =
      options.details && (is_dialect (PETRI_DIALECT_SERIAL) || is_dialect (PETRI_DIALECT_CMS));

  if (!continues)
    {
      finish_unfinished ();
      begin_collection (&record->pause);
    }
  if (is_timed)
    add_timed_generation (record);
  else if (options.details && is_dialect (PETRI_DIALECT_PARALLEL))
    add_parallel_generations (record);
  else
    add_ages (record);

  has_unfinished =
      is_timed && record->pause.kind == PETRI_PAUSE_YOUNG && record->pause.failure != NULL;
  if (has_unfinished)
    unfinished = *record;
  else
    end_collection (continues ? &unfinished : record, record);
}

static void
add_cms_pause (const PetriPauseRecord *record)
{
  const PetriPause *pause = &record->pause;
  gboolean is_remark = petri_log_find_term (pause->name).is_remark;
  PetriSpaceUsage young = petri_usage_sum (&pause->after, PETRI_YOUNG);

  begin_collection (pause);
  if (options.details && is_remark)
    {
      ADD ("[YG occupancy: %lu K (%lu K)]", PETRI_KILOBYTES (young.used),
           PETRI_KILOBYTES (young.committed));
      add_stamps (pause->start_time);
      ADD ("[Rescan (parallel) ");
      add_duration (get_duration (pause));
    }
  if (options.details)
    {
      ADD (is_remark ? "[1 CMS-remark: " : "[1 CMS-initial-mark: ");
      add_occupancy (&pause->after, PETRI_OLD);
      ADD ("]");
    }
  ADD (" ");
  add_occupancy (&pause->after, PETRI_WHOLE_HEAP);
  add_duration (get_duration (pause));
  end_line (record->cpu, get_duration (pause));
}

static double
get_kilobytes (const PetriHeapUsage *usage, guint roles, gboolean committed)
{
  PetriSpaceUsage sum = petri_usage_sum (usage, roles);

  return (double) (committed ? sum.committed : sum.used) / 1024;
}

static void
add_g1_change (const char *name, const PetriPause *pause, guint roles)
{
  ADD ("%s: %.1fK(%.1fK)->%.1fK(%.1fK)", name, get_kilobytes (&pause->before, roles, FALSE),
       get_kilobytes (&pause->before, roles, TRUE), get_kilobytes (&pause->after, roles, FALSE),
       get_kilobytes (&pause->after, roles, TRUE));
}

static void
add_g1_details (const PetriPauseRecord *record)
{
  const PetriPause *pause = &record->pause;

  for (guint i = 0; pause->kind == PETRI_PAUSE_YOUNG && i < record->reports->len; i++)
    {
      const PetriReport *report = &g_array_index (record->reports, PetriTimedReport, i).report;

      if (report->kind == PETRI_REPORT_PHASE)
        ADD ("   [%s: %.1f ms]\n", report->name, PETRI_MILLISECONDS (report->duration));
    }
  add_g1_change ("   [Eden", pause, PETRI_EDEN);
  ADD (" Survivors: %.1fK->%.1fK", get_kilobytes (&pause->before, PETRI_SURVIVOR, FALSE),
       get_kilobytes (&pause->after, PETRI_SURVIVOR, FALSE));
  add_g1_change (" Heap", pause, PETRI_WHOLE_HEAP);
  ADD ("]");
  if (pause->kind == PETRI_PAUSE_FULL)
    add_metaspace (record);
  ADD ("\n");
}

static void
add_g1_title (const PetriPause *pause)
{
  if (pause->kind == PETRI_PAUSE_FULL)
    {
      begin_collection (pause);
      return;
    }
  add_stamps (pause->start_time);
  if (pause->kind == PETRI_PAUSE_CYCLE)
    ADD ("[GC %s", translate (pause->name));
  else
    ADD ("[GC pause (%s) %s%s", pause->cause != NULL ? pause->cause : "G1 Evacuation Pause",
         translate (pause->name),
         pause->failure == NULL ? ""
         : options.details      ? " (to-space exhausted)"
                                : "--");
}

static void
add_g1_pause (const PetriPauseRecord *record)
{
  const PetriPause *pause = &record->pause;

  add_g1_title (pause);
  add_ages (record);
  if (pause->kind == PETRI_PAUSE_YOUNG ? !options.details
                                       : !petri_log_find_term (pause->name).is_remark)
    {
      ADD (" ");
      add_change (&pause->before, &pause->after, PETRI_WHOLE_HEAP);
    }
  add_duration (get_duration (pause));
  if (options.details)
    ADD ("\n");
  if (options.details && pause->kind != PETRI_PAUSE_CYCLE)
    add_g1_details (record);
  end_line (record->cpu, get_duration (pause));
}

static void
add_heap (const PetriHeapUsage *usage, PetriMetadataUsage classes)
{
  g_auto (GStrv) lines = petri_describe_heap (usage, classes);

  for (char **line = lines; *line != NULL; line++)
    ADD ("%s\n", *line);
}

static void
add_before_pause (const PetriPauseRecord *record)
{
  const PetriPause *pause = &record->pause;

  if (options.running_time)
    {
      add_stamps (pause->start_time);
      ADD ("Application time: %.7f seconds\n", PETRI_SECONDS (pause->start_time - last_end_time));
    }
  if (options.heap_at_gc && pause->kind != PETRI_PAUSE_CYCLE)
    {
      ADD ("{Heap before GC invocations=%u (full %u):\n", collection_count, full_count);
      add_heap (&pause->before, record->classes_before);
    }
}

static void
add_after_pause (const PetriPauseRecord *record)
{
  const PetriPause *pause = &record->pause;

  last_end_time = pause->end_time;
  collection_count += pause->kind != PETRI_PAUSE_CYCLE;
  full_count += pause->kind == PETRI_PAUSE_FULL;
  if (options.heap_at_gc && pause->kind != PETRI_PAUSE_CYCLE)
    {
      ADD ("Heap after GC invocations=%u (full %u):\n", collection_count, full_count);
      add_heap (&pause->after, record->classes_after);
      ADD ("}\n");
    }
  if (options.stopped_time)
    {
      add_stamps (pause->end_time);
      ADD ("Total time for which application threads were stopped: %.7f seconds, "
           "Stopping threads took: %.7f seconds\n",
           PETRI_SECONDS (get_duration (pause)),
           PETRI_SECONDS (record->stopped_time - pause->start_time));
    }
}

static void
write_pause (const PetriPauseRecord *record)
{
  const PetriPause *pause = &record->pause;

  if (!has_unfinished)
    add_before_pause (record);

  if (is_dialect (PETRI_DIALECT_G1))
    add_g1_pause (record);
  else if (is_dialect (PETRI_DIALECT_CMS) && pause->kind == PETRI_PAUSE_CYCLE)
    {
      finish_unfinished ();
      add_cms_pause (record);
    }
  else
    add_collection (record);
  if (has_unfinished)
    return;

  add_after_pause (record);
  flush ();
}

/* "Concurrent Mark" is "concurrent-mark" here. */
static char *
name_concurrent_phase (const char *name)
{
  return g_strdelimit (g_ascii_strdown (translate (name), -1), " ", '-');
}

static void
add_concurrent_phase (const PetriTimedReport *timed, PetriCpuTime cpu)
{
  const PetriReport *report = &timed->report;
  g_autofree char *name = name_concurrent_phase (report->name);
  gboolean is_cms = is_dialect (PETRI_DIALECT_CMS);
  double seconds = PETRI_SECONDS (report->duration);

  if (*name == '\0')
    return;
  add_stamps (timed->time);
  if (report->kind == PETRI_REPORT_CONCURRENT_BEGIN)
    ADD ("[%s%s-start]\n", is_cms ? "CMS-" : "GC ", name);
  else if (!is_cms)
    ADD ("[GC %s-end, %.7f secs]\n", name, seconds);
  else
    {
      ADD ("[CMS-%s: %.3f/%.3f secs]", name, seconds, seconds);
      end_line (cpu, report->duration);
    }
}

static void
write_report (const PetriTimedReport *timed, guint number, PetriCpuTime cpu)
{
  PetriReportKind kind = timed->report.kind;
  g_autofree char *line_so_far = g_strdup (text->str);

  if ((kind != PETRI_REPORT_CONCURRENT_BEGIN && kind != PETRI_REPORT_CONCURRENT_END)
      || (is_dialect (PETRI_DIALECT_CMS) && !options.details))
    return;
  g_string_truncate (text, 0);
  add_concurrent_phase (timed, cpu);
  flush ();
  g_string_assign (text, line_so_far);
}

static void
write_exit (const PetriEvent *event, const PetriHeapUsage *usage)
{
  finish_unfinished ();
  if (options.details)
    {
      ADD ("Heap\n");
      add_heap (usage, petri_metadata_get_usage ());
    }
  flush ();
}

static void
read_options (const PetriSettingsReader *settings)
{
  options.details = settings->get_boolean ("gc-log.details");
  options.time_stamps = settings->is_set ("gc-log.time-stamps")
                            ? settings->get_boolean ("gc-log.time-stamps")
                            : settings->is_set ("gc-log.classic-file");
  options.date_stamps = settings->get_boolean ("gc-log.date-stamps");
  options.tenuring = settings->get_boolean ("gc-log.tenuring");
  options.promotion_failure = settings->get_boolean ("gc-log.promotion-failure");
  options.stopped_time = settings->get_boolean ("gc-log.stopped-time");
  options.running_time = settings->get_boolean ("gc-log.running-time");
  options.heap_at_gc = settings->get_boolean ("gc-log.heap-at-gc");
}

gboolean
petri_classic_log_start (const PetriObserverHost *host, GPtrArray *formats, GError **error)
{
  static PetriLogFormat format = { write_pause, write_report, write_exit };
  const PetriSettingsReader *settings = host->settings;
  const char *file = settings->get_text ("gc-log.classic-file");
  PetriRotation rotation = { .file_size = (guint64) settings->get_number ("gc-log.file-size"),
                             .marks_current = TRUE };

  read_options (settings);
  if (file == NULL && !options.details && !options.tenuring && !options.stopped_time
      && !options.running_time && !options.heap_at_gc && !settings->get_boolean ("gc-log.classic"))
    return TRUE;

  if (settings->get_boolean ("gc-log.rotate"))
    rotation.file_count = (guint) settings->get_number ("gc-log.file-count");
  output = file != NULL ? petri_output_new_for_file (file, rotation, error)
                        : petri_output_new_for_stream (STDOUT_FILENO);
  text = g_string_new (NULL);
  format.wants_cpu_time = options.details;
  g_ptr_array_add (formats, &format);
  return output != NULL;
}

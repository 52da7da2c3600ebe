/* The gc-log observer: gathers the events of each pause, and hands them to the formats in use. */
#include "log.h"
#include "xlog.h"

#include <petri/gc-log.h>
#include <petri/thread.h>
#include <sys/resource.h>

GMutex petri_log_lock;

static GPtrArray *formats;
static PetriPauseRecord record;
static gboolean is_in_pause;
static gboolean measures_cpu_time;
static GStringChunk *texts; /* of the record's reports */
static gboolean counts_regions;
static PetriCpuTime concurrent_start;
static gint64 cycle_start;

/* A cycle that begins or ends within a pause is written after it. */
typedef struct
{
  PetriTimedReport timed;
  guint number;
} CycleReport;

static GArray *cycle_reports;

static PetriCpuTime
get_cpu_time_since (PetriCpuTime start)
{
  struct rusage usage;

  if (!measures_cpu_time || getrusage (RUSAGE_SELF, &usage) != 0)
    return (PetriCpuTime){ 0 };
  return (PetriCpuTime){
    (usage.ru_utime.tv_sec * G_USEC_PER_SEC + usage.ru_utime.tv_usec) * 1000 - start.user,
    (usage.ru_stime.tv_sec * G_USEC_PER_SEC + usage.ru_stime.tv_usec) * 1000 - start.system,
  };
}

static const PetriLogFormat *
get_format (guint index)
{
  return formats->pdata[index];
}

static void
count_region (const PetriArea *area, gpointer counts)
{
  ((PetriRegionCounts *) counts)->counts[area->role]++;
}

static PetriRegionCounts
count_regions (void)
{
  PetriRegionCounts counts = { 0 };

  if (counts_regions)
    petri_heap.collector->map (petri_heap.collector, count_region, &counts);
  return counts;
}

static void
write_cycle_reports (gint64 time)
{
  for (guint i = 0; i < cycle_reports->len; i++)
    {
      CycleReport *cycle = &g_array_index (cycle_reports, CycleReport, i);

      if (cycle->timed.report.kind == PETRI_REPORT_CYCLE_BEGIN)
        cycle_start = time;
      cycle->timed.time = time;
      cycle->timed.report.duration = time - cycle_start;
      for (guint j = 0; j < formats->len; j++)
        if (get_format (j)->write_cycle != NULL)
          get_format (j)->write_cycle (&cycle->timed, cycle->number);
    }
  g_array_set_size (cycle_reports, 0);
}

static void
begin_pause (const PetriEvent *event)
{
  is_in_pause = TRUE;
  g_array_set_size (record.reports, 0);
  g_string_chunk_clear (texts);
  record.has_ages = FALSE;
  record.stopped_time = event->time;
  record.regions_before = count_regions ();
  record.classes_before = petri_metadata_get_usage ();
  record.cpu = get_cpu_time_since ((PetriCpuTime){ 0 });
}

static void
finish_pause (const PetriEvent *event)
{
  is_in_pause = FALSE;
  record.pause = *event->pause;
  record.cpu = get_cpu_time_since (record.cpu);
  record.classes_after = petri_metadata_get_usage ();
  for (guint i = 0; i < formats->len; i++)
    get_format (i)->write_pause (&record);
  write_cycle_reports (record.pause.end_time);
}

static const char *
keep_text (const char *text)
{
  return text != NULL ? g_string_chunk_insert (texts, text) : NULL;
}

static void
write_report (const PetriTimedReport *timed)
{
  PetriCpuTime cpu = get_cpu_time_since (concurrent_start);
  guint number = timed->report.kind == PETRI_REPORT_DECISION ? record.pause.number
                                                             : petri_heap_get_cycle_number ();

  if (timed->report.kind == PETRI_REPORT_CONCURRENT_BEGIN)
    concurrent_start = get_cpu_time_since ((PetriCpuTime){ 0 });
  for (guint i = 0; i < formats->len; i++)
    get_format (i)->write_report (timed, number, cpu);
}

static void
take_report (const PetriEvent *event)
{
  PetriTimedReport timed = { event->time, *event->report };
  PetriReportKind kind = timed.report.kind;

  if (kind == PETRI_REPORT_AGES)
    {
      record.has_ages = TRUE;
      record.ages = *timed.report.ages;
    }
  else if (kind == PETRI_REPORT_CYCLE_BEGIN || kind == PETRI_REPORT_CYCLE_END)
    {
      timed.report.name = g_intern_string (timed.report.name);
      g_array_append_vals (cycle_reports, &(CycleReport){ timed, petri_heap_get_cycle_number () },
                           timed.report.name != NULL);
      if (!is_in_pause)
        write_cycle_reports (event->time);
    }
  else if (is_in_pause && (kind == PETRI_REPORT_PHASE || kind == PETRI_REPORT_DECISION))
    {
      timed.report.name = keep_text (timed.report.name);
      timed.report.reason = keep_text (timed.report.reason);
      g_array_append_val (record.reports, timed);
    }
  else
    write_report (&timed);
}

/* Other threads may collect again before the process ends, but the summary stays the last word. */
static void
finish (const PetriEvent *event)
{
  PetriHeapUsage usage;

  petri_heap.collector->get_usage (petri_heap.collector, &usage);
  for (guint i = 0; i < formats->len; i++)
    get_format (i)->write_exit (event, &usage);
  g_ptr_array_set_size (formats, 0);
}

static void
listen (const PetriEvent *event, gpointer data)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&petri_log_lock);

  if (event->kind == PETRI_EVENT_PAUSE_BEGIN)
    begin_pause (event);
  else if (event->kind == PETRI_EVENT_PAUSE_END)
    record.regions_after = count_regions ();
  else if (event->kind == PETRI_EVENT_PAUSE_DONE)
    finish_pause (event);
  else if (event->kind == PETRI_EVENT_REPORT)
    take_report (event);
  else
    finish (event);
}

static void
follow_formats (const PetriObserverHost *host)
{
  static gboolean is_listening;

  /* Measured time would make a deterministic run's log differ from one run to the next. */
  for (guint i = 0; i < formats->len && !petri_scheduler_is_deterministic (); i++)
    measures_cpu_time |= get_format (i)->wants_cpu_time;
  for (guint i = 0; i < formats->len; i++)
    counts_regions |= get_format (i)->wants_region_counts;
  if (formats->len == 0 || is_listening)
    return;
  host->subscribe (PETRI_EVENT_BIT (PETRI_EVENT_PAUSE_BEGIN)
                       | PETRI_EVENT_BIT (PETRI_EVENT_PAUSE_END)
                       | PETRI_EVENT_BIT (PETRI_EVENT_PAUSE_DONE)
                       | PETRI_EVENT_BIT (PETRI_EVENT_REPORT) | PETRI_EVENT_BIT (PETRI_EVENT_EXIT),
                   listen, NULL);
  is_listening = TRUE;
}

static gboolean
start (const PetriObserverHost *host, GError **error)
{
  formats = g_ptr_array_new ();
  texts = g_string_chunk_new (1024);
  record.reports = g_array_new (FALSE, FALSE, sizeof (PetriTimedReport));
  cycle_reports = g_array_new (FALSE, FALSE, sizeof (CycleReport));
  if (!petri_unified_log_start (host, formats, error)
      || !petri_classic_log_start (host, formats, error)
      || !petri_json_log_start (host, formats, error))
    return FALSE;
  follow_formats (host);
  return TRUE;
}

/* The world is stopped, so that a log never starts in the middle of a pause. */
static gboolean
configure (PetriThread *thread, const char *option, GError **error)
{
  static const PetriObserverHost host = { &petri_settings, petri_events_subscribe,
                                          petri_counter_declare };

  petri_world_stop (thread);
  g_mutex_lock (&petri_log_lock);
  gboolean has_changed =
      (formats != NULL || start (&host, error)) && petri_xlog_change (option, error);
  if (has_changed)
    {
      petri_unified_log_update (&host, formats);
      follow_formats (&host);
    }
  g_mutex_unlock (&petri_log_lock);
  petri_world_resume ();
  return has_changed;
}

static gboolean
is_printed (const char *tags)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&petri_log_lock);

  return petri_xlog_is_printed (tags);
}

const PetriPlugin *
petri_plugin_describe (void)
{
  static const PetriSetting settings[] = {
    { "gc-log.file", PETRI_SETTING_PATH, NULL,
      "A log of collections: JSON Lines if it ends in .jsonl, or else as -Xlog:gc writes it" },
    { "gc-log.mark", PETRI_SETTING_TEXT, NULL,
      "A pattern: each printed line that matches puts the totals so far in the JSON log" },
    { "gc-log.perf-events", PETRI_SETTING_WORDS, NULL,
      "NAME=DESCRIPTOR pairs of open perf events, to count during pauses; experiments set it" },
    { "gc-log.xlog", PETRI_SETTING_WORDS, NULL,
      "Unified logs, each written as after -Xlog: (gc*:file=gc.txt:uptime)" },
    { "gc-log.classic", PETRI_SETTING_BOOLEAN, "false",
      "Print HotSpot 8's log, to standard output unless classic-file is set" },
    { "gc-log.classic-file", PETRI_SETTING_PATH, NULL, "Write HotSpot 8's log to this file" },
    { "gc-log.details", PETRI_SETTING_BOOLEAN, "false",
      "Print the classic log, with generations and processor time" },
    { "gc-log.time-stamps", PETRI_SETTING_BOOLEAN, NULL,
      "Start classic lines with the uptime; default: in a file" },
    { "gc-log.date-stamps", PETRI_SETTING_BOOLEAN, "false", "Start classic lines with the date" },
    { "gc-log.tenuring", PETRI_SETTING_BOOLEAN, "false", "Add the age table to the classic log" },
    { "gc-log.promotion-failure", PETRI_SETTING_BOOLEAN, "false",
      "Add the size of an object that could not be promoted to the classic log" },
    { "gc-log.stopped-time", PETRI_SETTING_BOOLEAN, "false",
      "Add how long threads were stopped to the classic log" },
    { "gc-log.running-time", PETRI_SETTING_BOOLEAN, "false",
      "Add how long threads ran between pauses to the classic log" },
    { "gc-log.heap-at-gc", PETRI_SETTING_BOOLEAN, "false",
      "Add the generations before and after each collection to the classic log" },
    { "gc-log.rotate", PETRI_SETTING_BOOLEAN, "false", "Rotate the classic log's file" },
    { "gc-log.file-count", PETRI_SETTING_INTEGER, "5", "How many files that rotation keeps", 1,
      1000 },
    { "gc-log.file-size", PETRI_SETTING_SIZE, "20m", "The size at which that rotation happens" },
    { NULL },
  };
  static const PetriGcLogInterface interface = { { start }, configure, is_printed };
  static const PetriPlugin plugin = {
    .interface_version = PETRI_INTERFACE_VERSION,
    .kind = PETRI_PLUGIN_OBSERVER,
    .name = "gc-log",
    .summary = "Logs collections as JSON Lines, or in either of HotSpot's formats",
    .settings = settings,
    .interface = &interface,
  };
  return &plugin;
}

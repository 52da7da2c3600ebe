/* The lines of the unified log, as HotSpot 17 words them. */
#include "log.h"
#include "xlog.h"

#include <petri/vm.h>

#define INFO(tags, ...) petri_xlog_print (PETRI_TAGS_##tags, PETRI_LEVEL_INFO, __VA_ARGS__)

static void
print_concurrent (PetriTags tags, const PetriTimedReport *timed, guint number)
{
  const PetriReport *report = &timed->report;

  if (report->kind == PETRI_REPORT_CONCURRENT_BEGIN || report->kind == PETRI_REPORT_CYCLE_BEGIN)
    petri_xlog_print (tags, PETRI_LEVEL_INFO, timed->time, "GC(%u) %s", number, report->name);
  else
    petri_xlog_print (tags, PETRI_LEVEL_INFO, timed->time, "GC(%u) %s %.3fms", number, report->name,
                      PETRI_MILLISECONDS (report->duration));
}

/* Tools read the level info, and of a namesake's phases they know only HotSpot's. */
static void
print_phase (const PetriTimedReport *timed, guint number)
{
  const char *known_name = petri_log_find_term (timed->report.name).unified;
  gboolean is_plain = petri_log_get_style ()->dialect == PETRI_DIALECT_PLAIN;

  petri_xlog_print (PETRI_TAGS_PHASES,
                    known_name != NULL || is_plain ? PETRI_LEVEL_INFO : PETRI_LEVEL_DEBUG,
                    timed->time, "GC(%u) %s %.3fms", number, known_name ?: timed->report.name,
                    PETRI_MILLISECONDS (timed->report.duration));
}

static void
print_report (const PetriTimedReport *timed, guint number)
{
  const PetriReport *report = &timed->report;

  if (report->kind == PETRI_REPORT_PHASE)
    print_phase (timed, number);
  else if (report->kind == PETRI_REPORT_DECISION)
    petri_xlog_print (PETRI_TAGS_ERGO, PETRI_LEVEL_DEBUG, timed->time, "GC(%u) %s: %s", number,
                      report->name, report->reason);
  else
    print_concurrent (petri_log_get_style ()->dialect == PETRI_DIALECT_G1 ? PETRI_TAGS_MARKING
                                                                          : PETRI_TAGS_GC,
                      timed, number);
}

/* In the plain dialect, the phases of a full collection are numbered as they come. */
static void
print_reports (const PetriPauseRecord *record)
{
  gboolean numbers_phases = record->pause.kind == PETRI_PAUSE_FULL
                            && petri_log_get_style ()->dialect == PETRI_DIALECT_PLAIN;
  guint phase = 0;

  for (guint i = 0; i < record->reports->len; i++)
    {
      const PetriTimedReport *timed = &g_array_index (record->reports, PetriTimedReport, i);

      if (numbers_phases && timed->report.kind == PETRI_REPORT_PHASE)
        INFO (PHASES, timed->time, "GC(%u) Phase %u: %s %.3fms", record->pause.number, ++phase,
              timed->report.name, PETRI_MILLISECONDS (timed->report.duration));
      else
        print_report (timed, record->pause.number);
    }
}

static void
print_ages (const PetriAgeTable *ages, const PetriPause *pause)
{
  g_auto (GStrv) lines = petri_describe_ages (ages);

  petri_xlog_print (PETRI_TAGS_AGE, PETRI_LEVEL_DEBUG, pause->end_time,
                    "GC(%u) Desired survivor size %lu bytes, new threshold %u (max threshold %u)",
                    pause->number, (unsigned long) ages->desired_survivor_bytes, ages->threshold,
                    ages->max_threshold);
  petri_xlog_print (PETRI_TAGS_AGE, PETRI_LEVEL_TRACE, pause->end_time,
                    "GC(%u) Age table with threshold %u (max threshold %u)", pause->number,
                    ages->threshold, ages->max_threshold);
  for (char **line = lines; *line != NULL; line++)
    petri_xlog_print (PETRI_TAGS_AGE, PETRI_LEVEL_TRACE, pause->end_time, "GC(%u) %s",
                      pause->number, *line);
}

static char *
describe_change (const char *name, PetriSpaceUsage before, PetriSpaceUsage after)
{
  return g_strdup_printf ("%s: %luK(%luK)->%luK(%luK)", name, PETRI_KILOBYTES (before.used),
                          PETRI_KILOBYTES (before.committed), PETRI_KILOBYTES (after.used),
                          PETRI_KILOBYTES (after.committed));
}

static char *
describe_spaces (const char *name, const PetriPause *pause, guint roles)
{
  return describe_change (name, petri_usage_sum (&pause->before, roles),
                          petri_usage_sum (&pause->after, roles));
}

static void
print_generations (const PetriPause *pause)
{
  g_autofree char *young = describe_spaces (petri_log_get_style ()->young, pause, PETRI_YOUNG);
  g_autofree char *eden = describe_spaces ("Eden", pause, PETRI_EDEN);
  g_autofree char *survivor = describe_spaces ("From", pause, PETRI_SURVIVOR);
  g_autofree char *old = describe_spaces (petri_log_get_style ()->old, pause, PETRI_OLD);

  if (petri_usage_sum (&pause->after, PETRI_YOUNG).committed > 0)
    INFO (HEAP, pause->end_time, "GC(%u) %s %s %s", pause->number, young, eden, survivor);
  INFO (HEAP, pause->end_time, "GC(%u) %s", pause->number, old);
}

/* A lone space's line adds little to the pause's own. */
static void
print_own_spaces (const PetriPause *pause)
{
  for (guint i = 0; i < pause->after.space_count; i++)
    {
      g_autofree char *change = describe_change (pause->after.spaces[i].name,
                                                 pause->before.spaces[i], pause->after.spaces[i]);

      petri_xlog_print (PETRI_TAGS_HEAP,
                        pause->after.space_count > 1 ? PETRI_LEVEL_INFO : PETRI_LEVEL_DEBUG,
                        pause->end_time, "GC(%u) %s", pause->number, change);
    }
}

static gboolean
counts_regions (void)
{
  return petri_log_get_style ()->dialect == PETRI_DIALECT_G1 && petri_heap.collector->map != NULL;
}

/* Young regions are followed by how many their space, among @roles, may have. */
static void
print_regions (const PetriPauseRecord *record, const char *name, PetriAreaRole role, guint roles)
{
  const PetriPause *pause = &record->pause;
  g_autofree char *capacity = g_strdup_printf (
      "(%lu)", petri_usage_sum (&pause->after, roles).committed / pause->after.region_size);

  INFO (HEAP, pause->end_time, "GC(%u) %s regions: %u->%u%s", pause->number, name,
        record->regions_before.counts[role], record->regions_after.counts[role],
        roles != 0 ? capacity : "");
}

static PetriSpaceUsage
get_metaspace (const PetriMetadataUsage *classes)
{
  return (PetriSpaceUsage){ .used = classes->used, .committed = classes->used };
}

static void
print_spaces (const PetriPauseRecord *record)
{
  PetriDialect dialect = petri_log_get_style ()->dialect;
  const PetriPause *pause = &record->pause;
  g_autofree char *metaspace = describe_change ("", get_metaspace (&record->classes_before),
                                                get_metaspace (&record->classes_after));

  if (dialect != PETRI_DIALECT_PLAIN && dialect != PETRI_DIALECT_G1)
    print_generations (pause);
  else if (!counts_regions () || pause->after.region_size == 0)
    print_own_spaces (pause);
  else
    {
      print_regions (record, "Eden", PETRI_AREA_EDEN, PETRI_EDEN);
      print_regions (record, "Survivor", PETRI_AREA_SURVIVOR, PETRI_SURVIVOR);
      print_regions (record, "Old", PETRI_AREA_OLD, 0);
      print_regions (record, "Humongous", PETRI_AREA_HUMONGOUS, 0);
    }
  /* Petri has no separate space for class pointers. */
  INFO (METASPACE, pause->end_time, "GC(%u) Metaspace%s NonClass%s Class: 0K(0K)->0K(0K)",
        pause->number, metaspace, metaspace);
}

static void
print_young_failure (const PetriPause *pause)
{
  PetriDialect dialect = petri_log_get_style ()->dialect;
  gboolean is_promotion = dialect != PETRI_DIALECT_G1 && dialect != PETRI_DIALECT_PLAIN;

  petri_xlog_print (is_promotion ? PETRI_TAGS_PROMOTION : PETRI_TAGS_GC, PETRI_LEVEL_INFO,
                    pause->end_time, "GC(%u) %c%s", pause->number,
                    g_ascii_toupper (pause->failure[0]), pause->failure + 1);
}

/* The failure that a pause makes up for reads as a second cause, which tools pass over. */
static char *
describe_pause (const PetriPause *pause)
{
  GString *title = g_string_new (NULL);

  g_string_printf (title, "GC(%u) Pause %s", pause->number, pause->name);
  if (pause->cause != NULL)
    g_string_append_printf (title, " (%s)", pause->cause);
  if (pause->failure != NULL && pause->kind != PETRI_PAUSE_YOUNG)
    g_string_append_printf (title, " (%c%s)", g_ascii_toupper (pause->failure[0]),
                            pause->failure + 1);
  return g_string_free (title, FALSE);
}

static gint64 last_end; /* of any stop of the world */

/* The time that threads took to stop is not known apart. */
static void
write_stop (const PetriEvent *event, gpointer unused)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&petri_log_lock);
  const PetriStall *stop = event->stall;

  INFO (SAFEPOINT, event->time, "Safepoint \"%s\", Time since last: %ld ns, Total: %ld ns",
        stop->cause, stop->start_time - last_end, event->time - stop->start_time);
  last_end = event->time;
}

static void
print_safepoint (const PetriPauseRecord *record)
{
  const PetriPause *pause = &record->pause;

  INFO (SAFEPOINT, pause->end_time,
        "Safepoint \"Pause %s\", Time since last: %ld ns, Reaching safepoint: %ld ns, "
        "Cleanup: 0 ns, At safepoint: %ld ns, Total: %ld ns",
        pause->name, pause->start_time - last_end, record->stopped_time - pause->start_time,
        pause->end_time - record->stopped_time, pause->end_time - pause->start_time);
  last_end = pause->end_time;
}

static void
write_pause (const PetriPauseRecord *record)
{
  const PetriPause *pause = &record->pause;
  PetriSpaceUsage after = petri_usage_sum (&pause->after, PETRI_WHOLE_HEAP);
  gint64 duration = pause->end_time - pause->start_time;
  g_autofree char *title = describe_pause (pause);

  INFO (START, pause->start_time, "%s", title);
  print_reports (record);
  if (record->has_ages)
    print_ages (&record->ages, pause);
  if (pause->failure != NULL && pause->kind == PETRI_PAUSE_YOUNG)
    print_young_failure (pause);
  if (pause->kind != PETRI_PAUSE_CYCLE
      && (petri_xlog_is_wanted (PETRI_TAGS_HEAP, PETRI_LEVEL_INFO)
          || petri_xlog_is_wanted (PETRI_TAGS_METASPACE, PETRI_LEVEL_INFO)))
    print_spaces (record);
  INFO (GC, pause->end_time, "%s %luM->%luM(%luM) %.3fms", title,
        PETRI_MEGABYTES (petri_usage_sum (&pause->before, PETRI_WHOLE_HEAP).used),
        PETRI_MEGABYTES (after.used), PETRI_MEGABYTES (after.committed),
        PETRI_MILLISECONDS (duration));
  INFO (CPU, pause->end_time, "GC(%u) User=%.2fs Sys=%.2fs Real=%.2fs", pause->number,
        PETRI_SECONDS (record->cpu.user), PETRI_SECONDS (record->cpu.system),
        PETRI_SECONDS (duration));
  print_safepoint (record);
  petri_xlog_flush ();
}

static void
write_report (const PetriTimedReport *timed, guint number, PetriCpuTime cpu)
{
  print_report (timed, number);
  petri_xlog_flush ();
}

static void
write_cycle (const PetriTimedReport *timed, guint number)
{
  print_concurrent (PETRI_TAGS_GC, timed, number);
  petri_xlog_flush ();
}

static void
write_exit (const PetriEvent *event, const PetriHeapUsage *usage)
{
  g_auto (GStrv) lines = petri_describe_heap (usage, petri_metadata_get_usage ());

  INFO (EXIT, event->time, "Heap");
  for (char **line = lines; *line != NULL; line++)
    INFO (EXIT, event->time, "%s", *line);
  petri_xlog_flush ();
}

static void
write_class_event (const PetriEvent *event, gpointer data)
{
  const PetriClassEvent *step = event->class_event;

  if (step->step != PETRI_CLASS_STEP_LOAD && step->step != PETRI_CLASS_STEP_UNLOAD)
    return;

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&petri_log_lock);
  g_autofree char *name = petri_class_dup_java_name (step->klass);
  if (step->step == PETRI_CLASS_STEP_LOAD)
    INFO (CLASS_LOAD, event->time, "%s source: %s", name,
          step->klass->source != NULL ? step->klass->source : step->klass->loader->name);
  else
    INFO (CLASS_UNLOAD, event->time, "unloading class %s", name);
  petri_xlog_flush ();
}

static void
write_opening (void)
{
  const PetriHost *host = petri_heap.host;
  gint64 now = petri_clock_now ();
  PetriHeapUsage usage = { 0 };

  petri_heap.collector->get_usage (petri_heap.collector, &usage);
  INFO (GC, now, "Using %s", petri_heap.collector->title);
  INFO (INIT, now, "Version: Petri " PETRI_VERSION);
  INFO (INIT, now, "CPUs: %u available", petri_scheduler_get_processor_count ());
  if (usage.region_size >= 1 << 20)
    INFO (INIT, now, "Heap Region Size: %luM", PETRI_MEGABYTES (usage.region_size));
  INFO (INIT, now, "Heap Initial Capacity: %luM", PETRI_MEGABYTES (host->initial_size));
  INFO (INIT, now, "Heap Max Capacity: %luM", PETRI_MEGABYTES (host->maximum_size));
  petri_xlog_flush ();
}

void
petri_unified_log_update (const PetriObserverHost *host, GPtrArray *formats)
{
  static PetriLogFormat format = { write_pause, write_report, write_exit,
                                   .write_cycle = write_cycle };
  static gboolean follows_classes;
  static gboolean follows_stops;
  gboolean is_wanted = FALSE;

  for (PetriTags tags = 0; tags < PETRI_TAGS_CLASS_LOAD; tags++)
    is_wanted |= petri_xlog_is_wanted (tags, PETRI_LEVEL_INFO);
  format.wants_cpu_time = petri_xlog_is_wanted (PETRI_TAGS_CPU, PETRI_LEVEL_INFO);
  format.wants_region_counts =
      counts_regions () && petri_xlog_is_wanted (PETRI_TAGS_HEAP, PETRI_LEVEL_INFO);
  if (is_wanted && !g_ptr_array_find (formats, &format, NULL))
    g_ptr_array_add (formats, &format);
  if (!follows_classes
      && (petri_xlog_is_wanted (PETRI_TAGS_CLASS_LOAD, PETRI_LEVEL_INFO)
          || petri_xlog_is_wanted (PETRI_TAGS_CLASS_UNLOAD, PETRI_LEVEL_INFO)))
    {
      host->subscribe (PETRI_EVENT_BIT (PETRI_EVENT_CLASS), write_class_event, NULL);
      follows_classes = TRUE;
    }
  if (!follows_stops && petri_xlog_is_wanted (PETRI_TAGS_SAFEPOINT, PETRI_LEVEL_INFO))
    {
      host->subscribe (PETRI_EVENT_BIT (PETRI_EVENT_STOP), write_stop, NULL);
      follows_stops = TRUE;
    }
}

gboolean
petri_unified_log_start (const PetriObserverHost *host, GPtrArray *formats, GError **error)
{
  if (!petri_xlog_start (host->settings, error))
    return FALSE;
  petri_unified_log_update (host, formats);
  write_opening ();
  return TRUE;
}

/* The replay observer: records each pause, and at the end writes a page that plays them. */
#include "replay.h"

#include <petri/file-names.h>
#include <petri/heap-tools.h>
#include <petri/output-files.h>
#include <petri/registry.h>

#define MOST_NOTES 6
#define TRACE_BYTES (1 << 20)

/* Follows the PetriPauseKinds. */
#define EXIT_STEP 3

typedef enum
{
  DECIDED_WITHIN,
  DECIDED_BEFORE,
  RAN_BEFORE, /* a concurrent phase */
} NoteKind;

static GMutex lock;
static char *file;
static PetriRecording recording;
static gboolean has_ended;

/* The step in the making. */
static struct
{
  gboolean is_in_pause;
  PetriStep step;
  GString *notes, *arrivals, *changes;
  guint note_counts[RAN_BEFORE + 1];
  gint threshold;
  guint64 allocated_bytes;
  gint64 own_time; /* spent recording, which is no part of the pause */
} next;

static const PetriLoaderTraceInterface *tracer;
static char trace[TRACE_BYTES];
static FILE *trace_stream;

static gboolean
is_full (void)
{
  return recording.steps->len >= petri_settings.get_number ("replay.max-pauses");
}

static void
take_report (const PetriReport *report)
{
  NoteKind kind = report->kind == PETRI_REPORT_CONCURRENT_END ? RAN_BEFORE
                  : next.is_in_pause                          ? DECIDED_WITHIN
                                                              : DECIDED_BEFORE;

  if (report->kind == PETRI_REPORT_AGES)
    next.threshold = (gint) report->ages->threshold;
  if ((report->kind != PETRI_REPORT_DECISION && kind != RAN_BEFORE)
      || next.note_counts[kind]++ >= (kind == DECIDED_WITHIN ? MOST_NOTES : MOST_NOTES / 2))
    return;
  g_string_append_printf (petri_next_element (next.notes), "[%d,%d,%lu", kind,
                          petri_texts_add (report->name),
                          kind == RAN_BEFORE ? (guint64) report->duration / 1000 : report->bytes);
  if (kind != RAN_BEFORE)
    petri_texts_append_sentence (next.notes, report->reason);
  g_string_append_c (next.notes, ']');
}

static void
begin_step (gboolean is_pause)
{
  g_autoptr (PetriHeapMap) map = petri_frame_map_heap ();

  next.is_in_pause = TRUE;
  next.threshold = -1;
  next.step = (PetriStep){ .before = petri_frame_new (map) };
  next.allocated_bytes = petri_heap_get_allocated_bytes ();
  if (is_pause)
    petri_followed_choose (next.arrivals, map);
}

static void
end_pause (void)
{
  g_autoptr (PetriHeapMap) map = petri_frame_map_heap ();

  next.step.after = petri_frame_new (map);
  petri_followed_review (next.changes, map);
}

static void
finish_step (const PetriPause *pause, gint kind)
{
  next.step.facts =
      g_strdup_printf ("%u,%d,%d,%d,%d,%ld,%ld,%lu,%lu,%lu,%d,[%s],[%s],[%s]", pause->number, kind,
                       petri_texts_add (pause->name), petri_texts_add (pause->cause),
                       petri_texts_add (pause->failure), pause->start_time / 1000000,
                       MAX (pause->end_time - pause->start_time - next.own_time, 0) / 1000,
                       next.allocated_bytes / 1024, petri_round_to_kilobytes (pause->copied_bytes),
                       petri_round_to_kilobytes (pause->promoted_bytes), next.threshold,
                       next.notes->str, next.arrivals->str, next.changes->str);
  g_array_append_val (recording.steps, next.step);
  g_string_truncate (next.notes, 0);
  g_string_truncate (next.arrivals, 0);
  g_string_truncate (next.changes, 0);
  memset (next.note_counts, 0, sizeof next.note_counts);
  next.is_in_pause = FALSE;
  next.own_time = 0;
}

static void
listen (const PetriEvent *event, gpointer data)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  gint64 start = petri_clock_now ();

  if (has_ended || is_full ())
    recording.omitted_pauses += !has_ended && event->kind == PETRI_EVENT_PAUSE_DONE;
  else if (event->kind == PETRI_EVENT_REPORT)
    take_report (event->report);
  else if (event->kind == PETRI_EVENT_PAUSE_DONE)
    finish_step (event->pause, event->pause->kind);
  else
    {
      if (event->kind == PETRI_EVENT_PAUSE_BEGIN)
        begin_step (TRUE);
      else
        end_pause ();
      next.own_time += petri_clock_now () - start;
    }
}

/* A full buffer ends within a line. */
static void
end_trace (void)
{
  tracer->copy_json_to (NULL);
  recording.is_trace_cut = fflush (trace_stream) != 0 || ferror (trace_stream);
  (void) fclose (trace_stream);
  trace[TRACE_BYTES - 1] = '\0';
  *(strrchr (trace, '\n') ?: trace) = '\0';
  recording.loader_trace = trace;
}

static void
finish (const PetriEvent *event, gpointer data)
{
  g_autoptr (GError) error = NULL;

  petri_world_stop (event->thread);
  g_mutex_lock (&lock);
  begin_step (FALSE);
  finish_step (&(PetriPause){ .start_time = event->time }, EXIT_STEP);
  has_ended = TRUE;
  g_mutex_unlock (&lock);
  petri_world_resume ();

  end_trace ();
  if (!petri_page_write (&recording, file, &error))
    g_printerr ("petri: replay: %s\n", error->message);
}

static gboolean
read_other_run (const PetriSettingsReader *settings, GError **error)
{
  const char *path = settings->get_text ("replay.beside");

  if (path == NULL || (recording.other_run = petri_page_read_run (path, error)) != NULL)
    return TRUE;
  g_prefix_error (error, "%s: replay.beside: ", settings->get_origin ("replay.beside"));
  return FALSE;
}

/* The tracer writes nothing unless its own settings have started it. */
static gboolean
start_trace (GError **error)
{
  const PetriPlugin *plugin = petri_registry_load (PETRI_PLUGIN_OBSERVER, "loader-trace", error);

  if (plugin == NULL)
    return FALSE;
  tracer = plugin->interface;
  trace_stream = fmemopen (trace, sizeof trace, "w");
  tracer->copy_json_to (trace_stream);
  return TRUE;
}

static gboolean
start (const PetriObserverHost *host, GError **error)
{
  const char *pattern = host->settings->get_text ("replay.file");

  if (pattern == NULL)
    return TRUE;
  file = petri_file_name_expand (pattern, 0);
  if (!petri_file_check_writable (file, host->settings->get_origin ("replay.file"), error)
      || !read_other_run (host->settings, error) || !start_trace (error))
    return FALSE;

  recording.steps = g_array_new (FALSE, FALSE, sizeof (PetriStep));
  next.notes = g_string_new (NULL);
  next.arrivals = g_string_new (NULL);
  next.changes = g_string_new (NULL);
  host->subscribe (
      PETRI_EVENT_BIT (PETRI_EVENT_PAUSE_BEGIN) | PETRI_EVENT_BIT (PETRI_EVENT_PAUSE_END)
          | PETRI_EVENT_BIT (PETRI_EVENT_PAUSE_DONE) | PETRI_EVENT_BIT (PETRI_EVENT_REPORT),
      listen, NULL);
  host->subscribe (PETRI_EVENT_BIT (PETRI_EVENT_EXIT), finish, NULL);
  return TRUE;
}

const PetriPlugin *
petri_plugin_describe (void)
{
  static const PetriSetting settings[] = {
    { "replay.file", PETRI_SETTING_PATH, NULL, "An HTML page that plays the run's pauses" },
    { "replay.beside", PETRI_SETTING_PATH, NULL,
      "An earlier page, whose run is shown beside this" },
    { "replay.follow", PETRI_SETTING_WORDS, NULL,
      "Follow objects of these classes, such as shop.* or byte[]; default: of any" },
    { "replay.max-pauses", PETRI_SETTING_INTEGER, "20000", "The most pauses that are recorded", 1,
      1000000 },
    { NULL },
  };
  static const PetriObserverInterface interface = { start };
  static const PetriPlugin plugin = {
    .interface_version = PETRI_INTERFACE_VERSION,
    .kind = PETRI_PLUGIN_OBSERVER,
    .name = "replay",
    .summary = "Writes a page that plays a run: its pauses, its heap, and its loader trace",
    .settings = settings,
    .interface = &interface,
  };
  return &plugin;
}

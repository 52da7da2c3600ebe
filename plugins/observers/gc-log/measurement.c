/* Marks, the processor's counts during pauses, and the net length of stalls. */
#include "measurement.h"

#include "log.h"

#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define LONGEST_LINE (1 << 16)

/* Marks. */

static GRegex *mark_pattern;
static PetriMarkFunc mark_func;
static GString *lines[2]; /* what each stream has had since its last newline */
static guint pause_count;

static void
watch_output (const PetriEvent *event, gpointer unused)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&petri_log_lock);

  if (event->kind == PETRI_EVENT_PAUSE_BEGIN)
    {
      pause_count++;
      return;
    }

  const PetriOutputEvent *output = event->output;
  GString *line = lines[output->descriptor - 1];
  for (const char *at = output->bytes, *end = at + output->length; at < end;)
    {
      const char *newline = memchr (at, '\n', end - at);

      if (line->len < LONGEST_LINE)
        g_string_append_len (line, at, MIN ((newline != NULL ? newline : end) - at, LONGEST_LINE));
      if (newline == NULL)
        return;
      at = newline + 1;
      if (g_regex_match_full (mark_pattern, line->str, (gssize) line->len, 0, 0, NULL, NULL))
        mark_func (event, MAX (lseek (output->descriptor, 0, SEEK_CUR), 0) + (at - output->bytes),
                   pause_count);
      g_string_truncate (line, 0);
    }
}

gboolean
petri_marks_start (const PetriObserverHost *host, PetriMarkFunc func, GError **error)
{
  const char *pattern = host->settings->get_text ("gc-log.mark");

  if (pattern == NULL)
    return TRUE;
  mark_pattern = g_regex_new (pattern, G_REGEX_RAW, 0, error);
  if (mark_pattern == NULL)
    {
      g_prefix_error (error, "%s: ", host->settings->get_origin ("gc-log.mark"));
      return FALSE;
    }
  mark_func = func;
  lines[0] = g_string_new (NULL);
  lines[1] = g_string_new (NULL);
  host->subscribe (PETRI_EVENT_BIT (PETRI_EVENT_OUTPUT) | PETRI_EVENT_BIT (PETRI_EVENT_PAUSE_BEGIN),
                   watch_output, NULL);
  return TRUE;
}

/* The processor's counts. Whoever starts the VM opens them, so that they cover every thread. */

typedef struct
{
  int descriptor;
  guint64 at_begin;
  PetriCounter *paused;
} PerfEvent;

static void
read_perf_event (const PetriEvent *event, gpointer data)
{
  PerfEvent *self = data;
  guint64 values[3]; /* the count, and for how long it was enabled and counting */

  if (read (self->descriptor, values, sizeof values) != sizeof values)
    return;
  if (event->kind == PETRI_EVENT_PAUSE_BEGIN)
    self->at_begin = values[0];
  else
    petri_counter_add (self->paused, values[0] - self->at_begin);
}

gboolean
petri_perf_events_start (const PetriObserverHost *host, GError **error)
{
  for (const char *const *word = host->settings->get_list ("gc-log.perf-events"); *word != NULL;
       word++)
    {
      g_auto (GStrv) parts = g_strsplit (*word, "=", 2);
      guint64 descriptor;

      if (g_strv_length (parts) != 2
          || !g_ascii_string_to_unsigned (parts[1], 10, 3, G_MAXINT, &descriptor, NULL))
        {
          g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                       "%s: expected NAME=DESCRIPTOR, not %s",
                       host->settings->get_origin ("gc-log.perf-events"), *word);
          return FALSE;
        }
      /* The machine may lack the event. Then the number is free for one of the program's files. */
      if (ioctl ((int) descriptor, PERF_EVENT_IOC_ID, &(guint64){ 0 }) != 0)
        continue;

      g_autofree char *name = g_strdup_printf ("perf_%s_paused", parts[0]);
      PerfEvent event = { (int) descriptor, 0, host->declare_counter (name, PETRI_COUNTER_SUM) };
      host->subscribe (PETRI_EVENT_BIT (PETRI_EVENT_PAUSE_BEGIN)
                           | PETRI_EVENT_BIT (PETRI_EVENT_PAUSE_END),
                       read_perf_event, g_memdup2 (&event, sizeof event));
    }
  return TRUE;
}

/* Stalls. */

typedef struct
{
  gint64 start;
  gint64 end;
} Interval;

static GArray *pauses;

/* A thread may report its stall before it is known when the last pause ended. */
static void
note_pause (const PetriEvent *event, gpointer unused)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&petri_log_lock);

  if (event->kind == PETRI_EVENT_STOP)
    g_array_append_vals (pauses, &(Interval){ event->stall->start_time, event->time }, 1);
  else if (event->kind == PETRI_EVENT_PAUSE_END)
    g_array_append_vals (pauses, &(Interval){ event->pause->start_time, event->time }, 1);
  else
    g_array_index (pauses, Interval, pauses->len - 1).end = event->pause->end_time;
}

void
petri_stalls_start (const PetriObserverHost *host)
{
  pauses = g_array_new (FALSE, FALSE, sizeof (Interval));
  host->subscribe (PETRI_EVENT_BIT (PETRI_EVENT_PAUSE_END)
                       | PETRI_EVENT_BIT (PETRI_EVENT_PAUSE_DONE)
                       | PETRI_EVENT_BIT (PETRI_EVENT_STOP),
                   note_pause, NULL);
}

gint64
petri_stall_get_duration (const PetriEvent *event)
{
  gint64 start = event->stall->start_time;
  gint64 duration = event->time - start;

  for (guint i = pauses->len; i > 0 && g_array_index (pauses, Interval, i - 1).end > start; i--)
    {
      const Interval *pause = &g_array_index (pauses, Interval, i - 1);
      duration -= MAX (MIN (pause->end, event->time) - MAX (pause->start, start), 0);
    }
  return MAX (duration, 0);
}

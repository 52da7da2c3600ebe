/* Opens and reads perf events, by the names that `perf list` gives them. */
#include "perf-events.h"

#include <linux/perf_event.h>
#include <math.h>
#include <petri/config.h>
#include <sys/syscall.h>
#include <unistd.h>

#define READ_MISSES(cache) \
  ((cache) | PERF_COUNT_HW_CACHE_OP_READ << 8 | PERF_COUNT_HW_CACHE_RESULT_MISS << 16)

static const struct
{
  const char *name;
  guint32 type;
  guint64 config;
} events[] = {
  { "cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES },
  { "instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS },
  { "cache-references", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_REFERENCES },
  { "cache-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES },
  { "branches", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS },
  { "branch-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES },
  { "L1-dcache-load-misses", PERF_TYPE_HW_CACHE, READ_MISSES (PERF_COUNT_HW_CACHE_L1D) },
  { "LLC-load-misses", PERF_TYPE_HW_CACHE, READ_MISSES (PERF_COUNT_HW_CACHE_LL) },
  { "dTLB-load-misses", PERF_TYPE_HW_CACHE, READ_MISSES (PERF_COUNT_HW_CACHE_DTLB) },
  { "page-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS },
  { "task-clock", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK },
};

static gboolean
describe_event (const char *name, struct perf_event_attr *event)
{
  guint64 code;

  for (gsize i = 0; i < G_N_ELEMENTS (events); i++)
    if (g_ascii_strcasecmp (name, events[i].name) == 0)
      {
        event->type = events[i].type;
        event->config = events[i].config;
        return TRUE;
      }
  if (name[0] != 'r' || !g_ascii_string_to_unsigned (name + 1, 16, 0, G_MAXUINT64, &code, NULL))
    return FALSE;
  event->type = PERF_TYPE_RAW;
  event->config = code;
  return TRUE;
}

gboolean
petri_perf_events_check (char **names, const char *origin, GError **error)
{
  const char *known[G_N_ELEMENTS (events) + 1] = { NULL };
  g_autoptr (GHashTable) columns = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (events); i++)
    known[i] = events[i].name;
  if (g_strv_length (names) > PETRI_MAX_PERF_EVENTS)
    return petri_config_fail (error, origin, "at most %d events can be counted",
                              PETRI_MAX_PERF_EVENTS);
  for (; *names != NULL; names++)
    if (!describe_event (*names, &(struct perf_event_attr){ 0 }))
      {
        g_autofree char *hint = petri_text_suggest (*names, known);
        return petri_config_fail (error, origin, "there is no event named %s%s", *names, hint);
      }
    else if (!g_hash_table_add (columns, petri_perf_event_name_column (*names, "")))
      return petri_config_fail (error, origin, "the event %s is named twice", *names);
  return TRUE;
}

/* This process's own count stays disabled. A child's copy starts with its exec (). */
int
petri_perf_event_open (const char *name)
{
  struct perf_event_attr event = {
    .size = sizeof event,
    .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
    .disabled = TRUE,
    .inherit = TRUE,
    .enable_on_exec = TRUE,
    .exclude_kernel = TRUE,
    .exclude_hv = TRUE,
  };

  describe_event (name, &event);
  return (int) syscall (SYS_perf_event_open, &event, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

double
petri_perf_event_read (int descriptor)
{
  struct
  {
    guint64 count, time_enabled, time_running;
  } values;

  return read (descriptor, &values, sizeof values) == sizeof values
                 && (double) values.time_running >= 0.999 * (double) values.time_enabled
             ? (double) values.count
             : NAN;
}

char *
petri_perf_event_name_column (const char *name, const char *suffix)
{
  g_autofree char *lower = g_ascii_strdown (name, -1);
  return g_strconcat ("perf_", g_strdelimit (lower, "-", '_'), suffix, NULL);
}

/* HotSpot's unified log, of 9 and later, and its classic one. */
#include "hotspot-log.h"

#include "files.h"

#include <math.h>

/* HotSpot writes the decimal mark of its locale. */
#define NUMBER "[0-9]{1,19}(?:[.,][0-9]{1,9})?"
#define SIZES "(?<before>" NUMBER "[BKMG])->(?<after>" NUMBER "[BKMG])\\("
#define LONGEST_LINE 4096

/* [0.204s][8123456789ns][info][gc] TEXT */
#define UNIFIED_LINE                                                           \
  "^\\[(?<uptime>" NUMBER ")s\\](?:\\[(?<nanos>" NUMBER ")ns\\])?\\[\\w+ *\\]" \
  "\\[(?<tags>[a-z,]+) *\\] (?<text>.*?)\r?$"

/* GC(3) Pause Young (Allocation Failure) 9M->2M(20M) 1.250ms
 * GC(3) Y: Pause Mark Start (Major) 0.012ms */
#define UNIFIED_PAUSE \
  "^GC\\((?<id>[0-9]+)\\) (?:[yYO]: )?Pause (?<title>.*) (?<duration>" NUMBER ")ms$"
#define UNIFIED_STALL "^(?:Allocation|Relocation) Stall \\(.*\\) (?<duration>" NUMBER ")ms$"

/* 0.204: [GC (Allocation Failure)  900K->200K(2000K), 0.00125 secs]
 * G1's concurrent thread writes its stamps and its notes at any point of that. */
#define CLASSIC_PART                                                          \
  "(?<note>\\[GC concurrent-[^\\]]*\\])|(?<opening>\\[(?:Full )?GC)"          \
  "|, (?<duration>" NUMBER                                                    \
  ") secs\\]|(?<stamp>[0-9]{1,9}[.,][0-9]{3})(?=[0-9]{0,9}[.,]?[0-9]{0,3}: )" \
  "|(?<other>(?:secs|ms)\\])"

void
petri_hotspot_log_add_options (GStrvBuilder *command, const char *file, gboolean is_before_9,
                               gboolean uses_zgc)
{
  /* Only ZGC needs the phases. The others would write them within their pauses. */
  g_autofree char *log =
      is_before_9
          ? g_strconcat ("-Xloggc:", file, NULL)
          : g_strdup_printf ("-Xlog:gc%s:file=\"%s\":uptime,timenanos,level,tags:filecount=0",
                             uses_zgc ? ",gc+phases" : "", file);

  g_strv_builder_add (command, log);
  if (!is_before_9)
    return;

  /* HotSpot 8 has one log, so whatever else would go there is turned off. */
  g_strv_builder_add_many (command, "-XX:+PrintGC", "-XX:+PrintGCTimeStamps", "-XX:-PrintGCDetails",
                           "-XX:-PrintGCDateStamps", "-XX:-UseGCLogFileRotation",
                           "-XX:-PrintHeapAtGC", "-XX:-PrintTenuringDistribution",
                           "-XX:-PrintReferenceGC", "-XX:-PrintAdaptiveSizePolicy",
                           "-XX:-PrintTLAB", "-XX:-PrintPLAB", NULL);
}

static gboolean
match (const char *pattern, const char *text, gssize length, GMatchInfo **found)
{
  static GData *compiled;
  GRegex *regex = g_datalist_get_data (&compiled, pattern);

  if (regex == NULL)
    g_datalist_set_data (&compiled, pattern, regex = g_regex_new (pattern, G_REGEX_RAW, 0, NULL));
  return g_regex_match_full (regex, text, length, 0, 0, found, NULL);
}

/* A number, or a size with its unit; NAN if the group took no part. */
static double
fetch_number (const GMatchInfo *found, const char *group)
{
  static const char units[] = "BKMG";
  g_autofree char *text = g_match_info_fetch_named (found, group);
  char *unit;

  if (text == NULL || *text == '\0')
    return NAN;
  double number = g_ascii_strtod (g_strdelimit (text, ",", '.'), &unit);
  return *unit != '\0' ? number * pow (1024, (double) (strchr (units, *unit) - units)) : number;
}

static void
add_pause (PetriGcLog *log, const char *title, double start_ms, double duration_ms, gsize offset)
{
  g_autoptr (GMatchInfo) sizes = NULL;
  gboolean has_sizes = match (SIZES, title, -1, &sizes);
  PetriLoggedPause pause = {
    .start_ms = start_ms,
    .duration_ms = duration_ms,
    .cpu_ms = NAN,
    .before = { has_sizes ? fetch_number (sizes, "before") : NAN },
    .after = { has_sizes ? fetch_number (sizes, "after") : NAN },
    .copied_bytes = NAN,
    .promoted_bytes = NAN,
    .printed = { NAN, NAN },
    .offset = offset,
    .kind = g_str_has_prefix (title, "Full") ? PETRI_PAUSE_FULL
            : match ("^(Young|Mixed|Initial Mark \\(|GC pause|GC(?! \\(CMS| remark| cleanup))",
                     title, -1, NULL)
                ? PETRI_PAUSE_YOUNG
                : PETRI_PAUSE_CYCLE,
  };

  if (log->space_names->len == 0)
    g_ptr_array_add (log->space_names, g_strdup ("heap"));
  g_array_append_val (log->pauses, pause);
}

/* The unified log. */

typedef struct
{
  PetriGcLog *log;
  gboolean has_collected;
  double last_id;
} UnifiedReader;

/* HotSpot 11's Serial and CMS log a full collection, and then the young pause that it was part of.
 */
static void
read_unified_pause (UnifiedReader *self, const GMatchInfo *found, double end_ms, gsize offset)
{
  GArray *pauses = self->log->pauses;
  g_autofree char *title = g_match_info_fetch_named (found, "title");
  double duration = fetch_number (found, "duration");
  double id = fetch_number (found, "id");
  gboolean encloses_last =
      pauses->len > 0 && id < self->last_id && g_str_has_prefix (title, "Young")
      && g_array_index (pauses, PetriLoggedPause, pauses->len - 1).kind == PETRI_PAUSE_FULL;

  g_array_set_size (pauses, pauses->len - encloses_last);
  add_pause (self->log, title, end_ms - duration, duration, offset);
  if (encloses_last)
    g_array_index (pauses, PetriLoggedPause, pauses->len - 1).kind = PETRI_PAUSE_FULL;
  self->last_id = id;
}

static void
add_stall (PetriGcLog *log, double end_ms, double duration_ms)
{
  g_array_append_vals (log->spans, &(PetriLoggedSpan){ end_ms, duration_ms, PETRI_FIGURE_STALL },
                       1);
  g_array_append_vals (log->holds, &(PetriLoggedHold){ end_ms - duration_ms, end_ms }, 1);
}

static void
read_unified_line (UnifiedReader *self, const char *line, gsize offset)
{
  PetriGcLog *log = self->log;
  g_autoptr (GMatchInfo) parts = NULL;
  g_autoptr (GMatchInfo) pause = NULL;
  g_autoptr (GMatchInfo) stall = NULL;
  if (strlen (line) > LONGEST_LINE || !match (UNIFIED_LINE, line, -1, &parts))
    return;

  g_autofree char *text = g_match_info_fetch_named (parts, "text");
  g_autofree char *tags = g_match_info_fetch_named (parts, "tags");
  double uptime_ms = fetch_number (parts, "uptime") * 1000;
  double nano_time_ms = fetch_number (parts, "nanos") / 1e6;
  if (isnan (log->origin_ms))
    log->origin_ms = nano_time_ms - uptime_ms;

  /* A line is stamped at the end of what it tells. */
  double end_ms = isfinite (nano_time_ms) ? nano_time_ms - log->origin_ms : uptime_ms;
  log->tells_stalls |= g_str_equal (text, "Using The Z Garbage Collector");
  self->has_collected |= g_str_has_prefix (text, "GC(") && g_str_equal (tags, "gc");
  if (match (UNIFIED_PAUSE, text, -1, &pause))
    read_unified_pause (self, pause, end_ms, offset);
  else if (match (UNIFIED_STALL, text, -1, &stall))
    add_stall (log, end_ms, fetch_number (stall, "duration"));
}

static void
read_unified (PetriGcLog *log, const char *text, gsize length)
{
  UnifiedReader reader = { log };
  const char *rest = text;

  for (char *line; (line = petri_text_next_line (&rest, text + length)) != NULL; g_free (line))
    read_unified_line (&reader, line, rest - text);
  log->is_understood = log->pauses->len > 0 || !reader.has_collected;
}

/* The classic log. */

static gboolean
has_group (const GMatchInfo *found, const char *group)
{
  int start = -1;
  return g_match_info_fetch_named_pos (found, group, &start, NULL) && start >= 0;
}

/* A pause is stamped at its start. One that opens inside another is part of that one. */
static void
read_classic (PetriGcLog *log, const char *text, gsize length)
{
  g_autoptr (GMatchInfo) part = NULL;
  double stamp_ms = NAN, start_ms = NAN;
  int opening = 0;
  guint depth = 0;

  log->is_understood = length > 0;
  for (match (CLASSIC_PART, text, (gssize) length, &part); g_match_info_matches (part);
       g_match_info_next (part, NULL))
    {
      int start, end;
      g_match_info_fetch_pos (part, 0, &start, &end);
      if (has_group (part, "stamp"))
        stamp_ms = fetch_number (part, "stamp") * 1000;
      else if (has_group (part, "opening"))
        {
          if (depth++ == 0)
            start_ms = stamp_ms;
          if (depth == 1 || text[start + 1] == 'F')
            opening = start + 1;
        }
      else if (has_group (part, "duration") && depth > 0 && isfinite (start_ms))
        {
          g_autofree char *title = g_strndup (text + opening, MIN (start - opening, LONGEST_LINE));
          if (--depth == 0)
            add_pause (log, title, start_ms, fetch_number (part, "duration") * 1000, end);
        }
      else if (!has_group (part, "note"))
        log->is_understood = FALSE;
    }
  log->is_understood &= depth == 0;
}

void
petri_hotspot_log_read (PetriGcLog *log, const char *text, gsize length)
{
  (length > 0 && text[0] == '[' ? read_unified : read_classic) (log, text, length);
}

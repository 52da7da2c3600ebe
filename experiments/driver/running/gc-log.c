/* Reads GC logs. */
#include "gc-log.h"

#include "files.h"

#include <json-glib/json-glib.h>
#include <math.h>

#define NUMBER "([0-9]{1,15}(?:[.,][0-9]{1,9})?)"
#define SIZES NUMBER "([BKMG])->" NUMBER "([BKMG])\\([0-9.,]{1,20}[BKMG]\\)"
#define LONGEST_LINE 4096
#define DEEPEST_NESTING 100

/* [0.204s][info][gc] GC(3) Pause Young (Allocation Failure) 9M->2M(20M) 1.250ms */
#define UNIFIED \
  "^\\[" NUMBER "s\\].{0,40} GC\\([0-9]+\\) Pause (.{0,200}?)(?: " SIZES ")? " NUMBER "ms\r?$"

/* 0.204: [GC (Allocation Failure)  900K->200K(2000K), 0.00125 secs] */
#define LEGACY \
  "^" NUMBER ": \\[((?:Full )?GC(?! concurrent).{0,200}?)(?: " SIZES ")?, " NUMBER " secs\\]\\s*$"

enum
{
  GROUP_TIME = 1,
  GROUP_TITLE,
  GROUP_BEFORE,
  GROUP_AFTER = GROUP_BEFORE + 2,
  GROUP_DURATION = GROUP_AFTER + 2,
};

static double
get_number (JsonObject *record, const char *name)
{
  JsonNode *node = json_object_get_member (record, name);
  return node != NULL && JSON_NODE_HOLDS_VALUE (node) ? json_node_get_double (node) : NAN;
}

static const char *
get_text (JsonObject *record, const char *name)
{
  JsonNode *node = json_object_get_member (record, name);
  const char *text =
      node != NULL && JSON_NODE_HOLDS_VALUE (node) ? json_node_get_string (node) : NULL;
  return text != NULL ? text : "";
}

static guint
find_space (PetriGcLog *self, const char *name)
{
  guint index;
  if (g_ptr_array_find_with_equal_func (self->space_names, name, g_str_equal, &index))
    return index;
  if (self->space_names->len < PETRI_MAX_SPACES)
    g_ptr_array_add (self->space_names, g_strdup (name));
  return self->space_names->len - 1;
}

static void
read_spaces (PetriGcLog *self, JsonNode *spaces, PetriLoggedPause *pause)
{
  JsonArray *array =
      spaces != NULL && JSON_NODE_HOLDS_ARRAY (spaces) ? json_node_get_array (spaces) : NULL;
  for (guint i = 0; array != NULL && i < json_array_get_length (array); i++)
    if (JSON_NODE_HOLDS_OBJECT (json_array_get_element (array, i)))
      {
        JsonObject *space = json_array_get_object_element (array, i);
        guint index = find_space (self, get_text (space, "name"));
        pause->before[index] += get_number (space, "before");
        pause->after[index] += get_number (space, "after");
      }
}

static void
read_record (PetriGcLog *self, JsonObject *record, gsize offset)
{
  self->is_from_petri = TRUE;
  if (g_str_equal (get_text (record, "event"), "exit"))
    {
      self->allocated_bytes = get_number (record, "allocated_bytes");
      self->classes_defined = get_number (record, "classes_defined");
      self->metadata_bytes = get_number (record, "metadata_bytes");
    }
  if (!g_str_equal (get_text (record, "event"), "pause"))
    return;

  const char *kind = get_text (record, "kind");
  PetriLoggedPause pause = {
    .start_ms = get_number (record, "time_ns") / 1e6,
    .duration_ms = get_number (record, "duration_ns") / 1e6,
    .copied_bytes = get_number (record, "copied_bytes"),
    .promoted_bytes = get_number (record, "promoted_bytes"),
    .printed = { get_number (record, "stdout_bytes"), get_number (record, "stderr_bytes") },
    .offset = offset,
    .kind = g_str_equal (kind, "young")  ? PETRI_PAUSE_YOUNG
            : g_str_equal (kind, "full") ? PETRI_PAUSE_FULL
                                         : PETRI_PAUSE_CYCLE,
    .has_failed = *get_text (record, "failure") != '\0',
  };
  read_spaces (self, json_object_get_member (record, "spaces"), &pause);
  if (isfinite (pause.start_ms) && isfinite (pause.duration_ms) && pause.duration_ms >= 0)
    g_array_append_val (self->pauses, pause);
}

/* HotSpot writes the decimal mark of its locale. */
static double
fetch_number (const GMatchInfo *match, int group)
{
  g_autofree char *text = g_match_info_fetch (match, group);
  return *text != '\0' ? g_ascii_strtod (g_strdelimit (text, ",", '.'), NULL) : NAN;
}

static double
fetch_size (const GMatchInfo *match, int group)
{
  static const char units[] = "BKMG";
  g_autofree char *unit = g_match_info_fetch (match, group + 1);
  return fetch_number (match, group) * pow (1024, (double) (strchr (units, *unit) - units));
}

static void
read_hotspot_line (PetriGcLog *self, const GRegex *regex, gboolean is_legacy, const char *line,
                   gsize offset)
{
  g_autoptr (GMatchInfo) match = NULL;
  if (!g_regex_match (regex, line, 0, &match))
    return;

  g_autofree char *title = g_match_info_fetch (match, GROUP_TITLE);
  gboolean is_cycle = strstr (title, "Remark") || strstr (title, "remark")
                      || strstr (title, "leanup") || strstr (title, "Initial Mark");
  double duration = fetch_number (match, GROUP_DURATION) * (is_legacy ? 1000 : 1);
  PetriLoggedPause pause = {
    /* The newer form is stamped at the end of the pause, and the older at its start. */
    .start_ms = fetch_number (match, GROUP_TIME) * 1000 - (is_legacy ? 0 : duration),
    .duration_ms = duration,
    .before = { fetch_size (match, GROUP_BEFORE) },
    .after = { fetch_size (match, GROUP_AFTER) },
    .copied_bytes = NAN,
    .promoted_bytes = NAN,
    .printed = { NAN, NAN },
    .offset = offset,
    .kind = g_str_has_prefix (title, "Full") ? PETRI_PAUSE_FULL
            : is_cycle                       ? PETRI_PAUSE_CYCLE
                                             : PETRI_PAUSE_YOUNG,
  };
  find_space (self, "heap");
  g_array_append_val (self->pauses, pause);
}

/* json-glib's parser recurses, and leaks whatever follows a first object. */
static gboolean
is_one_shallow_object (const char *line)
{
  gint depth = 0;

  for (const char *at = line; (at = strpbrk (at, "[{}]")) != NULL; at++)
    {
      depth += *at == '[' || *at == '{' ? 1 : -1;
      if (depth == 0 || depth > DEEPEST_NESTING)
        return depth == 0 && at[1 + strspn (at + 1, " \r")] == '\0';
    }
  return FALSE;
}

PetriGcLog *
petri_gc_log_parse (const char *text, gsize length)
{
  static GRegex *unified, *legacy;
  g_autoptr (JsonParser) parser = json_parser_new ();
  PetriGcLog *self = g_new (PetriGcLog, 1);
  const char *rest = text;

  if (unified == NULL)
    {
      unified = g_regex_new (UNIFIED, G_REGEX_RAW, 0, NULL);
      legacy = g_regex_new (LEGACY, G_REGEX_RAW, 0, NULL);
    }
  *self = (PetriGcLog){ g_array_new (FALSE, FALSE, sizeof (PetriLoggedPause)),
                        g_ptr_array_new_with_free_func (g_free),
                        FALSE,
                        NAN,
                        NAN,
                        NAN };
  for (char *line; (line = petri_text_next_line (&rest, text + length)) != NULL; g_free (line))
    if (strlen (line) > LONGEST_LINE)
      continue;
    else if (line[0] != '{')
      read_hotspot_line (self, line[0] == '[' ? unified : legacy, line[0] != '[', line,
                         rest - text);
    else if ((strstr (line, "\"pause\"") != NULL || strstr (line, "\"exit\"") != NULL)
             && is_one_shallow_object (line) && json_parser_load_from_data (parser, line, -1, NULL)
             && JSON_NODE_HOLDS_OBJECT (json_parser_get_root (parser)))
      read_record (self, json_node_get_object (json_parser_get_root (parser)), rest - text);
  return self;
}

PetriGcLog *
petri_gc_log_read (const char *folder)
{
  g_autoptr (GBytes) own = petri_file_map (folder, PETRI_GC_LOG_FILE);
  g_autoptr (GBytes) text =
      own != NULL ? g_bytes_ref (own) : petri_file_map (folder, PETRI_HOTSPOT_GC_LOG_FILE);
  return text != NULL ? petri_gc_log_parse (g_bytes_get_data (text, NULL), g_bytes_get_size (text))
                      : NULL;
}

void
petri_gc_log_keep_measured (PetriGcLog *self, const PetriRow *row)
{
  double count = fmin (fmax (row->figures[PETRI_FIGURE_COLLECTIONS], 0), self->pauses->len);
  double spare = self->pauses->len - count;
  /* Where the row does not say, the pauses that count are the last ones. */
  double skipped = fmax (fmin (row->figures[PETRI_FIGURE_WARM_UP_COLLECTIONS], spare), 0);

  g_array_remove_range (self->pauses, 0, (guint) skipped);
  g_array_set_size (self->pauses, (guint) count);
}

void
petri_gc_log_free (PetriGcLog *self)
{
  g_array_unref (self->pauses);
  g_ptr_array_unref (self->space_names);
  g_free (self);
}

double
petri_sum_spaces (const double bytes[PETRI_MAX_SPACES])
{
  double sum = 0;
  for (guint i = 0; i < PETRI_MAX_SPACES; i++)
    sum += bytes[i];
  return sum;
}

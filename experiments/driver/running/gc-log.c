/* Reads Petri's GC log. */
#include "gc-log.h"

#include "files.h"
#include "hotspot-log.h"

#include <json-glib/json-glib.h>
#include <math.h>

#define DEEPEST_NESTING 100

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

/* The objects in the array @name. */
static GPtrArray *
list_objects (JsonObject *record, const char *name)
{
  JsonNode *node = json_object_get_member (record, name);
  JsonArray *array =
      node != NULL && JSON_NODE_HOLDS_ARRAY (node) ? json_node_get_array (node) : NULL;
  GPtrArray *objects = g_ptr_array_new ();

  for (guint i = 0; array != NULL && i < json_array_get_length (array); i++)
    if (JSON_NODE_HOLDS_OBJECT (json_array_get_element (array, i)))
      g_ptr_array_add (objects, json_array_get_object_element (array, i));
  return objects;
}

static void
read_phase (PetriGcLog *self, JsonObject *phase, double end_ms)
{
  g_autofree char *lower = g_ascii_strdown (get_text (phase, "name"), -1);
  g_autofree char *column = g_strconcat (
      PETRI_PHASE_PREFIX, g_strcanon (lower, G_CSET_a_2_z G_CSET_DIGITS, '_'), "_ms", NULL);
  PetriLoggedSpan span = { end_ms, get_number (phase, "duration_ns") / 1e6,
                           petri_figure_from_name (column) };

  g_array_append_val (self->spans, span);
}

static void
read_pause (PetriGcLog *self, JsonObject *record, gsize offset)
{
  g_autoptr (GPtrArray) spaces = list_objects (record, "spaces");
  g_autoptr (GPtrArray) phases = list_objects (record, "phases");
  const char *kind = get_text (record, "kind");
  PetriLoggedPause pause = {
    .start_ms = get_number (record, "time_ns") / 1e6,
    .duration_ms = get_number (record, "duration_ns") / 1e6,
    .cpu_ms = get_number (record, "cpu_ns") / 1e6,
    .copied_bytes = get_number (record, "copied_bytes"),
    .promoted_bytes = get_number (record, "promoted_bytes"),
    .printed = { get_number (record, "stdout_bytes"), get_number (record, "stderr_bytes") },
    .offset = offset,
    .kind = g_str_equal (kind, "young")  ? PETRI_PAUSE_YOUNG
            : g_str_equal (kind, "full") ? PETRI_PAUSE_FULL
                                         : PETRI_PAUSE_CYCLE,
    .has_failed = *get_text (record, "failure") != '\0',
  };

  for (guint i = 0; i < spaces->len; i++)
    {
      guint index = find_space (self, get_text (spaces->pdata[i], "name"));
      pause.before[index] += get_number (spaces->pdata[i], "before");
      pause.after[index] += get_number (spaces->pdata[i], "after");
    }
  for (guint i = 0; i < phases->len; i++)
    read_phase (self, phases->pdata[i], pause.start_ms + pause.duration_ms);
  if (isfinite (pause.start_ms) && isfinite (pause.duration_ms) && pause.duration_ms >= 0)
    g_array_append_val (self->pauses, pause);
}

/* A stall's duration leaves out the pauses within it, so it has an end of its own. */
static void
read_hold (PetriGcLog *self, JsonObject *record, gboolean is_stop)
{
  double start = get_number (record, "time_ns");
  double end = fmax (get_number (record, "end_ns"), start + get_number (record, "duration_ns"));

  if (end >= start && isfinite (end - start))
    g_array_append_vals (self->holds, &(PetriLoggedHold){ start / 1e6, end / 1e6, is_stop }, 1);
}

/* Petri's own counters are named as their columns are. */
static void
read_counter (JsonObject *counters, const char *name, JsonNode *value, gpointer row)
{
  gboolean is_own = g_str_has_prefix (name, "perf_")
                    || g_str_equal (name, petri_figure_names[PETRI_FIGURE_SIDE_TABLES]);
  g_autofree char *column = g_strconcat (is_own ? "" : PETRI_COUNTER_PREFIX, name, NULL);

  petri_row_set (row, petri_figure_from_name (column), get_number (counters, name));
}

static PetriRow *
read_counters (JsonObject *record, const char *name)
{
  JsonNode *node = json_object_get_member (record, name);
  PetriRow *row = petri_row_new ();

  if (node != NULL && JSON_NODE_HOLDS_OBJECT (node))
    json_object_foreach_member (json_node_get_object (node), read_counter, row);
  return row;
}

static PetriLoggedTotals
read_totals (JsonObject *record)
{
  PetriLoggedTotals totals = {
    get_number (record, "time_ns") / 1e6,
    { get_number (record, "stdout_bytes"), get_number (record, "stderr_bytes") },
    get_number (record, "collections"),
    read_counters (record, "counters"),
    read_counters (record, "levels"),
  };

  totals.sums->figures[PETRI_FIGURE_ALLOCATED] = get_number (record, "allocated_bytes");
  totals.sums->figures[PETRI_FIGURE_STALL] = get_number (record, "stall_sum_ns") / 1e6;
  return totals;
}

static void
clear_totals (gpointer data)
{
  PetriLoggedTotals *totals = data;
  g_clear_pointer (&totals->sums, petri_row_free);
  g_clear_pointer (&totals->levels, petri_row_free);
}

static void
read_record (PetriGcLog *self, JsonObject *record, gsize offset)
{
  const char *event = get_text (record, "event");

  if (g_str_equal (event, "pause"))
    read_pause (self, record, offset);
  else if (g_str_equal (event, "concurrent"))
    read_phase (self, record,
                (get_number (record, "time_ns") + get_number (record, "duration_ns")) / 1e6);
  else if (g_str_equal (event, "stall") || g_str_equal (event, "stop"))
    read_hold (self, record, g_str_equal (event, "stop"));
  else if (g_str_equal (event, "mark"))
    {
      PetriLoggedTotals mark = read_totals (record);
      g_array_append_val (self->marks, mark);
    }
  else if (g_str_equal (event, "exit"))
    {
      clear_totals (&self->exit);
      self->exit = read_totals (record);
      self->classes_defined = get_number (record, "classes_defined");
      self->metadata_bytes = get_number (record, "metadata_bytes");
      self->is_understood = !(self->exit.collections > self->pauses->len);
    }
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

static void
read_records (PetriGcLog *self, const char *text, gsize length)
{
  g_autoptr (JsonParser) parser = json_parser_new ();
  const char *rest = text;

  self->is_from_petri = self->is_understood = TRUE;
  self->origin_ms = 0;
  for (char *line; (line = petri_text_next_line (&rest, text + length)) != NULL; g_free (line))
    if (line[0] == '{' && is_one_shallow_object (line)
        && json_parser_load_from_data (parser, line, -1, NULL)
        && JSON_NODE_HOLDS_OBJECT (json_parser_get_root (parser)))
      read_record (self, json_node_get_object (json_parser_get_root (parser)), rest - text);
}

PetriGcLog *
petri_gc_log_parse (const char *text, gsize length)
{
  PetriGcLog *self = g_new (PetriGcLog, 1);

  *self = (PetriGcLog){
    .pauses = g_array_new (FALSE, FALSE, sizeof (PetriLoggedPause)),
    .space_names = g_ptr_array_new_with_free_func (g_free),
    .spans = g_array_new (FALSE, FALSE, sizeof (PetriLoggedSpan)),
    .holds = g_array_new (FALSE, FALSE, sizeof (PetriLoggedHold)),
    .marks = g_array_new (FALSE, FALSE, sizeof (PetriLoggedTotals)),
    .origin_ms = NAN,
    .classes_defined = NAN,
    .metadata_bytes = NAN,
  };
  g_array_set_clear_func (self->marks, clear_totals);
  (length > 0 && text[0] == '{' ? read_records : petri_hotspot_log_read) (self, text, length);
  return self;
}

PetriGcLog *
petri_gc_log_read (const char *folder)
{
  static const char *const names[] = { PETRI_SPARE_GC_LOG_FILE, PETRI_GC_LOG_FILE,
                                       PETRI_HOTSPOT_GC_LOG_FILE };

  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    {
      g_autoptr (GBytes) text = petri_file_map (folder, names[i]);
      if (text != NULL)
        return petri_gc_log_parse (g_bytes_get_data (text, NULL), g_bytes_get_size (text));
    }
  return NULL;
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
  g_array_unref (self->spans);
  g_array_unref (self->holds);
  g_array_unref (self->marks);
  clear_totals (&self->exit);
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

/* Reads and writes runs.csv. */
#include "results.h"

#include "files.h"

#include <math.h>
#include <petri/config.h>

#define LARGEST_FILE (256 << 20)
#define MOST_COLUMNS 1000

/* A machine is busy if other programs have more than this share of its processors' time. */
#define BUSY_LOAD 0.1

/* A spreadsheet runs a field that starts with one of these, unless an apostrophe precedes it. */
#define FORMULA_STARTS "=+-@\t\r'"

const char *const petri_status_names[PETRI_STATUS_COUNT] = { "ok",         "oom",    "wrong-output",
                                                             "timeout",    "failed", "crashed",
                                                             "unsupported" };

const char *const petri_figure_names[PETRI_FIGURE_COUNT + 1] = {
  "wall_ms",          "cpu_ms",
  "collections",      "pause_sum_ms",
  "pause_max_ms",     "allocated_bytes",
  "copied_bytes",     "promoted_bytes",
  "full_collections", "failed_collections",
  "classes_defined",  "metadata_bytes",
  "heap_bytes",       "resident_bytes",
  "deterministic",    "virtual_pause_sum_ms",
  "pause_p50_ms",     "pause_p90_ms",
  "pause_p99_ms",     "mmu_1ms",
  "mmu_3ms",          "mmu_10ms",
  "mmu_30ms",         "mmu_100ms",
  "mmu_300ms",        "mmu_1000ms",
  "pause_p999_ms",    "pause_cpu_ms",
  "iteration_ms",     "mutator_ms",
  "stall_ms",         "latency_p50_ms",
  "latency_p90_ms",   "latency_p99_ms",
  "latency_p999_ms",  "latency_p9999_ms",
  "latency_max_ms",   "metered_p50_ms",
  "metered_p90_ms",   "metered_p99_ms",
  "metered_p999_ms",  "metered_p9999_ms",
  "metered_max_ms",   "side_table_bytes",
  "min_heap_bytes",   "warm_up_collections",
  "other_load",       "process_ms",
};

const double petri_mmu_windows_ms[PETRI_MMU_WINDOWS] = { 1, 3, 10, 30, 100, 300, 1000 };
const double petri_latency_percents[PETRI_LATENCY_LEVELS] = { 50, 90, 99, 99.9, 99.99, 100 };

int
petri_figure_from_name (const char *name)
{
  int fixed = petri_find_name (petri_figure_names, PETRI_FIGURE_COUNT, name);
  return fixed >= 0 ? fixed : PETRI_FIGURE_COUNT + (int) g_quark_from_string (name);
}

const char *
petri_figure_get_name (int figure)
{
  return figure < PETRI_FIGURE_COUNT ? petri_figure_names[figure]
                                     : g_quark_to_string (figure - PETRI_FIGURE_COUNT);
}

PetriRow *
petri_row_new (void)
{
  PetriRow *self = g_new0 (PetriRow, 1);
  for (guint i = 0; i < PETRI_FIGURE_COUNT; i++)
    self->figures[i] = NAN;
  self->extras = g_array_new (FALSE, FALSE, sizeof (PetriExtra));
  return self;
}

static double *
find_value (const PetriRow *self, int figure)
{
  if (figure < PETRI_FIGURE_COUNT)
    return (double *) &self->figures[figure];
  for (guint i = 0; i < self->extras->len; i++)
    if (g_array_index (self->extras, PetriExtra, i).figure == figure)
      return &g_array_index (self->extras, PetriExtra, i).value;
  return NULL;
}

double
petri_row_get (const PetriRow *self, int figure)
{
  const double *value = find_value (self, figure);
  return value != NULL ? *value : NAN;
}

void
petri_row_set (PetriRow *self, int figure, double value)
{
  double *place = find_value (self, figure);
  if (place != NULL)
    *place = value;
  else
    g_array_append_vals (self->extras, &(PetriExtra){ figure, value }, 1);
}

gboolean
petri_row_was_crowded (const PetriRow *self)
{
  return self->figures[PETRI_FIGURE_DETERMINISTIC] == 0
         && self->figures[PETRI_FIGURE_OTHER_LOAD] > BUSY_LOAD;
}

void
petri_row_free (PetriRow *self)
{
  g_strfreev (self->labels);
  g_array_unref (self->extras);
  g_free (self->host_cpu);
  g_free (self->id);
  g_free (self->output_hash);
  g_free (self);
}

PetriResults *
petri_results_new (char **varied_names)
{
  PetriResults *self = g_new (PetriResults, 1);
  *self = (PetriResults){ varied_names,
                          g_ptr_array_new_with_free_func ((GDestroyNotify) petri_row_free),
                          g_array_new (FALSE, FALSE, sizeof (int)) };
  return self;
}

void
petri_results_free (PetriResults *self)
{
  g_strfreev (self->varied_names);
  g_ptr_array_unref (self->rows);
  g_array_unref (self->extra_figures);
  g_free (self);
}

void
petri_results_add (PetriResults *self, PetriRow *row)
{
  g_ptr_array_add (self->rows, row);
  for (guint i = 0; i < row->extras->len; i++)
    {
      int figure = g_array_index (row->extras, PetriExtra, i).figure;
      guint place = 0;
      while (place < self->extra_figures->len
             && g_array_index (self->extra_figures, int, place) != figure)
        place++;
      if (place == self->extra_figures->len)
        g_array_append_val (self->extra_figures, figure);
    }
}

int
petri_find_name (const char *const *names, guint count, const char *name)
{
  for (guint i = 0; i < count; i++)
    if (g_ascii_strcasecmp (names[i], name) == 0)
      return (int) i;
  return -1;
}

static void
append_field (GString *text, const char *field)
{
  g_autoptr (GString) safe = g_string_new (field);
  if (*field != '\0' && strchr (FORMULA_STARTS, *field) != NULL)
    g_string_prepend_c (safe, '\'');
  if (strpbrk (field, ",;\"\r\n") != NULL)
    {
      g_string_replace (safe, "\"", "\"\"", 0);
      g_string_append_c (g_string_prepend_c (safe, '"'), '"');
    }
  g_string_append_printf (text, "%s,", safe->str);
}

/* Petri's own figures mean nothing past three decimals; a workload's may be of any size. */
static void
append_number (GString *text, double value, gboolean is_extra)
{
  if (isfinite (value) && is_extra && value != floor (value))
    g_string_append_printf (text, "%.15g", value);
  else if (isfinite (value))
    g_string_append_printf (text, "%.*f", value == floor (value) ? 0 : 3, value);
  g_string_append_c (text, ',');
}

char *
petri_results_format_row (const PetriResults *self, const PetriRow *row)
{
  GString *text = g_string_new (NULL);

  for (char **label = row->labels; *label != NULL; label++)
    append_field (text, *label);
  g_string_append_printf (text, "%u,%s,", row->run, petri_status_names[row->status]);
  for (guint i = 0; i < PETRI_FIGURE_COUNT; i++)
    append_number (text, row->figures[i], FALSE);
  for (guint i = 0; i < self->extra_figures->len; i++)
    append_number (text, petri_row_get (row, g_array_index (self->extra_figures, int, i)), TRUE);
  append_field (text, row->host_cpu != NULL ? row->host_cpu : "");
  append_field (text, row->id);
  g_string_append_printf (text, "%s\n", row->output_hash != NULL ? row->output_hash : "");
  return g_string_free (text, FALSE);
}

char *
petri_results_format (const PetriResults *self)
{
  GString *text = g_string_new (NULL);

  for (char **name = self->varied_names; *name != NULL; name++)
    append_field (text, *name);
  g_string_append (text, "run,status,");
  for (guint i = 0; i < PETRI_FIGURE_COUNT; i++)
    append_field (text, petri_figure_names[i]);
  for (guint i = 0; i < self->extra_figures->len; i++)
    append_field (text, petri_figure_get_name (g_array_index (self->extra_figures, int, i)));
  g_string_append (text, "host_cpu,id,stdout_sha256\n");

  for (guint i = 0; i < self->rows->len; i++)
    {
      g_autofree char *line = petri_results_format_row (self, self->rows->pdata[i]);
      g_string_append (text, line);
    }
  return g_string_free (text, FALSE);
}

typedef struct
{
  const char *at;
  const char *end;
  const char *path;
  guint line;
} Scanner;

static char *
scan_field (Scanner *self)
{
  GString *field = g_string_new (NULL);
  gboolean is_quoted = FALSE;

  for (; self->at < self->end && (is_quoted || memchr (",\r\n", *self->at, 3) == NULL); self->at++)
    if (*self->at != '"')
      g_string_append_c (field, *self->at);
    else if (is_quoted && self->at + 1 < self->end && self->at[1] == '"')
      g_string_append_c (field, *self->at++);
    else
      is_quoted = !is_quoted;

  g_strstrip (field->str);
  gboolean is_guarded = field->str[0] == '\'' && field->str[1] != '\0'
                        && strchr (FORMULA_STARTS, field->str[1]) != NULL;
  char *text = g_utf8_make_valid (field->str + is_guarded, -1);
  g_string_free (field, TRUE);
  return text;
}

/* The fields of the next line that has any; none at the end. */
static GPtrArray *
scan_line (Scanner *self)
{
  GPtrArray *fields = g_ptr_array_new_with_free_func (g_free);

  for (; self->at < self->end && (*self->at == '\r' || *self->at == '\n'); self->at++)
    self->line += *self->at == '\n';
  for (gboolean has_more = self->at < self->end; has_more && fields->len < MOST_COLUMNS;
       self->at += has_more)
    {
      g_ptr_array_add (fields, scan_field (self));
      has_more = self->at < self->end && *self->at == ',';
    }
  return fields;
}

static gboolean
fail_at (const Scanner *self, GError **error, const char *expected, const char *found)
{
  g_set_error (error, PETRI_CONFIG_ERROR, 0, "%s:%u: expected %s, not '%.60s'", self->path,
               self->line, expected, found);
  return FALSE;
}

static gboolean
read_field (const Scanner *scanner, PetriRow *row, const char *column, const char *field,
            GError **error)
{
  int figure = petri_find_name (petri_figure_names, PETRI_FIGURE_COUNT, column);
  char *end;

  if (figure >= 0 && *field != '\0')
    {
      row->figures[figure] = g_ascii_strtod (field, &end);
      return (*end == '\0' && fabs (row->figures[figure]) < 1e19)
             || fail_at (scanner, error, "a number", field);
    }
  if (g_str_equal (column, "status"))
    {
      int status = petri_find_name (petri_status_names, PETRI_STATUS_COUNT, field);
      row->status = MAX (status, 0);
      return status >= 0 || fail_at (scanner, error, "a status", field);
    }
  if (g_str_equal (column, "run"))
    row->run = g_ascii_strtoull (field, NULL, 10);
  else if (g_str_equal (column, "id") && row->id == NULL)
    row->id = g_strdup (field);
  else if (g_str_equal (column, "stdout_sha256") && row->output_hash == NULL)
    row->output_hash = g_strdup (field);
  else if (g_str_equal (column, "host_cpu") && row->host_cpu == NULL)
    row->host_cpu = *field != '\0' ? g_strdup (field) : NULL;
  else if (figure < 0 && *column != '\0')
    {
      /* Somebody may have added a column of notes. */
      double value = g_ascii_strtod (field, &end);
      if (*end == '\0')
        petri_row_set (row, petri_figure_from_name (column), *field != '\0' ? value : NAN);
    }
  return TRUE;
}

static char **
copy_first (const GPtrArray *fields, guint count)
{
  char **copy = g_new0 (char *, count + 1);
  for (guint i = 0; i < count; i++)
    copy[i] = g_strdup (fields->pdata[i]);
  return copy;
}

static gboolean
read_rows (Scanner *scanner, PetriResults *results, const GPtrArray *columns, GError **error)
{
  guint varied = g_strv_length (results->varied_names);
  while (TRUE)
    {
      g_autoptr (GPtrArray) fields = scan_line (scanner);
      if (fields->len == 0)
        return TRUE;
      if (fields->len != columns->len)
        return fail_at (scanner, error, "as many fields as the header has",
                        fields->pdata[fields->len - 1]);

      g_autoptr (PetriRow) row = petri_row_new ();
      row->labels = copy_first (fields, varied);
      for (guint i = varied; i < fields->len; i++)
        if (!read_field (scanner, row, columns->pdata[i], fields->pdata[i], error))
          return FALSE;
      petri_results_add (results, g_steal_pointer (&row));
    }
}

PetriResults *
petri_results_parse (const char *text, gsize length, const char *path, GError **error)
{
  gsize mark = length >= 3 && memcmp (text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
  Scanner scanner = { text + mark, text + length, path, 1 };
  g_autoptr (GPtrArray) columns = scan_line (&scanner);
  guint varied = 0;

  if (!g_ptr_array_find_with_equal_func (columns, "run", g_str_equal, &varied)
      || !g_ptr_array_find_with_equal_func (columns, "status", g_str_equal, NULL))
    {
      fail_at (&scanner, error, "a header with run and status, separated by commas",
               columns->len > 0 ? columns->pdata[0] : "");
      return NULL;
    }
  g_autoptr (PetriResults) results = petri_results_new (copy_first (columns, varied));
  return read_rows (&scanner, results, columns, error) ? g_steal_pointer (&results) : NULL;
}

gboolean
petri_results_have_unlike_processors (const PetriResults *self)
{
  const char *first = NULL;

  for (guint i = 0; i < self->rows->len; i++)
    {
      const PetriRow *row = self->rows->pdata[i];
      if (row->status != PETRI_STATUS_OK || row->host_cpu == NULL)
        continue;
      if (first != NULL && !g_str_equal (row->host_cpu, first))
        return TRUE;
      first = row->host_cpu;
    }
  return FALSE;
}

static void
prepend (char ***texts, const char *text)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_strv_builder_add (builder, text);
  g_strv_builder_addv (builder, (const char **) *texts);
  g_strfreev (*texts);
  *texts = g_strv_builder_end (builder);
}

static PetriResults *
separate_processors (PetriResults *self)
{
  gboolean is_timed = FALSE;

  if (self == NULL || !petri_results_have_unlike_processors (self))
    return self;
  for (guint i = 0; i < self->rows->len; i++)
    is_timed |= !(((PetriRow *) self->rows->pdata[i])->figures[PETRI_FIGURE_DETERMINISTIC] > 0);
  if (is_timed)
    prepend (&self->varied_names, "host_cpu");
  for (guint i = 0; i < self->rows->len; i++)
    {
      PetriRow *row = self->rows->pdata[i];
      if (is_timed)
        prepend (&row->labels, row->host_cpu != NULL ? row->host_cpu : "unknown");
      else
        row->figures[PETRI_FIGURE_WALL] = row->figures[PETRI_FIGURE_CPU] = NAN;
    }
  return self;
}

PetriResults *
petri_results_read (const char *folder, const char *name, GError **error)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);
  g_autoptr (GBytes) text = petri_file_map (folder, name);

  if (text == NULL)
    petri_config_fail (error, folder, "not a results folder: it has no %s", name);
  else if (g_bytes_get_size (text) > LARGEST_FILE)
    petri_config_fail (error, path, "larger than the limit of %d MB", LARGEST_FILE >> 20);
  else
    return separate_processors (
        petri_results_parse (g_bytes_get_data (text, NULL), g_bytes_get_size (text), path, error));
  return NULL;
}

static gint
compare_ids (gconstpointer one, gconstpointer other)
{
  return g_strcmp0 ((*(PetriRow *const *) one)->id, (*(PetriRow *const *) other)->id);
}

void
petri_results_sort (PetriResults *self)
{
  g_ptr_array_sort (self->rows, compare_ids);
}

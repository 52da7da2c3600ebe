/* Sorts combinations into families that differ only in how memory is managed. When in doubt it
 * keeps two apart, which can loosen a bound but never breaks it. */
#include "distillation.h"

#include "running/syntax.h"

#include <math.h>

/* Options that do no more than choose a collector or size its heap. */
#define HEAP_OPTIONS                                                                              \
  "^(?:[\\s'\"]|-Xm[nsx]\\w+|-XX:[-+]Use(?:Serial|Parallel|ParNew|ConcMarkSweep|G1|Z|Shenandoah)" \
  "GC)*+$"

typedef struct
{
  GHashTable *heap_sections; /* "heap", and each collector's name */
  GHashTable *setups;        /* a GString of what each one sets outside those, by its name */
  GRegex *heap_options;
} Sorter;

double
petri_measure_outside_pauses (const PetriRow *row, int figure)
{
  const double *figures = row->figures;
  double paused = figures[PETRI_FIGURE_PAUSE_SUM];

  /* Where it was not measured, a pause counts as one busy processor: or as less, if the whole run
   * had less than one, as on a crowded machine. */
  if (figure == PETRI_FIGURE_CPU)
    paused = isfinite (figures[PETRI_FIGURE_PAUSE_CPU])
                 ? figures[PETRI_FIGURE_PAUSE_CPU]
                 : paused * fmin (1, figures[PETRI_FIGURE_CPU] / figures[PETRI_FIGURE_WALL]);
  double time = figures[figure] - paused;
  return time > 0 ? time : NAN;
}

static gboolean
manages_memory (const Sorter *self, const char *name, const char *text)
{
  g_autofree char *section = g_ascii_strdown (name, (gssize) strcspn (name, "."));

  if (g_ascii_strcasecmp (name, "program.options") == 0)
    return g_regex_match (self->heap_options, text, 0, NULL);
  return g_hash_table_contains (self->heap_sections, section);
}

static void
add_heap_section (Sorter *self, const char *collector)
{
  g_autofree char *bare = petri_text_unquote (collector);
  g_hash_table_add (self->heap_sections, g_ascii_strdown (bare, -1));
}

static void
find_heap_sections (Sorter *self, const PetriSummary *summary)
{
  const GPtrArray *entries = petri_config_get_entries (summary->lock);

  add_heap_section (self, "heap");
  for (guint i = 0; i < entries->len; i++)
    {
      const PetriConfigEntry *entry = entries->pdata[i];
      const char *subject = petri_name_get_subject (entry->name);
      if (g_ascii_strcasecmp (subject, "heap.collector") != 0
          && g_ascii_strcasecmp (subject, "heap.allocator") != 0)
        continue;
      g_auto (GStrv) names = petri_axis_split (entry->text);
      for (char **name = names; *name != NULL; name++)
        add_heap_section (self, *name);
    }
}

static void
free_text (gpointer text)
{
  g_string_free (text, TRUE);
}

static void
describe_setups (Sorter *self, const PetriSummary *summary)
{
  g_autoptr (GPtrArray) entries = petri_config_sort_entries (summary->lock);

  for (guint i = 0; i < entries->len; i++)
    {
      const PetriConfigEntry *entry = entries->pdata[i];
      const char *start = petri_name_after (entry->name, "setup");
      const char *subject = petri_name_get_subject (entry->name);
      if (start == NULL || subject <= start)
        continue;

      g_autofree char *setup = g_ascii_strdown (start, subject - 1 - start);
      if (!g_hash_table_contains (self->setups, setup))
        g_hash_table_insert (self->setups, g_strdup (setup), g_string_new (NULL));
      if (*subject != '\0' && !manages_memory (self, subject, entry->text))
        g_string_append_printf (g_hash_table_lookup (self->setups, setup), "%s=%s\n", subject,
                                entry->text);
    }
}

static char *
name_family (const Sorter *self, const PetriSummary *summary, const PetriGroup *group)
{
  GString *family = g_string_new (NULL);

  for (guint axis = 0; axis < summary->axis_count; axis++)
    {
      const char *name = summary->results->varied_names[axis];
      g_autofree char *lower = g_ascii_strdown (group->labels[axis], -1);
      const GString *setup =
          g_str_equal (name, "setup") ? g_hash_table_lookup (self->setups, lower) : NULL;
      if (!manages_memory (self, name, group->labels[axis]))
        g_string_append (family, setup != NULL ? setup->str : group->labels[axis]);
      g_string_append_c (family, '\t');
    }
  return g_string_free (family, FALSE);
}

double *
petri_distil (const PetriSummary *summary, int figure)
{
  g_autoptr (GHashTable) sections = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GHashTable) setups =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, free_text);
  g_autoptr (GRegex) heap_options = g_regex_new (HEAP_OPTIONS, G_REGEX_RAW, 0, NULL);
  g_autoptr (GHashTable) families = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  Sorter sorter = { sections, setups, heap_options };
  const GPtrArray *groups = summary->groups;
  double *times = g_new (double, groups->len);
  /* A family's least time is kept in the place of its first member. */
  g_autofree double **least = g_new (double *, groups->len);

  find_heap_sections (&sorter, summary);
  describe_setups (&sorter, summary);
  for (guint i = 0; i < groups->len; i++)
    {
      g_autofree char *family = name_family (&sorter, summary, groups->pdata[i]);
      times[i] =
          petri_group_estimate (groups->pdata[i], petri_measure_outside_pauses, figure).value;
      if (!g_hash_table_contains (families, family))
        g_hash_table_insert (families, g_strdup (family), &times[i]);
      least[i] = g_hash_table_lookup (families, family);
      *least[i] = fmin (*least[i], times[i]);
    }
  for (guint i = 0; i < groups->len; i++)
    times[i] = *least[i];
  return times;
}

/* Looks for the extremes among the contenders. Picking the least and the most of many favours a
 * chance difference, so each test allows for every pair that could have been picked. */
#include "findings.h"

#include "quantity.h"
#include "words.h"

#include <math.h>

#define MOST_NAMED 3
#define SLIGHT_PERCENT 5

typedef struct
{
  const PetriLayout *layout;
  GPtrArray *sentences;
} Finder;

static char *
name_contender (const Finder *self, const PetriContender *contender, PetriRole more)
{
  g_autofree char *name = petri_layout_name (self->layout, contender->labels,
                                             PETRI_ROLE_SPLIT | PETRI_ROLE_SERIES | more);
  GString *text = g_string_new (name);
  g_string_replace (text, ", ", " ", 0); /* sentences have commas of their own */
  return g_string_free (text, FALSE);
}

/* Such as "a, b and c", or "a, b, c and 4 more". */
static void
append_list (GString *text, const GPtrArray *names)
{
  guint named = names->len > MOST_NAMED + 1 ? MOST_NAMED : names->len;
  for (guint i = 0; i < named; i++)
    g_string_append_printf (text, "%s%s",
                            i == 0                ? ""
                            : i + 1 == names->len ? " and "
                                                  : ", ",
                            (char *) names->pdata[i]);
  if (named < names->len)
    g_string_append_printf (text, " and %u more", names->len - named);
}

static void
state (const Finder *self, const GString *text)
{
  g_ptr_array_add (self->sentences, petri_text_make_printable (text->str));
}

static void
append_factor (GString *text, double factor)
{
  if (factor < 1.95)
    g_string_append_printf (text, "%.*f%% more", factor < 1.01, 100 * (factor - 1));
  else
    g_string_append_printf (text, "%.*f times as much", factor < 10, factor);
}

/* The contenders at one step of the sweep that have the quantity, the least of them first. */
static GPtrArray *
list_field (const Finder *self, const PetriQuantity *quantity, guint step)
{
  const GPtrArray *contenders = self->layout->summary->contenders;
  GPtrArray *field = g_ptr_array_new ();
  double least = INFINITY;

  for (guint i = 0; i < contenders->len; i++)
    {
      PetriContender *contender = contenders->pdata[i];
      PetriEstimate mean = petri_quantity_average (quantity, contender);
      if (!isfinite (mean.high) || !petri_layout_is_at (self->layout, contender->labels, step))
        continue;
      g_ptr_array_add (field, contender);
      if (mean.value < least)
        {
          field->pdata[field->len - 1] = field->pdata[0];
          field->pdata[0] = contender;
          least = mean.value;
        }
    }
  return field;
}

/* A contender with a mean of 0, or with one run, cannot be tested, and yet may be the least. */
static gboolean
has_untestable (const Finder *self, const PetriQuantity *quantity, guint step)
{
  for (guint i = 0; i < self->layout->groups->len; i++)
    {
      const PetriGroup *group = self->layout->groups->pdata[i];
      PetriEstimate mean = petri_quantity_estimate (quantity, group);
      if (petri_layout_is_at (self->layout, group->labels, step)
          && (mean.value <= 0 || (isfinite (mean.value) && !isfinite (mean.high))))
        return TRUE;
    }
  return FALSE;
}

static void
compare_field (const Finder *self, int figure, guint step)
{
  g_autoptr (PetriQuantity) quantity =
      petri_quantity_new (self->layout->summary, figure, PETRI_OVER_NOTHING);
  g_autoptr (GPtrArray) field = list_field (self, quantity, step);
  g_autoptr (GPtrArray) level = g_ptr_array_new_with_free_func (g_free); /* with the least */
  const PetriContender *worst = NULL;
  double factor = 1;
  double widest = 1; /* of the gaps, whether or not noise may explain it */
  if (field->len < 2 || has_untestable (self, quantity, step))
    return;

  guint pairs = (guint) MIN ((guint64) field->len * (field->len - 1) / 2, G_MAXUINT);
  for (guint i = 0; i < field->len; i++)
    {
      PetriEstimate ratio =
          petri_quantity_compare (quantity, field->pdata[i], field->pdata[0], pairs);
      widest = MAX (widest, ratio.value);
      if (i == 0 || !(ratio.low > 1))
        g_ptr_array_add (level, name_contender (self, field->pdata[i], 0));
      else if (ratio.value > factor)
        {
          worst = field->pdata[i];
          factor = ratio.value;
        }
    }

  g_autoptr (GString) text = g_string_new (petri_figure_get_words (figure).name);
  if (self->layout->sweep_axis >= 0)
    {
      g_autofree char *place = petri_layout_name (
          self->layout, ((PetriContender *) field->pdata[0])->labels, PETRI_ROLE_SWEEP);
      g_string_append_printf (text, " at %s", place);
    }
  if (factor < 1 + SLIGHT_PERCENT / 100.0)
    {
      g_string_append_printf (text, ": none is clearly over %d%% above the least.", SLIGHT_PERCENT);
      if (widest >= 1 + SLIGHT_PERCENT / 100.0)
        {
          g_string_append (text, " Noise may explain why one has ");
          append_factor (text, widest);
          g_string_append (text, "; more runs would tell.");
        }
      state (self, text);
      return;
    }

  g_autofree char *best = g_ptr_array_steal_index (level, 0);
  g_autofree char *name = name_contender (self, worst, 0);
  g_string_append_printf (text, ": %s had the least, and %s ", best, name);
  append_factor (text, factor);
  if (level->len > 0)
    {
      g_string_append (text, "; noise may explain the gap to ");
      append_list (text, level);
    }
  state (self, g_string_append_c (text, '.'));
}

/* Which contender the least heap slows most, against the largest. */
static void
compare_heaps (const Finder *self)
{
  const PetriLayout *layout = self->layout;
  g_autoptr (PetriQuantity) time =
      petri_quantity_new (layout->summary, PETRI_FIGURE_WALL, PETRI_OVER_NOTHING);
  g_autoptr (GPtrArray) tight = list_field (self, time, 0);
  g_autoptr (GPtrArray) roomy = list_field (self, time, layout->steps->len - 1);
  g_autoptr (GHashTable) by_name = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autofree char *worst = NULL;
  double factor = 1;

  for (guint i = 0; i < roomy->len; i++)
    g_hash_table_insert (by_name, name_contender (self, roomy->pdata[i], 0), roomy->pdata[i]);
  for (guint i = 0; i < tight->len; i++)
    {
      g_autofree char *name = name_contender (self, tight->pdata[i], 0);
      const PetriContender *twin = g_hash_table_lookup (by_name, name);
      PetriEstimate ratio = twin != NULL
                                ? petri_quantity_compare (time, tight->pdata[i], twin, tight->len)
                                : (PetriEstimate){ 0 };
      if (ratio.low > 1 && ratio.value > factor)
        {
          g_free (worst);
          worst = g_steal_pointer (&name);
          factor = ratio.value;
        }
    }
  if (worst == NULL)
    return;

  g_autoptr (GString) text = g_string_new (NULL);
  g_string_printf (text, "Memory buys time: in a heap of %s, %s took ",
                   petri_layout_get_step (layout, 0), *worst != '\0' ? worst : "the runs");
  append_factor (text, factor);
  g_string_append_printf (text, " wall time %s in one of %s.", factor < 1.95 ? "than" : "as",
                          petri_layout_get_step (layout, layout->steps->len - 1));
  state (self, text);
}

static void
name_the_starved (const Finder *self)
{
  const GPtrArray *contenders = self->layout->summary->contenders;
  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);

  for (guint i = 0; i < contenders->len && contenders->len > 1; i++)
    {
      const PetriContender *contender = contenders->pdata[i];
      guint count = 0;
      for (guint j = 0; j < contender->groups->len; j++)
        count += ((PetriGroup *) contender->groups->pdata[j])->counts[PETRI_STATUS_OOM];
      if (count == 0)
        continue;
      g_autofree char *name = name_contender (self, contender, 0);
      g_autofree char *place =
          petri_layout_name (self->layout, contender->labels, PETRI_ROLE_SWEEP);
      g_ptr_array_add (
          names, g_strjoin (*name != '\0' && *place != '\0' ? " at " : "", name, place, NULL));
    }
  if (names->len == 0)
    return;

  g_autoptr (GString) text = g_string_new ("Out of memory, in some runs or all: ");
  append_list (text, names);
  state (self, g_string_append_c (text, '.'));
}

GPtrArray *
petri_findings_state (const PetriLayout *layout)
{
  static const int figures[] = { PETRI_FIGURE_WALL,         PETRI_FIGURE_CPU,
                                 PETRI_FIGURE_PAUSE_SUM,    PETRI_FIGURE_PAUSE_MAX,
                                 PETRI_FIGURE_TAIL_LATENCY, PETRI_FIGURE_RESIDENT };
  Finder finder = { layout, g_ptr_array_new_with_free_func (g_free) };

  /* Their threads take turns, so their times say little of real runs. */
  if (!petri_summary_has_positive (layout->summary, PETRI_FIGURE_DETERMINISTIC))
    {
      for (gsize i = 0; i < G_N_ELEMENTS (figures); i++)
        compare_field (&finder, figures[i], petri_layout_get_middle_step (layout));
      if (layout->sweeps_heap)
        compare_heaps (&finder);
    }
  name_the_starved (&finder);
  return finder.sentences;
}

/* The words that HotSpot's two log formats share. */
#include "log.h"

const PetriLogStyle *
petri_log_get_style (void)
{
  static const PetriLogStyle plain = { PETRI_DIALECT_PLAIN };

  return petri_heap.collector->log_style != NULL ? petri_heap.collector->log_style : &plain;
}

PetriLogTerm
petri_log_find_term (const char *name)
{
  for (const PetriLogTerm *term = petri_log_get_style ()->terms; term != NULL && term->name != NULL;
       term++)
    if (g_strcmp0 (term->name, name) == 0)
      return *term;
  return (PetriLogTerm){ NULL };
}

PetriSpaceUsage
petri_usage_sum (const PetriHeapUsage *usage, guint roles)
{
  PetriSpaceUsage sum = { 0 };

  for (guint i = 0; i < usage->space_count; i++)
    if (roles >> usage->spaces[i].role & 1)
      {
        sum.used += usage->spaces[i].used;
        sum.committed += usage->spaces[i].committed;
      }
  return sum;
}

static char *
describe_total (const char *name, PetriSpaceUsage usage)
{
  return g_strdup_printf (" %-20s total %luK, used %luK", name, PETRI_KILOBYTES (usage.committed),
                          PETRI_KILOBYTES (usage.used));
}

static void
describe_generation (GPtrArray *lines, const char *name, const PetriHeapUsage *usage, guint roles)
{
  PetriSpaceUsage sum = petri_usage_sum (usage, roles);

  if (sum.committed == 0)
    return;
  g_ptr_array_add (lines, describe_total (name, sum));
  for (const PetriSpaceUsage *space = usage->spaces;
       roles == PETRI_YOUNG && space < usage->spaces + usage->space_count; space++)
    if (roles >> space->role & 1)
      g_ptr_array_add (lines,
                       g_strdup_printf ("  %s space %luK, %3u%% used",
                                        space->role == PETRI_SPACE_EDEN ? "eden" : "from",
                                        PETRI_KILOBYTES (space->committed),
                                        (guint) (100 * space->used / MAX (space->committed, 1))));
}

char **
petri_describe_heap (const PetriHeapUsage *usage, PetriMetadataUsage classes)
{
  const PetriLogStyle *style = petri_log_get_style ();
  GPtrArray *lines = g_ptr_array_new ();

  if (style->dialect == PETRI_DIALECT_PLAIN)
    for (guint i = 0; i < usage->space_count; i++)
      g_ptr_array_add (lines, describe_total (usage->spaces[i].name, usage->spaces[i]));
  else if (style->young_in_summary == NULL)
    describe_generation (lines, style->old_in_summary, usage, PETRI_WHOLE_HEAP);
  else
    {
      describe_generation (lines, style->young_in_summary, usage, PETRI_YOUNG);
      describe_generation (lines, style->old_in_summary, usage, PETRI_OLD);
    }
  g_ptr_array_add (lines, g_strdup_printf (" Metaspace       used %luK, committed %luK",
                                           PETRI_KILOBYTES (classes.used),
                                           PETRI_KILOBYTES (classes.used)));
  g_ptr_array_add (lines, NULL);
  return (char **) g_ptr_array_free (lines, FALSE);
}

char **
petri_describe_ages (const PetriAgeTable *ages)
{
  GPtrArray *lines = g_ptr_array_new ();
  unsigned long total = 0;

  for (guint age = 1; age <= PETRI_MAX_AGE; age++)
    if (ages->bytes[age] > 0)
      {
        total += ages->bytes[age];
        g_ptr_array_add (lines, g_strdup_printf ("- age %3u: %10lu bytes, %10lu total", age,
                                                 (unsigned long) ages->bytes[age], total));
      }
  g_ptr_array_add (lines, NULL);
  return (char **) g_ptr_array_free (lines, FALSE);
}

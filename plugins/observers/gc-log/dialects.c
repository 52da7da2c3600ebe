/* The words that HotSpot's two log formats share. */
#include "log.h"

const PetriDialect *
petri_dialect_get (void)
{
  static const PetriDialect dialects[] = {
    { "Serial", PETRI_DIALECT_SERIAL, "DefNew", "Tenured", "def new generation",
      "tenured generation" },
    { "ParNew", PETRI_DIALECT_SERIAL, "ParNew", "Tenured", "par new generation",
      "tenured generation" },
    { "Parallel", PETRI_DIALECT_PARALLEL, "PSYoungGen", "ParOldGen", "PSYoungGen", "ParOldGen" },
    { "Concurrent Mark Sweep", PETRI_DIALECT_CMS, "ParNew", "CMS", "par new generation",
      "concurrent mark-sweep generation" },
    { "G1", PETRI_DIALECT_G1, "Young", "Old", NULL, "garbage-first heap" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (dialects); i++)
    if (g_strcmp0 (dialects[i].title, petri_heap.collector->title) == 0)
      return &dialects[i];
  return &dialects[0];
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

static void
describe_generation (GPtrArray *lines, const char *name, const PetriHeapUsage *usage, guint roles)
{
  PetriSpaceUsage sum = petri_usage_sum (usage, roles);

  if (sum.committed == 0)
    return;
  g_ptr_array_add (lines,
                   g_strdup_printf (" %-20s total %luK, used %luK", name,
                                    PETRI_KILOBYTES (sum.committed), PETRI_KILOBYTES (sum.used)));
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
  const PetriDialect *dialect = petri_dialect_get ();

  GPtrArray *lines = g_ptr_array_new ();

  if (dialect->young_at_exit != NULL)
    describe_generation (lines, dialect->young_at_exit, usage, PETRI_YOUNG);
  describe_generation (lines, dialect->old_at_exit, usage,
                       dialect->young_at_exit != NULL ? PETRI_OLD : PETRI_WHOLE_HEAP);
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

/* The CSV files. docs/object-lives.md lists their columns. */
#include "census.h"

#include <petri/output-files.h>

/* A leading apostrophe keeps a spreadsheet from taking a name for a formula. */
static void
add_text (GString *table, const char *text)
{
  g_autoptr (GString) cell = g_string_new (text);

  if (*text != '\0' && strchr ("=+-@\t\r", *text) != NULL)
    g_string_prepend_c (cell, '\'');
  if (strpbrk (text, ",\"\r\n") != NULL)
    {
      g_string_replace (cell, "\"", "\"\"", 0);
      g_string_append_c (g_string_prepend_c (cell, '"'), '"');
    }
  g_string_append_printf (table, "%s,", cell->str);
}

static void
list_sites (const PetriDemographics *self, GString *table)
{
  g_string_append (table, "class,site,objects,bytes,survived_objects,survived_bytes\n");
  for (guint i = 0; i < self->census->sites->len; i++)
    {
      const PetriSiteTotals *totals = &g_array_index (self->census->sites, PetriSiteTotals, i);

      add_text (table, totals->site->class_name);
      add_text (table, totals->site->frame);
      g_string_append_printf (table, "%lu,%lu,%lu,%lu\n", totals->allocated.objects,
                              totals->allocated.bytes, totals->survived.objects,
                              totals->survived.bytes);
    }
}

static void
list_sizes (const PetriDemographics *self, GString *table)
{
  const PetriVolume *sizes = self->census->sizes;

  g_string_append (table, "up_to_bytes,objects,bytes\n");
  for (guint step = 0; step < PETRI_SIZE_STEPS; step++)
    if (sizes[step].objects > 0)
      g_string_append_printf (table, "%lu,%lu,%lu\n", (guint64) 1 << step, sizes[step].objects,
                              sizes[step].bytes);
}

static void
list_survival (const PetriDemographics *self, GString *table)
{
  char share[G_ASCII_DTOSTR_BUF_SIZE];

  g_string_append (table, "class,age_bytes,surviving_share\n");
  for (guint i = 0; i < self->curves->len; i++)
    {
      const PetriSurvivalCurve *curve = &g_array_index (self->curves, PetriSurvivalCurve, i);

      for (guint step = curve->first; step <= curve->last; step++)
        {
          add_text (table, curve->name);
          g_string_append_printf (
              table, "%lu,%s\n", (guint64) PETRI_AGE_UNIT << step,
              g_ascii_formatd (share, sizeof share, "%.4f", curve->shares[step]));
        }
    }
}

static void
list_stores (const PetriDemographics *self, GString *table)
{
  g_string_append (table, "allocated_bytes,stores,null_stores,old_to_young_stores\n");
  for (guint i = 0; i < self->census->activity->len; i++)
    {
      PetriActivityTotals totals = g_array_index (self->census->activity, PetriActivityTotals, i);

      g_string_append_printf (table, "%lu,%lu,%lu,%lu\n", totals.allocated_bytes, totals.stores,
                              totals.null_stores, totals.old_to_young_stores);
    }
}

gboolean
petri_write_tables (const PetriDemographics *self, GError **error)
{
  static const struct
  {
    const char *ending;
    void (*list) (const PetriDemographics *self, GString *table);
  } tables[] = { { NULL, list_sites },
                 { "-sizes.csv", list_sizes },
                 { "-survival.csv", list_survival },
                 { "-stores.csv", list_stores } };

  for (gsize i = 0; i < G_N_ELEMENTS (tables); i++)
    {
      g_autoptr (GString) table = g_string_new (NULL);
      g_autofree char *path =
          g_strconcat (tables[i].ending != NULL ? self->stem : self->file, tables[i].ending, NULL);

      tables[i].list (self, table);
      if (!petri_write_text (path, table->str, error))
        return FALSE;
    }
  return TRUE;
}

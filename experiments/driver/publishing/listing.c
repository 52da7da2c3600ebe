/* Lists files for a reader. */
#include "listing.h"

#include "reporting/table.h"

#include <stdio.h>

/* The runs, the figures, classes and hidden folders each take a line for every kind of file. */
static char *
abbreviate (const char *name)
{
  static const char *const rules[][2] = { { "^runs/[^/]*/", "runs/*/" },
                                          { "^figures/[^/]*\\.", "figures/*." },
                                          { "/[^/]*\\.class$", "/*.class" },
                                          { "((^|/)\\.[^/]+/).*", "\\1*" } };
  static GRegex *compiled[G_N_ELEMENTS (rules)];
  char *text = g_strdup (name);

  for (gsize i = 0; i < G_N_ELEMENTS (rules); i++)
    {
      g_autofree char *longer = text;
      if (compiled[i] == NULL)
        compiled[i] = g_regex_new (rules[i][0], G_REGEX_RAW, 0, NULL);
      text = g_regex_replace (compiled[i], longer, -1, 0, rules[i][1], 0, NULL);
    }
  return text;
}

static gint
compare_names (gconstpointer one, gconstpointer other, gpointer unused)
{
  return strcmp (one, other);
}

static gboolean
print_line (gpointer name, gpointer count, gpointer lines_left)
{
  g_autofree char *printable = petri_text_make_printable (name);

  fprintf (stderr, GPOINTER_TO_UINT (count) > 1 ? "  %s (%u files)\n" : "  %s\n", printable,
           GPOINTER_TO_UINT (count));
  return --*(guint *) lines_left == 0;
}

void
petri_listing_print (const char *title, GHashTable *names, guint most_lines)
{
  g_autoptr (GTree) counts = g_tree_new_full (compare_names, NULL, g_free, NULL);
  g_autoptr (GList) all = g_hash_table_get_keys (names);

  for (GList *link = all; link != NULL; link = link->next)
    {
      char *line = abbreviate (link->data);
      g_tree_insert (counts, line,
                     GUINT_TO_POINTER (GPOINTER_TO_UINT (g_tree_lookup (counts, line)) + 1));
    }
  fprintf (stderr, "%s %u files:\n", title, g_hash_table_size (names));
  g_tree_foreach (counts, print_line, &(guint){ most_lines });
  if ((guint) g_tree_nnodes (counts) > most_lines)
    fprintf (stderr, "  and more\n");
}

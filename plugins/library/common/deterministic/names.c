/* Fixed names for the folders whose real ones differ between machines. Paths become strings in the
 * heap, so even their lengths would show in a run's counts. */
#include "deterministic/replacements.h"

/* A program may shorten "a/../b" by itself, so a fixed name has this many parents of its own. */
#define PARENT_COUNT 3

typedef struct
{
  const char *fixed;
  const char *real;
} Name;

static GArray *names;
static const char *working_folder;

void
petri_names_add (const char *fixed, const char *real)
{
  Name name = { g_intern_string (fixed), g_intern_string (real) };

  if (names == NULL)
    names = g_array_new (FALSE, FALSE, sizeof (Name));
  g_array_append_val (names, name);
}

const char *
petri_names_add_with_parents (const char *top, const char *real)
{
  g_autoptr (GString) fixed = g_string_new (top);
  g_autoptr (GString) parent = g_string_new (real);

  for (guint i = 0; i < PARENT_COUNT; i++)
    g_string_append (parent, "/..");
  for (guint i = 0; i < PARENT_COUNT; i++)
    {
      petri_names_add (fixed->str, parent->str);
      g_string_append (fixed, "/_");
      g_string_truncate (parent, parent->len - strlen ("/.."));
    }
  petri_names_add (fixed->str, real);
  return g_intern_string (fixed->str);
}

static const char *
get_side (const Name *name, gboolean is_real)
{
  return is_real ? name->real : name->fixed;
}

/* The longest name that @path starts with. */
static const Name *
find_name (const char *path, gboolean is_real)
{
  const Name *best = NULL;

  for (guint i = 0; names != NULL && path != NULL && i < names->len; i++)
    {
      const Name *name = &g_array_index (names, Name, i);
      const char *start = get_side (name, is_real);
      gsize length = strlen (start);

      if (strncmp (path, start, length) == 0 && (path[length] == '/' || path[length] == '\0')
          && (best == NULL || length > strlen (get_side (best, is_real))))
        best = name;
    }
  return best;
}

static char *
translate (const char *path, gboolean is_real)
{
  const Name *name = find_name (path, is_real);

  if (name == NULL)
    return g_strdup (path);
  return g_strconcat (get_side (name, !is_real), path + strlen (get_side (name, is_real)), NULL);
}

gboolean
petri_names_is_fixed (const char *path)
{
  return find_name (path, FALSE) != NULL;
}

char *
petri_names_dup_real (const char *path)
{
  return translate (path, FALSE);
}

char *
petri_names_dup_shown (const char *real)
{
  return translate (real, TRUE);
}

const char *
petri_names_get_working_folder (void)
{
  return working_folder;
}

void
petri_names_set_working_folder (const char *real)
{
  working_folder = petri_names_add_with_parents ("/petri/work", real);
}

/* Reads and checks the [loader NAME] sections. */
#include "configured.h"

#include <petri/registry.h>
#include <petri/vm.h>

static const char *const built_in_names[] = { "app", "platform", "boot", NULL };

static gboolean fail_at (GError **error, const char *setting, const char *format, ...)
    G_GNUC_PRINTF (3, 4);

static gboolean
fail_at (GError **error, const char *setting, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree char *message = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  g_set_error (error, PETRI_VM_ERROR, 0, "%s: %s", petri_settings.get_origin (setting), message);
  return FALSE;
}

static char *
dup_setting_name (const char *loader, const char *key)
{
  return g_strdup_printf ("loader.%s.%s", loader, key);
}

static gboolean
has_section (const char *name)
{
  return g_strv_contains (petri_settings.get_section_names ("loader"), name);
}

/* That the setting, if it has a value, names a loader. */
static gboolean
check_names_loader (const char *setting, GError **error)
{
  const char *name = petri_settings.get_text (setting);
  if (name == NULL || has_section (name) || g_strv_contains (built_in_names, name))
    return TRUE;

  g_autoptr (GString) choices = g_string_new ("app, platform, boot");
  for (const char *const *each = petri_settings.get_section_names ("loader"); *each != NULL; each++)
    if (!g_strv_contains (built_in_names, *each))
      g_string_append_printf (choices, ", %s", *each);
  return fail_at (error, setting, "%s: there is no loader called %s; there are %s", setting, name,
                  choices->str);
}

gint
petri_configured_loaders_find (const GArray *loaders, const char *name)
{
  for (guint i = 0; i < loaders->len; i++)
    if (g_str_equal (g_array_index (loaders, PetriConfiguredLoader, i).name, name))
      return (gint) i;
  return -1;
}

static gboolean
read_path (PetriConfiguredLoader *loader, GError **error)
{
  g_autofree char *setting = dup_setting_name (loader->name, "path");

  loader->path = petri_settings.get_list (setting);
  for (const char *const *path = loader->path; *path != NULL; path++)
    if (!g_file_test (*path, G_FILE_TEST_EXISTS))
      return fail_at (error, setting, "%s: %s does not exist", setting, *path);
  return TRUE;
}

static gboolean
open_policy (PetriConfiguredLoader *loader, GError **error)
{
  g_autofree char *setting = dup_setting_name (loader->name, "policy");
  g_autoptr (GError) failure = NULL;
  const PetriPlugin *plugin =
      petri_registry_load (PETRI_PLUGIN_LOADER, petri_settings.get_text (setting), &failure);

  if (plugin == NULL)
    return fail_at (error, setting, "%s", failure->message);
  loader->policy = plugin->interface;
  return loader->policy->create == NULL
         || loader->policy->create (&petri_settings, loader->name, &loader->state, error);
}

static gboolean
fail_for_cycle (GPtrArray *descendants, guint first, const char *setting, GError **error)
{
  g_autoptr (GString) cycle = g_string_new (NULL);

  for (guint i = first; i < descendants->len; i++)
    g_string_append_printf (cycle, "%s -> ", (const char *) descendants->pdata[i]);
  return fail_at (error, setting, "%s: the parents form a cycle: %s%s", setting, cycle->str,
                  (const char *) descendants->pdata[first]);
}

/* Blames a line that the user wrote: a parent that is only a default has none. */
static char *
dup_parent_setting_name (GPtrArray *descendants)
{
  for (guint i = descendants->len - 1;; i--)
    {
      g_autofree char *setting = dup_setting_name (descendants->pdata[i], "parent");
      if (petri_settings.is_set (setting) || i == 0)
        return g_steal_pointer (&setting);
    }
}

/* Adds the loader @name after its ancestors. @descendants are waiting for it. */
static gboolean
add_loader (GArray *loaders, const char *name, GPtrArray *descendants, GError **error)
{
  guint place;

  if (!has_section (name) || petri_configured_loaders_find (loaders, name) >= 0)
    return TRUE;
  if (g_ptr_array_find_with_equal_func (descendants, name, g_str_equal, &place))
    {
      g_autofree char *closing = dup_parent_setting_name (descendants);
      return fail_for_cycle (descendants, place, closing, error);
    }

  g_autofree char *setting = dup_setting_name (name, "parent");
  PetriConfiguredLoader loader = { name, petri_settings.get_text (setting) };

  /* A configured app loader is by default the child of the JDK's own. */
  gboolean is_root = g_str_equal (name, "app") && !petri_settings.is_set (setting);
  g_ptr_array_add (descendants, (gpointer) name);
  if (!check_names_loader (setting, error)
      || (!is_root && !add_loader (loaders, loader.parent, descendants, error))
      || !read_path (&loader, error) || !open_policy (&loader, error))
    return FALSE;
  g_ptr_array_set_size (descendants, (gint) descendants->len - 1);
  g_array_append_val (loaders, loader);
  return TRUE;
}

static gboolean
check_is_configurable (const char *name, GError **error)
{
  static const char *const keys[] = { "policy", "parent", "path" };

  if (!g_str_equal (name, "boot") && !g_str_equal (name, "platform"))
    return TRUE;
  for (gsize i = 0;; i++)
    {
      g_autofree char *setting = dup_setting_name (name, keys[i]);
      if (petri_settings.is_set (setting) || i == G_N_ELEMENTS (keys) - 1)
        return fail_at (error, setting, "the %s loader is the JDK's own; choose another name",
                        name);
    }
}

GArray *
petri_configured_loaders_read (GError **error)
{
  g_autoptr (GArray) loaders = g_array_new (FALSE, FALSE, sizeof (PetriConfiguredLoader));
  g_autoptr (GPtrArray) descendants = g_ptr_array_new ();
  const char *main_loader = petri_settings.get_text ("program.loader");

  for (const char *const *name = petri_settings.get_section_names ("loader"); *name != NULL; name++)
    if (!check_is_configurable (*name, error) || !add_loader (loaders, *name, descendants, error))
      return NULL;
  if (!check_names_loader ("program.loader", error)
      || !check_names_loader ("program.context-loader", error))
    return NULL;
  if (!g_str_equal (main_loader, "app") && !has_section (main_loader))
    {
      fail_at (error, "program.loader", "the %s loader cannot load a program's main class",
               main_loader);
      return NULL;
    }
  return g_steal_pointer (&loaders);
}

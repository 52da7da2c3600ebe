/* Whether one module may use another's class, and the words for where a class comes from. */
#include "modules.h"

static gboolean
contains (GHashTable *numbers, const PetriModule *module)
{
  return numbers != NULL && g_hash_table_contains (numbers, GSIZE_TO_POINTER (module->number));
}

static gboolean
reads (const PetriModule *from, const PetriModule *to)
{
  return from->name == NULL || to == petri_class_get_module (petri_base_classes.object)
         || (to->name == NULL && from->reads_all_unnamed) || contains (from->reads, to);
}

static gboolean
is_exported (const PetriPackage *package, const PetriModule *to)
{
  return package->module->name == NULL || package->module->is_open || package->is_exported_to_all
         || (to->name == NULL && package->is_exported_to_unnamed)
         || contains (package->friends, to);
}

static char *
describe_module (const PetriModule *module)
{
  if (module->name != NULL)
    return g_strdup_printf ("module %s", module->name);

  PetriThread *thread = petri_current_thread;
  return g_strdup_printf (
      "unnamed module @0x%x",
      petri_heap_get_identity_hash (thread, petri_module_get_object (thread, module)));
}

static char *
describe_refusal (PetriClass *user, PetriClass *klass, gboolean is_read)
{
  g_autofree char *user_name = petri_class_dup_java_name (user);
  g_autofree char *class_name = petri_class_dup_java_name (klass);
  g_autofree char *from = describe_module (petri_class_get_module (user));
  g_autofree char *to = describe_module (petri_class_get_module (klass));
  g_autofree char *package =
      g_strdelimit (g_strdup (petri_class_get_package (klass)->name), "/", '.');
  g_autofree char *reason = is_read
                                ? g_strdup_printf ("%s does not export %s to %s", to, package, from)
                                : g_strdup_printf ("%s does not read %s", from, to);

  return g_strdup_printf ("class %s (in %s) cannot access class %s (in %s) because %s", user_name,
                          from, class_name, to, reason);
}

char *
petri_modules_check_access (PetriClass *user, PetriClass *klass)
{
  const PetriModule *from = petri_class_get_module (user);
  const PetriModule *to = petri_class_get_module (klass);

  if (from == to || from == NULL || to == NULL)
    return NULL;

  g_mutex_lock (&petri_modules_lock);
  gboolean is_read = reads (from, to);
  gboolean is_allowed = is_read && is_exported (petri_class_get_package (klass), from);
  g_mutex_unlock (&petri_modules_lock);

  return is_allowed ? NULL : describe_refusal (user, klass, is_read);
}

/* "module java.base of loader 'bootstrap'". The JDK's own modules go without their version. */
static char *
describe_home (const PetriClass *klass)
{
  const PetriModule *module = petri_class_get_module (klass);
  const char *loader = klass->loader->name;

  if (module == NULL)
    return g_strdup_printf ("module java.base of loader %s", loader);
  if (module->name == NULL)
    return g_strdup_printf ("unnamed module of loader %s", loader);
  if (module->version == NULL
      || (module->location != NULL && g_str_has_prefix (module->location, "jrt:/")))
    return g_strdup_printf ("module %s of loader %s", module->name, loader);
  return g_strdup_printf ("module %s@%s of loader %s", module->name, module->version, loader);
}

char *
petri_modules_describe_origin (PetriClass *klass, PetriClass *other)
{
  g_autofree char *name = petri_class_dup_java_name (klass);
  g_autofree char *home = describe_home (klass);

  if (other == NULL)
    return g_strdup_printf ("%s is in %s", name, home);

  g_autofree char *other_name = petri_class_dup_java_name (other);
  if (petri_class_get_module (klass) == petri_class_get_module (other))
    return g_strdup_printf ("%s and %s are in %s", name, other_name, home);

  g_autofree char *other_home = describe_home (other);
  return g_strdup_printf ("%s is in %s; %s is in %s", name, home, other_name, other_home);
}

char *
petri_modules_describe_lineage (PetriClass *klass)
{
  static PetriKnownField parent_field = { "java/lang/ClassLoader", "parent" };
  static PetriKnownField name_field = { "java/lang/ClassLoader", "nameAndId" };
  PetriThread *thread = petri_current_thread;
  g_autofree char *origin = petri_modules_describe_origin (klass, NULL);

  if (klass->loader->is_permanent)
    return g_steal_pointer (&origin);

  PetriRef parent = petri_get_ref (thread, petri_loader_get_object (klass->loader), &parent_field);
  g_autofree char *name =
      parent != PETRI_NULL
          ? petri_string_dup_text (thread, petri_get_ref (thread, parent, &name_field))
          : g_strdup (petri_boot_loader->name);
  return g_strconcat (origin, ", parent loader ", name, NULL);
}

gboolean
petri_modules_are_shared (const PetriClass *klass, const PetriClass *other)
{
  return klass->loader == other->loader
         && petri_class_get_module (klass) == petri_class_get_module (other);
}

/* Defines modules and their packages, and gives each class its Module. */
#include "modules.h"

#define MODULE "java/lang/Module"
#define ILLEGAL_ARGUMENT "java/lang/IllegalArgumentException"

/* A loader's named modules hang in a chain from its unnamed one, so they live as long as it. */
PETRI_INJECT (module, MODULE, { "record", "J" }, { "nextOfLoader", "Ljava/lang/Module;" });

static PetriKnownField module_record = { MODULE, "record" };
static PetriKnownField module_next = { MODULE, "nextOfLoader" };
static PetriKnownField module_name = { MODULE, "name" };
static PetriKnownField module_loader = { MODULE, "loader" };

/* A loader's library_data. */
typedef struct
{
  GPtrArray *modules;   /* the unnamed one first */
  GHashTable *packages; /* by name */
} LoaderModules;

GMutex petri_modules_lock;
gboolean petri_modules_have_booted;

static PetriPackage *java_lang;

/* Roots on their mirrors, since one that lost the race for its name would be unloaded. */
static GSList *classes_before_java_base;

static PetriModule *
new_module (PetriLoader *loader)
{
  static gsize last_number;
  PetriModule *self = g_new0 (PetriModule, 1);

  self->number = ++last_number;
  self->loader = loader;
  self->reads = g_hash_table_new (NULL, NULL);
  return self;
}

static void
free_module (gpointer data)
{
  PetriModule *self = data;

  g_clear_pointer (&self->object, petri_root_free);
  g_hash_table_unref (self->reads);
  g_free (self->name);
  g_free (self->version);
  g_free (self->location);
  g_free (self);
}

static void
free_package (gpointer data)
{
  PetriPackage *self = data;

  g_clear_pointer (&self->friends, g_hash_table_unref);
  g_free (self->name);
  g_free (self);
}

static LoaderModules *
get_loader_modules (PetriLoader *loader)
{
  if (loader->library_data == NULL)
    {
      LoaderModules *self = g_new (LoaderModules, 1);

      self->modules = g_ptr_array_new_with_free_func (free_module);
      self->packages = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, free_package);
      g_ptr_array_add (self->modules, new_module (loader));
      loader->library_data = self;
    }
  return loader->library_data;
}

static PetriModule *
get_unnamed_module (PetriLoader *loader)
{
  return get_loader_modules (loader)->modules->pdata[0];
}

const GPtrArray *
petri_modules_get_of_loader (PetriLoader *loader)
{
  return get_loader_modules (loader)->modules;
}

PetriPackage *
petri_modules_find_package (PetriLoader *loader, const char *name)
{
  return g_hash_table_lookup (get_loader_modules (loader)->packages, name);
}

static PetriPackage *
add_package (PetriModule *module, const char *name)
{
  PetriPackage *self = g_new0 (PetriPackage, 1);

  self->name = g_strdup (name);
  self->module = module;
  g_hash_table_replace (get_loader_modules (module->loader)->packages, self->name, self);
  return self;
}

void
petri_modules_forget_loader (PetriLoader *loader)
{
  LoaderModules *self = loader->library_data;

  if (self == NULL)
    return;
  g_ptr_array_unref (self->modules);
  g_hash_table_unref (self->packages);
  g_clear_pointer (&loader->library_data, g_free);
}

PetriRef
petri_module_get_object (PetriThread *thread, const PetriModule *self)
{
  static PetriKnownField unnamed_module = { "java/lang/ClassLoader", "unnamedModule" };

  if (self->object != NULL)
    return *self->object;
  if (self->loader == petri_boot_loader)
    return PETRI_NULL;
  return petri_get_ref (thread, *self->loader->object, &unnamed_module);
}

static PetriPackage *
choose_package (const PetriClass *klass)
{
  klass = petri_class_get_element_class (klass);
  if (petri_class_is_primitive (klass))
    return java_lang;

  const char *slash = strrchr (klass->name, '/');
  g_autofree char *name = g_strndup (klass->name, slash != NULL ? slash - klass->name : 0);
  PetriPackage *package = petri_modules_find_package (klass->loader, name);

  return package != NULL ? package : add_package (get_unnamed_module (klass->loader), name);
}

static void
assign_module (PetriThread *thread, PetriClass *klass)
{
  PetriPackage *package = choose_package (klass);

  klass->library_data = package;
  petri_set_ref (thread, petri_class_get_mirror (klass), &petri_mirror_module,
                 petri_module_get_object (thread, package->module));
}

gboolean
petri_modules_complete_mirror (PetriThread *thread, PetriClass *klass)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&petri_modules_lock);

  if (java_lang == NULL && klass->loader == petri_boot_loader)
    classes_before_java_base =
        g_slist_prepend (classes_before_java_base,
                         petri_root_new (PETRI_TABLE_GLOBAL, petri_class_get_mirror (klass)));
  else
    assign_module (thread, klass);
  return TRUE;
}

const char *
petri_modules_find_boot_module (const char *package)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&petri_modules_lock);
  PetriPackage *found = petri_modules_find_package (petri_boot_loader, package);

  return found != NULL ? found->module->name : NULL;
}

static PetriLoader *
get_loader_of_module (PetriThread *thread, PetriRef module)
{
  return petri_loader_from_object (thread, petri_get_ref (thread, module, &module_loader));
}

/* Returns why @loader cannot have this package in the module @name, or NULL. */
static char *
find_conflict (PetriLoader *loader, const char *name, const char *package_name)
{
  PetriPackage *package = petri_modules_find_package (loader, package_name);

  if (package == NULL)
    return NULL;

  g_autofree char *dotted = g_strdelimit (g_strdup (package_name), "/", '.');
  if (package->module->name == NULL)
    return g_strdup_printf (
        "Package %s for module %s is already in the unnamed module defined to the class loader",
        dotted, name);
  return g_strdup_printf (
      "Package %s for module %s is already in another module, %s, defined to the class loader",
      dotted, name, package->module->name);
}

static char *
find_conflicts (PetriLoader *loader, const char *name, const GPtrArray *packages)
{
  const GPtrArray *modules = get_loader_modules (loader)->modules;
  char *conflict = NULL;

  for (guint i = 0; i < modules->len; i++)
    if (g_strcmp0 (((PetriModule *) modules->pdata[i])->name, name) == 0)
      return g_strdup_printf ("Module %s is already defined", name);
  for (guint i = 0; conflict == NULL && i < packages->len; i++)
    conflict = find_conflict (loader, name, packages->pdata[i]);
  return conflict;
}

static void
attach_object (PetriThread *thread, PetriModule *module, PetriRef object)
{
  PETRI_FIELD (PetriModule *, object, &module_record) = module;
  if (module->loader->is_permanent)
    {
      module->object = petri_root_new (PETRI_TABLE_GLOBAL, object);
      return;
    }

  PetriRef unnamed = petri_module_get_object (thread, get_unnamed_module (module->loader));
  petri_set_ref (thread, object, &module_next, petri_get_ref (thread, unnamed, &module_next));
  petri_set_ref (thread, unnamed, &module_next, object);
  module->object = petri_root_new (PETRI_TABLE_CLASSES, object);
}

static void
adopt_early_classes (PetriThread *thread)
{
  java_lang = petri_modules_find_package (petri_boot_loader, "java/lang");
  for (GSList *link = classes_before_java_base; link != NULL; link = link->next)
    assign_module (thread, petri_class_from_mirror (*(PetriRef *) link->data));
  g_clear_slist (&classes_before_java_base, (GDestroyNotify) petri_root_free);
}

/* Returns the conflict that prevents it, or NULL. @arguments are defineModule0 ()'s. */
static char *
add_module (PetriThread *thread, PetriLoader *loader, const PetriValue *arguments,
            const GPtrArray *packages)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&petri_modules_lock);
  g_autofree char *name =
      petri_string_dup_text (thread, petri_get_ref (thread, arguments[0].ref, &module_name));
  char *conflict = find_conflicts (loader, name, packages);

  if (conflict != NULL)
    return conflict;

  PetriModule *module = new_module (loader);
  module->name = g_steal_pointer (&name);
  module->is_open = arguments[1].i;
  module->version = petri_string_dup_text (thread, arguments[2].ref);
  module->location = petri_string_dup_text (thread, arguments[3].ref);
  g_ptr_array_add (get_loader_modules (loader)->modules, module);
  for (guint i = 0; i < packages->len; i++)
    add_package (module, packages->pdata[i]);
  attach_object (thread, module, arguments[0].ref);

  if (loader == petri_boot_loader && g_str_equal (module->name, "java.base"))
    adopt_early_classes (thread);
  return NULL;
}

PETRI_NATIVE (define_module)
{
  PetriLoader *loader = get_loader_of_module (thread, arguments[0].ref);
  PetriRef names = arguments[4].ref;
  g_autoptr (GPtrArray) packages = g_ptr_array_new_with_free_func (g_free);

  for (gint32 i = 0; names != PETRI_NULL && i < petri_array_get_length (names); i++)
    {
      char *name = petri_string_dup_internal_name (thread, petri_array_load (thread, names, i));

      g_ptr_array_add (packages, name);
      if (!loader->is_privileged
          && (g_str_equal (name, "java") || g_str_has_prefix (name, "java/")))
        return PETRI_THROW (ILLEGAL_ARGUMENT,
                            "Class loader %s tried to define prohibited package name: %s",
                            loader->name, g_strdelimit (name, "/", '.'));
    }

  g_autofree char *conflict = add_module (thread, loader, arguments, packages);
  return conflict != NULL ? PETRI_THROW ("java/lang/IllegalStateException", "%s", conflict)
                          : PETRI_VOID;
}

static PetriModule *
module_from_object (PetriThread *thread, PetriRef object)
{
  PetriModule *named = PETRI_FIELD (PetriModule *, object, &module_record);

  return named != NULL ? named : get_unnamed_module (get_loader_of_module (thread, object));
}

PETRI_NATIVE (add_reads)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&petri_modules_lock);
  PetriModule *from = module_from_object (thread, arguments[0].ref);

  if (arguments[1].ref == PETRI_NULL)
    from->reads_all_unnamed = TRUE;
  else
    g_hash_table_add (from->reads,
                      GSIZE_TO_POINTER (module_from_object (thread, arguments[1].ref)->number));
  return PETRI_VOID;
}

/* The package that the first two @arguments name; NULL if there is nothing to export. */
static PetriPackage *
find_exported_package (PetriThread *thread, const PetriValue *arguments)
{
  PetriModule *from = module_from_object (thread, arguments[0].ref);
  g_autofree char *name = petri_string_dup_internal_name (thread, arguments[1].ref);
  PetriPackage *package = petri_modules_find_package (from->loader, name);

  return package != NULL && package->module == from ? package : NULL;
}

PETRI_NATIVE (add_exports)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&petri_modules_lock);
  PetriPackage *package = find_exported_package (thread, arguments);

  if (package == NULL)
    return PETRI_VOID;
  if (package->friends == NULL)
    package->friends = g_hash_table_new (NULL, NULL);
  g_hash_table_add (package->friends,
                    GSIZE_TO_POINTER (module_from_object (thread, arguments[2].ref)->number));
  return PETRI_VOID;
}

PETRI_NATIVE (add_exports_to_all)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&petri_modules_lock);
  PetriPackage *package = find_exported_package (thread, arguments);

  if (package != NULL)
    package->is_exported_to_all = TRUE;
  return PETRI_VOID;
}

PETRI_NATIVE (add_exports_to_unnamed)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&petri_modules_lock);
  PetriPackage *package = find_exported_package (thread, arguments);

  if (package != NULL)
    package->is_exported_to_unnamed = TRUE;
  return PETRI_VOID;
}

PETRI_NATIVES (module, MODULE, { "defineModule0", define_module }, { "addReads0", add_reads },
               { "addExports0", add_exports }, { "addExportsToAll0", add_exports_to_all },
               { "addExportsToAllUnnamed0", add_exports_to_unnamed });

PETRI_NATIVE (set_boot_unnamed_module)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&petri_modules_lock);

  get_unnamed_module (petri_boot_loader)->object =
      petri_root_new (PETRI_TABLE_GLOBAL, arguments[0].ref);
  return PETRI_VOID;
}

PETRI_NATIVES (boot_loader, "jdk/internal/loader/BootLoader",
               { "setBootLoaderUnnamedModule0", set_boot_unnamed_module });

/* Ties Class and ClassLoader objects to the VM's records. */
#include "classes/classes.h"
#include "common.h"
#include "parts.h"

PETRI_INJECT (loader, "java/lang/ClassLoader", { "record", "J" });

PetriKnownField petri_mirror_module = { "java/lang/Class", "module" };
static PetriKnownField mirror_loader = { "java/lang/Class", "classLoader" };
static PetriKnownField mirror_component = { "java/lang/Class", "componentType" };
static PetriKnownField mirror_class_data = { "java/lang/Class", "classData" };

static PetriKnownField loader_record = { "java/lang/ClassLoader", "record" };
static PetriKnownField loader_parent = { "java/lang/ClassLoader", "parent" };
static PetriKnownField loader_name_and_id = { "java/lang/ClassLoader", "nameAndId" };

static PetriLoader *
new_loader (PetriThread *thread, PetriRef object)
{
  static PetriKnownClass platform = { "jdk/internal/loader/ClassLoaders$PlatformClassLoader" };
  static PetriKnownClass application = { "jdk/internal/loader/ClassLoaders$AppClassLoader" };
  gboolean is_platform = petri_is_instance (object, &platform);
  PetriRef name_and_id = petri_get_ref (thread, object, &loader_name_and_id);
  g_autofree char *name = name_and_id != PETRI_NULL
                              ? petri_string_dup_text (thread, name_and_id)
                              : petri_class_dup_java_name (petri_ref_get_class (object));

  PetriLoader *loader = petri_loader_new (
      object, name, is_platform || petri_is_instance (object, &application), is_platform);

  petri_metadata_count_loader (TRUE);
  if (!petri_settings.get_boolean ("vm.class-unloading"))
    petri_root_new (PETRI_TABLE_GLOBAL, object);
  loader->parent =
      petri_loader_from_object (thread, petri_get_ref (thread, object, &loader_parent));
  return loader;
}

PetriLoader *
petri_loader_from_object (PetriThread *thread, PetriRef object)
{
  static GRecMutex lock;

  if (object == PETRI_NULL)
    return petri_boot_loader;

  PetriLoader **record = &PETRI_FIELD (PetriLoader *, object, &loader_record);
  if (G_UNLIKELY (g_atomic_pointer_get (record) == NULL))
    {
      g_rec_mutex_lock (&lock);
      if (*record == NULL)
        g_atomic_pointer_set (record, new_loader (thread, object));
      g_rec_mutex_unlock (&lock);
    }
  return *record;
}

gboolean
petri_mirror_complete (PetriThread *thread, PetriClass *klass, const PetriDefinition *definition)
{
  const PetriMirrorFields *fields = definition != NULL ? definition->library_data : NULL;
  PetriRef mirror = petri_class_get_mirror (klass);

  if (klass->loader != NULL && klass->loader != petri_boot_loader)
    petri_set_ref (thread, mirror, &mirror_loader, petri_loader_get_object (klass->loader));
  if (petri_class_is_array (klass))
    petri_set_ref (thread, mirror, &mirror_component, petri_class_get_mirror (klass->component));
  if (fields != NULL)
    {
      petri_set_ref (thread, mirror, &petri_jdk.protection_domain, *fields->protection_domain);
      petri_set_ref (thread, mirror, &mirror_class_data, *fields->class_data);
    }
  petri_jdk_complete_mirror (klass);
  return petri_modules_complete_mirror (thread, klass);
}

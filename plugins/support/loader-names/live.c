/* The names of the running VM's loaders. Each is chosen when it is first asked for. */
#include <petri/loader-names.h>

#include <petri/thread.h>

/* A collector's own thread, which asks only within a pause, has no barriers to run. */
static PetriRef
load (PetriRef object, gsize offset)
{
  return petri_current_thread != NULL
             ? petri_heap_load (petri_current_thread, object, offset)
             : petri_collector_resolve (petri_heap.collector,
                                        *(const PetriRef *) petri_ref_get_field (object, offset));
}

/* That of the highest class, so that a program's field cannot hide one of the JDK's. */
static const PetriField *
find_field (PetriRef object, const char *name)
{
  const PetriField *found = NULL;

  for (const PetriClass *klass = petri_ref_get_class (object); klass != NULL; klass = klass->super)
    for (guint i = 0; i < klass->field_count; i++)
      if (!(klass->fields[i].access & PETRI_ACC_STATIC)
          && g_str_equal (klass->fields[i].name, name))
        found = &klass->fields[i];
  return found;
}

static guint32
follow (gconstpointer heap, guint32 object, const char *name)
{
  if (petri_ref_get_class (object)->element_type == PETRI_TYPE_REFERENCE)
    return name[0] == '[' && petri_object_get_length (petri_ref_get_object (object)) > 0
               ? load (object, PETRI_ARRAY_ELEMENTS_OFFSET)
               : PETRI_NULL;

  const PetriField *field = find_field (object, name);
  return field != NULL && field->type == PETRI_TYPE_REFERENCE ? load (object, field->offset)
                                                              : PETRI_NULL;
}

static char *
dup_text (gconstpointer heap, guint32 string)
{
  if (petri_ref_get_class (string) != petri_base_classes.string)
    return NULL;

  const PetriObject *array = petri_ref_get_object (follow (heap, string, "value"));
  const guint8 *bytes = petri_object_get_elements (array);
  gint32 length = petri_object_get_length (array);
  if (*(const guint8 *) petri_ref_get_field (string, find_field (string, "coder")->offset) != 0)
    return g_utf16_to_utf8 ((const gunichar2 *) bytes, length / 2, NULL, NULL, NULL);

  GString *latin = g_string_new (NULL);
  for (gint32 i = 0; i < length; i++)
    g_string_append_unichar (latin, bytes[i]);
  return g_string_free (latin, FALSE);
}

const char *
petri_loader_get_short_name (const PetriLoader *loader)
{
  static GMutex lock;
  static GHashTable *names, *by_serial;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  if (loader == petri_boot_loader)
    return PETRI_BOOT_LOADER_NAME;
  if (names == NULL)
    {
      names = petri_loader_names_new ();
      by_serial = g_hash_table_new (NULL, NULL);
    }

  const char *name = g_hash_table_lookup (by_serial, GSIZE_TO_POINTER (loader->serial));
  if (name != NULL)
    return name;

  PetriRef object = *loader->object;
  g_autofree char *class_name = object != PETRI_NULL
                                    ? petri_class_dup_java_name (petri_ref_get_class (object))
                                    : g_strdup ("unloaded");
  name = petri_loader_names_choose (names, &(PetriObjectReader){ follow, dup_text }, object,
                                    class_name);
  g_hash_table_insert (by_serial, GSIZE_TO_POINTER (loader->serial), (gpointer) name);
  return name;
}

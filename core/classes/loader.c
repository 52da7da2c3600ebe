/* Loaders and their dictionaries: finding a class by name (JVMS 5.3).
 *
 * No thread waits for another to load a class. Several may load one at once, and the first to
 * reach the dictionary decides. */
#include "classes-private.h"

static PetriLoaderRecord boot_record = {
  .loader = { .name = "'bootstrap'", .is_permanent = TRUE, .is_privileged = TRUE },
};

PetriLoader *const petri_boot_loader = &boot_record.loader;

static GQueue loaders;
static guint64 next_serial;

static void
add_loader (PetriLoaderRecord *record)
{
  record->dictionary = g_hash_table_new (g_str_hash, g_str_equal);
  record->link.data = record;

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&petri_classes_lock);
  record->loader.serial = next_serial++;
  g_queue_push_tail_link (&loaders, &record->link);
}

void
petri_loaders_start (void)
{
  add_loader (&boot_record);
}

PetriLoader *
petri_loader_new (PetriRef object, const char *name, gboolean is_permanent, gboolean is_privileged)
{
  PetriLoaderRecord *record = petri_metadata_allocate (sizeof (PetriLoaderRecord));

  record->loader = (PetriLoader){
    .object = petri_root_new (is_permanent ? PETRI_TABLE_GLOBAL : PETRI_TABLE_CLASSES, object),
    .name = g_strdup (name),
    .is_permanent = is_permanent,
    .is_privileged = is_privileged,
  };
  add_loader (record);
  return &record->loader;
}

static void
free_loader (PetriLoaderRecord *record)
{
  petri_vm.library->loading->forget_loader (&record->loader);
  g_queue_unlink (&loaders, &record->link);
  g_hash_table_unref (record->dictionary);
  g_clear_pointer (&record->constraints, g_hash_table_unref);
  petri_root_free ((PetriRef *) record->loader.object);
  g_free ((char *) record->loader.name);
  g_free (record);
}

void
petri_loaders_free_dead (void)
{
  for (GList *link = boot_record.link.next, *next; link != NULL; link = next)
    {
      PetriLoaderRecord *record = link->data;
      next = link->next;
      if (*record->loader.object == PETRI_NULL && record->record_count == 0)
        free_loader (record);
    }
}

void
petri_loaders_foreach (void (*func) (PetriLoader *loader, gpointer data), gpointer data)
{
  g_mutex_lock (&petri_classes_lock);
  g_autoptr (GList) snapshot = g_list_copy (loaders.head);
  g_mutex_unlock (&petri_classes_lock);

  for (GList *link = snapshot; link != NULL; link = link->next)
    func (link->data, data);
}

static PetriClass *
find_in_dictionary (PetriLoader *loader, const char *name)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&petri_classes_lock);
  return g_hash_table_lookup (petri_loader_get_record (loader)->dictionary, name);
}

/* Splits an array class's name. Its element is a @primitive, or else has the name returned. Both
 * are NULL if the name is malformed. */
static char *
split_array_name (const char *name, gsize *dimensions, PetriClass **primitive)
{
  *dimensions = strspn (name, "[");
  *primitive = NULL;

  const char *element = name + *dimensions;
  gsize length = strlen (element);
  if (*dimensions > PETRI_MAX_DIMENSIONS)
    return NULL;
  if (length == 1 && *element != PETRI_TYPE_VOID)
    *primitive = petri_class_for_primitive ((PetriType) *element);
  if (length > 2 && element[0] == 'L' && element[1] != '[' && element[length - 1] == ';')
    return g_strndup (element + 1, length - 2);
  return NULL;
}

PetriClass *
petri_loader_find_loaded (PetriLoader *self, const char *name)
{
  if (name[0] != '[')
    return find_in_dictionary (self, name);

  gsize dimensions;
  PetriClass *klass;
  g_autofree char *element_name = split_array_name (name, &dimensions, &klass);
  if (element_name != NULL)
    klass = find_in_dictionary (self, element_name);
  for (; klass != NULL && dimensions > 0; dimensions--)
    klass = g_atomic_pointer_get (&klass->array_class);
  return klass;
}

gboolean
petri_throw_duplicate (PetriThread *thread, PetriLoader *loader, PetriClass *second)
{
  return petri_throw_violation (
      thread, PETRI_LINKAGE_ERROR,
      (PetriViolation){ PETRI_VIOLATION_DUPLICATE_CLASS, second, .loader = loader });
}

PetriClass *
petri_loader_record (PetriThread *thread, PetriLoader *self, PetriClass *klass)
{
  GHashTable *dictionary = petri_loader_get_record (self)->dictionary;
  PetriClass *conflict = NULL;

  g_mutex_lock (&petri_classes_lock);
  PetriClass *recorded = g_hash_table_lookup (dictionary, klass->name);
  if (recorded == NULL && (conflict = petri_constraints_admit (self, klass)) == NULL)
    {
      if (klass->loader == self)
        petri_class_publish (klass);
      g_hash_table_insert (dictionary, (gpointer) klass->name, klass);
      recorded = klass;
    }
  g_mutex_unlock (&petri_classes_lock);

  if (conflict != NULL)
    {
      petri_publish_class_event ((PetriClassEvent){ PETRI_CLASS_STEP_CONFLICT, klass, conflict });
      petri_throw_violation (
          thread, PETRI_LINKAGE_ERROR,
          (PetriViolation){ PETRI_VIOLATION_LOADING_CONSTRAINT, klass, conflict, self });
    }
  return recorded;
}

static PetriClass *
load_through_library (PetriThread *thread, PetriLoader *loader, const char *name)
{
  g_auto (PetriScope) scope = petri_scope_open (thread);
  petri_handle_new (thread, *loader->object);

  PetriClass *klass = petri_vm.library->loading->load_class (thread, loader, name);
  if (klass == NULL || !g_str_equal (klass->name, name) || petri_class_is_primitive (klass)
      || (klass->flags & PETRI_CLASS_HIDDEN))
    {
      if (!petri_has_exception (thread))
        petri_throw (thread, "java/lang/ClassNotFoundException", "%s", name);
      return NULL;
    }

  /* A dictionary must not outlive the classes in it. */
  if (klass->loader != loader && !(klass->flags & PETRI_CLASS_PERMANENT)
      && !petri_loader_keep (thread, loader, klass))
    return NULL;

  PetriClass *recorded = petri_loader_record (thread, loader, klass);
  if (recorded != NULL && recorded != klass)
    {
      petri_throw_duplicate (thread, loader, klass);
      return NULL;
    }
  return recorded;
}

static PetriClass *
load_named (PetriThread *thread, PetriLoader *loader, const char *name, const char *reason)
{
  PetriClass *klass = find_in_dictionary (loader, name);
  if (klass != NULL)
    return klass;

  petri_publish_delegation ((PetriDelegationEvent){
      .search = PETRI_SEARCH_REQUEST, .loader = loader, .name = name, .reason = reason });
  klass = loader == petri_boot_loader ? petri_define_boot_class (thread, name)
                                      : load_through_library (thread, loader, name);
  petri_publish_delegation ((PetriDelegationEvent){
      .search = PETRI_SEARCH_REQUEST, .is_end = TRUE, .is_found = klass != NULL, .klass = klass });
  return klass;
}

static PetriClass *
load (PetriThread *thread, PetriLoader *loader, const char *name, const char *reason)
{
  if (name[0] != '[')
    return load_named (thread, loader, name, reason);

  gsize dimensions;
  PetriClass *klass;
  g_autofree char *element_name = split_array_name (name, &dimensions, &klass);
  if (element_name != NULL)
    klass = load_named (thread, loader, element_name, reason);
  else if (klass == NULL && loader != petri_boot_loader)
    petri_throw (thread, "java/lang/ClassNotFoundException", "%s", name);
  for (; klass != NULL && dimensions > 0; dimensions--)
    klass = petri_class_get_array_class (thread, klass);
  return klass;
}

PetriClass *
petri_loader_load (PetriThread *thread, PetriLoader *self, const char *name)
{
  PetriClass *klass =
      petri_events_are_wanted (PETRI_EVENT_DELEGATION) ? find_in_dictionary (self, name) : NULL;
  if (klass == NULL)
    return load (thread, self, name, NULL);

  /* Some loaders delegate by Class.forName (), which then runs none of the other's code. */
  PetriDelegationEvent event = { PETRI_SEARCH_LOADED_CLASSES, .loader = self, .name = name };
  petri_publish_delegation (event);
  petri_publish_delegation (
      (PetriDelegationEvent){ event.search, .is_end = TRUE, .is_found = TRUE, .klass = klass });
  return klass;
}

PetriClass *
petri_loader_require_for (PetriThread *thread, PetriLoader *self, const char *name,
                          const char *reason)
{
  PetriClass *klass = load (thread, self, name, reason);

  if (klass != NULL)
    return klass;
  if (!petri_has_exception (thread))
    petri_throw (thread, PETRI_NO_CLASS_ERROR, "%s", name);
  else if (petri_exception_is (thread, "java/lang/ClassNotFoundException"))
    petri_throw_wrapping (thread, PETRI_NO_CLASS_ERROR, "%s", name);
  return NULL;
}

PetriClass *
petri_loader_require (PetriThread *thread, PetriLoader *self, const char *name)
{
  return petri_loader_require_for (thread, self, name, NULL);
}

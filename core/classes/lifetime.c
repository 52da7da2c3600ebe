/* The birth and death of class records, and their ids.
 *
 * A record is freed only in a pause, once it has no mirror. That holds for a class that failed to
 * load too, so running threads never see one disappear. */
#include "classes-private.h"

#include <errno.h>
#include <petri/class-lifetime.h>
#include <sys/mman.h>

const PetriSetting petri_class_settings[] = {
  { "vm.verify", PETRI_SETTING_CHOICE, "remote",
    "Which classes are verified: all, all but the boot loader's (remote), or none",
    .choices = "all remote none" },
  { "vm.verifier", PETRI_SETTING_PLUGIN, NULL, "The plugin that verifies classes",
    .choices = "verifier" },
  { 0 },
};

PetriClass *petri_classes[PETRI_CLASS_ID_LIMIT] PETRI_PAGE_ALIGNED;
GMutex petri_classes_lock;

static GQueue unloadable_classes;
static guint64 last_serial;
static PetriClassId next_id = PETRI_CLASS_ID_FIRST;
static GArray *free_ids;
static GArray *retired_ids; /* dead instances may still bear these */
static PetriClassId committed_ids = 1 << 13;

/* The tables by class id are static, for the sake of fixed addresses. Their unused parts are kept
 * read-only, and so count against no limit. */
static gboolean
protect_tables (PetriClassId first, PetriClassId end, int protection)
{
  G_STATIC_ASSERT (sizeof (PetriShape) == sizeof (gpointer));
  gsize size = (end - first) * sizeof (gpointer);

  return mprotect (&petri_classes[first], size, protection) == 0
         && mprotect (&petri_shapes.shapes[first], size, protection) == 0
         && mprotect (&petri_shapes.further_slots[first], size, protection) == 0;
}

static gboolean
has_fresh_id (void)
{
  if (next_id == committed_ids && next_id < PETRI_CLASS_ID_LIMIT
      && protect_tables (next_id, 2 * next_id, PROT_READ | PROT_WRITE))
    committed_ids *= 2;
  return next_id < committed_ids;
}

gboolean
petri_classes_start (GError **error)
{
  if (!protect_tables (committed_ids, PETRI_CLASS_ID_LIMIT, PROT_READ))
    petri_vm_fail ("Cannot set up the class tables: %s", g_strerror (errno));
  free_ids = g_array_new (FALSE, FALSE, sizeof (PetriClassId));
  retired_ids = g_array_new (FALSE, FALSE, sizeof (PetriClassId));
  petri_symbols_start ();
  petri_arenas_start ();
  petri_loaders_start ();
  return petri_verifier_start (error);
}

PetriClass *
petri_class_new (PetriLoader *loader, PetriClassFlags flags)
{
  PetriClassRecord *record = petri_metadata_allocate (sizeof (PetriClassRecord));
  static const PetriClassId no_ids[1];

  record->klass = (PetriClass){ .loader = loader,
                                .primitive_type = PETRI_TYPE_REFERENCE,
                                .secondary_supers = no_ids,
                                .flags = flags };
  record->is_being_built = TRUE;
  record->unloadable_link.data = record;
  petri_vm.library->metadata->count (&record->klass, sizeof (PetriClassRecord));

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&petri_classes_lock);
  record->serial = ++last_serial;
  petri_loader_get_record (loader)->record_count++;
  g_queue_push_tail_link (&unloadable_classes, &record->unloadable_link);
  return &record->klass;
}

static PetriClassId
take_id (PetriClass *klass)
{
  PetriClassId id;

  if (free_ids->len > 0)
    {
      id = g_array_index (free_ids, PetriClassId, free_ids->len - 1);
      g_array_set_size (free_ids, free_ids->len - 1);
    }
  else if (has_fresh_id ())
    id = next_id++;
  else
    return 0;
  petri_classes[id] = klass;
  return id;
}

gboolean
petri_class_assign_ids (PetriThread *thread, PetriClass *self, gboolean has_statics)
{
  PetriClassRecord *record = petri_class_get_record (self);

  g_mutex_lock (&petri_classes_lock);
  self->id = take_id (self);
  record->holder_id = has_statics ? take_id (self) : 0;
  g_mutex_unlock (&petri_classes_lock);

  return (self->id != 0 && (record->holder_id != 0 || !has_statics))
         || petri_throw_out_of_memory (thread, "Compressed class space");
}

static gboolean
has_class_file (const PetriClass *klass)
{
  return petri_class_get_record (klass)->file.data != NULL;
}

void
petri_class_publish (PetriClass *self)
{
  PetriClassRecord *record = petri_class_get_record (self);

  if (self->flags & PETRI_CLASS_PERMANENT)
    g_queue_unlink (&unloadable_classes, &record->unloadable_link);
  if (has_class_file (self))
    {
      self->loader->class_count++;
      petri_vm.library->metadata->count_class (TRUE);
    }
  record->is_being_built = FALSE;
  g_atomic_int_set (&record->is_published, TRUE);
}

void
petri_class_abandon (PetriClass *self)
{
  PetriClassRecord *record = petri_class_get_record (self);
  gssize size = (gssize) self->metadata_bytes;

  /* It is garbage now, and should bring the next collection nearer. */
  petri_vm.library->metadata->count (self, -size);
  self->flags &= ~PETRI_CLASS_PERMANENT;
  petri_vm.library->metadata->count (self, size);

  petri_class_drop_roots (self);
  record->is_being_built = FALSE;
  g_atomic_int_set (&petri_heap.may_unload, TRUE);
}

void
petri_classes_foreach (void (*func) (PetriClass *klass, gpointer data), gpointer data)
{
  for (PetriClassId id = PETRI_CLASS_ID_FIRST; id < __atomic_load_n (&next_id, __ATOMIC_RELAXED);
       id++)
    {
      PetriClass *klass = g_atomic_pointer_get (&petri_classes[id]);
      if (klass != NULL && g_atomic_int_get (&petri_class_get_record (klass)->is_published)
          && klass->id == id && petri_class_get_mirror (klass) != PETRI_NULL)
        func (klass, data);
    }
}

static void
retire_id (PetriClassId id)
{
  if (id == 0)
    return;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&petri_classes_lock);
  petri_classes[id] = NULL;
  petri_root_set (&petri_class_objects[id], PETRI_NULL);
  g_array_append_val (retired_ids, id);
}

void
petri_classes_release_ids (void)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&petri_classes_lock);

  for (guint i = 0; i < retired_ids->len; i++)
    {
      PetriClassId id = g_array_index (retired_ids, PetriClassId, i);
      g_free ((gpointer) petri_shapes.further_slots[id]);
      petri_shapes.further_slots[id] = NULL;
      petri_shapes.shapes[id] = (PetriShape){ 0 };
    }
  g_array_append_vals (free_ids, retired_ids->data, retired_ids->len);
  g_array_set_size (retired_ids, 0);
}

/* Everyone hears of all the dead before any is freed, since they point at one another. */
static void
announce_death (PetriClass *klass)
{
  if (petri_class_get_record (klass)->is_published && has_class_file (klass))
    {
      petri_publish_class_event ((PetriClassEvent){ PETRI_CLASS_STEP_UNLOAD, klass });
      klass->loader->class_count--;
      petri_vm.library->metadata->count_class (FALSE);
    }
}

static void
free_class (PetriClass *klass)
{
  PetriClassRecord *record = petri_class_get_record (klass);

  g_queue_unlink (&unloadable_classes, &record->unloadable_link);
  petri_loader_get_record (klass->loader)->record_count--;
  petri_class_drop_roots (klass);
  retire_id (petri_classes[klass->id] == klass ? klass->id : 0); /* a version only borrows it */
  retire_id (record->holder_id);
  petri_pool_release_symbols (klass);
  if (record->owns_name)
    petri_symbol_release (klass->name);
  petri_class_free_memory (klass);
}

void
petri_classes_unload_dead (void)
{
  g_autoptr (GPtrArray) dead = g_ptr_array_new_with_free_func ((GDestroyNotify) free_class);

  for (GList *link = unloadable_classes.head; link != NULL; link = link->next)
    {
      PetriClassRecord *record = link->data;
      if (!record->is_being_built && petri_class_get_mirror (&record->klass) == PETRI_NULL)
        g_ptr_array_add (dead, record);
    }

  g_autoptr (GPtrArray) linkable = g_ptr_array_new ();
  for (guint i = 0; i < dead->len; i++)
    if (petri_class_get_record (dead->pdata[i])->is_published
        || ((PetriClass *) dead->pdata[i])->epoch != 0)
      g_ptr_array_add (linkable, dead->pdata[i]);
  if (linkable->len > 0)
    petri_vm.engine->classes_unloading ((PetriClass *const *) linkable->pdata, linkable->len);

  for (guint i = 0; i < dead->len; i++)
    announce_death (dead->pdata[i]);
  g_ptr_array_set_size (dead, 0);
  petri_loaders_free_dead ();
  petri_vm.library->metadata->unloaded ();
}

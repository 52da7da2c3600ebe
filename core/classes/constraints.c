/* Loader constraints (JVMS 5.3.4).
 *
 * The loaders that must agree on a name form a set, kept as a tree whose root knows the class once
 * any of them has loaded it. A loader's table holds its node for each name. */
#include "classes-private.h"

typedef struct Agreement
{
  struct Agreement *parent;
  guint use_count;

  /* The class may be unloaded while the agreement stands, so it is not held by pointer. */
  PetriClassId class_id;
  guint64 class_serial;
} Agreement;

static void
release (gpointer data)
{
  for (Agreement *node = data, *parent; node != NULL && --node->use_count == 0; node = parent)
    {
      parent = node->parent;
      g_free (node);
    }
}

static Agreement *
find_agreement (PetriLoader *loader, const char *name)
{
  GHashTable *table = petri_loader_get_record (loader)->constraints;
  Agreement *node = table != NULL ? g_hash_table_lookup (table, name) : NULL;

  while (node != NULL && node->parent != NULL)
    node = node->parent;
  return node;
}

static void
join (PetriLoader *loader, const char *name, Agreement *agreement)
{
  PetriLoaderRecord *record = petri_loader_get_record (loader);
  Agreement *own = find_agreement (loader, name);

  if (own == agreement)
    return;
  agreement->use_count++;
  if (own != NULL)
    {
      own->parent = agreement;
      return;
    }
  if (record->constraints == NULL)
    record->constraints = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, release);
  g_hash_table_insert (record->constraints, g_strdup (name), agreement);
}

static PetriClass *
get_agreed_class (const Agreement *agreement)
{
  PetriClass *klass = agreement != NULL ? petri_classes[agreement->class_id] : NULL;

  return klass != NULL && petri_class_get_record (klass)->serial == agreement->class_serial ? klass
                                                                                            : NULL;
}

static void
set_agreed_class (Agreement *agreement, PetriClass *klass)
{
  agreement->class_id = klass->id;
  agreement->class_serial = petri_class_get_record (klass)->serial;
}

PetriClass *
petri_constraints_admit (PetriLoader *loader, PetriClass *klass)
{
  Agreement *agreement = find_agreement (loader, klass->name);
  PetriClass *agreed = get_agreed_class (agreement);

  if (agreement != NULL && agreed == NULL)
    set_agreed_class (agreement, klass);
  return agreed != klass ? agreed : NULL;
}

/* Returns FALSE, with what each loader means by @name in @classes, if they already disagree. */
static gboolean
impose (PetriLoader *const loaders[2], const char *name, PetriClass *classes[2])
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&petri_classes_lock);
  Agreement *largest = NULL;
  guint loaded_count = 0;

  for (int i = 0; i < 2; i++)
    {
      Agreement *own = find_agreement (loaders[i], name);
      classes[i] = g_hash_table_lookup (petri_loader_get_record (loaders[i])->dictionary, name);
      if (classes[i] != NULL)
        loaded_count++;
      else
        classes[i] = get_agreed_class (own);
      if (own != NULL && (largest == NULL || own->use_count > largest->use_count))
        largest = own;
    }
  if (classes[0] != NULL && classes[1] != NULL && classes[0] != classes[1])
    return FALSE;
  if (loaded_count == 2)
    return TRUE;

  Agreement *agreement = largest != NULL ? largest : petri_metadata_allocate (sizeof (Agreement));
  for (int i = 0; i < 2; i++)
    {
      join (loaders[i], name, agreement);
      if (classes[i] != NULL)
        set_agreed_class (agreement, classes[i]);
    }
  return TRUE;
}

char *
petri_loaders_constrain (const PetriClass *first, const PetriClass *second, const char *descriptor)
{
  PetriLoader *const loaders[2] = { first->loader, second->loader };

  if (first->loader == second->loader)
    return NULL;

  for (const char *next = strchr (descriptor, 'L'), *end; next != NULL; next = strchr (end, 'L'))
    {
      end = petri_descriptor_skip_type (next);

      /* Only the class library can define these, so all loaders agree on them. */
      if (g_str_has_prefix (next, "Ljava/"))
        continue;

      PetriClass *classes[2];
      g_autofree char *name = g_strndup (next + 1, end - next - 2);
      if (impose (loaders, name, classes))
        continue;

      petri_publish_class_event (
          (PetriClassEvent){ PETRI_CLASS_STEP_CONFLICT, classes[0], classes[1] });
      while (next > descriptor && next[-1] == '[')
        next--;
      return *next == '[' ? g_strndup (next, end - next) : g_steal_pointer (&name);
    }
  return NULL;
}

/* Whether HotSpot, whose vtables also hold the methods that a class inherits from interfaces, comes
 * upon this pair while it fills the vtable of @klass. */
static gboolean
is_in_hotspots_vtable (PetriClass *klass, const PetriMethod *selected, const PetriMethod *resolved)
{
  return !petri_class_is_interface (resolved->owner)
         || (!petri_class_is_subtype (klass->super, selected->owner)
             && petri_class_find_method (klass->super, resolved->name, resolved->descriptor)
                    == resolved);
}

gboolean
petri_constrain_selection (PetriThread *thread, PetriClass *klass, PetriMethod *selected,
                           PetriMethod *resolved)
{
  PetriClass *owner = selected->owner;
  PetriClass *super = resolved->owner;
  if (owner->loader == super->loader)
    return TRUE;

  /* An abstract method that stands for an interface's is never called, and HotSpot lets it be. */
  if ((selected->access & PETRI_ACC_ABSTRACT) && !is_in_hotspots_vtable (klass, selected, resolved))
    return TRUE;

  g_autofree char *type = petri_loaders_constrain (owner, super, selected->descriptor);
  if (type == NULL)
    return TRUE;

  PetriViolationKind kind = is_in_hotspots_vtable (klass, selected, resolved)
                                ? PETRI_VIOLATION_VTABLE_CONSTRAINT
                                : PETRI_VIOLATION_ITABLE_CONSTRAINT;
  return petri_throw_violation (
      thread, PETRI_LINKAGE_ERROR,
      (PetriViolation){ kind, klass, .method = selected, .other_method = resolved, .text = type });
}

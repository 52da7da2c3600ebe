/* A class's supertypes and subtypes. */
#include "classes-private.h"

/* Recursive, since a walk over the hierarchy nests. */
static GRecMutex subtypes_lock;

static gboolean
is_permitted (PetriClass *klass, PetriClass *super)
{
  PetriBytes permitted = petri_class_get_attribute (super, "PermittedSubclasses");
  return permitted.data == NULL
         || (petri_vm.library->loading->share_module (klass, super)
             && ((klass->access & PETRI_ACC_PUBLIC) || petri_class_is_in_package_of (klass, super))
             && petri_attribute_lists_class (super, permitted, klass));
}

static gboolean
check_superclass (PetriThread *thread, PetriClass *klass, PetriClass *super)
{
  const char *fault = NULL;

  if (petri_class_is_interface (super))
    fault = "class %s has interface %s as super class";
  else if (super->access & PETRI_ACC_FINAL)
    fault = "class %s cannot inherit from final class %s";
  else if (!is_permitted (klass, super))
    fault = "class %s cannot inherit from sealed class %s";
  if (fault != NULL)
    return petri_throw_about (thread, PETRI_CLASS_CHANGE_ERROR, fault, klass, super);
  return petri_check_class_access (thread, klass, super,
                                   super->access & PETRI_ACC_ABSTRACT ? "abstract superclass"
                                                                      : "superclass");
}

static gboolean
check_interface (PetriThread *thread, PetriClass *klass, PetriClass *interface)
{
  const char *fault = NULL;

  if (!petri_class_is_interface (interface))
    fault = "class %s can not implement %s, because it is not an interface";
  else if (!is_permitted (klass, interface))
    fault = petri_class_is_interface (klass) ? "class %s cannot extend sealed interface %s"
                                             : "class %s cannot implement sealed interface %s";
  if (fault != NULL)
    return petri_throw_about (thread, PETRI_CLASS_CHANGE_ERROR, fault, klass, interface);
  return petri_check_class_access (thread, klass, interface, "superinterface");
}

static gboolean
check_overrides_no_final (PetriThread *thread, PetriMethod *method)
{
  if ((method->access & (PETRI_ACC_STATIC | PETRI_ACC_PRIVATE))
      || method->name == petri_symbols.constructor)
    return TRUE;

  for (PetriClass *super = method->owner->super; super != NULL; super = super->super)
    {
      PetriMethod *other =
          petri_class_get_declared_method (super, method->name, method->descriptor);
      if (other != NULL && (other->access & PETRI_ACC_FINAL)
          && petri_method_can_override (method, other))
        {
          g_autofree char *name = petri_class_dup_java_name (method->owner);
          g_autofree char *super_name = petri_class_dup_java_name (super);
          return petri_throw (thread, PETRI_CLASS_CHANGE_ERROR,
                              "class %s overrides final method %s.%s%s", name, super_name,
                              method->name, method->descriptor);
        }
    }
  return TRUE;
}

gboolean
petri_class_check_supertypes (PetriThread *thread, PetriClass *self)
{
  if (self->super != NULL && !check_superclass (thread, self, self->super))
    return FALSE;
  for (guint i = 0; i < self->interface_count; i++)
    if (!check_interface (thread, self, self->interfaces[i]))
      return FALSE;
  for (guint i = 0; i < self->method_count; i++)
    if (!check_overrides_no_final (thread, &self->methods[i]))
      return FALSE;
  return TRUE;
}

/* Returns whether it is new. */
static gboolean
add_secondary (PetriClass *klass, GArray *ids, GHashTable *seen, PetriClassId id)
{
  if (!g_hash_table_add (seen, GUINT_TO_POINTER (id)))
    return FALSE;
  klass->secondary_bits |= G_GUINT64_CONSTANT (1) << id % 64;
  g_array_append_val (ids, id);
  return TRUE;
}

static void
inherit_secondaries (PetriClass *klass, GArray *ids, GHashTable *seen, const PetriClass *super)
{
  /* One that is there already came with all of its own. */
  if (super->display_index == PETRI_DISPLAY_SIZE && !add_secondary (klass, ids, seen, super->id))
    return;
  for (const PetriClassId *id = super->secondary_supers; *id != 0; id++)
    add_secondary (klass, ids, seen, *id);
}

/* Makes @self a subtype of @parent, whose display it extends, and of the @others. Its secondary
 * supertypes are in the order in which field resolution searches them. */
void
petri_class_fill_supertypes (PetriClass *self, const PetriClass *parent, PetriClass *const *others,
                             guint other_count, gboolean may_be_primary)
{
  g_autoptr (GArray) ids = g_array_new (TRUE, FALSE, sizeof (PetriClassId));
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);

  for (guint i = 0; i < other_count; i++)
    inherit_secondaries (self, ids, seen, others[i]);
  if (parent != NULL)
    {
      inherit_secondaries (self, ids, seen, parent);
      memcpy (self->display, parent->display, sizeof self->display);
      self->display_index = MIN (parent->display_index + 1, PETRI_DISPLAY_SIZE);
    }
  if (!may_be_primary)
    self->display_index = PETRI_DISPLAY_SIZE;
  if (self->display_index < PETRI_DISPLAY_SIZE)
    self->display[self->display_index] = self->id;
  if (ids->len > 0)
    self->secondary_supers = memcpy (PETRI_CLASS_NEW (self, PetriClassId, ids->len + 1), ids->data,
                                     ids->len * sizeof (PetriClassId));
}

/* The queue that holds the class's link of this number: its interfaces', then its superclass's. */
static GQueue *
get_siblings (PetriClass *klass, guint number)
{
  PetriClass *super = number < klass->interface_count ? klass->interfaces[number] : klass->super;
  return &petri_class_get_record (super)->subtypes;
}

void
petri_hierarchy_add (PetriClass *klass)
{
  if (klass->super == NULL)
    return;

  GList *links = PETRI_CLASS_NEW (klass, GList, klass->interface_count + 1);
  g_autoptr (GRecMutexLocker) locker = g_rec_mutex_locker_new (&subtypes_lock);
  for (guint i = 0; i <= klass->interface_count; i++)
    {
      links[i].data = klass;
      g_queue_push_tail_link (get_siblings (klass, i), &links[i]);
    }
  petri_class_get_record (klass)->subtype_links = links;
}

void
petri_hierarchy_remove (PetriClass *klass)
{
  g_autoptr (GRecMutexLocker) locker = g_rec_mutex_locker_new (&subtypes_lock);
  GList *links = petri_class_get_record (klass)->subtype_links;

  for (guint i = 0; links != NULL && i <= klass->interface_count; i++)
    g_queue_unlink (get_siblings (klass, i), &links[i]);
}

void
petri_class_foreach_subtype (PetriClass *self, void (*func) (PetriClass *klass, gpointer data),
                             gpointer data)
{
  g_autoptr (GRecMutexLocker) locker = g_rec_mutex_locker_new (&subtypes_lock);

  for (GList *link = petri_class_get_record (self)->subtypes.head; link != NULL; link = link->next)
    func (link->data, data);
}

gboolean
petri_class_extends_boot_class (const PetriClass *self, const char *name)
{
  for (; self != NULL; self = self->super)
    if (self->loader == petri_boot_loader && g_str_equal (self->name, name))
      return TRUE;
  return FALSE;
}

/* A class's supertypes. */
#include "classes-private.h"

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
check_supertype (PetriThread *thread, PetriClass *klass, PetriClass *super, gboolean is_superclass)
{
  PetriViolationKind kind;

  if (is_superclass && (super->access & (PETRI_ACC_INTERFACE | PETRI_ACC_FINAL)))
    kind = PETRI_VIOLATION_SUPERCLASS;
  else if (!is_superclass && !petri_class_is_interface (super))
    kind = PETRI_VIOLATION_SUPERINTERFACE;
  else if (!is_permitted (klass, super))
    kind = PETRI_VIOLATION_SEALED;
  else
    return petri_check_class_access (thread, klass, super, TRUE);
  return petri_throw_violation (thread, PETRI_CLASS_CHANGE_ERROR,
                                (PetriViolation){ kind, klass, super });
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
        return petri_throw_violation (thread, PETRI_CLASS_CHANGE_ERROR,
                                      (PetriViolation){ PETRI_VIOLATION_FINAL_METHOD, method->owner,
                                                        .method = method, .other_method = other });
    }
  return TRUE;
}

gboolean
petri_class_check_supertypes (PetriThread *thread, PetriClass *self)
{
  if (self->super != NULL && !check_supertype (thread, self, self->super, TRUE))
    return FALSE;
  for (guint i = 0; i < self->interface_count; i++)
    if (!check_supertype (thread, self, self->interfaces[i], FALSE))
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

gboolean
petri_class_extends_boot_class (const PetriClass *self, const char *name)
{
  for (; self != NULL; self = self->super)
    if (self->loader == petri_boot_loader && g_str_equal (self->name, name))
      return TRUE;
  return FALSE;
}

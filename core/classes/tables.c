/* Method selection (JVMS 5.4.6), worked out at link time into vtables and itables.
 *
 * A vtable holds only methods that classes declare. A call that resolves to an interface's method
 * goes through the itable, whichever instruction makes it. */
#include "classes-private.h"

static gboolean
is_virtual (const PetriMethod *method)
{
  return !(method->access & (PETRI_ACC_STATIC | PETRI_ACC_PRIVATE))
         && method->name != petri_symbols.constructor;
}

static gboolean
is_package_private (const PetriMethod *method)
{
  return !(method->access & (PETRI_ACC_PUBLIC | PETRI_ACC_PROTECTED | PETRI_ACC_PRIVATE));
}

/* Directly, that is. They have the same name and descriptor. */
gboolean
petri_method_can_override (const PetriMethod *self, const PetriMethod *other)
{
  return is_virtual (other)
         && (!is_package_private (other)
             || petri_class_is_in_package_of (self->owner, other->owner));
}

/* Overriding is transitive: it is enough to override any method that has held this entry. */
static gboolean
overrides_entry (const PetriMethod *method, guint index)
{
  for (const PetriClass *super = method->owner->super;
       super != NULL && index < super->vtable_length; super = super->super)
    if (petri_method_can_override (method, super->vtable[index]))
      return TRUE;
  return FALSE;
}

static gboolean
inherit_vtable (PetriThread *thread, PetriClass *klass, GPtrArray *table)
{
  for (guint i = 0; klass->super != NULL && i < klass->super->vtable_length; i++)
    {
      PetriMethod *inherited = klass->super->vtable[i];
      PetriMethod *method =
          petri_class_get_declared_method (klass, inherited->name, inherited->descriptor);

      if (method == NULL || !is_virtual (method) || !overrides_entry (method, i))
        {
          g_ptr_array_add (table, inherited);
          continue;
        }
      inherited->is_overridden = TRUE;
      if (!petri_constrain_selection (thread, klass, method, inherited))
        return FALSE;
      g_ptr_array_add (table, method);

      /* It can share the entry unless some would override the one and not the other. */
      if (!is_package_private (method)
          || (is_package_private (inherited) && inherited->table_index == (gint32) i))
        method->table_index = (gint32) i;
    }
  return TRUE;
}

static gboolean
fill_vtable (PetriThread *thread, PetriClass *klass)
{
  g_autoptr (GPtrArray) table = g_ptr_array_sized_new (
      klass->method_count + (klass->super != NULL ? klass->super->vtable_length : 0));

  /* An earlier attempt may have failed half way. */
  for (guint i = 0; i < klass->method_count; i++)
    klass->methods[i].table_index = PETRI_NO_TABLE_INDEX;
  if (!inherit_vtable (thread, klass, table))
    return FALSE;

  for (PetriMethod *method = klass->methods; method < klass->methods + klass->method_count;
       method++)
    if (is_virtual (method) && method->table_index == PETRI_NO_TABLE_INDEX
        && !((method->access | klass->access) & PETRI_ACC_FINAL))
      {
        method->table_index = (gint32) table->len;
        g_ptr_array_add (table, method);
      }

  klass->vtable = memcpy (PETRI_CLASS_NEW (klass, PetriMethod *, table->len), table->pdata,
                          table->len * sizeof (PetriMethod *));
  klass->vtable_length = table->len;
  return TRUE;
}

static void
number_interface_methods (PetriClass *interface)
{
  gint32 count = 0;

  for (guint i = 0; i < interface->method_count; i++)
    if (is_virtual (&interface->methods[i]))
      interface->methods[i].table_index = count++;
  petri_class_get_record (interface)->itable_length = count;
  interface->vtable = interface->super->vtable;
  interface->vtable_length = interface->super->vtable_length;
}

/* What an interface call of @resolved selects in @klass, whether or not it may be called. */
static PetriMethod *
select_for_interface (const PetriClass *klass, const PetriMethod *resolved, PetriMethod **rival)
{
  *rival = NULL;
  for (const PetriClass *each = klass; each != NULL; each = each->super)
    {
      PetriMethod *method =
          petri_class_get_declared_method (each, resolved->name, resolved->descriptor);
      if (method != NULL && is_virtual (method))
        return method;
    }
  return petri_class_look_up_in_interfaces (klass, resolved->name, resolved->descriptor, rival);
}

/* An abstract method, to stand in a table where selection fails. */
static PetriMethod *
make_stand_in (PetriClass *klass, const PetriMethod *resolved)
{
  PetriMethod *method = PETRI_CLASS_NEW (klass, PetriMethod, 1);

  *method = (PetriMethod){ .entry = petri_vm.engine->initial_entry,
                           .owner = klass,
                           .name = resolved->name,
                           .table_index = PETRI_NO_TABLE_INDEX,
                           .access = PETRI_ACC_PUBLIC | PETRI_ACC_ABSTRACT };
  petri_method_set_descriptor (method, resolved->descriptor);
  return method;
}

/* Imposes the constraints on what @klass selects, and fills @methods unless that is NULL. */
static gboolean
select_for_all (PetriThread *thread, PetriClass *klass, PetriClass *interface,
                PetriMethod **methods)
{
  for (guint i = 0; i < interface->method_count; i++)
    {
      PetriMethod *resolved = &interface->methods[i];
      if (resolved->table_index == PETRI_NO_TABLE_INDEX)
        continue;

      PetriMethod *rival;
      PetriMethod *selected = select_for_interface (klass, resolved, &rival);
      if (selected != resolved || rival != NULL)
        resolved->is_overridden = TRUE;
      if (rival == NULL && !petri_constrain_selection (thread, klass, selected, resolved))
        return FALSE;
      if (methods != NULL)
        methods[resolved->table_index] = rival == NULL && (selected->access & PETRI_ACC_PUBLIC)
                                             ? selected
                                             : make_stand_in (klass, resolved);
    }
  return TRUE;
}

/* A class without instances needs no itable, but it has constraints. */
static gboolean
constrain_abstract_class (PetriThread *thread, PetriClass *klass)
{
  for (const PetriClassId *id = klass->secondary_supers;
       *id != 0 && klass->loader != petri_boot_loader; id++)
    if (petri_class_is_interface (petri_classes[*id])
        && !select_for_all (thread, klass, petri_classes[*id], NULL))
      return FALSE;
  return TRUE;
}

static gboolean
fill_itable (PetriThread *thread, PetriClass *klass)
{
  guint count = 0;

  for (const PetriClassId *id = klass->secondary_supers; *id != 0; id++)
    count++;

  PetriItableEntry *table = PETRI_CLASS_NEW (klass, PetriItableEntry, count + 1);
  PetriItableEntry *entry = table;
  for (const PetriClassId *id = klass->secondary_supers; *id != 0; id++)
    {
      guint length = petri_class_get_record (petri_classes[*id])->itable_length;
      if (length == 0)
        continue;
      entry->interface = petri_classes[*id];
      entry->methods = PETRI_CLASS_NEW (klass, PetriMethod *, length);
      if (!select_for_all (thread, klass, entry->interface, entry->methods))
        return FALSE;
      entry++;
    }
  klass->itable = table;
  return TRUE;
}

gboolean
petri_class_fill_tables (PetriThread *thread, PetriClass *self)
{
  static const PetriItableEntry empty_itable[1];

  self->itable = empty_itable;
  if (petri_class_is_interface (self))
    {
      number_interface_methods (self);
      return TRUE;
    }

  return fill_vtable (thread, self)
         && (self->access & PETRI_ACC_ABSTRACT ? constrain_abstract_class (thread, self)
                                               : fill_itable (thread, self));
}

PetriMethod *
petri_class_select_method (const PetriClass *self, PetriMethod *resolved)
{
  if (resolved->table_index == PETRI_NO_TABLE_INDEX)
    return resolved;
  if (!petri_class_is_interface (resolved->owner))
    return self->vtable[resolved->table_index];
  for (const PetriItableEntry *entry = self->itable; entry->interface != NULL; entry++)
    if (entry->interface == resolved->owner)
      return entry->methods[resolved->table_index];
  return NULL;
}

gboolean
petri_throw_selection_error (PetriThread *thread, PetriClass *receiver, PetriMethod *resolved)
{
  if (!petri_class_is_subtype (receiver, resolved->owner))
    return petri_throw_violation (
        thread, PETRI_CLASS_CHANGE_ERROR,
        (PetriViolation){ PETRI_VIOLATION_NOT_IMPLEMENTED, receiver, resolved->owner });

  if (petri_class_is_interface (resolved->owner))
    {
      PetriMethod *rival;
      PetriMethod *selected = select_for_interface (receiver, resolved, &rival);
      if (rival != NULL)
        return petri_throw_violation (thread, PETRI_CLASS_CHANGE_ERROR,
                                      (PetriViolation){ PETRI_VIOLATION_CONFLICTING_METHODS,
                                                        receiver, .method = selected,
                                                        .other_method = rival });
      if (selected != NULL && !(selected->access & PETRI_ACC_PUBLIC))
        return petri_throw_violation (
            thread, PETRI_ILLEGAL_ACCESS_ERROR,
            (PetriViolation){ PETRI_VIOLATION_UNCALLABLE_METHOD, receiver, .method = selected });
    }
  return petri_throw_violation (
      thread, PETRI_ABSTRACT_METHOD_ERROR,
      (PetriViolation){ PETRI_VIOLATION_NO_IMPLEMENTATION, receiver, .method = resolved });
}

PetriMethod *
petri_class_require_method (PetriThread *thread, PetriClass *self, PetriMethod *resolved,
                            gboolean is_invokevirtual)
{
  PetriMethod *selected = petri_class_select_method (self, resolved);
  if (G_LIKELY (selected != NULL && !(selected->access & PETRI_ACC_ABSTRACT)))
    return selected;

  /* An itable leaves out a method that is not public, which only invokeinterface refuses. */
  if (selected != NULL && is_invokevirtual && petri_class_is_interface (resolved->owner))
    {
      PetriMethod *rival;
      selected = select_for_interface (self, resolved, &rival);
      if (!(selected->access & (PETRI_ACC_PUBLIC | PETRI_ACC_ABSTRACT)))
        return selected;
      if (!(selected->access & PETRI_ACC_PUBLIC))
        resolved = selected;
    }
  petri_throw_selection_error (thread, self, resolved);
  return NULL;
}

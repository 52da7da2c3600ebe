/* The current frame: its operand stack and locals, and how it meets a stack map. */
#include "checker-private.h"

void
petri_checker_push (PetriChecker *self, PetriVType type)
{
  if (type == PETRI_V_VOID)
    return;
  if (self->depth + petri_vtype_get_width (type) > self->code->max_stack)
    {
      petri_checker_fail (self, "Operand stack overflow");
      return;
    }
  self->stack[self->depth++] = type;
  if (petri_vtype_is_wide (type))
    self->stack[self->depth++] = PETRI_V_SECOND_HALF;
}

PetriVType
petri_checker_pop (PetriChecker *self, PetriVType wanted)
{
  if (self->depth == 0)
    {
      petri_checker_fail (self, "Operand stack underflow");
      return PETRI_V_TOP;
    }

  guint index = self->depth - (self->stack[self->depth - 1] == PETRI_V_SECOND_HALF ? 2 : 1);
  PetriVType found = self->stack[index];
  if (found != wanted && !petri_checker_is_assignable (self, found, wanted))
    petri_checker_fail_type (self, "Bad type on operand stack", "stack", index, found, wanted);
  self->depth = index;
  return found;
}

static gboolean
check_slot (PetriChecker *self, guint slot, PetriVType type)
{
  return slot + petri_vtype_get_width (type) <= self->code->max_locals
         || petri_checker_fail (self, "Illegal local variable number");
}

PetriVType
petri_checker_get_local (PetriChecker *self, guint slot, PetriVType wanted)
{
  if (!check_slot (self, slot, wanted))
    return PETRI_V_TOP;

  PetriVType found = self->locals[slot];
  if (found == wanted || petri_checker_is_assignable (self, found, wanted))
    return found;
  petri_checker_fail_type (self, "Bad local variable type", "locals", slot, found, wanted);
  return PETRI_V_TOP;
}

/* Writing over either half of a long or a double spoils the other. */
static void
clear_local (PetriChecker *self, guint slot)
{
  if (self->locals[slot] == PETRI_V_SECOND_HALF)
    self->locals[slot - 1] = PETRI_V_TOP;
  else if (petri_vtype_is_wide (self->locals[slot]))
    self->locals[slot + 1] = PETRI_V_TOP;
  self->locals[slot] = PETRI_V_TOP;
}

void
petri_checker_set_local (PetriChecker *self, guint slot, PetriVType type)
{
  if (!check_slot (self, slot, type) || self->locals[slot] == type)
    return;
  clear_local (self, slot);
  if (petri_vtype_is_wide (type))
    {
      clear_local (self, slot + 1);
      self->locals[slot + 1] = PETRI_V_SECOND_HALF;
    }
  self->locals[slot] = type;
  self->locals_used = MAX (self->locals_used, slot + petri_vtype_get_width (type));
  self->have_locals_changed = TRUE;
}

/* For uninitialised types, wherever they are. */
void
petri_checker_replace (PetriChecker *self, PetriVType old, PetriVType type)
{
  for (guint slot = 0; slot < self->locals_used; slot++)
    if (self->locals[slot] == old)
      petri_checker_set_local (self, slot, type);
  for (guint index = 0; index < self->depth; index++)
    if (self->stack[index] == old)
      self->stack[index] = type;
}

static gboolean
is_this_uninitialised (const PetriStackMap *map)
{
  return map->locals != NULL && map->locals->has_uninitialised_this;
}

static void
match (PetriChecker *self, guint target, const char *place, guint index, PetriVType found,
       PetriVType wanted)
{
  if (found == wanted || petri_checker_is_assignable (self, found, wanted))
    return;

  g_autofree char *fault = g_strdup_printf ("Inconsistent stackmap frames at offset %u", target);
  petri_checker_fail_type (self, fault, place, index, found, wanted);
}

void
petri_checker_flow (PetriChecker *self, gint64 target, const PetriVType *stack, guint depth)
{
  const PetriStackMap *map =
      target >= 0 && target < self->code->length ? self->offsets[target].map : NULL;
  const char *fault = NULL;

  if (map == NULL)
    fault = "Expecting a stackmap frame at branch target";
  else if (map->depth != depth)
    fault = "Current frame's stack size doesn't match the stackmap frame at offset";
  else if (self->is_this_uninitialised && !is_this_uninitialised (map))
    fault = "Current frame's flags are not assignable to the stackmap frame at offset";
  if (fault != NULL)
    {
      g_autofree char *message = g_strdup_printf ("%s %" G_GINT64_FORMAT, fault, target);
      petri_checker_fail (self, message);
      return;
    }

  for (const PetriMapLocal *local = map->locals; local != NULL; local = local->previous)
    match (self, target, "locals", local->slot, self->locals[local->slot], local->type);
  for (guint index = 0; index < depth; index++)
    match (self, target, "stack", index, stack[index], map->stack[index]);
}

void
petri_checker_adopt (PetriChecker *self, const PetriStackMap *map)
{
  memset (self->locals, 0, self->locals_used * sizeof (PetriVType));
  self->locals_used =
      map->locals != NULL ? map->locals->slot + petri_vtype_get_width (map->locals->type) : 0;
  for (const PetriMapLocal *local = map->locals; local != NULL; local = local->previous)
    {
      self->locals[local->slot] = local->type;
      if (petri_vtype_is_wide (local->type))
        self->locals[local->slot + 1] = PETRI_V_SECOND_HALF;
    }
  self->have_locals_changed = TRUE;
  self->is_this_uninitialised = is_this_uninitialised (map);
  self->depth = map->depth;
  memcpy (self->stack, map->stack, map->depth * sizeof (PetriVType));
}

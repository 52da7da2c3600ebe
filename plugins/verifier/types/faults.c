/* The message of a VerifyError: what is wrong, where, and the types that were there. */
#include "checker-private.h"

void
petri_checker_append_type (const PetriChecker *self, GString *text, PetriVType type)
{
  static const char *const kind_names[] = {
    [PETRI_V_TOP] = "top",
    [PETRI_V_INT] = "integer",
    [PETRI_V_FLOAT] = "float",
    [PETRI_V_DOUBLE] = "double",
    [PETRI_V_LONG] = "long",
    [PETRI_V_NULL] = "null",
    [PETRI_V_UNINITIALISED_THIS] = "uninitializedThis",
    [PETRI_V_SECOND_HALF] = "second half",
    [PETRI_V_REFERENCE] = "reference type",
    [PETRI_V_VOID] = "void",
  };

  if (petri_vtype_get_kind (type) == PETRI_V_NAMED)
    g_string_append_printf (text, "'%s'", petri_checker_get_name (self, type));
  else if (petri_vtype_get_kind (type) == PETRI_V_UNINITIALISED)
    g_string_append_printf (text, "uninitialized %u", petri_vtype_get_number (type));
  else
    g_string_append (text, kind_names[type]);
}

static void
append_types (const PetriChecker *self, GString *text, const char *label, const PetriVType *types,
              guint count)
{
  g_string_append_printf (text, "    %s: {", label);
  for (guint i = 0; i < count; i++)
    {
      g_string_append (text, i > 0 ? ", " : " ");
      petri_checker_append_type (self, text, types[i]);
    }
  g_string_append (text, " }\n");
}

/* @reason may be NULL. */
static gboolean
fail (PetriChecker *self, const char *fault, const char *reason)
{
  if (self->has_failed)
    return FALSE;

  GString *text = g_string_new (fault);
  guint opcode = self->code->bytes[self->bci];
  g_string_append_printf (
      text, "\nException Details:\n  Location:\n    %s.%s%s @%u: %s\n", self->klass->name,
      self->method->name, self->method->descriptor, self->bci,
      opcode < PETRI_OPCODE_COUNT ? petri_opcodes[opcode].mnemonic : "<illegal>");
  if (reason != NULL)
    g_string_append_printf (text, "  Reason:\n    %s\n", reason);
  g_string_append (text, "  Current Frame:\n");
  append_types (self, text, "locals", self->locals, self->locals_used);
  append_types (self, text, "stack", self->stack, self->depth);

  self->has_failed = TRUE;
  self->verdict.fault = g_string_free (text, FALSE);
  return FALSE;
}

gboolean
petri_checker_fail (PetriChecker *self, const char *fault)
{
  return fail (self, fault, NULL);
}

gboolean
petri_checker_fail_type (PetriChecker *self, const char *fault, const char *place, guint index,
                         PetriVType found, PetriVType wanted)
{
  g_autoptr (GString) reason = g_string_new ("Type ");

  petri_checker_append_type (self, reason, found);
  if (place != NULL)
    g_string_append_printf (reason, " (current frame, %s[%u])", place, index);
  g_string_append (reason, " is not assignable to ");
  petri_checker_append_type (self, reason, wanted);
  return fail (self, fault, reason->str);
}

gboolean
petri_checker_fail_format (PetriChecker *self, const char *fault)
{
  if (self->has_failed)
    return FALSE;
  self->has_failed = TRUE;
  self->verdict = (PetriVerdict){ g_strdup_printf ("%s in method %s.%s%s", fault, self->klass->name,
                                                   self->method->name, self->method->descriptor),
                                  TRUE };
  return FALSE;
}

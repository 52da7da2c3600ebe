/* verifier.trace: a method's instructions, with the types in its frame after each. */
#include "checker-private.h"

#include <petri/bytecode.h>

#define STACK_COLUMN 24
#define LOCALS_COLUMN 64

static void
pad_to (GString *text, gsize line_start, gsize column)
{
  do
    g_string_append_c (text, ' ');
  while (text->len < line_start + column);
}

static void
append_types (const PetriChecker *self, const PetriVType *types, guint count)
{
  g_string_append_c (self->trace, '[');
  for (guint i = 0; i < count; i++)
    {
      g_string_append (self->trace, i > 0 ? ", " : "");
      petri_checker_append_type (self, self->trace, types[i]);
    }
  g_string_append_c (self->trace, ']');
}

static void
append_frame (const PetriChecker *self, gsize line_start)
{
  pad_to (self->trace, line_start, STACK_COLUMN);
  g_string_append (self->trace, "stack ");
  append_types (self, self->stack, self->depth);
  pad_to (self->trace, line_start, LOCALS_COLUMN);
  g_string_append (self->trace, "locals ");
  append_types (self, self->locals, self->locals_used);
}

void
petri_checker_begin_trace (PetriChecker *self, const char *const *patterns)
{
  if (patterns == NULL || patterns[0] == NULL)
    return;

  g_autofree char *owner = petri_class_dup_java_name (self->klass);
  g_autofree char *name = g_strconcat (owner, "::", self->method->name, NULL);
  while (*patterns != NULL && !g_pattern_match_simple (*patterns, name))
    patterns++;
  if (*patterns == NULL)
    return;

  self->trace = g_string_new (NULL);
  g_string_printf (self->trace, "%s%s: max_stack %u, max_locals %u\n", name,
                   self->method->descriptor, self->code->max_stack, self->code->max_locals);

  gsize line_start = self->trace->len;
  g_string_append (self->trace, "     on entry");
  append_frame (self, line_start);
  g_string_append_c (self->trace, '\n');
}

void
petri_checker_trace_frame (PetriChecker *self)
{
  gsize line_start = self->trace->len;

  g_string_append_printf (self->trace, "%4u %s", self->bci,
                          petri_opcodes[self->code->bytes[self->bci]].mnemonic);
  if (self->has_failed)
    g_string_append (self->trace, " is refused");
  else
    append_frame (self, line_start);
  g_string_append_c (self->trace, '\n');
}

/* All at once, so that other threads' lines do not come between. */
void
petri_checker_end_trace (PetriChecker *self)
{
  if (self->trace == NULL)
    return;

  g_autoptr (GString) trace = g_steal_pointer (&self->trace);
  g_printerr ("%s", trace->str);
}

/* Finds the types of locals. A store names its type, so the operand stack need not be followed. */
#include "translation.h"

struct PetriLocalTypes
{
  const PetriCode *code;
  GStringChunk *distinct_rows;
  const char **rows; /* by bci; equal rows have the same address */
  GArray *waiting;   /* the bcis whose rows have changed */
};

/* Merges @row into what is known at @bci. */
static void
reach (PetriLocalTypes *self, guint bci, const char *row)
{
  const char *known = self->rows[bci];

  if (known != NULL && known != row)
    {
      g_autofree char *merged = g_strdup (known);

      for (guint i = 0; merged[i] != 0; i++)
        if (merged[i] != row[i])
          merged[i] = PETRI_NO_LOCAL_TYPE;
      row = g_string_chunk_insert_const (self->distinct_rows, merged);
    }
  if (row != known)
    g_array_append_val (self->waiting, bci);
  self->rows[bci] = row;
}

static void
store (char *row, guint local, PetriType type)
{
  if (local > 0 && petri_type_get_slots ((PetriType) row[local - 1]) == 2)
    row[local - 1] = PETRI_NO_LOCAL_TYPE;
  if (petri_type_get_slots (type) == 2)
    row[local + 1] = PETRI_NO_LOCAL_TYPE;
  row[local] = (char) petri_type_widen (type);
}

static const char *
get_row_after (PetriLocalTypes *self, guint bci)
{
  PetriLocalAccess access = petri_instruction_get_local_access (self->code->bytes + bci);

  if (access.opcode < PETRI_OP_ISTORE || access.opcode > PETRI_OP_ASTORE)
    return self->rows[bci];

  g_autofree char *row = g_strdup (self->rows[bci]);
  store (row, access.local, petri_type_in_family (access.opcode - PETRI_OP_ISTORE));
  return g_string_chunk_insert_const (self->distinct_rows, row);
}

static void
reach_successors (PetriLocalTypes *self, guint bci)
{
  const PetriCode *code = self->code;
  const char *after = get_row_after (self, bci);

  for (guint i = 0; i < code->handler_count; i++)
    if (bci >= code->handlers[i].start && bci < code->handlers[i].end)
      reach (self, code->handlers[i].handler, self->rows[bci]);
  for (guint i = 0; i < petri_instruction_count_targets (code->bytes, bci); i++)
    reach (self, petri_instruction_get_nth_target (code->bytes, bci, i), after);
  if (petri_opcode_falls_through (code->bytes[bci]))
    reach (self, bci + petri_bytecode_get_length (code->bytes, bci), after);
}

static const char *
get_first_row (PetriLocalTypes *self, const PetriMethod *method)
{
  g_autofree char *row = g_strnfill (
      self->code != NULL ? self->code->max_locals : method->argument_slots, PETRI_NO_LOCAL_TYPE);
  guint local = 0;

  if (!(method->access & PETRI_ACC_STATIC))
    store (row, local++, PETRI_TYPE_REFERENCE);
  for (const PetriType *type = method->parameter_types; *type != 0; type++)
    {
      store (row, local, *type);
      local += petri_type_get_slots (*type);
    }
  return g_string_chunk_insert_const (self->distinct_rows, row);
}

static gboolean
has_subroutines (const PetriCode *code)
{
  for (guint bci = 0; bci < code->length; bci += petri_bytecode_get_length (code->bytes, bci))
    if (code->bytes[bci] == PETRI_OP_JSR || code->bytes[bci] == PETRI_OP_JSR_W)
      return TRUE;
  return FALSE;
}

PetriLocalTypes *
petri_local_types_new (PetriMethod *method)
{
  const PetriCode *code = petri_method_get_code (method);

  if (code != NULL && (code->max_locals > PETRI_MAX_NAMED_LOCALS || has_subroutines (code)))
    return NULL;

  PetriLocalTypes *self = g_new (PetriLocalTypes, 1);
  g_autoptr (GArray) waiting = g_array_new (FALSE, FALSE, sizeof (guint));

  *self = (PetriLocalTypes){ code, g_string_chunk_new (256),
                             g_new0 (const char *, code != NULL ? code->length : 1), waiting };
  reach (self, 0, get_first_row (self, method));
  while (code != NULL && waiting->len > 0)
    {
      guint bci = g_array_index (waiting, guint, waiting->len - 1);

      g_array_set_size (waiting, waiting->len - 1);
      reach_successors (self, bci);
    }
  self->waiting = NULL;
  return self;
}

void
petri_local_types_free (PetriLocalTypes *self)
{
  g_string_chunk_free (self->distinct_rows);
  g_free (self->rows);
  g_free (self);
}

const PetriType *
petri_local_types_get (const PetriLocalTypes *self, guint bci)
{
  return (const PetriType *) (self->rows[bci] != NULL ? self->rows[bci] : "");
}

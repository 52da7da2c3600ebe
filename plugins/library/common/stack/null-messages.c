/* The message of a NullPointerException that the VM threw (JEP 358): what could not be done, and
 * the expression that was null, rebuilt from the bytecode. */
#include "operand-sources.h"
#include "stack.h"

/* How many steps of a.b.c[i] to spell out. */
#define MAX_DETAIL 5

typedef struct
{
  PetriMethod *method;
  const guint8 *code;
  const PetriOperandSources *sources;
  GString *text;
  guint nesting; /* of the index that is being spelt out */
} Message;

static PetriMemberReference
get_member (const Message *self, guint bci)
{
  return petri_pool_get_member (petri_method_get_version (self->method),
                                petri_read_u16 (self->code + bci + 1));
}

static gboolean
is_call (guint opcode)
{
  return opcode >= PETRI_OP_INVOKEVIRTUAL && opcode <= PETRI_OP_INVOKEINTERFACE;
}

/* Object and String go without their package, in the name that starts at @start. */
static void
shorten_name (GString *text, gsize start)
{
  if (g_str_has_prefix (text->str + start, "java.lang.Object")
      || g_str_has_prefix (text->str + start, "java.lang.String"))
    g_string_erase (text, (gssize) start, strlen ("java.lang."));
}

static void
append_member_name (const Message *self, PetriMemberReference member)
{
  const char *owner =
      petri_pool_get_text (petri_method_get_version (self->method), member.class_index);
  gsize start = self->text->len;

  g_string_append (self->text, owner);
  g_strdelimit (self->text->str + start, "/", '.');
  if (g_str_equal (owner, "java/lang/Object") || g_str_equal (owner, "java/lang/String"))
    shorten_name (self->text, start);
  g_string_append_printf (self->text, ".%s", member.name);
}

static void
append_method (const Message *self, PetriMemberReference member)
{
  append_member_name (self, member);
  g_string_append_c (self->text, '(');
  for (const char *type = member.descriptor + 1; *type != ')';)
    {
      gsize start = self->text->len;

      type = petri_append_type_name (self->text, type);
      shorten_name (self->text, start);
      if (*type != ')')
        g_string_append (self->text, ", ");
    }
  g_string_append_c (self->text, ')');
}

/* From 1; 0 if @local holds no parameter. */
static guint
find_parameter (const PetriMethod *method, guint local)
{
  guint slot = method->access & PETRI_ACC_STATIC ? 0 : 1;

  for (guint i = 0; method->parameter_types[i] != 0 && slot <= local; i++)
    {
      slot += petri_type_get_slots (method->parameter_types[i]);
      if (local < slot)
        return i + 1;
    }
  return 0;
}

static void
append_local (const Message *self, guint user_bci, guint bci, guint local)
{
  const char *name = petri_method_find_local (self->method, bci, local).name;
  gboolean is_as_passed = !petri_operand_sources_is_assigned (self->sources, user_bci, local);
  guint parameter = find_parameter (self->method, local);

  if (name != NULL)
    g_string_append (self->text, name);
  else if (is_as_passed && local == 0 && !(self->method->access & PETRI_ACC_STATIC))
    g_string_append (self->text, "this");
  else if (is_as_passed && parameter != 0)
    g_string_append_printf (self->text, "<parameter%u>", parameter);
  else
    g_string_append_printf (self->text, "<local%u>", local);
}

static gboolean
append_constant (const Message *self, const guint8 *instruction)
{
  guint opcode = instruction[0];

  if (opcode == PETRI_OP_ACONST_NULL)
    g_string_append (self->text, "null");
  else if (opcode >= PETRI_OP_ICONST_M1 && opcode <= PETRI_OP_ICONST_5)
    g_string_append_printf (self->text, "%d", (gint) opcode - PETRI_OP_ICONST_0);
  else if (opcode == PETRI_OP_BIPUSH)
    g_string_append_printf (self->text, "%d", (gint8) instruction[1]);
  else if (opcode == PETRI_OP_SIPUSH)
    g_string_append_printf (self->text, "%d", (gint16) petri_read_u16 (instruction + 1));
  else
    return FALSE;
  return TRUE;
}

/* Appends the expression for an operand of the instruction at @user_bci, if there is one. */
static gboolean
append_operand (const Message *self, guint user_bci, guint depth, guint detail)
{
  guint bci = petri_operand_sources_get (self->sources, user_bci, depth);

  if (bci == PETRI_UNKNOWN_SOURCE || detail == 0)
    return FALSE;

  guint opcode = self->code[bci];
  gint local = petri_instruction_get_local (self->code + bci);
  if (local >= 0)
    append_local (self, user_bci, bci, (guint) local);
  else if (opcode == PETRI_OP_IALOAD || opcode == PETRI_OP_AALOAD)
    {
      Message index = *self;

      /* An index is no step, but it can nest without end. */
      guint index_detail = ++index.nesting <= MAX_DETAIL ? detail : 0;
      g_string_append (self->text, append_operand (self, bci, 1, detail - 1) ? "[" : "<array>[");
      g_string_append (self->text, append_operand (&index, bci, 0, index_detail) ? "]" : "...]");
    }
  else if (opcode == PETRI_OP_GETFIELD)
    {
      g_string_append (self->text, append_operand (self, bci, 0, detail - 1) ? "." : "");
      g_string_append (self->text, get_member (self, bci).name);
    }
  else if (opcode == PETRI_OP_GETSTATIC)
    append_member_name (self, get_member (self, bci));
  else if (is_call (opcode))
    append_method (self, get_member (self, bci));
  else
    return append_constant (self, self->code + bci);
  return TRUE;
}

static const char *
get_plain_action (guint opcode)
{
  switch (opcode)
    {
    case PETRI_OP_ARRAYLENGTH:
      return "Cannot read the array length";
    case PETRI_OP_ATHROW:
      return "Cannot throw exception";
    case PETRI_OP_MONITORENTER:
      return "Cannot enter synchronized block";
    case PETRI_OP_MONITOREXIT:
      return "Cannot exit synchronized block";
    default:
      return NULL;
    }
}

/* Returns FALSE for an instruction that finds no null, such as the call of the constructor in
 * "new NullPointerException ()". */
static gboolean
append_action (const Message *self, guint bci)
{
  static const char *const elements[] = { "int",    "long",         "float", "double",
                                          "object", "byte/boolean", "char",  "short" };
  guint opcode = self->code[bci];

  if (opcode >= PETRI_OP_IALOAD && opcode <= PETRI_OP_SALOAD)
    g_string_printf (self->text, "Cannot load from %s array", elements[opcode - PETRI_OP_IALOAD]);
  else if (opcode >= PETRI_OP_IASTORE && opcode <= PETRI_OP_SASTORE)
    g_string_printf (self->text, "Cannot store to %s array", elements[opcode - PETRI_OP_IASTORE]);
  else if (opcode == PETRI_OP_GETFIELD || opcode == PETRI_OP_PUTFIELD)
    g_string_printf (self->text, "Cannot %s field \"%s\"",
                     opcode == PETRI_OP_GETFIELD ? "read" : "assign", get_member (self, bci).name);
  else if (is_call (opcode) && opcode != PETRI_OP_INVOKESTATIC
           && get_member (self, bci).name[0] != '<')
    {
      g_string_assign (self->text, "Cannot invoke \"");
      append_method (self, get_member (self, bci));
      g_string_append_c (self->text, '"');
    }
  else if (get_plain_action (opcode) != NULL)
    g_string_assign (self->text, get_plain_action (opcode));
  return self->text->len > 0;
}

/* Whichever the instruction, the reference that it needs is its deepest operand. */
static void
append_cause (const Message *self, guint bci)
{
  guint depth = petri_instruction_count_operands (self->method, bci) - 1;
  guint source = petri_operand_sources_get (self->sources, bci, depth);
  gsize action_length = self->text->len;

  if (source == PETRI_UNKNOWN_SOURCE)
    return;
  g_string_append (self->text, is_call (self->code[source]) ? " because the return value of \""
                                                            : " because \"");
  if (append_operand (self, bci, depth, MAX_DETAIL))
    g_string_append (self->text, "\" is null");
  else
    g_string_truncate (self->text, action_length);
}

char *
petri_explain_null_pointer (PetriFrame frame)
{
  const PetriCode *code = petri_method_get_code (frame.method);

  if (code == NULL || (guint) frame.bci >= code->length)
    return NULL;

  g_autoptr (GString) text = g_string_new (NULL);
  Message message = { frame.method, code->bytes, NULL, text };
  if (!append_action (&message, frame.bci))
    return NULL;

  g_autoptr (PetriOperandSources) sources = petri_operand_sources_new (frame.method);
  message.sources = sources;
  append_cause (&message, frame.bci);
  return g_strdup (text->str);
}

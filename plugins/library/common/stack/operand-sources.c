/* A data-flow analysis whose values are the places where operands were pushed. */
#include "operand-sources.h"
#include "reflection/reflection.h"

/* A freak method could need gigabytes. Past this many slots in all, the rest stays unknown. */
#define MAX_SLOTS 1000000
#define TRACKED_LOCALS 64

/* What is known before one instruction. */
typedef struct
{
  guint64 assigned_locals;
  guint depth;
  guint16 sources[];
} State;

struct PetriOperandSources
{
  PetriMethod *method;
  const PetriCode *code;
  State **states; /* by bytecode index */
  GArray *changed;
  gsize slot_count;
};

typedef struct
{
  guint popped;
  guint pushed;
} Effect;

gint
petri_instruction_get_local (const guint8 *instruction)
{
  gboolean is_wide = instruction[0] == PETRI_OP_WIDE;
  guint opcode = instruction[is_wide];

  if (opcode >= PETRI_OP_ISTORE && opcode <= PETRI_OP_ASTORE_3)
    opcode -= PETRI_OP_ISTORE - PETRI_OP_ILOAD;
  if (opcode < PETRI_OP_ILOAD || opcode > PETRI_OP_ALOAD_3)
    return -1;
  if (opcode >= PETRI_OP_ILOAD_0)
    return (gint) (opcode - PETRI_OP_ILOAD_0) % 4;
  return is_wide ? petri_read_u16 (instruction + 2) : instruction[1];
}

static guint
count_slots (const char *types, const char *end)
{
  guint slots = 0;

  for (; types < end; types++)
    slots += petri_type_get_slots ((PetriType) *types);
  return slots;
}

static Effect
get_member_effect (PetriClass *klass, const guint8 *instruction)
{
  const char *type = petri_pool_get_member (klass, petri_read_u16 (instruction + 1)).descriptor;
  guint opcode = instruction[0];
  guint receiver = opcode != PETRI_OP_GETSTATIC && opcode != PETRI_OP_PUTSTATIC
                   && opcode != PETRI_OP_INVOKESTATIC && opcode != PETRI_OP_INVOKEDYNAMIC;
  guint arguments = 0;

  if (opcode == PETRI_OP_PUTSTATIC || opcode == PETRI_OP_PUTFIELD)
    return (Effect){ receiver + count_slots (type, type + 1), 0 };
  if (*type == '(')
    {
      for (type++; *type != ')'; type = petri_descriptor_skip_type (type))
        arguments += count_slots (type, type + 1);
      type++;
    }
  return (Effect){ receiver + arguments, count_slots (type, type + 1) };
}

static Effect
get_effect (PetriClass *klass, const guint8 *instruction)
{
  guint opcode = instruction[instruction[0] == PETRI_OP_WIDE];
  const char *effect = petri_opcodes[opcode].effect;
  const char *arrow = strchr (effect, '>');

  if (arrow != NULL)
    return (Effect){ count_slots (effect, arrow), count_slots (arrow + 1, strchr (arrow, '\0')) };
  if (opcode >= PETRI_OP_GETSTATIC && opcode <= PETRI_OP_INVOKEDYNAMIC)
    return get_member_effect (klass, instruction);
  switch (opcode)
    {
    case PETRI_OP_POP:
      return (Effect){ 1, 0 };
    case PETRI_OP_POP2:
      return (Effect){ 2, 0 };
    case PETRI_OP_LDC2_W:
      return (Effect){ 0, 2 };
    case PETRI_OP_MULTIANEWARRAY:
      return (Effect){ instruction[3], 1 };
    default:
      return (Effect){ 0, 1 };
    }
}

guint
petri_instruction_count_operands (PetriMethod *method, guint bci)
{
  return get_effect (petri_method_get_version (method), petri_method_get_code (method)->bytes + bci)
      .popped;
}

/* The dup instructions copy the top @count slots to below the top @reach. */
static void
duplicate (State *state, guint count, guint reach)
{
  guint16 *bottom = state->sources + state->depth - reach;

  memmove (bottom + count, bottom, reach * sizeof *bottom);
  memcpy (bottom, bottom + reach, count * sizeof *bottom);
  state->depth += count;
}

static void
execute (const PetriOperandSources *self, guint bci, State *state)
{
  const guint8 *instruction = self->code->bytes + bci;
  guint opcode = instruction[0];

  if (opcode >= PETRI_OP_DUP && opcode <= PETRI_OP_DUP2_X2)
    {
      guint count = 1 + (opcode - PETRI_OP_DUP) / 3;
      duplicate (state, count, count + (opcode - PETRI_OP_DUP) % 3);
    }
  else if (opcode == PETRI_OP_SWAP)
    {
      duplicate (state, 1, 2);
      state->depth--;
    }
  else if (opcode != PETRI_OP_CHECKCAST)
    {
      Effect effect = get_effect (petri_method_get_version (self->method), instruction);
      gint local = petri_instruction_get_local (instruction);

      if (local >= 0 && local < TRACKED_LOCALS && effect.popped > 0)
        state->assigned_locals |= (guint64) (effect.popped == 2 ? 3 : 1) << local;
      state->depth -= effect.popped;
      while (effect.pushed-- > 0)
        state->sources[state->depth++] = (guint16) bci;
    }
}

static gsize
get_state_size (guint depth)
{
  return sizeof (State) + depth * sizeof (guint16);
}

static gboolean
merge (State *into, const State *state)
{
  gboolean has_changed = (state->assigned_locals & ~into->assigned_locals) != 0;

  into->assigned_locals |= state->assigned_locals;
  for (guint i = 0; i < MIN (into->depth, state->depth); i++)
    if (into->sources[i] != state->sources[i] && into->sources[i] != PETRI_UNKNOWN_SOURCE)
      {
        into->sources[i] = PETRI_UNKNOWN_SOURCE;
        has_changed = TRUE;
      }
  return has_changed;
}

static void
flow_to (PetriOperandSources *self, guint bci, const State *state)
{
  if (bci >= self->code->length || self->slot_count > MAX_SLOTS)
    return;
  if (self->states[bci] == NULL)
    {
      self->states[bci] = g_memdup2 (state, get_state_size (state->depth));
      self->slot_count += state->depth;
    }
  else if (!merge (self->states[bci], state))
    return;
  g_array_append_val (self->changed, bci);
}

static void
flow_to_cases (PetriOperandSources *self, guint bci, const State *state)
{
  const guint8 *code = self->code->bytes;
  guint start = petri_bytecode_get_switch_start (bci);
  guint end = bci + petri_bytecode_get_length (code, bci);

  flow_to (self, bci + petri_read_u32 (code + start), state);
  for (guint at = start + 12; at < end; at += code[bci] == PETRI_OP_TABLESWITCH ? 4 : 8)
    flow_to (self, bci + petri_read_u32 (code + at), state);
}

static void
flow_on (PetriOperandSources *self, guint bci, State *state)
{
  const guint8 *code = self->code->bytes;
  guint opcode = code[bci + (code[bci] == PETRI_OP_WIDE)];

  if (opcode == PETRI_OP_TABLESWITCH || opcode == PETRI_OP_LOOKUPSWITCH)
    flow_to_cases (self, bci, state);
  else if (opcode == PETRI_OP_GOTO_W || opcode == PETRI_OP_JSR_W)
    flow_to (self, bci + petri_read_u32 (code + bci + 1), state);
  else if ((opcode >= PETRI_OP_IFEQ && opcode <= PETRI_OP_JSR) || opcode == PETRI_OP_IFNULL
           || opcode == PETRI_OP_IFNONNULL)
    flow_to (self, bci + (gint16) petri_read_u16 (code + bci + 1), state);

  if (opcode == PETRI_OP_JSR || opcode == PETRI_OP_JSR_W)
    state->depth--;
  else if ((opcode >= PETRI_OP_GOTO && opcode <= PETRI_OP_RETURN) || opcode == PETRI_OP_ATHROW
           || opcode == PETRI_OP_GOTO_W)
    return;
  flow_to (self, bci + petri_bytecode_get_length (code, bci), state);
}

PetriOperandSources *
petri_operand_sources_new (PetriMethod *method)
{
  PetriOperandSources *self = g_new0 (PetriOperandSources, 1);
  const PetriCode *code = petri_method_get_code (method);
  g_autofree State *state = g_malloc0 (get_state_size (code->max_stack + 2));

  *self = (PetriOperandSources){ method, code, g_new0 (State *, code->length),
                                 g_array_new (FALSE, FALSE, sizeof (guint)) };
  flow_to (self, 0, state);
  state->sources[state->depth++] = PETRI_UNKNOWN_SOURCE;
  for (guint i = 0; i < code->handler_count; i++)
    flow_to (self, code->handlers[i].handler, state);

  while (self->changed->len > 0)
    {
      guint bci = g_array_index (self->changed, guint, --self->changed->len);

      memcpy (state, self->states[bci], get_state_size (self->states[bci]->depth));
      execute (self, bci, state);
      flow_on (self, bci, state);
    }
  return self;
}

void
petri_operand_sources_free (PetriOperandSources *self)
{
  for (guint bci = 0; bci < self->code->length; bci++)
    g_free (self->states[bci]);
  g_free (self->states);
  g_array_unref (self->changed);
  g_free (self);
}

guint
petri_operand_sources_get (const PetriOperandSources *self, guint bci, guint depth)
{
  const State *state = self->states[bci];

  if (state == NULL || depth >= state->depth || self->slot_count > MAX_SLOTS)
    return PETRI_UNKNOWN_SOURCE;
  return state->sources[state->depth - 1 - depth];
}

gboolean
petri_operand_sources_is_assigned (const PetriOperandSources *self, guint bci, guint local)
{
  return local >= TRACKED_LOCALS || (self->states[bci]->assigned_locals >> local & 1);
}

/* Instruction selection: one instruction for each node, saying what x86 accepts as each operand.
 * A constant, a load, a bit test or a null check is folded into its user where it can be. */
#include "backend/lir.h"
#include "x86-64/operands.h"

/* Accesses this near to a null reference are sure to fault. */
#define NULL_PAGE_SIZE 4096

#define RAX_AND_RDX (PETRI_REGISTER_BIT (RAX) | PETRI_REGISTER_BIT (RDX))

typedef enum
{
  IN_REGISTER = 0,
  OR_MEMORY = 1 << 0,
  OR_IMMEDIATE = 1 << 1,
  ANYWHERE = OR_MEMORY | OR_IMMEDIATE,
} Acceptance;

typedef struct
{
  PetriLir *lir;
  PetriLirBlock *block;
  const PetriNode *null_check; /* a guard that is waiting for an access to fold into */
} Selector;

gboolean
petri_target_supports (PetriIrOp op)
{
  switch (op)
    {
    case PETRI_IR_BIT_COUNT:
      return __builtin_cpu_supports ("popcnt") != 0;
    case PETRI_IR_LEADING_ZEROS:
    case PETRI_IR_TRAILING_ZEROS: /* every processor with BMI1 also has lzcnt */
      return __builtin_cpu_supports ("bmi") != 0;
    case PETRI_IR_ROUND:
      return __builtin_cpu_supports ("sse4.1") != 0;
    case PETRI_IR_FMA:
    case PETRI_IR_TO_HALF: /* every processor with FMA3 also has F16C */
    case PETRI_IR_FROM_HALF:
      return __builtin_cpu_supports ("fma") != 0;
    case PETRI_IR_COMPRESS:
    case PETRI_IR_EXPAND:
      return __builtin_cpu_supports ("bmi2") != 0;
    default:
      return TRUE;
    }
}

static PetriVariable *
new_variable (Selector *self, PetriType type)
{
  PetriLir *lir = self->lir;
  PetriVariable *variable = petri_arena_new (lir->arena, PetriVariable, 1);

  variable->id = lir->variable_count;
  variable->type = type;
  variable->current = variable->preferred = PETRI_NO_REGISTER;
  petri_arena_append (lir->arena, lir->variables, lir->variable_count, variable);
  return variable;
}

static PetriLirInstruction *
new_instruction (Selector *self, const PetriNode *node, guint operand_count)
{
  PetriLirInstruction *instruction = petri_arena_new (self->lir->arena, PetriLirInstruction, 1);

  instruction->node = node;
  instruction->state = node->state;
  instruction->use_count = PETRI_USE_FIRST + operand_count;
  instruction->uses = petri_arena_new (self->lir->arena, PetriUse, instruction->use_count);
  instruction->result_register = PETRI_NO_REGISTER;
  return instruction;
}

static void
append (Selector *self, PetriLirInstruction *instruction)
{
  PetriLirBlock *block = self->block;

  instruction->previous = block->last;
  *(block->last != NULL ? &block->last->next : &block->first) = instruction;
  block->last = instruction;
}

static void
remove_last (Selector *self)
{
  PetriLirBlock *block = self->block;

  block->last = block->last->previous;
  *(block->last != NULL ? &block->last->next : &block->first) = NULL;
}

static gboolean
is_immediate (const PetriNode *node)
{
  return petri_node_is_constant (node) && !petri_type_is_floating (node->type)
         && x86_fits_immediate (node->bits);
}

static PetriUse
use (Selector *self, const PetriNode *node, Acceptance acceptance)
{
  PetriVariable *variable = self->lir->by_node[node->id];

  if (variable == NULL)
    {
      if (node->op == PETRI_IR_THREAD
          || (acceptance & (is_immediate (node) ? OR_IMMEDIATE : OR_MEMORY)))
        return (PetriUse){ .constant = node };

      PetriLirInstruction *load = new_instruction (self, node, 0);
      variable = load->result = new_variable (self, node->type);
      append (self, load);
    }
  return (PetriUse){ variable, .needs_register = !(acceptance & OR_MEMORY) };
}

static void
set_operand (Selector *self, PetriLirInstruction *instruction, guint input, Acceptance acceptance)
{
  instruction->uses[PETRI_USE_FIRST + input] =
      use (self, instruction->node->inputs[input], acceptance);
}

/* The last instruction, if it only exists to give @node to the one being selected. */
static PetriLirInstruction *
find_private_producer (const Selector *self, const PetriNode *node)
{
  PetriLirInstruction *last = self->block->last;

  return last != NULL && last->node == node && node->use_count == 1 && last->result != NULL
                 && last->result == self->lir->by_node[node->id]
             ? last
             : NULL;
}

/* Null checks. */

static gboolean
is_null_check (const PetriNode *node)
{
  return node->op == PETRI_IR_GUARD && node->condition == PETRI_IF_NOT_EQUAL
         && node->inputs[0]->type == PETRI_TYPE_REFERENCE
         && petri_node_is_constant (node->inputs[1]);
}

static gboolean
faults_on_null (const PetriNode *node, const PetriNode *object)
{
  if (node->input_count == 0 || node->inputs[0] != object)
    return FALSE;
  if (node->op == PETRI_IR_CLASS_ID || node->op == PETRI_IR_ARRAY_LENGTH)
    return TRUE;
  if (node->op != PETRI_IR_LOAD && node->op != PETRI_IR_STORE)
    return FALSE;
  return node->access.field != NULL && !(node->access.flags & PETRI_PLACE_UNSAFE)
         && node->access.offset < NULL_PAGE_SIZE;
}

/* Arithmetic that cannot fault may run before a null check that it follows. */
static gboolean
is_harmless (const PetriNode *node)
{
  return node->op >= PETRI_IR_ADD && node->op <= PETRI_IR_SELECT && node->op != PETRI_IR_DIV
         && node->op != PETRI_IR_REM;
}

/* Memory. */

static void
set_address (Selector *self, PetriLirInstruction *instruction, PetriMemoryAccess access)
{
  const PetriNode *node = instruction->node;
  const PetriNode *index = node->input_count > 1 ? node->inputs[1] : NULL;

  if (index != NULL && is_immediate (index)
      && x86_fits_immediate (access.offset + index->bits * (1 << access.scale)))
    access.offset += (gint32) index->bits * (1 << access.scale);
  else if (index != NULL)
    instruction->uses[PETRI_USE_INDEX] = use (self, index, IN_REGISTER);
  instruction->uses[PETRI_USE_BASE] = use (self, node->inputs[0], IN_REGISTER);
  instruction->access = access;
}

static gboolean
is_comparison (const PetriNode *node)
{
  return node->op == PETRI_IR_GUARD || node->op == PETRI_IR_BRANCH;
}

/* Lets @instruction read @operand straight from memory, if that is a load just before it. */
static gboolean
fold_load (Selector *self, PetriLirInstruction *instruction, guint position,
           const PetriNode *operand, gboolean may_be_narrow)
{
  PetriLirInstruction *load = find_private_producer (self, operand);

  if (load == NULL || (operand->op != PETRI_IR_LOAD && operand->op != PETRI_IR_ARRAY_LENGTH)
      || (load->access.type != operand->type && !may_be_narrow))
    return FALSE;
  if (load->null_check != NULL)
    {
      if (!is_comparison (instruction->node)
          || (instruction->state != NULL && instruction->state != load->state))
        return FALSE;
      instruction->null_check = load->null_check;
      instruction->state = load->state;
    }
  remove_last (self);
  instruction->uses[PETRI_USE_BASE] = load->uses[PETRI_USE_BASE];
  instruction->uses[PETRI_USE_INDEX] = load->uses[PETRI_USE_INDEX];
  instruction->access = load->access;
  instruction->selection.folded = position;
  return TRUE;
}

static void
select_store (Selector *self, PetriLirInstruction *instruction)
{
  set_address (self, instruction, instruction->node->access);
  instruction->uses[PETRI_USE_FIRST] = use (self, instruction->node->inputs[2], OR_IMMEDIATE);
}

/* An old value that is not given is read into RAX. */
static void
select_barrier (Selector *self, PetriLirInstruction *instruction)
{
  const PetriNode *node = instruction->node;

  select_store (self, instruction);
  instruction->is_result_early = TRUE;
  if (node->input_count == 4)
    instruction->uses[PETRI_USE_SECOND] = use (self, node->inputs[3], OR_IMMEDIATE);
  else if (node->type == PETRI_TYPE_VOID)
    instruction->destroys = PETRI_REGISTER_BIT (RAX);
}

static void
select_atomic (Selector *self, PetriLirInstruction *instruction)
{
  const PetriNode *node = instruction->node;

  set_address (self, instruction, node->access);
  for (guint i = 2; i < node->input_count; i++)
    instruction->uses[PETRI_USE_FIRST + i - 2] = use (self, node->inputs[i], IN_REGISTER);
  instruction->destroys = PETRI_REGISTER_BIT (RAX);
}

/* Arithmetic and conditions. */

/* Masking a byte or a short that has just been loaded is loading it without its sign. */
static gboolean
fold_mask (Selector *self, PetriLirInstruction *instruction)
{
  const PetriNode *node = instruction->node;
  PetriLirInstruction *load = find_private_producer (self, node->inputs[0]);

  if (load == NULL || load->node->op != PETRI_IR_LOAD || !petri_node_is_constant (node->inputs[1]))
    return FALSE;
  if (load->access.type == PETRI_TYPE_BYTE && node->inputs[1]->bits == G_MAXUINT8)
    load->access.type = PETRI_TYPE_BOOLEAN;
  else if (load->access.type == PETRI_TYPE_SHORT && node->inputs[1]->bits == G_MAXUINT16)
    load->access.type = PETRI_TYPE_CHAR;
  else
    return FALSE;
  load->result = instruction->result;
  return TRUE;
}

static gboolean
fold_inversion (Selector *self, PetriLirInstruction *instruction, guint input)
{
  const PetriNode *inverse = instruction->node->inputs[input];
  const PetriNode *other = instruction->node->inputs[!input];
  PetriLirInstruction *producer = find_private_producer (self, inverse);

  if (producer == NULL || producer->selection.folded != 0 || inverse->op != PETRI_IR_XOR
      || !is_immediate (inverse->inputs[1]) || inverse->inputs[1]->bits != -1
      || petri_node_is_constant (other) || !__builtin_cpu_supports ("bmi"))
    return FALSE;
  remove_last (self);
  instruction->selection.inverts_first = TRUE;
  instruction->uses[PETRI_USE_FIRST] = use (self, inverse->inputs[0], IN_REGISTER);
  instruction->uses[PETRI_USE_SECOND] = use (self, other, OR_MEMORY);
  return TRUE;
}

static void
select_binary (Selector *self, PetriLirInstruction *instruction)
{
  const PetriNode *node = instruction->node;
  const PetriNode *left = node->inputs[0];
  const PetriNode *right = node->inputs[1];

  if (node->op == PETRI_IR_AND
      && (fold_inversion (self, instruction, 0) || fold_inversion (self, instruction, 1)))
    return;
  if (petri_node_has (node, PETRI_TRAIT_COMMUTES) && self->lir->by_node[right->id] != NULL
      && fold_load (self, instruction, PETRI_USE_SECOND, left, FALSE))
    left = right;
  else if (!fold_load (self, instruction, PETRI_USE_SECOND, right, FALSE))
    instruction->uses[PETRI_USE_SECOND] = use (self, right, ANYWHERE);
  instruction->uses[PETRI_USE_FIRST] = use (self, left, ANYWHERE);
}

/* After a comparison with NaN, "below" and "equal" hold. The operands go in the order that makes
 * this the wanted answer. */
static void
select_floating_condition (Selector *self, PetriLirInstruction *instruction)
{
  const PetriNode *node = instruction->node;
  gboolean if_nan = node->holds_if_unordered != 0;
  gboolean is_strict = node->condition == PETRI_IF_LESS || node->condition == PETRI_IF_GREATER;
  gboolean is_less = node->condition == PETRI_IF_LESS || node->condition == PETRI_IF_LESS_OR_EQUAL;
  guint first = 0;

  if (node->condition == PETRI_IF_EQUAL)
    {
      instruction->selection.condition = PETRI_CC_EQUAL;
      instruction->selection.parity = if_nan ? PETRI_PARITY_IGNORED : PETRI_PARITY_FAILS;
    }
  else if (node->condition == PETRI_IF_NOT_EQUAL)
    {
      instruction->selection.condition = PETRI_CC_NOT_EQUAL;
      instruction->selection.parity = if_nan ? PETRI_PARITY_HOLDS : PETRI_PARITY_IGNORED;
    }
  else
    {
      first = is_less != if_nan;
      if (if_nan)
        instruction->selection.condition = is_strict ? PETRI_CC_BELOW : PETRI_CC_BELOW_OR_EQUAL;
      else
        instruction->selection.condition = is_strict ? PETRI_CC_ABOVE : PETRI_CC_ABOVE_OR_EQUAL;
    }
  if (!fold_load (self, instruction, PETRI_USE_SECOND, node->inputs[!first], FALSE))
    instruction->uses[PETRI_USE_SECOND] = use (self, node->inputs[!first], OR_MEMORY);
  instruction->uses[PETRI_USE_FIRST] = use (self, node->inputs[first], IN_REGISTER);
}

static gboolean
fold_bit_test (Selector *self, PetriLirInstruction *instruction)
{
  const PetriNode *node = instruction->node;
  const PetriNode *bits = node->inputs[0];
  PetriLirInstruction *producer = find_private_producer (self, bits);

  if (node->condition > PETRI_IF_NOT_EQUAL || !petri_node_is_constant (node->inputs[1])
      || node->inputs[1]->bits != 0 || bits->op != PETRI_IR_AND || producer == NULL
      || producer->selection.folded != 0 || producer->selection.inverts_first)
    return FALSE;
  remove_last (self);
  instruction->selection.is_bit_test = TRUE;
  instruction->uses[PETRI_USE_SECOND] = use (self, bits->inputs[1], OR_IMMEDIATE);
  if (!fold_load (self, instruction, PETRI_USE_FIRST, bits->inputs[0], FALSE))
    instruction->uses[PETRI_USE_FIRST] = use (self, bits->inputs[0], OR_MEMORY);
  return TRUE;
}

static void
select_integer_condition (Selector *self, PetriLirInstruction *instruction)
{
  static const PetriConditionCode codes[] = {
    [PETRI_IF_EQUAL] = PETRI_CC_EQUAL,     [PETRI_IF_LESS] = PETRI_CC_LESS,
    [PETRI_IF_GREATER] = PETRI_CC_GREATER, [PETRI_IF_BELOW] = PETRI_CC_BELOW,
    [PETRI_IF_ABOVE] = PETRI_CC_ABOVE,
  };
  const PetriNode *node = instruction->node;
  const PetriNode *left = node->inputs[0];
  const PetriNode *right = node->inputs[1];
  gboolean is_small_equality = node->condition <= PETRI_IF_NOT_EQUAL && is_immediate (right)
                               && right->bits >= 0 && right->bits <= G_MAXINT8;

  instruction->selection.condition = codes[node->condition & ~1] ^ (node->condition & 1);
  if (fold_bit_test (self, instruction))
    return;
  if (fold_load (self, instruction, PETRI_USE_FIRST, left, is_small_equality))
    set_operand (self, instruction, 1, OR_IMMEDIATE);
  else
    {
      if (!fold_load (self, instruction, PETRI_USE_SECOND, right, FALSE))
        set_operand (self, instruction, 1, ANYWHERE);
      set_operand (self, instruction, 0, is_immediate (right) ? OR_MEMORY : IN_REGISTER);
    }
}

static void
select_condition (Selector *self, PetriLirInstruction *instruction)
{
  const PetriNode *node = instruction->node;

  if (node->condition >= PETRI_IF_SUBTYPE)
    {
      set_operand (self, instruction, 0, IN_REGISTER);
      set_operand (self, instruction, 1, OR_IMMEDIATE);
      instruction->selection.condition =
          node->condition == PETRI_IF_SUBTYPE ? PETRI_CC_EQUAL : PETRI_CC_NOT_EQUAL;
    }
  else if (petri_type_is_floating (node->inputs[0]->type))
    select_floating_condition (self, instruction);
  else
    select_integer_condition (self, instruction);
}

/* Calls. */

static void
select_call (Selector *self, PetriLirInstruction *instruction)
{
  const PetriNode *node = instruction->node;
  PetriArgumentCursor cursor = { 0 };

  for (guint i = 0; i < node->input_count; i++)
    {
      PetriArgumentPlace place = petri_arguments_next (&cursor, node->inputs[i]->type);
      PetriVariable *variable = self->lir->by_node[node->inputs[i]->id];

      set_operand (self, instruction, i, ANYWHERE);
      if (node->op == PETRI_IR_CALL && variable != NULL && variable->preferred == PETRI_NO_REGISTER)
        variable->preferred = place.number;
    }
  self->lir->slot_count = MAX (self->lir->slot_count, PETRI_FIRST_ARGUMENT_SLOT + cursor.stacked);
  self->lir->calls_java |= node->op == PETRI_IR_CALL;

  instruction->is_call = TRUE;
  instruction->destroys = PETRI_ALL_REGISTERS;
  if (!petri_node_has (node, PETRI_TRAIT_SAFEPOINT))
    instruction->destroys &= ~PETRI_KEPT_BY_C;
  if (node->type != PETRI_TYPE_VOID)
    instruction->result_register = petri_type_get_result_register (node->type);
}

static void
select_operands (Selector *self, PetriLirInstruction *instruction, Acceptance acceptance)
{
  for (guint i = 0; i < instruction->node->input_count; i++)
    set_operand (self, instruction, i, acceptance);
}

static void
select_vector (Selector *self, PetriLirInstruction *instruction)
{
  const PetriNode *node = instruction->node;
  gboolean is_shift = node->op >= PETRI_IR_SHL && node->op <= PETRI_IR_USHR;

  if (node->op == PETRI_IR_LOAD)
    set_address (self, instruction, node->access);
  else if (node->op == PETRI_IR_STORE)
    select_store (self, instruction);
  else
    select_operands (self, instruction, is_shift ? OR_IMMEDIATE : IN_REGISTER);
}

static void
prefer (PetriVariable *variable, PetriRegister number)
{
  if (variable != NULL && variable->preferred == PETRI_NO_REGISTER)
    variable->preferred = number;
}

static void
constrain (Selector *self, PetriLirInstruction *instruction)
{
  const PetriNode *node = instruction->node;

  if (node->lanes != 0)
    return select_vector (self, instruction);
  switch (node->op)
    {
    case PETRI_IR_DIV:
    case PETRI_IR_REM:
    case PETRI_IR_MUL_HIGH:
      if (petri_type_is_floating (node->type))
        return select_binary (self, instruction);
      set_operand (self, instruction, 0, ANYWHERE);
      set_operand (self, instruction, 1, OR_MEMORY);
      instruction->destroys = RAX_AND_RDX;
      return prefer (instruction->result, node->op == PETRI_IR_DIV ? RAX : RDX);
    case PETRI_IR_ADD:
    case PETRI_IR_SUB:
    case PETRI_IR_MUL:
    case PETRI_IR_AND:
    case PETRI_IR_OR:
    case PETRI_IR_XOR:
      return select_binary (self, instruction);
    case PETRI_IR_SHL:
    case PETRI_IR_SHR:
    case PETRI_IR_USHR:
    case PETRI_IR_ROTATE_LEFT:
    case PETRI_IR_KEEP_ALIVE:
    case PETRI_IR_UNWIND:
      return select_operands (self, instruction, ANYWHERE);
    case PETRI_IR_RETURN:
      select_operands (self, instruction, ANYWHERE);
      if (node->input_count > 0)
        prefer (instruction->uses[PETRI_USE_FIRST].variable,
                petri_type_get_result_register (node->inputs[0]->type));
      return;
    case PETRI_IR_SELECT:
      if (petri_type_is_floating (node->type))
        return select_operands (self, instruction, IN_REGISTER);
      select_condition (self, instruction);
      set_operand (self, instruction, 2, ANYWHERE);
      return set_operand (self, instruction, 3, ANYWHERE);
    case PETRI_IR_GUARD:
    case PETRI_IR_BRANCH:
      return select_condition (self, instruction);
    case PETRI_IR_CLASS_ID:
      return set_address (self, instruction, (PetriMemoryAccess){ 4, .type = PETRI_TYPE_INT });
    case PETRI_IR_ARRAY_LENGTH:
      return set_address (self, instruction,
                          (PetriMemoryAccess){ PETRI_ARRAY_LENGTH_OFFSET, .type = PETRI_TYPE_INT });
    case PETRI_IR_LOAD:
      return set_address (self, instruction, node->access);
    case PETRI_IR_STORE:
      return select_store (self, instruction);
    case PETRI_IR_BARRIER:
      return select_barrier (self, instruction);
    case PETRI_IR_COMPARE_AND_SET:
    case PETRI_IR_COMPARE_AND_EXCHANGE:
    case PETRI_IR_FETCH_AND_ADD:
    case PETRI_IR_EXCHANGE:
      return select_atomic (self, instruction);
    case PETRI_IR_NEW:
    case PETRI_IR_NEW_ARRAY:
      instruction->is_result_early = TRUE;
      if (petri_heap.fast_path.kind == PETRI_FAST_PATH_SHARED_BUMP)
        instruction->destroys = RAX_AND_RDX;
      return select_operands (self, instruction, OR_IMMEDIATE);
    case PETRI_IR_LOCK:
    case PETRI_IR_UNLOCK:
      instruction->destroys = RAX_AND_RDX;
      return select_operands (self, instruction, IN_REGISTER);
    case PETRI_IR_CALL:
    case PETRI_IR_CALL_RUNTIME:
    case PETRI_IR_CALL_LEAF:
    case PETRI_IR_CALL_PURE:
      return select_call (self, instruction);
    default:
      return select_operands (self, instruction, IN_REGISTER);
    }
}

static void
add_instruction (Selector *self, const PetriNode *node, const PetriNode *null_check)
{
  PetriLirInstruction *instruction = new_instruction (self, node, node->input_count);

  instruction->result = self->lir->by_node[node->id];
  if (null_check != NULL)
    {
      instruction->null_check = null_check;
      instruction->state = null_check->state;
    }
  if (node->op == PETRI_IR_AND && node->lanes == 0 && fold_mask (self, instruction))
    return;
  constrain (self, instruction);
  append (self, instruction);
}

static void
select_node (Selector *self, const PetriNode *node)
{
  const PetriNode *waiting = self->null_check;

  /* x86 keeps every order by itself, but that of a store and a later load. */
  if (node->op == PETRI_IR_FENCE && node->index != PETRI_FENCE_FULL)
    return;
  if (waiting != NULL && !is_harmless (node))
    {
      self->null_check = NULL;
      if (faults_on_null (node, waiting->inputs[0]))
        return add_instruction (self, node, waiting);
      add_instruction (self, waiting, NULL);
    }
  if (is_null_check (node))
    self->null_check = node;
  else
    add_instruction (self, node, NULL);
}

/* Those that arrive in registers come first, before anything can take their registers. */
static void
select_parameters (Selector *self, gboolean in_registers)
{
  const PetriGraph *graph = self->lir->graph;

  for (const PetriNode *node = graph->blocks[0]->first; node != NULL; node = node->next)
    {
      if (node->op != PETRI_IR_PARAMETER)
        continue;

      PetriArgument argument = { graph->method, .place = { PETRI_NO_REGISTER } };
      if (graph->osr_bci == PETRI_NO_OSR)
        while (petri_argument_advance (&argument) && argument.local != (guint) node->index)
          continue;
      if ((argument.place.number != PETRI_NO_REGISTER) != in_registers)
        continue;
      add_instruction (self, node, NULL);
      self->block->last->result_register = argument.place.number;
      self->block->last->access.offset = argument.place.slot;
    }
}

static void
add_phi (Selector *self, const PetriNode *node)
{
  PetriLir *lir = self->lir;
  PetriPhi phi = { lir->by_node[node->id], node, PETRI_NO_REGISTER };

  petri_arena_append (lir->arena, self->block->phis, self->block->phi_count, phi);
  for (guint i = 0; i < node->input_count; i++)
    {
      PetriVariable *input = lir->by_node[node->inputs[i]->id];
      if (input != NULL && input != phi.variable && input->partner == NULL)
        input->partner = phi.variable;
    }
}

static void
select_block (Selector *self, const PetriBlock *block)
{
  self->block = petri_lir_get_block (self->lir, block);
  self->block->source = block;
  if (block->id == 0)
    {
      select_parameters (self, TRUE);
      select_parameters (self, FALSE);
    }

  for (const PetriNode *node = block->first; node != NULL; node = node->next)
    if (node->op == PETRI_IR_PHI)
      add_phi (self, node);
    else if (node->op != PETRI_IR_PARAMETER && node->op != PETRI_IR_THREAD)
      select_node (self, node);
}

void
petri_target_select (PetriLir *lir)
{
  const PetriGraph *graph = lir->graph;
  Selector self = { lir };

  lir->blocks = petri_arena_new (lir->arena, PetriLirBlock, graph->block_count);
  lir->by_node = petri_arena_new (lir->arena, PetriVariable *, graph->node_count);
  lir->slot_count = PETRI_FIRST_ARGUMENT_SLOT;
  for (guint i = 0; i < graph->block_count; i++)
    for (const PetriNode *node = graph->blocks[i]->first; node != NULL; node = node->next)
      if (node->type != PETRI_TYPE_VOID && node->op != PETRI_IR_THREAD)
        lir->by_node[node->id] = new_variable (&self, node->type);

  for (guint i = 0; i < graph->block_count; i++)
    {
      petri_lir_poll (lir);
      select_block (&self, graph->blocks[i]);
    }
}

/* One instruction at a time: the simple ones here, and the rest by their subject. */
#include "builder/parser.h"
#include "builder/routines.h"

#include <string.h>

static PetriType
get_result_type (guint8 opcode)
{
  return (PetriType) strchr (petri_opcodes[opcode].effect, '>')[1];
}

static void
parse_local (PetriParser *self)
{
  const guint8 *instruction = petri_parser_get_instruction (self);
  PetriLocalUse use = petri_instruction_get_local_use (instruction);
  PetriNode **local = &self->path.values[use.local];

  if (use.reads && use.writes)
    *local = petri_emit_immediate (petri_parser_here (self), PETRI_IR_ADD, *local,
                                   instruction[0] == PETRI_OP_WIDE
                                       ? (gint16) petri_read_u16 (instruction + 4)
                                       : (gint8) instruction[2]);
  else if (use.reads)
    petri_parser_push (self, *local);
  else
    *local = petri_parser_pop (self);
}

/* Copies the top @count slots to a place @depth slots further down. */
static void
duplicate (PetriParser *self, guint count, guint depth)
{
  PetriNode **top = petri_parser_get_stack_top (self);

  memmove (top - depth, top - depth - count, (depth + count) * sizeof (PetriNode *));
  memmove (top - depth - count, top, count * sizeof (PetriNode *));
  self->path.stack_count += count;
}

static void
swap (PetriParser *self)
{
  PetriNode *upper = petri_parser_pop (self);
  PetriNode *lower = petri_parser_pop (self);

  petri_parser_push (self, upper);
  petri_parser_push (self, lower);
}

static PetriNode *
take_floating_remainder (PetriParser *self, PetriNode *a, PetriNode *b)
{
  return petri_parser_call_routine (self, PETRI_IR_CALL_PURE,
                                    a->type == PETRI_TYPE_FLOAT ? &petri_routine_float_remainder
                                                                : &petri_routine_double_remainder,
                                    2, (PetriNode *[]){ a, b });
}

static void
parse_binary (PetriParser *self, PetriIrOp op)
{
  PetriNode *b = petri_parser_pop (self);
  PetriNode *a = petri_parser_pop (self);

  if ((op == PETRI_IR_DIV || op == PETRI_IR_REM) && petri_type_is_integer (a->type))
    petri_parser_check_divisor (self, b);
  petri_parser_push (self, op == PETRI_IR_REM && petri_type_is_floating (a->type)
                               ? take_floating_remainder (self, a, b)
                               : petri_emit_binary (petri_parser_here (self), op, a, b));
}

/* Whether @opcode is one that only computes, and has now been parsed. */
static gboolean
parse_arithmetic (PetriParser *self, guint8 opcode)
{
  static const PetriIrOp of_four_types[] = { PETRI_IR_ADD, PETRI_IR_SUB, PETRI_IR_MUL, PETRI_IR_DIV,
                                             PETRI_IR_REM };
  static const PetriIrOp of_two_types[] = { PETRI_IR_SHL, PETRI_IR_SHR, PETRI_IR_USHR,
                                            PETRI_IR_AND, PETRI_IR_OR,  PETRI_IR_XOR };
  PetriCursor here = petri_parser_here (self);

  switch (opcode)
    {
    case PETRI_OP_IADD ... PETRI_OP_DREM:
      parse_binary (self, of_four_types[(opcode - PETRI_OP_IADD) / 4]);
      return TRUE;
    case PETRI_OP_ISHL ... PETRI_OP_LXOR:
      parse_binary (self, of_two_types[(opcode - PETRI_OP_ISHL) / 2]);
      return TRUE;
    case PETRI_OP_INEG ... PETRI_OP_DNEG:
      petri_parser_push (self, petri_emit_unary (here, PETRI_IR_NEG, get_result_type (opcode),
                                                 petri_parser_pop (self)));
      return TRUE;
    case PETRI_OP_I2L ... PETRI_OP_D2F:
      petri_parser_push (
          self, petri_emit_convert (here, get_result_type (opcode), petri_parser_pop (self)));
      return TRUE;
    case PETRI_OP_I2B ... PETRI_OP_I2S:
      petri_parser_push (self, petri_emit_truncate (here, (PetriType) "BCS"[opcode - PETRI_OP_I2B],
                                                    petri_parser_pop (self)));
      return TRUE;
    case PETRI_OP_LCMP ... PETRI_OP_DCMPG:
      petri_parse_comparison (self, opcode == PETRI_OP_FCMPG || opcode == PETRI_OP_DCMPG ? 1 : -1);
      return TRUE;
    default:
      return FALSE;
    }
}

/* NULL unless the instruction holds its own constant. */
static PetriNode *
get_literal (PetriGraph *graph, const guint8 *instruction)
{
  guint8 opcode = instruction[0];

  switch (opcode)
    {
    case PETRI_OP_ACONST_NULL:
      return petri_constant_null (graph);
    case PETRI_OP_ICONST_M1 ... PETRI_OP_ICONST_5:
      return petri_constant_int (graph, opcode - PETRI_OP_ICONST_0);
    case PETRI_OP_LCONST_0 ... PETRI_OP_LCONST_1:
      return petri_constant_long (graph, opcode - PETRI_OP_LCONST_0);
    case PETRI_OP_FCONST_0 ... PETRI_OP_FCONST_2:
      return petri_constant_floating (graph, PETRI_TYPE_FLOAT, opcode - PETRI_OP_FCONST_0);
    case PETRI_OP_DCONST_0 ... PETRI_OP_DCONST_1:
      return petri_constant_floating (graph, PETRI_TYPE_DOUBLE, opcode - PETRI_OP_DCONST_0);
    case PETRI_OP_BIPUSH:
      return petri_constant_int (graph, (gint8) instruction[1]);
    case PETRI_OP_SIPUSH:
      return petri_constant_int (graph, (gint16) petri_read_u16 (instruction + 1));
    default:
      return NULL;
    }
}

static PetriNode *
pop_non_null (PetriParser *self)
{
  return petri_parser_check_null (self, petri_parser_pop (self));
}

static void
parse_object_instruction (PetriParser *self, guint8 opcode)
{
  static const char element_types[] = "IJFDLBCS";

  switch (opcode)
    {
    case PETRI_OP_IALOAD ... PETRI_OP_SALOAD:
      petri_parse_array_load (self, (PetriType) element_types[opcode - PETRI_OP_IALOAD]);
      break;
    case PETRI_OP_IASTORE ... PETRI_OP_SASTORE:
      petri_parse_array_store (self, (PetriType) element_types[opcode - PETRI_OP_IASTORE]);
      break;
    case PETRI_OP_GETSTATIC ... PETRI_OP_PUTFIELD:
      petri_parse_field (self, opcode);
      break;
    case PETRI_OP_INVOKEVIRTUAL ... PETRI_OP_INVOKEDYNAMIC:
      petri_parse_invoke (self);
      break;
    case PETRI_OP_NEW:
      petri_parse_new (self);
      break;
    case PETRI_OP_NEWARRAY:
    case PETRI_OP_ANEWARRAY:
      petri_parse_new_array (self, opcode);
      break;
    case PETRI_OP_MULTIANEWARRAY:
      petri_parse_new_multi_array (self);
      break;
    case PETRI_OP_ARRAYLENGTH:
      petri_parser_push (self, petri_parser_get_length (self, pop_non_null (self)));
      break;
    case PETRI_OP_ATHROW:
      petri_parser_throw (self, pop_non_null (self));
      break;
    case PETRI_OP_CHECKCAST:
      petri_parse_checkcast (self);
      break;
    case PETRI_OP_INSTANCEOF:
      petri_parse_instanceof (self);
      break;
    case PETRI_OP_MONITORENTER:
      petri_parser_lock (self, pop_non_null (self), self->next_bci);
      break;
    case PETRI_OP_MONITOREXIT:
      petri_parse_unlock (self, petri_parser_pop (self));
      break;
    default:
      petri_graph_give_up (self->graph, "it uses subroutines");
    }
}

void
petri_parse_instruction (PetriParser *self)
{
  const guint8 *instruction = petri_parser_get_instruction (self);
  guint8 opcode = instruction[0];

  switch (opcode)
    {
    case PETRI_OP_NOP:
      break;
    case PETRI_OP_ACONST_NULL ... PETRI_OP_SIPUSH:
      petri_parser_push (self, get_literal (self->graph, instruction));
      break;
    case PETRI_OP_LDC ... PETRI_OP_LDC2_W:
      petri_parse_constant (self, opcode == PETRI_OP_LDC ? instruction[1]
                                                         : petri_parser_get_index (self));
      break;
    case PETRI_OP_ILOAD ... PETRI_OP_ALOAD_3:
    case PETRI_OP_ISTORE ... PETRI_OP_ASTORE_3:
    case PETRI_OP_IINC:
    case PETRI_OP_WIDE:
      parse_local (self);
      break;
    case PETRI_OP_POP ... PETRI_OP_POP2:
      self->path.stack_count -= 1U + opcode - PETRI_OP_POP;
      break;
    case PETRI_OP_DUP ... PETRI_OP_DUP2_X2:
      duplicate (self, 1U + (opcode - PETRI_OP_DUP) / 3, (opcode - PETRI_OP_DUP) % 3);
      break;
    case PETRI_OP_SWAP:
      swap (self);
      break;
    case PETRI_OP_IFEQ ... PETRI_OP_IF_ACMPNE:
    case PETRI_OP_IFNULL ... PETRI_OP_IFNONNULL:
      petri_parse_branch (self);
      break;
    case PETRI_OP_GOTO:
    case PETRI_OP_GOTO_W:
      petri_parser_go_to (self, petri_instruction_get_target (self->code->bytes, self->bci));
      break;
    case PETRI_OP_TABLESWITCH ... PETRI_OP_LOOKUPSWITCH:
      petri_parse_switch (self);
      break;
    case PETRI_OP_IRETURN ... PETRI_OP_RETURN:
      petri_parse_return (self);
      break;
    default:
      if (!parse_arithmetic (self, opcode))
        parse_object_instruction (self, opcode);
    }
}

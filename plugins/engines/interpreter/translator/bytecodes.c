/* Translates one bytecode: here those that compute and move values, and elsewhere the others. */
#include "translator.h"

/* The bytecodes that become one instruction, whose slots their stack effect gives. */
static const struct
{
  PetriOperation operation;
  PetriOperation with_constant; /* when the last operand is one; PETRI_DO_DATA if there is none */
} plain_forms[PETRI_OPCODE_COUNT] = {
  [PETRI_OP_IADD] = { PETRI_DO_INT_ADD, PETRI_DO_INT_ADD_CONSTANT },
  [PETRI_OP_ISUB] = { PETRI_DO_INT_SUBTRACT, PETRI_DO_INT_ADD_CONSTANT },
  [PETRI_OP_IMUL] = { PETRI_DO_INT_MULTIPLY, PETRI_DO_INT_MULTIPLY_CONSTANT },
  [PETRI_OP_IDIV] = { PETRI_DO_INT_DIVIDE, PETRI_DO_INT_DIVIDE_CONSTANT },
  [PETRI_OP_IREM] = { PETRI_DO_INT_REMAINDER, PETRI_DO_INT_REMAINDER_CONSTANT },
  [PETRI_OP_INEG] = { PETRI_DO_INT_NEGATE },
  [PETRI_OP_IAND] = { PETRI_DO_INT_AND, PETRI_DO_INT_AND_CONSTANT },
  [PETRI_OP_IOR] = { PETRI_DO_INT_OR, PETRI_DO_INT_OR_CONSTANT },
  [PETRI_OP_IXOR] = { PETRI_DO_INT_XOR, PETRI_DO_INT_XOR_CONSTANT },
  [PETRI_OP_ISHL] = { PETRI_DO_INT_SHIFT_LEFT, PETRI_DO_INT_SHIFT_LEFT_CONSTANT },
  [PETRI_OP_ISHR] = { PETRI_DO_INT_SHIFT_RIGHT, PETRI_DO_INT_SHIFT_RIGHT_CONSTANT },
  [PETRI_OP_IUSHR] = { PETRI_DO_INT_SHIFT_UNSIGNED, PETRI_DO_INT_SHIFT_UNSIGNED_CONSTANT },
  [PETRI_OP_LADD] = { PETRI_DO_LONG_ADD, PETRI_DO_LONG_ADD_CONSTANT },
  [PETRI_OP_LSUB] = { PETRI_DO_LONG_SUBTRACT, PETRI_DO_LONG_ADD_CONSTANT },
  [PETRI_OP_LMUL] = { PETRI_DO_LONG_MULTIPLY, PETRI_DO_LONG_MULTIPLY_CONSTANT },
  [PETRI_OP_LDIV] = { PETRI_DO_LONG_DIVIDE, PETRI_DO_LONG_DIVIDE_CONSTANT },
  [PETRI_OP_LREM] = { PETRI_DO_LONG_REMAINDER, PETRI_DO_LONG_REMAINDER_CONSTANT },
  [PETRI_OP_LNEG] = { PETRI_DO_LONG_NEGATE },
  [PETRI_OP_LAND] = { PETRI_DO_LONG_AND, PETRI_DO_LONG_AND_CONSTANT },
  [PETRI_OP_LOR] = { PETRI_DO_LONG_OR, PETRI_DO_LONG_OR_CONSTANT },
  [PETRI_OP_LXOR] = { PETRI_DO_LONG_XOR, PETRI_DO_LONG_XOR_CONSTANT },
  [PETRI_OP_LSHL] = { PETRI_DO_LONG_SHIFT_LEFT, PETRI_DO_LONG_SHIFT_LEFT_CONSTANT },
  [PETRI_OP_LSHR] = { PETRI_DO_LONG_SHIFT_RIGHT, PETRI_DO_LONG_SHIFT_RIGHT_CONSTANT },
  [PETRI_OP_LUSHR] = { PETRI_DO_LONG_SHIFT_UNSIGNED, PETRI_DO_LONG_SHIFT_UNSIGNED_CONSTANT },
  [PETRI_OP_FADD] = { PETRI_DO_FLOAT_ADD },
  [PETRI_OP_FSUB] = { PETRI_DO_FLOAT_SUBTRACT },
  [PETRI_OP_FMUL] = { PETRI_DO_FLOAT_MULTIPLY },
  [PETRI_OP_FDIV] = { PETRI_DO_FLOAT_DIVIDE },
  [PETRI_OP_FREM] = { PETRI_DO_FLOAT_REMAINDER },
  [PETRI_OP_FNEG] = { PETRI_DO_FLOAT_NEGATE },
  [PETRI_OP_DADD] = { PETRI_DO_DOUBLE_ADD },
  [PETRI_OP_DSUB] = { PETRI_DO_DOUBLE_SUBTRACT },
  [PETRI_OP_DMUL] = { PETRI_DO_DOUBLE_MULTIPLY },
  [PETRI_OP_DDIV] = { PETRI_DO_DOUBLE_DIVIDE },
  [PETRI_OP_DREM] = { PETRI_DO_DOUBLE_REMAINDER },
  [PETRI_OP_DNEG] = { PETRI_DO_DOUBLE_NEGATE },
  [PETRI_OP_I2L] = { PETRI_DO_INT_TO_LONG },
  [PETRI_OP_I2F] = { PETRI_DO_INT_TO_FLOAT },
  [PETRI_OP_I2D] = { PETRI_DO_INT_TO_DOUBLE },
  [PETRI_OP_I2B] = { PETRI_DO_INT_TO_BYTE },
  [PETRI_OP_I2C] = { PETRI_DO_INT_TO_CHAR },
  [PETRI_OP_I2S] = { PETRI_DO_INT_TO_SHORT },
  [PETRI_OP_L2F] = { PETRI_DO_LONG_TO_FLOAT },
  [PETRI_OP_L2D] = { PETRI_DO_LONG_TO_DOUBLE },
  [PETRI_OP_F2I] = { PETRI_DO_FLOAT_TO_INT },
  [PETRI_OP_F2L] = { PETRI_DO_FLOAT_TO_LONG },
  [PETRI_OP_F2D] = { PETRI_DO_FLOAT_TO_DOUBLE },
  [PETRI_OP_D2I] = { PETRI_DO_DOUBLE_TO_INT },
  [PETRI_OP_D2L] = { PETRI_DO_DOUBLE_TO_LONG },
  [PETRI_OP_D2F] = { PETRI_DO_DOUBLE_TO_FLOAT },
  [PETRI_OP_L2I] = { PETRI_DO_MOVE },
  [PETRI_OP_LCMP] = { PETRI_DO_LONG_COMPARE },
  [PETRI_OP_FCMPL] = { PETRI_DO_FLOAT_COMPARE_LOW },
  [PETRI_OP_FCMPG] = { PETRI_DO_FLOAT_COMPARE_HIGH },
  [PETRI_OP_DCMPL] = { PETRI_DO_DOUBLE_COMPARE_LOW },
  [PETRI_OP_DCMPG] = { PETRI_DO_DOUBLE_COMPARE_HIGH },
  [PETRI_OP_ARRAYLENGTH] = { PETRI_DO_ARRAY_LENGTH },
  [PETRI_OP_IALOAD] = { PETRI_DO_LOAD_INT },
  [PETRI_OP_LALOAD] = { PETRI_DO_LOAD_LONG },
  [PETRI_OP_FALOAD] = { PETRI_DO_LOAD_INT },
  [PETRI_OP_DALOAD] = { PETRI_DO_LOAD_LONG },
  [PETRI_OP_AALOAD] = { PETRI_DO_LOAD_REFERENCE },
  [PETRI_OP_BALOAD] = { PETRI_DO_LOAD_BYTE },
  [PETRI_OP_CALOAD] = { PETRI_DO_LOAD_CHAR },
  [PETRI_OP_SALOAD] = { PETRI_DO_LOAD_SHORT },
  [PETRI_OP_IASTORE] = { PETRI_DO_STORE_INT },
  [PETRI_OP_LASTORE] = { PETRI_DO_STORE_LONG },
  [PETRI_OP_FASTORE] = { PETRI_DO_STORE_INT },
  [PETRI_OP_DASTORE] = { PETRI_DO_STORE_LONG },
  [PETRI_OP_AASTORE] = { PETRI_DO_STORE_REFERENCE },
  [PETRI_OP_BASTORE] = { PETRI_DO_STORE_BYTE },
  [PETRI_OP_CASTORE] = { PETRI_DO_STORE_SHORT },
  [PETRI_OP_SASTORE] = { PETRI_DO_STORE_SHORT },
  [PETRI_OP_MONITORENTER] = { PETRI_DO_MONITOR_ENTER },
  [PETRI_OP_MONITOREXIT] = { PETRI_DO_MONITOR_EXIT },
};

static gboolean
pop_immediate (PetriTranslator *self, guint8 opcode, PetriType type, gint32 *immediate)
{
  gboolean divides = opcode >= PETRI_OP_IDIV && opcode <= PETRI_OP_LREM;

  if (plain_forms[opcode].with_constant == PETRI_DO_DATA
      || !petri_stack_pop_constant (self, type, divides ? 1 : -G_MAXINT32, G_MAXINT32, immediate))
    return FALSE;
  if (opcode == PETRI_OP_ISUB || opcode == PETRI_OP_LSUB)
    *immediate = -*immediate;
  return TRUE;
}

static void
translate_binary (PetriTranslator *self, guint8 opcode)
{
  const char *effect = petri_opcodes[opcode].effect;
  PetriOperation operation = plain_forms[opcode].with_constant;
  gint32 right;

  if (!pop_immediate (self, opcode, effect[1], &right))
    {
      operation = plain_forms[opcode].operation;
      right = (gint32) petri_stack_pop (self, effect[1]);
    }
  guint left = petri_stack_pop (self, effect[0]);
  petri_emit (self, operation, petri_stack_push_result (self, effect[3]), left, right);
}

static void
translate_unary (PetriTranslator *self, guint8 opcode)
{
  const char *effect = petri_opcodes[opcode].effect;
  guint operand = petri_stack_pop (self, effect[0]);

  petri_emit (self, plain_forms[opcode].operation, petri_stack_push_result (self, effect[2]),
              operand, 0);
}

static void
translate_array_store (PetriTranslator *self, guint8 opcode)
{
  guint value = petri_stack_pop (self, petri_opcodes[opcode].effect[2]);
  guint index = petri_stack_pop (self, PETRI_TYPE_INT);
  guint array = petri_stack_pop (self, PETRI_TYPE_REFERENCE);

  if (opcode == PETRI_OP_AASTORE)
    petri_emit_class_count (self, value);
  petri_emit (self, plain_forms[opcode].operation, value, array, (gint32) index);
}

static void
translate_store (PetriTranslator *self, PetriLocalAccess access)
{
  PetriType type = petri_type_in_family (access.opcode - PETRI_OP_ISTORE);

  petri_stack_pop_into (self, type, petri_translator_get_local_slot (self, access.local, type));
}

static void
translate_increment (PetriTranslator *self, const guint8 *bytes, guint local)
{
  guint slot = petri_translator_get_local_slot (self, local, PETRI_TYPE_INT);
  gint32 step = bytes[0] == PETRI_OP_WIDE ? (gint16) petri_read_u16 (bytes + 4) : (gint8) bytes[2];

  petri_stack_release_slot (self, slot);
  if (!petri_translator_can_fuse (self) || self->code->bytes[self->next_bci] != PETRI_OP_GOTO)
    petri_emit (self, PETRI_DO_INT_ADD_CONSTANT, slot, slot, step);
  else
    petri_emit_goto (self, PETRI_DO_INCREMENT_AND_GOTO, slot, step, self->next_bci);
}

/* Whether leaving the method takes more than a return instruction. */
static gboolean
has_epilogue (const PetriMethod *method)
{
  return method->access & PETRI_ACC_SYNCHRONIZED || method->marks & PETRI_MARK_WATCHED
         || petri_is_debuggable;
}

static void
translate_return (PetriTranslator *self)
{
  PetriType type = self->method->return_type;
  gboolean is_narrow = petri_type_get_size (type) < sizeof (gint32);
  gint32 constant;

  if (type != PETRI_TYPE_VOID && self->depth == petri_type_get_slots (type)
      && !has_epilogue (self->method)
      && petri_stack_pop_constant (self, type, is_narrow ? 0 : G_MININT32,
                                   is_narrow ? 1 : G_MAXINT32, &constant))
    {
      petri_emit (self, PETRI_DO_RETURN_CONSTANT, 0, 0, constant);
      self->falls_through = FALSE;
      return;
    }

  guint slot = type == PETRI_TYPE_VOID ? 0 : petri_stack_pop (self, type);

  petri_stack_discard (self, self->depth);
  if (type == PETRI_TYPE_BYTE || type == PETRI_TYPE_CHAR || type == PETRI_TYPE_SHORT)
    {
      PetriOperation narrowing = type == PETRI_TYPE_BYTE   ? PETRI_DO_INT_TO_BYTE
                                 : type == PETRI_TYPE_CHAR ? PETRI_DO_INT_TO_CHAR
                                                           : PETRI_DO_INT_TO_SHORT;
      petri_emit (self, narrowing, self->stack_base, slot, 0);
      slot = self->stack_base;
    }
  petri_emit_return (self, slot);
}

static void
translate_goto (PetriTranslator *self)
{
  guint8 landing = self->code->bytes[petri_instruction_get_target (self->code->bytes, self->bci)];

  /* A compiler may resume at any bytecode, so a stepwise translation leaves none out. */
  if (landing >= PETRI_OP_IRETURN && landing <= PETRI_OP_RETURN && !has_epilogue (self->method)
      && self->kind != PETRI_TRANSLATION_STEPWISE)
    translate_return (self);
  else
    petri_emit_goto (self, PETRI_DO_GOTO, 0, 0, self->bci);
}

static void
translate_throw (PetriTranslator *self)
{
  guint exception = petri_stack_pop (self, PETRI_TYPE_REFERENCE);

  petri_stack_discard (self, self->depth);
  petri_emit (self, PETRI_DO_THROW, exception, 0, 0);
  self->falls_through = FALSE;
}

void
petri_translate_bytecode (PetriTranslator *self)
{
  const guint8 *bytes = self->code->bytes + self->bci;
  PetriLocalAccess access = petri_instruction_get_local_access (bytes);
  guint8 opcode = access.opcode;

  switch (opcode)
    {
    case PETRI_OP_NOP:
      break;
    case PETRI_OP_ACONST_NULL:
      petri_stack_push_constant (self, PETRI_NULL, PETRI_TYPE_REFERENCE);
      break;
    case PETRI_OP_ICONST_M1 ... PETRI_OP_ICONST_5:
      petri_stack_push_constant (self, opcode - PETRI_OP_ICONST_0, PETRI_TYPE_INT);
      break;
    case PETRI_OP_LCONST_0 ... PETRI_OP_LCONST_1:
      petri_stack_push_constant (self, opcode - PETRI_OP_LCONST_0, PETRI_TYPE_LONG);
      break;
    case PETRI_OP_FCONST_0 ... PETRI_OP_FCONST_2:
      petri_stack_push_constant (self, (PetriValue){ .f = (float) (opcode - PETRI_OP_FCONST_0) }.i,
                                 PETRI_TYPE_FLOAT);
      break;
    case PETRI_OP_DCONST_0 ... PETRI_OP_DCONST_1:
      petri_stack_push_constant (self, (PetriValue){ .d = opcode - PETRI_OP_DCONST_0 }.j,
                                 PETRI_TYPE_DOUBLE);
      break;
    case PETRI_OP_BIPUSH:
      petri_stack_push_constant (self, (gint8) bytes[1], PETRI_TYPE_INT);
      break;
    case PETRI_OP_SIPUSH:
      petri_stack_push_constant (self, (gint16) petri_read_u16 (bytes + 1), PETRI_TYPE_INT);
      break;
    case PETRI_OP_LDC:
      petri_translate_constant (self, bytes[1]);
      break;
    case PETRI_OP_LDC_W:
    case PETRI_OP_LDC2_W:
      petri_translate_constant (self, petri_read_u16 (bytes + 1));
      break;
    case PETRI_OP_ILOAD ... PETRI_OP_ALOAD:
      petri_stack_push_local (self, access.local, petri_type_in_family (opcode - PETRI_OP_ILOAD));
      break;
    case PETRI_OP_ISTORE ... PETRI_OP_ASTORE:
      translate_store (self, access);
      break;
    case PETRI_OP_IINC:
      translate_increment (self, bytes, access.local);
      break;
    case PETRI_OP_POP ... PETRI_OP_POP2:
      petri_stack_discard (self, opcode - PETRI_OP_POP + 1);
      break;
    case PETRI_OP_DUP ... PETRI_OP_DUP_X2:
      petri_stack_duplicate (self, 1, opcode - PETRI_OP_DUP);
      break;
    case PETRI_OP_DUP2 ... PETRI_OP_DUP2_X2:
      petri_stack_duplicate (self, 2, opcode - PETRI_OP_DUP2);
      break;
    case PETRI_OP_SWAP:
      petri_stack_duplicate (self, 1, 1);
      self->depth--;
      break;
    case PETRI_OP_IALOAD ... PETRI_OP_SALOAD:
    case PETRI_OP_IADD ... PETRI_OP_DREM:
    case PETRI_OP_ISHL ... PETRI_OP_LXOR:
      translate_binary (self, opcode);
      break;
    case PETRI_OP_LCMP ... PETRI_OP_DCMPG:
      if (!petri_translate_comparison_and_branch (self, opcode))
        translate_binary (self, opcode);
      break;
    case PETRI_OP_INEG ... PETRI_OP_DNEG:
    case PETRI_OP_I2L ... PETRI_OP_I2S:
    case PETRI_OP_ARRAYLENGTH:
      translate_unary (self, opcode);
      break;
    case PETRI_OP_IASTORE ... PETRI_OP_SASTORE:
      translate_array_store (self, opcode);
      break;
    case PETRI_OP_IFEQ ... PETRI_OP_IF_ACMPNE:
    case PETRI_OP_IFNULL ... PETRI_OP_IFNONNULL:
      petri_translate_branch (self, opcode);
      break;
    case PETRI_OP_GOTO:
    case PETRI_OP_GOTO_W:
      translate_goto (self);
      break;
    case PETRI_OP_JSR:
    case PETRI_OP_JSR_W:
      petri_translate_jsr (self);
      break;
    case PETRI_OP_RET:
      petri_translate_ret (self, access.local);
      break;
    case PETRI_OP_TABLESWITCH ... PETRI_OP_LOOKUPSWITCH:
      petri_translate_switch (self, opcode);
      break;
    case PETRI_OP_IRETURN ... PETRI_OP_RETURN:
      translate_return (self);
      break;
    case PETRI_OP_ATHROW:
      translate_throw (self);
      break;
    case PETRI_OP_GETSTATIC ... PETRI_OP_PUTFIELD:
      petri_translate_field (self, opcode);
      break;
    case PETRI_OP_INVOKEVIRTUAL ... PETRI_OP_INVOKEDYNAMIC:
      petri_translate_call (self, opcode);
      break;
    case PETRI_OP_MONITORENTER ... PETRI_OP_MONITOREXIT:
      petri_emit (self, plain_forms[opcode].operation, petri_stack_pop (self, PETRI_TYPE_REFERENCE),
                  0, 0);
      break;
    default:
      petri_translate_class_use (self, opcode);
    }
}

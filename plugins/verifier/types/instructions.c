/* The type rules of instructions (JVMS 4.10.1.9). Many need no more than their effect, from the
 * table of opcodes. */
#include "checker-private.h"

#define FIRST_ARRAY_TYPE_CODE 4

/* Each family of loads, stores and returns has its members in this order. */
static const PetriVType family_types[] = {
  PETRI_V_INT, PETRI_V_LONG, PETRI_V_FLOAT, PETRI_V_DOUBLE, PETRI_V_REFERENCE, PETRI_V_VOID,
};

static PetriVType
get_effect_type (char letter)
{
  return letter == PETRI_TYPE_REFERENCE ? PETRI_V_REFERENCE : petri_vtype_for_primitive (letter);
}

static void
apply_effect (PetriChecker *self, guint opcode)
{
  const char *effect = petri_opcodes[opcode].effect;
  const char *arrow = effect;

  while (*arrow != '>')
    arrow++;
  for (const char *letter = arrow; letter > effect; letter--)
    petri_checker_pop (self, get_effect_type (letter[-1]));
  if (arrow[1] != '\0')
    petri_checker_push (self, get_effect_type (arrow[1]));
}

/* For the forms that name their slot; returns FALSE if @opcode is none of them. */
static gboolean
use_local (PetriChecker *self, guint opcode, guint slot)
{
  if (opcode >= PETRI_OP_ILOAD && opcode <= PETRI_OP_ALOAD)
    petri_checker_push (
        self, petri_checker_get_local (self, slot, family_types[opcode - PETRI_OP_ILOAD]));
  else if (opcode >= PETRI_OP_ISTORE && opcode <= PETRI_OP_ASTORE)
    petri_checker_set_local (self, slot,
                             petri_checker_pop (self, family_types[opcode - PETRI_OP_ISTORE]));
  else if (opcode == PETRI_OP_IINC)
    petri_checker_get_local (self, slot, PETRI_V_INT);
  else
    return FALSE;
  return TRUE;
}

static PetriVType
get_constant_type (PetriChecker *self, guint index)
{
  switch (petri_pool_get_tag (self->klass, index))
    {
    case PETRI_CONSTANT_INTEGER:
      return PETRI_V_INT;
    case PETRI_CONSTANT_FLOAT:
      return PETRI_V_FLOAT;
    case PETRI_CONSTANT_LONG:
      return PETRI_V_LONG;
    case PETRI_CONSTANT_DOUBLE:
      return PETRI_V_DOUBLE;
    case PETRI_CONSTANT_STRING:
      return petri_checker_name_type (self, "java/lang/String");
    case PETRI_CONSTANT_CLASS:
      return petri_checker_name_type (self, "java/lang/Class");
    case PETRI_CONSTANT_METHOD_HANDLE:
      return petri_checker_name_type (self, "java/lang/invoke/MethodHandle");
    case PETRI_CONSTANT_METHOD_TYPE:
      return petri_checker_name_type (self, "java/lang/invoke/MethodType");
    case PETRI_CONSTANT_DYNAMIC:
      return petri_checker_get_signature (self,
                                          petri_pool_get_member (self->klass, index).descriptor)
          ->result;
    default:
      return PETRI_V_TOP;
    }
}

static void
load_constant (PetriChecker *self, guint opcode, guint index)
{
  PetriVType type = get_constant_type (self, index);

  if (type == PETRI_V_TOP || petri_vtype_is_wide (type) != (opcode == PETRI_OP_LDC2_W))
    petri_checker_fail (self, "Invalid type in ldc");
  petri_checker_push (self, type);
}

/* Pops null, or an array whose name goes on with one of @letters. */
static PetriVType
pop_array (PetriChecker *self, const char *letters)
{
  PetriVType array = petri_checker_pop (self, PETRI_V_REFERENCE);
  const char *name = petri_checker_get_name (self, array);

  if (array == PETRI_V_NULL || (name[0] == '[' && strchr (letters, name[1]) != NULL))
    return array;

  const char wanted[] = { '[', letters[0], '\0' };
  petri_checker_fail_type (
      self, "Bad type on operand stack", "stack", self->depth, array,
      petri_checker_name_type (self, letters[0] == 'L' ? "[Ljava/lang/Object;" : wanted));
  return PETRI_V_NULL;
}

/* @kind counts from iaload, or from iastore. */
static void
access_array (PetriChecker *self, guint kind, gboolean is_store)
{
  static const char *const elements[] = { "I", "J", "F", "D", "L[", "BZ", "C", "S" };
  gboolean has_references = elements[kind][0] == 'L';
  PetriVType element =
      has_references ? self->object_type : petri_vtype_for_primitive (elements[kind][0]);

  if (is_store)
    petri_checker_pop (self, element);
  petri_checker_pop (self, PETRI_V_INT);

  PetriVType array = pop_array (self, elements[kind]);
  if (is_store)
    return;
  if (has_references)
    element = array == PETRI_V_NULL ? array : petri_checker_get_component (self, array);
  petri_checker_push (self, element);
}

/* That the top @count slots hold whole values. */
static gboolean
check_whole_values (PetriChecker *self, guint count)
{
  if (self->depth < count)
    return petri_checker_fail (self, "Operand stack underflow");
  for (guint index = self->depth - count; index < self->depth; index++)
    if (self->stack[index] == PETRI_V_TOP)
      return petri_checker_fail (self, "Bad type on operand stack");
  return self->stack[self->depth - count] != PETRI_V_SECOND_HALF
         || petri_checker_fail (self, "Bad type on operand stack: half of a long or double");
}

/* Copies the top @count slots to beneath the @skipped ones below them. */
static void
duplicate (PetriChecker *self, guint count, guint skipped)
{
  if (!check_whole_values (self, count) || !check_whole_values (self, count + skipped))
    return;
  if (self->depth + count > self->code->max_stack)
    {
      petri_checker_fail (self, "Operand stack overflow");
      return;
    }

  PetriVType *bottom = self->stack + self->depth - count - skipped;
  memmove (bottom + count, bottom, (count + skipped) * sizeof (PetriVType));
  memcpy (bottom, self->stack + self->depth, count * sizeof (PetriVType));
  self->depth += count;
}

static void
swap (PetriChecker *self)
{
  if (!check_whole_values (self, 1) || !check_whole_values (self, 2))
    return;

  PetriVType top = self->stack[self->depth - 1];
  self->stack[self->depth - 1] = self->stack[self->depth - 2];
  self->stack[self->depth - 2] = top;
}

static void
branch (PetriChecker *self, gint32 distance)
{
  petri_checker_flow (self, (gint64) self->bci + distance, self->stack, self->depth);
}

static void
branch_by_switch (PetriChecker *self, guint opcode)
{
  const guint8 *start = self->code->bytes + petri_bytecode_get_switch_start (self->bci);
  const guint8 *end = self->code->bytes + self->bci + self->offsets[self->bci].length;
  const guint8 *first = start + 12;
  gboolean has_keys = opcode == PETRI_OP_LOOKUPSWITCH;

  petri_checker_pop (self, PETRI_V_INT);
  branch (self, (gint32) petri_read_u32 (start));
  for (const guint8 *target = first; target < end; target += has_keys ? 8 : 4)
    {
      if (has_keys && target > first
          && (gint32) petri_read_u32 (target - 4) <= (gint32) petri_read_u32 (target - 12))
        petri_checker_fail (self, "Bad lookupswitch instruction");
      branch (self, (gint32) petri_read_u32 (target));
    }
  self->falls_through = FALSE;
}

static void
check_return (PetriChecker *self, PetriVType kind)
{
  PetriVType result = petri_checker_get_signature (self, self->method->descriptor)->result;
  PetriVType found = kind == PETRI_V_VOID ? kind : petri_checker_pop (self, kind);

  if (!petri_checker_is_assignable (self, found, result))
    petri_checker_fail_type (self, "Bad return type", NULL, 0, found, result);
  if (self->is_this_uninitialised && self->method->name[0] == '<')
    petri_checker_fail (self, "Constructor must call super() or this() before return");
  self->falls_through = FALSE;
}

static void
new_instance (PetriChecker *self, PetriVType class_type)
{
  PetriVType type = petri_vtype_make (PETRI_V_UNINITIALISED, self->bci);

  if (petri_checker_get_name (self, class_type)[0] == '[')
    petri_checker_fail (self, "Illegal new instruction");

  /* What this instruction made on an earlier pass must not be taken for the new object. */
  petri_checker_replace (self, type, PETRI_V_TOP);
  petri_checker_push (self, type);
}

static void
new_array (PetriChecker *self, const char *name, guint dimensions)
{
  gsize rank = strspn (name, "[");

  if (dimensions == 0 || dimensions > rank || rank > PETRI_MAX_DIMENSIONS)
    petri_checker_fail (self, "Illegal array dimensions");
  for (guint i = 0; i < dimensions; i++)
    petri_checker_pop (self, PETRI_V_INT);
  petri_checker_push (self, petri_checker_name_type (self, name));
}

static void
new_primitive_array (PetriChecker *self, guint code)
{
  static const char *const names[] = { "[Z", "[C", "[F", "[D", "[B", "[S", "[I", "[J" };

  if (code - FIRST_ARRAY_TYPE_CODE < G_N_ELEMENTS (names))
    new_array (self, names[code - FIRST_ARRAY_TYPE_CODE], 1);
  else
    petri_checker_fail (self, "Illegal primitive array type");
}

/* The instructions whose operand is a Class entry. */
static void
use_class (PetriChecker *self, const guint8 *instruction)
{
  PetriVType type = petri_checker_get_pool_type (self, petri_read_u16 (instruction + 1));
  const char *name = petri_checker_get_name (self, type);

  if (*instruction == PETRI_OP_NEW)
    new_instance (self, type);
  else if (*instruction == PETRI_OP_MULTIANEWARRAY)
    new_array (self, name, instruction[3]);
  else if (*instruction == PETRI_OP_ANEWARRAY)
    {
      g_autofree char *array_name = g_strdup_printf (name[0] == '[' ? "[%s" : "[L%s;", name);
      new_array (self, array_name, 1);
    }
  else
    {
      petri_checker_pop (self, self->object_type);
      petri_checker_push (self, *instruction == PETRI_OP_CHECKCAST ? type : PETRI_V_INT);
    }
}

void
petri_checker_execute (PetriChecker *self, const guint8 *instruction)
{
  guint opcode = instruction[0];

  switch (opcode)
    {
    case PETRI_OP_ACONST_NULL:
      petri_checker_push (self, PETRI_V_NULL);
      break;
    case PETRI_OP_LDC:
      load_constant (self, opcode, instruction[1]);
      break;
    case PETRI_OP_LDC_W:
    case PETRI_OP_LDC2_W:
      load_constant (self, opcode, petri_read_u16 (instruction + 1));
      break;
    case PETRI_OP_ILOAD ... PETRI_OP_ALOAD:
    case PETRI_OP_ISTORE ... PETRI_OP_ASTORE:
    case PETRI_OP_IINC:
      use_local (self, opcode, instruction[1]);
      break;
    case PETRI_OP_ILOAD_0 ... PETRI_OP_ALOAD_3:
      opcode -= PETRI_OP_ILOAD_0;
      use_local (self, PETRI_OP_ILOAD + opcode / 4, opcode % 4);
      break;
    case PETRI_OP_ISTORE_0 ... PETRI_OP_ASTORE_3:
      opcode -= PETRI_OP_ISTORE_0;
      use_local (self, PETRI_OP_ISTORE + opcode / 4, opcode % 4);
      break;
    case PETRI_OP_WIDE:
      if (!use_local (self, instruction[1], petri_read_u16 (instruction + 2)))
        petri_checker_fail (self, "Bad wide instruction");
      break;
    case PETRI_OP_IALOAD ... PETRI_OP_SALOAD:
      access_array (self, opcode - PETRI_OP_IALOAD, FALSE);
      break;
    case PETRI_OP_IASTORE ... PETRI_OP_SASTORE:
      access_array (self, opcode - PETRI_OP_IASTORE, TRUE);
      break;
    case PETRI_OP_POP:
    case PETRI_OP_POP2:
      if (check_whole_values (self, opcode - PETRI_OP_POP + 1))
        self->depth -= opcode - PETRI_OP_POP + 1;
      break;
    case PETRI_OP_DUP ... PETRI_OP_DUP2_X2:
      duplicate (self, (opcode - PETRI_OP_DUP) / 3 + 1, (opcode - PETRI_OP_DUP) % 3);
      break;
    case PETRI_OP_SWAP:
      swap (self);
      break;
    case PETRI_OP_IFEQ ... PETRI_OP_GOTO:
    case PETRI_OP_IFNULL:
    case PETRI_OP_IFNONNULL:
      apply_effect (self, opcode);
      branch (self, (gint16) petri_read_u16 (instruction + 1));
      self->falls_through = opcode != PETRI_OP_GOTO;
      break;
    case PETRI_OP_GOTO_W:
      branch (self, (gint32) petri_read_u32 (instruction + 1));
      self->falls_through = FALSE;
      break;
    case PETRI_OP_TABLESWITCH:
    case PETRI_OP_LOOKUPSWITCH:
      branch_by_switch (self, opcode);
      break;
    case PETRI_OP_IRETURN ... PETRI_OP_RETURN:
      check_return (self, family_types[opcode - PETRI_OP_IRETURN]);
      break;
    case PETRI_OP_ATHROW:
      petri_checker_pop (self, self->throwable_type);
      self->falls_through = FALSE;
      break;
    case PETRI_OP_GETSTATIC ... PETRI_OP_PUTFIELD:
      petri_checker_access_field (self, instruction);
      break;
    case PETRI_OP_INVOKEVIRTUAL ... PETRI_OP_INVOKEDYNAMIC:
      petri_checker_invoke (self, instruction);
      break;
    case PETRI_OP_NEW:
    case PETRI_OP_ANEWARRAY:
    case PETRI_OP_MULTIANEWARRAY:
    case PETRI_OP_CHECKCAST:
    case PETRI_OP_INSTANCEOF:
      use_class (self, instruction);
      break;
    case PETRI_OP_NEWARRAY:
      new_primitive_array (self, instruction[1]);
      break;
    case PETRI_OP_ARRAYLENGTH:
      pop_array (self, "L[ZBCSIJFD");
      petri_checker_push (self, PETRI_V_INT);
      break;
    case PETRI_OP_JSR:
    case PETRI_OP_JSR_W:
    case PETRI_OP_RET:
      petri_checker_fail (self, "Bad instruction: subroutines ended with Java 6");
      break;
    default:
      apply_effect (self, opcode);
    }
}

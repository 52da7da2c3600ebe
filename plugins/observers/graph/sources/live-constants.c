/* Finds the entries that a class's instructions name, and what each has been resolved to. */
#include "live-constants.h"
#include "sources.h"

#include <petri/bytecode.h>
#include <petri/resolution.h>
#include <petri/versions.h>

/* 0 if the instruction names no entry. */
static guint
get_index (const guint8 *instruction)
{
  guint8 opcode = instruction[0];

  if (opcode == PETRI_OP_LDC)
    return instruction[1];
  if (opcode == PETRI_OP_LDC_W || (opcode >= PETRI_OP_GETSTATIC && opcode <= PETRI_OP_NEW)
      || opcode == PETRI_OP_ANEWARRAY || opcode == PETRI_OP_CHECKCAST
      || opcode == PETRI_OP_INSTANCEOF || opcode == PETRI_OP_MULTIANEWARRAY)
    return petri_read_u16 (instruction + 1);
  return 0;
}

static char *
dup_member (PetriClass *klass, guint index)
{
  PetriMemberReference member = petri_pool_get_member (klass, index);

  if (petri_pool_get_tag (klass, index) >= PETRI_CONSTANT_METHOD_HANDLE)
    return g_strdup_printf ("%s:%s", member.name, member.descriptor);
  return g_strdup_printf ("%s.%s:%s", petri_pool_get_text (klass, member.class_index), member.name,
                          member.descriptor);
}

static char *
describe_class (const PetriClass *klass)
{
  return klass != NULL ? g_strdup_printf ("class id %u", klass->id) : NULL;
}

static char *
describe_field (const PetriField *field)
{
  if (field == NULL)
    return NULL;
  return g_strdup_printf ("offset %u in %s", field->offset,
                          field->access & PETRI_ACC_STATIC ? "the statics" : "the object");
}

static char *
describe_call (const PetriCall *call)
{
  if (call == NULL)
    return NULL;
  if (call->kind == PETRI_CALL_VIRTUAL || call->kind == PETRI_CALL_INTERFACE)
    return g_strdup_printf ("slot %d of the %s", call->method->table_index,
                            call->kind == PETRI_CALL_VIRTUAL ? "vtable" : "itable");
  return g_strdup ("the method itself");
}

/* Returns what the entry has become for this instruction; NULL if it is still symbolic. */
static char *
resolve (PetriHeapGraph *graph, PetriMethod *method, guint bci, PetriHeapConstant *constant)
{
  guint8 opcode = petri_method_get_code (method)->bytes[bci];

  if (opcode >= PETRI_OP_GETSTATIC && opcode <= PETRI_OP_PUTFIELD)
    return describe_field (petri_peek_field (method, constant->index, opcode));
  if (opcode >= PETRI_OP_INVOKEVIRTUAL && opcode <= PETRI_OP_INVOKEDYNAMIC)
    return describe_call (petri_peek_call (method, bci));
  if (petri_pool_get_tag (petri_method_get_version (method), constant->index)
      == PETRI_CONSTANT_CLASS)
    return describe_class (petri_peek_class (petri_method_get_version (method), constant->index));

  const PetriRef *slot = petri_peek_constant (petri_method_get_version (method), constant->index);
  constant->object = slot != NULL ? petri_live_graph_find (graph, *slot) : 0;
  return slot != NULL ? g_strdup ("an object") : NULL;
}

static const char *
keep (PetriHeapGraph *graph, char *text)
{
  g_autofree char *owned = text;

  return text != NULL ? petri_heap_graph_keep_text (graph, text, strlen (text)) : NULL;
}

/* @constants is by index. Numbers need no resolving, and are left out. */
static void
read_instruction (PetriHeapGraph *graph, PetriMethod *method, guint bci,
                  PetriHeapConstant *constants)
{
  static const char *const kinds[PETRI_CONSTANT_INVOKE_DYNAMIC + 1] = {
    [PETRI_CONSTANT_CLASS] = "Class",
    [PETRI_CONSTANT_STRING] = "String",
    [PETRI_CONSTANT_FIELD] = "Fieldref",
    [PETRI_CONSTANT_METHOD] = "Methodref",
    [PETRI_CONSTANT_INTERFACE_METHOD] = "InterfaceMethodref",
    [PETRI_CONSTANT_METHOD_HANDLE] = "MethodHandle",
    [PETRI_CONSTANT_METHOD_TYPE] = "MethodType",
    [PETRI_CONSTANT_DYNAMIC] = "Dynamic",
    [PETRI_CONSTANT_INVOKE_DYNAMIC] = "InvokeDynamic",
  };
  PetriClass *klass = petri_method_get_version (method);
  guint index = get_index (petri_method_get_code (method)->bytes + bci);
  PetriConstantTag tag = petri_pool_get_tag (klass, index);

  if (kinds[tag] == NULL || constants[index].direct != NULL)
    return;

  gboolean is_text = tag <= PETRI_CONSTANT_STRING || tag == PETRI_CONSTANT_METHOD_TYPE;
  PetriHeapConstant *constant = &constants[index];
  constant->index = index;
  constant->kind = kinds[tag];
  constant->symbolic = keep (graph, is_text ? g_strdup (petri_pool_get_text (klass, index))
                                            : dup_member (klass, index));
  constant->direct = keep (graph, resolve (graph, method, bci, constant));
}

PetriHeapPool *
petri_live_pool_new (PetriHeapGraph *graph, PetriClass *klass)
{
  static const char *const states[] = {
    [PETRI_CLASS_LOADED] = "loaded, but not linked",
    [PETRI_CLASS_LINKED] = "linked, but not initialised",
    [PETRI_CLASS_INITIALISING] = "being initialised",
    [PETRI_CLASS_FAILED] = "failed to initialise",
    [PETRI_CLASS_INITIALISED] = "initialised",
  };
  guint count = petri_pool_get_count (petri_class_get_version (klass));
  PetriHeapPool *self = g_malloc0 (sizeof (PetriHeapPool) + count * sizeof (PetriHeapConstant));

  self->state = states[klass->state];

  /* Code that has not been verified may be anything. */
  for (guint i = 0; klass->state != PETRI_CLASS_LOADED && i < klass->method_count; i++)
    {
      const PetriCode *code = petri_method_get_code (&klass->methods[i]);

      for (guint bci = 0; code != NULL && bci < code->length;
           bci += petri_bytecode_get_length (code->bytes, bci))
        read_instruction (graph, &klass->methods[i], bci, self->constants);
    }
  for (guint index = 0; index < count; index++)
    if (self->constants[index].kind != NULL)
      self->constants[self->count++] = self->constants[index];
  return self;
}

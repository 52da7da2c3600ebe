/* Calls of Java methods and of C functions. */
#include "runtime/dispatch.h"
#include "x86-64/emitter.h"

#include <petri/heap.h>

G_STATIC_ASSERT ((int) PETRI_SITE_COMPUTED_CALL == (int) PETRI_DISPATCH_COMPUTED);

typedef struct
{
  PetriTransfer *items;
  guint count;
} Arguments;

static void
pass (PetriEmitter *self, Arguments *arguments, guint input, PetriArgumentPlace place)
{
  guint size = petri_type_get_width (self->instruction->node->inputs[input]->type);
  PetriTransfer transfer = { place.number != PETRI_NO_REGISTER
                                 ? x86_register (place.number, size)
                                 : petri_frame_slot (place.slot, size),
                             petri_emit_operand (self, PETRI_USE_FIRST + input) };

  petri_arena_append (self->lir->arena, arguments->items, arguments->count, transfer);
}

static PetriSite *
add_call_site (PetriEmitter *self, PetriSiteKind kind)
{
  const PetriNode *next = self->instruction->node->next;
  PetriSite *site = petri_emit_site (self, kind);

  if (next->op == PETRI_IR_TRY)
    site->handler = petri_lir_get_block (self->lir, self->block->source->successors[1])->label;
  return site;
}

/* Puts the distance to the receiver's dispatch table in RAX. */
static void
find_table (PetriEmitter *self)
{
  PetriRegister receiver = petri_emit_direct_reference (self, petri_java_arguments[0]);

  EMIT (MOV, x86_r32 (RAX), petri_object_memory (receiver, 4, 4));
  EMIT (SHR, x86_r32 (RAX), x86_immediate (PETRI_HEADER_CLASS_SHIFT - 32));
  EMIT (MOV, x86_r32 (RAX),
        x86_indexed (PETRI_NO_REGISTER, RAX, 2, (gint64) petri_dispatch_tables.distances, 4));
}

static void
dispatch_virtual (PetriEmitter *self, const PetriMethod *method)
{
  if (method->table_index < 0 || method->table_index >= PETRI_MAX_TABLE_INDEX)
    petri_graph_give_up (self->lir->graph, "it calls a class with too many methods");
  find_table (self);
  EMIT (MOV, SCRATCH32,
        x86_memory (RAX, (gint64) &petri_dispatch_tables.empty->targets[method->table_index], 4));
  EMIT (CALL, SCRATCH64);
}

static void
dispatch_interface (PetriEmitter *self, PetriMethod *method)
{
  guint32 selector = petri_dispatch_get_selector (method);
  const PetriInterfaceEntry *entry =
      &petri_dispatch_tables.empty->interface[selector % PETRI_INTERFACE_ENTRIES];
  PetriLabel miss = petri_assembler_new_label (self->assembler);

  find_table (self);
  EMIT (MOV, SCRATCH64, x86_memory (RAX, (gint64) entry, 8));
  EMIT (CMP, SCRATCH32, x86_immediate (selector));
  petri_assembler_branch (self->assembler, PETRI_CC_NOT_EQUAL, miss);
  EMIT (SHR, SCRATCH64, x86_immediate (32));
  PetriLabel found = petri_assembler_mark (self->assembler);
  EMIT (CALL, SCRATCH64);

  petri_emit_cold_start (self, miss);
  EMIT (MOV, SCRATCH32, x86_immediate (selector));
  petri_assembler_call (self->assembler, petri_x86_stubs.probe_interface);
  petri_emit_cold_end (self, found);
}

/* The method is in RAX. */
static void
dispatch_computed (PetriEmitter *self)
{
  EMIT (MOV, SCRATCH64, x86_memory (RAX, offsetof (PetriMethod, entry), 8));
  EMIT (TEST, SCRATCH64, SCRATCH64);
  EMIT (CMOVZ, SCRATCH64, petri_emit_literal (self, (gint64) petri_stubs.resolve, 8));
  EMIT (CALL, SCRATCH64);
}

static void
emit_java_call (PetriEmitter *self)
{
  const PetriNode *node = self->instruction->node;
  gboolean is_computed = node->call.dispatch == PETRI_DISPATCH_COMPUTED;
  PetriArgumentCursor cursor = { 0 };
  Arguments arguments = { 0 };

  for (guint i = 0; i < node->input_count; i++)
    pass (self, &arguments, i,
          is_computed && i + 1 == node->input_count
              ? (PetriArgumentPlace){ RAX }
              : petri_arguments_next (&cursor, node->inputs[i]->type));
  petri_emit_transfers (self->assembler, arguments.items, arguments.count);

  if (node->call.dispatch == PETRI_DISPATCH_DIRECT)
    petri_assembler_patchable_call (self->assembler, petri_stubs.resolve);
  else if (node->call.dispatch == PETRI_DISPATCH_VIRTUAL)
    dispatch_virtual (self, node->call.method);
  else if (node->call.dispatch == PETRI_DISPATCH_INTERFACE)
    dispatch_interface (self, node->call.method);
  else
    dispatch_computed (self);
  add_call_site (self, (PetriSiteKind) node->call.dispatch)->subject = node->call.method;
}

static void
emit_c_call (PetriEmitter *self)
{
  const PetriNode *node = self->instruction->node;
  gboolean is_runtime = node->op == PETRI_IR_CALL_RUNTIME;
  guint general = is_runtime ? 1 : 0;
  guint vector = 0;
  Arguments arguments = { 0 };

  for (guint i = 0; i < node->input_count; i++)
    pass (self, &arguments, i,
          (PetriArgumentPlace){ petri_type_is_floating (node->inputs[i]->type)
                                    ? XMM0 + vector++
                                    : petri_c_arguments[general++] });
  petri_emit_transfers (self->assembler, arguments.items, arguments.count);

  EMIT (MOV, x86_r64 (RAX), x86_immediate ((gint64) node->function->address));
  if (is_runtime)
    {
      petri_assembler_call (self->assembler, petri_x86_stubs.call_runtime);
      add_call_site (self, PETRI_SITE_RUNTIME);
    }
  else
    EMIT (CALL, x86_r64 (RAX));

  if (node->type != PETRI_TYPE_VOID)
    petri_emit_extension (self->assembler, petri_emitter_get_result (self),
                          petri_emitter_get_result (self), node->function->result);
}

const PetriEmitFunc petri_call_emitters[PETRI_IR_OP_COUNT] = {
  [PETRI_IR_CALL] = emit_java_call,
  [PETRI_IR_CALL_RUNTIME] = emit_c_call,
  [PETRI_IR_CALL_LEAF] = emit_c_call,
  [PETRI_IR_CALL_PURE] = emit_c_call,
};

/* Unchecked accesses to memory, and fences. */
#include "intrinsics/table.h"

#include <petri/loader.h>

#define LARGEST_SCALE 3

static PetriNode *
load (PetriParser *parser, PetriNode *const *inputs, PetriMemoryAccess access)
{
  gboolean is_boolean = access.type == PETRI_TYPE_BOOLEAN;

  if (is_boolean)
    access.type = PETRI_TYPE_BYTE;

  PetriNode *value = petri_parser_load (parser, inputs[0], inputs[1], access);
  if (!is_boolean)
    return value;
  return petri_intrinsic_get_truth (
      parser, (PetriRelation){ PETRI_IF_NOT_EQUAL, value, petri_constant_int (parser->graph, 0) });
}

static gboolean
has_read_barrier (PetriAccessKind kind)
{
  return petri_barriers_find (&petri_heap.barriers, petri_access_rules[kind].on_read) != NULL;
}

/* Leaves to the native method what may be the referent of a Reference, whose barrier differs. */
static void
exclude_referent (PetriParser *parser, PetriInvocation call)
{
  PetriNode *object = call.arguments[1];
  PetriClass *reference = petri_loader_find_loaded (petri_boot_loader, "java/lang/ref/Reference");
  PetriNode *offset = petri_constant_long (parser->graph, petri_reference_layout.referent_offset);

  if (!(has_read_barrier (PETRI_ACCESS_WEAK_READ) || has_read_barrier (PETRI_ACCESS_LOAD))
      || petri_stamp_is_subtype (object->stamp, reference) == PETRI_NO)
    return;

  PetriPath other_offset = petri_parser_branch (
      parser, (PetriRelation){ PETRI_IF_EQUAL, call.arguments[2], offset }, 0.1F);
  PetriPath no_object =
      petri_parser_branch (parser, petri_parser_test_non_null (parser, object), 0.99F);
  PetriPath other_class = petri_parser_branch (
      parser, petri_parser_test_subtype (parser, object, reference), PETRI_RARELY);

  petri_parser_emit_call (parser, call, PETRI_DISPATCH_DIRECT);
  parser->path = other_offset;
  petri_parser_rejoin (parser, no_object);
  petri_parser_rejoin (parser, other_class);
}

/* With no object, the offset is an address, where no field or element lies. An instruction can add
 * and scale its parts. */
static void
split_address (PetriGraph *graph, PetriNode **inputs, PetriMemoryAccess *access)
{
  PetriNode *address = inputs[1];
  gboolean is_sum = address->op == PETRI_IR_ADD;

  access->flags |= PETRI_PLACE_PRIVATE;
  inputs[0] = is_sum ? address->inputs[0] : address;
  inputs[1] = is_sum ? address->inputs[1] : petri_constant_int (graph, 0);
  if (inputs[1]->op == PETRI_IR_SHL && petri_node_is_constant (inputs[1]->inputs[1])
      && (guint64) inputs[1]->inputs[1]->bits <= LARGEST_SCALE)
    {
      access->scale = (guint8) inputs[1]->inputs[1]->bits;
      inputs[1] = inputs[1]->inputs[0];
    }
}

/* The variant is the op. */
static gboolean
build_access (PetriParser *parser, PetriInvocation call, const PetriRecipe *self)
{
  PetriIntrinsicBinding binding = petri_vm.library->intrinsics->bind (call.method);
  PetriMemoryAccess access = { 0, 0, binding.type, PETRI_PLACE_UNSAFE, .order = binding.order };
  PetriNode **inputs = petri_arena_copy (&parser->graph->arena, call.arguments + 1,
                                         (call.count - 1) * sizeof (PetriNode *));
  PetriType result = call.method->return_type;

  if (petri_node_is_constant (inputs[0]) && access.type != PETRI_TYPE_REFERENCE)
    split_address (parser->graph, inputs, &access);
  if (result == PETRI_TYPE_REFERENCE)
    exclude_referent (parser, call);
  if (self->variant == PETRI_IR_LOAD)
    return petri_intrinsic_finish (parser, call, load (parser, inputs, access));

  PetriNode *node =
      petri_parser_add (parser, self->variant, petri_type_widen (result), call.count - 1, inputs);
  node->access = access;
  node->stamp = petri_stamp_for_type (result);
  return petri_intrinsic_finish (parser, call, node);
}

static gboolean
build_fence (PetriParser *parser, PetriInvocation call, const PetriRecipe *self)
{
  petri_parser_add (parser, PETRI_IR_FENCE, PETRI_TYPE_VOID, 0, NULL)->index = self->variant;
  return petri_intrinsic_finish (parser, call, NULL);
}

const PetriRecipe petri_memory_recipes[PETRI_INTRINSIC_COUNT] = {
  [PETRI_INTRINSIC_ACQUIRE_FENCE] = { build_fence, PETRI_FENCE_ACQUIRE },
  [PETRI_INTRINSIC_RELEASE_FENCE] = { build_fence, PETRI_FENCE_RELEASE },
  [PETRI_INTRINSIC_FULL_FENCE] = { build_fence, PETRI_FENCE_FULL },
  [PETRI_INTRINSIC_LOAD] = { build_access, PETRI_IR_LOAD },
  [PETRI_INTRINSIC_STORE] = { build_access, PETRI_IR_STORE },
  [PETRI_INTRINSIC_COMPARE_AND_SET] = { build_access, PETRI_IR_COMPARE_AND_SET },
  [PETRI_INTRINSIC_COMPARE_AND_EXCHANGE] = { build_access, PETRI_IR_COMPARE_AND_EXCHANGE },
  [PETRI_INTRINSIC_FETCH_AND_ADD] = { build_access, PETRI_IR_FETCH_AND_ADD },
  [PETRI_INTRINSIC_EXCHANGE] = { build_access, PETRI_IR_EXCHANGE },
};

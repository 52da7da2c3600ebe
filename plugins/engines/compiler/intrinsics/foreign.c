/* Calls of foreign functions through a constant entry point, by the class library's plan. */
#include "intrinsics/table.h"

#define MAX_FLOATS 8

G_STATIC_ASSERT (PETRI_FOREIGN_WORDS <= PETRI_PASSING_SLOTS);

/* The inputs of the call. A runtime call leaves out the first, which it gets by itself. */
enum
{
  THREAD,
  DATA,
  WORDS,
  FIRST_POINTER,
  FIRST_FLOAT = FIRST_POINTER + PETRI_FOREIGN_POINTERS,
};

static PetriNode *
get_address (PetriParser *parser, PetriNode *object, PetriNode *offset)
{
  PetriNode *start = petri_parser_add (parser, PETRI_IR_ADDRESS, PETRI_TYPE_LONG, 1, &object);

  return petri_emit_binary (petri_parser_here (parser), PETRI_IR_ADD, start, offset);
}

/* Returns the number of @inputs. */
static guint
place_arguments (PetriParser *parser, PetriInvocation call, const PetriForeignCall *plan,
                 PetriNode **inputs)
{
  guint count = FIRST_FLOAT;

  for (guint i = 0; i < PETRI_FOREIGN_POINTERS; i++)
    inputs[FIRST_POINTER + i] = petri_constant_long (parser->graph, 0);
  for (guint i = 0; i + 1 < call.count; i++)
    {
      PetriNode *value = call.arguments[i];
      guint place = plan->places[i];

      if (value->type == PETRI_TYPE_REFERENCE)
        value = get_address (parser, value, call.arguments[i + 1]);
      if (place < PETRI_FOREIGN_WORDS)
        petri_intrinsic_fill_slot (parser, place, value);
      else if (place < PETRI_FOREIGN_NEXT_FLOAT)
        inputs[FIRST_POINTER + place - PETRI_FOREIGN_FIRST_POINTER] = value;
      else if (place == PETRI_FOREIGN_NEXT_FLOAT)
        inputs[count++] = value;
    }
  inputs[THREAD] = petri_intrinsic_get_thread (parser);
  inputs[DATA] = petri_constant_pointer (parser->graph, plan->data);
  inputs[WORDS] = petri_intrinsic_get_slots (parser);
  return count;
}

static gboolean
build_foreign_call (PetriParser *parser, PetriInvocation call, const PetriRecipe *self)
{
  PetriNode *entry_point = petri_node_strip (call.arguments[call.count - 1]);
  PetriNode *inputs[FIRST_FLOAT + MAX_FLOATS];
  PetriForeignCall plan;
  PetriNode *result;

  if (entry_point->op != PETRI_IR_OBJECT
      || !petri_vm.library->intrinsics->plan_foreign_call (*entry_point->root, &plan))
    return FALSE;

  guint count = place_arguments (parser, call, &plan, inputs);
  PetriRoutine *routine = petri_graph_allocate (parser->graph, PetriRoutine, 1);
  *routine = (PetriRoutine){ "foreign_call", plan.function,
                             petri_type_widen (call.method->return_type), PETRI_WRITES_FIELDS };
  if (plan.is_leaf)
    result = petri_parser_call_routine (parser, PETRI_IR_CALL_LEAF, routine, count, inputs);
  else
    {
      result =
          petri_parser_call_routine (parser, PETRI_IR_CALL_RUNTIME, routine, count - 1, inputs + 1);
      result->state = petri_parser_make_state (parser, parser->bci, parser->path.stack_count,
                                               PETRI_RESUME_AFTER);
    }
  petri_parser_add (parser, PETRI_IR_KEEP_ALIVE, PETRI_TYPE_VOID, 1, &entry_point);
  return petri_intrinsic_finish (parser, call, result);
}

const PetriRecipe petri_foreign_recipes[PETRI_INTRINSIC_COUNT] = {
  [PETRI_INTRINSIC_FOREIGN_CALL] = { build_foreign_call },
};

/* Calls of the leaf functions that the engines share: copying, comparing and coding arrays, and
 * the like. Their arguments and result pass through some of the thread's engine words. */
#include "intrinsics/table.h"

#define SLOTS_OFFSET offsetof (PetriThread, engine_words[PETRI_THREAD_WORD_PASSING])

static PetriMemoryAccess
get_slot (guint slot, PetriType type)
{
  return (PetriMemoryAccess){ (gint32) (SLOTS_OFFSET + slot * sizeof (PetriValue)), 0,
                              petri_type_widen (type), PETRI_PLACE_PRIVATE };
}

/* An int fills its slot, since a load that is wider than the last store has to wait for it. */
void
petri_intrinsic_fill_slot (PetriParser *parser, guint slot, PetriNode *value)
{
  if (value->type == PETRI_TYPE_INT)
    value = petri_emit_convert (petri_parser_here (parser), PETRI_TYPE_LONG, value);
  petri_parser_store (parser, petri_intrinsic_get_thread (parser), NULL,
                      get_slot (slot, value->type), value);
}

PetriNode *
petri_intrinsic_get_slots (PetriParser *parser)
{
  PetriNode *slots = petri_parser_add (parser, PETRI_IR_THREAD_ADDRESS, PETRI_TYPE_LONG, 0, NULL);

  slots->index = SLOTS_OFFSET;
  return slots;
}

/* One that may write any array writes only those that it is given. */
static PetriType
find_written_type (PetriInvocation call, PetriType declared)
{
  for (guint i = 0; declared == PETRI_TYPE_VOID && i < call.count; i++)
    {
      const PetriNode *argument = call.arguments[i];
      const PetriClass *klass =
          argument->type == PETRI_TYPE_REFERENCE ? argument->stamp.klass : NULL;

      if (klass != NULL && petri_class_is_array (klass)
          && petri_vm.library->intrinsics->bind (call.method).intrinsic
                 == PETRI_INTRINSIC_ARRAY_COPY)
        return klass->element_type;
    }
  return declared;
}

gboolean
petri_intrinsic_build_leaf (PetriParser *parser, PetriInvocation call, const PetriLeafMethod *leaf)
{
  PetriType type = call.method->return_type;

  /* Nothing is put in the second slot of a long or a double. */
  if (call.count > 0
      && call.method->argument_slots - petri_type_get_slots (call.arguments[call.count - 1]->type)
             >= PETRI_PASSING_SLOTS)
    return FALSE;

  for (guint i = 0, slot = 0; i < call.count; i++)
    {
      petri_intrinsic_fill_slot (parser, slot, call.arguments[i]);
      slot += petri_type_get_slots (call.arguments[i]->type);
    }

  PetriRoutine *routine = petri_graph_allocate (parser->graph, PetriRoutine, 1);
  *routine = (PetriRoutine){ leaf->name, leaf->function, PETRI_TYPE_INT,
                             find_written_type (call, leaf->writes) };

  PetriNode *thread = petri_intrinsic_get_thread (parser);
  PetriNode *slots = petri_intrinsic_get_slots (parser);
  PetriNode *is_done = petri_parser_call_routine (parser, PETRI_IR_CALL_LEAF, routine, 3,
                                                  (PetriNode *[]){ thread, slots, slots });
  /* Not a guard, whose state would have the interpreter repeat work that may have been done. */
  PetriPath done = petri_parser_branch (
      parser, (PetriRelation){ PETRI_IF_EQUAL, is_done, petri_constant_int (parser->graph, 0) },
      PETRI_RARELY);
  if (petri_parser_may_speculate (parser, PETRI_REASON_INTRINSIC))
    petri_parser_deoptimise (parser, PETRI_REASON_INTRINSIC);
  else
    petri_parser_emit_call (parser, call, PETRI_DISPATCH_DIRECT);
  parser->path = done;
  if (type == PETRI_TYPE_VOID)
    return petri_intrinsic_finish (parser, call, NULL);

  PetriNode *result = petri_parser_load (parser, thread, NULL, get_slot (0, type));
  result->stamp = petri_stamp_for_type (type);
  return petri_intrinsic_finish (parser, call, result);
}

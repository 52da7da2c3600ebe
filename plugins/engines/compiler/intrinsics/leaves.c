/* Calls of the leaf functions that the engines share: copying, comparing and coding arrays, and
 * the like. Their arguments and result pass through the last of the thread's engine words. */
#include "intrinsics/table.h"

#define MAX_SLOTS 8
#define SLOTS_OFFSET                                                                  \
  (offsetof (PetriThread, engine_words) + sizeof ((PetriThread *) NULL)->engine_words \
   - MAX_SLOTS * sizeof (PetriValue))

static PetriMemoryAccess
get_slot (guint slot, PetriType type)
{
  return (PetriMemoryAccess){ (gint32) (SLOTS_OFFSET + slot * sizeof (PetriValue)), 0,
                              petri_type_widen (type), PETRI_PLACE_PRIVATE };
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

  if (call.method->argument_slots > MAX_SLOTS)
    return FALSE;

  PetriNode *thread = petri_intrinsic_get_thread (parser);
  for (guint i = 0, slot = 0; i < call.count; i++)
    {
      petri_parser_store (parser, thread, NULL, get_slot (slot, call.arguments[i]->type),
                          call.arguments[i]);
      slot += petri_type_get_slots (call.arguments[i]->type);
    }

  PetriRoutine *routine = petri_graph_allocate (parser->graph, PetriRoutine, 1);
  *routine = (PetriRoutine){ leaf->name, leaf->function, PETRI_TYPE_INT,
                             find_written_type (call, leaf->writes) };

  PetriNode *slots = petri_parser_add (parser, PETRI_IR_THREAD_ADDRESS, PETRI_TYPE_LONG, 0, NULL);
  slots->index = SLOTS_OFFSET;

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

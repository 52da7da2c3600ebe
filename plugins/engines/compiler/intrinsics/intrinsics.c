/* Finding a method's intrinsic. */
#include "intrinsics/table.h"

static const PetriRecipe *
find_recipe (const PetriMethod *method)
{
  static const PetriRecipe *const subjects[] = { petri_number_recipes,    petri_object_recipes,
                                                 petri_array_recipes,     petri_memory_recipes,
                                                 petri_thread_recipes,    petri_foreign_recipes,
                                                 petri_comparison_recipes };
  PetriIntrinsic intrinsic = petri_vm.library->intrinsics->bind (method).intrinsic;

  for (guint i = 0; i < G_N_ELEMENTS (subjects); i++)
    if (subjects[i][intrinsic].build != NULL)
      return &subjects[i][intrinsic];
  return NULL;
}

gboolean
petri_intrinsic_exists (const PetriMethod *method)
{
  return find_recipe (method) != NULL;
}

gboolean
petri_intrinsic_apply (PetriParser *parser, PetriInvocation call)
{
  if (!petri_graph_may (parser->graph, PETRI_OPTIMISE_INTRINSICS))
    return FALSE;

  const PetriRecipe *recipe = find_recipe (call.method);
  const PetriLeafMethod *leaf = petri_vm.library->intrinsics->find_leaf (call.method);

  if (recipe != NULL || leaf != NULL)
    petri_graph_include (parser->graph, call.method);
  if (recipe != NULL && recipe->build (parser, call, recipe))
    return TRUE;
  return leaf != NULL && leaf->suits_compiler && petri_intrinsic_build_leaf (parser, call, leaf);
}

const PetriRoutine *
petri_intrinsic_get_routine (PetriParser *parser, PetriInvocation call, gconstpointer function)
{
  PetriRoutine *routine = petri_graph_allocate (parser->graph, PetriRoutine, 1);

  *routine =
      (PetriRoutine){ call.method->name, function, petri_type_widen (call.method->return_type) };
  return routine;
}

gboolean
petri_intrinsic_finish (PetriParser *parser, PetriInvocation call, PetriNode *result)
{
  petri_parser_deliver (parser, call.results, result);
  return TRUE;
}

void
petri_intrinsic_require (PetriParser *parser, PetriInvocation call, PetriRelation test)
{
  if (petri_parser_may_speculate (parser, PETRI_REASON_INTRINSIC))
    {
      petri_parser_guard (parser, test, PETRI_REASON_INTRINSIC);
      return;
    }

  PetriPath covered = petri_parser_branch (parser, petri_relation_negate (test), 0.01F);
  petri_parser_emit_call (parser, call, PETRI_DISPATCH_DIRECT);
  parser->path = covered;
}

PetriNode *
petri_intrinsic_get_truth (PetriParser *parser, PetriRelation test)
{
  return petri_emit_select (petri_parser_here (parser), test, petri_constant_int (parser->graph, 1),
                            petri_constant_int (parser->graph, 0));
}

PetriClass *
petri_intrinsic_get_constant_class (PetriParser *parser, const PetriNode *mirror)
{
  if (mirror->op != PETRI_IR_OBJECT || mirror->stamp.klass != petri_base_classes.class)
    return NULL;

  PetriClass *klass = petri_class_from_mirror (*mirror->root);
  petri_graph_mention (parser->graph, klass);
  return klass;
}

PetriNode *
petri_intrinsic_get_thread (PetriParser *parser)
{
  return petri_parser_add (parser, PETRI_IR_THREAD, PETRI_TYPE_LONG, 0, NULL);
}

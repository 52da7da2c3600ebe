/* Intrinsics for the references that a PetriThread holds. */
#include "intrinsics/table.h"

#define FIELD(name, flags) \
  ((PetriMemoryAccess){ G_STRUCT_OFFSET (PetriThread, name), 0, PETRI_TYPE_REFERENCE, flags })

static PetriNode *
load (PetriParser *parser, PetriInvocation call, PetriMemoryAccess access)
{
  PetriNode *value = petri_parser_load (parser, petri_intrinsic_get_thread (parser), NULL, access);

  value->stamp =
      petri_stamp_for_descriptor (call.method->owner, strchr (call.method->descriptor, ')') + 1);
  return value;
}

static void
store (PetriParser *parser, PetriMemoryAccess access, PetriNode *value)
{
  petri_parser_store (parser, petri_intrinsic_get_thread (parser), NULL, access, value);
}

/* The library's methods that mount virtual threads are never inlined. In any other, each call comes
 * back with the current thread as it was. */
static gboolean
build_current_thread (PetriParser *parser, PetriInvocation call, const PetriRecipe *self)
{
  guint marks = parser->graph->method->marks;
  gboolean may_change = (marks & PETRI_MARK_DONT_INLINE) && !(marks & PETRI_MARK_LAMBDA_FORM);

  return petri_intrinsic_finish (
      parser, call, load (parser, call, FIELD (object, may_change ? 0 : PETRI_PLACE_IMMUTABLE)));
}

static gboolean
build_current_carrier (PetriParser *parser, PetriInvocation call, const PetriRecipe *self)
{
  PetriNode *carrier = load (parser, call, FIELD (carrier, 0));
  PetriNode *object = load (parser, call, FIELD (object, 0));
  PetriRelation has_none = { PETRI_IF_EQUAL, carrier, petri_constant_null (parser->graph) };

  return petri_intrinsic_finish (
      parser, call, petri_emit_select (petri_parser_here (parser), has_none, object, carrier));
}

/* A switch follows, and would release a kept lock by the slow path. */
static gboolean
build_set_current_thread (PetriParser *parser, PetriInvocation call, const PetriRecipe *self)
{
  parser->graph->disabled |= 1U << PETRI_OPTIMISE_LAZY_UNLOCKING;
  store (parser, FIELD (carrier, 0), call.arguments[0]);
  store (parser, FIELD (object, 0), call.arguments[1]);
  return petri_intrinsic_finish (parser, call, NULL);
}

static gboolean
build_get_cache (PetriParser *parser, PetriInvocation call, const PetriRecipe *self)
{
  return petri_intrinsic_finish (parser, call, load (parser, call, FIELD (cache, 0)));
}

static gboolean
build_set_cache (PetriParser *parser, PetriInvocation call, const PetriRecipe *self)
{
  store (parser, FIELD (cache, 0), call.arguments[0]);
  return petri_intrinsic_finish (parser, call, NULL);
}

const PetriRecipe petri_thread_recipes[PETRI_INTRINSIC_COUNT] = {
  [PETRI_INTRINSIC_CURRENT_THREAD] = { build_current_thread },
  [PETRI_INTRINSIC_CURRENT_CARRIER] = { build_current_carrier },
  [PETRI_INTRINSIC_SET_CURRENT_THREAD] = { build_set_current_thread },
  [PETRI_INTRINSIC_GET_THREAD_CACHE] = { build_get_cache },
  [PETRI_INTRINSIC_SET_THREAD_CACHE] = { build_set_cache },
};

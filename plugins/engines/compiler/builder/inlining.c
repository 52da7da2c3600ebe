/* Which calls to inline. */
#include "builder/parser.h"
#include "ir/traps.h"

/* Sizes are bytes of bytecode. */
#define TRIVIAL_SIZE 10 /* no larger than the call */
#define SMALL_SIZE 35
#define WARM_SIZE 100
#define MAX_TOTAL_SIZE 200000

/* Calls for each run of the method being compiled. */
#define LOOP_FREQUENCY 4.0F
#define HOT_FREQUENCY 0.25F
#define WARM_FREQUENCY 0.08F
#define COLD_FREQUENCY 0.01F

#define MAX_DEPTH 20
#define MAX_FORCED_DEPTH 80
#define MAX_RECURSION 1

/* In nodes. A callee that came to many by itself gains little from its caller. */
#define MAX_COMPILED_SIZE 200
#define HOT_BUDGET 1500
#define SMALL_BUDGET (2 * HOT_BUDGET)
#define FORCED_BUDGET 30000
#define BYTES_PER_NODE 2

/* A call in a loop, or one that is passed a new object, is worth this many times the room. */
#define ALLOWANCE 3

static gboolean
is_forced (const PetriMethod *method)
{
  return (method->marks & (PETRI_MARK_FORCE_INLINE | PETRI_MARK_LAMBDA_FORM)) != 0;
}

/* The frames of method handles' plumbing do not count. */
static gboolean
is_too_deep (const PetriParser *self, const PetriMethod *method)
{
  guint depth = 0;
  guint recursion = 0;

  for (; self != NULL; self = self->caller)
    {
      depth += !is_forced (self->method);
      recursion += self->method == method;
    }
  return depth > MAX_DEPTH || recursion > MAX_RECURSION;
}

/* Inlining may then keep the object from being allocated at all. */
static gboolean
passes_new_object (PetriInvocation call)
{
  for (guint i = 0; i < call.count; i++)
    if (call.arguments[i]->op == PETRI_IR_NEW)
      return TRUE;
  return FALSE;
}

static guint
get_allowance (float frequency)
{
  return frequency >= LOOP_FREQUENCY ? ALLOWANCE : 1;
}

static guint
get_size_limit (const PetriParser *self, PetriInvocation call, float frequency)
{
  guint nodes = self->graph->node_count / get_allowance (frequency);

  if (frequency < COLD_FREQUENCY || nodes > SMALL_BUDGET
      || (frequency < HOT_FREQUENCY
          && petri_class_is_subtype (call.method->owner, petri_base_classes.throwable)))
    return TRIVIAL_SIZE;

  /* Without a profile, all of a method would be compiled, and blindly. */
  if (frequency < WARM_FREQUENCY || nodes > HOT_BUDGET
      || petri_method_peek_profile (call.method) == NULL)
    return SMALL_SIZE;
  return frequency < HOT_FREQUENCY && !passes_new_object (call) ? WARM_SIZE : G_MAXUINT;
}

gboolean
petri_parser_should_inline (const PetriParser *self, PetriInvocation call, float frequency)
{
  PetriMethod *method = call.method;
  const PetriCode *code = petri_method_get_code (method);

  if (code == NULL || (method->marks & (PETRI_MARK_DONT_INLINE | PETRI_MARK_WATCHED))
      || !petri_graph_may (self->graph, PETRI_OPTIMISE_INLINING) || self->depth >= MAX_FORCED_DEPTH
      || self->graph->node_count > FORCED_BUDGET || self->graph->bytecode_count > MAX_TOTAL_SIZE)
    return FALSE;
  if (is_forced (method))
    return TRUE;
  /* What it came to by itself leaves out the paths that it never takes. */
  guint compiled_size = code->length > TRIVIAL_SIZE ? petri_method_get_compiled_size (method) : 0;
  guint size =
      compiled_size != 0 ? MIN (code->length, compiled_size * BYTES_PER_NODE) : code->length;

  return size <= MIN (get_size_limit (self, call, frequency), self->builder->options.inline_size)
         && compiled_size
                <= MAX_COMPILED_SIZE
                       * MAX (get_allowance (frequency), passes_new_object (call) ? ALLOWANCE : 1)
         && !is_too_deep (self, method);
}

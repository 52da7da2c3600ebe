/* Calls: finding what each one reaches, by static types, the class hierarchy, the profile, or the
 * form of a constant method handle. */
#include "builder/parser.h"
#include "builder/routines.h"

#include <engine/runtime.h>
#include <petri/linking.h>
#include <petri/vm.h>
#include <string.h>

/* A class seen less often than this, beside others, is not worth a test. */
#define MIN_SHARE 0.25F

static void call_directly (PetriParser *self, PetriInvocation call);

void
petri_parser_emit_call (PetriParser *self, PetriInvocation call, PetriDispatch dispatch)
{
  PetriMethod *method = call.method;
  PetriNode *node = petri_parser_add (self, PETRI_IR_CALL, petri_type_widen (method->return_type),
                                      call.count, call.arguments);

  petri_graph_mention (self->graph, method->owner);
  node->call.method = method;
  node->call.dispatch = dispatch;
  node->state =
      petri_parser_make_state (self, self->bci, self->path.stack_count, PETRI_RESUME_AFTER);
  if (method->linker == PETRI_LINKER_NONE)
    node->stamp = petri_stamp_for_descriptor (method->owner, strrchr (method->descriptor, ')') + 1);
  if (node->state->catches && petri_parser_has_seen_throw (self))
    petri_parser_add_exception_edge (self);
  petri_parser_deliver (self, call.results, node);
}

static gboolean
is_concrete (const PetriMethod *method)
{
  return method != NULL && !(method->access & PETRI_ACC_ABSTRACT);
}

/* What an instance of @klass runs; NULL if the call would throw. */
static PetriMethod *
select_method (const PetriClass *klass, PetriMethod *method)
{
  if (klass->state < PETRI_CLASS_LINKED || !petri_class_is_subtype (klass, method->owner))
    return NULL;

  PetriMethod *selected = petri_class_select_method (klass, method);
  return is_concrete (selected) ? selected : NULL;
}

/* The one method that a receiver with this stamp can reach, or NULL. */
static PetriMethod *
find_sole_target (PetriParser *self, PetriStamp receiver, PetriMethod *method)
{
  PetriMethod *target = NULL;

  if (receiver.klass != NULL && !petri_class_is_interface (receiver.klass))
    target = select_method (receiver.klass, method);
  if (receiver.is_exact)
    return target;
  if (target == NULL)
    target = method;
  if (!is_concrete (target) || petri_class_is_interface (target->owner))
    return NULL;
  if (target->access & (PETRI_ACC_FINAL | PETRI_ACC_PRIVATE))
    return target;

  PetriAssumption assumption = { .kind = PETRI_ASSUME_NOT_OVERRIDDEN, .method = target };
  if (!petri_assumption_holds (self->graph->thread, &assumption))
    return NULL;
  petri_graph_mention (self->graph, target->owner);
  petri_graph_assume (self->graph, assumption);
  return target;
}

static PetriInvocation
specialise (PetriParser *self, PetriInvocation call, PetriMethod *target, PetriStamp receiver)
{
  call.method = target;
  call.arguments =
      petri_arena_copy (&self->graph->arena, call.arguments, call.count * sizeof (PetriNode *));
  call.arguments[0] = petri_parser_narrow (self, call.arguments[0], receiver);
  return call;
}

/* Drops the classes that cannot be the receiver's here: a profile serves every caller. */
static PetriSeenClasses
keep_possible_classes (PetriSeenClasses seen, PetriInvocation call)
{
  const PetriClass *declared = call.arguments[0]->stamp.klass;
  guint count = 0;

  for (guint i = 0; i < seen.count; i++)
    if (select_method (seen.classes[i], call.method) != NULL
        && (declared == NULL || petri_class_is_subtype (seen.classes[i], declared)))
      {
        seen.classes[count] = seen.classes[i];
        seen.shares[count++] = seen.shares[i];
      }
  seen.count = count;
  return seen;
}

/* Calls directly for the common classes. Any path that is left needs a real dispatch. */
static void
call_by_profile (PetriParser *self, PetriInvocation call, PetriSeenClasses seen)
{
  gboolean is_complete =
      !seen.has_others && petri_parser_may_speculate (self, PETRI_REASON_TYPE_PROFILE);
  float remaining = 1;

  for (guint i = 0; i < seen.count && !self->path.is_dead; i++)
    {
      PetriInvocation direct = call;
      PetriPath other = { .is_dead = TRUE };

      direct.method = select_method (seen.classes[i], call.method);
      if (!is_complete
          && (seen.shares[i] < MIN_SHARE
              || !(self->builder->options.is_intrinsic (direct.method)
                   || petri_parser_should_inline (self, direct,
                                                  self->path.frequency * seen.shares[i]))))
        continue;

      PetriRelation test = petri_parser_test_exact (self, call.arguments[0], seen.classes[i]);
      if (is_complete && i == seen.count - 1)
        petri_parser_guard (self, test, PETRI_REASON_TYPE_PROFILE);
      else
        other = petri_parser_branch_at_start (self, test,
                                              CLAMP (seen.shares[i] / remaining, 0.01F, 0.99F));
      remaining = MAX (remaining - seen.shares[i], PETRI_RARELY);
      call_directly (
          self, specialise (self, call, direct.method, petri_stamp_for_instance (seen.classes[i])));
      self->path = other;
    }
}

static void
check_implements (PetriParser *self, PetriNode *receiver, PetriClass *interface)
{
  const PetriRoutine *thrower = *petri_parser_get_instruction (self) == PETRI_OP_INVOKESPECIAL
                                    ? &petri_routine_throw_wrong_special
                                    : &petri_routine_throw_not_implemented;

  petri_graph_mention (self->graph, interface);
  petri_parser_check (self, petri_parser_test_subtype (self, receiver, interface),
                      PETRI_REASON_CAST, thrower, 2,
                      (PetriNode *[]){ receiver, petri_constant_pointer (self->graph, interface) });
}

/* @interface, unless it is NULL, is one that the receiver must implement. */
static void
call_selecting (PetriParser *self, PetriInvocation call, PetriSeenClasses seen,
                PetriClass *interface)
{
  PetriNode *receiver = call.arguments[0];
  PetriMethod *target = find_sole_target (self, receiver->stamp, call.method);

  for (guint i = 0; interface != NULL && i < seen.count; i++)
    if (!petri_class_is_subtype (seen.classes[i], interface))
      seen.count = 0;
  if (target == NULL && seen.has_never_run
      && petri_parser_may_speculate (self, PETRI_REASON_UNREACHED))
    petri_parser_deoptimise (self, PETRI_REASON_UNREACHED);
  else if (target == NULL)
    call_by_profile (self, call, keep_possible_classes (seen, call));
  if (self->path.is_dead)
    return;

  /* A dispatch through the interface makes this check by itself. */
  if (interface != NULL && (target != NULL || interface != call.method->owner))
    check_implements (self, receiver, interface);
  if (target != NULL)
    call_directly (self, specialise (self, call, target, petri_stamp_for_class (target->owner)));
  else
    petri_parser_emit_call (self, call,
                            petri_class_is_interface (call.method->owner) ? PETRI_DISPATCH_INTERFACE
                                                                          : PETRI_DISPATCH_VIRTUAL);
}

static PetriNode *
load_reference (PetriParser *self, PetriNode *object, guint32 offset)
{
  if (object->op == PETRI_IR_OBJECT)
    return petri_constant_object (self->graph,
                                  petri_heap_load (self->graph->thread, *object->root, offset));
  return petri_parser_load (
      self, object, NULL,
      (PetriMemoryAccess){ (gint32) offset, 0, PETRI_TYPE_REFERENCE, PETRI_PLACE_UNSAFE });
}

/* The arguments are followed by the MemberName, which this replaces by its target. */
static void
call_unknown_member (PetriParser *self, PetriInvocation call, guint32 target_offset)
{
  PetriNode **last = &call.arguments[call.count - 1];

  if (call.method->linker == PETRI_LINKER_VIRTUAL || call.method->linker == PETRI_LINKER_INTERFACE)
    {
      petri_parser_emit_call (self, call, PETRI_DISPATCH_DIRECT);
      return;
    }
  *last = petri_parser_load_fixed (self, *last, target_offset, PETRI_TYPE_LONG);
  petri_parser_emit_call (self, call, PETRI_DISPATCH_COMPUTED);
}

/* The class library casts before it links, but a path on which the cast fails may be compiled. */
static gboolean
fits_linker (const PetriMethod *target, PetriInvocation call)
{
  guint count = target->access & PETRI_ACC_STATIC ? 0 : 1;

  if (count == 1 && call.arguments[0]->type != PETRI_TYPE_REFERENCE)
    return FALSE;
  for (const PetriType *type = target->parameter_types; *type != 0; type++, count++)
    if (count == call.count || call.arguments[count]->type != petri_type_widen (*type))
      return FALSE;
  return count == call.count - 1
         && (call.method->return_type == PETRI_TYPE_VOID
             || petri_type_widen (call.method->return_type)
                    == petri_type_widen (target->return_type));
}

static void
call_linker (PetriParser *self, PetriInvocation call)
{
  const PetriMethodHandleLayout *layout = petri_vm.library->linking->layout;
  PetriLinker linker = call.method->linker;
  gboolean is_static = linker == PETRI_LINKER_INVOKE_BASIC || linker == PETRI_LINKER_STATIC;
  PetriNode **arguments = petri_graph_allocate (self->graph, PetriNode *, call.count + 1);

  call.arguments = memcpy (arguments, call.arguments, call.count * sizeof (PetriNode *));
  if (!is_static)
    arguments[0] = petri_parser_check_null (self, arguments[0]);
  if (linker == PETRI_LINKER_INVOKE_BASIC)
    arguments[call.count++] = load_reference (
        self, load_reference (self, petri_node_strip (arguments[0]), layout->form_offset),
        layout->vmentry_offset);

  PetriNode *member = petri_node_strip (arguments[call.count - 1]);
  PetriMethod *target =
      member->op != PETRI_IR_OBJECT
          ? NULL
          : *(PetriMethod **) petri_ref_get_field (*member->root, layout->target_offset);
  if (target == NULL || !fits_linker (target, call)
      || (linker == PETRI_LINKER_SPECIAL && !is_concrete (target)))
    {
      call_unknown_member (self, call, layout->target_offset);
      return;
    }

  call.method = target;
  call.count--;
  if (is_static)
    petri_parser_initialise (self, target->owner);
  if (is_static || linker == PETRI_LINKER_SPECIAL || target->table_index == PETRI_NO_TABLE_INDEX)
    call_directly (self, call);
  else
    call_selecting (self, call, (PetriSeenClasses){ .has_others = TRUE }, NULL);
}

static PetriRelation
test_has_finalizer (PetriParser *self, PetriNode *object)
{
  PetriNode *flags =
      object->stamp.is_exact
          ? petri_constant_int (self->graph, object->stamp.klass->flags)
          : petri_parser_load_fixed (
              self, petri_parser_load_class (self, petri_parser_get_class_id (self, object)),
              offsetof (PetriClass, flags), PETRI_TYPE_CHAR);

  return (PetriRelation){ PETRI_IF_NOT_EQUAL,
                          petri_emit_immediate (petri_parser_here (self), PETRI_IR_AND, flags,
                                                PETRI_CLASS_HAS_FINALIZER),
                          petri_constant_int (self->graph, 0) };
}

static void
call_object_constructor (PetriParser *self, PetriInvocation call)
{
  PetriPath plain =
      petri_parser_branch (self, test_has_finalizer (self, call.arguments[0]), PETRI_RARELY);

  petri_graph_include (self->graph, call.method);
  if (!self->path.is_dead)
    petri_parser_emit_call (self, call, PETRI_DISPATCH_DIRECT);
  self->path = plain;
  petri_parser_deliver (self, call.results, NULL);
}

static void
call_directly (PetriParser *self, PetriInvocation call)
{
  if (self->path.is_dead)
    return;
  if (call.method->linker != PETRI_LINKER_NONE)
    call_linker (self, call);
  else if (petri_method_is_debugged (call.method))
    petri_parser_emit_call (self, call, PETRI_DISPATCH_DIRECT);
  else if (petri_method_is_object_constructor (call.method))
    call_object_constructor (self, call);
  else if (!self->builder->options.build_intrinsic (self, call)
           && !(petri_parser_should_inline (self, call, self->path.frequency)
                && petri_parser_inline (self, call)))
    petri_parser_emit_call (self, call, PETRI_DISPATCH_DIRECT);
}

static PetriInvocation
pop_arguments (PetriParser *self, const PetriCall *site)
{
  PetriInvocation call = { .method = site->method };

  call.count = (guint) strlen ((const char *) site->method->parameter_types)
               + !(site->method->access & PETRI_ACC_STATIC);
  call.arguments = petri_graph_allocate (self->graph, PetriNode *, call.count);

  guint left = call.count;
  if (site->appendix != NULL)
    call.arguments[--left] = petri_constant_in_root (self->graph, site->appendix);
  while (left > 0)
    call.arguments[--left] = petri_parser_pop (self);
  return call;
}

void
petri_parse_invoke (PetriParser *self)
{
  const PetriCall *site = petri_peek_call (self->method, self->bci);
  PetriJoin results = { 0 };

  if (site == NULL || (site->kind == PETRI_CALL_DIRECT && !is_concrete (site->method)))
    {
      petri_parser_deoptimise (self, PETRI_REASON_UNRESOLVED);
      return;
    }

  PetriInvocation call = pop_arguments (self, site);
  gboolean names_interface = *petri_parser_get_instruction (self) == PETRI_OP_INVOKEINTERFACE;
  call.results = &results;
  if (*petri_parser_get_instruction (self) == PETRI_OP_INVOKESPECIAL
      && strcmp (site->method->name, "<init>") == 0)
    call.arguments[0] = petri_parser_allocate_late (self, call.arguments[0]);
  if (site->kind == PETRI_CALL_STATIC)
    petri_parser_initialise (self, site->method->owner);
  else
    call.arguments[0] = petri_parser_check_null (self, call.arguments[0]);

  if (site->kind == PETRI_CALL_DIRECT
      && petri_call_checks_receiver (site, *petri_parser_get_instruction (self), self->method))
    check_implements (self, call.arguments[0], site->named_class);
  if (site->kind == PETRI_CALL_STATIC || site->kind == PETRI_CALL_DIRECT)
    call_directly (self, call);
  else if (!self->path.is_dead)
    {
      if (!names_interface && !petri_class_is_interface (site->named_class))
        call.arguments[0] = petri_parser_narrow (self, call.arguments[0],
                                                 petri_stamp_for_class (site->named_class));
      call_selecting (self, call, petri_parser_get_seen_classes (self),
                      names_interface ? site->named_class : NULL);
    }
  petri_parser_go_on (self, &results);
}

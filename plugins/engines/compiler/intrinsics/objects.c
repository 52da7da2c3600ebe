/* Intrinsics of Object, Class, Thread and method handles. */
#include "intrinsics/table.h"

#include <petri/compound-objects.h>

static const PetriSeenClasses nothing_seen = { .has_others = TRUE, .has_null = TRUE };

static PetriNode *
stamp_as_instance (PetriNode *value, PetriClass *klass)
{
  if (value->op == PETRI_IR_LOAD)
    value->stamp = petri_stamp_for_instance (klass);
  return value;
}

static PetriNode *
load_mirror (PetriParser *parser, PetriNode *id)
{
  PetriNode *table = petri_constant_pointer (parser->graph, petri_class_objects);
  PetriMemoryAccess access = { 0, 2, PETRI_TYPE_REFERENCE, PETRI_PLACE_IMMUTABLE };

  return stamp_as_instance (petri_parser_load (parser, table, id, access),
                            petri_base_classes.class);
}

static gboolean
build_get_class (PetriParser *parser, PetriInvocation call, const PetriRecipe *self)
{
  return petri_intrinsic_finish (
      parser, call, load_mirror (parser, petri_parser_get_class_id (parser, call.arguments[0])));
}

static gboolean
build_identity_hash (PetriParser *parser, PetriInvocation call, const PetriRecipe *self)
{
  PetriNode *object = call.arguments[0];
  PetriNode *zero = petri_constant_int (parser->graph, 0);
  PetriPath non_null = petri_parser_branch (
      parser, petri_relation_negate (petri_parser_test_non_null (parser, object)), 0.01F);

  petri_intrinsic_finish (parser, call, zero);
  parser->path = non_null;

  PetriCursor here = petri_parser_here (parser);
  PetriNode *header = petri_parser_load (
      parser, object, NULL, (PetriMemoryAccess){ 0, 0, PETRI_TYPE_LONG, PETRI_PLACE_UNSAFE });
  PetriNode *shifted = petri_emit_immediate (here, PETRI_IR_USHR, header, PETRI_HEADER_HASH_SHIFT);
  PetriNode *hash = petri_emit_immediate (
      here, PETRI_IR_AND, petri_emit_convert (here, PETRI_TYPE_INT, shifted), G_MAXINT32);
  PetriPath unhashed =
      petri_parser_branch (parser, (PetriRelation){ PETRI_IF_NOT_EQUAL, hash, zero }, 0.95F);

  petri_intrinsic_finish (parser, call, hash);
  parser->path = unhashed;
  return petri_intrinsic_finish (
      parser, call,
      petri_parser_call_routine (
          parser, PETRI_IR_CALL_LEAF,
          petri_intrinsic_get_routine (parser, call, petri_heap_get_identity_hash), 2,
          (PetriNode *[]){ petri_intrinsic_get_thread (parser), object }));
}

static gboolean
build_clone (PetriParser *parser, PetriInvocation call, const PetriRecipe *self)
{
  PetriNode *original = call.arguments[0];

  if (original->stamp.klass != NULL && petri_class_is_array (original->stamp.klass)
      && petri_intrinsic_clone_array (parser, call))
    return TRUE;
  if (original->stamp.klass == NULL || original->stamp.klass->super == NULL
      || petri_class_is_interface (original->stamp.klass)
      || petri_shapes.shapes[original->stamp.klass->id].flags & PETRI_SHAPE_STRENGTH_MASK)
    return FALSE;

  petri_intrinsic_require (
      parser, call, petri_parser_test_subtype (parser, original, petri_base_classes.cloneable));
  petri_intrinsic_clone (parser, call);
  return TRUE;
}

static PetriNode *
load_class_of_mirror (PetriParser *parser, PetriNode *mirror)
{
  const PetriClass *klass = petri_intrinsic_get_constant_class (parser, mirror);

  if (klass != NULL)
    return petri_constant_pointer (parser->graph, klass);
  return petri_parser_load_fixed (parser, mirror, petri_base_classes.mirror_class_offset,
                                  PETRI_TYPE_LONG);
}

static PetriNode *
get_id_of_mirror (PetriParser *parser, PetriNode *mirror)
{
  return petri_parser_load_fixed (parser, load_class_of_mirror (parser, mirror),
                                  G_STRUCT_OFFSET (PetriClass, id), PETRI_TYPE_INT);
}

static gboolean
deliver_subtype_test (PetriParser *parser, PetriInvocation call, PetriNode *id)
{
  PetriRelation test = { PETRI_IF_SUBTYPE, id, get_id_of_mirror (parser, call.arguments[0]) };
  PetriPath other = petri_parser_branch (parser, test, 0.5F);

  petri_intrinsic_finish (parser, call, petri_constant_int (parser->graph, 1));
  parser->path = other;
  return petri_intrinsic_finish (parser, call, petri_constant_int (parser->graph, 0));
}

static gboolean
build_is_instance (PetriParser *parser, PetriInvocation call, const PetriRecipe *self)
{
  PetriClass *klass = petri_intrinsic_get_constant_class (parser, call.arguments[0]);
  PetriNode *object = call.arguments[1];

  if (klass != NULL)
    {
      petri_parser_test_instance (parser, object, klass, nothing_seen, call.results);
      return TRUE;
    }

  PetriPath non_null = petri_parser_branch (
      parser, petri_relation_negate (petri_parser_test_non_null (parser, object)), 0.1F);
  petri_intrinsic_finish (parser, call, petri_constant_int (parser->graph, 0));
  parser->path = non_null;
  return deliver_subtype_test (parser, call, petri_parser_get_class_id (parser, object));
}

static gboolean
build_is_assignable (PetriParser *parser, PetriInvocation call, const PetriRecipe *self)
{
  petri_intrinsic_require (parser, call, petri_parser_test_non_null (parser, call.arguments[1]));
  return deliver_subtype_test (parser, call, get_id_of_mirror (parser, call.arguments[1]));
}

static gboolean
build_cast (PetriParser *parser, PetriInvocation call, const PetriRecipe *self)
{
  PetriClass *klass = petri_intrinsic_get_constant_class (parser, call.arguments[0]);
  PetriNode *object = call.arguments[1];

  if (klass == NULL || !petri_parser_may_speculate (parser, PETRI_REASON_INTRINSIC))
    return FALSE;
  if (petri_stamp_is_subtype (object->stamp, klass) != PETRI_YES)
    {
      PetriPath null_path =
          petri_parser_branch (parser, petri_parser_test_non_null (parser, object), 0.9F);
      petri_intrinsic_require (parser, call, petri_parser_test_subtype (parser, object, klass));
      petri_parser_rejoin (parser, null_path);
    }
  return petri_intrinsic_finish (
      parser, call, petri_parser_narrow (parser, object, petri_stamp_for_class (klass)));
}

/* A question about a class: whether the bits of a member, under a mask, differ from a value. */
typedef struct
{
  gsize offset;
  PetriType type;
  gint32 mask;
  gint32 value;
} Question;

static const Question is_array = { offsetof (PetriClass, element_type), PETRI_TYPE_BYTE, -1, 0 };
static const Question is_primitive = { offsetof (PetriClass, primitive_type), PETRI_TYPE_BYTE, -1,
                                       PETRI_TYPE_REFERENCE };
static const Question is_interface = { offsetof (PetriClass, access), PETRI_TYPE_CHAR,
                                       PETRI_ACC_INTERFACE, 0 };
static const Question is_hidden = { offsetof (PetriClass, flags), PETRI_TYPE_CHAR,
                                    PETRI_CLASS_HIDDEN, 0 };

static PetriRelation
ask (PetriParser *parser, PetriNode *klass, const Question *question)
{
  PetriNode *member = petri_parser_load_fixed (parser, klass, question->offset, question->type);

  return (PetriRelation){ PETRI_IF_NOT_EQUAL,
                          petri_emit_immediate (petri_parser_here (parser), PETRI_IR_AND, member,
                                                question->mask),
                          petri_constant_int (parser->graph, question->value) };
}

static gboolean
build_question (PetriParser *parser, PetriInvocation call, const PetriRecipe *self)
{
  PetriRelation test =
      ask (parser, load_class_of_mirror (parser, call.arguments[0]), self->function);

  return petri_intrinsic_finish (parser, call, petri_intrinsic_get_truth (parser, test));
}

/* The native method works them out, the first time. */
static gboolean
build_get_modifiers (PetriParser *parser, PetriInvocation call, const PetriRecipe *self)
{
  PetriMemoryAccess access = { offsetof (PetriClass, modifiers), 0, PETRI_TYPE_CHAR,
                               PETRI_PLACE_UNSAFE };
  PetriNode *modifiers =
      petri_parser_load (parser, load_class_of_mirror (parser, call.arguments[0]), NULL, access);
  PetriPath known = petri_parser_branch (
      parser, (PetriRelation){ PETRI_IF_EQUAL, modifiers, petri_constant_int (parser->graph, 0) },
      PETRI_RARELY);

  petri_parser_emit_call (parser, call, PETRI_DISPATCH_DIRECT);
  parser->path = known;
  return petri_intrinsic_finish (parser, call,
                                 petri_emit_immediate (petri_parser_here (parser), PETRI_IR_AND,
                                                       modifiers, PETRI_MODIFIERS_KNOWN - 1));
}

/* To Class.getSuperclass (), an interface has none. */
static gboolean
build_get_superclass (PetriParser *parser, PetriInvocation call, const PetriRecipe *self)
{
  PetriCursor here = petri_parser_here (parser);
  PetriNode *none = petri_constant_long (parser->graph, 0);
  PetriNode *klass = load_class_of_mirror (parser, call.arguments[0]);
  PetriNode *super = petri_emit_select (
      here, ask (parser, klass, &is_interface), none,
      petri_parser_load_fixed (parser, klass, offsetof (PetriClass, super), PETRI_TYPE_LONG));
  PetriPath has_super =
      petri_parser_branch (parser, (PetriRelation){ PETRI_IF_EQUAL, super, none }, 0.2F);

  petri_intrinsic_finish (parser, call, petri_constant_null (parser->graph));
  parser->path = has_super;
  return petri_intrinsic_finish (
      parser, call,
      load_mirror (parser, petri_parser_load_fixed (parser, super, offsetof (PetriClass, id),
                                                    PETRI_TYPE_INT)));
}

static gboolean
build_allocate_instance (PetriParser *parser, PetriInvocation call, const PetriRecipe *self)
{
  PetriClass *klass = petri_intrinsic_get_constant_class (parser, call.arguments[1]);

  if (klass == NULL || klass->instance_size == 0 || !petri_class_is_initialised (klass)
      || (klass->access & (PETRI_ACC_ABSTRACT | PETRI_ACC_INTERFACE))
      || klass == petri_base_classes.class)
    return FALSE;
  return petri_intrinsic_finish (parser, call, petri_parser_new_instance (parser, klass));
}

static gboolean
build_refers_to (PetriParser *parser, PetriInvocation call, const PetriRecipe *self)
{
  PetriMemoryAccess access = { (gint32) petri_reference_layout.referent_offset, 0,
                               PETRI_TYPE_REFERENCE, PETRI_PLACE_UNSAFE,
                               .kind = PETRI_ACCESS_WEAK_COMPARE };
  PetriRelation test = { PETRI_IF_EQUAL,
                         petri_parser_load (parser, call.arguments[0], NULL, access),
                         call.arguments[1] };

  return petri_intrinsic_finish (parser, call, petri_intrinsic_get_truth (parser, test));
}

/* Known when the method that asks was inlined, unless its caller only passes the call on. */
static gboolean
build_get_caller (PetriParser *parser, PetriInvocation call, const PetriRecipe *self)
{
  const PetriMethod *caller = parser->caller != NULL ? parser->caller->method : NULL;

  if (caller == NULL || petri_vm.library->intrinsics->is_forwarder (caller))
    return FALSE;
  return petri_intrinsic_finish (parser, call,
                                 petri_constant_mirror (parser->graph, caller->owner));
}

static gboolean
build_spin_wait (PetriParser *parser, PetriInvocation call, const PetriRecipe *self)
{
  petri_parser_add (parser, PETRI_IR_SPIN_WAIT, PETRI_TYPE_VOID, 0, NULL);
  return petri_intrinsic_finish (parser, call, NULL);
}

static gboolean
build_keep_alive (PetriParser *parser, PetriInvocation call, const PetriRecipe *self)
{
  petri_parser_add (parser, PETRI_IR_KEEP_ALIVE, PETRI_TYPE_VOID, 1, call.arguments);
  return petri_intrinsic_finish (parser, call, NULL);
}

static gboolean
build_is_constant (PetriParser *parser, PetriInvocation call, const PetriRecipe *self)
{
  return petri_intrinsic_finish (
      parser, call, petri_constant_int (parser->graph, call.arguments[0]->op == PETRI_IR_OBJECT));
}

static gboolean
build_first_argument (PetriParser *parser, PetriInvocation call, const PetriRecipe *self)
{
  return petri_intrinsic_finish (parser, call, call.arguments[0]);
}

static gboolean
build_nothing (PetriParser *parser, PetriInvocation call, const PetriRecipe *self)
{
  return petri_intrinsic_finish (parser, call, NULL);
}

const PetriRecipe petri_object_recipes[PETRI_INTRINSIC_COUNT] = {
  [PETRI_INTRINSIC_GET_CLASS] = { build_get_class },
  [PETRI_INTRINSIC_IDENTITY_HASH] = { build_identity_hash },
  [PETRI_INTRINSIC_CLONE] = { build_clone },
  [PETRI_INTRINSIC_IS_INSTANCE] = { build_is_instance },
  [PETRI_INTRINSIC_IS_ASSIGNABLE_FROM] = { build_is_assignable },
  [PETRI_INTRINSIC_CAST] = { build_cast },
  [PETRI_INTRINSIC_GET_SUPERCLASS] = { build_get_superclass },
  [PETRI_INTRINSIC_GET_MODIFIERS] = { build_get_modifiers },
  [PETRI_INTRINSIC_IS_ARRAY] = { build_question, 0, &is_array },
  [PETRI_INTRINSIC_IS_PRIMITIVE] = { build_question, 0, &is_primitive },
  [PETRI_INTRINSIC_IS_INTERFACE] = { build_question, 0, &is_interface },
  [PETRI_INTRINSIC_IS_HIDDEN] = { build_question, 0, &is_hidden },
  [PETRI_INTRINSIC_SPIN_WAIT] = { build_spin_wait },
  [PETRI_INTRINSIC_KEEP_ALIVE] = { build_keep_alive },
  [PETRI_INTRINSIC_REFERS_TO] = { build_refers_to },
  [PETRI_INTRINSIC_CALLER_CLASS] = { build_get_caller },
  [PETRI_INTRINSIC_ALLOCATE_INSTANCE] = { build_allocate_instance },
  [PETRI_INTRINSIC_IS_CONSTANT] = { build_is_constant },
  [PETRI_INTRINSIC_FIRST_ARGUMENT] = { build_first_argument },
  [PETRI_INTRINSIC_NOTHING] = { build_nothing },
};

/* Constants, fields, array elements and allocation. */
#include "builder/parser.h"
#include "builder/routines.h"

#include <engine/runtime.h>
#include <petri/intrinsics.h>
#include <petri/linking.h>
#include <petri/vm.h>

/* Rows times dimensions, up to which an array of arrays is allocated without the runtime. */
#define MAX_INLINE_ROWS 16

#define MIN_LATE_FREQUENCY 0.1F
#define MAX_FIELDS_SEARCHED 64

static PetriNode *
or_zero (PetriParser *self, PetriNode *index)
{
  return index != NULL ? index : petri_constant_int (self->graph, 0);
}

PetriNode *
petri_parser_load (PetriParser *self, PetriNode *base, PetriNode *index, PetriMemoryAccess access)
{
  PetriNode *load = petri_node_new (self->graph, PETRI_IR_LOAD, petri_type_widen (access.type), 2,
                                    (PetriNode *[]){ base, or_zero (self, index) });

  load->access = access;
  load->access.order = MAX (access.order, petri_access_rules[access.kind].order);
  return petri_emit (petri_parser_here (self), load);
}

void
petri_parser_store (PetriParser *self, PetriNode *base, PetriNode *index, PetriMemoryAccess access,
                    PetriNode *value)
{
  /* A narrow store truncates by itself. */
  if (value->op == PETRI_IR_TRUNCATE
      && petri_type_get_size (value->index) >= petri_type_get_size (access.type))
    value = value->inputs[0];
  petri_parser_add (self, PETRI_IR_STORE, PETRI_TYPE_VOID, 3,
                    (PetriNode *[]){ base, or_zero (self, index), value })
      ->access = access;
}

PetriNode *
petri_parser_load_fixed (PetriParser *self, PetriNode *base, gsize offset, PetriType type)
{
  return petri_parser_load (self, base, NULL,
                            (PetriMemoryAccess){ (gint32) offset, 0, type, PETRI_PLACE_IMMUTABLE });
}

PetriNode *
petri_parser_load_class (PetriParser *self, PetriNode *id)
{
  return petri_parser_load (self, petri_constant_pointer (self->graph, petri_classes), id,
                            (PetriMemoryAccess){ 0, 3, PETRI_TYPE_LONG, PETRI_PLACE_IMMUTABLE });
}

PetriNode *
petri_parser_get_length (PetriParser *self, PetriNode *array)
{
  return petri_emit_unary (petri_parser_here (self), PETRI_IR_ARRAY_LENGTH, PETRI_TYPE_INT, array);
}

PetriClass *
petri_parser_get_class (PetriParser *self)
{
  PetriClass *klass =
      petri_peek_class (petri_method_get_version (self->method), petri_parser_get_index (self));

  if (klass == NULL)
    petri_parser_deoptimise (self, PETRI_REASON_UNRESOLVED);
  return klass;
}

/* A dynamic constant of a primitive type is kept boxed. */
static PetriNode *
unbox_dynamic_constant (PetriParser *self, PetriNode *box, guint index)
{
  char type = petri_pool_get_member (petri_method_get_version (self->method), index).descriptor[0];

  if (type == 'L' || type == '[')
    return box;

  const PetriField *field = petri_vm.library->intrinsics->get_box_field (box->stamp.klass);
  return petri_parser_load (self, box, NULL, petri_access_for_field (field));
}

void
petri_parse_constant (PetriParser *self, guint index)
{
  PetriClass *version = petri_method_get_version (self->method);
  PetriConstantTag tag = petri_pool_get_tag (version, index);

  if (tag >= PETRI_CONSTANT_INTEGER && tag <= PETRI_CONSTANT_DOUBLE)
    {
      PetriType type = (PetriType) "IFJD"[tag - PETRI_CONSTANT_INTEGER];
      petri_parser_push (
          self, petri_constant (self->graph, type, petri_pool_get_number (version, index).j));
      return;
    }

  const PetriRef *root = petri_peek_constant (version, index);
  if (root == NULL)
    {
      petri_parser_deoptimise (self, PETRI_REASON_UNRESOLVED);
      return;
    }

  PetriNode *value = petri_constant_in_root (self->graph, root);
  petri_parser_push (
      self, tag == PETRI_CONSTANT_DYNAMIC ? unbox_dynamic_constant (self, value, index) : value);
}

/* What a lambda has captured is known while it is inlined, and so can guide more inlining. */
static PetriKnownField *
find_known_field (const PetriBuilder *builder, const PetriNode *object, const PetriField *field)
{
  guint end = MAX (builder->known_field_count, MAX_FIELDS_SEARCHED) - MAX_FIELDS_SEARCHED;

  for (guint i = builder->known_field_count; object->op == PETRI_IR_NEW && i-- > end;)
    if (builder->known_fields[i].object == object && builder->known_fields[i].field == field)
      return &builder->known_fields[i];
  return NULL;
}

static void
remember_field (PetriParser *self, PetriNode *object, const PetriField *field, PetriNode *value)
{
  PetriBuilder *builder = self->builder;

  if (object->op != PETRI_IR_NEW
      || !(petri_field_is_trusted (field)
           || (field->access & (PETRI_ACC_FINAL | PETRI_ACC_SYNTHETIC))
                  == (PETRI_ACC_FINAL | PETRI_ACC_SYNTHETIC)))
    return;

  /* A store in the allocation's own block comes before every later load. */
  PetriKnownField known = { object, field, object->block == self->path.block ? value : NULL };
  petri_arena_append (&self->graph->arena, builder->known_fields, builder->known_field_count,
                      known);
}

static PetriNode *
load_field (PetriParser *self, PetriNode *object, PetriMemoryAccess access)
{
  const PetriField *field = access.field;
  const PetriKnownField *known = find_known_field (self->builder, object, field);

  if (known != NULL && known->value != NULL)
    return petri_emit_truncate (petri_parser_here (self), field->type, known->value);
  if (field->type == PETRI_TYPE_REFERENCE && petri_field_is_referent (field))
    access.kind = PETRI_ACCESS_WEAK_READ;

  PetriNode *value = petri_parser_load (self, object, NULL, access);
  if (value->op == PETRI_IR_LOAD && field->type == PETRI_TYPE_REFERENCE)
    value->stamp = petri_stamp_for_descriptor (field->owner, field->descriptor);
  return value;
}

static void
store_field (PetriParser *self, PetriNode *object, PetriMemoryAccess access, PetriNode *value)
{
  if (access.type == PETRI_TYPE_BOOLEAN)
    value = petri_emit_truncate (petri_parser_here (self), access.type, value);
  petri_parser_store (self, object, NULL, access, value);
  remember_field (self, object, access.field, value);
  self->sets_finals |=
      (access.field->access & (PETRI_ACC_FINAL | PETRI_ACC_STATIC)) == PETRI_ACC_FINAL;
}

void
petri_parse_field (PetriParser *self, guint8 opcode)
{
  const PetriField *field = petri_peek_field (self->method, petri_parser_get_index (self), opcode);

  if (field == NULL)
    {
      petri_parser_deoptimise (self, PETRI_REASON_UNRESOLVED);
      return;
    }

  gboolean is_store = opcode == PETRI_OP_PUTSTATIC || opcode == PETRI_OP_PUTFIELD;
  PetriNode *value = is_store ? petri_parser_pop (self) : NULL;
  PetriNode *object = NULL;
  if (field->access & PETRI_ACC_STATIC)
    petri_parser_initialise (self, field->owner);
  else
    object = petri_parser_check_null (self, petri_parser_pop (self));
  if (self->path.is_dead)
    return;
  if (object == NULL)
    object = petri_constant_in_root (self->graph, field->owner->statics);

  PetriMemoryAccess access = petri_access_for_field (field);
  if (is_store)
    store_field (self, object, access, value);
  else
    petri_parser_push (self, load_field (self, object, access));
}

static PetriNode *
pop_checked_array (PetriParser *self, PetriNode *index)
{
  PetriNode *array = petri_parser_check_null (self, petri_parser_pop (self));

  petri_parser_check_index (self, array, index);
  return array;
}

void
petri_parse_array_load (PetriParser *self, PetriType type)
{
  PetriNode *index = petri_parser_pop (self);
  PetriNode *array = pop_checked_array (self, index);
  PetriNode *value = petri_parser_load (self, array, index, petri_access_for_element (type));
  const PetriClass *klass = array->stamp.klass;

  if (value->op == PETRI_IR_LOAD && type == PETRI_TYPE_REFERENCE && klass != NULL
      && klass->element_type == type)
    value->stamp = petri_stamp_for_class (klass->component);
  petri_parser_push (self, value);
}

/* bastore serves booleans too, and stores only their lowest bit. */
static PetriNode *
mask_if_boolean (PetriParser *self, PetriNode *array, PetriNode *value)
{
  PetriClass *booleans = petri_class_for_primitive_array (PETRI_TYPE_BOOLEAN);
  PetriNode *masked = petri_emit_truncate (petri_parser_here (self), PETRI_TYPE_BOOLEAN, value);

  return petri_emit_select (petri_parser_here (self),
                            petri_parser_test_exact (self, array, booleans), masked, value);
}

void
petri_parse_array_store (PetriParser *self, PetriType type)
{
  PetriNode *value = petri_parser_pop (self);
  PetriNode *index = petri_parser_pop (self);
  PetriNode *array = pop_checked_array (self, index);

  if (type == PETRI_TYPE_REFERENCE)
    petri_parser_check_store (self, array, value);
  else if (type == PETRI_TYPE_BYTE)
    value = mask_if_boolean (self, array, value);
  petri_parser_store (self, array, index, petri_access_for_element (type), value);
}

static PetriNode *
allocate (PetriParser *self, PetriIrOp op, PetriClass *klass, PetriNode *length)
{
  PetriNode *object = petri_parser_add (self, op, PETRI_TYPE_REFERENCE, length != NULL, &length);

  petri_graph_mention (self->graph, klass);
  object->klass = klass;
  object->stamp = petri_stamp_for_instance (klass);
  object->state = petri_parser_get_state_before (self);
  return object;
}

PetriNode *
petri_parser_new_instance (PetriParser *self, PetriClass *klass)
{
  return allocate (self, PETRI_IR_NEW, klass, NULL);
}

PetriNode *
petri_parser_new_array (PetriParser *self, PetriClass *array_class, PetriNode *length)
{
  petri_parser_check_length (self, length);
  return allocate (self, PETRI_IR_NEW_ARRAY, array_class, length);
}

void
petri_parse_new (PetriParser *self)
{
  PetriClass *klass = petri_parser_get_class (self);

  if (klass == NULL)
    return;
  if ((klass->access & (PETRI_ACC_ABSTRACT | PETRI_ACC_INTERFACE))
      || klass == petri_base_classes.class)
    petri_parser_deoptimise (self, PETRI_REASON_UNRESOLVED);
  petri_parser_initialise (self, klass);
  petri_parser_push (self, petri_parser_new_instance (self, klass));
}

static gboolean
is_locked (const PetriParser *self, const PetriNode *object)
{
  const PetriHeldLock *lock = self->path.locks;

  while (lock != NULL && lock->object != object)
    lock = lock->older;
  return lock != NULL;
}

/* `new` comes before a constructor's arguments are computed, and a safepoint among them would leave
 * the object in need of barriers. Nothing can have seen it yet, so a second one takes its place.
 * Only frame states name the first, and escape analysis removes it. */
PetriNode *
petri_parser_allocate_late (PetriParser *self, PetriNode *object)
{
  if (object->op != PETRI_IR_NEW || object == self->builder->last_safepoint
      || (self->receiver != NULL && object == petri_node_strip (self->receiver))
      || self->path.frequency < MIN_LATE_FREQUENCY
      || !petri_graph_may (self->graph, PETRI_OPTIMISE_LATE_ALLOCATION) || is_locked (self, object)
      || petri_parser_get_state_before (self)->catches)
    return object;

  PetriNode *late = petri_parser_new_instance (self, object->klass);
  for (guint i = 0; i < self->code->max_locals + self->stack_count_before; i++)
    if (self->path.values[i] == object)
      self->path.values[i] = late;
  self->state_before = NULL;
  return late;
}

void
petri_parse_new_array (PetriParser *self, guint8 opcode)
{
  static const char types[] = "....ZCFDBSIJ";
  PetriClass *klass = NULL;

  if (opcode == PETRI_OP_NEWARRAY)
    klass =
        petri_class_for_primitive_array ((PetriType) types[petri_parser_get_instruction (self)[1]]);
  else if ((klass = petri_parser_get_class (self)) != NULL)
    klass = klass->array_class;

  if (klass == NULL)
    petri_parser_deoptimise (self, PETRI_REASON_UNRESOLVED);
  else
    petri_parser_push (self, petri_parser_new_array (self, klass, petri_parser_pop (self)));
}

/* Whether all but the last length are constants, which come to a few arrays and at least one. */
static gboolean
has_few_rows (PetriNode *const *lengths, guint dimensions)
{
  gint64 rows = 1;

  for (guint i = 0; i + 1 < dimensions && rows > 0 && rows <= MAX_INLINE_ROWS; i++)
    rows *= petri_node_is_constant (lengths[i]) ? lengths[i]->bits : 0;
  return rows > 0 && rows * dimensions <= MAX_INLINE_ROWS;
}

static PetriNode *
allocate_rows (PetriParser *self, PetriClass *klass, PetriNode *const *lengths, guint dimensions)
{
  PetriNode *array = allocate (self, PETRI_IR_NEW_ARRAY, klass, lengths[0]);

  for (gint32 i = 0; dimensions > 1 && i < lengths[0]->bits; i++)
    petri_parser_store (self, array, petri_constant_int (self->graph, i),
                        petri_access_for_element (PETRI_TYPE_REFERENCE),
                        allocate_rows (self, klass->component, lengths + 1, dimensions - 1));
  return array;
}

/* To the runtime, the lengths travel in an int array. */
void
petri_parse_new_multi_array (PetriParser *self)
{
  PetriClass *klass = petri_parser_get_class (self);
  guint8 dimensions = petri_parser_get_instruction (self)[3];
  PetriNode *given[G_MAXUINT8];

  if (klass == NULL)
    return;
  for (gint i = dimensions; i-- > 0;)
    given[i] = petri_parser_pop (self);
  if (petri_graph_may (self->graph, PETRI_OPTIMISE_INTRINSICS) && has_few_rows (given, dimensions))
    {
      petri_parser_check_length (self, given[dimensions - 1]);
      return petri_parser_push (self, allocate_rows (self, klass, given, dimensions));
    }

  PetriNode *lengths =
      petri_parser_new_array (self, petri_class_for_primitive_array (PETRI_TYPE_INT),
                              petri_constant_int (self->graph, dimensions));
  for (gint i = 0; i < dimensions; i++)
    petri_parser_store (self, lengths, petri_constant_int (self->graph, i),
                        petri_access_for_element (PETRI_TYPE_INT), given[i]);

  PetriNode *array = petri_parser_call_routine (
      self, PETRI_IR_CALL_RUNTIME, &petri_routine_new_multi_array, 2,
      (PetriNode *[]){ petri_constant_pointer (self->graph, klass), lengths });
  petri_graph_mention (self->graph, klass);
  array->stamp = petri_stamp_for_instance (klass);
  petri_parser_push (self, array);
}

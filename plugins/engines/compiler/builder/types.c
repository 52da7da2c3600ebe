/* What class an object has: declared types, profiles, casts and instanceof. */
#include "builder/parser.h"
#include "builder/routines.h"

#include <petri/linking.h>
#include <petri/loader.h>
#include <string.h>

/* A profile with fewer calls and iterations is no evidence that an instruction never runs. */
#define MATURE_COUNT 100
#define MIN_SAMPLES 8
#define MAX_NAME_LENGTH 255

PetriStamp
petri_stamp_for_descriptor (const PetriClass *user, const char *descriptor)
{
  char name[MAX_NAME_LENGTH + 1];
  gsize dimensions = strspn (descriptor, "[");
  const char *element = descriptor + dimensions;
  gsize length = strcspn (element, ";");
  PetriClass *klass = NULL;

  if (*element != 'L')
    {
      if (dimensions == 0)
        return petri_stamp_for_type ((PetriType) *element);
      klass = petri_class_for_primitive_array ((PetriType) *element);
      dimensions--;
    }
  else if (length <= MAX_NAME_LENGTH)
    {
      memcpy (name, element + 1, length - 1);
      name[length - 1] = '\0';
      klass = petri_loader_find_loaded (
          g_str_has_prefix (name, "java/") ? petri_boot_loader : user->loader, name);
    }

  /* The verifier lets any object pass for an interface. */
  if (klass != NULL && petri_class_is_interface (klass))
    klass = NULL;
  for (; klass != NULL && dimensions > 0; dimensions--)
    klass = klass->array_class;
  return petri_stamp_for_class (klass);
}

PetriSeenClasses
petri_parser_get_seen_classes (const PetriParser *self)
{
  PetriSeenClasses seen = { .has_others = TRUE, .has_null = TRUE };
  guint8 opcode = *petri_parser_get_instruction (self);

  if (self->profile == NULL || opcode == PETRI_OP_INVOKESTATIC || opcode == PETRI_OP_INVOKESPECIAL
      || opcode == PETRI_OP_INVOKEDYNAMIC)
    return seen;

  PetriClassProfile counts = *petri_profile_get_classes (self->profile, self->bci);
  float total = (float) counts.counts[0] + (float) counts.counts[1] + (float) counts.other_count;
  if (total == 0)
    {
      seen.has_never_run =
          counts.null_count == 0
          && self->profile->invocations + self->profile->iterations >= MATURE_COUNT;
      return seen;
    }

  seen.has_others = counts.other_count > 0;
  seen.has_null = counts.null_count > 0 || total < MIN_SAMPLES;
  seen.is_thin = total < MIN_SAMPLES;
  for (guint turn = 0; turn < PETRI_PROFILE_CLASSES; turn++)
    {
      guint i = counts.counts[1] > counts.counts[0] ? 1 - turn : turn;
      PetriClass *klass = counts.ids[i] != 0 ? petri_classes[counts.ids[i]] : NULL;

      if (klass == NULL)
        continue;
      seen.classes[seen.count] = klass;
      seen.shares[seen.count++] = (float) counts.counts[i] / total;
    }
  return seen;
}

PetriNode *
petri_parser_get_class_id (PetriParser *self, PetriNode *object)
{
  if (object->stamp.is_exact)
    return petri_constant_class_id (self->graph, object->stamp.klass);
  return petri_emit_unary (petri_parser_here (self), PETRI_IR_CLASS_ID, PETRI_TYPE_INT, object);
}

/* One that is already decided. */
static PetriRelation
make_fixed_test (PetriParser *self, gboolean holds)
{
  PetriNode *zero = petri_constant_int (self->graph, 0);
  return (PetriRelation){ holds ? PETRI_IF_EQUAL : PETRI_IF_NOT_EQUAL, zero, zero };
}

PetriRelation
petri_parser_test_exact (PetriParser *self, PetriNode *object, PetriClass *klass)
{
  if (object->stamp.klass != NULL && !petri_class_is_subtype (klass, object->stamp.klass))
    return make_fixed_test (self, FALSE);
  return (PetriRelation){ PETRI_IF_EQUAL, petri_parser_get_class_id (self, object),
                          petri_constant_class_id (self->graph, klass) };
}

PetriRelation
petri_parser_test_subtype (PetriParser *self, PetriNode *object, PetriClass *klass)
{
  PetriAnswer answer = petri_stamp_is_subtype (object->stamp, klass);

  if (answer != PETRI_MAYBE)
    return make_fixed_test (self, answer == PETRI_YES);
  if (petri_stamp_for_class (klass).is_exact)
    return petri_parser_test_exact (self, object, klass);
  return (PetriRelation){ PETRI_IF_SUBTYPE, petri_parser_get_class_id (self, object),
                          petri_constant_class_id (self->graph, klass) };
}

/* Goes on where *@object is not null, and returns the path where it is. */
static PetriPath
split_off_null (PetriParser *self, PetriNode **object, PetriSeenClasses seen)
{
  PetriRelation test = petri_parser_test_non_null (self, *object);

  if (!seen.has_null && petri_parser_may_speculate (self, PETRI_REASON_NULL_CHECK))
    {
      petri_parser_guard (self, test, PETRI_REASON_NULL_CHECK);
      test.a = petri_parser_narrow_to_non_null (self, *object);
    }

  PetriPath null_path = petri_parser_branch_at_start (self, test, 0.9F);
  *object = petri_parser_narrow_to_non_null (self, *object);
  return null_path;
}

/* Testing for the one class that has been seen is cheaper than a subtype test, and tells more. */
static PetriNode *
assume_seen_class (PetriParser *self, PetriNode *object, PetriClass *klass, PetriSeenClasses seen)
{
  if (seen.count != 1 || seen.has_others || seen.is_thin || petri_stamp_for_class (klass).is_exact
      || petri_stamp_is_subtype (object->stamp, klass) != PETRI_MAYBE
      || !petri_parser_may_speculate (self, PETRI_REASON_TYPE_PROFILE))
    return object;
  petri_parser_guard (self, petri_parser_test_exact (self, object, seen.classes[0]),
                      PETRI_REASON_TYPE_PROFILE);
  return petri_parser_narrow (self, object, petri_stamp_for_instance (seen.classes[0]));
}

void
petri_parse_checkcast (PetriParser *self)
{
  PetriNode *object = petri_parser_get_stack_top (self)[-1];
  PetriClass *klass =
      petri_peek_class (petri_method_get_version (self->method), petri_parser_get_index (self));

  /* Casting null resolves nothing, so a class may stay unresolved on a hot path. */
  if (klass == NULL)
    {
      petri_parser_guard (self, petri_relation_negate (petri_parser_test_non_null (self, object)),
                          PETRI_REASON_UNRESOLVED);
      petri_parser_get_stack_top (self)[-1] = petri_constant_null (self->graph);
      return;
    }
  if (petri_node_is_constant (object) || petri_stamp_is_subtype (object->stamp, klass) == PETRI_YES)
    return;

  PetriSeenClasses seen = petri_parser_get_seen_classes (self);
  PetriPath null_path = split_off_null (self, &object, seen);
  object = assume_seen_class (self, object, klass, seen);
  petri_parser_check (self, petri_parser_test_subtype (self, object, klass), PETRI_REASON_CAST,
                      &petri_routine_throw_class_cast, 2,
                      (PetriNode *[]){ object, petri_constant_pointer (self->graph, klass) });
  petri_graph_mention (self->graph, klass);
  petri_parser_rejoin (self, null_path);
  petri_parser_narrow (self, petri_parser_get_stack_top (self)[-1], petri_stamp_for_class (klass));
}

static float
guess_instance_share (const PetriParser *self)
{
  guint8 next = self->code->bytes[self->next_bci];

  if (next != PETRI_OP_IFEQ && next != PETRI_OP_IFNE)
    return 0.5F;

  float taken = petri_parser_get_taken_share (self, self->next_bci);
  return next == PETRI_OP_IFNE ? taken : 1 - taken;
}

void
petri_parser_test_instance (PetriParser *self, PetriNode *object, PetriClass *klass,
                            PetriSeenClasses seen, PetriJoin *results)
{
  PetriNode *no = petri_constant_int (self->graph, 0);
  PetriPath null_path = split_off_null (self, &object, seen);

  object = assume_seen_class (self, object, klass, seen);

  PetriPath other = petri_parser_branch_at_start (
      self, petri_parser_test_subtype (self, object, klass), guess_instance_share (self));
  petri_parser_narrow (self, object, petri_stamp_for_class (klass));
  petri_parser_deliver (self, results, petri_constant_int (self->graph, 1));
  self->path = other;
  petri_parser_deliver (self, results, no);
  self->path = null_path;
  petri_parser_deliver (self, results, no);
}

void
petri_parse_instanceof (PetriParser *self)
{
  PetriNode *object = petri_parser_pop (self);
  PetriClass *klass =
      petri_peek_class (petri_method_get_version (self->method), petri_parser_get_index (self));
  PetriJoin results = { 0 };

  if (klass == NULL)
    {
      petri_parser_guard (self, petri_relation_negate (petri_parser_test_non_null (self, object)),
                          PETRI_REASON_UNRESOLVED);
      petri_parser_push (self, petri_constant_int (self->graph, 0));
      return;
    }
  petri_parser_test_instance (self, object, klass, petri_parser_get_seen_classes (self), &results);
  petri_parser_go_on (self, &results);
}

/* The class of the array's elements, if it is known or can be assumed: most arrays are of just the
 * class that they are declared with. */
static PetriClass *
find_component (PetriParser *self, PetriNode *array)
{
  PetriClass *klass = array->stamp.klass;

  if (klass == NULL || !petri_class_is_array (klass))
    return NULL;
  if (!array->stamp.is_exact)
    {
      if (!petri_parser_may_speculate (self, PETRI_REASON_UNREACHED))
        return NULL;
      petri_parser_guard (self, petri_parser_test_exact (self, array, klass),
                          PETRI_REASON_UNREACHED);
      petri_parser_narrow (self, array, petri_stamp_for_instance (klass));
    }
  return klass->component;
}

static PetriRelation
test_against_component (PetriParser *self, PetriNode *array, PetriNode *value)
{
  PetriNode *klass = petri_parser_load_class (self, petri_parser_get_class_id (self, array));
  PetriNode *component = petri_parser_load_fixed (
      self, klass, G_STRUCT_OFFSET (PetriClass, component), PETRI_TYPE_LONG);

  return (PetriRelation){ PETRI_IF_SUBTYPE, petri_parser_get_class_id (self, value),
                          petri_parser_load_fixed (
                              self, component, G_STRUCT_OFFSET (PetriClass, id), PETRI_TYPE_INT) };
}

void
petri_parser_check_store (PetriParser *self, PetriNode *array, PetriNode *value)
{
  PetriNode *bare = petri_node_strip (value);
  gboolean is_own_element = bare->op == PETRI_IR_LOAD && bare->access.flags == PETRI_PLACE_ELEMENT
                            && bare->inputs[0] == petri_node_strip (array);

  if (petri_node_is_constant (value) || is_own_element)
    return;

  PetriClass *component = find_component (self, array);
  if (component != NULL && petri_stamp_is_subtype (value->stamp, component) == PETRI_YES)
    return;

  PetriPath null_path = split_off_null (self, &value, petri_parser_get_seen_classes (self));
  petri_parser_check (self,
                      component != NULL ? petri_parser_test_subtype (self, value, component)
                                        : test_against_component (self, array, value),
                      PETRI_REASON_CAST, &petri_routine_throw_array_store, 1, &value);
  petri_parser_rejoin (self, null_path);
}

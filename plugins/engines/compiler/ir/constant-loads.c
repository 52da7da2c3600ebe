/* Folding loads from constant objects: final statics, trusted finals and @Stable fields. */
#include "ir/folding.h"
#include "ir/traps.h"

#include <petri/bytecode.h>
#include <petri/constant-pool.h>
#include <petri/intrinsics.h>
#include <petri/linking.h>
#include <petri/versions.h>
#include <petri/vm.h>
#include <string.h>

static PetriConstancy
get_constancy (const PetriField *field)
{
  return petri_vm.library->intrinsics->get_constancy (field);
}

gboolean
petri_field_is_trusted (const PetriField *field)
{
  return get_constancy (field) == PETRI_FIELD_IS_FIXED;
}

/* An old class may set its final statics in any method. Bytes that only look like such an
 * instruction cost a constant, and nothing worse. */
static gboolean
may_be_reassigned (const PetriField *field)
{
  PetriClass *owner = petri_class_get_version (field->owner);

  if (owner->major_version >= PETRI_FIRST_VERSION_WITH_STRICT_FINALS)
    return FALSE;

  PetriBytes file = petri_class_get_file (owner);
  PetriMethod *initialiser = petri_class_find_method (field->owner, "<clinit>", "()V");
  const PetriCode *exempt = initialiser != NULL ? petri_method_get_code (initialiser) : NULL;
  const guint8 *end = file.data + file.length - 2;

  for (const guint8 *at = file.data; (at = memchr (at, PETRI_OP_PUTSTATIC, end - at)) != NULL; at++)
    if ((exempt == NULL || at < exempt->bytes || at >= exempt->bytes + exempt->length)
        && petri_pool_get_tag (owner, petri_read_u16 (at + 1)) == PETRI_CONSTANT_FIELD
        && petri_pool_get_member (owner, petri_read_u16 (at + 1)).name == field->name)
      return TRUE;
  return FALSE;
}

static gboolean
is_constant_static (const PetriField *field)
{
  return petri_field_is_trusted (field) && petri_class_is_initialised (field->owner)
         && !may_be_reassigned (field);
}

static PetriNode *
read_number (PetriGraph *graph, PetriType type, gconstpointer address)
{
  switch (type)
    {
    case PETRI_TYPE_BOOLEAN:
    case PETRI_TYPE_BYTE:
      return petri_constant_int (graph, *(const gint8 *) address);
    case PETRI_TYPE_CHAR:
      return petri_constant_int (graph, *(const guint16 *) address);
    case PETRI_TYPE_SHORT:
      return petri_constant_int (graph, *(const gint16 *) address);
    case PETRI_TYPE_INT:
    case PETRI_TYPE_FLOAT:
      return petri_constant (graph, type, *(const gint32 *) address);
    default:
      return petri_constant (graph, type, *(const gint64 *) address);
    }
}

static PetriNode *
read_heap (PetriGraph *graph, const PetriNode *object, PetriType type, gsize offset)
{
  if (type != PETRI_TYPE_REFERENCE)
    return read_number (graph, type, petri_ref_get_field (*object->root, offset));

  PetriNode *value =
      petri_constant_object (graph, petri_heap_load (graph->thread, *object->root, offset));
  if (value->op == PETRI_IR_OBJECT)
    petri_graph_mention (graph, value->stamp.klass);
  return value;
}

/* A stable variable is constant once it is no longer zero, and so are its elements. */
static PetriNode *
accept_stable (PetriNode *value, guint dimensions, gboolean is_final)
{
  if (value->op == PETRI_IR_OBJECT)
    value->stamp.stable_dimensions = (guint8) MAX (value->stamp.stable_dimensions, dimensions);
  return petri_node_is (value, 0) && !is_final ? NULL : value;
}

static PetriNode *
fold_call_site_target (PetriGraph *graph, const PetriNode *site, const PetriField *field)
{
  PetriNode *target = read_heap (graph, site, field->type, field->offset);

  if (target->op != PETRI_IR_OBJECT || !petri_method_may_assume_targets (graph->method))
    return NULL;
  petri_graph_assume (graph, (PetriAssumption){ .kind = PETRI_ASSUME_CALL_SITE_TARGET,
                                                .call_site = site->root,
                                                .handle = target->root,
                                                .offset = field->offset });
  return target;
}

static PetriNode *
fold_field (PetriGraph *graph, const PetriNode *object, const PetriField *field)
{
  gboolean is_static = (field->access & PETRI_ACC_STATIC) != 0;

  if (!is_static && !petri_class_is_subtype (object->stamp.klass, field->owner))
    return NULL;
  if (get_constancy (field) == PETRI_FIELD_IS_CALL_SITE_TARGET)
    return fold_call_site_target (graph, object, field);

  gboolean is_final = is_static ? is_constant_static (field) : petri_field_is_trusted (field);
  if (field->marks & PETRI_MARK_STABLE)
    return accept_stable (read_heap (graph, object, field->type, field->offset),
                          (guint) strspn (field->descriptor, "["), is_final);
  return is_final ? read_heap (graph, object, field->type, field->offset) : NULL;
}

static PetriNode *
fold_element (PetriGraph *graph, const PetriNode *array, gint64 index, PetriMemoryAccess access)
{
  if (array->stamp.stable_dimensions == 0 || array->stamp.klass->element_type != access.type
      || index < 0 || index >= petri_array_get_length (*array->root))
    return NULL;
  return accept_stable (
      read_heap (graph, array, access.type, (gsize) (access.offset + (index << access.scale))),
      array->stamp.stable_dimensions - 1U, FALSE);
}

PetriNode *
petri_fold_load (PetriGraph *graph, const PetriNode *load)
{
  const PetriNode *base = load->inputs[0];
  const PetriNode *index = load->inputs[1];
  PetriMemoryAccess access = load->access;

  if (!petri_node_is_constant (index) || (access.flags & PETRI_PLACE_UNSAFE)
      || access.kind != PETRI_ACCESS_LOAD)
    return NULL;
  if (petri_node_is (base, (gintptr) petri_class_objects))
    return petri_constant_mirror (graph, petri_classes[index->bits]);
  if (petri_node_is_constant (base) && base->bits != 0 && base->type == PETRI_TYPE_LONG
      && (access.flags & PETRI_PLACE_IMMUTABLE))
    return read_number (graph, access.type,
                        (const char *) (gintptr) base->bits + access.offset
                            + (index->bits << access.scale));
  if (base->op == PETRI_IR_BOX && access.field == base->access.field)
    return base->inputs[0];
  if (base->op != PETRI_IR_OBJECT)
    return NULL;
  if (access.field != NULL)
    return fold_field (graph, base, access.field);
  return access.flags & PETRI_PLACE_ELEMENT ? fold_element (graph, base, index->bits, access)
                                            : NULL;
}

/* Which memory a node, or a loop, may change. */
#include "passes/effects.h"

#include <petri/intrinsics.h>

/* So that an addend still fits an offset once it is scaled. */
#define MAX_ADDEND (1 << 20)
#include <string.h>

#define ELEMENT_TYPES "BCSIJFDL"
#define ELEMENT_BITS 8
#define ALL_ELEMENTS ((1U << ELEMENT_BITS) - 1)

static PetriEffects
get_element_effects (PetriType type)
{
  /* bastore serves booleans too. */
  return 1U << strcspn (
             ELEMENT_TYPES,
             (const char[]){ type == PETRI_TYPE_BOOLEAN ? PETRI_TYPE_BYTE : type, '\0' });
}

PetriEffects
petri_access_get_effects (const PetriMemoryAccess *access)
{
  if (access->flags & (PETRI_PLACE_IMMUTABLE | PETRI_PLACE_PRIVATE))
    return 0;
  if (access->flags & PETRI_PLACE_ELEMENT)
    return get_element_effects (access->type);
  if (access->field == NULL)
    return PETRI_ALL_EFFECTS;

  guint hash = access->field->owner->id * 13 + access->field->offset / 4;
  return (PetriEffects) 1 << (ELEMENT_BITS + hash % (64 - ELEMENT_BITS));
}

/* As a buffer's stores are: into an array of numbers or, if that is null, outside the heap. */
static gboolean
is_unchecked_store_to_numbers (const PetriNode *store)
{
  const PetriNode *base = store->inputs[0];

  return store->access.flags == PETRI_PLACE_UNSAFE && base->type == PETRI_TYPE_REFERENCE
         && base->stamp.klass != NULL && petri_class_is_array (base->stamp.klass)
         && base->stamp.klass->element_type != PETRI_TYPE_REFERENCE;
}

PetriEffects
petri_node_get_effects (const PetriNode *node)
{
  if (petri_node_has (node, PETRI_TRAIT_KILLS) || petri_node_synchronises (node))
    return PETRI_ALL_EFFECTS;
  if (node->op == PETRI_IR_STORE)
    return is_unchecked_store_to_numbers (node)
               ? get_element_effects (node->inputs[0]->stamp.klass->element_type)
               : petri_access_get_effects (&node->access);
  if (node->op != PETRI_IR_CALL_LEAF || node->function->writes == 0)
    return 0;
  if (node->function->writes == PETRI_WRITES_FIELDS)
    return PETRI_ALL_EFFECTS;
  return node->function->writes == PETRI_TYPE_VOID ? ALL_ELEMENTS
                                                   : get_element_effects (node->function->writes);
}

gboolean
petri_access_is_impossible (const PetriNode *node)
{
  const PetriField *field = node->access.field;
  PetriStamp base = node->inputs[0]->stamp;

  if (node->access.flags & PETRI_PLACE_ELEMENT)
    return base.is_exact
           && (!petri_class_is_array (base.klass)
               || get_element_effects (base.klass->element_type)
                      != get_element_effects (node->access.type));
  return field != NULL && !(field->access & PETRI_ACC_STATIC)
         && petri_stamp_is_subtype (base, field->owner) == PETRI_NO;
}

PetriEffects *
petri_find_loop_effects (PetriGraph *graph)
{
  PetriEffects *effects = petri_graph_allocate (graph, PetriEffects, graph->loop_count);

  for (guint i = 0; i < graph->block_count; i++)
    {
      const PetriBlock *block = graph->blocks[i];
      for (const PetriNode *node = block->first; block->loop != NULL && node != NULL;
           node = node->next)
        effects[block->loop->id] |= petri_node_get_effects (node);
    }
  for (guint i = graph->loop_count; i-- > 0;)
    if (graph->loops[i]->parent != NULL)
      effects[graph->loops[i]->parent->id] |= effects[i];
  return effects;
}

PetriLinearIndex
petri_index_split (PetriNode *index)
{
  gboolean is_sum = index->op == PETRI_IR_ADD;
  const PetriNode *addend = is_sum ? index->inputs[1] : index;

  if (index->type != PETRI_TYPE_INT || !petri_node_is_constant (addend)
      || ABS (addend->bits) > MAX_ADDEND)
    return (PetriLinearIndex){ index, 0 };
  return (PetriLinearIndex){ is_sum ? index->inputs[0] : NULL, addend->bits };
}

/* Load elimination: a load of what was loaded or stored on every way here takes that value. */
#include "passes/simplify.h"

#include <string.h>

#define MAX_MERGED 3 /* different values of one place */

/* The address is not enough. Where paths meet, one base may have been of two classes, and what is
 * known of a place is forgotten only by a store to its own field. */
static gboolean
is_same_place (const PetriNode *a, const PetriNode *b)
{
  return a->inputs[0] == b->inputs[0] && a->inputs[1] == b->inputs[1]
         && a->access.offset == b->access.offset && a->access.type == b->access.type
         && a->access.field == b->access.field && a->access.flags == b->access.flags;
}

/* Of two accesses whose effects meet. */
static gboolean
may_overlap (const PetriNode *store, const PetriNode *other)
{
  if (store->op != PETRI_IR_STORE || petri_node_synchronises (store)
      || (store->access.flags & PETRI_PLACE_UNSAFE))
    return TRUE;
  if (store->access.field != other->access.field
      || store->inputs[0]->type != other->inputs[0]->type)
    return FALSE;
  for (guint i = 0; i < 2; i++)
    {
      PetriRelation test = { PETRI_IF_EQUAL, store->inputs[i], other->inputs[i] };

      /* A holder of statics has no class of its own to be told apart by. */
      if (test.a->op != PETRI_IR_OBJECT && test.a->type == test.b->type
          && petri_relation_decide (test, test.a->stamp, test.b->stamp) == PETRI_NO)
        return FALSE;
    }
  return TRUE;
}

/* @writer is the node that has these effects, or NULL. */
static void
forget (PetriKnownMemory *memory, PetriEffects effects, const PetriNode *writer)
{
  guint kept = 0;

  for (guint i = 0; i < memory->count; i++)
    {
      const PetriNode *access = memory->values[i].access;
      if (!(petri_access_get_effects (&access->access) & effects)
          || (writer != NULL && !may_overlap (writer, access)))
        memory->values[kept++] = memory->values[i];
    }
  memory->count = kept;
}

static void
remember (PetriKnownMemory *memory, const PetriNode *access, PetriNode *value)
{
  if (memory->count == PETRI_MAX_KNOWN_VALUES)
    memmove (memory->values, memory->values + 1, --memory->count * sizeof (PetriKnownValue));
  memory->values[memory->count++] = (PetriKnownValue){ access, value };
}

static const PetriKnownValue *
look_up (const PetriKnownMemory *memory, const PetriNode *access)
{
  for (guint i = 0; i < memory->count; i++)
    if (is_same_place (memory->values[i].access, access))
      return &memory->values[i];
  return NULL;
}

/* What the place holds at a merge: one value, a phi of several, or NULL if some way has none. */
static PetriNode *
merge_place (PetriWalk *walk, PetriKnownValue first)
{
  PetriBlock *block = walk->block;
  PetriNode *values[MAX_MERGED] = { first.value };
  gboolean differs = FALSE;

  for (guint i = 1; i < block->predecessor_count; i++)
    {
      const PetriKnownValue *match =
          look_up (&walk->memory_after[block->predecessors[i]->id], first.access);
      if (match == NULL)
        return NULL;
      differs |= match->value != first.value;
      values[MIN (i, MAX_MERGED - 1)] = match->value;
    }
  if (!differs)
    return first.value;
  if (block->predecessor_count > MAX_MERGED)
    return NULL;

  PetriNode *phi = petri_node_new (walk->graph, PETRI_IR_PHI, first.value->type,
                                   block->predecessor_count, values);
  petri_node_infer_stamp (phi);
  petri_node_insert (phi, block, block->first);
  return phi;
}

static void
merge_memory (PetriWalk *walk)
{
  PetriKnownMemory *memory = &walk->memory;
  guint kept = 0;

  for (guint i = 0; i < memory->count; i++)
    {
      PetriNode *value = merge_place (walk, memory->values[i]);
      if (value != NULL)
        memory->values[kept++] = (PetriKnownValue){ memory->values[i].access, value };
    }
  memory->count = kept;
}

void
petri_loads_start (PetriWalk *walk)
{
  walk->memory.values = petri_graph_allocate (walk->graph, PetriKnownValue, PETRI_MAX_KNOWN_VALUES);
  walk->memory_after =
      petri_graph_allocate (walk->graph, PetriKnownMemory, walk->graph->block_count);
  walk->loop_effects = petri_find_loop_effects (walk->graph);
}

void
petri_loads_enter_block (PetriWalk *walk)
{
  const PetriBlock *block = walk->block;

  if (block->predecessor_count == 0)
    return;

  const PetriKnownMemory *first = &walk->memory_after[block->predecessors[0]->id];
  walk->memory.count = first->count;
  memcpy (walk->memory.values, first->values, first->count * sizeof (PetriKnownValue));
  if (petri_block_is_loop_header (block))
    forget (&walk->memory, walk->loop_effects[block->loop->id], NULL);
  else if (block->predecessor_count > 1)
    merge_memory (walk);
}

void
petri_loads_leave_block (PetriWalk *walk)
{
  walk->memory_after[walk->block->id] = (PetriKnownMemory){
    petri_arena_copy (&walk->graph->arena, walk->memory.values,
                      walk->memory.count * sizeof (PetriKnownValue)),
    walk->memory.count,
  };
}

/* An element's class may follow from a test of its array. Hoisting would not know that the test
 * protects the uses of @value too. */
static gboolean
would_lose_class (const PetriNode *load, const PetriNode *value)
{
  const PetriClass *klass = load->type == PETRI_TYPE_REFERENCE ? load->stamp.klass : NULL;

  if (klass == NULL || !(load->access.flags & PETRI_PLACE_ELEMENT)
      || petri_stamp_is_subtype (value->stamp, klass) == PETRI_YES)
    return FALSE;

  const PetriClass *declared = load->inputs[0]->stamp.klass;
  return declared == NULL || !petri_class_is_array (declared)
         || !petri_class_is_subtype (declared->component, klass);
}

PetriNode *
petri_loads_visit (PetriWalk *walk, PetriNode *node)
{
  if (!petri_graph_may (walk->graph, PETRI_OPTIMISE_LOADS))
    return node;
  if (node->op == PETRI_IR_LOAD && petri_access_is_plain (&node->access))
    {
      const PetriKnownValue *known = look_up (&walk->memory, node);
      if (known != NULL && !would_lose_class (node, known->value))
        return petri_emit_truncate ((PetriCursor){ walk->graph, walk->block, node },
                                    node->access.type, known->value);
      remember (&walk->memory, node, node);
      return node;
    }

  PetriEffects effects = petri_node_get_effects (node);
  if (effects != 0)
    forget (&walk->memory, effects, node);
  if (node->op == PETRI_IR_STORE && petri_access_is_plain (&node->access))
    remember (&walk->memory, node, node->inputs[2]);
  return node;
}

/* Constant numbers and objects. */
#include "ir/edit.h"

#define CHAIN_BITS 8

/* None is ever dropped. Some constants are addresses, so collisions vary from run to run, and must
 * not change the number of nodes, which inlining goes by. */
typedef struct PetriConstantLink
{
  PetriNode *node;
  struct PetriConstantLink *next;
} Link;

typedef union
{
  gint32 int_bits;
  gint64 long_bits;
  float as_float;
  double as_double;
} Bits;

PetriNode *
petri_constant (PetriGraph *graph, PetriType type, gint64 bits)
{
  if (type == PETRI_TYPE_INT || type == PETRI_TYPE_FLOAT)
    bits = (gint32) bits;
  if (graph->constants == NULL)
    graph->constants = petri_graph_allocate (graph, Link *, 1 << CHAIN_BITS);

  guint64 hash = ((guint64) bits + type * G_GUINT64_CONSTANT (1000)) * 0x9e3779b97f4a7c15u;
  Link **chain = &graph->constants[hash >> (64 - CHAIN_BITS)];
  for (const Link *link = *chain; link != NULL; link = link->next)
    if (link->node->type == type && link->node->bits == bits)
      return link->node;

  PetriNode *self = petri_node_new (graph, PETRI_IR_CONSTANT, type, 0, NULL);
  self->bits = bits;
  if (petri_type_is_integer (type))
    self->stamp = (PetriStamp){ .low = bits, .high = bits };

  Link *link = petri_graph_allocate (graph, Link, 1);
  *link = (Link){ self, *chain };
  *chain = link;
  return self;
}

PetriNode *
petri_constant_floating (PetriGraph *graph, PetriType type, double value)
{
  if (type == PETRI_TYPE_FLOAT)
    return petri_constant (graph, type, (Bits){ .as_float = (float) value }.int_bits);
  return petri_constant (graph, type, (Bits){ .as_double = value }.long_bits);
}

double
petri_constant_get_floating (const PetriNode *self)
{
  if (self->type == PETRI_TYPE_FLOAT)
    return (Bits){ .int_bits = (gint32) self->bits }.as_float;
  return (Bits){ .long_bits = self->bits }.as_double;
}

PetriNode *
petri_constant_class_id (PetriGraph *graph, PetriClass *klass)
{
  petri_graph_mention (graph, klass);
  return petri_constant_int (graph, (gint32) klass->id);
}

/* @root is NULL if the object has no slot yet. */
static PetriNode *
find_object (PetriGraph *graph, PetriRef object, const PetriRef *root)
{
  if (object == PETRI_NULL)
    return petri_constant_null (graph);
  for (guint i = 0; i < graph->object_count; i++)
    if (*graph->objects[i]->root == object)
      return graph->objects[i];

  if (root == NULL)
    {
      PetriRef *made = petri_root_new (PETRI_TABLE_GLOBAL, object);
      root = petri_arena_append (&graph->arena, graph->roots, graph->root_count, made);
    }

  PetriNode *self = petri_node_new (graph, PETRI_IR_OBJECT, PETRI_TYPE_REFERENCE, 0, NULL);
  self->root = root;
  self->stamp.klass = petri_ref_get_class (object);
  self->stamp.is_exact = self->stamp.is_non_null = TRUE;
  return petri_arena_append (&graph->arena, graph->objects, graph->object_count, self);
}

PetriNode *
petri_constant_object (PetriGraph *graph, PetriRef object)
{
  return find_object (graph, object, NULL);
}

PetriNode *
petri_constant_in_root (PetriGraph *graph, const PetriRef *root)
{
  return find_object (graph, *root, root);
}

PetriNode *
petri_constant_mirror (PetriGraph *graph, PetriClass *klass)
{
  petri_graph_mention (graph, klass);
  return petri_constant_in_root (graph, &petri_class_objects[klass->id]);
}

/* Points the assumptions that name the slot @from at @to. Returns whether there are any. */
static gboolean
move_assumed_root (PetriGraph *self, const PetriRef *from, const PetriRef *to)
{
  gboolean found = FALSE;

  for (guint i = 0; i < self->assumption_count; i++)
    {
      PetriAssumption *assumption = &self->assumptions[i];
      found |= assumption->call_site == from || assumption->handle == from;
      if (assumption->call_site == from)
        assumption->call_site = to;
      if (assumption->handle == from)
        assumption->handle = to;
    }
  return found;
}

void
petri_graph_settle_roots (PetriGraph *self)
{
  guint seen = 0;
  guint kept = 0;

  /* Roots and objects were listed in the same order. */
  for (guint i = 0; i < self->object_count && seen < self->root_count; i++)
    {
      PetriNode *object = self->objects[i];
      if (object->root != self->roots[seen])
        continue;

      PetriRef *root = self->roots[seen++];
      if (object->use_count == 0 && !move_assumed_root (self, root, root))
        petri_root_free (root);
      else if (self->class_count == 0)
        self->roots[kept++] = root;
      else
        {
          object->root = self->roots[kept++] = petri_root_new (PETRI_TABLE_CLASSES, *root);
          move_assumed_root (self, root, object->root);
          petri_root_free (root);
        }
    }
  self->root_count = kept;
  self->object_count = 0;
}

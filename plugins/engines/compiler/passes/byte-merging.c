/* Reads or writes a number in one access, where the program does it byte by byte:
 *
 *   b[i] << 24 | (b[i + 1] & 255) << 16 | ...        b[i] = (byte) (x >> 24); b[i + 1] = ...
 *
 * It follows every pass that reasons about memory, since the access is wider than the elements. */
#include "passes/effects.h"
#include "passes/passes.h"

#define MAX_BYTES 8
#define MAX_DISTANCE 64 /* in nodes, from the first access to the last */

/* An access, and the byte of the number that it carries; 0 is the lowest. */
typedef struct
{
  PetriNode *access;
  guint rank;
  gboolean is_signed; /* a loaded byte fills all higher ones with its sign */
} Part;

typedef struct
{
  Part parts[MAX_BYTES];
  guint count;
} Number;

static gboolean
is_byte_access (const PetriNode *node, PetriIrOp op)
{
  return node->op == op && node->lanes == 0 && node->access.type == PETRI_TYPE_BYTE
         && node->access.flags == PETRI_PLACE_ELEMENT && petri_access_is_plain (&node->access);
}

static gint64
get_place (const PetriNode *access)
{
  return petri_index_split (access->inputs[1]).addend + access->access.offset;
}

/* The first part in memory, if they lie side by side in the order of their ranks or its reverse. */
static const Part *
find_start (const Number *self, guint *lowest_rank)
{
  const Part *start = self->parts;
  guint taken = 0;

  *lowest_rank = start->rank;
  for (const Part *part = self->parts; part < self->parts + self->count; part++)
    {
      *lowest_rank = MIN (*lowest_rank, part->rank);
      if (get_place (part->access) < get_place (start->access))
        start = part;
    }
  for (const Part *part = self->parts; part < self->parts + self->count; part++)
    {
      gint64 distance = get_place (part->access) - get_place (start->access);

      if (part->access->inputs[0] != start->access->inputs[0]
          || petri_index_split (part->access->inputs[1]).root
                 != petri_index_split (start->access->inputs[1]).root
          || distance >= self->count
          || part->rank - *lowest_rank
                 != (start->rank == *lowest_rank ? distance : self->count - 1 - distance))
        return NULL;
      taken |= 1U << distance;
    }
  return taken == (1U << self->count) - 1 ? start : NULL;
}

static PetriType
get_type (const Number *self)
{
  return self->count == 8 ? PETRI_TYPE_LONG : self->count == 4 ? PETRI_TYPE_INT : PETRI_TYPE_CHAR;
}

/* Between the processor's order and that of the parts. */
static PetriNode *
reorder (const Number *self, PetriCursor at, gboolean starts_low, PetriNode *value)
{
  if (starts_low == (G_BYTE_ORDER == G_LITTLE_ENDIAN))
    return value;
  value = petri_emit_unary (at, PETRI_IR_REVERSE_BYTES, value->type, value);
  return self->count == 2 ? petri_emit_immediate (at, PETRI_IR_USHR, value, 16) : value;
}

static PetriNode *
add_wide_access (const Number *self, PetriCursor at, const Part *start)
{
  PetriNode *access = petri_node_copy (at.graph, start->access);

  access->access.type = get_type (self);
  petri_node_insert (access, at.block, at.next);
  return access;
}

/* The constant count of a shift, in bytes; 0 if it is no whole number of them. */
static guint
count_shifted_bytes (const PetriNode *shift)
{
  guint bits = shift->inputs[1]->bits & (8 * petri_type_get_size (shift->type) - 1);

  return petri_node_is_constant (shift->inputs[1]) && bits % 8 == 0 ? bits / 8 : 0;
}

/* Loads. */

/* Whether @node is one loaded byte at some rank, with zeros below it. If anything else used that
 * byte, a race could show that it has been read twice. */
static gboolean
read_part (PetriNode *node, Part *part)
{
  guint size = petri_type_get_size (node->type);

  if (node->use_count != 1 || !petri_type_is_integer (node->type))
    return FALSE;
  if (is_byte_access (node, PETRI_IR_LOAD))
    {
      *part = (Part){ node, 0, TRUE };
      return TRUE;
    }
  if ((node->op != PETRI_IR_AND && node->op != PETRI_IR_SHL && node->op != PETRI_IR_CONVERT)
      || !read_part (node->inputs[0], part))
    return FALSE;
  if (node->op == PETRI_IR_AND)
    {
      guint64 mask = (guint64) G_MAXUINT8 << 8 * part->rank;

      part->is_signed = FALSE;
      return petri_node_is (node->inputs[1], size == 4 ? (gint32) mask : (gint64) mask);
    }
  if (node->op == PETRI_IR_SHL)
    return count_shifted_bytes (node) != 0 && (part->rank += count_shifted_bytes (node)) < size;
  part->is_signed |= size == 8 && part->rank == 3;
  return part->rank < size;
}

static gboolean
joins_parts (const PetriNode *node)
{
  return (node->op == PETRI_IR_OR || node->op == PETRI_IR_ADD || node->op == PETRI_IR_XOR)
         && petri_type_is_integer (node->type);
}

static gboolean
gather_loads (Number *self, const PetriNode *node, guint depth)
{
  for (guint i = 0; i < 2; i++)
    {
      PetriNode *input = node->inputs[i];

      if (!(joins_parts (input) && input->use_count == 1
                ? depth < MAX_BYTES && gather_loads (self, input, depth + 1)
                : self->count < MAX_BYTES && read_part (input, &self->parts[self->count++])))
        return FALSE;
    }
  return TRUE;
}

/* The last of the loads, if they all shortly precede @node and nothing can write between them. */
static PetriNode *
find_last_load (const Number *self, PetriNode *node)
{
  PetriEffects bytes = petri_access_get_effects (&self->parts[0].access->access);
  PetriNode *last = NULL;
  guint found = 0;

  for (guint i = 0; node != NULL && i < MAX_DISTANCE; node = node->previous, i++)
    {
      if (last != NULL && (petri_node_get_effects (node) & bytes))
        return NULL;
      for (guint j = 0; j < self->count; j++)
        if (self->parts[j].access == node && (last = last ?: node, ++found == self->count))
          return last;
    }
  return NULL;
}

static gboolean
merge_loads (PetriGraph *graph, PetriNode *node)
{
  Number self = { .count = 0 };
  gboolean is_signed = FALSE;
  guint lowest_rank;

  if (!gather_loads (&self, node, 0) || __builtin_popcount (self.count) != 1)
    return FALSE;
  for (guint i = 0; i < self.count; i++)
    if (self.parts[i].rank == self.count - 1)
      is_signed = self.parts[i].is_signed;
    else if (self.parts[i].is_signed)
      return FALSE;

  const Part *start = find_start (&self, &lowest_rank);
  PetriNode *last = start != NULL && lowest_rank == 0 ? find_last_load (&self, node) : NULL;
  if (last == NULL)
    return FALSE;

  PetriCursor at = { graph, node->block, last->next };
  PetriNode *value = add_wide_access (&self, at, start);
  value->type = petri_type_widen (get_type (&self));
  value->stamp = petri_stamp_for_type (get_type (&self));
  value = reorder (&self, at, start->rank == 0, value);
  if (self.count == 2 && is_signed)
    value = petri_emit_truncate (at, PETRI_TYPE_SHORT, value);
  value = petri_emit_convert (at, node->type, value);
  if (self.count == 4 && node->type == PETRI_TYPE_LONG && !is_signed)
    value = petri_emit_immediate (at, PETRI_IR_AND, value, G_MAXUINT32);
  petri_node_replace (node, value);
  return TRUE;
}

/* Stores. */

/* The number from which @value takes its lowest byte, and in *@rank which byte that is. */
static PetriNode *
find_source (PetriNode *value, guint *rank)
{
  for (*rank = 0;; value = petri_node_resolve (value->inputs[0]))
    {
      gboolean shifts = value->op == PETRI_IR_SHR || value->op == PETRI_IR_USHR;

      if (shifts && count_shifted_bytes (value) != 0
          && *rank + count_shifted_bytes (value) < petri_type_get_size (value->type))
        *rank += count_shifted_bytes (value);
      else if (!(value->op == PETRI_IR_TRUNCATE && *rank < petri_type_get_size (value->index))
               && !(value->op == PETRI_IR_CONVERT && value->inputs[0]->type == PETRI_TYPE_LONG
                    && value->type == PETRI_TYPE_INT)
               && !(value->op == PETRI_IR_AND && petri_node_is_constant (value->inputs[1])
                    && (guint8) (value->inputs[1]->bits >> 8 * *rank) == G_MAXUINT8))
        return value;
    }
}

/* Whether a store of a byte may be put off until after @node. */
static gboolean
ignores_bytes (const PetriNode *node)
{
  return petri_node_has (node, PETRI_TRAIT_PURE)
         || (petri_node_is_access (node) && node->access.field != NULL && node->access.flags == 0
             && petri_access_is_plain (&node->access));
}

/* Returns their one source. */
static PetriNode *
gather_stores (Number *self, PetriNode *node)
{
  PetriNode *source = NULL;

  for (guint i = 0; i < MAX_DISTANCE && self->count < MAX_BYTES; node = node->next, i++)
    {
      Part *part = &self->parts[self->count];

      if (ignores_bytes (node))
        continue;
      if (!is_byte_access (node, PETRI_IR_STORE))
        break;

      PetriNode *own = find_source (petri_node_resolve (node->inputs[2]), &part->rank);
      if (source != NULL && own != source)
        break;
      source = own;
      part->access = node;
      self->count++;
    }
  return source;
}

/* Returns the store that stands for @first and some that follow it, or NULL. */
static PetriNode *
merge_stores (PetriGraph *graph, PetriNode *first)
{
  Number self = { .count = 0 };
  PetriNode *value = gather_stores (&self, first);
  const Part *start = NULL;
  guint lowest_rank = 0;

  self.count = 1U << (g_bit_storage (self.count) - 1);
  while (self.count > 1 && (start = find_start (&self, &lowest_rank)) == NULL)
    self.count /= 2;
  if (start == NULL)
    return NULL;

  PetriCursor at = { graph, first->block, self.parts[self.count - 1].access };
  value = petri_emit_immediate (at, PETRI_IR_USHR, value, 8 * (gint64) lowest_rank);
  value = petri_emit_convert (at, petri_type_widen (get_type (&self)), value);
  value = reorder (&self, at, start->rank == lowest_rank, value);

  PetriNode *store = add_wide_access (&self, at, start);
  store->inputs[2] = value;
  for (guint i = 0; i < self.count; i++)
    petri_node_remove (self.parts[i].access);
  return store;
}

gboolean
petri_merge_bytes (PetriGraph *graph)
{
  gboolean changed = FALSE;

  for (guint i = 0; i < graph->block_count; i++)
    {
      /* Backwards, so as to meet a whole number before its halves. */
      for (PetriNode *node = graph->blocks[i]->last, *previous; node != NULL; node = previous)
        {
          previous = node->previous;
          changed |= joins_parts (node) && merge_loads (graph, node);
        }
      for (PetriNode *node = graph->blocks[i]->first; node != NULL; node = node->next)
        if (is_byte_access (node, PETRI_IR_STORE))
          {
            PetriNode *store = merge_stores (graph, node);

            changed |= store != NULL;
            node = store ?: node;
          }
    }
  return changed;
}

/* Working out stamps. */
#include "ir/stamp.h"

#define MAX_SOURCES 12

typedef __int128 Wide;

static gboolean
has_no_subtypes (const PetriClass *klass)
{
  while (petri_class_is_array (klass))
    klass = klass->component;
  return petri_class_is_primitive (klass) || (klass->access & PETRI_ACC_FINAL) != 0;
}

PetriStamp
petri_stamp_for_class (PetriClass *klass)
{
  PetriStamp stamp = petri_stamp_for_type (PETRI_TYPE_REFERENCE);

  stamp.klass = klass;
  stamp.is_exact = klass != NULL && has_no_subtypes (klass);
  return stamp;
}

PetriStamp
petri_stamp_for_instance (PetriClass *klass)
{
  PetriStamp stamp = petri_stamp_for_class (klass);

  stamp.is_exact = stamp.is_non_null = TRUE;
  return stamp;
}

static PetriClass *
find_common_class (PetriClass *a, PetriClass *b)
{
  if (a == NULL || b == NULL)
    return NULL;
  if (petri_class_is_subtype (a, b))
    return b;
  while (a != NULL && !petri_class_is_subtype (b, a))
    a = a->super;
  return a;
}

static PetriStamp
merge_references (PetriNode *const *nodes, guint count)
{
  PetriStamp merged = petri_stamp_for_class (NULL);
  gboolean is_first = TRUE;

  merged.is_non_null = TRUE;
  for (guint i = 0; i < count; i++)
    {
      PetriStamp stamp = nodes[i]->stamp;

      merged.is_non_null &= stamp.is_non_null;
      if (petri_node_is_constant (nodes[i]))
        continue;
      merged.is_exact =
          stamp.is_exact && (is_first || (merged.is_exact && merged.klass == stamp.klass));
      merged.klass = is_first ? stamp.klass : find_common_class (merged.klass, stamp.klass);
      is_first = FALSE;
    }
  return merged;
}

PetriStamp
petri_stamp_merge (PetriNode *const *nodes, guint count)
{
  PetriStamp merged = nodes[0]->stamp;

  if (nodes[0]->type == PETRI_TYPE_REFERENCE)
    return merge_references (nodes, count);
  for (guint i = 1; i < count; i++)
    merged = petri_stamp_for_range (MIN (merged.low, nodes[i]->stamp.low),
                                    MAX (merged.high, nodes[i]->stamp.high));
  return merged;
}

PetriAnswer
petri_stamp_is_subtype (PetriStamp self, const PetriClass *klass)
{
  if (self.klass == NULL)
    return klass == petri_base_classes.object ? PETRI_YES : PETRI_MAYBE;
  if (petri_class_is_subtype (self.klass, klass))
    return PETRI_YES;
  if (self.is_exact)
    return PETRI_NO;

  /* Two classes have instances in common only if one extends the other. */
  gboolean are_plain = !petri_class_is_interface (klass) && !petri_class_is_array (klass)
                       && !petri_class_is_interface (self.klass)
                       && !petri_class_is_array (self.klass);
  return are_plain && !petri_class_is_subtype (klass, self.klass) ? PETRI_NO : PETRI_MAYBE;
}

/* A range that overflows @type wraps round, and so says nothing. */
static PetriStamp
fit (PetriType type, Wide low, Wide high)
{
  PetriStamp any = petri_stamp_for_type (type);
  return low < any.low || high > any.high ? any
                                          : petri_stamp_for_range ((gint64) low, (gint64) high);
}

static PetriStamp
infer_product (PetriType type, PetriStamp a, PetriStamp b)
{
  Wide corners[] = { (Wide) a.low * b.low, (Wide) a.low * b.high, (Wide) a.high * b.low,
                     (Wide) a.high * b.high };

  return fit (type, MIN (MIN (corners[0], corners[1]), MIN (corners[2], corners[3])),
              MAX (MAX (corners[0], corners[1]), MAX (corners[2], corners[3])));
}

static PetriStamp
infer_shift (const PetriNode *node, PetriStamp a, PetriStamp b)
{
  guint width = petri_type_get_size (node->type) * 8;
  guint count = (guint) b.low & (width - 1);

  if (node->op == PETRI_IR_SHL)
    return b.low != b.high
               ? node->stamp
               : fit (node->type, a.low * ((Wide) 1 << count), a.high * ((Wide) 1 << count));
  if (node->op == PETRI_IR_USHR && a.low < 0)
    return b.low != b.high ? node->stamp : fit (node->type, 0, ((Wide) 1 << (width - count)) - 1);
  if (b.low != b.high)
    return petri_stamp_for_range (MIN (a.low, 0), MAX (a.high, 0));
  return petri_stamp_for_range (a.low >> count, a.high >> count);
}

static PetriStamp
infer_binary (const PetriNode *node, PetriStamp a, PetriStamp b)
{
  switch (node->op)
    {
    case PETRI_IR_ADD:
      return fit (node->type, (Wide) a.low + b.low, (Wide) a.high + b.high);
    case PETRI_IR_SUB:
      return fit (node->type, (Wide) a.low - b.high, (Wide) a.high - b.low);
    case PETRI_IR_MUL:
      return infer_product (node->type, a, b);
    case PETRI_IR_DIV:
      if (b.low <= 0)
        return node->stamp;
      return petri_stamp_for_range (MIN (a.low / b.low, 0), MAX (a.high / b.low, 0));
    case PETRI_IR_REM:
      {
        Wide largest = MAX (MAX (-(Wide) b.low, b.high) - 1, 0);
        return fit (node->type, a.low >= 0 ? 0 : -largest, largest);
      }
    case PETRI_IR_AND:
      if (a.low < 0 && b.low < 0)
        return node->stamp;
      return petri_stamp_for_range (
          0, MIN (a.low < 0 ? G_MAXINT64 : a.high, b.low < 0 ? G_MAXINT64 : b.high));
    case PETRI_IR_OR:
    case PETRI_IR_XOR:
      if (a.low < 0 || b.low < 0)
        return node->stamp;
      return fit (node->type, 0, ((Wide) 1 << g_bit_storage ((gulong) (a.high | b.high))) - 1);
    case PETRI_IR_SHL:
    case PETRI_IR_SHR:
    case PETRI_IR_USHR:
      return infer_shift (node, a, b);
    case PETRI_IR_COMPARE:
      return petri_stamp_for_range (-1, 1);
    default:
      return node->stamp;
    }
}

/* A choice that the test looks at is bounded by it, as in a minimum. */
static PetriStamp
infer_choice (const PetriNode *select)
{
  PetriStamp choices[2];

  for (guint i = 0; i < 2; i++)
    {
      const PetriNode *choice = select->inputs[2 + i];
      PetriRelation test = i == 0 ? petri_node_get_test (select)
                                  : petri_relation_negate (petri_node_get_test (select));

      if (choice == test.b)
        test = petri_relation_mirror (test);
      choices[i] = choice == test.a ? petri_relation_narrow (test, test.a->stamp, test.b->stamp)
                                    : choice->stamp;
    }
  return petri_stamp_for_range (MIN (choices[0].low, choices[1].low),
                                MAX (choices[0].high, choices[1].high));
}

static PetriStamp
infer_integer (const PetriNode *node)
{
  PetriNode *const *inputs = node->inputs;

  switch (node->op)
    {
    case PETRI_IR_PHI:
      return petri_stamp_merge (inputs, node->input_count);
    case PETRI_IR_SELECT:
      return infer_choice (node);
    case PETRI_IR_NEG:
      return fit (node->type, -(Wide) inputs[0]->stamp.high, -(Wide) inputs[0]->stamp.low);
    case PETRI_IR_CONVERT:
      if (!petri_type_is_integer (inputs[0]->type))
        return node->stamp;
      return fit (node->type, inputs[0]->stamp.low, inputs[0]->stamp.high);
    case PETRI_IR_TRUNCATE:
      return petri_stamp_for_type (node->index);
    case PETRI_IR_LOAD:
      return petri_stamp_for_type (node->access.type);
    case PETRI_IR_BIT_COUNT:
    case PETRI_IR_LEADING_ZEROS:
    case PETRI_IR_TRAILING_ZEROS:
      return petri_stamp_for_range (0, (gint64) petri_type_get_size (inputs[0]->type) * 8);
    case PETRI_IR_ARRAY_LENGTH:
      return petri_stamp_for_range (0, PETRI_MAX_ARRAY_LENGTH);
    case PETRI_IR_CLASS_ID:
      return petri_stamp_for_range (0, PETRI_CLASS_ID_LIMIT - 1);
    default:
      return node->input_count == 2 ? infer_binary (node, inputs[0]->stamp, inputs[1]->stamp)
                                    : node->stamp;
    }
}

/* The values that can reach a phi through other phis. */
typedef struct
{
  PetriNode *phis[MAX_SOURCES];
  guint phi_count;
  PetriNode *values[MAX_SOURCES];
  guint value_count;
} Sources;

/* Returns FALSE if there are too many. */
static gboolean
add_source (Sources *self, PetriNode *node)
{
  for (guint i = 0; i < self->phi_count; i++)
    if (self->phis[i] == node)
      return TRUE;
  if (MAX (self->phi_count, self->value_count) == MAX_SOURCES)
    return FALSE;
  if (node->op != PETRI_IR_PHI || (node->stamp.is_exact && node->stamp.is_non_null))
    {
      self->values[self->value_count++] = node;
      return TRUE;
    }

  self->phis[self->phi_count++] = node;
  for (guint i = 0; i < node->input_count; i++)
    if (!add_source (self, petri_node_resolve (node->inputs[i])))
      return FALSE;
  return TRUE;
}

/* In a loop a phi may be among its own inputs, from which it would learn nothing. */
static PetriStamp
merge_choices (PetriNode *node)
{
  guint first = node->op == PETRI_IR_SELECT ? 2 : 0;
  Sources sources;

  sources.phi_count = sources.value_count = 0;
  if (node->op == PETRI_IR_PHI && node->block != NULL && petri_block_is_loop_header (node->block)
      && add_source (&sources, node))
    return merge_references (sources.values, sources.value_count);
  return merge_references (node->inputs + first, node->input_count - first);
}

void
petri_node_infer_stamp (PetriNode *self)
{
  if (petri_type_is_integer (self->type))
    {
      /* A pure node may move, so it keeps nothing that it learnt from earlier inputs. */
      if (petri_node_has (self, PETRI_TRAIT_PURE))
        self->stamp = petri_stamp_for_type (self->type);

      PetriStamp inferred = infer_integer (self);
      PetriStamp both = petri_stamp_for_range (MAX (inferred.low, self->stamp.low),
                                               MIN (inferred.high, self->stamp.high));

      /* Stamps contradict each other only in code that never runs. */
      if (both.low <= both.high)
        self->stamp = both;
    }
  else if (self->type == PETRI_TYPE_REFERENCE
           && (self->op == PETRI_IR_PHI || self->op == PETRI_IR_SELECT))
    {
      PetriStamp merged = merge_choices (self);

      merged.is_non_null |= self->stamp.is_non_null;
      if (merged.is_exact || self->stamp.klass == NULL)
        self->stamp = merged;
      self->stamp.is_non_null = merged.is_non_null;
    }
}

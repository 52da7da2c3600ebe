/* Operations that pick lanes, with the masks and the permutations of bytes that AVX-512 has. */
#include "x86-64/vectors.h"

#define WHOLE PETRI_MAX_VECTOR_SIZE

static const PetriX86Operand mask = { PETRI_X86_MASK };

/* Predicates of vpcmpd, by condition. */
static const guint8 predicates[] = { 0, 4, 1, 5, 6, 2, 1, 5, 6, 2 };

gboolean
petri_target_picks_lanes (void)
{
  return petri_target_get_vector_size () == WHOLE;
}

/* The memory from the lowest of a spread access's elements to the highest. */
typedef struct
{
  PetriX86Operand memory;
  guint size;           /* of an element */
  guint8 places[WHOLE]; /* by lane: its element's offset */
} Span;

/* Also puts the elements' bytes in the mask, so that no others are touched. */
static Span
find_span (PetriEmitter *self)
{
  const PetriNode *node = self->instruction->node;
  Span span = { petri_emit_address (self), petri_type_get_size (node->access.type) };
  gint pitch = node->spread * (gint) span.size;
  gint lowest = MIN (0, pitch * (node->lanes - 1));
  guint64 bytes = 0;

  for (gint i = 0; i < node->lanes; i++)
    {
      span.places[i] = (guint8) (i * pitch - lowest);
      bytes |= (guint64) ((1 << span.size) - 1) << span.places[i];
    }
  span.memory.value += lowest;
  span.memory.size = MAX (HALF, 1 << g_bit_storage (ABS (pitch) * node->lanes - 1));
  EMIT (KMOVQ, mask, petri_emit_literal (self, (gint64) bytes, sizeof bytes));
  return span;
}

/* Byte i of @result becomes byte @picks[i] of @source, which is another register. */
static void
permute (PetriEmitter *self, PetriX86Operand result, PetriX86Operand source, const guint8 *picks)
{
  result = x86_resize (result, source.size);
  EMIT (VMOVDQU, result, emit_table (self, picks, source.size));
  EMIT (VPERMB, result, result, source);
}

void
petri_emit_spread_load (PetriEmitter *self, PetriX86Operand result)
{
  Span span = find_span (self);
  guint8 picks[WHOLE] = { 0 };

  for (guint i = 0; i < self->instruction->node->lanes * span.size; i++)
    picks[i] = span.places[i / span.size] + i % span.size;
  petri_assembler_mask (self->assembler, TRUE);
  EMIT (VMOVDQU8, get_scratch (span.memory.size), span.memory);
  permute (self, result, get_scratch (span.memory.size), picks);
}

void
petri_emit_spread_store (PetriEmitter *self)
{
  const PetriNode *node = self->instruction->node;
  Span span = find_span (self);
  guint8 picks[WHOLE] = { 0 };

  for (guint lane = 0; lane < node->lanes; lane++)
    for (guint i = 0; i < span.size; i++)
      picks[span.places[lane] + i] = (guint8) (lane * petri_type_get_size (node->lane) + i);
  permute (self, get_scratch (0),
           get_input (self, 0, MAX (span.memory.size, get_size (self, node->lane))), picks);
  petri_assembler_mask (self->assembler, FALSE);
  EMIT (VMOVDQU8, span.memory, get_scratch (span.memory.size));
}

void
petri_emit_matches (PetriEmitter *self, PetriX86Operand result)
{
  const PetriNode *node = self->instruction->node;
  gboolean is_wide = petri_type_get_size (node->lane) == 8;
  gboolean is_floating = petri_type_is_floating (node->lane);

  X86_EMIT (self->assembler,
            is_floating                         ? (is_wide ? M (VCMPPD) : M (VCMPPS))
            : node->condition >= PETRI_IF_BELOW ? (is_wide ? M (VPCMPUQ) : M (VPCMPUD))
                                                : (is_wide ? M (VPCMPQ) : M (VPCMPD)),
            mask, get_input (self, 0, WHOLE), get_input (self, 1, WHOLE),
            is_floating ? get_floating_predicate (node)
                        : x86_immediate (predicates[node->condition]));
  EMIT (KMOVW, result, mask);
}

/* An index fits a byte, and the instructions take only as many of its bits as the part needs. */
void
petri_emit_look_up (PetriEmitter *self, PetriX86Operand result)
{
  static const ZydisMnemonic comparisons[] = { M (VPCMPUB), M (VPCMPUW), M (VPCMPUD) };
  static const ZydisMnemonic permutations[] = { M (VPERMB), M (VPERMW), M (VPERMD) };
  const PetriNode *node = self->instruction->node;
  guint scale = __builtin_ctz (petri_type_get_size (node->lane));
  PetriX86Operand indices = get_input (self, 0, WHOLE), part = get_input (self, 1, WHOLE);
  gint32 firsts[WHOLE / sizeof (gint32)];

  result = x86_resize (result, WHOLE);
  if (node->index == 0)
    return X86_EMIT (self->assembler, permutations[scale], result, indices, part);
  for (guint i = 0; i < G_N_ELEMENTS (firsts); i++)
    firsts[i] = node->index;
  X86_EMIT (self->assembler, comparisons[scale], mask, indices, emit_table (self, firsts, WHOLE),
            x86_immediate (predicates[PETRI_IF_ABOVE_OR_EQUAL]));
  EMIT (VMOVDQU, get_scratch (WHOLE), get_input (self, 2, WHOLE));
  petri_assembler_mask (self->assembler, FALSE);
  X86_EMIT (self->assembler, permutations[scale], get_scratch (WHOLE), indices, part);
  EMIT (VMOVDQU, result, get_scratch (WHOLE));
}

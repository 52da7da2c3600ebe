/* Comparing arrays of bytes a word at a time. Most are too short to repay a call; a recipe leaves
 * the path of the others open, for the leaf function. */
#include "intrinsics/table.h"
#include "target/target.h"

#define MAX_COMPARED_IN_LINE 64

/* Where two arrays first differ. */
typedef struct
{
  PetriNode *offset;
  PetriNode *words[2];
} Mismatch;

/* Goes on where @length is short. Returns the path where it is not. */
static PetriPath
require_short (PetriParser *parser, PetriNode *length)
{
  PetriNode *limit = petri_constant_int (parser->graph, MAX_COMPARED_IN_LINE);

  return petri_parser_branch (parser, (PetriRelation){ PETRI_IF_LESS_OR_EQUAL, length, limit },
                              0.95F);
}

/* Delivers @if_same if the words that hold the first @length bytes are alike, and otherwise goes
 * on.
 */
static Mismatch
find_mismatch (PetriParser *parser, PetriInvocation call, PetriNode *length, PetriNode *if_same,
               float chance)
{
  const PetriMemoryAccess word = { PETRI_ARRAY_ELEMENTS_OFFSET, 0, PETRI_TYPE_LONG,
                                   PETRI_PLACE_UNSAFE };
  PetriGraph *graph = parser->graph;
  PetriNode *zero = petri_constant_int (graph, 0);
  PetriBlock *header = petri_block_new (graph);

  petri_block_jump (graph, parser->path.block, header);
  parser->path.block = header;

  Mismatch found = { petri_parser_add (parser, PETRI_IR_PHI, PETRI_TYPE_INT, 2,
                                       (PetriNode *[]){ zero, zero }) };
  PetriPath more = petri_parser_branch (
      parser, (PetriRelation){ PETRI_IF_ABOVE_OR_EQUAL, found.offset, length }, 0.3F);
  petri_intrinsic_finish (parser, call, if_same);
  parser->path = more;

  for (guint i = 0; i < 2; i++)
    found.words[i] = petri_parser_load (parser, call.arguments[i], found.offset, word);
  more = petri_parser_branch (
      parser, (PetriRelation){ PETRI_IF_NOT_EQUAL, found.words[0], found.words[1] }, chance);
  found.offset->inputs[1] =
      petri_emit_immediate ((PetriCursor){ graph, more.block }, PETRI_IR_ADD, found.offset, 8);
  found.offset->input_count = 1 + !more.is_dead;
  if (!more.is_dead)
    petri_block_jump (graph, more.block, header);
  return found;
}

/* The padding after an array's last element is always zero. The variant says whether an array may
 * be null. */
static gboolean
build_equals (PetriParser *parser, PetriInvocation call, const PetriRecipe *self)
{
  PetriNode *no = petri_constant_int (parser->graph, 0);

  for (guint i = 0; self->variant && i < 2; i++)
    petri_intrinsic_require (parser, call, petri_parser_test_non_null (parser, call.arguments[i]));

  PetriNode *length = petri_parser_get_length (parser, call.arguments[0]);
  PetriPath same =
      petri_parser_branch (parser,
                           (PetriRelation){ PETRI_IF_NOT_EQUAL, length,
                                            petri_parser_get_length (parser, call.arguments[1]) },
                           0.4F);
  petri_intrinsic_finish (parser, call, no);
  parser->path = same;

  PetriPath if_long = require_short (parser, length);
  find_mismatch (parser, call, length, petri_constant_int (parser->graph, 1), 0.2F);
  petri_intrinsic_finish (parser, call, no);
  parser->path = if_long;
  return if_long.is_dead;
}

static PetriNode *
get_byte (PetriCursor here, PetriNode *word, PetriNode *shift)
{
  PetriNode *shifted = petri_emit_binary (here, PETRI_IR_USHR, word, shift);

  return petri_emit_immediate (here, PETRI_IR_AND,
                               petri_emit_convert (here, PETRI_TYPE_INT, shifted), G_MAXUINT8);
}

static gboolean
build_compare (PetriParser *parser, PetriInvocation call, const PetriRecipe *self)
{
  if (G_BYTE_ORDER != G_LITTLE_ENDIAN || !petri_target_supports (PETRI_IR_TRAILING_ZEROS))
    return FALSE;

  PetriNode *first = petri_parser_get_length (parser, call.arguments[0]);
  PetriNode *second = petri_parser_get_length (parser, call.arguments[1]);
  PetriNode *by_length =
      petri_emit_binary (petri_parser_here (parser), PETRI_IR_SUB, first, second);
  PetriNode *shared = petri_emit_select (
      petri_parser_here (parser), (PetriRelation){ PETRI_IF_LESS, first, second }, first, second);
  PetriPath if_long = require_short (parser, shared);
  Mismatch found = find_mismatch (parser, call, shared, by_length, 0.7F);

  PetriCursor here = petri_parser_here (parser);
  PetriNode *bit =
      petri_emit_unary (here, PETRI_IR_TRAILING_ZEROS, PETRI_TYPE_INT,
                        petri_emit_binary (here, PETRI_IR_XOR, found.words[0], found.words[1]));
  PetriNode *shift = petri_emit_immediate (here, PETRI_IR_AND, bit, ~7);
  PetriNode *index = petri_emit_binary (here, PETRI_IR_ADD, found.offset,
                                        petri_emit_immediate (here, PETRI_IR_USHR, bit, 3));
  PetriNode *by_byte =
      petri_emit_binary (here, PETRI_IR_SUB, get_byte (here, found.words[0], shift),
                         get_byte (here, found.words[1], shift));

  petri_intrinsic_finish (parser, call,
                          petri_emit_select (here, (PetriRelation){ PETRI_IF_LESS, index, shared },
                                             by_byte, by_length));
  parser->path = if_long;
  return if_long.is_dead;
}

const PetriRecipe petri_comparison_recipes[PETRI_INTRINSIC_COUNT] = {
  [PETRI_INTRINSIC_BYTES_EQUAL] = { build_equals, FALSE },
  [PETRI_INTRINSIC_BYTE_ARRAYS_EQUAL] = { build_equals, TRUE },
  [PETRI_INTRINSIC_BYTES_COMPARE] = { build_compare },
};

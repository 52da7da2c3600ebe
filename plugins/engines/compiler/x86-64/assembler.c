/* The assembler. Instructions of a fixed length go straight into a buffer. Branches and padding,
 * whose lengths depend on where things end up, are kept aside as gaps until the end. */
#include "x86-64/assembler.h"

#include <Zydis/Encoder.h>
#include <string.h>

#define SHORT_BRANCH_SIZE 2
#define LONG_JUMP_SIZE 5
#define LONG_BRANCH_SIZE 6
#define CALL_SIZE 5

/* DWARF's instruction that moves on through the code. */
#define CFA_ADVANCE_LOC4 0x04

/* A store within one such block is seen whole by a processor that is fetching instructions. */
#define FETCH_BLOCK_SIZE 16

/* Holds the place of a label's address. */
static const gint32 unknown_address = G_MAXINT32;

typedef enum __attribute__ ((packed))
{
  GAP_BRANCH,
  GAP_BRANCH_OUT,
  GAP_CALL,
  GAP_PATCHABLE_CALL,
  GAP_PADDING,
  GAP_ADDRESS, /* takes no room: the four bytes before it are a label's address */
} GapKind;

typedef struct
{
  GapKind kind;
  PetriConditionCode condition;
  guint8 size;
  guint8 limit;     /* of padding */
  guint32 target;   /* a label, an address or an alignment */
  guint32 position; /* in the buffer */
  guint32 growth;   /* the sizes of the gaps before it */
} Gap;

typedef struct
{
  guint32 position;
  guint32 next_gap : 30;
  guint32 section : 2;
} Place;

typedef struct
{
  PetriLabel label;
  guint8 size;
  guint8 bytes[7];
} Rule;

typedef struct
{
  GByteArray *bytes;
  GArray *gaps;
  GArray *rules;
} Section;

struct PetriAssembler
{
  Section sections[PETRI_SECTION_COUNT];
  PetriSection section;
  GByteArray *bytes; /* these two are that section's */
  GArray *gaps;
  GArray *labels; /* of Place */
  gboolean masks_next;
  gboolean clears_unmasked;
};

PetriAssembler *
petri_assembler_new (void)
{
  PetriAssembler *self = g_new0 (PetriAssembler, 1);

  for (guint i = 0; i < PETRI_SECTION_COUNT; i++)
    self->sections[i] = (Section){ g_byte_array_sized_new (1024),
                                   g_array_sized_new (FALSE, FALSE, sizeof (Gap), 64),
                                   g_array_new (FALSE, FALSE, sizeof (Rule)) };
  petri_assembler_switch (self, PETRI_SECTION_MAIN);
  self->labels = g_array_sized_new (FALSE, FALSE, sizeof (Place), 256);
  petri_assembler_mark (self);
  return self;
}

void
petri_assembler_free (PetriAssembler *self)
{
  for (guint i = 0; i < PETRI_SECTION_COUNT; i++)
    {
      g_byte_array_unref (self->sections[i].bytes);
      g_array_unref (self->sections[i].gaps);
      g_array_unref (self->sections[i].rules);
    }
  g_array_unref (self->labels);
  g_free (self);
}

PetriSection
petri_assembler_switch (PetriAssembler *self, PetriSection section)
{
  PetriSection previous = self->section;

  self->section = section;
  self->bytes = self->sections[section].bytes;
  self->gaps = self->sections[section].gaps;
  return previous;
}

static void
add_gap (PetriAssembler *self, Gap gap)
{
  gap.position = self->bytes->len;
  g_array_append_val (self->gaps, gap);
}

static ZydisRegister
name_register (PetriRegister number, guint size)
{
  if (number == PETRI_NO_REGISTER)
    return ZYDIS_REGISTER_NONE;
  if (number >= XMM0)
    return (size == 64   ? ZYDIS_REGISTER_ZMM0
            : size == 32 ? ZYDIS_REGISTER_YMM0
                         : ZYDIS_REGISTER_XMM0)
           + (number - XMM0);
  switch (size)
    {
    case 1:
      return number < RSP ? ZYDIS_REGISTER_AL + number : ZYDIS_REGISTER_SPL + (number - RSP);
    case 2:
      return ZYDIS_REGISTER_AX + number;
    case 4:
      return ZYDIS_REGISTER_EAX + number;
    default:
      return ZYDIS_REGISTER_RAX + number;
    }
}

static void
describe_operand (const PetriX86Operand *operand, ZydisEncoderOperand *description)
{
  switch (operand->kind)
    {
    case PETRI_X86_REGISTER:
      description->type = ZYDIS_OPERAND_TYPE_REGISTER;
      description->reg.value = name_register (operand->base, operand->size);
      break;
    case PETRI_X86_MASK:
      description->type = ZYDIS_OPERAND_TYPE_REGISTER;
      description->reg.value = ZYDIS_REGISTER_K1;
      break;
    case PETRI_X86_MEMORY:
      description->type = ZYDIS_OPERAND_TYPE_MEMORY;
      description->mem.base = name_register (operand->base, 8);
      description->mem.index = name_register (operand->index, 8);
      description->mem.scale = operand->index == PETRI_NO_REGISTER ? 0 : 1 << operand->shift;
      description->mem.displacement = operand->label != 0 ? unknown_address : operand->value;
      description->mem.size = operand->size;
      break;
    default:
      description->type = ZYDIS_OPERAND_TYPE_IMMEDIATE;
      description->imm.s = operand->value;
    }
}

static gboolean
needs_evex (ZydisMnemonic mnemonic, const PetriX86Operand *operands, guint count)
{
  for (guint i = 0; i < count; i++)
    if (operands[i].kind == PETRI_X86_REGISTER && operands[i].size == PETRI_MAX_VECTOR_SIZE)
      return TRUE;
  return mnemonic == ZYDIS_MNEMONIC_VPMULLQ || mnemonic == ZYDIS_MNEMONIC_VPOPCNTD
         || mnemonic == ZYDIS_MNEMONIC_VPOPCNTQ || mnemonic == ZYDIS_MNEMONIC_VPMINSQ
         || mnemonic == ZYDIS_MNEMONIC_VPMAXSQ || mnemonic == ZYDIS_MNEMONIC_VCVTQQ2PD
         || mnemonic == ZYDIS_MNEMONIC_VPERMB;
}

/* Since lanes can be masked, even a bitwise instruction says how wide they are. */
static ZydisMnemonic
get_evex_mnemonic (ZydisMnemonic mnemonic)
{
  switch (mnemonic)
    {
    case ZYDIS_MNEMONIC_VPAND:
      return ZYDIS_MNEMONIC_VPANDD;
    case ZYDIS_MNEMONIC_VPOR:
      return ZYDIS_MNEMONIC_VPORD;
    case ZYDIS_MNEMONIC_VPXOR:
      return ZYDIS_MNEMONIC_VPXORD;
    case ZYDIS_MNEMONIC_VMOVDQU:
      return ZYDIS_MNEMONIC_VMOVDQU32;
    default:
      return mnemonic;
    }
}

/* AVX-512's instructions name a mask after their result. k0 means every lane. */
static void
ask_for_evex (PetriAssembler *self, ZydisEncoderRequest *request)
{
  request->allowed_encodings = ZYDIS_ENCODABLE_ENCODING_EVEX;
  request->mnemonic = get_evex_mnemonic (request->mnemonic);
  for (guint i = request->operand_count++; i > 1; i--)
    request->operands[i] = request->operands[i - 1];
  request->operands[1] = (ZydisEncoderOperand){ ZYDIS_OPERAND_TYPE_REGISTER,
                                                .reg.value = self->masks_next ? ZYDIS_REGISTER_K1
                                                                              : ZYDIS_REGISTER_K0 };
  request->evex.zeroing_mask = self->masks_next && self->clears_unmasked;
  self->masks_next = FALSE;
}

static void
encode (PetriAssembler *self, ZydisMnemonic mnemonic, const PetriX86Operand *operands, guint count)
{
  ZydisEncoderRequest request = { .machine_mode = ZYDIS_MACHINE_MODE_LONG_64,
                                  .allowed_encodings = ZYDIS_ENCODABLE_ENCODING_LEGACY
                                                       | ZYDIS_ENCODABLE_ENCODING_VEX,
                                  .mnemonic = mnemonic,
                                  .operand_count = count };
  guint8 encoding[ZYDIS_MAX_INSTRUCTION_LENGTH];
  ZyanUSize length = sizeof encoding;
  PetriLabel label = 0;

  for (guint i = 0; i < count; i++)
    {
      describe_operand (&operands[i], &request.operands[i]);
      label |= operands[i].label;
    }
  /* Its fourth register is encoded in an immediate. */
  request.operands[3].reg.is4 = mnemonic == ZYDIS_MNEMONIC_VPBLENDVB;
  if (self->masks_next || needs_evex (mnemonic, operands, count))
    ask_for_evex (self, &request);
  if (ZYAN_FAILED (ZydisEncoderEncodeInstruction (&request, encoding, &length)))
    g_error ("%s has no encoding with these operands", ZydisMnemonicGetString (mnemonic));

  if (label == 0)
    return petri_assembler_emit_bytes (self, encoding, length);

  const guint8 *displacement = memmem (encoding, length, &unknown_address, sizeof unknown_address);
  guint head = displacement - encoding + sizeof unknown_address;
  petri_assembler_emit_bytes (self, encoding, head);
  add_gap (self, (Gap){ GAP_ADDRESS, .target = label });
  petri_assembler_emit_bytes (self, encoding + head, length - head);
}

typedef struct
{
  ZydisMnemonic mnemonic;
  gboolean reads_result; /* it names that register again, as its first input */
} VexForm;

#define VEX(name, reads_result) [ZYDIS_MNEMONIC_##name] = { ZYDIS_MNEMONIC_V##name, reads_result }

static const VexForm vex_forms[] = {
  VEX (MOVAPS, FALSE),    VEX (MOVD, FALSE),    VEX (MOVQ, FALSE),    VEX (MOVSS, FALSE),
  VEX (MOVSD, FALSE),     VEX (UCOMISS, FALSE), VEX (UCOMISD, FALSE), VEX (CVTTSS2SI, FALSE),
  VEX (CVTTSD2SI, FALSE), VEX (CVTSI2SS, TRUE), VEX (CVTSI2SD, TRUE), VEX (CVTSS2SD, TRUE),
  VEX (CVTSD2SS, TRUE),   VEX (ANDPS, TRUE),    VEX (ORPS, TRUE),     VEX (XORPS, TRUE),
  VEX (SQRTSS, TRUE),     VEX (SQRTSD, TRUE),   VEX (ROUNDSD, TRUE),  VEX (MINSS, TRUE),
  VEX (MINSD, TRUE),      VEX (MAXSS, TRUE),    VEX (MAXSD, TRUE),
};

/* An SSE instruction takes its VEX form where there is one: in its old form, between operations on
 * wide vectors, it can take hundreds of cycles. */
void
petri_assembler_emit (PetriAssembler *self, ZydisMnemonic mnemonic, const PetriX86Operand *operands,
                      guint count)
{
  VexForm form = mnemonic < G_N_ELEMENTS (vex_forms) ? vex_forms[mnemonic] : (VexForm){ 0 };
  PetriX86Operand longer[ZYDIS_ENCODER_MAX_OPERANDS];

  if (form.mnemonic == 0 || !__builtin_cpu_supports ("avx"))
    return encode (self, mnemonic, operands, count);
  longer[0] = operands[0];
  memcpy (longer + form.reads_result, operands, count * sizeof *operands);
  encode (self, form.mnemonic, longer, count + form.reads_result);
}

void
petri_assembler_emit_bytes (PetriAssembler *self, gconstpointer bytes, guint count)
{
  g_byte_array_append (self->bytes, bytes, count);
}

void
petri_assembler_lock (PetriAssembler *self)
{
  petri_assembler_emit_bytes (self, "\xf0", 1);
}

void
petri_assembler_mask (PetriAssembler *self, gboolean clears)
{
  self->masks_next = TRUE;
  self->clears_unmasked = clears;
}

PetriLabel
petri_assembler_new_label (PetriAssembler *self)
{
  Place unbound = { G_MAXUINT32, 0 };

  g_array_append_val (self->labels, unbound);
  return self->labels->len - 1;
}

void
petri_assembler_bind (PetriAssembler *self, PetriLabel label)
{
  g_array_index (self->labels, Place, label) =
      (Place){ self->bytes->len, self->gaps->len, self->section };
}

PetriLabel
petri_assembler_mark (PetriAssembler *self)
{
  PetriLabel label = petri_assembler_new_label (self);

  petri_assembler_bind (self, label);
  return label;
}

static guint
get_long_branch_size (PetriConditionCode condition)
{
  return condition == PETRI_CC_ALWAYS ? LONG_JUMP_SIZE : LONG_BRANCH_SIZE;
}

void
petri_assembler_branch (PetriAssembler *self, PetriConditionCode condition, PetriLabel target)
{
  add_gap (self, (Gap){ GAP_BRANCH, condition, SHORT_BRANCH_SIZE, .target = target });
}

void
petri_assembler_call (PetriAssembler *self, gconstpointer target)
{
  add_gap (self, (Gap){ GAP_CALL, .size = CALL_SIZE, .target = GPOINTER_TO_UINT (target) });
}

void
petri_assembler_branch_out (PetriAssembler *self, PetriConditionCode condition,
                            gconstpointer target)
{
  add_gap (self, (Gap){ GAP_BRANCH_OUT, condition, get_long_branch_size (condition),
                        .target = GPOINTER_TO_UINT (target) });
}

void
petri_assembler_patchable_call (PetriAssembler *self, gconstpointer target)
{
  add_gap (self, (Gap){ GAP_PATCHABLE_CALL, .target = GPOINTER_TO_UINT (target) });
}

void
petri_assembler_align (PetriAssembler *self, guint alignment, guint limit)
{
  add_gap (self, (Gap){ GAP_PADDING, .limit = limit, .target = alignment });
}

void
petri_assembler_emit_address (PetriAssembler *self, PetriLabel label)
{
  const guint32 half = 0;

  petri_assembler_emit_bytes (self, &half, sizeof half);
  add_gap (self, (Gap){ GAP_ADDRESS, .target = label });
  petri_assembler_emit_bytes (self, &half, sizeof half);
}

guint32
petri_assembler_get_offset (const PetriAssembler *self, PetriLabel label)
{
  Place place = g_array_index (self->labels, Place, label);

  g_assert (place.position != G_MAXUINT32);
  return place.position + g_array_index (self->gaps, Gap, place.next_gap).growth;
}

static void
place_gaps (PetriAssembler *self)
{
  guint32 growth = 0;

  for (guint i = 0; i < self->gaps->len; i++)
    {
      Gap *gap = &g_array_index (self->gaps, Gap, i);
      guint32 offset = gap->position + growth;

      if (gap->kind == GAP_PADDING)
        {
          guint padding = -offset & (gap->target - 1);
          gap->size = padding <= gap->limit ? padding : 0;
        }
      else if (gap->kind == GAP_PATCHABLE_CALL)
        {
          guint room = -(offset + 1) % FETCH_BLOCK_SIZE;
          gap->size = CALL_SIZE + (room < sizeof (gint32) ? room : 0);
        }
      gap->growth = growth;
      growth += gap->size;
    }
}

/* Branches start short and only grow, so this settles. */
static gboolean
lengthen_branches (PetriAssembler *self)
{
  gboolean changed = FALSE;

  for (guint i = 0; i < self->gaps->len; i++)
    {
      Gap *gap = &g_array_index (self->gaps, Gap, i);
      if (gap->kind != GAP_BRANCH || gap->size != SHORT_BRANCH_SIZE)
        continue;

      gint32 distance = (gint32) (petri_assembler_get_offset (self, gap->target)
                                  - (gap->position + gap->growth + gap->size));
      if (distance != (gint8) distance)
        {
          gap->size = get_long_branch_size (gap->condition);
          changed = TRUE;
        }
    }
  return changed;
}

/* Appends the other sections to the main one. */
static void
join_sections (PetriAssembler *self)
{
  Place starts[PETRI_SECTION_COUNT] = { 0 };

  petri_assembler_switch (self, PETRI_SECTION_MAIN);
  for (guint i = PETRI_SECTION_MAIN + 1; i < PETRI_SECTION_COUNT; i++)
    {
      const Section *section = &self->sections[i];

      starts[i] = (Place){ self->bytes->len, self->gaps->len };
      for (guint gap = 0; gap < section->gaps->len; gap++)
        g_array_index (section->gaps, Gap, gap).position += starts[i].position;
      g_array_append_vals (self->gaps, section->gaps->data, section->gaps->len);
      g_byte_array_append (self->bytes, section->bytes->data, section->bytes->len);
    }
  for (guint i = 0; i < self->labels->len; i++)
    {
      Place *place = &g_array_index (self->labels, Place, i);

      place->position += starts[place->section].position;
      place->next_gap += starts[place->section].next_gap;
    }
}

gsize
petri_assembler_finish (PetriAssembler *self)
{
  join_sections (self);
  PetriLabel end = petri_assembler_mark (self);

  /* Every label needs a gap after it. */
  petri_assembler_align (self, 1, 0);
  do
    place_gaps (self);
  while (lengthen_branches (self));
  return petri_assembler_get_offset (self, end);
}

static void
write_word (guint8 *end, guint32 word)
{
  memcpy (end - sizeof word, &word, sizeof word);
}

static void
write_branch (const Gap *gap, guint8 *start, guint32 target)
{
  guint8 *end = start + gap->size;
  guint32 distance = target - GPOINTER_TO_UINT (end);
  gboolean always = gap->condition == PETRI_CC_ALWAYS;

  if (gap->size == SHORT_BRANCH_SIZE)
    {
      start[0] = always ? 0xeb : 0x70 + gap->condition;
      start[1] = (guint8) distance;
      return;
    }
  start[0] = always ? 0xe9 : 0x0f;
  start[1] = 0x80 + gap->condition;
  write_word (end, distance);
}

static void
write_gap (const PetriAssembler *self, const Gap *gap, guint8 *code)
{
  guint8 *start = code + gap->position + gap->growth;
  guint8 *end = start + gap->size;
  guint32 origin = GPOINTER_TO_UINT (code);

  switch (gap->kind)
    {
    case GAP_BRANCH:
      write_branch (gap, start, origin + petri_assembler_get_offset (self, gap->target));
      break;
    case GAP_BRANCH_OUT:
      write_branch (gap, start, gap->target);
      break;
    case GAP_CALL:
    case GAP_PATCHABLE_CALL:
      ZydisEncoderNopFill (start, gap->size - CALL_SIZE);
      end[-CALL_SIZE] = 0xe8;
      write_word (end, gap->target - GPOINTER_TO_UINT (end));
      break;
    case GAP_PADDING:
      ZydisEncoderNopFill (start, gap->size);
      break;
    case GAP_ADDRESS:
      write_word (end, origin + petri_assembler_get_offset (self, gap->target));
      break;
    }
}

void
petri_assembler_copy (const PetriAssembler *self, guint8 *destination)
{
  guint32 copied = 0;

  for (guint i = 0; i < self->gaps->len; i++)
    {
      const Gap *gap = &g_array_index (self->gaps, Gap, i);

      memcpy (destination + copied + gap->growth, self->bytes->data + copied,
              gap->position - copied);
      copied = gap->position;
      write_gap (self, gap, destination);
    }
}

void
petri_assembler_add_rule (PetriAssembler *self, const guint8 *bytes, guint count)
{
  Rule rule = { petri_assembler_mark (self), count };

  g_assert (count <= sizeof rule.bytes);
  memcpy (rule.bytes, bytes, count);
  g_array_append_val (self->sections[self->section].rules, rule);
}

void
petri_assembler_append_rules (const PetriAssembler *self, GByteArray *output)
{
  guint32 offset = 0;

  for (const Section *section = self->sections; section < self->sections + PETRI_SECTION_COUNT;
       section++)
    for (guint i = 0; i < section->rules->len; i++)
      {
        const Rule *rule = &g_array_index (section->rules, Rule, i);
        guint32 distance = petri_assembler_get_offset (self, rule->label) - offset;

        g_byte_array_append (output, &(guint8){ CFA_ADVANCE_LOC4 }, 1);
        g_byte_array_append (output, (const guint8 *) &distance, sizeof distance);
        g_byte_array_append (output, rule->bytes, rule->size);
        offset += distance;
      }
}

#define BY_CONDITION(prefix)                                                                      \
  {                                                                                               \
    prefix##O, prefix##NO, prefix##B, prefix##NB, prefix##Z, prefix##NZ, prefix##BE, prefix##NBE, \
        prefix##S, prefix##NS, prefix##P, prefix##NP, prefix##L, prefix##NL, prefix##LE,          \
        prefix##NLE                                                                               \
  }

ZydisMnemonic
x86_get_conditional_move (PetriConditionCode condition)
{
  static const ZydisMnemonic mnemonics[] = BY_CONDITION (ZYDIS_MNEMONIC_CMOV);
  return mnemonics[condition];
}

ZydisMnemonic
x86_get_conditional_set (PetriConditionCode condition)
{
  static const ZydisMnemonic mnemonics[] = BY_CONDITION (ZYDIS_MNEMONIC_SET);
  return mnemonics[condition];
}

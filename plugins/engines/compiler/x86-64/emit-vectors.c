/* Operations on vectors, with AVX2 or AVX-512. */
#include "x86-64/vectors.h"

#include <math.h>
#include <petri/x86-64/wide-vectors.h>
#include <string.h>

#define LANE_TYPES "BSIJFD"

/* Predicates of vcmpps. */
#define IS_ORDERED 0x07
#define IS_AT_LEAST 0x1d

#define BITWISE(name)                                          \
  {                                                            \
    M (name), M (name), M (name), M (name), M (name), M (name) \
  }

/* By operation, and then in the order of LANE_TYPES; 0 where there is none. */
static const ZydisMnemonic mnemonics[PETRI_IR_OP_COUNT][6] = {
  [PETRI_IR_ADD] = { M (VPADDB), M (VPADDW), M (VPADDD), M (VPADDQ), M (VADDPS), M (VADDPD) },
  [PETRI_IR_SUB] = { M (VPSUBB), M (VPSUBW), M (VPSUBD), M (VPSUBQ), M (VSUBPS), M (VSUBPD) },
  [PETRI_IR_MUL] = { 0, M (VPMULLW), M (VPMULLD), M (VPMULDQ), M (VMULPS), M (VMULPD) },
  [PETRI_IR_DIV] = { [4] = M (VDIVPS), M (VDIVPD) },
  [PETRI_IR_AND] = BITWISE (VPAND),
  [PETRI_IR_OR] = BITWISE (VPOR),
  [PETRI_IR_XOR] = BITWISE (VPXOR),
  [PETRI_IR_SHL] = { 0, M (VPSLLW), M (VPSLLD), M (VPSLLQ) },
  [PETRI_IR_SHR] = { 0, M (VPSRAW), M (VPSRAD) },
  [PETRI_IR_USHR] = { 0, M (VPSRLW), M (VPSRLD), M (VPSRLQ) },
  [PETRI_IR_MIN] = { [2] = M (VPMINSD), M (VPMINSQ) },
  [PETRI_IR_MAX] = { [2] = M (VPMAXSD), M (VPMAXSQ) },
  [PETRI_IR_FLOAT_MIN] = { [4] = M (VMINPS), M (VMINPD) },
  [PETRI_IR_FLOAT_MAX] = { [4] = M (VMAXPS), M (VMAXPD) },
  [PETRI_IR_FMA] = { [4] = M (VFMADD231PS), M (VFMADD231PD) },
  [PETRI_IR_SQRT] = { [4] = M (VSQRTPS), M (VSQRTPD) },
  [PETRI_IR_ROUND] = { [5] = M (VROUNDPD) },
  [PETRI_IR_REVERSE_BYTES] = { [2] = M (VPSHUFB), M (VPSHUFB) },
  [PETRI_IR_BIT_COUNT] = { [2] = M (VPOPCNTD), M (VPOPCNTQ) },
  [PETRI_IR_SELECT] = { [2] = M (VPBLENDVB), M (VPBLENDVB), M (VPBLENDVB), M (VPBLENDVB) },
  [PETRI_IR_BROADCAST] = { M (VPBROADCASTB), M (VPBROADCASTW), M (VPBROADCASTD), M (VPBROADCASTQ),
                           M (VPBROADCASTD), M (VPBROADCASTQ) },
};

static ZydisMnemonic
find_mnemonic (PetriIrOp op, PetriType lane)
{
  const char *place = strchr (LANE_TYPES, lane);

  return place != NULL ? mnemonics[op][place - LANE_TYPES] : 0;
}

static gboolean
has_avx512 (void)
{
  return CPU_FEATURE_ACTIVE (AVX512VL) && CPU_FEATURE_ACTIVE (AVX512DQ);
}

guint
petri_target_get_vector_size (void)
{
  if (petri_has_wide_vectors ())
    return PETRI_MAX_VECTOR_SIZE;
  return __builtin_cpu_supports ("avx2") ? PETRI_COMMON_VECTOR_SIZE : 0;
}

/* The others would need mask registers, or shuffles across the whole vector. */
gboolean
petri_target_supports_widest_lanes (PetriIrOp op, PetriType type, PetriType from)
{
  switch (op)
    {
    case PETRI_IR_SELECT:
    case PETRI_IR_FLOAT_MIN:
    case PETRI_IR_FLOAT_MAX:
    case PETRI_IR_ROUND:
      return FALSE;
    case PETRI_IR_DIV:
    case PETRI_IR_REM:
      return petri_type_is_floating (type);
    case PETRI_IR_CONVERT:
      return type != PETRI_TYPE_INT || from == PETRI_TYPE_LONG;
    default:
      return TRUE;
    }
}

gboolean
petri_target_multiplies_whole_longs (void)
{
  return has_avx512 ();
}

gboolean
petri_target_supports_lanes (PetriIrOp op, PetriType type, PetriType from)
{
  if (op == PETRI_IR_BIT_COUNT)
    return has_avx512 () && CPU_FEATURE_ACTIVE (AVX512_VPOPCNTDQ);
  if (type == PETRI_TYPE_LONG && (op == PETRI_IR_MIN || op == PETRI_IR_MAX))
    return has_avx512 ();
  if (op == PETRI_IR_CONVERT && from == PETRI_TYPE_LONG && type == PETRI_TYPE_DOUBLE)
    return has_avx512 ();
  if (op != PETRI_IR_CONVERT)
    return find_mnemonic (op, type) != 0;
  return !(from == PETRI_TYPE_LONG && petri_type_is_floating (type))
         && !(type == PETRI_TYPE_LONG && petri_type_is_floating (from));
}

/* Between a register and exactly as much memory as the other operand has. */
static void
transfer (PetriEmitter *self, PetriX86Operand to, PetriX86Operand from)
{
  guint size = x86_is_vector (to) ? from.size : to.size;

  X86_EMIT (self->assembler,
            size == 4   ? M (VMOVD)
            : size == 8 ? M (VMOVQ)
                        : M (VMOVDQU),
            fit (to, size), fit (from, size));
}

/* Keeps the low @kept bytes of each lane of @width bytes. Shuffles work within each half of a
 * register, so the halves are brought together afterwards. */
static void
narrow (PetriEmitter *self, PetriX86Operand to, PetriX86Operand from, guint width, guint kept)
{
  guint8 picks[PETRI_COMMON_VECTOR_SIZE];

  if (from.size == PETRI_MAX_VECTOR_SIZE)
    return X86_EMIT (self->assembler,
                     width == 8   ? M (VPMOVQD)
                     : width == 2 ? M (VPMOVWB)
                     : kept == 2  ? M (VPMOVDW)
                                  : M (VPMOVDB),
                     x86_resize (to, from.size / width * kept), from);
  for (guint i = 0; i < sizeof picks; i++)
    picks[i] = (guint8) ((i % HALF / kept * width + i % kept) % HALF);
  to = x86_resize (to, from.size);
  EMIT (VPSHUFB, to, from, emit_table (self, picks, from.size));
  if (from.size == HALF)
    return;
  EMIT (VPERMQ, to, to, x86_immediate (0x08));
  if (width / kept == 4)
    EMIT (VPSHUFD, fit (to, HALF), fit (to, HALF), x86_immediate (0x08));
}

static void
emit_load (PetriEmitter *self, PetriX86Operand result, PetriType lane)
{
  PetriType type = self->instruction->access.type;
  gboolean is_spread = self->instruction->node->spread != 1;
  gboolean extends = petri_type_get_size (type) != petri_type_get_size (lane);
  PetriX86Operand elements = is_spread
                                 ? fit (result, get_size (self, type))
                                 : x86_resize (petri_emit_address (self), get_size (self, type));

  if (is_spread)
    petri_emit_spread_load (self, result);
  else if (!extends)
    transfer (self, result, elements);
  if (extends)
    X86_EMIT (self->assembler,
              lane == PETRI_TYPE_SHORT  ? M (VPMOVSXBW)
              : type == PETRI_TYPE_BYTE ? M (VPMOVSXBD)
              : type == PETRI_TYPE_CHAR ? M (VPMOVZXWD)
                                        : M (VPMOVSXWD),
              result, elements);
}

static void
emit_store (PetriEmitter *self, PetriType lane)
{
  PetriType type = self->instruction->access.type;
  PetriX86Operand value = get_input (self, 0, get_size (self, lane));

  if (petri_type_get_size (type) < petri_type_get_size (lane))
    {
      narrow (self, get_scratch (0), value, petri_type_get_size (lane), petri_type_get_size (type));
      value = get_scratch (0);
    }
  transfer (self, x86_resize (petri_emit_address (self), get_size (self, type)), value);
}

/* The processor gives the smallest int for NaN and for all that is out of range. Java wants zero
 * for the first, and the largest int for what is too large. */
static void
emit_truncation (PetriEmitter *self, PetriX86Operand result, PetriX86Operand value, PetriType from)
{
  static const float too_large[8] = { [0 ... 7] = 0x1p31F };
  static const double largest[4] = { [0 ... 3] = G_MAXINT32 };
  PetriX86Operand number = get_scratch (value.size);

  X86_EMIT (self->assembler, from == PETRI_TYPE_FLOAT ? M (VCMPPS) : M (VCMPPD), number, value,
            value, x86_immediate (IS_ORDERED));
  EMIT (VPAND, number, number, value);
  if (from == PETRI_TYPE_DOUBLE)
    {
      EMIT (VMINPD, number, number, emit_table (self, largest, value.size));
      return EMIT (VCVTTPD2DQ, result, number);
    }
  EMIT (VCVTTPS2DQ, result, number);
  EMIT (VCMPPS, number, number, emit_table (self, too_large, value.size),
        x86_immediate (IS_AT_LEAST));
  EMIT (VPXOR, result, result, number);
}

static void
emit_conversion (PetriEmitter *self, PetriX86Operand result, PetriType to, PetriType from)
{
  PetriX86Operand value = get_input (self, 0, get_size (self, from));

  if (from == PETRI_TYPE_LONG && to == PETRI_TYPE_DOUBLE)
    EMIT (VCVTQQ2PD, result, value);
  else if (from == PETRI_TYPE_LONG)
    narrow (self, result, value, sizeof (gint64), sizeof (gint32));
  else if (to == PETRI_TYPE_INT)
    emit_truncation (self, result, value, from);
  else if (from == PETRI_TYPE_INT)
    X86_EMIT (self->assembler,
              to == PETRI_TYPE_LONG    ? M (VPMOVSXDQ)
              : to == PETRI_TYPE_FLOAT ? M (VCVTDQ2PS)
                                       : M (VCVTDQ2PD),
              result, value);
  else
    X86_EMIT (self->assembler, to == PETRI_TYPE_DOUBLE ? M (VCVTPS2PD) : M (VCVTPD2PS), result,
              value);
}

void
petri_emit_blend (PetriEmitter *self, PetriX86Operand result, PetriType tested)
{
  const PetriNode *node = self->instruction->node;
  PetriX86Operand mask = get_scratch (result.size);
  gboolean is_wide = petri_type_get_size (tested) == 8;
  gboolean is_negated = FALSE;

  if (petri_type_is_floating (tested))
    X86_EMIT (self->assembler, is_wide ? M (VCMPPD) : M (VCMPPS), mask,
              get_input (self, 0, result.size), get_input (self, 1, result.size),
              get_floating_predicate (node));
  else
    {
      PetriCondition condition = node->condition & ~1;
      guint greater = condition == PETRI_IF_LESS;

      X86_EMIT (self->assembler,
                condition == PETRI_IF_EQUAL ? (is_wide ? M (VPCMPEQQ) : M (VPCMPEQD))
                                            : (is_wide ? M (VPCMPGTQ) : M (VPCMPGTD)),
                mask, get_input (self, greater, result.size),
                get_input (self, !greater, result.size));
      is_negated = node->condition & 1;
    }
  EMIT (VPBLENDVB, fit (result, result.size), get_input (self, 3 - is_negated, result.size),
        get_input (self, 2 + is_negated, result.size), mask);
}

static void
emit_broadcast (PetriEmitter *self, PetriX86Operand result, PetriType lane)
{
  PetriX86Operand scalar = get_input (self, 0, HALF);

  if (!x86_is_vector (scalar))
    {
      transfer (self, result, scalar);
      scalar = fit (result, HALF);
    }
  X86_EMIT (self->assembler, find_mnemonic (PETRI_IR_BROADCAST, lane), result, scalar);
}

static void
emit_iota (PetriEmitter *self, PetriX86Operand result, const PetriNode *node)
{
  guint8 lanes[PETRI_MAX_VECTOR_SIZE] = { 0 };
  gsize size = petri_type_get_size (node->lane);

  for (guint i = 0; i < node->lanes; i++)
    memcpy (lanes + i * size, &(gint64){ (gint64) i * node->index }, size);
  EMIT (VMOVDQU, result, emit_table (self, lanes, result.size));
}

static void
emit_shift (PetriEmitter *self, PetriX86Operand result, const PetriNode *node)
{
  PetriX86Operand count = get_input (self, 1, result.size);

  X86_EMIT (self->assembler,
            count.kind == PETRI_X86_IMMEDIATE ? find_mnemonic (node->op, node->lane)
            : node->op == PETRI_IR_SHL        ? M (VPSLLVD)
            : node->op == PETRI_IR_SHR        ? M (VPSRAVD)
                                              : M (VPSRLVD),
            result, get_input (self, 0, result.size), count);
}

static void
emit_reversal (PetriEmitter *self, PetriX86Operand result, guint width)
{
  guint8 picks[PETRI_MAX_VECTOR_SIZE];

  for (guint i = 0; i < sizeof picks; i++)
    picks[i] = (guint8) (i % HALF ^ (width - 1));
  EMIT (VPSHUFB, result, get_input (self, 0, result.size), emit_table (self, picks, result.size));
}

static void
emit_lane (PetriEmitter *self, PetriX86Operand result, const PetriNode *node)
{
  guint offset = node->index * petri_type_get_size (node->lane);
  PetriX86Operand value = get_input (self, 0, HALF);

  if (offset >= HALF)
    {
      value = get_scratch (HALF);
      EMIT (VEXTRACTI128, value, get_input (self, 0, 2 * HALF), x86_immediate (1));
    }
  if (offset % HALF != 0)
    {
      EMIT (VPSRLDQ, get_scratch (HALF), value, x86_immediate (offset % HALF));
      value = get_scratch (HALF);
    }
  transfer (self, result, value);
}

void
petri_emit_vector (PetriEmitter *self)
{
  const PetriNode *node = self->instruction->node;
  guint size = get_size (self, node->lane);

  if (node->op == PETRI_IR_STORE)
    return node->spread == 1 ? emit_store (self, node->lane) : petri_emit_spread_store (self);

  PetriX86Operand result = fit (petri_emitter_get_result (self), size);
  switch (node->op)
    {
    case PETRI_IR_LOAD:
      return emit_load (self, result, node->lane);
    case PETRI_IR_CONVERT:
      return emit_conversion (self, result, node->lane, node->index);
    case PETRI_IR_SELECT:
      return petri_emit_blend (self, result, node->index);
    case PETRI_IR_BROADCAST:
      return emit_broadcast (self, result, node->lane);
    case PETRI_IR_IOTA:
      return emit_iota (self, result, node);
    case PETRI_IR_SHL ... PETRI_IR_USHR:
      return emit_shift (self, result, node);
    case PETRI_IR_LANE:
      return emit_lane (self, result, node);
    case PETRI_IR_MATCHES:
      return petri_emit_matches (self, result);
    case PETRI_IR_LOOK_UP:
      return petri_emit_look_up (self, result);
    case PETRI_IR_FMA:
      EMIT (VMOVDQU, get_scratch (size), get_input (self, 2, size));
      X86_EMIT (self->assembler, find_mnemonic (node->op, node->lane), get_scratch (size),
                get_input (self, 0, size), get_input (self, 1, size));
      return EMIT (VMOVDQU, result, get_scratch (size));
    case PETRI_IR_UPPER_HALF:
      if (size >= HALF)
        return X86_EMIT (self->assembler, size == HALF ? M (VEXTRACTI128) : M (VEXTRACTI64X4),
                         result, get_input (self, 0, 2 * size), x86_immediate (1));
      return EMIT (VPSRLDQ, result, get_input (self, 0, HALF), x86_immediate (size));
    case PETRI_IR_REVERSE_BYTES:
      return emit_reversal (self, result, petri_type_get_size (node->lane));
    case PETRI_IR_MUL:
      return X86_EMIT (self->assembler,
                       node->lane == PETRI_TYPE_LONG && petri_target_multiplies_whole_longs ()
                           ? M (VPMULLQ)
                           : find_mnemonic (node->op, node->lane),
                       result, get_input (self, 0, size), get_input (self, 1, size));
    case PETRI_IR_BIT_COUNT:
    case PETRI_IR_SQRT:
      return X86_EMIT (self->assembler, find_mnemonic (node->op, node->lane), result,
                       get_input (self, 0, size));
    case PETRI_IR_ROUND:
      return EMIT (VROUNDPD, result, get_input (self, 0, size), x86_rounding (node->index));
    default:
      return X86_EMIT (self->assembler, find_mnemonic (node->op, node->lane), result,
                       get_input (self, 0, size), get_input (self, 1, size));
    }
}

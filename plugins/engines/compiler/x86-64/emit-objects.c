/* Allocation from the allocator's statement of its fast path, and subtype tests. */
#include "ir/edit.h"
#include "lowering/allocation.h"
#include "x86-64/emitter.h"

#define MIN_PREFETCH_FREQUENCY 0.1F

/* Allocation. Each fast path leaves the new object's address in @object. Its size is the number
 * @size, or for 0 is in the scratch register. */

static void
bump_own_buffer (PetriEmitter *self, PetriRegister object, gsize size, PetriLabel slow)
{
  EMIT (MOV, x86_r64 (object), PETRI_THREAD_FIELD (mutator.cursor));
  if (size != 0)
    EMIT (LEA, SCRATCH64, x86_memory (object, (gint64) size, 8));
  else
    EMIT (ADD, SCRATCH64, x86_r64 (object));
  EMIT (CMP, SCRATCH64, PETRI_THREAD_FIELD (mutator.limit));
  petri_assembler_branch (self->assembler, PETRI_CC_ABOVE, slow);
  EMIT (MOV, PETRI_THREAD_FIELD (mutator.cursor), SCRATCH64);
  if (self->block->source->frequency >= MIN_PREFETCH_FREQUENCY
      && petri_graph_may (self->lir->graph, PETRI_OPTIMISE_PREFETCHING))
    {
      EMIT (ADD, SCRATCH64, PETRI_THREAD_FIELD (engine_words[PETRI_THREAD_WORD_LOOK_AHEAD]));
      EMIT (PREFETCHT0, x86_memory (PETRI_SCRATCH, 0, 1));
    }
}

static void
bump_shared_range (PetriEmitter *self, PetriRegister object, gsize size, PetriLabel slow)
{
  PetriX86Operand range = x86_memory (object, 0, 8);

  if (size != 0)
    petri_emit_move (self->assembler, SCRATCH64, x86_immediate ((gint64) size));
  EMIT (SHR, SCRATCH64, x86_immediate (PETRI_REF_SHIFT));
  EMIT (MOV, x86_r64 (object), x86_immediate ((gint64) petri_heap.fast_path.shared_range));
  EMIT (MOV, x86_r64 (RAX), range);

  PetriLabel retry = petri_assembler_mark (self->assembler);
  EMIT (MOV, x86_r64 (RDX), x86_r64 (RAX));
  EMIT (SHR, x86_r64 (RDX), x86_immediate (32));
  EMIT (SUB, x86_r32 (RDX), x86_r32 (RAX));
  EMIT (CMP, SCRATCH64, x86_r64 (RDX));
  petri_assembler_branch (self->assembler, PETRI_CC_ABOVE, slow);
  EMIT (LEA, x86_r64 (RDX), x86_indexed (RAX, PETRI_SCRATCH, 0, 0, 8));
  petri_assembler_lock (self->assembler);
  EMIT (CMPXCHG, range, x86_r64 (RDX));
  petri_assembler_branch (self->assembler, PETRI_CC_NOT_EQUAL, retry);

  EMIT (SHL, SCRATCH64, x86_immediate (PETRI_REF_SHIFT));
  EMIT (ADD, PETRI_THREAD_FIELD (mutator.given_bytes), SCRATCH64);
  EMIT (MOV, x86_r32 (object), x86_r32 (RAX));
  EMIT (SHL, x86_r64 (object), x86_immediate (PETRI_REF_SHIFT));
}

static void
compute_array_size (PetriEmitter *self, PetriShape shape, PetriRegister length, PetriLabel slow)
{
  gsize longest = (petri_heap.max_inline_size - PETRI_ARRAY_ELEMENTS_OFFSET) / shape.element_size;

  EMIT (CMP, x86_r32 (length), x86_immediate (MIN (longest & ~(gsize) 7, PETRI_MAX_ARRAY_LENGTH)));
  petri_assembler_branch (self->assembler, PETRI_CC_ABOVE, slow);
  EMIT (LEA, SCRATCH64,
        x86_indexed (PETRI_NO_REGISTER, length, __builtin_ctz (shape.element_size),
                     PETRI_ARRAY_ELEMENTS_OFFSET + PETRI_OBJECT_ALIGNMENT - 1, 8));
  EMIT (AND, SCRATCH64, x86_immediate (-PETRI_OBJECT_ALIGNMENT));
}

static void
allocate_inline (PetriEmitter *self, PetriX86Operand length, gsize size, PetriLabel slow)
{
  const PetriNode *node = self->instruction->node;
  PetriRegister object = self->instruction->result_register;
  guint64 header = petri_header_for_class (node->klass->id) | petri_heap.new_header_bits;

  if (size == 0)
    compute_array_size (self, petri_shapes.shapes[node->klass->id], length.base, slow);
  if (petri_heap.fast_path.kind == PETRI_FAST_PATH_THREAD_BUMP)
    bump_own_buffer (self, object, size, slow);
  else
    bump_shared_range (self, object, size, slow);

  /* The memory is zeroed. A new array often goes straight to C, whose load of the whole header
   * would have to wait if it were stored in halves. */
  if (node->op == PETRI_IR_NEW_ARRAY)
    {
      EMIT (MOV, x86_memory (object, PETRI_ARRAY_LENGTH_OFFSET, 4), length);
      EMIT (MOV, SCRATCH64, x86_immediate ((gint64) header));
      EMIT (MOV, x86_memory (object, 0, 8), SCRATCH64);
    }
  else
    {
      if ((guint32) header != 0)
        EMIT (MOV, x86_memory (object, 0, 4), x86_immediate ((gint32) header));
      EMIT (MOV, x86_memory (object, 4, 4), x86_immediate ((gint32) (header >> 32)));
    }
  EMIT (SHR, x86_r64 (object), x86_immediate (PETRI_REF_SHIFT));
}

static void
emit_allocation (PetriEmitter *self)
{
  const PetriNode *node = self->instruction->node;
  PetriX86Operand length = node->op == PETRI_IR_NEW_ARRAY
                               ? petri_emit_operand (self, PETRI_USE_FIRST)
                               : x86_immediate (0);
  gsize size = petri_get_allocation_size (node);
  gboolean is_inline = petri_can_allocate_inline (size != 0 ? size : PETRI_ARRAY_ELEMENTS_OFFSET);
  PetriLabel slow = petri_assembler_new_label (self->assembler);
  PetriLabel done = petri_assembler_new_label (self->assembler);

  if (is_inline)
    {
      allocate_inline (self, length, size, slow);
      petri_emit_cold_start (self, slow);
    }
  PetriAllocationRequest request = { { (gint32) length.value, node->klass->id,
                                       node->must_be_fresh } };
  EMIT (MOV, SCRATCH64, x86_immediate (request.bits));
  if (length.kind == PETRI_X86_REGISTER)
    EMIT (OR, SCRATCH64, x86_resize (length, 8));
  petri_assembler_call (self->assembler, petri_stubs.allocate);
  petri_emit_site (self, PETRI_SITE_RUNTIME);
  EMIT (MOV, petri_emitter_get_result (self), SCRATCH32);
  if (is_inline)
    petri_emit_cold_end (self, done);
  petri_assembler_bind (self->assembler, done);
}

/* Subtype tests, as in petri_class_is_subtype (). They set the zero flag for a subtype. */

static void
load_class (PetriEmitter *self, PetriRegister id)
{
  EMIT (MOV, SCRATCH64, x86_immediate ((gint64) petri_classes));
  EMIT (MOV, SCRATCH64, x86_indexed (PETRI_SCRATCH, id, 3, 0, 8));
}

static void
search_secondary_supers (PetriEmitter *self, PetriX86Operand id, PetriClassId super)
{
  PetriLabel last_chance = petri_assembler_new_label (self->assembler);
  PetriLabel done = petri_assembler_new_label (self->assembler);
  PetriX86Operand entry = x86_memory (PETRI_SCRATCH, 0, sizeof (PetriClassId));

  EMIT (TEST, x86_memory (PETRI_SCRATCH, offsetof (PetriClass, secondary_bits) + super % 64 / 8, 1),
        x86_immediate ((gint8) (1 << super % 8)));
  petri_assembler_branch (self->assembler, PETRI_CC_EQUAL, last_chance);
  EMIT (MOV, SCRATCH64, x86_memory (PETRI_SCRATCH, offsetof (PetriClass, secondary_supers), 8));

  PetriLabel next = petri_assembler_mark (self->assembler);
  EMIT (CMP, entry, x86_immediate (super));
  petri_assembler_branch (self->assembler, PETRI_CC_EQUAL, done);
  EMIT (ADD, SCRATCH64, x86_immediate (sizeof (PetriClassId)));
  EMIT (CMP, entry, x86_immediate (0));
  petri_assembler_branch (self->assembler, PETRI_CC_NOT_EQUAL, next);

  petri_assembler_bind (self->assembler, last_chance);
  EMIT (CMP, id, x86_immediate (super));
  petri_assembler_bind (self->assembler, done);
}

void
petri_emit_subtype_test (PetriEmitter *self)
{
  PetriX86Operand id = petri_emit_operand (self, PETRI_USE_FIRST);
  PetriX86Operand super = petri_emit_operand (self, PETRI_USE_SECOND);

  if (super.kind == PETRI_X86_IMMEDIATE)
    {
      guint depth = petri_classes[super.value]->display_index;

      load_class (self, id.base);
      if (depth >= PETRI_DISPLAY_SIZE)
        return search_secondary_supers (self, id, super.value);
      return EMIT (
          CMP,
          x86_memory (PETRI_SCRATCH,
                      (gint64) (offsetof (PetriClass, display) + depth * sizeof (PetriClassId)),
                      sizeof (PetriClassId)),
          super);
    }

  PetriLabel done = petri_assembler_new_label (self->assembler);
  EMIT (CMP, id, super);
  petri_assembler_branch (self->assembler, PETRI_CC_EQUAL, done);
  EMIT (MOV, SCRATCH32, id);
  EMIT (MOVD, x86_r32 (PETRI_VECTOR_SCRATCH), super);
  petri_assembler_call (self->assembler, petri_x86_stubs.test_subtype);
  petri_assembler_bind (self->assembler, done);
}

const PetriEmitFunc petri_object_emitters[PETRI_IR_OP_COUNT] = {
  [PETRI_IR_NEW] = emit_allocation,
  [PETRI_IR_NEW_ARRAY] = emit_allocation,
};

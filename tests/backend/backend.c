/* The compiler's back end, by running the code that it makes: branches, parallel moves, the code
 * cache, and barriers against their meaning in C. */
#include "runtime/dispatch.h"
#include "runtime/symbols.h"
#include "suite.h"
#include "x86-64/emitter.h"

#include <petri/heap.h>
#include <petri/vm.h>
#include <string.h>

static void
start_once (void)
{
  if (petri_code_cache.start != NULL)
    return;
  petri_code_cache_start (16 << 20);
  petri_dispatch_reserve ();
  petri_symbols_start (FALSE);
  petri_target_generate_stubs ();
}

static PetriAssembler *
new_assembler (void)
{
  start_once ();
  return petri_assembler_new ();
}

/* Runs the code as a method with no frame, given @first and @second as its arguments. */
static gint64
run (PetriAssembler *assembler, PetriThread *thread, gint64 first, gint64 second)
{
  PetriValue registers[PETRI_REGISTER_COUNT] = { 0 };
  PetriCompiledActivation activation;

  petri_assembler_emit (assembler, ZYDIS_MNEMONIC_RET, NULL, 0);
  gsize size = petri_assembler_finish (assembler);
  guint8 *code = petri_code_cache_allocate (size, NULL);
  petri_assembler_copy (assembler, code);

  registers[petri_java_arguments[0]].j = first;
  registers[petri_java_arguments[1]].j = second;
  petri_activation_push (thread, &activation.base, NULL);
  PetriResults results = ((PetriEnterFunc) petri_stubs.enter) (thread, code, registers, NULL, 0);
  petri_activation_pop (thread, &activation.base);
  petri_code_cache_free (code, size);
  return results.general;
}

/* Pieces of every length lie in a random order and section, and each jumps to the next. */
static void
test_branches_reach_their_labels (void)
{
  enum
  {
    PIECES = 40
  };

  for (guint seed = 0; seed < petri_test_count_cases (100); seed++)
    {
      g_autoptr (GRand) random = g_rand_new_with_seed (seed);
      g_autoptr (PetriAssembler) assembler = new_assembler ();
      PetriThread thread = { 0 };
      PetriLabel labels[PIECES + 1];
      guint stride = 1 + 6 * g_rand_int_range (random, 0, 4);
      guint32 expected = 0;

      for (guint i = 0; i <= PIECES; i++)
        labels[i] = petri_assembler_new_label (assembler);
      X86 (assembler, XOR, x86_r32 (RAX), x86_r32 (RAX));
      petri_assembler_branch (assembler, PETRI_CC_EQUAL, labels[0]);
      for (guint i = 0; i < PIECES; i++)
        {
          guint piece = i * stride % PIECES;

          petri_assembler_switch (assembler, g_rand_int_range (random, 0, 2));
          for (gint padding = g_rand_int_range (random, 0, 40); padding > 0; padding--)
            petri_assembler_emit (assembler, ZYDIS_MNEMONIC_INT3, NULL, 0);
          petri_assembler_bind (assembler, labels[piece]);
          petri_assembler_align (assembler, 16, g_rand_int_range (random, 0, 16));
          X86 (assembler, IMUL, x86_r32 (RAX), x86_r32 (RAX), x86_immediate (31));
          X86 (assembler, ADD, x86_r32 (RAX), x86_immediate (piece));
          petri_assembler_branch (assembler, PETRI_CC_ALWAYS, labels[piece + 1]);
          expected = expected * 31 + i;
        }
      petri_assembler_bind (assembler, labels[PIECES]);
      CU_ASSERT_EQUAL (run (assembler, &thread, 0, 0), expected);
    }
}

static void
test_parallel_moves_read_before_they_write (void)
{
  enum
  {
    PLACES = 9,
    FRAME_SIZE = 40
  };
  const PetriX86Operand places[PLACES] = {
    x86_r64 (RAX),           x86_r64 (RBX),           x86_r64 (R12),
    x86_r64 (XMM0),          x86_r64 (XMM1),          petri_frame_slot (1, 8),
    petri_frame_slot (2, 8), petri_frame_slot (3, 8), x86_r64 (PETRI_SCRATCH),
  };

  for (guint seed = 0; seed < petri_test_count_cases (300); seed++)
    {
      g_autoptr (GRand) random = g_rand_new_with_seed (seed);
      g_autoptr (PetriAssembler) assembler = new_assembler ();
      PetriThread thread = { 0 };
      PetriTransfer transfers[PLACES];
      gint64 values[PLACES];
      gint64 expected[PLACES];
      guint count = PLACES - seed % 2; /* a C call's argument goes in the scratch register */

      X86 (assembler, SUB, x86_r64 (RSP), x86_immediate (FRAME_SIZE));
      for (guint i = 0; i < count; i++)
        {
          guint source = g_rand_int_range (random, 0, PLACES - 1);

          values[i] = (gint64) (i + 1) << 33;
          expected[i] = (gint64) (source + 1) << 33;
          transfers[i] = (PetriTransfer){ places[i], places[source] };
          petri_emit_move (assembler, places[i], x86_memory (RSI, (gint64) i * 8, 8));
        }
      petri_emit_transfers (assembler, transfers, count);
      for (guint i = 0; i < count; i++)
        petri_emit_move (assembler, x86_memory (RSI, (gint64) i * 8, 8), places[i]);
      X86 (assembler, ADD, x86_r64 (RSP), x86_immediate (FRAME_SIZE));
      run (assembler, &thread, (gint64) values, 0);
      CU_ASSERT (memcmp (values, expected, count * sizeof (gint64)) == 0);
    }
}

static void
test_code_cache_joins_freed_neighbours (void)
{
  start_once ();
  gsize used = petri_code_cache.used;
  int owner;
  guint8 *blocks[3];

  for (guint i = 0; i < G_N_ELEMENTS (blocks); i++)
    blocks[i] = petri_code_cache_allocate (4 << 20, &owner);
  CU_ASSERT_PTR_EQUAL (petri_code_cache_find (blocks[1] + 12345), &owner);
  CU_ASSERT_PTR_NULL (petri_code_cache_allocate (12 << 20, &owner));
  petri_code_cache_free (blocks[0], 4 << 20);
  petri_code_cache_free (blocks[2], 4 << 20);
  petri_code_cache_free (blocks[1], 4 << 20);
  CU_ASSERT_PTR_NULL (petri_code_cache_find (blocks[1] + 12345));
  CU_ASSERT_EQUAL (petri_code_cache.used, used);
  CU_ASSERT_PTR_EQUAL (petri_code_cache_allocate (15 << 20, NULL), blocks[0]);
  petri_code_cache_free (blocks[0], 15 << 20);
}

/* Barriers. Everything that one may read or write is in a World. */

enum
{
  OBJECTS = 8,
  OBJECT_SIZE = 64,
  TABLE_SIZE = OBJECTS * OBJECT_SIZE
};

typedef struct
{
  guint64 objects[OBJECTS][OBJECT_SIZE / 8];
  guint8 table[TABLE_SIZE];
  PetriLoggedSlot buffer[2];
  PetriRef handles[OBJECTS + 1];
  PetriAccess call; /* what the barrier's function was last given */
  PetriThread thread;
} World;

static World *world;

static void
record_call (PetriAccess *access)
{
  world->call = *access;
  access->value ^= 1;
}

static PetriSideTable
choose_table (GRand *random)
{
  guint8 shift = g_rand_int_range (random, 0, 8);
  guintptr base = (guintptr) world->table - ((guintptr) world->objects >> shift);

  if (g_rand_boolean (random) && base != 0)
    return (PetriSideTable){ (guint8 *) base, 0, shift };

  /* Word 0 is a flag, and 1 and 2 are the buffer's. */
  guint8 word = 3 + shift % 4;
  shift %= 4;
  world->thread.mutator.words[word] =
      (guintptr) world->table - ((guintptr) world->objects >> shift);
  return (PetriSideTable){ NULL, word, shift };
}

static PetriSideTable
choose_bit_table (GRand *random)
{
  gboolean is_in_word = g_rand_boolean (random);
  guint8 shift = is_in_word ? 2 : g_rand_int_range (random, 0, 8);
  guintptr base = (guintptr) world->table - ((guintptr) world->objects >> shift) / 8;

  if (is_in_word)
    world->thread.mutator.words[7] = base;
  return (PetriSideTable){ is_in_word ? NULL : (guint8 *) base, 7, shift };
}

static PetriFilter
choose_filter (GRand *random, PetriOperand last_non_null)
{
  PetriFilter filter = { .kind = g_rand_int_range (random, PETRI_FILTER_NOT_NULL,
                                                   PETRI_FILTER_BIT_EQUALS + 1),
                         .operand = g_rand_int_range (random, 0, 4),
                         .other = g_rand_int_range (random, 0, 4),
                         .shift = g_rand_int_range (random, 1, 9),
                         .table = choose_table (random) };

  if (filter.kind == PETRI_FILTER_HEADER_EQUALS)
    {
      filter.operand = PETRI_OPERAND_OBJECT;
      filter.mask = G_GUINT64_CONSTANT (1) << g_rand_int_range (random, 0, 64);
      filter.value = g_rand_boolean (random) ? filter.mask : 0;
    }
  else if (filter.kind == PETRI_FILTER_BIT_EQUALS)
    {
      filter.operand = MIN (filter.operand, last_non_null);
      filter.table = choose_bit_table (random);
      filter.value = g_rand_boolean (random);
    }
  else if (filter.kind >= PETRI_FILTER_BELOW)
    filter.value =
        (guintptr) world->objects + (guintptr) 4 * g_rand_int_range (random, 0, TABLE_SIZE / 4);
  else if (filter.kind >= PETRI_FILTER_TABLE_EQUALS)
    {
      filter.operand = MIN (filter.operand, last_non_null);
      filter.value = g_rand_boolean (random) ? 0xff : 0;
    }
  return filter;
}

static PetriBarrier
choose_barrier (GRand *random, PetriOperand last_non_null)
{
  PetriBarrier barrier = { .action = g_rand_int_range (random, PETRI_ACTION_CALL,
                                                       PETRI_ACTION_LOG_SLOT + 1),
                           .operand = g_rand_int_range (random, 0, (gint) last_non_null + 1),
                           .table = choose_table (random),
                           .value = 0x9c,
                           .word = 1,
                           .function = record_call };

  if (barrier.action == PETRI_ACTION_PUSH)
    barrier.operand = g_rand_boolean (random) ? PETRI_OPERAND_VALUE : PETRI_OPERAND_OLD_VALUE;
  if (barrier.action == PETRI_ACTION_LOG_SLOT)
    barrier.table = choose_bit_table (random);
  for (gint i = g_rand_int_range (random, 0, 4); i-- > 0;)
    barrier.filters[i] = choose_filter (random, last_non_null);
  return barrier;
}

static PetriRef
choose_reference (GRand *random)
{
  guint index = g_rand_int_range (random, 1, OBJECTS + 1);

  return petri_heap.barriers.handle_table != NULL ? index : world->handles[index];
}

static void
fill_world (GRand *random)
{
  memset (world, 0, sizeof *world);
  for (guint i = 0; i < OBJECTS; i++)
    {
      world->objects[i][0] = (guint64) g_rand_int (random) << 32 | g_rand_int (random);
      world->handles[i + 1] = petri_object_get_direct_ref ((PetriObject *) world->objects[i]);
    }
  for (guint i = 0; i < TABLE_SIZE; i++)
    world->table[i] = (guint8[]){ 0, 0xff, 0x35 }[g_rand_int_range (random, 0, 3)];
  world->thread.mutator.words[0] = g_rand_boolean (random);
  world->thread.mutator.words[1] = (guintptr) world->buffer;
  world->thread.mutator.words[2] = (guintptr) &world->buffer[g_rand_boolean (random)];
  petri_heap.barriers.handle_table = g_rand_boolean (random) ? world->handles : NULL;
}

/* As a load barrier on element @index of @object. Returns the value afterwards. */
static PetriRef
run_compiled_barrier (const PetriBarrier *barrier, PetriRef object, guint index,
                      const PetriAccess *access)
{
  g_autoptr (PetriAssembler) assembler = new_assembler ();
  PetriVariable base = { .type = PETRI_TYPE_REFERENCE };
  PetriUse uses[] = { { &base, .number = petri_java_arguments[0] },
                      { .number = petri_java_arguments[1] } };
  PetriLirInstruction instruction = {
    .uses = uses, .access = { PETRI_ARRAY_ELEMENTS_OFFSET, 2, PETRI_TYPE_REFERENCE }
  };
  PetriEmitter emitter = { .lir = &(PetriLir){ 0 },
                           .assembler = assembler,
                           .options = &(PetriBackendOptions){ 0 },
                           .instruction = &instruction };

  gboolean fetches = index % 2 == 1;

  /* The slot is named as a field, or as an element. */
  if (index % 3 == 0)
    {
      uses[PETRI_USE_INDEX].number = PETRI_NO_REGISTER;
      instruction.access.offset += (gint32) (index * sizeof (PetriRef));
    }
  X86 (assembler, PUSH, x86_r64 (RAX));
  petri_emit_move (assembler, x86_r32 (RAX), x86_immediate (access->value));
  petri_emit_move (assembler, x86_r32 (R9), x86_immediate (fetches ? 0 : access->old_value));
  petri_emit_barrier (&emitter, barrier, "",
                      (PetriBarrierValues){ access->old_value == PETRI_NULL && index % 2 == 0
                                                ? x86_immediate (0)
                                                : x86_r32 (R9),
                                            x86_r32 (RAX), TRUE, fetches });
  X86 (assembler, POP, x86_r64 (R9));
  return (PetriRef) run (assembler, &world->thread, object, index);
}

static void
test_compiled_barriers_mean_what_their_statements_do (void)
{
  world = petri_vm_reserve_low (MAX (2 * sizeof *world, 1 << 16), "a test");
  petri_vm_commit (world, &(gsize){ 0 }, sizeof *world, "a test");
  for (guint seed = 0; seed < petri_test_count_cases (5000); seed++)
    {
      g_autoptr (GRand) random = g_rand_new_with_seed (seed);

      fill_world (random);
      gboolean has_nulls = g_rand_boolean (random);
      PetriBarrier barrier =
          choose_barrier (random, has_nulls ? PETRI_OPERAND_SLOT : PETRI_OPERAND_VALUE);
      PetriRef ref = choose_reference (random);
      guint index = g_rand_int_range (random, 0, 12);
      PetriAccess access = { &world->thread.mutator, petri_ref_get_object (ref),
                             (PetriRef *) petri_array_get_elements (ref) + index };
      access.old_value =
          has_nulls && g_rand_boolean (random) ? PETRI_NULL : choose_reference (random);
      access.value = has_nulls && g_rand_boolean (random) ? PETRI_NULL : choose_reference (random);

      *access.slot = access.old_value;
      g_autofree World *before = g_memdup2 (world, sizeof *world);
      PetriRef value = run_compiled_barrier (&barrier, ref, index, &access);
      g_autofree World *after = g_memdup2 (world, sizeof *world);
      memcpy (world, before, sizeof *world);
      petri_barrier_run (&barrier, &petri_heap.barriers, &access);
      CU_ASSERT_EQUAL_FATAL (value, access.value);
      CU_ASSERT_FATAL (memcmp ((const char *) after, (const char *) world, sizeof *world) == 0);
    }
}

const PetriTest petri_tests[] = {
  PETRI_TEST (test_branches_reach_their_labels),
  PETRI_TEST (test_parallel_moves_read_before_they_write),
  PETRI_TEST (test_code_cache_joins_freed_neighbours),
  PETRI_TEST (test_compiled_barriers_mean_what_their_statements_do),
  { NULL },
};

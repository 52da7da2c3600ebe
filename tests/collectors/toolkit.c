/* The toolkit's small parts, against plain restatements of what they do. */
#include "suite.h"

#include <petri/toolkit/bitmap.h>
#include <petri/toolkit/filter.h>
#include <petri/toolkit/metadata.h>
#include <petri/toolkit/space.h>
#include <petri/toolkit/stack.h>
#include <petri/toolkit/staffing.h>

#define BITS 400

/* A bitmap never touches the heap that it describes, so any addresses will do. */
static PetriRange
get_range (gint first, gint end)
{
  char *base = (char *) (1024 * PETRI_MB);

  return (PetriRange){ base + (gsize) first * 8, base + (gsize) end * 8 };
}

static void
compare_queries (const PetriBitmap *bitmap, const gboolean *bits, gint first, gint end)
{
  gsize count = 0;
  gint found = end;

  for (gint i = end - 1; i >= first; i--)
    {
      count += bits[i] ? 8 : 0;
      found = bits[i] ? i : found;
    }
  CU_ASSERT_EQUAL (petri_bitmap_count_bytes (bitmap, get_range (first, end)), count);
  CU_ASSERT_PTR_EQUAL (petri_bitmap_find (bitmap, get_range (first, end), TRUE),
                       get_range (found, end).start);
}

static void
test_bitmap_ranges_match_single_bits (void)
{
  g_autoptr (GRand) dice = g_rand_new_with_seed (1);
  gboolean bits[BITS] = { FALSE };
  PetriBitmap bitmap;
  PetriBitmap odd;

  petri_bitmap_init (&bitmap, get_range (0, BITS));
  petri_bitmap_init (&odd, get_range (0, BITS));
  for (gint i = 1; i < BITS; i += 2)
    petri_bitmap_set (&odd, petri_address_get_ref (get_range (i, i).start));

  for (guint round = petri_test_count_cases (2000); round > 0; round--)
    {
      gint first = g_rand_int_range (dice, 0, BITS + 1);
      gint end = g_rand_int_range (dice, first, BITS + 1);
      gint operation = g_rand_int_range (dice, 0, 3);

      compare_queries (&bitmap, bits, first, end);
      if (operation == 0)
        petri_bitmap_set_range (&bitmap, get_range (first, end));
      else if (operation == 1)
        petri_bitmap_unset_range (&bitmap, get_range (first, end));
      else
        petri_bitmap_intersect (&bitmap, &odd, get_range (first, end));
      for (gint i = first; i < end; i++)
        bits[i] = operation == 0 || (operation == 2 && bits[i] && i % 2 == 1);
    }
  petri_bitmap_clear (&bitmap);
  petri_bitmap_clear (&odd);
}

/* References above 2^31 are where a signed comparison would go wrong. */
static void
test_filters_pick_the_slots_in_range (void)
{
  g_autoptr (GRand) dice = g_rand_new_with_seed (2);

  for (guint round = petri_test_count_cases (2000); round > 0; round--)
    {
      PetriRefRange range = { g_rand_int (dice) | 1 };
      guint mask = g_rand_int (dice) & 0xff;
      PetriRef slots[PETRI_FILTER_WIDTH];
      guint64 expected[PETRI_FILTER_WIDTH];
      gsize count = 0;

      range.count = g_rand_int (dice) % -range.first;
      for (guint i = PETRI_FILTER_WIDTH; i-- > 0;)
        {
          PetriRef choices[] = { 0, range.first - 1, range.first, range.first + range.count,
                                 g_rand_int (dice) };

          slots[i] = choices[g_rand_int (dice) % G_N_ELEMENTS (choices)];
          if ((mask >> i & 1) && slots[i] >= range.first && slots[i] < range.first + range.count)
            expected[count++] = (guint64) &slots[i];
        }
      for (gboolean vectors = FALSE; vectors <= petri_cpu_has_vectors (); vectors++)
        {
          guint64 pushed[PETRI_FILTER_WIDTH];
          const guint64 *top = petri_push_slots (
              pushed, slots, petri_filter_slots (slots, mask, range, vectors), vectors);

          CU_ASSERT (top == pushed + count
                     && memcmp (pushed, expected, count * sizeof *pushed) == 0);
        }
    }
}

static void
test_moving_between_stacks_loses_nothing (void)
{
  for (gsize count = 0; count <= 9; count++)
    {
      PetriStack stacks[2] = { 0 };
      guint64 seen = 0;

      for (guint i = 0; i < 9; i++)
        petri_stack_push (&stacks[0], 1u << i);
      petri_stack_move (&stacks[0], &stacks[1], count);
      CU_ASSERT_EQUAL (petri_stack_get_size (&stacks[1]), count);
      for (guint i = 0; i < 2; i++)
        {
          while (!petri_stack_is_empty (&stacks[i]))
            seen += petri_stack_pop (&stacks[i]);
          petri_stack_clear (&stacks[i]);
        }
      CU_ASSERT_EQUAL (seen, 0x1ff);
    }
}

static void
test_a_space_zeroes_what_it_gives_again (void)
{
  char *memory = petri_table_new (PETRI_MB, FALSE);
  PetriSpace space;

  petri_space_init (&space, (PetriRange){ memory, memory + PETRI_MB }, PETRI_MB / 2);
  PetriRange buffer = space.buffers.take (&space.buffers, 8, PETRI_MB);
  CU_ASSERT_EQUAL_FATAL (petri_range_get_size (buffer), PETRI_MB / 2);
  memset (buffer.start, 1, PETRI_MB / 2);
  CU_ASSERT_PTR_NULL (space.source.take (&space.source, 8, 8).start);

  space.buffers.give_back (&space.buffers, buffer, buffer.start + 64);
  petri_space_set_capacity (&space, PETRI_MB / 4);
  petri_space_set_capacity (&space, PETRI_MB);
  PetriRange range = space.source.take (&space.source, 8, PETRI_MB);
  CU_ASSERT_PTR_EQUAL (range.start, memory + 64);
  CU_ASSERT_PTR_NULL (memchr (range.start, 1, petri_range_get_size (range)));
  petri_table_free (memory, PETRI_MB);
}

static void
test_capacity_follows_the_live_size (void)
{
  CU_ASSERT_EQUAL (petri_choose_capacity (100, 30, 0, 10, 1000), 100);
  CU_ASSERT_EQUAL (petri_choose_capacity (100, 90, 5, 10, 1000), 185);
  CU_ASSERT_EQUAL (petri_choose_capacity (100, 90, 0, 10, 150), 150);
  CU_ASSERT_EQUAL (petri_choose_capacity (100, 1, 0, 10, 1000), 50);
  CU_ASSERT_EQUAL (petri_choose_capacity (100, 1, 0, 80, 1000), 80);
}

/* The share of many steps that went with helpers, when those make a step @speed_up times faster. */
static double
simulate_staffing (PetriStaffing *staffing, double speed_up)
{
  const guint steps = 50000;
  guint shared = 0;

  for (guint i = 0; i < steps; i++)
    {
      shared += !staffing->works_alone;
      petri_staffing_record (staffing, (guint64) (1000 * (staffing->works_alone ? 1 : speed_up)),
                             10000);
    }
  return (double) shared / steps;
}

static void
test_staffing_follows_the_faster_way (void)
{
  PetriStaffing staffing = { 0 };

  CU_ASSERT (simulate_staffing (&staffing, 1.5) > 0.9);
  CU_ASSERT (simulate_staffing (&staffing, 0.7) < 0.2);
  CU_ASSERT (simulate_staffing (&staffing, 1.5) > 0.8);
  CU_ASSERT (simulate_staffing (&(PetriStaffing){ 0 }, 1) > 0.9);
}

static void
change_metadata (const PetriMetadata *metadata, guint *fields, GRand *random)
{
  gint first = g_rand_int_range (random, 0, BITS);
  gint end = g_rand_int_range (random, first, BITS + 1);
  guint value = g_rand_int (random) & petri_metadata_get_maximum (metadata);
  guint expected = g_rand_boolean (random) ? fields[first >> (metadata->granule_shift - 3)] : 1;
  guint *field = &fields[first >> (metadata->granule_shift - 3)];

  if (g_rand_boolean (random))
    {
      petri_metadata_set_range (metadata, get_range (first, end), value);
      for (gint i = first; i < end; i++)
        fields[i >> (metadata->granule_shift - 3)] = value;
      return;
    }
  CU_ASSERT_EQUAL (
      petri_metadata_compare_and_set (metadata, get_range (first, end).start, expected, value),
      *field == expected);
  *field = *field == expected ? value : *field;
}

static void
test_metadata_matches_an_array_of_fields (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);

  for (guint bits = 1; bits <= 8; bits *= 2)
    for (guint shift = 3; shift <= 5; shift++)
      {
        PetriMetadata metadata;
        guint fields[BITS] = { 0 };
        guint wrong = 0;

        petri_metadata_init (&metadata, get_range (0, BITS), shift, bits);
        for (guint round = 0; round < 300; round++)
          {
            change_metadata (&metadata, fields, random);
            for (gint i = 0; i < BITS; i++)
              wrong += petri_metadata_get (&metadata, get_range (i, i).start)
                       != fields[i >> (shift - 3)];
          }
        CU_ASSERT_EQUAL (wrong, 0);
        petri_metadata_clear (&metadata);
      }
}

const PetriTest petri_tests[] = {
  PETRI_TEST (test_metadata_matches_an_array_of_fields),
  PETRI_TEST (test_staffing_follows_the_faster_way),
  PETRI_TEST (test_bitmap_ranges_match_single_bits),
  PETRI_TEST (test_filters_pick_the_slots_in_range),
  PETRI_TEST (test_moving_between_stacks_loses_nothing),
  PETRI_TEST (test_a_space_zeroes_what_it_gives_again),
  PETRI_TEST (test_capacity_follows_the_live_size),
  { NULL },
};

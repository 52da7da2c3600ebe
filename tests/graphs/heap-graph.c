/* The graph model's algorithms against their definitions, and the dump reader against damage. */
#include "model/edges.h"
#include "sample-dump.h"
#include "sources/sources.h"
#include "suite.h"

static GByteArray *
make_dump (guint seed, guint count)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (seed);

  return petri_sample_dump_new (random, count, seed % 2 == 0 ? 4 : 8);
}

/* How many edges from the roots each node is when @removed is gone; 0 if it cannot be reached. */
static guint *
measure_distances (const PetriEdges *edges, PetriNode removed)
{
  guint *distances = g_new0 (guint, edges->end);

  for (guint round = 0; round < edges->end; round++)
    for (PetriNode node = 0; node < edges->end; node++)
      for (guint32 i = edges->starts[node]; i < edges->starts[node + 1]; i++)
        if ((round == 0 ? node == 0 : distances[node] == round) && edges->targets[i] != removed
            && distances[edges->targets[i]] == 0)
          distances[edges->targets[i]] = round + 1;
  return distances;
}

static gboolean
is_above (const PetriNode *parents, PetriNode above, PetriNode node)
{
  while (node != 0 && node != PETRI_UNREACHED && node != above)
    node = parents[node];
  return node == above;
}

static void
check_retained (const PetriHeapGraph *heap, const PetriEdges *edges, const PetriDominators *tree,
                PetriNode removed)
{
  g_autofree guint *before = measure_distances (edges, 0);
  g_autofree guint *after = measure_distances (edges, removed);
  guint64 lost_bytes = 0;

  for (PetriNode node = 1; node < heap->end; node++)
    {
      gboolean is_lost = before[node] != 0 && after[node] == 0;

      CU_ASSERT_EQUAL (is_lost, before[node] != 0 && is_above (tree->parents, removed, node));
      lost_bytes += is_lost ? petri_node_get_size (heap, node) : 0;
    }
  CU_ASSERT_EQUAL (tree->retained_bytes[removed], lost_bytes);
}

static void
test_an_object_retains_what_would_die_with_it (void)
{
  for (guint seed = 0; seed < petri_test_count_cases (200); seed++)
    {
      g_autoptr (GByteArray) dump = make_dump (seed, 1 + seed % 40);
      g_autoptr (PetriHeapGraph) heap =
          petri_heap_graph_new_from_bytes (dump->data, dump->len, NULL);
      g_autoptr (PetriEdges) edges = petri_edges_new (heap);
      g_autoptr (PetriDominators) tree = petri_dominators_new (heap);

      for (PetriNode removed = 1; removed < heap->end; removed++)
        check_retained (heap, edges, tree, removed);
    }
}

static void
test_paths_are_shortest (void)
{
  for (guint seed = 0; seed < petri_test_count_cases (200); seed++)
    {
      g_autoptr (GByteArray) dump = make_dump (seed, 1 + seed % 40);
      g_autoptr (PetriHeapGraph) heap =
          petri_heap_graph_new_from_bytes (dump->data, dump->len, NULL);
      g_autoptr (PetriEdges) edges = petri_edges_new (heap);
      g_autoptr (PetriSearchTree) tree = petri_search_tree_new (edges, NULL);
      g_autofree guint *distances = measure_distances (edges, 0);

      for (PetriNode node = 1; node < heap->end; node++)
        CU_ASSERT_EQUAL (distances[node], tree->parents[node] == PETRI_UNREACHED
                                              ? 0
                                              : distances[tree->parents[node]] + 1);
    }
}

static void
test_a_dump_cut_anywhere_is_refused_with_its_length (void)
{
  g_autoptr (GByteArray) dump = make_dump (1, 5);

  CU_ASSERT_TRUE (petri_try_dump (dump->data, dump->len, NULL));
  for (guint length = 1; length < dump->len; length++)
    {
      g_autofree guint8 *start = g_memdup2 (dump->data, length);
      g_autofree char *expected = g_strdup_printf ("truncated: it ends at offset %u,", length);
      g_autoptr (GError) error = NULL;

      CU_ASSERT_FALSE (petri_try_dump (start, length, &error));
      CU_ASSERT_TRUE (error != NULL && strstr (error->message, expected) != NULL);
    }
}

static void
test_a_damaged_dump_is_drawn_or_refused_with_an_offset (void)
{
  for (guint seed = 0; seed < petri_test_count_cases (1000); seed++)
    {
      g_autoptr (GRand) random = g_rand_new_with_seed (seed);
      g_autoptr (GByteArray) dump = make_dump (seed, 1 + seed % 7);
      g_autoptr (GError) error = NULL;

      for (guint i = 0; i <= seed % 3; i++)
        dump->data[g_rand_int_range (random, 0, (gint32) dump->len)] =
            (guint8) g_rand_int_range (random, 0, g_rand_boolean (random) ? 12 : 256);
      CU_ASSERT_TRUE (petri_try_dump (dump->data, dump->len, &error)
                      || g_str_has_prefix (error->message, "offset "));
    }
}

const PetriTest petri_tests[] = {
  PETRI_TEST (test_an_object_retains_what_would_die_with_it),
  PETRI_TEST (test_paths_are_shortest),
  PETRI_TEST (test_a_dump_cut_anywhere_is_refused_with_its_length),
  PETRI_TEST (test_a_damaged_dump_is_drawn_or_refused_with_an_offset),
  { NULL },
};

/* Runs the collectors and allocators on the mock heap, and shows that the trials catch mistakes. */
#include "suite.h"

#include <sys/wait.h>

#define BUNDLED(name) "lib/petri/plugins/" name ".so"

/* Runs check-heap on @plugin, and returns what it printed. */
static char *
check_heap (const char *plugin, const char *arguments, gboolean is_portable, int expected_status)
{
  g_autofree char *program = petri_test_build_path ("lib/petri/check-heap");
  g_autofree char *path = petri_test_build_path (plugin);
  g_autofree char *seeds = g_strdup_printf ("--seeds=%u", petri_test_count_cases (1));
  g_auto (GStrv) words = g_strsplit (arguments, " ", -1);
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  char *output = NULL;
  int status = 0;

  if (is_portable)
    g_strv_builder_add_many (builder, "env", "PETRI_PORTABLE=1", NULL);
  g_strv_builder_add_many (builder, program, path, seeds, NULL);
  g_strv_builder_addv (builder, (const char **) words);

  g_auto (GStrv) command = g_strv_builder_end (builder);
  CU_ASSERT_FATAL (g_spawn_sync (NULL, command, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &output,
                                 NULL, &status, NULL));
  if (!WIFEXITED (status) || WEXITSTATUS (status) != expected_status)
    {
      g_printerr ("check-heap %s %s\n%s", plugin, arguments, output);
      CU_FAIL ("check-heap ended with the wrong status");
    }
  return output;
}

static void
expect (const char *plugin, const char *arguments, int status, const char *pattern)
{
  g_autofree char *output = check_heap (plugin, arguments, FALSE, status);

  if (!g_regex_match_simple (pattern, output, 0, 0))
    g_printerr ("expected \"%s\" in:\n%s", pattern, output);
  CU_ASSERT (g_regex_match_simple (pattern, output, 0, 0));
}

static void
expect_pass (const char *plugin, const char *arguments)
{
  expect (plugin, arguments, 0, "ok (exhaustion|graphs)");
}

static void
expect_caught (const char *fault, const char *pattern)
{
  g_autofree char *arguments = g_strconcat ("faulty.fault=", fault, NULL);
  g_autofree char *whole =
      g_strdup_printf ("FAIL \\w+, \\w+ collection \\d+.*%s.*\n.*--seed \\d+", pattern);

  expect ("test-plugins/faulty.so", arguments, 1, whole);
}

static void
test_none (void)
{
  expect (BUNDLED ("none"), "", 0, "ok allocation.* 0 pauses");
}

static void
test_serial (void)
{
  expect (BUNDLED ("serial"), "", 0, "promotion failed");
}

static void
test_parnew (void)
{
  expect (BUNDLED ("parnew"), "", 0, "promotion failed");
}

static void
test_parallel (void)
{
  expect_pass (BUNDLED ("parallel"), "");
  expect_pass (BUNDLED ("parallel"), "--trial=graphs heap.workers=8 heap.pause-goal=1ms");
  expect_pass (BUNDLED ("parallel"), "heap.dynamic-workers=true");
}

static void
test_whole_heap_collectors (void)
{
  expect_pass (BUNDLED ("semispace"), "");
  expect_pass (BUNDLED ("mark-sweep"), "");
  expect_pass (BUNDLED ("mark-compact"), "");
  expect_pass (BUNDLED ("handles"), "");
}

static void
test_immix (void)
{
  expect (BUNDLED ("immix"), "", 0, "ok graphs.*Young");
  expect_pass (BUNDLED ("immix"), "immix.generational=false");
}

static void
test_tutorial (void)
{
  expect_pass ("tutorial/two-spaces.so", "");
  expect ("tutorial/two-generations.so", "", 0, "ok graphs.*Young");
}

static void
test_generational_settings (void)
{
  expect_pass (BUNDLED ("serial"), "--trial=graphs heap.young=256k heap.max-tenuring-threshold=0");
  expect_pass (BUNDLED ("parnew"), "--trial=graphs heap.pretenure-size=1k heap.survivor-ratio=1");
}

static void
test_cautious_promotion_never_fails (void)
{
  g_autofree char *output = check_heap (
      BUNDLED ("serial"), "--trial=exhaustion heap.handle-promotion-failure=false", FALSE, 0);

  CU_ASSERT_PTR_NULL (strstr (output, "promotion failed"));
}

static void
test_allocators (void)
{
  expect_pass (BUNDLED ("bump"), "");
  expect_pass (BUNDLED ("free-list"), "heap.collector=mark-sweep");
  expect_pass (BUNDLED ("bump"), "--trial=graphs heap.collector=mark-sweep");
  expect_pass (BUNDLED ("bump"), "--trial=graphs heap.collector=immix");
  expect_pass (BUNDLED ("free-list"), "--trial=graphs free-list.fit=first");
  expect_pass (BUNDLED ("free-list"),
               "--trial=graphs heap.collector=mark-sweep free-list.fit=best");
}

/* The output has a digest of every live object's address after every pause. */
static void
test_portable_loops_copy_in_the_same_order (void)
{
  g_autofree char *vector = check_heap (BUNDLED ("serial"), "--trial=graphs", FALSE, 0);
  g_autofree char *portable = check_heap (BUNDLED ("serial"), "--trial=graphs", TRUE, 0);

  CU_ASSERT_STRING_EQUAL (vector, portable);
}

static void
test_mistakes_are_caught_and_named (void)
{
  expect_pass ("test-plugins/faulty.so", "--trial=graphs");
  expect_caught ("missed-root", "a global root .*likely cause: a missed root");
  expect_caught ("missed-weak-root", "a weak root .*likely cause: a missed root");
  expect_caught ("missing-barrier", "card is clean; likely cause: a missing barrier");
  expect_caught ("unchecked-missing-barrier", "likely cause: a missing barrier");
  expect_caught ("stale-reference", "offset 36 of the Record .*likely cause: a stale reference");
  expect_caught ("unqueued-reference", "Reference #\\d+ .*not enqueued");
  expect_caught ("eager-soft", "SoftReference #\\d+ .*memory to spare");
  expect_caught ("unkept-class", "class of the live Unloadable #\\d+ was unloaded");
  expect_caught ("unzeroed-memory", "not zeroed");
  expect_caught ("missing-filler", "a gap without a filler");
  expect_caught ("crash", "Segmentation fault");
  expect ("test-plugins/faulty.so", "faulty.fault=crash", 1, "in visit_roots, .*faulty.c:\\d+");
}

static void
test_an_empty_range_may_lie_anywhere (void)
{
  expect_pass ("test-plugins/faulty.so",
               "--trial=exhaustion faulty.fault=empty-range heap.allocator=tlab");
  expect_pass ("test-plugins/faulty.so",
               "--trial=exhaustion faulty.fault=empty-range heap.allocator=bump");
  expect_pass ("test-plugins/faulty.so",
               "--trial=exhaustion faulty.fault=empty-range heap.allocator=free-list");
}

static void
test_senseless_barriers_are_refused_by_name (void)
{
  expect ("test-plugins/faulty.so", "faulty.fault=no-function", 1, "after_load .*no .function");
  expect ("test-plugins/faulty.so", "faulty.fault=null-header", 1,
          "after_store.filters.0. .*may be null");
  expect ("test-plugins/faulty.so", "faulty.fault=late-old-value", 1, "after_store .*OLD_VALUE");
}

const PetriTest petri_tests[] = {
  PETRI_TEST (test_none),
  PETRI_TEST (test_serial),
  PETRI_TEST (test_parnew),
  PETRI_TEST (test_parallel),
  PETRI_TEST (test_whole_heap_collectors),
  PETRI_TEST (test_immix),
  PETRI_TEST (test_tutorial),
  PETRI_TEST (test_generational_settings),
  PETRI_TEST (test_cautious_promotion_never_fails),
  PETRI_TEST (test_allocators),
  PETRI_TEST (test_portable_loops_copy_in_the_same_order),
  PETRI_TEST (test_mistakes_are_caught_and_named),
  PETRI_TEST (test_an_empty_range_may_lie_anywhere),
  PETRI_TEST (test_senseless_barriers_are_refused_by_name),
  { NULL },
};

/* The main function of every CUnit suite. It prints "ok NAME" or "FAIL NAME" for each test. */
#include "suite.h"

#include <stdio.h>

#define SOAK_FACTOR 50

char *
petri_test_build_path (const char *name)
{
  g_autofree char *program = g_file_read_link ("/proc/self/exe", NULL);
  g_autofree char *path = g_build_filename (program, "..", "..", name, NULL);
  return g_canonicalize_filename (path, NULL);
}

guint
petri_test_count_cases (guint quick)
{
  return g_strcmp0 (g_getenv ("PETRI_SOAK"), "1") == 0 ? quick * SOAK_FACTOR : quick;
}

static gboolean
run_test (CU_pSuite suite, const PetriTest *test)
{
  CU_run_test (suite, CU_add_test (suite, test->name, test->run));
  for (CU_pFailureRecord failure = CU_get_failure_list (); failure; failure = failure->pNext)
    printf ("  %s:%u: %s\n", failure->strFileName, failure->uiLineNumber, failure->strCondition);

  gboolean passed = CU_get_number_of_failures () == 0;
  printf ("%s %s\n", passed ? "ok" : "FAIL", test->name);
  fflush (stdout);
  return passed;
}

int
main (int argc, char **argv)
{
  gboolean passed = TRUE;

  CU_initialize_registry ();
  CU_pSuite suite = CU_add_suite (argv[0], NULL, NULL);
  for (const PetriTest *test = petri_tests; test->name != NULL; test++)
    if (argc < 2 || strstr (test->name, argv[1]) != NULL)
      passed &= run_test (suite, test);
  CU_cleanup_registry ();
  return passed ? 0 : 1;
}

/* What a CUnit suite needs besides its tests. The suite defines
 *
 *   const PetriTest petri_tests[] = { PETRI_TEST (test_one), PETRI_TEST (test_two), { NULL } };
 *
 * and becomes a program that runs them all, or those whose names contain its argument. */
#pragma once

#include <CUnit/CUnit.h>
#include <glib.h>

typedef struct
{
  const char *name;
  void (*run) (void);
} PetriTest;

/* clang-format off */
#define PETRI_TEST(function) { #function, function }
/* clang-format on */

extern const PetriTest petri_tests[];

/* The path of @name in the build folder, such as "lib/petri/plugins/serial.so". */
char *petri_test_build_path (const char *name);

/* How many cases a property test tries: @quick, or many more under `./run soak`. */
guint petri_test_count_cases (guint quick);

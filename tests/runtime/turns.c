/* The deterministic schedule, with plain tasks and no Java. A process has one schedule, so each
 * run happens in a child. */
#include "suite.h"
#include "task.h"

#include <petri/config.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define TASKS 4
#define PASSES 50
#define HOUR (3600 * PETRI_NANOSECONDS_PER_SECOND)

typedef struct
{
  char order[TASKS * PASSES + 1];
  guint length;
  gint64 end_time;
} Record;

static Record *record;

static Record
run_with_seed (guint seed, PetriTaskFunc func)
{
  record = mmap (NULL, sizeof *record, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

  pid_t child = fork ();
  if (child == 0)
    {
      g_autofree char *seed_text = g_strdup_printf ("%u", seed);
      PetriConfig *config = petri_config_new ();
      PetriTask *tasks[TASKS];

      petri_config_set (config, "vm.deterministic", "true", PETRI_COMMAND_LINE, NULL);
      petri_config_set (config, "vm.seed", seed_text, PETRI_COMMAND_LINE, NULL);
      if (!petri_config_check (config, NULL))
        _exit (1);
      petri_config_activate (config);
      if (!petri_scheduler_start (NULL))
        _exit (1);
      for (int i = 0; i < TASKS; i++)
        tasks[i] = petri_task_spawn ("test", 0, func, GINT_TO_POINTER (i));
      for (int i = 0; i < TASKS; i++)
        petri_task_join (tasks[i]);
      record->end_time = petri_clock_now ();
      _exit (0);
    }

  int status = -1;
  waitpid (child, &status, 0);
  CU_ASSERT_EQUAL (status, 0);

  Record result = *record;
  g_assert_no_errno (munmap (record, sizeof *record));
  return result;
}

/* With no lock: only one task runs at a time. */
static void
sign (gpointer number)
{
  record->order[record->length++] = (char) ('a' + GPOINTER_TO_INT (number));
}

static void
sign_and_pass (gpointer number)
{
  for (int i = 0; i < PASSES; i++)
    {
      sign (number);
      petri_scheduler_yield ();
    }
}

static void
test_the_seed_decides_the_order (void)
{
  for (guint seed = 1; seed <= petri_test_count_cases (5); seed++)
    {
      Record first = run_with_seed (seed, sign_and_pass);
      Record again = run_with_seed (seed, sign_and_pass);
      Record other = run_with_seed (seed + 1000, sign_and_pass);

      CU_ASSERT_EQUAL (first.length, TASKS * PASSES);
      CU_ASSERT_STRING_EQUAL (first.order, again.order);
      CU_ASSERT_EQUAL (first.end_time, again.end_time);
      CU_ASSERT_STRING_NOT_EQUAL (first.order, other.order);
    }
}

static void
sleep_and_sign (gpointer number)
{
  static const guint32 never = 0;

  petri_scheduler_wait (&never, 0, (TASKS - GPOINTER_TO_INT (number)) * HOUR);
  sign (number);
}

static void
test_sleepers_wake_in_virtual_time (void)
{
  Record result = run_with_seed (1, sleep_and_sign);

  CU_ASSERT_STRING_EQUAL (result.order, "dcba");
  CU_ASSERT_EQUAL (result.end_time, TASKS * HOUR);
}

static void
await_predecessor (gpointer number)
{
  while (record->length != (guint) GPOINTER_TO_INT (number))
    petri_scheduler_await_outside ();
  sign (number);
}

static void
test_a_blocked_call_does_not_stop_the_others (void)
{
  Record result = run_with_seed (1, await_predecessor);

  CU_ASSERT_STRING_EQUAL (result.order, "abcd");
}

const PetriTest petri_tests[] = {
  PETRI_TEST (test_the_seed_decides_the_order),
  PETRI_TEST (test_sleepers_wake_in_virtual_time),
  PETRI_TEST (test_a_blocked_call_does_not_stop_the_others),
  { NULL },
};

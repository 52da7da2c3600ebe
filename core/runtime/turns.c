/* The deterministic schedule.
 *
 * Invariant: at most one task has the turn, and only that task moves the virtual clock or draws
 * from the seeded generator. A turn ends when the task waits, or has used up its fuel or its share
 * of collector work; so the whole run follows from the seed. The mutex is only for threads outside
 * the schedule, which may join it or wake a task at any time. */
#include "task.h"

#include <petri/thread.h>

/* What work costs on the virtual clock. The figures are about those of a real run. */
#define NANOSECONDS_PER_POLL 10
#define WORK_BYTES_PER_NANOSECOND 2
#define NANOSECONDS_PER_PASS 1000

#define WORK_BYTES_PER_TURN ((gsize) 512 << 10)
#define SHORTEST_TURN_LOG2 6
#define LONGEST_TURN_LOG2 16

/* How often a blocked system call is tried again, and how far time steps while nothing else runs.
 */
#define RETRY_NANOSECONDS G_GINT64_CONSTANT (1000000)

/* The clock jumps no further, some 146 years on, so that neither it nor the date overflows. */
#define END_OF_TIME (PETRI_FOREVER / 2)

static GMutex mutex;
static GPtrArray *tasks; /* in order of arrival */
static GPtrArray *candidates;
static GRand *dice;
static gint64 virtual_time;
static gboolean is_idle = TRUE; /* nobody has the turn */
static __thread PetriTask *own_task;

/* The fuel that the Java thread with the turn had when the clock was last brought up to date. */
static PetriThread *fuelled_thread;
static gint32 charged_fuel;

void
petri_turns_start (guint32 seed)
{
  tasks = g_ptr_array_new ();
  candidates = g_ptr_array_new ();
  dice = g_rand_new_with_seed (seed);
}

PetriTask *
petri_turns_get_task (void)
{
  return own_task;
}

static void
charge_fuel (void)
{
  if (fuelled_thread == NULL)
    return;
  virtual_time += (gint64) (charged_fuel - fuelled_thread->fuel) * NANOSECONDS_PER_POLL;
  charged_fuel = fuelled_thread->fuel;
}

/* Turns of very different lengths find more races than turns of one length. */
static void
refuel (void)
{
  fuelled_thread = petri_current_thread;
  if (fuelled_thread == NULL)
    return;

  gint32 longest = 1 << g_rand_int_range (dice, SHORTEST_TURN_LOG2, LONGEST_TURN_LOG2 + 1);
  fuelled_thread->fuel = charged_fuel = g_rand_int_range (dice, 1, longest);
}

gint64
petri_turns_get_time (void)
{
  if (own_task != NULL)
    charge_fuel ();
  return virtual_time;
}

/* Lists the tasks that can run. A blocked system call is worth another try once the clock has
 * advanced by @retry_after, since the task that advanced it may have unblocked the call. */
static gboolean
gather_candidates (gint64 retry_after)
{
  g_ptr_array_set_size (candidates, 0);
  for (guint i = 0; i < tasks->len; i++)
    {
      PetriTask *task = tasks->pdata[i];
      gint64 delay = task->state == PETRI_TASK_AWAITING_OUTSIDE ? retry_after : 0;

      if (task->state == PETRI_TASK_READY || task->deadline <= virtual_time - delay)
        g_ptr_array_add (candidates, task);
    }
  return candidates->len > 0;
}

/* With nothing to run, moves the clock on. Returns FALSE if no time would help. */
static gboolean
let_time_pass (void)
{
  gint64 next = PETRI_FOREVER;
  gboolean awaits_outside = FALSE;

  for (guint i = 0; i < tasks->len; i++)
    {
      PetriTask *task = tasks->pdata[i];

      if (task->state == PETRI_TASK_AWAITING_OUTSIDE)
        awaits_outside = TRUE;
      else
        next = MIN (next, task->deadline);
    }

  if (awaits_outside)
    {
      next = MIN (next, virtual_time + RETRY_NANOSECONDS);
      g_usleep ((gulong) (next - virtual_time) / 1000);
    }
  if (next >= END_OF_TIME)
    return FALSE;
  virtual_time = next;
  return TRUE;
}

static void
hand_on_turn (void)
{
  while (!gather_candidates (RETRY_NANOSECONDS) && !gather_candidates (1))
    if (!let_time_pass ())
      {
        is_idle = TRUE;
        return;
      }

  PetriTask *next = candidates->pdata[g_rand_int_range (dice, 0, (gint32) candidates->len)];
  is_idle = FALSE;
  next->state = PETRI_TASK_READY;
  next->work_bytes = 0;
  __atomic_store_n (&next->has_turn, TRUE, __ATOMIC_RELEASE);
  if (next != own_task)
    petri_futex_wake (&next->has_turn, 1);
}

static void
await_turn (void)
{
  while (!__atomic_load_n (&own_task->has_turn, __ATOMIC_ACQUIRE))
    petri_futex_wait (&own_task->has_turn, FALSE, PETRI_FOREVER);
  refuel ();
}

/* Takes the mutex held, and releases it. */
static void
end_turn (PetriTaskState state, const guint32 *word, gint64 deadline)
{
  own_task->state = state;
  own_task->word = word;
  own_task->deadline = deadline;
  own_task->has_turn = FALSE;
  hand_on_turn ();
  g_mutex_unlock (&mutex);
  await_turn ();
}

void
petri_turns_add (PetriTask *task)
{
  g_mutex_lock (&mutex);
  g_ptr_array_add (tasks, task);
  if (is_idle)
    hand_on_turn ();
  g_mutex_unlock (&mutex);
}

void
petri_turns_remove (PetriTask *task)
{
  g_mutex_lock (&mutex);
  g_ptr_array_remove (tasks, task);
  g_mutex_unlock (&mutex);
}

void
petri_turns_enter (PetriTask *task)
{
  own_task = task;
  await_turn ();
}

void
petri_turns_leave (void)
{
  charge_fuel ();
  fuelled_thread = NULL;
  g_mutex_lock (&mutex);
  g_ptr_array_remove (tasks, g_steal_pointer (&own_task));
  hand_on_turn ();
  g_mutex_unlock (&mutex);
}

void
petri_turns_wait (const guint32 *word, guint32 expected, gint64 deadline)
{
  charge_fuel ();
  g_mutex_lock (&mutex);
  if (__atomic_load_n (word, __ATOMIC_SEQ_CST) == expected)
    end_turn (PETRI_TASK_WAITING, word, deadline);
  else
    g_mutex_unlock (&mutex);
}

void
petri_turns_wake (const guint32 *word, guint count)
{
  g_mutex_lock (&mutex);
  for (guint i = 0; i < tasks->len && count > 0; i++)
    {
      PetriTask *task = tasks->pdata[i];

      if (task->state == PETRI_TASK_WAITING && task->word == word)
        {
          task->state = PETRI_TASK_READY;
          count--;
        }
    }
  if (is_idle)
    hand_on_turn ();
  g_mutex_unlock (&mutex);
}

void
petri_turns_pass (void)
{
  charge_fuel ();
  /* Passing takes time too, or a loop of yields would never see a deadline come. */
  virtual_time += NANOSECONDS_PER_PASS;
  g_mutex_lock (&mutex);
  end_turn (PETRI_TASK_READY, NULL, 0);
}

void
petri_turns_count_work (gsize bytes)
{
  virtual_time += (gint64) (bytes / WORK_BYTES_PER_NANOSECOND);
  own_task->work_bytes += bytes;
  if (own_task->work_bytes >= WORK_BYTES_PER_TURN)
    petri_turns_pass ();
}

void
petri_turns_await_outside (void)
{
  charge_fuel ();
  g_mutex_lock (&mutex);
  end_turn (PETRI_TASK_AWAITING_OUTSIDE, NULL, virtual_time);
}

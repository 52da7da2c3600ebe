/* The deterministic schedule.
 *
 * Invariant: at most one task has the turn, and only that task moves the virtual clock or draws
 * from the seeded generator. A turn ends when the task waits, or has used up its fuel or its share
 * of collector work; so the whole run follows from the seed. The mutex is only for threads outside
 * the schedule, which may join it or wake a task at any time.
 *
 * Under turns.parallel-pauses, each task has a processor and a clock of its own during a pause, and
 * the one that is furthest behind runs next. A pause then lasts as long as its critical path. */
#include <petri/events.h>
#include <petri/plugin.h>
#include <petri/scheduler-plugin.h>
#include <petri/thread.h>

/* What work costs on the virtual clock. The figures are about those of a real run. */
#define NANOSECONDS_PER_POLL 10
#define WORK_BYTES_PER_NANOSECOND 2
#define NANOSECONDS_PER_PASS 1000
#define NANOSECONDS_PER_WAKE 30000 /* from one processor to another */

#define WORK_BYTES_PER_TURN ((gsize) 512 << 10)
#define SHORTEST_TURN_LOG2 6
#define LONGEST_TURN_LOG2 16

/* How often a blocked system call is tried again, and how far time steps while nothing else runs.
 */
#define RETRY_NANOSECONDS G_GINT64_CONSTANT (1000000)

/* The clock jumps no further, some 146 years on, so that neither it nor the date overflows. */
#define END_OF_TIME (PETRI_FOREVER / 2)

typedef enum
{
  READY,
  WAITING,         /* for a wake on .word, or for .deadline */
  AWAITING_OUTSIDE /* since .deadline */
} State;

typedef struct
{
  guint32 has_turn;
  State state;
  const guint32 *word;
  gint64 deadline;
  gsize work_bytes; /* counted in this turn */
  gint64 time;      /* by its own clock, while tasks are parallel */
} Task;

static GMutex mutex;
static GPtrArray *tasks; /* in order of arrival */
static GPtrArray *candidates;
static GRand *dice;
static gint64 virtual_time;
static gboolean is_idle = TRUE; /* nobody has the turn */
static gboolean are_parallel;
static __thread Task *own_task;

/* The fuel that the Java thread with the turn had when the clock was last brought up to date. */
static PetriThread *fuelled_thread;
static gint32 charged_fuel;

static void
note_pause (const PetriEvent *event, gpointer unused)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&mutex);

  are_parallel = event->kind == PETRI_EVENT_PAUSE_BEGIN;
  for (guint i = 0; i < tasks->len; i++)
    ((Task *) tasks->pdata[i])->time = virtual_time;
}

static void
start (guint32 seed)
{
  if (petri_settings.get_boolean ("turns.parallel-pauses"))
    petri_events_subscribe (PETRI_EVENT_BIT (PETRI_EVENT_PAUSE_BEGIN)
                                | PETRI_EVENT_BIT (PETRI_EVENT_PAUSE_END),
                            note_pause, NULL);
  tasks = g_ptr_array_new_with_free_func (g_free);
  candidates = g_ptr_array_new ();
  dice = g_rand_new_with_seed (seed);
}

static gboolean
has_entered (void)
{
  return own_task != NULL;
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

static gint64
get_time (void)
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
      Task *task = tasks->pdata[i];
      gint64 delay = task->state == AWAITING_OUTSIDE ? retry_after : 0;

      if (task->state == READY || task->deadline <= virtual_time - delay)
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
      Task *task = tasks->pdata[i];

      if (task->state == AWAITING_OUTSIDE)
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

static Task *
draw_next (void)
{
  while (!gather_candidates (RETRY_NANOSECONDS) && !gather_candidates (1))
    if (!let_time_pass ())
      return NULL;
  return candidates->pdata[g_rand_int_range (dice, 0, (gint32) candidates->len)];
}

/* Sleepers are left to the end of the pause, which they could only wait for. */
static Task *
find_furthest_behind (void)
{
  Task *next = NULL;

  for (guint i = 0; i < tasks->len; i++)
    {
      Task *task = tasks->pdata[i];

      if (task->state == READY && (next == NULL || task->time < next->time))
        next = task;
    }
  if (next != NULL)
    virtual_time = next->time;
  return next;
}

static void
hand_on_turn (void)
{
  Task *next = (are_parallel ? find_furthest_behind () : NULL) ?: draw_next ();

  is_idle = next == NULL;
  if (is_idle)
    return;
  next->state = READY;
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
end_turn (State state, const guint32 *word, gint64 deadline)
{
  own_task->state = state;
  own_task->word = word;
  own_task->deadline = deadline;
  own_task->has_turn = FALSE;
  own_task->time = virtual_time;
  hand_on_turn ();
  g_mutex_unlock (&mutex);
  await_turn ();
}

static gpointer
add_task (void)
{
  Task *task = g_new0 (Task, 1);

  g_mutex_lock (&mutex);
  task->time = virtual_time + NANOSECONDS_PER_WAKE;
  g_ptr_array_add (tasks, task);
  if (is_idle)
    hand_on_turn ();
  g_mutex_unlock (&mutex);
  return task;
}

static void
remove_task (gpointer task)
{
  g_mutex_lock (&mutex);
  g_ptr_array_remove (tasks, task);
  g_mutex_unlock (&mutex);
}

static void
enter (gpointer task)
{
  own_task = task;
  await_turn ();
}

static void
leave (void)
{
  charge_fuel ();
  fuelled_thread = NULL;
  g_mutex_lock (&mutex);
  g_ptr_array_remove (tasks, g_steal_pointer (&own_task));
  hand_on_turn ();
  g_mutex_unlock (&mutex);
}

static void
wait_on (const guint32 *word, guint32 expected, gint64 deadline)
{
  charge_fuel ();
  g_mutex_lock (&mutex);
  if (__atomic_load_n (word, __ATOMIC_SEQ_CST) == expected)
    end_turn (WAITING, word, deadline);
  else
    g_mutex_unlock (&mutex);
}

static void
wake (const guint32 *word, guint count)
{
  g_mutex_lock (&mutex);
  for (guint i = 0; i < tasks->len && count > 0; i++)
    {
      Task *task = tasks->pdata[i];

      if (task->state == WAITING && task->word == word)
        {
          task->state = READY;
          task->time = MAX (task->time, virtual_time + NANOSECONDS_PER_WAKE);
          count--;
        }
    }
  if (is_idle)
    hand_on_turn ();
  g_mutex_unlock (&mutex);
}

static void
pass (void)
{
  charge_fuel ();
  /* Passing takes time too, or a loop of yields would never see a deadline come. */
  virtual_time += NANOSECONDS_PER_PASS;
  g_mutex_lock (&mutex);
  end_turn (READY, NULL, 0);
}

static void
count_work (gsize bytes)
{
  virtual_time += (gint64) (bytes / WORK_BYTES_PER_NANOSECOND);
  own_task->work_bytes += bytes;
  if (are_parallel)
    {
      g_mutex_lock (&mutex);
      end_turn (READY, NULL, 0);
    }
  else if (own_task->work_bytes >= WORK_BYTES_PER_TURN)
    pass ();
}

static void
await_outside (void)
{
  charge_fuel ();
  g_mutex_lock (&mutex);
  end_turn (AWAITING_OUTSIDE, NULL, virtual_time);
}

const PetriPlugin *
petri_plugin_describe (void)
{
  static const PetriScheduler scheduler = {
    .start = start,
    .add = add_task,
    .remove = remove_task,
    .enter = enter,
    .leave = leave,
    .has_entered = has_entered,
    .now = get_time,
    .wake = wake,
    .wait = wait_on,
    .yield = pass,
    .count_work = count_work,
    .await_outside = await_outside,
  };
  static const PetriSetting settings[] = {
    { "turns.parallel-pauses", PETRI_SETTING_BOOLEAN, "false",
      "In a deterministic run, simulate a processor for each worker of a pause" },
    { NULL },
  };
  static const PetriPlugin plugin = {
    .interface_version = PETRI_INTERFACE_VERSION,
    .kind = PETRI_PLUGIN_SCHEDULER,
    .name = "turns",
    .summary = "Gives threads turns of random lengths, in an order that follows from vm.seed",
    .settings = settings,
    .interface = &scheduler,
  };

  return &plugin;
}

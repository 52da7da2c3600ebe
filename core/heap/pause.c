/* What the VM does around a collector's work in a pause. */
#include "heap-private.h"

#include <petri/class-lifetime.h>
#include <petri/events.h>

/* The world's lock guards these. */
static PetriPause *current;
static guint pause_count;
static gboolean may_release_class_ids;

static _Atomic guint next_number;
static _Atomic gint cycle_number = -1;

void
petri_pause_number_cycle (void)
{
  cycle_number = (gint) next_number++;
}

guint
petri_heap_get_cycle_number (void)
{
  return cycle_number >= 0 ? (guint) cycle_number : MAX (next_number, 1) - 1;
}

const PetriPause *
petri_heap_get_pause (void)
{
  return current;
}

static void
publish (PetriEventKind kind, const PetriPause *pause)
{
  petri_events_publish ((PetriEvent){ .kind = kind, .pause = pause });
}

static void
open_record (PetriPause *pause, gint64 start_time)
{
  current = pause;
  pause->number =
      pause->kind == PETRI_PAUSE_CYCLE && cycle_number >= 0 ? (guint) cycle_number : next_number++;
  pause->start_time = start_time;
  pause->before = pause->after = (PetriHeapUsage){ 0 };
  petri_monitors_begin_pause (pause);
  petri_heap_make_walkable ();
  petri_heap.collector->get_usage (petri_heap.collector, &pause->before);
  publish (PETRI_EVENT_PAUSE_BEGIN, pause);
}

static PetriPause *
close_record (void)
{
  PetriPause *pause = current;

  petri_monitors_end_pause ();
  if (pause->kind != PETRI_PAUSE_YOUNG && petri_heap.may_unload)
    petri_classes_unload_dead ();
  if (may_release_class_ids)
    petri_classes_release_ids ();
  may_release_class_ids = FALSE;
  petri_roots_age ();
  petri_heap.collector->get_usage (petri_heap.collector, &pause->after);
  petri_vm.library->collected (pause);

  publish (PETRI_EVENT_PAUSE_END, pause);
  petri_heap.may_unload &= pause->kind == PETRI_PAUSE_YOUNG;
  __atomic_add_fetch (&pause_count, 1, __ATOMIC_RELAXED);
  current = NULL;
  return pause;
}

typedef enum
{
  STOPPED,
  OVERTAKEN, /* by another pause */
  HELD_OFF,  /* by a critical section */
} StopResult;

static StopResult
try_to_stop (PetriThread *thread, guint seen_count, gint64 *start_time)
{
  StopResult result = HELD_OFF;

  petri_world_lock (thread);
  if (pause_count != seen_count)
    result = OVERTAKEN;
  else if (!petri_critical_is_open ())
    {
      *start_time = petri_clock_now ();
      petri_world_stop_threads (thread);
      /* One may have opened on the way to the safepoint. */
      if (!petri_critical_is_open ())
        return STOPPED;
      petri_world_resume_threads ();
    }
  petri_world_unlock ();
  return result;
}

gboolean
petri_pause_begin (PetriMutator *mutator, PetriPause *pause)
{
  PetriThread *thread = (PetriThread *) mutator;
  guint seen_count = __atomic_load_n (&pause_count, __ATOMIC_RELAXED);
  gint64 start_time = 0;
  StopResult result = try_to_stop (thread, seen_count, &start_time);

  if (result == HELD_OFF)
    {
      gint64 held_since = petri_clock_now ();

      petri_critical_close_gate ();
      do
        petri_critical_await_all (thread);
      while ((result = try_to_stop (thread, seen_count, &start_time)) == HELD_OFF);
      petri_critical_open_gate ();
      if (thread != NULL)
        petri_publish_stall ("Critical Section", held_since);
    }
  if (result == STOPPED)
    open_record (pause, start_time);
  return result == STOPPED;
}

void
petri_pause_continue (PetriPause *pause)
{
  PetriPause *finished = close_record ();
  gint64 boundary = petri_clock_now ();

  finished->end_time = boundary;
  publish (PETRI_EVENT_PAUSE_DONE, finished);
  open_record (pause, boundary);
}

void
petri_pause_end (void)
{
  PetriPause *finished = close_record ();

  finished->end_time = petri_world_resume_threads ();
  publish (PETRI_EVENT_PAUSE_DONE, finished);
  petri_world_unlock ();
  if (petri_current_thread != NULL)
    petri_thread_advance_stack (petri_current_thread);
}

void
petri_pause_release_class_ids (void)
{
  /* The classes that die in this pause are unloaded only at its end. */
  if (petri_world_is_stopped_by_me ())
    may_release_class_ids = TRUE;
  else
    petri_classes_release_ids ();
}

void
petri_heap_collect (PetriThread *thread, PetriRequest request, const char *cause)
{
  if (request == PETRI_REQUEST_EXPLICIT && petri_settings.get_boolean ("heap.ignore-system-gc"))
    return;
  if (thread->critical_depth == 0)
    petri_heap.collector->collect (petri_heap.collector, &thread->mutator, request, cause);
}

void
petri_heap_start_cycle (PetriThread *thread, const char *cause)
{
  PetriCollector *collector = petri_heap.collector;

  if (collector->start_cycle == NULL)
    petri_heap_collect (thread, PETRI_REQUEST_METADATA, cause);
  else if (thread->critical_depth == 0)
    collector->start_cycle (collector, &thread->mutator, cause);
}

/* Snapshots of threads, deadlocks among them, and Thread.dumpThreads (). */
#include "thread-snapshots.h"

#include "java-threads.h"
#include <petri/live-heap.h>
#include <petri/monitor.h>

#define SYNCHRONIZER "java/util/concurrent/locks/AbstractOwnableSynchronizer"

PetriRef
petri_synchronizer_get_owner (PetriThread *thread, PetriRef synchronizer)
{
  static PetriKnownClass klass = { SYNCHRONIZER };
  static PetriKnownField owner = { SYNCHRONIZER, "exclusiveOwnerThread" };

  return petri_is_instance (synchronizer, &klass) ? petri_get_ref (thread, synchronizer, &owner)
                                                  : PETRI_NULL;
}

/* Nothing lists the locks of java.util.concurrent, so the heap is searched for them. There may be
 * more of them than a thread has handles. */
void
petri_synchronizers_find (PetriThread *thread, gpointer synchronizers)
{
  g_autoptr (PetriObjectSet) objects = petri_object_set_new_reachable ();

  for (PetriRef ref = PETRI_NULL; (ref = petri_object_set_next (objects, ref)) != PETRI_NULL;)
    {
      PetriRef owner = petri_synchronizer_get_owner (thread, ref);

      if (owner != PETRI_NULL)
        {
          /* The search follows weak references, so a marker may not know that this is alive. And
           * a root must hold what a barrier gives, which may be a new copy. */
          PetriRef lock = petri_heap_read_weak (thread, &(PetriRef){ ref });

          g_ptr_array_add (synchronizers, petri_root_new (PETRI_TABLE_GLOBAL, lock));
          g_ptr_array_add (synchronizers, petri_root_new (PETRI_TABLE_GLOBAL, owner));
        }
    }
}

static gboolean
is_parked (PetriActivity activity)
{
  return activity == PETRI_ACTIVITY_PARKED || activity == PETRI_ACTIVITY_TIMED_PARKED;
}

static gboolean
awaits_class (const PetriThread *subject)
{
  return subject->activity == PETRI_ACTIVITY_RUNNABLE && subject->awaited != PETRI_NULL
         && petri_ref_get_class (subject->awaited) == petri_base_classes.class
         && petri_class_from_mirror (subject->awaited)->state == PETRI_CLASS_INITIALISING;
}

static void
note_lock (PetriThread *thread, PetriThreadSnapshot *self, const PetriThread *subject)
{
  static PetriKnownField park_blocker = { "java/lang/Thread", "parkBlocker" };
  PetriRef lock = PETRI_NULL, owner = PETRI_NULL;

  if (is_parked (subject->activity))
    {
      lock = petri_get_ref (thread, subject->object, &park_blocker);
      owner = petri_synchronizer_get_owner (thread, lock);
    }
  else if (subject->activity != PETRI_ACTIVITY_RUNNABLE && subject->awaited != PETRI_NULL)
    {
      const PetriThread *holder = petri_monitor_get_owner (subject->awaited);

      lock = subject->awaited;
      owner =
          holder != NULL && holder != subject ? petri_jdk_get_carrier (holder->object) : PETRI_NULL;
    }
  self->awaited_class =
      petri_handle_new (thread, awaits_class (subject) ? subject->awaited : PETRI_NULL);
  self->lock = petri_handle_new (thread, lock);
  self->lock_owner = petri_handle_new (thread, owner);
}

typedef struct
{
  GArray *monitors;
  gint depth;
  gboolean frame_may_lock;
} MonitorSearch;

void
petri_held_monitors_add (GArray *monitors, PetriThread *thread, PetriRef object)
{
  if (monitors->len == 0
      || *g_array_index (monitors, PetriHeldMonitor, monitors->len - 1).object != object)
    g_array_append_val (monitors, ((PetriHeldMonitor){ petri_handle_new (thread, object), -1 }));
}

/* Frames do not record their locks. A monitor is put down to the oldest frame that refers to its
 * object and is in a synchronized method or block. */
static void
credit_frame (gint local, PetriRef ref, gpointer data)
{
  const MonitorSearch *search = data;
  GArray *monitors = search->monitors;

  for (guint i = 0; search->frame_may_lock && i < monitors->len; i++)
    if (*g_array_index (monitors, PetriHeldMonitor, i).object == ref)
      g_array_index (monitors, PetriHeldMonitor, i).depth = search->depth;
}

/* A synchronized block is the range of a handler that catches everything, just after the lock. */
static gboolean
is_in_synchronized_block (const PetriFrame *frame)
{
  const PetriCode *code = petri_method_get_code (frame->method);

  for (guint i = 0; code != NULL && i < code->handler_count; i++)
    {
      const PetriExceptionHandler *range = &code->handlers[i];

      if (range->class_index == 0 && range->start > 0 && frame->bci >= range->start
          && frame->bci < range->handler && code->bytes[range->start - 1] == PETRI_OP_MONITORENTER)
        return TRUE;
    }
  return FALSE;
}

static gboolean
enter_frame (const PetriFrame *frame, gpointer data)
{
  MonitorSearch *search = data;
  guint16 access = frame->method->access;

  search->depth += frame->method->linker == PETRI_LINKER_NONE;
  search->frame_may_lock = (access & PETRI_ACC_SYNCHRONIZED) || is_in_synchronized_block (frame);
  if ((access & PETRI_ACC_SYNCHRONIZED) && (access & PETRI_ACC_STATIC))
    credit_frame (-1, petri_class_get_mirror (frame->method->owner), search);
  return TRUE;
}

void
petri_held_monitors_place (GArray *monitors, PetriFrameWalk walk, gpointer subject)
{
  if (monitors->len > 0)
    walk (subject, enter_frame, credit_frame, &(MonitorSearch){ monitors, -1 });
}

void
petri_held_monitors_list (GArray *monitors, PetriThread *thread, PetriThread *subject)
{
  for (guint i = 0; i < subject->lock_count; i++)
    petri_held_monitors_add (monitors, thread, subject->locks[i]);
  for (const PetriMonitor *each = subject->monitors; each != NULL; each = each->next_owned)
    petri_held_monitors_add (monitors, thread, each->object);
  petri_held_monitors_place (monitors, (PetriFrameWalk) petri_vm.engine->walk_frame_refs, subject);
}

static void
keep_classes (PetriThread *thread, const GArray *frames)
{
  g_autoptr (GHashTable) kept = g_hash_table_new (NULL, NULL);

  for (guint i = 0; i < frames->len; i++)
    {
      PetriClass *klass = g_array_index (frames, PetriFrame, i).method->owner;

      if (!(klass->flags & PETRI_CLASS_PERMANENT) && g_hash_table_add (kept, klass))
        petri_handle_new (thread, petri_class_get_mirror (klass));
    }
}

/* Moves the newest @count frames, with their monitors, to a snapshot of the virtual thread. The
 * next frame is the VM's own, which switches between the two. */
static void
split_off_mounted (PetriThreadSnapshot *self, PetriRef *object, guint count)
{
  PetriThreadSnapshot *mounted = g_rc_box_dup (sizeof *self, self);
  guint kept = 0;

  mounted->object = object;
  mounted->frames = g_array_set_size (g_array_copy (self->frames), count);
  mounted->monitors = g_array_new (FALSE, FALSE, sizeof (PetriHeldMonitor));
  g_array_remove_range (self->frames, 0, count + 1);
  for (guint i = 0; i < self->monitors->len; i++)
    {
      PetriHeldMonitor monitor = g_array_index (self->monitors, PetriHeldMonitor, i);

      if (monitor.depth <= (gint) count)
        g_array_append_val (mounted->monitors, monitor);
      else
        g_array_index (self->monitors, PetriHeldMonitor, kept++) =
            (PetriHeldMonitor){ monitor.object, monitor.depth - (gint) count - 1 };
    }
  g_array_set_size (self->monitors, kept);
  self->mounted = mounted;
  self->activity = PETRI_ACTIVITY_WAITING;
  self->status = petri_java_thread_get_status (self->activity);
  self->lock = self->lock_owner = object;
  self->awaited_class = petri_handle_new (petri_current_thread, PETRI_NULL);
}

static PetriThreadSnapshot *
new_snapshot (PetriThread *thread, PetriThread *subject)
{
  PetriThreadSnapshot *self = g_rc_box_new (PetriThreadSnapshot);
  PetriRef object = petri_jdk_get_carrier (subject->object);

  *self = (PetriThreadSnapshot){
    .object = petri_handle_new (thread, object),
    .status = PETRI_THREAD_FIELD (gint32, object, status),
    .system_id = petri_java_thread_get_system_id (subject),
    .cpu_time = petri_thread_get_cpu_time (subject),
    .activity = subject->activity,
    .blocked_count = subject->blocked_count,
    .waited_count = subject->waited_count,
    .frames = petri_stack_list_frames (subject),
    .monitors = g_array_new (FALSE, FALSE, sizeof (PetriHeldMonitor)),
  };
  keep_classes (thread, self->frames);
  note_lock (thread, self, subject);
  petri_held_monitors_list (self->monitors, thread, subject);

  guint count = object != subject->object ? petri_virtual_stacks.count_mounted_frames (subject) : 0;
  if (count > 0)
    split_off_mounted (self, petri_handle_new (thread, subject->object), count);
  return self;
}

static void
clear_snapshot (gpointer data)
{
  PetriThreadSnapshot *self = data;

  g_array_unref (self->frames);
  g_array_unref (self->monitors);
  if (self->mounted != NULL)
    g_rc_box_release_full (self->mounted, clear_snapshot);
}

static void
release_snapshot (gpointer self)
{
  if (self != NULL)
    g_rc_box_release_full (self, clear_snapshot);
}

/* A thread that is asked for again shares its snapshot, as handles are limited. */
static PetriThreadSnapshot *
take_once (PetriThread *thread, PetriThread *subject, GHashTable *taken)
{
  PetriThreadSnapshot *self = g_hash_table_lookup (taken, subject);

  if (self != NULL)
    return g_rc_box_acquire (self);
  self = new_snapshot (thread, subject);
  g_hash_table_insert (taken, subject, self);
  return self;
}

GPtrArray *
petri_thread_snapshots_take (PetriThread *thread, PetriRef threads, PetriThreadFunc while_stopped,
                             gpointer data)
{
  PetriRef *array = petri_handle_new (thread, threads);
  GPtrArray *snapshots = g_ptr_array_new_with_free_func (release_snapshot);
  g_autoptr (GHashTable) taken = g_hash_table_new (NULL, NULL);

  petri_world_stop (thread);
  for (gint32 i = 0; i < petri_array_get_length (*array); i++)
    {
      PetriRef object = petri_array_load (thread, *array, i);
      PetriThread *subject = object != PETRI_NULL ? petri_thread_from_object (object) : NULL;

      g_ptr_array_add (snapshots, subject != NULL ? take_once (thread, subject, taken) : NULL);
    }
  if (while_stopped != NULL)
    while_stopped (thread, data);
  petri_world_resume ();
  return snapshots;
}

static void
add_if_alive (PetriThread *subject, gpointer snapshots)
{
  if (petri_java_thread_get_listed (subject) != PETRI_NULL)
    g_ptr_array_add (snapshots, new_snapshot (petri_current_thread, subject));
}

GPtrArray *
petri_thread_snapshots_take_all (PetriThread *thread, PetriThreadFunc while_stopped, gpointer data)
{
  GPtrArray *snapshots = g_ptr_array_new_with_free_func (release_snapshot);

  petri_world_stop (thread);
  petri_threads_foreach (add_if_alive, snapshots);
  if (while_stopped != NULL)
    while_stopped (thread, data);
  petri_world_resume ();
  return snapshots;
}

/* The thread that must act before @self can go on, or NULL. */
static PetriThreadSnapshot *
find_blocker (const PetriThreadSnapshot *self, GHashTable *by_object, gboolean only_monitors)
{
  if (self->activity != PETRI_ACTIVITY_BLOCKED && (only_monitors || !is_parked (self->activity)))
    return NULL;
  return g_hash_table_lookup (by_object, GUINT_TO_POINTER (*self->lock_owner));
}

GPtrArray *
petri_thread_snapshots_find_deadlocks (const GPtrArray *snapshots, gboolean only_monitors)
{
  GPtrArray *cycles = g_ptr_array_new_with_free_func ((GDestroyNotify) g_ptr_array_unref);
  g_autoptr (GHashTable) by_object = g_hash_table_new (NULL, NULL);
  g_autoptr (GHashTable) visited = g_hash_table_new (NULL, NULL);

  for (guint i = 0; i < snapshots->len; i++)
    if (snapshots->pdata[i] != NULL)
      g_hash_table_insert (
          by_object, GUINT_TO_POINTER (*((PetriThreadSnapshot *) snapshots->pdata[i])->object),
          snapshots->pdata[i]);

  for (guint i = 0; i < snapshots->len; i++)
    {
      g_autoptr (GPtrArray) path = g_ptr_array_new ();
      PetriThreadSnapshot *next = snapshots->pdata[i];
      guint start;

      for (; next != NULL && g_hash_table_add (visited, next);
           next = find_blocker (next, by_object, only_monitors))
        g_ptr_array_add (path, next);
      if (next != NULL && g_ptr_array_find (path, next, &start))
        g_ptr_array_add (cycles, g_ptr_array_remove_range (g_steal_pointer (&path), 0, start));
    }
  return cycles;
}

PETRI_NATIVE (dump_threads)
{
  static PetriKnownClass trace_class = { "[Ljava/lang/StackTraceElement;" };
  g_autoptr (GPtrArray) snapshots =
      petri_thread_snapshots_take (thread, arguments[0].ref, NULL, NULL);
  PetriRef *traces = petri_new_array_handle (thread, &trace_class, snapshots->len);

  if (traces == NULL)
    return PETRI_VOID;
  for (guint i = 0; i < snapshots->len; i++)
    {
      const PetriThreadSnapshot *snapshot = snapshots->pdata[i];

      if (snapshot != NULL
          && !petri_fill_element (thread, traces, i,
                                  petri_stack_trace_new (thread,
                                                         (PetriFrame *) snapshot->frames->data,
                                                         snapshot->frames->len)))
        return PETRI_VOID;
    }
  return PETRI_REF (*traces);
}

PETRI_NATIVES (thread, "java/lang/Thread", { "dumpThreads", dump_threads });

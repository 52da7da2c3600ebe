/* The stack of a Thread, which a carrier and its virtual thread divide between them. */
#include "continuations.h"
#include "stack/thread-snapshots.h"
#include <petri/registry.h>
#include <petri/virtual-threads.h>

typedef struct
{
  const PetriRef *object;
  PetriThreadStack *stack;
  gboolean is_virtual;
  gboolean has_moved; /* to or from a carrier, before the world stopped */
} Request;

static PetriKnownField continuation_field = { PETRI_VIRTUAL_THREAD, "cont" };
static PetriClass *virtual_thread_class;

static void
keep_frames (PetriThreadStack *self, const GArray *frames, const GArray *monitors)
{
  for (guint i = 0; i < frames->len; i++)
    {
      for (guint j = 0; j < monitors->len; j++)
        {
          PetriHeldMonitor monitor = g_array_index (monitors, PetriHeldMonitor, j);

          if (monitor.depth == (gint) i)
            g_array_append_val (self->monitors,
                                ((PetriHeldMonitor){ monitor.object, (gint) self->frames->len }));
        }
      if (!petri_method_is_hidden (g_array_index (frames, PetriFrame, i).method))
        g_array_append_val (self->frames, g_array_index (frames, PetriFrame, i));
    }
}

/* Mounted frames. */

typedef struct
{
  guint depth;
  guint last_switch;
} Count;

static gboolean
count_frame (const PetriFrame *frame, gpointer data)
{
  Count *self = data;

  if (frame->method == petri_virtual_stacks.carry)
    self->last_switch = self->depth;
  self->depth++;
  return TRUE;
}

static guint
count_mounted_frames (PetriThread *thread)
{
  Count count = {};

  if (thread->carrier != PETRI_NULL && thread->carrier != thread->object)
    petri_vm.engine->walk_frames (thread, count_frame, &count);
  return count.last_switch;
}

static void
keep_snapshot (PetriThreadStack *self, const PetriThreadSnapshot *snapshot)
{
  if (snapshot == NULL)
    return;
  keep_frames (self, snapshot->frames, snapshot->monitors);
  if (snapshot->mounted == NULL)
    {
      self->lock = snapshot->lock;
      self->activity = snapshot->activity;
    }
}

/* Saved frames. */

static gboolean
add_frame (const PetriFrame *frame, gpointer frames)
{
  g_array_append_vals (frames, frame, 1);
  return TRUE;
}

/* The engine saves no native method's frame, but a thread that waits is still in one. */
static void
walk_continuation (PetriThread *thread, PetriSavedContinuation saved, PetriFrameFunc func,
                   PetriFrameRefFunc ref_func, gpointer data)
{
  PetriMethod *native =
      saved.wait != NULL ? petri_virtual_monitors->describe (saved.wait).native : NULL;

  if (native == NULL || func (&(PetriFrame){ native, -1 }, data))
    petri_continuations->walk (thread, saved.frames, func, ref_func, data);
}

static void
walk_saved (gpointer saved, PetriFrameFunc func, PetriFrameRefFunc ref_func, gpointer data)
{
  walk_continuation (petri_current_thread, *(PetriSavedContinuation *) saved, func, ref_func, data);
}

static void
walk_unmounted (PetriRef object, PetriFrameFunc func, PetriFrameRefFunc ref_func, gpointer data)
{
  if (petri_ref_get_class (object) != virtual_thread_class)
    return;

  PetriRef continuation =
      petri_load_or_observe (NULL, object, petri_known_offset (&continuation_field));
  walk_continuation (NULL, petri_continuation_get_saved (NULL, continuation), func, ref_func, data);
}

static void
walk_suspended_frames (PetriThread *thread, PetriRef continuation, PetriFrameFunc func,
                       gpointer data)
{
  walk_continuation (thread, petri_continuation_get_saved (thread, continuation), func, NULL, data);
}

static GArray *
list_suspended_frames (PetriThread *thread, PetriRef continuation)
{
  GArray *list = g_array_new (FALSE, FALSE, sizeof (PetriFrame));

  petri_handle_new (thread, petri_continuation_get_saved (thread, continuation).frames);
  walk_suspended_frames (thread, continuation, add_frame, list);
  return list;
}

static void
keep_saved_frames (PetriThreadStack *self, PetriThread *thread, PetriRef continuation)
{
  PetriSavedContinuation saved = petri_continuation_get_saved (thread, continuation);
  PetriMonitorCall call =
      saved.wait != NULL ? petri_virtual_monitors->describe (saved.wait) : (PetriMonitorCall){};
  g_autoptr (GArray) monitors = g_array_new (FALSE, FALSE, sizeof (PetriHeldMonitor));
  g_autoptr (GArray) frames = list_suspended_frames (thread, continuation);

  for (gint32 i = 0; saved.holds != PETRI_NULL && i < petri_array_get_length (saved.holds); i++)
    if (petri_array_load (thread, saved.holds, i) != call.object)
      petri_held_monitors_add (monitors, thread, petri_array_load (thread, saved.holds, i));
  petri_held_monitors_place (monitors, walk_saved, &saved);
  keep_frames (self, frames, monitors);
  self->lock = petri_handle_new (thread, call.object);
  self->activity = call.activity;
}

/* With the world stopped. Its frames are in its continuation until the carrier has resumed that. */
static void
look_at_virtual_thread (PetriThread *thread, gpointer data)
{
  Request *request = data;

  if (!request->is_virtual)
    return;
  request->has_moved = petri_jdk_get_carrier (*request->object) != *request->stack->carrier;
  if (!request->has_moved)
    keep_saved_frames (request->stack, thread,
                       petri_get_ref (thread, *request->object, &continuation_field));
}

gboolean
petri_thread_stack_take (PetriThreadStack *self, PetriThread *thread, const PetriRef *object)
{
  Request request = { object, self, petri_jdk_get_thread_state (*object) == PETRI_NULL, TRUE };
  PetriRef *subjects = petri_new_object_array_handle (thread, 1);

  *self = (PetriThreadStack){ g_array_new (FALSE, FALSE, sizeof (PetriFrame)),
                              g_array_new (FALSE, FALSE, sizeof (PetriHeldMonitor)),
                              petri_handle_new (thread, PETRI_NULL) };
  while (subjects != NULL && request.has_moved)
    {
      request.has_moved = FALSE;
      *self->carrier = petri_jdk_get_carrier (*object);
      petri_array_store (thread, *subjects, 0, *self->carrier);

      g_autoptr (GPtrArray) snapshots =
          petri_thread_snapshots_take (thread, *subjects, look_at_virtual_thread, &request);
      const PetriThreadSnapshot *snapshot = snapshots->pdata[0];
      if (!request.has_moved && self->frames->len == 0 && snapshot != NULL)
        keep_snapshot (self, request.is_virtual ? snapshot->mounted : snapshot);
    }
  if (!request.is_virtual)
    *self->carrier = PETRI_NULL;
  return subjects != NULL;
}

void
petri_thread_stack_clear (PetriThreadStack *self)
{
  g_array_unref (self->frames);
  g_array_unref (self->monitors);
}

/* For a virtual thread, null tells the library to look again. */
PETRI_NATIVE (get_stack_trace)
{
  g_auto (PetriThreadStack) stack;

  if (!petri_thread_stack_take (&stack, thread, &arguments[0].ref) || stack.frames->len == 0)
    return PETRI_VOID;
  return PETRI_REF (
      petri_stack_trace_new (thread, (PetriFrame *) stack.frames->data, stack.frames->len));
}

PETRI_NATIVES (thread, PETRI_THREAD, { "getStackTrace0", get_stack_trace });

/* Not while amending: two threads may parse a class at once, and only one result is kept. */
PETRI_NATIVE (describe_stacks)
{
  static PetriKnownClass known = { PETRI_VIRTUAL_THREAD };
  static const PetriVirtualThreads table = { count_mounted_frames, walk_unmounted };

  virtual_thread_class = petri_known_class (thread, &known);
  if (virtual_thread_class == NULL)
    return PETRI_VOID;
  petri_virtual_stacks =
      (PetriVirtualStacks){ petri_require_method (virtual_thread_class, "run",
                                                  "(Ljava/lang/Runnable;)V"),
                            petri_require_method (method->owner, "enterSpecial", NULL),
                            count_mounted_frames, list_suspended_frames, walk_suspended_frames };
  petri_registry_publish (PETRI_VIRTUAL_THREADS, PETRI_VIRTUAL_THREADS_VERSION, &table);
  return PETRI_VOID;
}

PETRI_NATIVES (continuation, PETRI_CONTINUATION, { "registerNatives", describe_stacks });

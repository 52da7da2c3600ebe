/* The stack of a Thread, which a carrier and its virtual thread divide between them. */
#include "stack/thread-snapshots.h"
#include "threads.h"

typedef struct
{
  const PetriRef *object;
  PetriThreadStack *stack;
  gboolean is_virtual;
  gboolean has_moved; /* to or from a carrier, before the world stopped */
} Request;

/* The depth of the newest frame of @method, or -1. */
static gint
find_frame (const GArray *frames, const PetriMethod *method)
{
  for (guint i = 0; i < frames->len; i++)
    if (g_array_index (frames, PetriFrame, i).method == method)
      return (gint) i;
  return -1;
}

static void
keep_frames (PetriThreadStack *self, const GArray *frames, const GArray *monitors, gint start,
             gint end)
{
  for (gint i = start; i < end; i++)
    {
      for (guint j = 0; j < monitors->len; j++)
        {
          PetriHeldMonitor monitor = g_array_index (monitors, PetriHeldMonitor, j);

          if (monitor.depth == i)
            g_array_append_val (self->monitors,
                                ((PetriHeldMonitor){ monitor.object, (gint) self->frames->len }));
        }
      if (!petri_method_is_hidden (g_array_index (frames, PetriFrame, i).method))
        g_array_append_val (self->frames, g_array_index (frames, PetriFrame, i));
    }
}

static void
keep_own_part (PetriThreadStack *self, const PetriThreadSnapshot *snapshot, gboolean is_virtual)
{
  gint divide = MAX (find_frame (snapshot->frames, petri_virtual_stacks.carry), 0);

  keep_frames (self, snapshot->frames, snapshot->monitors, is_virtual ? 0 : divide,
               is_virtual ? divide : (gint) snapshot->frames->len);
  if (is_virtual || divide == 0)
    {
      self->lock = snapshot->lock;
      self->activity = snapshot->activity;
    }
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
    {
      g_autoptr (GArray) monitors = g_array_new (FALSE, FALSE, sizeof (PetriHeldMonitor));
      g_autoptr (GArray) frames =
          petri_virtual_thread_list_frames (thread, *request->object, monitors);

      keep_frames (request->stack, frames, monitors, 0, (gint) frames->len);
    }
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
      if (!request.has_moved && self->frames->len == 0 && snapshots->pdata[0] != NULL)
        keep_own_part (self, snapshots->pdata[0], request.is_virtual);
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

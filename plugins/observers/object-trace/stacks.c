/* No barrier tells when a thread drops a reference. So the stacks are scanned before every
 * allocation, the only thing that moves the clock: what a stack held at the last scan was reachable
 * until now. */
#include "trace.h"

#include <petri/class-events.h>
#include <petri/vm.h>

typedef struct
{
  PetriRootVisitor visitor;
  PetriLife *held;
  gsize count;
  gsize capacity;
  guint64 scan;      /* the latest that found its thread */
  guint64 stillness; /* at its own latest scan; see get_stillness () */
  guint64 still_count;
  gboolean is_still;
} Stack;

static GHashTable *stacks; /* by the thread's serial */
static guint64 scan_count;
static guint thread_count;

/* Only then can a frame be all that keeps a class. A hidden class is held by whoever calls it. */
static _Atomic gboolean has_unloadable_classes;

static void
note_class (const PetriEvent *event, gpointer data)
{
  if (event->class_event->step == PETRI_CLASS_STEP_PREPARE
      && !(event->class_event->klass->flags & (PETRI_CLASS_PERMANENT | PETRI_CLASS_HIDDEN)))
    has_unloadable_classes = TRUE;
}

static void
hold (Stack *self, PetriLife life)
{
  if (G_UNLIKELY (self->count == self->capacity))
    self->held = g_renew (PetriLife, self->held, self->capacity = 2 * self->capacity + 64);
  self->held[self->count++] = life;
}

static void
hold_slot (PetriRootVisitor *visitor, PetriRef *slot)
{
  hold ((Stack *) visitor, petri_life_of_ref (*slot));
}

static gboolean
hold_class (const PetriFrame *frame, gpointer self)
{
  if (!(frame->method->owner->flags & PETRI_CLASS_PERMANENT))
    hold (self, petri_life_of_ref (petri_class_get_mirror (frame->method->owner)));
  return TRUE;
}

static void
let_go (Stack *self)
{
  for (gsize i = 0; i < self->count; i++)
    petri_life_stamp (self->held[i]);
  self->count = 0;
}

static void
free_stack (gpointer data)
{
  Stack *self = data;

  let_go (self);
  g_free (self->held);
  g_free (self);
}

void
petri_stacks_start (void)
{
  stacks = g_hash_table_new_full (NULL, NULL, NULL, free_stack);
  petri_events_subscribe (PETRI_EVENT_BIT (PETRI_EVENT_CLASS), note_class, NULL);
}

static Stack *
get_stack (const PetriThread *thread)
{
  Stack *self = g_hash_table_lookup (stacks, GSIZE_TO_POINTER (thread->serial));

  if (self == NULL)
    {
      self = g_new0 (Stack, 1);
      self->visitor.visit = hold_slot;
      g_hash_table_insert (stacks, GSIZE_TO_POINTER (thread->serial), self);
    }
  return self;
}

void
petri_stack_set_still (PetriThread *thread, gboolean is_still)
{
  Stack *self = get_stack (thread);

  self->is_still = is_still;
  self->still_count++;
}

/* A number for the wait that the thread is in; 0 if it is in none. */
static guint64
get_stillness (const Stack *self, const PetriThread *thread)
{
  if (thread->activity == PETRI_ACTIVITY_RUNNABLE && !self->is_still)
    return 0;
  return self->still_count + thread->waited_count + thread->blocked_count;
}

static void
scan_thread (PetriThread *thread, gpointer data)
{
  Stack *self = get_stack (thread);
  guint64 stillness = get_stillness (self, thread);

  thread_count++;
  self->scan = scan_count;
  if (stillness != 0 && stillness == self->stillness)
    return;
  self->stillness = stillness;
  let_go (self);
  petri_thread_visit_roots (thread, &self->visitor);
  if (has_unloadable_classes)
    petri_vm.engine->walk_frames (thread, hold_class, self);
}

static gboolean
has_ended (gpointer serial, gpointer stack, gpointer data)
{
  return ((Stack *) stack)->scan != scan_count;
}

void
petri_stacks_scan (void)
{
  scan_count++;
  thread_count = 0;
  petri_threads_foreach (scan_thread, NULL);
  if (thread_count < g_hash_table_size (stacks))
    g_hash_table_foreach_remove (stacks, has_ended, NULL);
}

void
petri_stacks_foreach_held (void (*func) (PetriLife life))
{
  GHashTableIter each;
  Stack *stack;

  g_hash_table_iter_init (&each, stacks);
  while (g_hash_table_iter_next (&each, NULL, (gpointer *) &stack))
    for (gsize i = 0; i < stack->count; i++)
      func (stack->held[i]);
}

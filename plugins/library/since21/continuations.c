/* The natives of Continuation, on which the library builds virtual threads. The engine saves and
 * restores the frames; they hang from the continuation's StackChunk meanwhile. */
#include "stack/thread-snapshots.h"
#include "threads.h"
#include <petri/continuations.h>
#include <petri/registry.h>

#define CONTINUATION "jdk/internal/vm/Continuation"
#define CHUNK "jdk/internal/vm/StackChunk"

/* What doYield () answers. */
enum
{
  PINNED_BY_REQUEST = 2,
  PINNED_BY_NATIVE_FRAME,
  PINNED_BY_MONITOR,
};

PETRI_INJECT (chunk, CHUNK, { "words", "[J" }, { "objects", "[Ljava/lang/Object;" },
              { "locks", "[Ljava/lang/Object;" });

static PetriKnownField tail = { CONTINUATION, "tail" };
static PetriKnownField chunk_words = { CHUNK, "words" };
static PetriKnownField chunk_objects = { CHUNK, "objects" };
static PetriKnownField chunk_locks = { CHUNK, "locks" };   /* null for none */
static PetriKnownField chunk_bottom = { CHUNK, "bottom" }; /* zero while it is empty */

/* A continuation that is running on this thread. */
typedef struct Mount
{
  struct Mount *outer;
  const PetriRef *continuation;
  gboolean owns_lock_stack; /* and may take it along */
  guint32 pin_count;
} Mount;

static __thread Mount *mounted;
static const PetriContinuations *engine;

/* With an engine that has none, the library gives each virtual thread a platform thread. */
PETRI_NATIVE (is_supported)
{
  engine = petri_registry_find_published (PETRI_CONTINUATIONS, PETRI_CONTINUATIONS_VERSION);
  return PETRI_BOOLEAN (engine != NULL);
}

PETRI_NATIVES (support, "jdk/internal/vm/ContinuationSupport", { "isSupported0", is_supported });

static void
fill_chunk (PetriThread *thread, PetriRef chunk, PetriRef words, PetriRef objects, PetriRef locks)
{
  petri_set_ref (thread, chunk, &chunk_locks, locks);
  petri_set_ref (thread, chunk, &chunk_words, words);
  petri_set_ref (thread, chunk, &chunk_objects, objects);
  PETRI_FIELD (gint32, chunk, &chunk_bottom) = words != PETRI_NULL;
}

static PetriSuspendedFrames
hold_frames (PetriThread *thread, PetriRef chunk)
{
  return (PetriSuspendedFrames){
    petri_handle_new (thread, chunk != PETRI_NULL ? petri_get_ref (thread, chunk, &chunk_words)
                                                  : PETRI_NULL),
    petri_handle_new (thread, chunk != PETRI_NULL ? petri_get_ref (thread, chunk, &chunk_objects)
                                                  : PETRI_NULL),
  };
}

/* A thin lock names no owner, and is whoever's lock stack lists it. So that stack can travel with
 * the frames, while other threads go on finding the objects locked. An inflated monitor cannot. */
static PetriRef
copy_lock_stack (PetriThread *thread)
{
  PetriRef locks = thread->lock_count > 0 ? petri_heap_new_array (
                       thread, petri_base_classes.object_array, (gint32) thread->lock_count)
                                          : PETRI_NULL;

  for (guint i = 0; locks != PETRI_NULL && i < thread->lock_count; i++)
    petri_array_store (thread, locks, (gint32) i, thread->locks[i]);
  return locks;
}

static void
resume (PetriThread *thread, PetriRef chunk)
{
  PetriSuspendedFrames frames = hold_frames (thread, chunk);
  PetriRef locks = petri_get_ref (thread, chunk, &chunk_locks);
  gint32 count = locks != PETRI_NULL ? petri_array_get_length (locks) : 0;

  if (thread->lock_count + count > PETRI_LOCK_STACK_SIZE)
    return (void) petri_throw (thread, "java/lang/IllegalStateException",
                               "the carrier holds too many monitors to mount a virtual thread");
  for (gint32 i = 0; i < count; i++)
    thread->locks[thread->lock_count++] = petri_array_load (thread, locks, i);
  fill_chunk (thread, chunk, PETRI_NULL, PETRI_NULL, PETRI_NULL);
  engine->resume (thread, frames);
}

/* (Continuation, boolean hasStarted, boolean isVirtualThread) */
PETRI_NATIVE (enter)
{
  static PetriMethod *body;
  Mount mount = { mounted, &arguments[0].ref,
                  petri_jdk_unmounts_with_monitors && arguments[2].i && thread->lock_count == 0 };

  if (body == NULL)
    body = petri_require_method (method->owner, "enter", NULL);
  mounted = &mount;
  if (arguments[1].i)
    resume (thread, petri_get_ref (thread, arguments[0].ref, &tail));
  else
    engine->start (thread, body, arguments);
  mounted = mount.outer;
  return PETRI_VOID;
}

PETRI_NATIVE (get_pinning)
{
  if (mounted == NULL)
    return PETRI_VOID;
  if (mounted->pin_count > 0)
    return PETRI_INT (PINNED_BY_REQUEST);
  if (thread->monitors != NULL || (thread->lock_count > 0 && !mounted->owns_lock_stack))
    return PETRI_INT (PINNED_BY_MONITOR);
  return PETRI_INT (engine->is_pinned (thread) ? PINNED_BY_NATIVE_FRAME : 0);
}

/* Without the memory to leave, it stays. */
PETRI_NATIVE (yield)
{
  static PetriKnownClass chunk_class = { CHUNK };
  PetriValue reason = get_pinning (thread, method, arguments);
  PetriSuspendedFrames frames = hold_frames (thread, PETRI_NULL);

  if (reason.i != 0)
    return reason;
  if (!engine->suspend (thread, frames))
    return PETRI_INT (PINNED_BY_NATIVE_FRAME);

  PetriRef *locks = petri_handle_new (thread, copy_lock_stack (thread));
  PetriRef chunk = petri_get_ref (thread, *mounted->continuation, &tail);
  if (chunk == PETRI_NULL && !petri_has_exception (thread))
    chunk = petri_known_new (thread, &chunk_class);
  if (petri_take_exception (thread) != PETRI_NULL)
    return PETRI_INT (PINNED_BY_NATIVE_FRAME);

  fill_chunk (thread, chunk, *frames.words, *frames.objects, *locks);
  petri_set_ref (thread, *mounted->continuation, &tail, chunk);
  thread->lock_count = 0;
  engine->leave (thread);
  g_assert_not_reached ();
}

PETRI_NATIVE (pin)
{
  if (mounted != NULL)
    mounted->pin_count++;
  return PETRI_VOID;
}

PETRI_NATIVE (unpin)
{
  if (mounted != NULL && mounted->pin_count == 0)
    return PETRI_THROW ("java/lang/IllegalStateException", "Not pinned");
  if (mounted != NULL)
    mounted->pin_count--;
  return PETRI_VOID;
}

PETRI_NATIVES (continuation, CONTINUATION, { "enterSpecial", enter }, { "doYield", yield },
               { "isPinned0", get_pinning }, { "pin", pin }, { "unpin", unpin });

static gboolean
add_frame (const PetriFrame *frame, gpointer frames)
{
  g_array_append_vals (frames, frame, 1);
  return TRUE;
}

static GArray *
list_suspended_frames (PetriThread *thread, PetriRef continuation)
{
  GArray *list = g_array_new (FALSE, FALSE, sizeof (PetriFrame));
  PetriSuspendedFrames frames = hold_frames (thread, petri_get_ref (thread, continuation, &tail));

  if (*frames.words != PETRI_NULL)
    engine->walk (&frames, add_frame, NULL, list);
  return list;
}

GArray *
petri_virtual_thread_list_frames (PetriThread *thread, PetriRef object, GArray *monitors)
{
  static PetriKnownField field = { PETRI_VIRTUAL_THREAD, "cont" };
  PetriRef continuation = petri_get_ref (thread, object, &field);
  PetriRef chunk = petri_get_ref (thread, continuation, &tail);
  PetriRef locks = chunk != PETRI_NULL ? petri_get_ref (thread, chunk, &chunk_locks) : PETRI_NULL;
  PetriSuspendedFrames frames = hold_frames (thread, chunk);

  for (gint32 i = 0; locks != PETRI_NULL && i < petri_array_get_length (locks); i++)
    if (i == 0 || petri_array_load (thread, locks, i) != petri_array_load (thread, locks, i - 1))
      g_array_append_val (
          monitors, ((PetriHeldMonitor){
                        petri_handle_new (thread, petri_array_load (thread, locks, i)), -1 }));
  petri_held_monitors_place (monitors, (PetriFrameWalk) engine->walk, &frames);
  return list_suspended_frames (thread, continuation);
}

void
petri_jdk_amend_class (PetriClass *klass)
{
  if (g_str_equal (klass->name, CONTINUATION))
    petri_require_method (klass, "enterSpecial", NULL)->marks |= PETRI_MARK_HIDDEN;
}

/* Not while amending: two threads may parse a class at once, and only one result is kept. */
PETRI_NATIVE (describe_stacks)
{
  static PetriKnownClass known = { PETRI_VIRTUAL_THREAD };
  PetriClass *virtual_thread = petri_known_class (thread, &known);

  if (virtual_thread != NULL)
    petri_virtual_stacks = (PetriVirtualStacks){
      petri_require_method (virtual_thread, "run", "(Ljava/lang/Runnable;)V"),
      petri_require_method (method->owner, "enterSpecial", NULL), list_suspended_frames
    };
  return PETRI_VOID;
}

PETRI_NATIVES (stacks, CONTINUATION, { "registerNatives", describe_stacks });
PETRI_NATIVES (virtual_thread, PETRI_VIRTUAL_THREAD, { "notifyJvmtiStart", petri_native_nothing },
               { "notifyJvmtiEnd", petri_native_nothing },
               { "notifyJvmtiMount", petri_native_nothing },
               { "notifyJvmtiUnmount", petri_native_nothing },
               { "notifyJvmtiHideFrames", petri_native_nothing },
               { "notifyJvmtiDisableSuspend", petri_native_nothing },
               { "postPinnedEvent", petri_native_nothing });

/* The natives of Continuation, on which the library builds virtual threads. The engine saves and
 * restores the frames; they hang from the continuation's StackChunk meanwhile. */
#include "stack/stack.h"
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

static const gint32 reasons[] = {
  [PETRI_PINNED_BY_FRAME] = PINNED_BY_NATIVE_FRAME, [PETRI_PINNED_BY_MONITOR] = PINNED_BY_MONITOR
};

PETRI_INJECT (chunk, CHUNK, { "words", "[J" }, { "objects", "[Ljava/lang/Object;" });

static PetriKnownField tail = { CONTINUATION, "tail" };
static PetriKnownField chunk_words = { CHUNK, "words" };
static PetriKnownField chunk_objects = { CHUNK, "objects" };
static PetriKnownField chunk_bottom = { CHUNK, "bottom" }; /* zero while it is empty */

/* A continuation that is running on this thread. */
typedef struct Mount
{
  struct Mount *outer;
  const PetriRef *continuation;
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
fill_chunk (PetriThread *thread, PetriRef chunk, PetriRef words, PetriRef objects)
{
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

/* (Continuation, boolean hasStarted, boolean isVirtualThread) */
PETRI_NATIVE (enter)
{
  static PetriMethod *body;
  Mount mount = { mounted, &arguments[0].ref };

  if (body == NULL)
    body = petri_require_method (method->owner, "enter", NULL);
  mounted = &mount;
  if (arguments[1].i)
    {
      PetriRef chunk = petri_get_ref (thread, arguments[0].ref, &tail);
      PetriSuspendedFrames frames = hold_frames (thread, chunk);

      fill_chunk (thread, chunk, PETRI_NULL, PETRI_NULL);
      engine->resume (thread, frames);
    }
  else
    engine->start (thread, body, arguments);
  mounted = mount.outer;
  return PETRI_VOID;
}

PETRI_NATIVE (yield)
{
  static PetriKnownClass chunk_class = { CHUNK };
  PetriSuspendedFrames frames = hold_frames (thread, PETRI_NULL);

  if (mounted->pin_count > 0)
    return PETRI_INT (PINNED_BY_REQUEST);

  PetriPinning pinning = engine->suspend (thread, frames);
  if (pinning != PETRI_UNPINNED)
    return PETRI_INT (reasons[pinning]);

  PetriRef chunk = petri_get_ref (thread, *mounted->continuation, &tail)
                       ?: petri_known_new (thread, &chunk_class);
  if (petri_take_exception (thread) != PETRI_NULL)
    return PETRI_INT (PINNED_BY_NATIVE_FRAME);
  fill_chunk (thread, chunk, *frames.words, *frames.objects);
  petri_set_ref (thread, *mounted->continuation, &tail, chunk);
  engine->leave (thread);
  g_assert_not_reached ();
}

PETRI_NATIVE (get_pinning)
{
  if (mounted == NULL)
    return PETRI_VOID;
  return PETRI_INT (mounted->pin_count > 0 ? PINNED_BY_REQUEST
                                           : reasons[engine->get_pinning (thread)]);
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
    engine->walk (*frames.words, add_frame, list);
  return list;
}

GArray *
petri_virtual_thread_list_frames (PetriThread *thread, PetriRef object)
{
  static PetriKnownField continuation = { PETRI_VIRTUAL_THREAD, "cont" };

  return list_suspended_frames (thread, petri_get_ref (thread, object, &continuation));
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

/* The natives of Continuation, on which the library builds virtual threads. The engine saves and
 * restores the frames; they hang from the continuation's StackChunk meanwhile. */
#include "continuations.h"
#include "agents.h"
#include "holds.h"
#include <petri/registry.h>

#define CHUNK "jdk/internal/vm/StackChunk"

/* What doYield () answers. */
enum
{
  PINNED_BY_REQUEST = 2,
  PINNED_BY_NATIVE_FRAME,
  PINNED_BY_MONITOR,
};

PETRI_INJECT (chunk, CHUNK, { "frames", "Ljava/lang/Object;" }, { "holds", "[Ljava/lang/Object;" },
              { "wait", "J" });

static PetriKnownField tail = { PETRI_CONTINUATION, "tail" };
static PetriKnownField chunk_frames = { CHUNK, "frames" };
static PetriKnownField chunk_holds = { CHUNK, "holds" };
static PetriKnownField chunk_wait = { CHUNK, "wait" };
static PetriKnownField chunk_bottom = { CHUNK, "bottom" }; /* zero while it is empty */

/* A continuation that is running on this thread. */
typedef struct Mount
{
  struct Mount *outer;
  const PetriRef *continuation;
  gboolean takes_monitors; /* along when it leaves; the thread then holds no others */
  gsize outer_holds;       /* otherwise: the thread's holds that are not the continuation's */
  guint32 pin_count;
} Mount;

static __thread Mount *mounted;
const PetriContinuations *petri_continuations;
const PetriVirtualMonitors *petri_virtual_monitors;

/* Without continuations, the library gives each virtual thread a platform thread. */
PETRI_NATIVE (is_supported)
{
  if (petri_settings.get_boolean ("vm.continuations"))
    petri_continuations =
        petri_registry_find_published (PETRI_CONTINUATIONS, PETRI_CONTINUATIONS_VERSION);
  return PETRI_BOOLEAN (petri_continuations != NULL);
}

PETRI_NATIVES (support, "jdk/internal/vm/ContinuationSupport", { "isSupported0", is_supported });

PetriSavedContinuation
petri_continuation_get_saved (PetriThread *thread, PetriRef continuation)
{
  PetriRef chunk = continuation != PETRI_NULL
                       ? petri_load_or_observe (thread, continuation, petri_known_offset (&tail))
                       : PETRI_NULL;

  if (chunk == PETRI_NULL)
    return (PetriSavedContinuation){};
  return (PetriSavedContinuation){
    petri_load_or_observe (thread, chunk, petri_known_offset (&chunk_frames)),
    petri_load_or_observe (thread, chunk, petri_known_offset (&chunk_holds)),
    PETRI_FIELD (PetriMonitorWait *, chunk, &chunk_wait)
  };
}

/* Resuming. */

static void
resume (PetriThread *thread, PetriRef chunk)
{
  PetriMonitorWait *wait = PETRI_FIELD (PetriMonitorWait *, chunk, &chunk_wait);
  PetriRef frames = petri_get_ref (thread, chunk, &chunk_frames);
  PetriRef holds = petri_get_ref (thread, chunk, &chunk_holds);
  PetriMonitorCall repeated = {};

  if (wait != NULL && !petri_virtual_monitors->end_wait (thread, wait, &repeated))
    return;
  if (holds != PETRI_NULL)
    {
      petri_holds_adopt_array (thread, holds);
      petri_set_ref (thread, chunk, &chunk_holds, PETRI_NULL);
    }
  petri_set_ref (thread, chunk, &chunk_frames, PETRI_NULL);
  PETRI_FIELD (PetriMonitorWait *, chunk, &chunk_wait) = NULL;
  PETRI_FIELD (gint32, chunk, &chunk_bottom) = 0;
  petri_continuations->run (thread, frames, repeated.native,
                            PETRI_ARGUMENTS (PETRI_REF (repeated.object), PETRI_LONG (0), {}));
}

/* (Continuation, boolean hasStarted, boolean isVirtualThread) */
PETRI_NATIVE (enter)
{
  static PetriMethod *body;
  Mount mount = { mounted, &arguments[0].ref, petri_virtual_monitors != NULL && arguments[2].i,
                  petri_holds_count (thread) };
  PetriRef *set_aside = NULL;

  if (G_UNLIKELY (body == NULL))
    body = petri_require_method (method->owner, "enter", NULL);
  if (mount.takes_monitors && mount.outer_holds > 0)
    {
      set_aside = petri_holds_list (thread, mount.outer_holds);
      petri_monitors_disown (thread);
    }

  mounted = &mount;
  if (arguments[2].i)
    PETRI_TELL_AGENTS (mounted, thread, !arguments[1].i);
  if (arguments[1].i)
    resume (thread, petri_get_ref (thread, arguments[0].ref, &tail));
  else
    petri_continuations->run (thread, PETRI_NULL, body, arguments);
  mounted = mount.outer;

  /* Native code may have entered monitors, and left them to the end of the thread. */
  if (mount.takes_monitors && petri_holds_count (thread) > 0)
    petri_monitors_release_all (thread);
  if (set_aside != NULL)
    petri_holds_adopt (thread, set_aside, mount.outer_holds);
  if (arguments[2].i)
    PETRI_TELL_AGENTS (unmounted, thread,
                       petri_continuation_get_saved (thread, arguments[0].ref).frames
                           == PETRI_NULL);
  return PETRI_VOID;
}

/* Suspending. */

/* The reason, or zero. */
static gint
get_pinning (PetriThread *thread)
{
  if (mounted->pin_count > 0)
    return PINNED_BY_REQUEST;
  if (!mounted->takes_monitors && petri_holds_count (thread) != mounted->outer_holds)
    return PINNED_BY_MONITOR;
  return petri_continuations->is_pinned (thread) ? PINNED_BY_NATIVE_FRAME : 0;
}

static PetriRef
get_chunk (PetriThread *thread)
{
  static PetriKnownClass chunk_class = { CHUNK };
  PetriRef chunk = petri_get_ref (thread, *mounted->continuation, &tail);

  if (chunk == PETRI_NULL && (chunk = petri_known_new (thread, &chunk_class)) != PETRI_NULL)
    petri_set_ref (thread, *mounted->continuation, &tail, chunk);
  return chunk;
}

/* Without the memory to leave, it stays. */
static gboolean
suspend (PetriThread *thread)
{
  g_auto (PetriScope) scope = petri_scope_open (thread);
  gsize hold_count = mounted->takes_monitors ? petri_holds_count (thread) : 0;
  PetriRef *frames = petri_handle_new (thread, petri_continuations->suspend (thread));

  if (*frames == PETRI_NULL)
    return FALSE;

  PetriRef *holds = petri_handle_new (thread, hold_count > 0 ? petri_holds_copy (thread, hold_count)
                                                             : PETRI_NULL);
  PetriRef chunk = petri_has_exception (thread) ? PETRI_NULL : get_chunk (thread);
  if (petri_take_exception (thread) != PETRI_NULL)
    return FALSE;

  petri_set_ref (thread, chunk, &chunk_frames, *frames);
  PETRI_FIELD (gint32, chunk, &chunk_bottom) = 1;
  if (hold_count > 0)
    {
      petri_set_ref (thread, chunk, &chunk_holds, *holds);
      petri_monitors_disown (thread);
    }
  return TRUE;
}

gboolean
petri_virtual_thread_suspend (PetriThread *thread)
{
  return mounted != NULL && mounted->takes_monitors && get_pinning (thread) == 0
         && suspend (thread);
}

void
petri_virtual_thread_leave (PetriThread *thread, PetriMonitorWait *wait)
{
  PETRI_FIELD (PetriMonitorWait *, petri_get_ref (thread, *mounted->continuation, &tail),
               &chunk_wait) = wait;
  petri_continuations->leave (thread);
}

PETRI_NATIVE (yield)
{
  gint reason = get_pinning (thread);

  if (reason == 0 && suspend (thread))
    petri_continuations->leave (thread);
  return PETRI_INT (reason != 0 ? reason : PINNED_BY_NATIVE_FRAME);
}

PETRI_NATIVE (is_pinned)
{
  return PETRI_INT (mounted != NULL ? get_pinning (thread) : 0);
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

PETRI_NATIVES (continuation, PETRI_CONTINUATION, { "enterSpecial", enter }, { "doYield", yield },
               { "isPinned0", is_pinned }, { "pin", pin }, { "unpin", unpin });

void
petri_jdk_amend_class (PetriClass *klass)
{
  if (g_str_equal (klass->name, PETRI_CONTINUATION))
    petri_require_method (klass, "enterSpecial", NULL)->marks |= PETRI_MARK_HIDDEN;
}

PETRI_NATIVES (virtual_thread, PETRI_VIRTUAL_THREAD, { "notifyJvmtiStart", petri_native_nothing },
               { "notifyJvmtiEnd", petri_native_nothing },
               { "notifyJvmtiMount", petri_native_nothing },
               { "notifyJvmtiUnmount", petri_native_nothing },
               { "notifyJvmtiHideFrames", petri_native_nothing },
               { "notifyJvmtiDisableSuspend", petri_native_nothing },
               { "postPinnedEvent", petri_native_nothing });

/* The interpreter under a debugger. Each method then has one translation, which is stepwise and has
 * *probes*: instructions that call the debugger if they are armed, or if the thread is followed. */
#pragma once

#include "translation.h"
#include <petri/debugging.h>

#pragma GCC visibility push(hidden)

/* A thread's flags are a PetriFollowing and these. */
enum
{
  PETRI_PROBE_ALERT = 1 << 8,  /* it must come to a probe before it runs any compiled code */
  PETRI_PROBE_HIDING = 1 << 9, /* it is resolving an instruction, which shows as one step */

  PETRI_PROBE_INSTRUCTIONS = PETRI_FOLLOW_STEPS | PETRI_PROBE_ALERT,
  PETRI_PROBE_EXITS = PETRI_FOLLOW_CALLS | PETRI_FOLLOW_RETURNS | PETRI_PROBE_ALERT,
  PETRI_PROBE_INTERPRETING = PETRI_PROBE_INSTRUCTIONS | PETRI_FOLLOW_CALLS,
};

static inline guint
petri_thread_get_probe_flags (const PetriThread *thread)
{
  return GPOINTER_TO_UINT (thread->engine_words[PETRI_THREAD_WORD_PROBE_FLAGS]);
}

static inline void
petri_thread_change_probe_flags (PetriThread *thread, guint cleared, guint set)
{
  thread->engine_words[PETRI_THREAD_WORD_PROBE_FLAGS] =
      GUINT_TO_POINTER ((petri_thread_get_probe_flags (thread) & ~cleared) | set);
}

/* Brackets resolution. The first returns what to give the second. */
static inline guint
petri_thread_hide_steps (PetriThread *thread)
{
  guint flags = petri_thread_get_probe_flags (thread);
  guint added = flags & PETRI_FOLLOW_STEPS ? PETRI_PROBE_HIDING & ~flags : 0;

  petri_thread_change_probe_flags (thread, 0, added);
  return added;
}

static inline void
petri_thread_show_steps (PetriThread *thread, guint added)
{
  petri_thread_change_probe_flags (thread, added, 0);
}

/* Reporting: probes.c. In each, *@top is the activation's saved position. */

extern const PetriDebugListener *petri_debug_listener;

void petri_debugging_publish (void);

/* What a thread does after a probe. */
typedef enum
{
  PETRI_PROBED_GO_ON,
  PETRI_PROBED_JUMP,   /* it runs the instruction at *top */
  PETRI_PROBED_UNWIND, /* it throws the pending exception at *top */
} PetriProbed;

/* For a probe of any kind. */
PetriProbed petri_probe_fire (PetriThread *thread, PetriPosition *top);

/* Whether the frame at @position may go on in compiled code. No safepoint. */
gboolean petri_position_may_leave (PetriThread *thread, PetriPosition position);

/* As petri_unwind (). */
gboolean petri_unwind_reporting (PetriThread *thread, PetriPosition *top);

void petri_position_report_exit (PetriThread *thread, PetriPosition position,
                                 const PetriValue *result);

/* Breakpoints and watched fields: breakpoints.c. */

gboolean petri_breakpoint_set (PetriMethod *method, guint bci, gboolean is_set);
gboolean petri_breakpoint_is_set (PetriMethod *method, guint bci);
void petri_breakpoints_clear (void);
void petri_breakpoints_forget_method (PetriMethod *method);
gboolean petri_watch_set (PetriField *field, PetriWatch kind, gboolean is_set);
PetriWatch petri_watch_get (const PetriField *field);
void petri_watches_clear (PetriWatch kinds);
void petri_breakpoints_forget_classes (PetriClass *const *classes, gsize count);

/* Whether the instruction at @bci names a field as a watched one is named. */
gboolean petri_watch_may_apply (PetriMethod *method, guint bci);

/* Brings its probes up to date. */
void petri_translation_arm (PetriTranslation *self);

/* Reaching frames: inspection.c. A frame's *height* counts the frames from the oldest to itself, so
 * it stays the same whichever engine runs it. */

typedef struct
{
  PetriFrame frame;
  guint height;
  PetriPosition position; /* all NULL unless the interpreter is running it */
  gboolean is_saved;      /* in a part of a continuation that is yet to be put back */
} PetriFoundFrame;

guint petri_thread_count_frames (PetriThread *thread);
PetriFoundFrame petri_thread_find_frame (PetriThread *thread, guint depth);

/* Makes all the thread's frames go on in the interpreter. */
void petri_thread_alert (PetriThread *thread);

PetriFrameResult petri_local_get (PetriThread *subject, guint depth, guint local, PetriType type,
                                  PetriValue *value);
PetriFrameResult petri_local_set (PetriThread *subject, guint depth, guint local, PetriType type,
                                  PetriValue value);
PetriFrameResult petri_local_get_saved (PetriFrameWalker walk, gpointer frames, guint depth,
                                        guint local, PetriType type, PetriValue *value);

/* Gives @count frames from @top down, just rebuilt, what was stored in them while compiled. */
void petri_thread_apply_writes (PetriThread *thread, PetriPosition top, guint count);

/* Ending frames early: departures.c. */

PetriFrameResult petri_frame_pop (PetriThread *subject);
PetriFrameResult petri_frame_return_early (PetriThread *subject, PetriValue result);

/* Ends the frame at *@top if that has been asked for. */
PetriProbed petri_frame_depart (PetriThread *thread, PetriPosition *top,
                                gboolean has_reported_exit);

/* Whether the pending exception only stands for a popped frame. If so, it is dropped, and *@top is
 * at the call again. */
gboolean petri_frame_recall (PetriThread *thread, PetriPosition *top);

/* What a debugger has left with a thread: requests.c. */

/* A value that outlasts safepoints. */
typedef struct
{
  PetriValue primitive;
  PetriRef *root; /* NULL unless it is a reference */
} PetriKeptValue;

PetriKeptValue petri_kept_value_new (PetriType type, PetriValue value);
PetriValue petri_kept_value_get (const PetriKeptValue *self);
void petri_kept_value_clear (PetriKeptValue *self);

typedef struct
{
  PetriKeptValue value;
  guint height;
  guint local;
} PetriDeferredWrite;

typedef enum
{
  PETRI_DEPARTURE_NONE,
  PETRI_DEPARTURE_RETURN,
  PETRI_DEPARTURE_POP,
  PETRI_DEPARTURE_RECALL, /* the frame is gone, and its caller has yet to take the arguments back */
} PetriDeparture;

typedef struct
{
  GArray *writes; /* to compiled frames, the oldest first */

  PetriDeparture departure;
  guint departing_height;
  PetriKeptValue result;
  guint argument_slots;
  PetriValue arguments[PETRI_MAX_ARGUMENT_SLOTS]; /* no safepoint comes while they are here */

  /* A weak root: the exception that last left an activation, having been reported. */
  PetriRef *passing;
} PetriDebugRequests;

/* NULL until the next makes them. */
static inline PetriDebugRequests *
petri_thread_peek_requests (const PetriThread *thread)
{
  return thread->engine_words[PETRI_THREAD_WORD_DEBUG_REQUESTS];
}

PetriDebugRequests *petri_thread_get_requests (PetriThread *thread);
void petri_thread_free_requests (PetriThread *thread);

static inline gboolean
petri_thread_is_departing (const PetriThread *thread)
{
  const PetriDebugRequests *requests = petri_thread_peek_requests (thread);

  return requests != NULL && requests->departure != PETRI_DEPARTURE_NONE;
}

/* Whether some request names a frame by its height, so that the frames must not move. */
static inline gboolean
petri_thread_has_requests (const PetriThread *thread)
{
  const PetriDebugRequests *requests = petri_thread_peek_requests (thread);

  return requests != NULL && (requests->writes->len > 0 || petri_thread_is_departing (thread));
}

#pragma GCC visibility pop

/* How a debugger sets breakpoints, follows threads and reaches their frames. An engine that can be
 * debugged publishes the table below; see registry.h.
 *
 * A frame's *depth* is its place in PetriEngine.walk_frames (), from 0 for the newest. */
#pragma once

#include <petri/engine.h>

#define PETRI_DEBUGGING "debugging"
#define PETRI_DEBUGGING_VERSION 1

/* What is reported of one thread, beside breakpoints, watched fields and exceptions. */
typedef enum
{
  PETRI_FOLLOW_STEPS = 1 << 0, /* every instruction */
  PETRI_FOLLOW_CALLS = 1 << 1, /* every entry and exit */

  /* The exits of the frames that it has now, and perhaps of others. Unlike the two above, this lets
   * the methods that it calls stay compiled. */
  PETRI_FOLLOW_RETURNS = 1 << 2,
} PetriFollowing;

typedef enum
{
  PETRI_WATCH_READS = 1 << 0,
  PETRI_WATCH_WRITES = 1 << 1,
} PetriWatch;

typedef enum
{
  PETRI_FRAME_DONE,
  PETRI_FRAME_OPAQUE, /* native, or not called by the frame beneath */
  PETRI_FRAME_NO_SUCH_LOCAL,
  PETRI_FRAME_WRONG_TYPE,
} PetriFrameResult;

/* Has the engine walk some @frames, as PetriEngine.walk_frames () does a thread's. */
typedef void (*PetriFrameWalker) (gpointer frames, PetriFrameFunc func, gpointer data);

/* Each is called on the thread itself, with @frame as its newest, and with no exception pending. It
 * may run Java code, and must keep in handles the references that it needs after a safepoint. */
typedef struct
{
  /* Before an instruction, in this order. @object is null for a static field, and @value is NULL
   * for a read. */
  void (*stepped) (PetriThread *thread, const PetriFrame *frame);
  void (*at_breakpoint) (PetriThread *thread, const PetriFrame *frame);
  void (*using_field) (PetriThread *thread, const PetriFrame *frame, PetriField *field,
                       PetriRef object, const PetriValue *value);

  /* A synchronized method holds its lock during both. @result is NULL for an exit by exception. */
  void (*entered) (PetriThread *thread, const PetriFrame *frame);
  void (*leaving) (PetriThread *thread, const PetriFrame *frame, const PetriValue *result);

  /* Whether the frame's exit is wanted, in a thread whose returns are followed. If not, its loop
   * may go on in compiled code. No safepoint. */
  gboolean (*awaits_exit) (PetriThread *thread, const PetriFrame *frame);

  /* In the first frame with bytecode that an exception reaches, and at the start of its handler. */
  void (*thrown) (PetriThread *thread, const PetriFrame *frame, PetriRef exception);
  void (*caught) (PetriThread *thread, const PetriFrame *frame, PetriRef exception);
} PetriDebugListener;

typedef struct
{
  /* Before any Java code has run. From then on frames keep all their locals, and no allocation is
   * optimised away. */
  void (*start) (const PetriDebugListener *listener);

  /* These need the world stopped. The first two return FALSE if it was so already. A method that
   * has a breakpoint, or uses a watched field, is interpreted. A field is marked as watched
   * meanwhile. Redefining a class clears its breakpoints. */
  gboolean (*set_breakpoint) (PetriMethod *method, guint bci, gboolean is_set);
  gboolean (*set_watch) (PetriField *field, PetriWatch kind, gboolean is_set);
  void (*clear_breakpoints) (void);
  void (*clear_watches) (PetriWatch kinds);

  /* Which uses of @field are watched. No safepoint. */
  PetriWatch (*get_watch) (const PetriField *field);

  /* Where the handler in @frame for the exception in the handle starts, or -1. It may load classes,
   * and throws nothing. */
  gint (*find_handler) (PetriThread *thread, const PetriFrame *frame, const PetriRef *exception);

  /* For the rest, @subject is the caller or the world is stopped, and the frames named exist. None
   * reaches a safepoint. */

  void (*follow) (PetriThread *subject, PetriFollowing following);

  /* @type is that of an operand: int, long, float, double or reference. A native method has only
   * its arguments. */
  PetriFrameResult (*get_local) (PetriThread *subject, guint depth, guint local, PetriType type,
                                 PetriValue *value);
  PetriFrameResult (*set_local) (PetriThread *subject, guint depth, guint local, PetriType type,
                                 PetriValue value);

  /* As get_local (), for frames that are on no thread, such as a suspended continuation's. */
  PetriFrameResult (*get_saved_local) (PetriFrameWalker walk, gpointer frames, guint depth,
                                       guint local, PetriType type, PetriValue *value);

  /* As soon as the thread goes on, its newest frame gives up its monitors and ends. After the
   * first, its caller is about to call it again, with the arguments as they are by then. */
  PetriFrameResult (*pop_frame) (PetriThread *subject);
  PetriFrameResult (*return_early) (PetriThread *subject, PetriValue result);
} PetriDebugging;

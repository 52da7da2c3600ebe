/* The engine interface: whatever runs bytecode. It may change with core. */
#pragma once

#include <petri/method.h>
#include <petri/thread.h>

typedef struct
{
  PetriMethod *method;
  gint bci; /* -1 in a native method */

  /* For observers, while the thread stays where it is: its primitive locals. NULL if the frame is
   * compiled. */
  const PetriValue *locals;
} PetriFrame;

/* Returns FALSE to end the walk. */
typedef gboolean (*PetriFrameFunc) (const PetriFrame *frame, gpointer data);

/* @local is the variable's number, or -1 for an operand or anything else that the frame holds. */
typedef void (*PetriFrameRefFunc) (gint local, PetriRef ref, gpointer data);

typedef struct
{
  gconstpointer initial_entry; /* for PetriMethod.entry; read after start () */

  /* Runs once the heap exists, and before any thread or class does. */
  gboolean (*start) (GError **error);

  /* Sets up thread->engine_words from stack_size, perhaps on another thread; FALSE without memory.
   */
  gboolean (*attach_thread) (PetriThread *thread);
  void (*detach_thread) (PetriThread *thread);

  /* Runs exactly @method, with no selection and no class initialisation. It takes in @arguments
   * before any safepoint. The result means nothing when an exception is pending. */
  PetriValue (*call) (PetriThread *thread, PetriMethod *method, const PetriValue *arguments);

  /* From the newest frame down, native and inlined methods included. @thread is the caller, or the
   * world is stopped. @func reaches no safepoint. */
  void (*walk_frames) (PetriThread *thread, PetriFrameFunc func, gpointer data);

  /* For observers: as walk_frames (), calling @ref_func after each frame for the references that
   * it holds. */
  void (*walk_frame_refs) (PetriThread *thread, PetriFrameFunc func, PetriFrameRefFunc ref_func,
                           gpointer data);

  /* With the world stopped: each slot of the thread's frames once, and each frame's class. The
   * visitor may update the slots later in the pause. */
  void (*visit_roots) (PetriThread *thread, PetriRootVisitor *visitor);

  /* @klass has been linked, and no instance exists yet. It may reach a safepoint. May be NULL. */
  void (*class_linked) (PetriThread *thread, PetriClass *klass);

  /* A CallSite's target has changed. It may reach a safepoint. May be NULL. */
  void (*call_site_changed) (PetriThread *thread, PetriRef call_site);

  /* With the world stopped: makes @thread read again any memory that its newest frame has read
   * already, as before a loop. May be NULL. */
  void (*forget_loads) (PetriThread *thread);

  /* With the world stopped, before these classes are freed. */
  void (*classes_unloading) (PetriClass *const *classes, gsize count);

  /* As visit_roots (), for the newest frames or else for those after the last call's; @thread may
   * be the caller. Returns whether any are left, and then sees to petri_thread_advance_stack (). */
  gboolean (*visit_some_roots) (PetriThread *thread, PetriRootVisitor *visitor);
} PetriEngine;

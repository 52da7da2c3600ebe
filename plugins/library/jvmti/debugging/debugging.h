/* What the areas for debuggers share. They translate between JVMTI and <petri/debugging.h>. */
#pragma once

#include "facts/facts.h"
#include "posting.h"
#include <petri/debugging.h>

/* NULL until an agent has a capability that needs it. */
extern const PetriDebugging *petri_debugging;

/* A java.lang.Thread that is held still: it is the caller, or the world is stopped. So no safepoint
 * may come until it is closed.
 *
 * A virtual thread and its carrier divide one stack. The virtual thread is *mounted* while the
 * carrier is in its continuation, and then it is the one that runs, steps or is suspended. */
typedef struct
{
  PetriRef object;
  gboolean is_virtual;
  gboolean is_alive;

  PetriThread *runner; /* whose stack it uses; NULL if it is not alive, or not mounted */
  gboolean is_running; /* on that: it has no virtual thread above it */

  GArray *frames;    /* of PetriFrame, the newest first */
  guint first_depth; /* of those, on the runner's stack */
  gboolean is_saved; /* they are in its continuation instead */

  gboolean has_stopped_world;
} PetriSubject;

/* @object NULL is the caller. The first fails for a thread that is not alive. */
jvmtiError petri_subject_open (PetriSubject *self, PetriThread *thread, jthread object);
jvmtiError petri_subject_open_any (PetriSubject *self, PetriThread *thread, jthread object);
void petri_subject_close (PetriSubject *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PetriSubject, petri_subject_close)

/* Declares @subject for the parameter `object`. */
#define PETRI_JVMTI_OPEN(subject, thread) \
  g_auto (PetriSubject) subject = {};     \
  PETRI_JVMTI_TRY (petri_subject_open (&(subject), thread, object))

/* For a caller that is @object, or has stopped the world. */
void petri_subject_init (PetriSubject *self, PetriRef object);

jvmtiError petri_subject_get_frame (const PetriSubject *self, jint depth, PetriFrame *frame);

/* A PetriFrameWalker for a subject whose frames are saved. */
void petri_subject_walk_saved (gpointer self, PetriFrameFunc func, gpointer data);

/* JVMTI's bits. */
jint petri_subject_get_state (const PetriSubject *self);

gboolean petri_subject_is_suspended (const PetriSubject *self);

/* Fails unless it is the caller, or is suspended. */
jvmtiError petri_subject_require_still (const PetriSubject *self);

/* The Thread that @runner, which is the caller or is stopped, is running as. It is null for a
 * moment while a mounted thread borrows the identity of its carrier. */
PetriRef petri_runner_get_identity (PetriThread *runner);

/* Whether @thread, the caller, should tell of what it does. Between a carrier and its virtual
 * thread it is neither. */
gboolean petri_runner_is_visible (const PetriThread *thread);

/* The caller has become @object, by mounting or unmounting a virtual thread. */
void petri_suspension_switch (PetriThread *thread, PetriRef object);
void petri_suspension_forget (PetriRef object);

/* Tells the engine what to report of @runner, the caller or a stopped thread, as @object. */
void petri_following_update (PetriThread *runner, PetriRef object);

/* Requests to hear of a frame's exit, by the java.lang.Thread @object. A frame's *height* counts
 * from the thread's oldest frame, which has 1. None of these reaches a safepoint. */
gboolean petri_frame_pops_exist (PetriRef object);
void petri_frame_pops_drop (PetriRef object, guint lowest_height);

/* For the caller's newest @frame: the environments that asked, or NULL. With @is_leaving, their
 * requests are used up. */
GSList *petri_frame_pops_find (PetriThread *thread, const PetriFrame *frame, gboolean is_leaving);

jvmtiError petri_frame_result_to_error (PetriFrameResult result);

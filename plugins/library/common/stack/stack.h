/* What the files that look at stacks share. */
#pragma once

#include "reflection/reflection.h"
#include <petri/debug-info.h>

/* Stack traces leave out lambda forms, lambdas' own classes and the like. */
static inline gboolean
petri_method_is_hidden (const PetriMethod *method)
{
  return (method->marks & PETRI_MARK_HIDDEN) || (method->owner->flags & PETRI_CLASS_HIDDEN)
         || method->linker != PETRI_LINKER_NONE;
}

/* Set once there are virtual threads. */
typedef struct
{
  const PetriMethod *run;   /* a virtual thread's oldest frame, where its traces end */
  const PetriMethod *carry; /* its carrier's newest frame */

  guint (*count_mounted_frames) (PetriThread *thread); /* as in PetriVirtualThreads */

  /* The PetriFrames of a Continuation that is not running. It leaves a handle that keeps their
   * classes loaded. No safepoint. */
  GArray *(*list_suspended_frames) (PetriThread *thread, PetriRef continuation);

  /* The same frames, as PetriEngine.walk_frames () gives them. */
  void (*walk_suspended_frames) (PetriThread *thread, PetriRef continuation, PetriFrameFunc func,
                                 gpointer data);
} PetriVirtualStacks;

extern PetriVirtualStacks petri_virtual_stacks;

/* The PetriFrames of a thread, newest first: the caller's own, or any with the world stopped. */
GArray *petri_stack_list_frames (PetriThread *thread);

/* Fills the StackTraceElement in the handle @element. */
gboolean petri_stack_trace_element_fill (PetriThread *thread, const PetriRef *element,
                                         PetriFrame frame);

/* A StackTraceElement[] of frames whose classes something else keeps loaded. */
PetriRef petri_stack_trace_new (PetriThread *thread, const PetriFrame *frames, gsize count);

/* Why the instruction of @frame threw NullPointerException, or NULL if it cannot have. */
char *petri_explain_null_pointer (PetriFrame frame);

gboolean petri_is_boot_method (const PetriMethod *method, const char *class_name, const char *name);

/* Whether @method only carries out a reflective call, and so counts as no caller. */
gboolean petri_method_passes_call_on (const PetriMethod *method);

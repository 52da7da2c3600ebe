/* The interpreter, as an engine plugin uses it, with or without a compiler on top. */
#pragma once

#include <engine/frames.h>
#include <engine/profile.h>
#include <engine/segments.h>

typedef enum
{
  PETRI_RESUME_EXECUTE,    /* run the instruction at .bci, whose operands are on the stack */
  PETRI_RESUME_AFTER_CALL, /* the call at .bci has taken its arguments; push its result, go on */
  PETRI_RESUME_THROW,      /* the instruction at .bci threw thread->exception; no stack is needed */
} PetriResumeKind;

/* One frame as the JVM specification has it: a long or double lies in the first of two slots, on
 * the stack too. The interpreter keeps no list of the monitors that a frame has entered: they need
 * only be held, so enter those that were optimised away first. */
typedef struct
{
  PetriMethod *method;
  guint bci;
  PetriResumeKind kind;     /* PETRI_RESUME_AFTER_CALL in all but the newest frame */
  const PetriValue *locals; /* max_locals of them; dead ones are zero */
  const PetriValue *stack;
  guint stack_depth;
  PetriRef lock; /* the object whose monitor a synchronized method holds */
} PetriResumedFrame;

/* How the interpreter reaches a compiler. It never offers a method that is watched, uses jsr, or
 * has a frame of many thousands of slots. */
typedef struct
{
  /* Invocations and loop iterations, together, after which a method is profiled; 0 is at once. */
  guint32 warm_count;

  /* Asked when a method has reached that count. If FALSE, the count starts again. */
  gboolean (*may_profile) (void);

  /* The first limits of each PetriProfile. */
  guint32 invocation_limit;
  guint32 iteration_limit;

  /* On entering a method whose invocations have passed their limit. It must move the limit, or it
   * is called again at once. It may reach a safepoint, and throws nothing. */
  void (*method_is_hot) (PetriThread *thread, PetriProfile *profile);

  /* Likewise for iterations, at the head of the loop at @bci, where the operand stack is empty.
   * Returns code for enter_loop (), which follows with no safepoint between, or NULL. */
  gconstpointer (*loop_is_hot) (PetriThread *thread, PetriProfile *profile, guint bci);

  /* Runs method->entry. It takes in @arguments before any safepoint, and returns with any exception
   * pending. Results narrower than int are extended, as in any PetriValue. */
  PetriValue (*call) (PetriThread *thread, PetriMethod *method, const PetriValue *arguments);

  /* On-stack replacement: runs the rest of the method, and returns as call () does. The interpreted
   * frame is already gone, so it takes in @locals before any safepoint; dead ones hold rubbish.
   * The monitors that the frame entered are still held. A synchronized method's is that of
   * locals[max_locals], and the compiled code must exit it. */
  PetriValue (*enter_loop) (PetriThread *thread, gconstpointer code, const PetriValue *locals);

  const PetriSegmentKind *segments; /* set before any code has been compiled */

  /* For a debugger. With the world stopped: no frame may go on running compiled code for @method.
   */
  void (*now_debugged) (PetriMethod *method);

  /* Makes each compiled frame of @thread, which is the caller or is stopped, deoptimise when it is
   * returned to. */
  void (*deoptimise_thread) (PetriThread *thread);
} PetriTier;

/* For PetriEngine.start. @tier is NULL when there is no compiler: then nothing is counted. */
void petri_interpreter_start (const PetriTier *tier);

/* These fit the members of PetriEngine that have their names. */
gboolean petri_interpreter_attach_thread (PetriThread *thread);
void petri_interpreter_detach_thread (PetriThread *thread);
void petri_interpreter_classes_unloading (PetriClass *const *classes, gsize count);

/* With the world stopped: later calls of these methods follow their present marks. */
void petri_interpreter_retranslate (PetriMethod *const *methods, gsize count);

/* As in PetriMethodMarks. */
void petri_interpreter_redefined (GHashTable *replaced);

/* For PetriEngine.call: the next, for a caller whose C frames pin a continuation. */
PetriValue petri_interpreter_call_from_c (PetriThread *thread, PetriMethod *method,
                                          const PetriValue *arguments);

/* Runs any method: bytecode, native, linker or compiled. It counts the invocation and checks both
 * stacks. This is also how compiled code calls a method that has none of its own. */
PetriValue petri_interpreter_call (PetriThread *thread, PetriMethod *method,
                                   const PetriValue *arguments);

/* Deoptimisation: rebuilds the PetriResumedFrames in @frames, the oldest first, before any
 * safepoint, frees the array, and runs them all to the end. @result is that of the newest frame's
 * call, for PETRI_RESUME_AFTER_CALL. Returns as the oldest frame does. The compiled frame that they
 * stand for must be out of sight of walks. */
PetriValue petri_interpreter_resume (PetriThread *thread, GArray *frames, PetriValue result);

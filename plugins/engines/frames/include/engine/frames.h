/* A thread's Java frames, whoever runs them.
 *
 * An activation is an unbroken run of frames of one kind. Its record lies on the machine stack of
 * the function that began the run, and the records form a list from the newest down. */
#pragma once

#include <petri/engine.h>

/* Who has which of PetriThread.engine_words. */
enum
{
  PETRI_THREAD_WORD_ACTIVATION,  /* the newest PetriActivation, or NULL */
  PETRI_THREAD_WORD_INTERPRETED, /* the newest one that is the interpreter's */
  PETRI_THREAD_WORD_SLOTS,       /* the slot stack's start */
  PETRI_THREAD_WORD_SLOT_LIMIT,
  PETRI_THREAD_WORD_COMPILER = 6, /* this one and all after it */
};

/* Who has which of PetriMethod.engine_words. PetriMethod.entry is the compiler's. */
enum
{
  PETRI_METHOD_WORD_TRANSLATION,
  PETRI_METHOD_WORD_PROFILE,
  PETRI_METHOD_WORD_COMPILER,
};

typedef struct PetriActivation PetriActivation;

/* As the functions of PetriEngine, but for the frames of one activation. */
typedef struct
{
  /* @ref_func may be NULL. Returns FALSE if @func ended the walk. */
  gboolean (*walk) (PetriActivation *self, PetriFrameFunc func, PetriFrameRefFunc ref_func,
                    gpointer data);
  void (*visit_roots) (PetriActivation *self, PetriRootVisitor *visitor);
} PetriActivationKind;

/* Each kind's own record starts with this. */
struct PetriActivation
{
  PetriActivation *older;
  const PetriActivationKind *kind;
};

static inline void
petri_activation_push (PetriThread *thread, PetriActivation *self, const PetriActivationKind *kind)
{
  *self = (PetriActivation){ thread->engine_words[PETRI_THREAD_WORD_ACTIVATION], kind };
  thread->engine_words[PETRI_THREAD_WORD_ACTIVATION] = self;
}

static inline void
petri_activation_pop (PetriThread *thread, PetriActivation *self)
{
  thread->engine_words[PETRI_THREAD_WORD_ACTIVATION] = self->older;
}

/* For PetriEngine: these go through every activation. */
void petri_frames_walk (PetriThread *thread, PetriFrameFunc func, gpointer data);
void petri_frames_walk_refs (PetriThread *thread, PetriFrameFunc func, PetriFrameRefFunc ref_func,
                             gpointer data);
void petri_frames_visit_roots (PetriThread *thread, PetriRootVisitor *visitor);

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
  PETRI_THREAD_WORD_WATERMARK,    /* a PetriWatermark, or NULL */
  PETRI_THREAD_WORD_DROPS_FRAMES, /* not NULL if its frames may go without returning */
  PETRI_THREAD_WORD_PROBE_FLAGS,  /* these two serve a debugger */
  PETRI_THREAD_WORD_DEBUG_REQUESTS,
  PETRI_THREAD_WORD_COMPILER, /* this one and all after it */
};

/* Who has which of PetriMethod.engine_words. PetriMethod.entry is the compiler's. */
enum
{
  PETRI_METHOD_WORD_TRANSLATION,
  PETRI_METHOD_WORD_PROFILE,
  PETRI_METHOD_WORD_COMPILER,
};

typedef struct PetriActivation PetriActivation;

/* How far the visit of a deferred stack has got: a frame whose slots have been visited, with all
 * newer ones. The return into that frame is diverted, so that the visit goes on in time. */
typedef struct
{
  PetriActivation *activation;
  gpointer frame;        /* as its kind of activation names it; NULL at an activation's top */
  guint budget;          /* how many more frames the present part should have */
  gpointer diversion[8]; /* room for the kind's own use */
} PetriWatermark;

/* As the functions of PetriEngine, but for the frames of one activation. */
typedef struct
{
  /* @ref_func may be NULL. Returns FALSE if @func ended the walk. */
  gboolean (*walk) (PetriActivation *self, PetriFrameFunc func, PetriFrameRefFunc ref_func,
                    gpointer data);

  /* Takes @watermark off, and visits the frames below it. Once its budget is spent, it may put it
   * on any frame but the newest, and return TRUE. With NULL it visits all. */
  gboolean (*visit_roots) (PetriActivation *self, PetriRootVisitor *visitor,
                           PetriWatermark *watermark);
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

/* Counts a frame that has been visited, and returns whether the watermark is due. */
static inline gboolean
petri_watermark_count_frame (PetriWatermark *self)
{
  if (self == NULL)
    return FALSE;
  self->budget -= self->budget > 0;
  return self->budget == 0;
}

/* For a thread that is about to go on in @frame, or to drop it. Returns whether it had the
 * watermark, which has then moved on. */
static inline gboolean
petri_frames_pass_watermark (PetriThread *thread, gconstpointer frame)
{
  const PetriWatermark *watermark = thread->engine_words[PETRI_THREAD_WORD_WATERMARK];

  if (G_LIKELY (watermark == NULL) || watermark->frame != frame)
    return FALSE;
  petri_thread_advance_stack (thread);
  return TRUE;
}

/* For PetriEngine: these go through every activation. */
void petri_frames_walk (PetriThread *thread, PetriFrameFunc func, gpointer data);
void petri_frames_walk_refs (PetriThread *thread, PetriFrameFunc func, PetriFrameRefFunc ref_func,
                             gpointer data);
void petri_frames_visit_roots (PetriThread *thread, PetriRootVisitor *visitor);
gboolean petri_frames_visit_some_roots (PetriThread *thread, PetriRootVisitor *visitor);

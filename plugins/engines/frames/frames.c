/* Walking a thread's activations. */
#include <engine/frames.h>

void
petri_frames_walk_refs (PetriThread *thread, PetriFrameFunc func, PetriFrameRefFunc ref_func,
                        gpointer data)
{
  PetriActivation *activation = thread->engine_words[PETRI_THREAD_WORD_ACTIVATION];

  while (activation != NULL && activation->kind->walk (activation, func, ref_func, data))
    activation = activation->older;
}

void
petri_frames_walk (PetriThread *thread, PetriFrameFunc func, gpointer data)
{
  petri_frames_walk_refs (thread, func, NULL, data);
}

void
petri_frames_visit_roots (PetriThread *thread, PetriRootVisitor *visitor)
{
  for (PetriActivation *activation = thread->engine_words[PETRI_THREAD_WORD_ACTIVATION];
       activation != NULL; activation = activation->older)
    activation->kind->visit_roots (activation, visitor);
}

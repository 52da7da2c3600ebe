/* Walking a thread's activations. */
#include <engine/frames.h>

#include <petri/heap.h>

/* Of a deferred stack: some ten microseconds of work, and more than most stacks have. */
#define FRAMES_PER_PART 200

void
petri_frames_walk_refs (PetriThread *thread, PetriFrameFunc func, PetriFrameRefFunc ref_func,
                        gpointer data)
{
  PetriActivation *activation = thread->engine_words[PETRI_THREAD_WORD_ACTIVATION];

  if (ref_func != NULL && thread == petri_current_thread && petri_heap_get_pause () == NULL)
    petri_thread_finish_stack (thread);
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
    activation->kind->visit_roots (activation, visitor, NULL);
}

gboolean
petri_frames_visit_some_roots (PetriThread *thread, PetriRootVisitor *visitor)
{
  gpointer *word = &thread->engine_words[PETRI_THREAD_WORD_WATERMARK];

  if (*word == NULL)
    *word = g_memdup2 (&(PetriWatermark){ thread->engine_words[PETRI_THREAD_WORD_ACTIVATION] },
                       sizeof (PetriWatermark));

  PetriWatermark *self = *word;
  self->budget =
      thread->engine_words[PETRI_THREAD_WORD_DROPS_FRAMES] != NULL ? G_MAXUINT : FRAMES_PER_PART;
  for (; self->activation != NULL; self->activation = self->activation->older, self->frame = NULL)
    if (self->activation->kind->visit_roots (self->activation, visitor, self))
      return TRUE;
  g_clear_pointer (word, g_free);
  return FALSE;
}

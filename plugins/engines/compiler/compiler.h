/* The compiler proper is a library of its own, which the engine plugin loads at the first hot
 * method. This is its one export. */
#pragma once

#include <engine/interpreter.h>
#include <petri/events.h>

#define PETRI_COMPILER_LIBRARY "libpetri-optimising-compiler.so"

typedef struct
{
  void (*start) (const PetriTier *tier);

  /* As in PetriTier. */
  void (*method_is_hot) (PetriThread *thread, PetriProfile *profile);
  gconstpointer (*loop_is_hot) (PetriThread *thread, PetriProfile *profile, guint bci);
  void (*now_debugged) (PetriMethod *method);
  void (*deoptimise_thread) (PetriThread *thread);
  PetriValue (*call) (PetriThread *thread, PetriMethod *method, const PetriValue *arguments);
  PetriValue (*enter_loop) (PetriThread *thread, gconstpointer code, const PetriValue *locals);
  const PetriSegmentKind *segments;

  /* As in PetriEngine. */
  void (*class_linked) (PetriThread *thread, PetriClass *klass);
  void (*call_site_changed) (PetriThread *thread, PetriRef call_site);
  void (*forget_loads) (PetriThread *thread);
  void (*classes_unloading) (PetriClass *const *classes, gsize count);

  /* As in PetriMethodMarks. */
  void (*now_watched) (PetriMethod *const *methods, gsize count);
  void (*redefined) (GHashTable *replaced);

  /* Hears of the end of each pause, and of the exit. */
  void (*observe) (const PetriEvent *event);
} PetriCompiler;

PETRI_EXPORT extern const PetriCompiler petri_compiler;

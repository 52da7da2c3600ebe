/* What an engine publishes for those who mark methods that may have run already. */
#pragma once

#include <petri/method.h>

#define PETRI_METHOD_MARKS "method-marks"

typedef struct
{
  /* With the world stopped: these methods have just got PETRI_MARK_WATCHED, which their calls from
   * now on must obey. A call that is under way may report its exit, though not its entry. */
  void (*now_watched) (PetriMethod *const *methods, gsize count);
} PetriMethodMarks;

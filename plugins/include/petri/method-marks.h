/* What an engine publishes for those who mark or redefine methods that may have run already. */
#pragma once

#include <petri/method.h>

#define PETRI_METHOD_MARKS "method-marks"

typedef struct
{
  /* With the world stopped: these methods have just got PETRI_MARK_WATCHED, which their calls from
   * now on must obey. A call that is under way may report its exit, though not its entry. */
  void (*now_watched) (PetriMethod *const *methods, gsize count);

  /* With the world stopped: the keys of @replaced have just got new bodies (see versions.h). Each
   * value is the obsolete method that the frames of its key must go on with; or NULL, if the new
   * body differs only in how it numbers its constants. */
  void (*redefined) (GHashTable *replaced);
} PetriMethodMarks;

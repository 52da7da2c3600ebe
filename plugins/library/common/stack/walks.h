/* The frames for a java.lang.StackWalker. They are handed over in batches while the native that
 * began the walk is still running, which keeps their classes loaded. */
#pragma once

#include "stack.h"

#define PETRI_STACK_WALKER "java/lang/StackStreamFactory$AbstractStackWalker"

/* The library knows this as the walk's "anchor". */
typedef struct
{
  const PetriMethod *root; /* the native that began it */
  guint nesting;           /* the walks under way when it did, itself included */
  gboolean shows_hidden_frames;
  gint64 mode;    /* the library's bits */
  GArray *frames; /* those beneath the root, up to the limit */
  guint limit;
  guint roots_to_pass;
  guint next;
  GArray *monitors; /* of PetriHeldMonitor, if the library wants those; or NULL */
} PetriWalk;

/* Begins in the native @root, and passes the walker's own frames; or, unless that is null, walks a
 * suspended @continuation. */
void petri_walk_begin (PetriWalk *self, const PetriMethod *root, gint64 mode,
                       gboolean shows_hidden_frames, PetriRef continuation);
void petri_walk_end (PetriWalk *self);

/* The frame at .next, which moves past hidden ones; NULL at the end. */
const PetriFrame *petri_walk_peek (PetriWalk *self);

/* What makes a run deterministic: a plugin that lets one thread run at a time, and keeps a virtual
 * clock. It may change with core. */
#pragma once

#include <petri/scheduler.h>

typedef struct
{
  void (*start) (guint32 seed);

  /* Makes a place in the schedule. Its thread then calls enter (), and at last leave (); if there
   * is to be no thread, the place is removed. */
  gpointer (*add) (void);
  void (*remove) (gpointer place);
  void (*enter) (gpointer place);
  void (*leave) (void);

  /* Any thread may call these three. */
  gboolean (*has_entered) (void);
  gint64 (*now) (void);
  void (*wake) (const guint32 *word, guint count);

  /* As in scheduler.h, for a thread that has entered. */
  void (*wait) (const guint32 *word, guint32 expected, gint64 deadline);
  void (*yield) (void);
  void (*count_work) (gsize bytes);
  void (*await_outside) (void);
} PetriScheduler;

/* The kernel's wait and wake. @timeout is relative, or PETRI_FOREVER. */
void petri_futex_wait (const guint32 *word, guint32 expected, gint64 timeout);
void petri_futex_wake (const guint32 *word, guint count);

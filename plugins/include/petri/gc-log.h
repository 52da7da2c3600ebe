/* The interface of the gc-log observer, through which a running program's unified logs change. */
#pragma once

#include <petri/events.h>

typedef struct
{
  PetriObserverInterface observer;

  /* Applies @option, written as after "-Xlog:". It stops the world. A faulty option changes
   * nothing. */
  gboolean (*configure) (PetriThread *thread, const char *option, GError **error);

  /* Whether standard output gets the lines that have just these @tags, such as "class,load". */
  gboolean (*is_printed) (const char *tags);
} PetriGcLogInterface;

/* What an engine that compiles publishes for the beans and for jstat, once it has started to. */
#pragma once

#include <glib.h>

typedef struct
{
  gint64 nanoseconds; /* spent compiling so far */
  gint64 compiled;    /* methods */
  gint64 failed;
} PetriCompileTotals;

#define PETRI_COMPILE_TIME "compile-time"
#define PETRI_COMPILE_TIME_VERSION 2

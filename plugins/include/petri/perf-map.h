/* What an engine that compiles publishes for jcmd, once it has started to. */
#pragma once

#include <glib.h>

#define PETRI_PERF_MAP "perf-map"

/* For a process's id. */
#define PETRI_PERF_MAP_PATH "/tmp/perf-%d.map"

typedef struct
{
  /* Lists there the code that exists now. */
  gboolean (*write) (GError **error);
} PetriPerfMap;

/* What the launcher publishes for jcmd and jinfo. */
#pragma once

#include <glib.h>

#define PETRI_FLAG_LIST "flag-list"

typedef struct
{
  /* What -XX:+PrintCommandLineFlags prints, or with defaults -XX:+PrintFlagsFinal. To be freed. */
  char *(*describe) (gboolean with_defaults);
} PetriFlagList;

/* What the agents that print JVMTI's answers share. */
#pragma once

#include <jvmti.h>
#include <stdio.h>
#include <string.h>

static jvmtiEnv *own;

#define SAY(...) (printf (__VA_ARGS__), fflush (stdout))

/* Calls a function, prints its error if there is one, and says whether it succeeded. */
#define ASK(function, ...) check (#function, (*own)->function (own, ##__VA_ARGS__))

static inline int
check (const char *function, jvmtiError error)
{
  char *name;

  if (error != JVMTI_ERROR_NONE && (*own)->GetErrorName (own, error, &name) == JVMTI_ERROR_NONE)
    SAY (" [%s: %s]", function, name);
  return error == JVMTI_ERROR_NONE;
}

static inline const char *
name_class (jclass klass)
{
  char *signature = "?";

  ASK (GetClassSignature, klass, &signature, NULL);
  return signature;
}

static inline const char *
name_thread (jthread thread)
{
  jvmtiThreadInfo info = { "nobody" };

  if (thread != NULL)
    ASK (GetThreadInfo, thread, &info);
  return info.name;
}

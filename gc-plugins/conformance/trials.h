/* The programs that a plugin must run correctly. Each starts on a fresh heap. */
#pragma once

#include "model.h"

#define MB ((gsize) 1 << 20)

/* Builds and rewires a random graph that keeps about @live_bytes alive, until it has allocated
 * @total_bytes. Running out of memory is a failure unless @may_run_out. */
void churn (GRand *dice, gsize live_bytes, gsize total_bytes, gboolean may_run_out);

typedef struct
{
  const char *name;
  void (*run) (GRand *dice);
  gboolean needs_collection; /* it is left out for a collector that never collects */
  gsize initial_size;
  gsize maximum_size;
} Trial;

/* Ended by a zeroed entry. */
extern const Trial trials[];

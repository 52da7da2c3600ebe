/* What the graph, heap-dump and loader-trace observers offer beyond observing. Each table is its
 * plugin's interface, so loading the plugin by name is enough to use it. */
#pragma once

#include <petri/events.h>
#include <stdio.h>

typedef struct
{
  const char *file;
  const char *view; /* NULL for graph.view */

  /* A handle on an Object[] to start from; NULL, or an empty one, for graph.root. */
  const PetriRef *roots;
} PetriGraphRequest;

typedef struct
{
  PetriObserverInterface observer;

  /* Stops the world, and draws the heap. */
  gboolean (*draw_heap) (PetriThread *thread, const PetriGraphRequest *request, GError **error);

  /* Draws an HPROF file into @file, as the graph.* settings say. It needs no VM. */
  gboolean (*draw_dump) (const char *dump, const char *file, GError **error);
} PetriGraphInterface;

typedef struct
{
  PetriObserverInterface observer;

  /* Stops the world, and writes every object to a new HPROF file. */
  gboolean (*dump) (PetriThread *thread, const char *file, GError **error);
} PetriHeapDumpInterface;

typedef struct
{
  PetriObserverInterface observer;

  /* From now on the trace, if there is one, also goes to @stream as JSON Lines; NULL ends that. */
  void (*copy_json_to) (FILE *stream);
} PetriLoaderTraceInterface;

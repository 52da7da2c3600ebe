/* A host with no Java in it: roots, shapes and pauses for one collector at a time.
 *
 * The thread that starts it plays every Java thread. The collector's own threads are real. */
#pragma once

#include <petri/collector.h>

#define MOCK_MUTATORS 3
#define MOCK_STRONG_ROOTS 96
#define MOCK_WEAK_ROOTS 32
#define MOCK_CLASS_LIMIT 64

#define MOCK_REFERENT_OFFSET 8
#define MOCK_NEXT_OFFSET 12

typedef struct
{
  PetriHost host;
  PetriCollector *collector;
  PetriShapeTable *shapes;
  PetriMutator mutators[MOCK_MUTATORS];

  PetriRef roots[MOCK_STRONG_ROOTS]; /* the first half are the threads', the rest global */
  PetriRef weak_roots[MOCK_WEAK_ROOTS];
  PetriRef *class_objects;
  GArray *pending; /* of PetriRef: the references handed over */

  guint pause_count;
  PetriPause *pause; /* in progress, or NULL */
  GString *history;  /* the kinds of pause and of failure that have been seen */
  gboolean may_release_class_ids;

  /* What the program on top of the host is asked. */
  void (*check) (void); /* at the end of each pause */
  gboolean (*keeps_soft_referent) (const PetriObject *reference);
  const char *(*get_class_name) (PetriClassId id);
} MockHost;

extern MockHost mock;

/* Starts the collector that the settings name. The hooks must be set by now. */
void mock_host_start (gsize initial_size, gsize maximum_size);
void mock_host_stop (void);

/* A safepoint: lets a collector's own thread have its pause or handshake. */
void mock_host_poll (void);

/* Changes @slot, which is among @roots. */
void mock_host_store_root (PetriMutator *mutator, PetriRef *slot, PetriRoots roots, PetriRef value);

/* One of the references that were handed over, or null. It has yet to go through on_weak_read. */
PetriRef mock_host_take_pending (void);

/* Ends a thread and starts another in its place. */
void mock_host_replace_mutator (PetriMutator *mutator);

/* Reports that the plugin is wrong, and ends the process. */
G_NORETURN void mock_fail (const char *format, ...) G_GNUC_PRINTF (1, 2);

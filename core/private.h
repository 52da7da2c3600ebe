/* What the folders of core share, and plugins do not see. */
#pragma once

#include "threads/spin.h"

#include <petri/monitor.h>
#include <petri/vm.h>
#include <pthread.h>

/* Threads. */

#define PETRI_SMALLEST_STACK (64 << 10)

typedef struct
{
  PetriThread thread;
  GList link;
  gboolean is_mutator; /* the collector has been told of it */
  gboolean has_started;
  pthread_t system_thread;

  guint32 wakeups; /* what it sleeps on; rises at each unpark, notify and interrupt */
  guint32 is_asleep;
  guint32 permit;
  const guint32 *awaited_word; /* in petri_thread_wait () */
  PetriSpinHistory wait_spins;
  PetriSpinHistory lock_spins;
  PetriSpinHistory stop_spins;
  gint64 last_spin_end; /* on a monitor */
  gint64 backoff;       /* nanoseconds between looks at one */
  guint32 handshake;    /* a HandshakeState of safepoint.c */
  guint32 deferral;     /* a Deferral of stacks.c */
  PetriLock stack_lock;
  guint64 hash_state;

  PetriThreadFunc func;
  gpointer data;
} PetriThreadRecord;

static inline PetriThreadRecord *
petri_thread_get_record (PetriThread *thread)
{
  return (PetriThreadRecord *) thread;
}

/* With the world stopped the list cannot change, so this takes no lock, and @func may wait. */
void petri_threads_foreach_stopped (PetriThreadFunc func, gpointer data);

/* A thread's roots are those in its record, and its stack. The rest is as in PetriHost. */
void petri_thread_visit_record (PetriThread *self, PetriRootVisitor *visitor);
void petri_stack_visit (PetriMutator *mutator, PetriRootVisitor *visitor);
void petri_stacks_defer (PetriMutatorFunc func, gpointer data);
gboolean petri_stacks_advance (void);

void petri_thread_set_activity (PetriThread *self, PetriActivity activity);

/* The world. Whoever holds its lock is the only one to stop threads, shake hands with them, or let
 * one come or go. The lock and the stop may both be taken again by their holder. */

void petri_world_lock (PetriThread *self);
void petri_world_unlock (void);
gboolean petri_world_is_stopped_by_me (void);
void petri_world_stop_threads (PetriThread *self);

/* Returns the time at which threads could run again. */
gint64 petri_world_resume_threads (void);
void petri_world_handshake (PetriMutatorFunc func, gpointer data);

/* Monitors. */

gboolean petri_monitors_visit_roots (gsize first, gsize count, PetriRootVisitor *visitor);
void petri_monitors_begin_pause (const PetriPause *pause);
void petri_monitors_end_pause (void);
void petri_monitors_deflate (void);
gboolean petri_monitor_forward (PetriObject *object, guint64 *header, guint64 forwarded);

/* Roots. */

void petri_roots_start (void);

/* Visits up to @count entries of each table, from number @first on. Returns whether any has one. */
gboolean petri_roots_visit_tables (PetriRoots roots, gsize first, gsize count,
                                   PetriRootVisitor *visitor);

/* After a pause: takes the entries that have grown old off the young lists. */
void petri_roots_age (void);

static inline void
petri_visit_slots (PetriRootVisitor *visitor, PetriRef *slots, gsize count)
{
  for (gsize i = 0; i < count; i++)
    if (__atomic_load_n (&slots[i], __ATOMIC_RELAXED) != PETRI_NULL)
      visitor->visit (visitor, &slots[i]);
}

/* The heap. */

gboolean petri_heap_start (GError **error);
void petri_heap_attach_thread (PetriThread *thread);
void petri_heap_detach_thread (PetriThread *thread);

/* The rest. */

void petri_publish_stall (const char *cause, gint64 start_time);

gpointer petri_reserve_heap (gsize size, gsize alignment);
gpointer petri_reserve_uncommitted_heap (gsize size, gsize alignment);

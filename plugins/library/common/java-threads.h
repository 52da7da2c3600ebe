/* The life of a java.lang.Thread. */
#pragma once

#include <petri/thread.h>

/* Starts a daemon thread of the VM's own in the system group, which runs @func. */
gboolean petri_java_thread_start_service (PetriThread *thread, const char *name,
                                          PetriThreadFunc func, gpointer data);

/* The platform Thread of @subject if that is alive, and otherwise null. No safepoint. */
PetriRef petri_java_thread_get_listed (const PetriThread *subject);

/* Thread.getAllThreads (): a Thread[] of the live threads. */
PetriRef petri_java_threads_list (PetriThread *thread);

typedef struct
{
  gint64 started; /* ever */
  gint live;
  gint daemons;
  gint peak;
} PetriThreadCounts;

PetriThreadCounts petri_java_threads_get_counts (void);
void petri_java_threads_reset_peak (void);

/* Makes the system and main groups, and the Thread of the thread that boots. */
gboolean petri_java_thread_adopt_main (PetriThread *thread);

PetriRef petri_java_threads_get_system_group (void);

/* Makes the Thread of an attached thread. A null @group is the main one; @name may be NULL. */
gboolean petri_java_thread_adopt (PetriThread *thread, const char *name, PetriRef group,
                                  gboolean is_daemon);

/* Hands a pending exception to the thread's handler, and ends its Thread, if it has one. */
void petri_java_thread_finish (PetriThread *thread);

/* Waits until every thread that is left, @thread aside, is a daemon. */
void petri_java_threads_await_others (PetriThread *thread);

/* Thread.start (). The thread runs @func, or Thread.run () if that is NULL. */
gboolean petri_java_thread_start (PetriThread *thread, PetriRef object, PetriThreadFunc func,
                                  gpointer data);

/* None of these reaches a safepoint. */
char *petri_java_thread_dup_name (PetriThread *thread, PetriRef object);
gboolean petri_java_thread_is_interrupted (PetriThread *thread);
gint32 petri_java_thread_get_status (PetriActivity activity); /* as threadStatus has it */
void petri_java_thread_publish_activity (PetriThread *thread);

/* The id by which top and perf know the thread; 0 until it runs. */
static inline int
petri_java_thread_get_system_id (const PetriThread *thread)
{
  return GPOINTER_TO_INT (thread->library_data);
}

/* With the world stopped. The second makes @target throw @exception, and wakes it to do so. */
void petri_java_thread_interrupt (PetriThread *target);
void petri_java_thread_stop (PetriThread *target, PetriRef exception);

/* Clears the thread's interrupt, and throws InterruptedException, or what it was stopped with. */
void petri_java_thread_throw_interrupted (PetriThread *thread, const char *message);

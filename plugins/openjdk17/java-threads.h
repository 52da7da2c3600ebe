/* The life of a java.lang.Thread. */
#pragma once

#include <petri/thread.h>

/* Starts a daemon thread of the VM's own in the system group, which runs @func. */
gboolean petri_java_thread_start_service (PetriThread *thread, const char *name,
                                          PetriThreadFunc func, gpointer data);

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

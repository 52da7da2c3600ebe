/* The event stream, and the interface of the observers that listen to it. Listeners run on the
 * thread that publishes, perhaps on several at once. They neither allocate in the Java heap nor run
 * Java code. */
#pragma once

#include <petri/gc-events.h>
#include <petri/plugin.h>
#include <petri/types.h>

typedef enum
{
  PETRI_EVENT_PAUSE_BEGIN,   /* .pause: the world is stopped, and the collector yet to start */
  PETRI_EVENT_PAUSE_END,     /* .pause: the collector is done, and the world still stopped */
  PETRI_EVENT_PAUSE_DONE,    /* .pause, with its end_time: comes before the next pause begins */
  PETRI_EVENT_REPORT,        /* .report, from the collector */
  PETRI_EVENT_CLASS,         /* .class_event: a step in a class's life */
  PETRI_EVENT_DELEGATION,    /* .delegation: a step in the search for a class or a resource */
  PETRI_EVENT_OUT_OF_MEMORY, /* .message: the error is about to be thrown */
  PETRI_EVENT_MAIN_RETURNED, /* the main thread has finished, and is still attached */
  PETRI_EVENT_EXIT,          /* .status: shutdown hooks have run; other threads may be running */
  PETRI_EVENT_STALL,         /* .stall: it has just ended, on the thread that was held up */
  PETRI_EVENT_OUTPUT, /* .output: the program is about to print, through a stream of java.io */
  PETRI_EVENT_STOP,   /* .stall: a stop of the world that was no collector's pause has just ended */
} PetriEventKind;

#define PETRI_EVENT_BIT(kind) (1u << (kind))

typedef struct
{
  PetriEventKind kind;
  gint64 time;         /* petri_clock_now () */
  PetriThread *thread; /* the publisher, which is running; NULL on a collector's own thread */
  union
  {
    const PetriPause *pause;
    const PetriReport *report;
    const struct PetriClassEvent *class_event;     /* in class-events.h */
    const struct PetriDelegationEvent *delegation; /* in class-events.h */
    const char *message;
    int status;
    const struct PetriStall *stall;
    const struct PetriOutputEvent *output;
  };
} PetriEvent;

typedef struct PetriStall
{
  const char *cause; /* "Allocation Stall", "Pacing" */
  gint64 start_time; /* pauses may lie between this and the event */
} PetriStall;

typedef struct PetriOutputEvent
{
  int descriptor; /* 1 or 2 */
  const char *bytes;
  gsize length;
} PetriOutputEvent;

typedef void (*PetriListener) (const PetriEvent *event, gpointer data);

/* What an observer is given. The table grows only at the end. */
typedef struct
{
  const PetriSettingsReader *settings;

  /* @kinds is made of PETRI_EVENT_BIT ()s. */
  void (*subscribe) (guint32 kinds, PetriListener listener, gpointer data);

  /* As in host.h. */
  PetriCounter *(*declare_counter) (const char *name, PetriCounterKind kind);
} PetriObserverHost;

typedef struct
{
  /* Runs once the heap exists and before any class is loaded, if one of the observer's settings
   * is set. Failing stops the VM with that message. */
  gboolean (*start) (const PetriObserverHost *host, GError **error);
} PetriObserverInterface;

void petri_events_subscribe (guint32 kinds, PetriListener listener, gpointer data);

extern guint32 petri_wanted_events;

static inline gboolean
petri_events_are_wanted (PetriEventKind kind)
{
  return (petri_wanted_events & PETRI_EVENT_BIT (kind)) != 0;
}

/* Fills in the time and the thread, and calls the listeners. */
void petri_events_publish (PetriEvent event);

PetriCounter *petri_counter_declare (const char *name, PetriCounterKind kind);

/* The first that was declared, or NULL. */
const PetriCounter *petri_counters_get_first (void);

/* The trace's model: a tree of entries for each outermost search, and single entries for the steps
 * in a class's life. Entries hold only text, so they outlive classes and loaders. */
#pragma once

#include <petri/class-events.h>
#include <petri/loader.h>
#include <stdio.h>

typedef struct PetriTracedLoader PetriTracedLoader;
struct PetriTracedLoader
{
  const char *name; /* see loader-names.h */
  const PetriTracedLoader *parent;
  gboolean is_built_in;
};

static inline gboolean
petri_traced_loader_is_above (const PetriTracedLoader *self, const PetriTracedLoader *other)
{
  for (other = other->parent; other != NULL; other = other->parent)
    if (other == self)
      return TRUE;
  return FALSE;
}

/* A class as one loader defined it. */
typedef struct
{
  const PetriTracedLoader *loader; /* NULL for none */
  char *source;                    /* may be NULL */
} PetriOrigin;

typedef enum
{
  PETRI_ENTRY_REQUEST, /* someone wants a class, a resource or a provider; its children are hops */
  PETRI_ENTRY_HOP,
  PETRI_ENTRY_STEP,
} PetriEntryKind;

typedef struct PetriEntry PetriEntry;
struct PetriEntry
{
  PetriEntryKind kind;
  PetriSearch search; /* unless it is a step */
  PetriClassStep step;
  char *name; /* with dots, unless it is a resource's */
  const PetriTracedLoader *loader;
  PetriEntry *parent;
  GPtrArray *children;

  guint64 thread;
  char *reason;     /* a request's, or an initialisation's trigger */
  char *changed_by; /* the agents that transformed its class file */
  char *caller;     /* "Demo.main:7"; may be NULL */
  const PetriTracedLoader *caller_loader;
  const PetriTracedLoader *context_loader;

  guint number;       /* of a hop, from 1 in its request */
  char *breach;       /* how this hop or request departs from parent delegation, or NULL */
  const char *detour; /* of a request to a loader below the caller's: "the context loader" */
  char *failure; /* why a class that was there could not be had: "a violated loader constraint" */
  const PetriTracedLoader *earlier_scan; /* where DriverManager looked, if it does not again */
  GPtrArray *places;                     /* the jars and folders searched in vain */
  gboolean is_found;
  gboolean is_deferred;
  gboolean is_for_linking; /* the VM needs it for another class, and the caller chose no loader */
  PetriOrigin origin;      /* of what was found, or of a step's class */
  PetriOrigin other;       /* the other class of that name, in a failed cast or a conflict */
};

/* entries.c */

PetriEntry *petri_entry_new (PetriEntryKind kind, const char *name);
void petri_entry_free (PetriEntry *self);
void petri_entry_adopt (PetriEntry *self, PetriEntry *child);

/* Calls @func on the hops of a request, in order. */
void petri_entry_foreach_hop (PetriEntry *self, void (*func) (PetriEntry *hop, gpointer data),
                              gpointer data);

const char *petri_entry_get_subject (const PetriEntry *self); /* "class", "resource", "service" */
const char *petri_entry_get_event (const PetriEntry *self);   /* of a step: "initialise" */
gboolean petri_entry_is_own_search (const PetriEntry *self);

/* analysis.c: numbers the hops of a finished request, and finds where delegation was broken. */

void petri_entry_analyse (PetriEntry *request);

/* recorder.c: builds entries from events, which must come one at a time. */

typedef void (*PetriEntrySink) (PetriEntry *entry);

/* The @wanted patterns, which may be none, choose the names. @new_sink is lent each finished tree.
 */
void petri_recorder_start (char **wanted, PetriEntrySink new_sink);
void petri_recorder_hear (const PetriEvent *event);

/* Whether the calling thread has begun a search that has not ended. */
gboolean petri_recorder_is_in_search (void);

/* callers.c */

void petri_find_caller (PetriThread *thread, PetriEntry *entry, PetriLoader **loader);

/* The formats. */

void petri_trace_write_text (FILE *file, PetriEntry *entry);
void petri_trace_write_json (FILE *file, PetriEntry *entry);
void petri_trace_copy_json (FILE *file, PetriEntry *entry); /* uses up no ids */
void petri_trace_add_to_picture (PetriEntry *entry);
gboolean petri_trace_write_picture (const char *path, GError **error);

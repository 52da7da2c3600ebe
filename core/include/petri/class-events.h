/* What observers hear of classes and of the search for them. */
#pragma once

#include <petri/events.h>

typedef enum
{
  PETRI_CLASS_STEP_LOAD,        /* it has been defined; arrays and primitives are left out */
  PETRI_CLASS_STEP_VERIFY,      /* its bytecode is about to be verified */
  PETRI_CLASS_STEP_PREPARE,     /* it has been linked */
  PETRI_CLASS_STEP_INITIALISE,  /* its initialiser is about to run; .detail is the trigger */
  PETRI_CLASS_STEP_UNLOAD,      /* the world is stopped, and its mirror gone */
  PETRI_CLASS_STEP_CAST_FAILED, /* an instance was cast to .other, which has the same name */
  PETRI_CLASS_STEP_CONFLICT,    /* a loader constraint needs it and .other to be one class */
  PETRI_CLASS_STEP_REDEFINE,    /* it has a new version; .detail is the agent that asked */
} PetriClassStep;

typedef struct PetriClassEvent
{
  PetriClassStep step;
  PetriClass *klass;
  PetriClass *other;
  const char *detail;
} PetriClassEvent;

typedef enum
{
  PETRI_SEARCH_REQUEST,        /* the VM needs a class from .loader, for .reason */
  PETRI_SEARCH_CLASS,          /* .loader is asked for a class, and may delegate */
  PETRI_SEARCH_LOADED_CLASSES, /* .loader looks among the classes that it already has */
  PETRI_SEARCH_OWN_CLASSES,    /* .loader looks in its own path or modules */
  PETRI_SEARCH_RESOURCE,       /* .loader is asked for a resource, and may delegate */
  PETRI_SEARCH_OWN_RESOURCES,  /* .loader looks in its own path or modules */
  PETRI_SEARCH_SERVICE,        /* a ServiceLoader looks for its next provider, from .loader */
  PETRI_SEARCH_PLACE,          /* a step of an own search: .name is a jar or a folder */
  PETRI_SEARCH_DRIVERS,        /* DriverManager looks for the service .name, unless it has before */
} PetriSearch;

/* Each search is published as it begins and as it ends. Those of one thread nest. */
typedef struct PetriDelegationEvent
{
  PetriSearch search;
  gboolean is_end;

  /* At the beginning. */
  PetriLoader *loader;
  const char *name;            /* a class's or service's in internal form, or a resource's */
  const char *reason;          /* "superclass"; may be NULL */
  PetriLoader *context_loader; /* the thread's; NULL in a request */

  /* At the end. */
  gboolean is_found;
  gboolean is_deferred; /* the answer is an enumeration, which searches as it is read */
  PetriClass *klass;    /* the class that was found */
  const char *location; /* where a resource was found; may be NULL */
} PetriDelegationEvent;

static inline void
petri_publish_class_event (PetriClassEvent event)
{
  if (petri_events_are_wanted (PETRI_EVENT_CLASS))
    petri_events_publish ((PetriEvent){ .kind = PETRI_EVENT_CLASS, .class_event = &event });
}

static inline void
petri_publish_delegation (PetriDelegationEvent event)
{
  if (petri_events_are_wanted (PETRI_EVENT_DELEGATION))
    petri_events_publish ((PetriEvent){ .kind = PETRI_EVENT_DELEGATION, .delegation = &event });
}

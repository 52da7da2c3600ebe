/* The routes that requests took, for the picture. Requests that went the same way count as one. */
#pragma once

#include "trace.h"

typedef enum
{
  PETRI_LEG_ASK,
  PETRI_LEG_HAS,    /* the loader has the class already */
  PETRI_LEG_SEARCH, /* it searches its own path */
} PetriLegKind;

/* A hop, as it is kept. */
typedef struct
{
  PetriLegKind kind;
  guint number;
  const PetriTracedLoader *from; /* NULL for the caller */
  const PetriTracedLoader *to;
  gboolean is_in_vain;
  gboolean is_breach;
} PetriLeg;

typedef struct
{
  /* These are of its first request. */
  char *caller; /* the class's name without its package; may be NULL */
  const PetriTracedLoader *caller_loader;
  char *wanted;  /* "class org.h2.Driver" */
  char *service; /* that the class is wanted as a provider of; may be NULL */
  char *outcome; /* "defines org.h2.Driver\nfrom h2.jar"; NULL if nothing was found */
  const PetriTracedLoader *finder;
  const char *detour; /* how the caller got the loader below it: "the context loader"; or NULL */

  GArray *legs;
  guint count;
  guint interest; /* the picture shows only the routes with the most */
} PetriRoute;

/* Two classes of one name that have met. */
typedef struct
{
  char *text;
  const PetriTracedLoader *loaders[2];
} PetriClash;

typedef struct
{
  GPtrArray *routes; /* in order of first use */
  GArray *clashes;   /* the first few */
} PetriRoutes;

/* What petri_trace_add_to_picture () has gathered. */
const PetriRoutes *petri_routes_get (void);
void petri_routes_clear (void);

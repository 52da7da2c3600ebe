/* The loader policy interface. A policy says whom a configured class loader asks for a class or a
 * resource, and in what order; the VM does the asking. Classes, resources and ServiceLoader all
 * follow it. The java.* packages never reach a policy: they always come from the JDK. */
#pragma once

#include <petri/plugin.h>

typedef enum
{
  PETRI_ASK_SELF,    /* search the loader's own path */
  PETRI_ASK_PARENT,  /* which follows its own policy, as do the next two */
  PETRI_ASK_PEER,    /* any other configured loader */
  PETRI_ASK_CONTEXT, /* the calling thread's context loader */
} PetriAsk;

typedef struct
{
  gboolean is_resource;
  const char *name;    /* "org.h2.Driver", or a resource's "org/h2/res/help.csv" */
  const char *package; /* "org.h2", or a resource's folder: "org.h2.res" */
  const char *service; /* "java.sql.Driver" for META-INF/services/java.sql.Driver, or else NULL */
} PetriLookup;

/* The steps of one search, tried in order until one finds something; getResources () tries them
 * all. A step that leads back to a loader which is still searching finds nothing, so cycles are
 * harmless. */
typedef struct PetriLookupPlan PetriLookupPlan;
struct PetriLookupPlan
{
  /* @peer is the NAME of a [loader NAME] for PETRI_ASK_PEER, and otherwise NULL. */
  void (*add) (PetriLookupPlan *self, PetriAsk ask, const char *peer);
};

/* Version 0.1.0's name for it. Where the toolkit's plan.h is included too, that one has it. */
#ifndef PETRI_DEFINE_COLLECTOR
#define PetriPlan PetriLookupPlan
#endif

/* The table grows only at the end. */
typedef struct
{
  /* Runs once for each [loader NAME] that has this policy, before any class is loaded, and sets
   * @state to whatever plan () needs. Failing stops the VM with that message. May be NULL. */
  gboolean (*create) (const PetriSettingsReader *settings, const char *loader, gpointer *state,
                      GError **error);

  /* Runs on any thread, perhaps on several at once. It must not wait. */
  void (*plan) (gpointer state, const PetriLookup *lookup, PetriLookupPlan *plan);
} PetriLoaderPolicy;

/* The patterns in the setting loader.@loader.@key, a list of words. They may have commas between
 * them. Free with g_strfreev (). */
static inline char **
petri_policy_dup_patterns (const PetriSettingsReader *settings, const char *loader, const char *key)
{
  g_autofree char *name = g_strdup_printf ("loader.%s.%s", loader, key);
  g_autofree char *words = g_strjoinv (",", (char **) settings->get_list (name));

  return g_strsplit (words, ",", -1);
}

/* Whether one of @patterns, in which * is any text, matches the name, the package or the service.
 * So "org.h2" is a package, and "org.h2.*" is that and all below it. */
static inline gboolean
petri_lookup_matches (const PetriLookup *self, char *const *patterns)
{
  g_autofree char *prefix = g_strconcat (self->package, ".", NULL);

  for (; *patterns != NULL; patterns++)
    if (**patterns != '\0'
        && (g_pattern_match_simple (*patterns, self->name)
            || g_pattern_match_simple (*patterns, self->package)
            || g_pattern_match_simple (*patterns, prefix)
            || (self->service != NULL && g_pattern_match_simple (*patterns, self->service))))
      return TRUE;
  return FALSE;
}

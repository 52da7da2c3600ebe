/* Gathers the routes that requests took, and ranks them by what they have to teach. */
#include "routes.h"

#define MAX_CLASHES 3

/* What makes a route interesting, least first. */
enum
{
  FINDS = 1 << 0,
  FINDS_A_CLASS = 1 << 1,
  DEFINED_BY_PROGRAM = 1 << 2, /* and not by one of the JDK's own loaders */
  BREAKS_DELEGATION = 1 << 3,
  SEARCHES = 1 << 4, /* it is more than a look among classes that are loaded already */
};

static PetriRoutes all;
static GHashTable *routes_by_key;

const PetriRoutes *
petri_routes_get (void)
{
  if (all.routes == NULL)
    {
      all = (PetriRoutes){ g_ptr_array_new (), g_array_new (FALSE, FALSE, sizeof (PetriClash)) };
      routes_by_key = g_hash_table_new (g_str_hash, g_str_equal);
    }
  return &all;
}

/* A trace is started again too seldom for the few routes to be worth freeing. */
void
petri_routes_clear (void)
{
  all = (PetriRoutes){};
}

static void
add_leg (PetriEntry *hop, gpointer legs)
{
  PetriLeg leg = {
    .kind = hop->search == PETRI_SEARCH_LOADED_CLASSES ? PETRI_LEG_HAS
            : petri_entry_is_own_search (hop)          ? PETRI_LEG_SEARCH
                                                       : PETRI_LEG_ASK,
    .number = hop->number,
    .from = hop->parent->kind == PETRI_ENTRY_HOP ? hop->parent->loader : NULL,
    .to = hop->loader,
    .is_in_vain = !hop->is_found && !hop->is_deferred && hop->failure == NULL,
    .is_breach = hop->breach != NULL,
  };

  g_array_append_val (legs, leg);
}

/* From "java.sql.DriverManager$2.run:617" to "DriverManager". */
static char *
dup_caller_class (const char *caller)
{
  if (caller == NULL)
    return NULL;

  g_autofree char *owner = g_strndup (caller, strrchr (caller, '.') - caller);
  const char *name = strrchr (owner, '.') != NULL ? strrchr (owner, '.') + 1 : owner;
  const char *dollar = strrchr (name, '$');
  return dollar != NULL && g_ascii_isdigit (dollar[1]) ? g_strndup (name, dollar - name)
                                                       : g_strdup (name);
}

static gboolean
is_for_class (const PetriEntry *request)
{
  return g_str_equal (petri_entry_get_subject (request), "class");
}

static char *
dup_outcome (const PetriEntry *request)
{
  if (request->failure != NULL)
    return g_strdup_printf ("fails with %s", request->failure);
  if (!request->is_found)
    return NULL;

  g_autofree char *file =
      request->origin.source != NULL ? g_path_get_basename (request->origin.source) : NULL;
  return g_strdup_printf ("%s %s%s%s", is_for_class (request) ? "defines" : "has", request->name,
                          file != NULL ? "\nfrom " : "", file != NULL ? file : "");
}

static gboolean
defines_anything (const PetriEntry *entry)
{
  for (guint i = 0; i < entry->children->len; i++)
    if (defines_anything (entry->children->pdata[i]))
      return TRUE;
  return entry->kind == PETRI_ENTRY_STEP && entry->step == PETRI_CLASS_STEP_LOAD;
}

static guint
rank (const PetriEntry *request, const GArray *legs, gboolean reaches_down)
{
  gboolean finds_class = request->is_found && is_for_class (request);
  guint interest = (request->is_found ? FINDS : 0) | (finds_class ? FINDS_A_CLASS : 0)
                   | (reaches_down ? BREAKS_DELEGATION : 0);

  if (finds_class && !request->origin.loader->is_built_in)
    interest |= DEFINED_BY_PROGRAM;
  if (!finds_class || defines_anything (request))
    interest |= SEARCHES;
  for (guint i = 0; i < legs->len; i++)
    interest |= g_array_index (legs, PetriLeg, i).is_breach ? BREAKS_DELEGATION : 0;
  return interest;
}

/* The loaders that it passes, whatever places each of them searched. */
static char *
dup_key (const PetriEntry *request, const GArray *legs, guint interest)
{
  GString *key = g_string_new (NULL);

  g_string_printf (key, "%u %p %p", interest,
                   request->detour != NULL ? request->caller_loader : NULL, request->origin.loader);
  for (guint i = 0; i < legs->len; i++)
    if (g_array_index (legs, PetriLeg, i).kind == PETRI_LEG_ASK)
      g_string_append_printf (key, " %p", g_array_index (legs, PetriLeg, i).to);
  return g_string_free (key, FALSE);
}

/* A service that loads no provider has no hops of its own: its route is that of its question for
 * the files that list providers, and nobody on it had one. */
static GArray *
list_legs (PetriEntry *request)
{
  GArray *legs = g_array_new (FALSE, FALSE, sizeof (PetriLeg));

  if (request->search != PETRI_SEARCH_SERVICE)
    petri_entry_foreach_hop (request, add_leg, legs);
  else if (!request->is_found && request->children->len > 0)
    {
      petri_entry_foreach_hop (request->children->pdata[0], add_leg, legs);
      for (guint i = 0; i < legs->len; i++)
        g_array_index (legs, PetriLeg, i).is_in_vain = TRUE;
    }
  return legs;
}

static void
add_request (PetriEntry *request)
{
  gboolean serves = request->parent != NULL && request->parent->kind == PETRI_ENTRY_REQUEST
                    && request->parent->search == PETRI_SEARCH_SERVICE;
  g_autoptr (GArray) legs = list_legs (request);

  if (legs->len == 0 || (serves && !is_for_class (request)))
    return;

  guint interest = rank (request, legs, request->detour != NULL);
  g_autofree char *key = dup_key (request, legs, interest);
  PetriRoute *route = g_hash_table_lookup (routes_by_key, key);
  if (route != NULL)
    {
      route->count++;
      return;
    }

  route = g_new (PetriRoute, 1);
  *route = (PetriRoute){
    .caller = dup_caller_class (request->caller),
    .caller_loader = request->caller_loader,
    .wanted = g_strdup_printf ("%s %s", petri_entry_get_subject (request), request->name),
    .service = serves ? g_strdup (request->parent->name) : NULL,
    .outcome = dup_outcome (request),
    .finder = request->origin.loader != NULL ? request->origin.loader : request->loader,
    .detour = request->detour,
    .legs = g_steal_pointer (&legs),
    .count = 1,
    .interest = interest,
  };
  g_ptr_array_add (all.routes, route);
  g_hash_table_insert (routes_by_key, g_steal_pointer (&key), route);
}

static void
add_clash (const PetriEntry *step)
{
  PetriClash clash = {
    g_strdup_printf ("%s: %s is defined by both %s and %s.",
                     step->step == PETRI_CLASS_STEP_CONFLICT ? "A loader constraint was violated"
                                                             : "A cast failed",
                     step->name, step->origin.loader->name, step->other.loader->name),
    { step->origin.loader, step->other.loader }
  };

  g_array_append_val (all.clashes, clash);
}

void
petri_trace_add_to_picture (PetriEntry *entry)
{
  const PetriRoutes *gathered = petri_routes_get ();

  if (entry->kind == PETRI_ENTRY_REQUEST)
    add_request (entry);
  else if (entry->other.loader != NULL && gathered->clashes->len < MAX_CLASHES)
    add_clash (entry);
  for (guint i = 0; i < entry->children->len; i++)
    petri_trace_add_to_picture (entry->children->pdata[i]);
}

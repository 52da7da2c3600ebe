/* Finds where a request departs from parent delegation. */
#include "trace.h"

static gboolean
is_ask (const PetriEntry *entry)
{
  return entry->kind == PETRI_ENTRY_HOP
         && (entry->search == PETRI_SEARCH_CLASS || entry->search == PETRI_SEARCH_RESOURCE);
}

/* The VM may answer for another loader that already has the class. */
static gboolean
is_delegation (const PetriEntry *ask, const PetriEntry *child)
{
  return is_ask (child)
         || (child->kind == PETRI_ENTRY_HOP && child->search == PETRI_SEARCH_LOADED_CLASSES
             && child->loader != ask->loader);
}

/* Some loaders define a class straight from loadClass (). */
static gboolean
is_own_work (const PetriEntry *ask, const PetriEntry *child)
{
  if (child->kind == PETRI_ENTRY_STEP)
    return child->step == PETRI_CLASS_STEP_LOAD && child->origin.loader == ask->loader
           && g_str_equal (child->name, ask->name);
  return child->kind == PETRI_ENTRY_HOP && child->loader == ask->loader
         && petri_entry_is_own_search (child);
}

/* The JDK's loaders go straight to the module that has a package, which is no breach. Nor is it one
 * to search for resources without asking the boot loader, which that leaves no sign of. */
static void
judge (PetriEntry *ask)
{
  const PetriTracedLoader *loader = ask->loader;
  gboolean has_asked_parent =
      loader->parent == NULL
      || (ask->search == PETRI_SEARCH_RESOURCE && loader->parent->parent == NULL);

  for (guint i = 0; i < ask->children->len && !loader->is_built_in; i++)
    {
      PetriEntry *child = ask->children->pdata[i];
      if (is_delegation (ask, child) && child->loader != loader
          && !petri_traced_loader_is_above (child->loader, loader))
        child->breach = g_strdup_printf (petri_traced_loader_is_above (loader, child->loader)
                                             ? "%s reaches down to %s"
                                             : "%s asks %s, which is not its parent",
                                         loader->name, child->loader->name);
      else if (is_delegation (ask, child))
        has_asked_parent |= child->loader == loader->parent || child->loader == loader;
      else if (is_own_work (ask, child) && !has_asked_parent)
        {
          (child->kind == PETRI_ENTRY_HOP ? child : ask)->breach =
              g_strdup_printf ("%s searches itself before asking its parent, %s", loader->name,
                               loader->parent->name);
          has_asked_parent = TRUE;
        }
    }
}

static void
analyse_hop (PetriEntry *hop, gpointer data)
{
  PetriEntry *request = data;

  hop->number = ++request->number;
  if (request->context_loader == NULL)
    request->context_loader = hop->context_loader;
  if (is_ask (hop))
    judge (hop);

  /* An enumeration tells nothing itself, but the searches under it may have. */
  if (hop->is_found && petri_entry_is_own_search (hop) && hop->search == PETRI_SEARCH_OWN_RESOURCES
      && request->origin.loader == NULL)
    {
      g_free (request->origin.source);
      request->origin = (PetriOrigin){ hop->loader, g_strdup (hop->origin.source) };
      request->is_found = TRUE;
    }
}

/* The boot loader's code, such as the launcher, has no loader of its own to ask, and is not marked.
 */
static const char *
find_detour (const PetriEntry *request)
{
  if (request->is_for_linking || request->caller_loader == NULL
      || request->caller_loader->parent == NULL
      || !petri_traced_loader_is_above (request->caller_loader, request->loader))
    return NULL;
  if (g_str_has_prefix (request->caller, "java.sql.DriverManager.isDriverAllowed"))
    return "the loader of its own caller";
  return request->loader == request->context_loader ? "the context loader" : NULL;
}

void
petri_entry_analyse (PetriEntry *request)
{
  petri_entry_foreach_hop (request, analyse_hop, request);
  request->detour = find_detour (request);
  if (request->detour != NULL)
    request->breach =
        g_strdup_printf ("code of %s reaches down to %s, %s", request->caller_loader->name,
                         request->loader->name, request->detour);

  /* A service's own requests would only say it again. */
  for (guint i = 0; i < request->children->len && request->search == PETRI_SEARCH_SERVICE; i++)
    g_clear_pointer (&((PetriEntry *) request->children->pdata[i])->breach, g_free);
}

/* The trace as a picture: a panel for each route that requests took, with the loaders' hierarchy
 * and the numbered hops. Requests that took the same route share a panel. */
#include "trace.h"

#include <petri/picture.h>

#define MAX_CLASHES 4
#define MAX_ROUTES 8
#define MAX_DEFINERS 40

#define HOP_COLOUR "#1f77b4"
#define BREACH_COLOUR "#c0392b"

typedef struct
{
  const PetriTracedLoader *from; /* NULL for the caller */
  const PetriTracedLoader *to;
  char *label;
  gboolean is_breach;
  gboolean is_local; /* the loader's own work, written in its box */
} Arrow;

typedef struct
{
  GString *key;
  GArray *arrows;
  char *title; /* of its first request */
  char *outcome;
  guint count;
  gboolean has_breach;
} Route;

static GPtrArray *routes; /* in order of first use */
static GHashTable *routes_by_key;
static GPtrArray *clashes;
static GPtrArray *definers; /* loaders that defined a traced class, with repeats left out */
static GHashTable *definition_counts;

static void
free_route (Route *route)
{
  for (guint i = 0; i < route->arrows->len; i++)
    g_free (g_array_index (route->arrows, Arrow, i).label);
  g_array_unref (route->arrows);
  g_string_free (route->key, TRUE);
  g_free (route->title);
  g_free (route->outcome);
  g_free (route);
}

static void
add_arrow (PetriEntry *hop, gpointer data)
{
  Route *route = data;
  const char *action = "ask";

  if (hop->search == PETRI_SEARCH_LOADED_CLASSES)
    action = "has it";
  else if (petri_entry_is_own_search (hop))
    action = hop->is_found ? "search: found" : "search: not found";

  Arrow arrow = { hop->parent->kind == PETRI_ENTRY_HOP ? hop->parent->loader : NULL, hop->loader,
                  g_strdup_printf (" %u. %s %s", hop->number, action,
                                   hop->breach != NULL ? "\n(delegation broken)" : ""),
                  hop->breach != NULL,
                  hop->search == PETRI_SEARCH_LOADED_CLASSES || petri_entry_is_own_search (hop) };
  route->has_breach |= arrow.is_breach;
  g_string_append_printf (route->key, "%s>%s:%s\n", arrow.from != NULL ? arrow.from->name : "",
                          arrow.to->name, arrow.label);
  g_array_append_val (route->arrows, arrow);
}

static char *
dup_outcome (const PetriEntry *request)
{
  if (!request->is_found || request->origin.loader == NULL)
    return g_strdup (request->is_found || request->is_deferred ? "" : "\nnot found");

  g_autofree char *file =
      request->origin.source != NULL ? g_path_get_basename (request->origin.source) : NULL;
  return g_strdup_printf (
      "\n%s by %s%s%s",
      g_str_equal (petri_entry_get_subject (request), "class") ? "defined" : "found",
      request->origin.loader->name, file != NULL ? " from " : "", file != NULL ? file : "");
}

static void
add_request (PetriEntry *request)
{
  Route *route = g_new0 (Route, 1);

  route->outcome = dup_outcome (request);
  route->key = g_string_new (route->outcome);
  route->arrows = g_array_new (FALSE, FALSE, sizeof (Arrow));
  route->title = g_strdup_printf ("%s %s", petri_entry_get_subject (request), request->name);
  route->count = 1;
  petri_entry_foreach_hop (request, add_arrow, route);

  Route *same = g_hash_table_lookup (routes_by_key, route->key->str);
  if (same != NULL)
    same->count++;
  if (same != NULL || route->arrows->len == 0)
    {
      free_route (route);
      return;
    }
  g_ptr_array_add (routes, route);
  g_hash_table_insert (routes_by_key, route->key->str, route);
}

static void
add_step (const PetriEntry *step)
{
  gpointer loader = (gpointer) step->origin.loader;
  guint count = GPOINTER_TO_UINT (g_hash_table_lookup (definition_counts, loader));

  if (step->step == PETRI_CLASS_STEP_LOAD)
    {
      if (count == 0)
        g_ptr_array_add (definers, loader);
      g_hash_table_insert (definition_counts, loader, GUINT_TO_POINTER (count + 1));
    }
  if (step->other.loader != NULL && clashes->len < MAX_CLASHES)
    g_ptr_array_add (clashes,
                     g_strdup_printf ("%s: %s is defined by both %s and %s\n",
                                      petri_entry_get_event (step), step->name,
                                      step->origin.loader->name, step->other.loader->name));
}

static void
start (void)
{
  if (routes != NULL)
    return;
  routes = g_ptr_array_new ();
  routes_by_key = g_hash_table_new (g_str_hash, g_str_equal);
  clashes = g_ptr_array_new ();
  definers = g_ptr_array_new ();
  definition_counts = g_hash_table_new (NULL, NULL);
}

void
petri_trace_add_to_picture (PetriEntry *entry)
{
  start ();
  if (entry->kind == PETRI_ENTRY_REQUEST)
    add_request (entry);
  else if (entry->kind == PETRI_ENTRY_STEP)
    add_step (entry);
  for (guint i = 0; i < entry->children->len; i++)
    petri_trace_add_to_picture (entry->children->pdata[i]);
}

static Agraph_t *
add_panel (Agraph_t *graph, guint number)
{
  g_autofree char *name = g_strdup_printf ("cluster_%u", number);
  Agraph_t *panel = agsubg (graph, name, TRUE);

  petri_picture_set (panel, "color", "#b8c2cc");
  petri_picture_set (panel, "style", "rounded");
  petri_picture_set (panel, "label", "");
  return panel;
}

static Agnode_t *
draw_loader (Agraph_t *panel, const PetriTracedLoader *loader)
{
  g_autofree char *name =
      g_strdelimit (g_strconcat (agnameof (panel), " ", loader->name, NULL), "\\", '/');
  Agnode_t *node = agnode (panel, name, FALSE);
  if (node != NULL)
    return node;

  node = agnode (panel, name, TRUE);
  petri_picture_set (node, "label", loader->name);
  petri_picture_set (node, "fillcolor", loader->is_built_in ? "#ffffff" : "#dbe9f6");
  if (loader->parent != NULL)
    {
      Agedge_t *edge = agedge (panel, node, draw_loader (panel, loader->parent), NULL, TRUE);
      petri_picture_set (edge, "label", " parent ");
      petri_picture_set (edge, "color", "#9aa5b1");
      petri_picture_set (edge, "fontcolor", "#7b8794");
      petri_picture_set (edge, "weight", "20");
    }
  return node;
}

static void
draw_hop (Agraph_t *panel, Agnode_t *request, const Arrow *arrow)
{
  Agnode_t *to = draw_loader (panel, arrow->to);
  const char *colour = arrow->is_breach ? BREACH_COLOUR : HOP_COLOUR;

  if (arrow->is_local)
    {
      petri_picture_add_line (to, "%s", arrow->label);
      if (arrow->is_breach)
        petri_picture_set (to, "fillcolor", "#f9c9c0");
      return;
    }

  Agedge_t *edge = agedge (panel, arrow->from != NULL ? draw_loader (panel, arrow->from) : request,
                           to, NULL, TRUE);
  petri_picture_set (edge, "label", arrow->label);
  petri_picture_set (edge, "color", colour);
  petri_picture_set (edge, "fontcolor", colour);
  petri_picture_set (edge, "penwidth", "2");
  if (arrow->from != NULL && arrow->from->parent != arrow->to)
    petri_picture_set (edge, "constraint", "false");
}

static void
draw_route (Agraph_t *panel, const Route *route)
{
  g_autofree char *name = g_strconcat (agnameof (panel), "_request", NULL);
  g_autofree char *others =
      route->count > 1 ? g_strdup_printf ("\nand %u more", route->count - 1) : g_strdup ("");
  g_autofree char *label = g_strconcat (route->title, others, route->outcome, NULL);
  Agnode_t *request = agnode (panel, name, TRUE);

  petri_picture_set (request, "label", label);
  petri_picture_set (request, "shape", "note");
  petri_picture_set (request, "fillcolor", "#ffe9a8");
  for (guint i = 0; i < route->arrows->len; i++)
    draw_hop (panel, request, &g_array_index (route->arrows, Arrow, i));
}

static void
draw_definers (Agraph_t *panel)
{
  for (guint i = 0; i < MIN (definers->len, MAX_DEFINERS); i++)
    {
      guint count = GPOINTER_TO_UINT (g_hash_table_lookup (definition_counts, definers->pdata[i]));
      petri_picture_add_line (draw_loader (panel, definers->pdata[i]), "defined %u class%s", count,
                              count > 1 ? "es" : "");
    }
}

/* The sort is stable, so routes otherwise stay in order of first use. */
static gint
compare_interest (gconstpointer first, gconstpointer second)
{
  return (*(Route *const *) second)->has_breach - (*(Route *const *) first)->has_breach;
}

gboolean
petri_trace_write_picture (const char *path, GError **error)
{
  Agraph_t *graph = petri_picture_new ("loaders");
  g_autoptr (GString) caption = g_string_new (NULL);

  start ();
  petri_picture_set (graph, "rankdir", "BT");
  g_ptr_array_sort (routes, compare_interest);
  for (guint i = 0; i < MIN (routes->len, MAX_ROUTES); i++)
    draw_route (add_panel (graph, i + 1), routes->pdata[i]);
  if (definers->len > 1 || routes->len == 0)
    draw_definers (add_panel (graph, 0));

  for (guint i = 0; i < clashes->len; i++)
    g_string_append (caption, clashes->pdata[i]);
  if (routes->len > MAX_ROUTES || definers->len > MAX_DEFINERS)
    g_string_append (caption,
                     "Some routes are left out: narrow loader-trace.classes to see them.\n");
  petri_picture_set (graph, "label", caption->str);

  gboolean is_written = petri_picture_write (graph, path, error);
  agclose (graph);
  return is_written;
}

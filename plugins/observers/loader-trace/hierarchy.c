/* The trace as a picture: one hierarchy of loaders, with the most telling routes drawn over it.
 * Hops have the numbers that they have in the text, after a letter if there are several routes. */
#include "routes.h"

#include <petri/picture.h>

#define MAX_ROUTES 4

#define HOP_COLOUR "#1f77b4"
#define BREACH_COLOUR "#c0392b"
#define QUIET_COLOUR "#7b8794"
#define FINDER_COLOUR "#d9efd2"

typedef struct
{
  Agraph_t *graph;
  GHashTable *boxes;    /* by loader */
  GHashTable *failures; /* by box: the hops at which it found nothing, as text */
  const PetriRoute *route;
  char letter[2]; /* of the route; empty if it is the only one */
} Drawing;

static Agnode_t *
draw_loader (const Drawing *self, const PetriTracedLoader *loader)
{
  Agnode_t *box = g_hash_table_lookup (self->boxes, loader);

  if (box != NULL)
    return box;

  g_autofree char *name = g_strdup_printf ("loader%u", g_hash_table_size (self->boxes));
  g_autofree char *label = g_strdup_printf ("loader \"%s\"", loader->name);
  box = agnode (self->graph, name, TRUE);
  g_hash_table_insert (self->boxes, (gpointer) loader, box);
  petri_picture_set (box, "label", label);
  petri_picture_set (box, "loader", loader->name);
  petri_picture_set (box, "fillcolor", loader->is_built_in ? "#ffffff" : "#dbe9f6");
  if (loader->parent != NULL)
    {
      Agedge_t *edge = agedge (self->graph, box, draw_loader (self, loader->parent), NULL, TRUE);

      petri_picture_set (edge, "label", " parent ");
      petri_picture_set (edge, "color", QUIET_COLOUR);
      petri_picture_set (edge, "fontcolor", QUIET_COLOUR);
      petri_picture_set (edge, "weight", "20");
    }
  return box;
}

/* Routes share an arrow, which then lists the hops of each. */
static Agedge_t *
draw_arrow (const Drawing *self, Agnode_t *from, Agnode_t *to, const PetriLeg *leg,
            const char *words, gboolean is_breach)
{
  Agedge_t *edge = agedge (self->graph, from, to, NULL, FALSE);

  if (edge == NULL)
    edge = agedge (self->graph, from, to, NULL, TRUE);

  const char *earlier = agget (edge, "hops") ?: "";
  g_autofree char *hops =
      g_strdup_printf ("%s%s%s%u", earlier, *earlier ? ", " : "", self->letter, leg->number);
  g_autofree char *label = g_strdup_printf (" %s. %s ", hops, words);
  petri_picture_set (edge, "hops", hops);
  petri_picture_set (edge, "label", label);
  petri_picture_set (edge, "color", is_breach ? BREACH_COLOUR : HOP_COLOUR);
  petri_picture_set (edge, "fontcolor", is_breach ? BREACH_COLOUR : HOP_COLOUR);
  petri_picture_set (edge, "penwidth", is_breach ? "3" : "2");
  petri_picture_set (edge, "broken", is_breach ? "true" : "");
  return edge;
}

/* Routes that begin with the same words share a note. */
static Agnode_t *
draw_caller (const Drawing *self)
{
  const PetriRoute *route = self->route;
  g_autoptr (GString) label = g_string_new (route->caller ?: "the VM");

  if (route->caller_loader != NULL)
    g_string_append_printf (label, ", a class of \"%s\",", route->caller_loader->name);
  g_string_append_printf (label, "\nwants %s", route->wanted);
  if (route->service != NULL)
    g_string_append_printf (label, "\nas a %s", route->service);
  if (route->count > 1)
    g_string_append_printf (label, "\n(%u requests went this way)", route->count);

  g_autofree char *name = g_compute_checksum_for_string (G_CHECKSUM_MD5, label->str, -1);
  Agnode_t *note = agnode (self->graph, name, TRUE);
  petri_picture_set (note, "label", label->str);
  petri_picture_set (note, "shape", "note");
  petri_picture_set (note, "fillcolor", "#ffe9a8");
  return note;
}

/* An unseen arrow to the parent of the caller's loader puts the caller beside that loader. */
static void
draw_detour (const Drawing *self, Agnode_t *note, Agnode_t *asked, const PetriLeg *leg)
{
  const PetriTracedLoader *own = self->route->caller_loader;
  g_autofree char *words =
      g_strdup_printf ("jumps down to\n %s: \n delegation is broken", self->route->detour);

  petri_picture_set (agedge (self->graph, note, draw_loader (self, own->parent), "beside", TRUE),
                     "style", "invis");
  petri_picture_set (draw_arrow (self, note, asked, leg, words, TRUE), "constraint", "false");
}

static void
draw_ask (const Drawing *self, Agnode_t *note, const PetriLeg *leg)
{
  Agnode_t *asked = draw_loader (self, leg->to);

  if (leg->from == NULL && self->route->detour != NULL)
    draw_detour (self, note, asked, leg);
  else if (leg->from == NULL)
    draw_arrow (self, note, asked, leg, "asks", FALSE);
  else if (leg->from->parent == leg->to)
    draw_arrow (self, draw_loader (self, leg->from), asked, leg, "asks its parent", FALSE);
  else if (leg->from != leg->to)
    {
      gboolean is_breach = leg->is_breach && !petri_traced_loader_is_above (leg->to, leg->from);

      petri_picture_set (draw_arrow (self, draw_loader (self, leg->from), asked, leg,
                                     is_breach ? "asks:\n delegation is broken" : "asks",
                                     is_breach),
                         "constraint", "false");
    }
}

static void
draw_work (const Drawing *self, const PetriLeg *leg)
{
  Agnode_t *box = draw_loader (self, leg->to);
  gboolean is_early = leg->is_breach
                      && (leg->kind == PETRI_LEG_SEARCH || leg->from == NULL
                          || petri_traced_loader_is_above (leg->to, leg->from));

  if (is_early)
    {
      petri_picture_add_line (box, "%s%u. searches before its parent:\ndelegation is broken",
                              self->letter, leg->number);
      petri_picture_set (box, "color", BREACH_COLOUR);
      petri_picture_set (box, "penwidth", "3");
      petri_picture_set (box, "broken", "true");
    }
  else if (leg->kind == PETRI_LEG_HAS)
    petri_picture_add_line (box, "%s%u. has it already", self->letter, leg->number);
  else if (leg->kind == PETRI_LEG_SEARCH)
    petri_picture_add_line (box, "%s%u. searches itself%s", self->letter, leg->number,
                            leg->is_in_vain ? ": not found" : "");
}

/* Whether the loader's box says already what came of the request. */
static gboolean
is_answered (const PetriRoute *route, const PetriTracedLoader *loader)
{
  for (guint i = 0; i < route->legs->len; i++)
    {
      const PetriLeg *leg = &g_array_index (route->legs, PetriLeg, i);

      if (leg->to == loader && leg->kind == PETRI_LEG_SEARCH && !leg->is_breach)
        return TRUE;
    }
  return route->outcome != NULL && loader == route->finder;
}

static void
note_failure (const Drawing *self, const PetriLeg *leg)
{
  Agnode_t *box = draw_loader (self, leg->to);
  const char *earlier = g_hash_table_lookup (self->failures, box) ?: "";

  if (*self->letter == '\0' || strchr (earlier, *self->letter) == NULL)
    g_hash_table_insert (self->failures, box,
                         g_strconcat (earlier, *earlier ? ", " : "", self->letter, NULL));
}

static void
draw_failure (gpointer box, gpointer letters, gpointer data)
{
  petri_picture_add_line (box, "%s%snot found", (char *) letters, *(char *) letters ? ": " : "");
}

static void
draw_route (const Drawing *self)
{
  const PetriRoute *route = self->route;
  Agnode_t *note = draw_caller (self);

  for (guint i = 0; i < route->legs->len; i++)
    {
      const PetriLeg *leg = &g_array_index (route->legs, PetriLeg, i);

      if (leg->kind == PETRI_LEG_ASK || leg->from != leg->to)
        draw_ask (self, note, leg);
      draw_work (self, leg);
      if (leg->is_in_vain && !is_answered (route, leg->to))
        note_failure (self, leg);
    }
  if (route->outcome == NULL)
    return;

  Agnode_t *finder = draw_loader (self, route->finder);
  petri_picture_add_line (finder, "%s%s%s", self->letter, *self->letter ? ": " : "",
                          route->outcome);
  petri_picture_set (finder, "fillcolor", FINDER_COLOUR);
}

static GPtrArray *
choose_routes (const GPtrArray *routes)
{
  GPtrArray *chosen = g_ptr_array_new ();
  guint most = 0;

  for (guint i = 0; i < routes->len; i++)
    most = MAX (most, ((const PetriRoute *) routes->pdata[i])->interest);
  for (guint i = 0; i < routes->len && chosen->len < MAX_ROUTES; i++)
    if (((const PetriRoute *) routes->pdata[i])->interest == most)
      g_ptr_array_add (chosen, routes->pdata[i]);
  return chosen;
}

gboolean
petri_trace_write_picture (const char *path, GError **error)
{
  const PetriRoutes *all = petri_routes_get ();
  g_autoptr (GPtrArray) chosen = choose_routes (all->routes);
  g_autoptr (GHashTable) boxes = g_hash_table_new (NULL, NULL);
  g_autoptr (GHashTable) failures = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  g_autoptr (GString) caption = g_string_new (chosen->len > 0 ? "" : "No request was traced.\n");
  Drawing self = { petri_picture_new ("loaders"), boxes, failures };

  petri_picture_set (self.graph, "rankdir", "BT");
  petri_picture_set (self.graph, "nodesep", "0.4");
  for (guint i = 0; i < chosen->len; i++)
    {
      self.route = chosen->pdata[i];
      self.letter[0] = (char) (chosen->len > 1 ? 'a' + i : 0);
      draw_route (&self);
    }
  g_hash_table_foreach (failures, draw_failure, NULL);
  for (guint i = 0; i < all->clashes->len; i++)
    {
      const PetriClash *clash = &g_array_index (all->clashes, PetriClash, i);

      draw_loader (&self, clash->loaders[0]);
      draw_loader (&self, clash->loaders[1]);
      g_string_append_printf (caption, "%s\n", clash->text);
    }
  if (chosen->len < all->routes->len)
    g_string_append_printf (caption, "Routes left out: %u. The text trace has them all.\n",
                            all->routes->len - chosen->len);
  petri_picture_set_caption (self.graph, caption->str);

  gboolean is_written = petri_picture_write (self.graph, path, error);
  agclose (self.graph);
  return is_written;
}

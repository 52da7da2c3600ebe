/* The trace as JSON Lines: an object for each request, with its hops, and one for each step. */
#include "trace.h"

#include <json-glib/json-glib.h>

static gint64 last_id;

/* These leave the member out if it has no value. */

static void
set_text (JsonObject *object, const char *key, const char *text)
{
  if (text != NULL)
    json_object_set_string_member (object, key, text);
}

static void
set_loader (JsonObject *object, const char *key, const PetriTracedLoader *loader)
{
  set_text (object, key, loader != NULL ? loader->name : NULL);
}

static void
add_hop (PetriEntry *hop, gpointer hops)
{
  JsonObject *object = json_object_new ();

  json_object_set_int_member (object, "number", hop->number);
  set_loader (object, "loader", hop->loader);
  set_loader (object, "parent", hop->loader->parent);
  set_text (object, "action",
            hop->search == PETRI_SEARCH_LOADED_CLASSES ? "has"
            : petri_entry_is_own_search (hop)          ? "search"
                                                       : "ask");
  set_loader (object, "from", hop->parent->kind == PETRI_ENTRY_HOP ? hop->parent->loader : NULL);
  if (!hop->is_deferred)
    json_object_set_boolean_member (object, "found", hop->is_found);
  set_text (object, "failure", hop->failure);
  set_text (object, "source", hop->origin.source);
  set_text (object, "broken", hop->breach);
  if (hop->places->len > 0)
    {
      JsonArray *places = json_array_new ();
      for (guint i = 0; i < hop->places->len; i++)
        json_array_add_string_element (places, hop->places->pdata[i]);
      json_object_set_array_member (object, "searched", places);
    }
  json_array_add_object_element (hops, object);
}

static void
fill_request (JsonObject *object, PetriEntry *request)
{
  JsonArray *hops = json_array_new ();

  set_loader (object, "loader", request->loader);
  set_loader (object, "context_loader", request->context_loader);
  petri_entry_foreach_hop (request, add_hop, hops);
  json_object_set_array_member (object, "hops", hops);
  if (request->is_found || !request->is_deferred)
    json_object_set_boolean_member (object, "found", request->is_found);
  set_text (object, "failure", request->failure);
  set_loader (object, "earlier_scan", request->earlier_scan);
  set_text (object, "broken", request->breach);
}

static void
write_line (FILE *file, PetriEntry *entry, gint64 within)
{
  g_autoptr (JsonNode) node = json_node_new (JSON_NODE_OBJECT);
  JsonObject *object = json_object_new ();
  gboolean is_step = entry->kind == PETRI_ENTRY_STEP;

  json_node_take_object (node, object);
  json_object_set_int_member (object, "id", ++last_id);
  if (within != 0)
    json_object_set_int_member (object, "within", within);
  json_object_set_int_member (object, "thread", (gint64) entry->thread);
  set_text (object, "event",
            is_step ? petri_entry_get_event (entry) : petri_entry_get_subject (entry));
  set_text (object, "name", entry->name);
  set_text (object, "reason", entry->reason);
  set_text (object, "changed_by", entry->changed_by);
  set_text (object, "caller", entry->caller);
  set_loader (object, "caller_loader", entry->caller_loader);
  if (!is_step)
    fill_request (object, entry);
  set_loader (object, "defining_loader", entry->origin.loader);
  set_text (object, "source", entry->origin.source);
  set_loader (object, "other_defining_loader", entry->other.loader);
  set_text (object, "other_source", entry->other.source);

  g_autofree char *text = json_to_string (node, FALSE);
  (void) fprintf (file, "%s\n", text);
}

static void
write_entry (FILE *file, PetriEntry *entry, gint64 within)
{
  if (entry->kind != PETRI_ENTRY_HOP)
    {
      write_line (file, entry, within);
      within = last_id;
    }
  for (guint i = 0; i < entry->children->len; i++)
    write_entry (file, entry->children->pdata[i], within);
}

void
petri_trace_write_json (FILE *file, PetriEntry *entry)
{
  write_entry (file, entry, 0);
}

void
petri_trace_copy_json (FILE *file, PetriEntry *entry)
{
  gint64 id = last_id;

  write_entry (file, entry, 0);
  last_id = id;
}

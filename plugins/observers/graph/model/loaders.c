/* Loaders' names, paths and states, read from their fields. */
#include "loaders.h"

#include <petri/loader-names.h>

#define MAX_TEXT 4096

static guint32
follow (gconstpointer graph, guint32 node, const char *name)
{
  if (name[0] != '[')
    return petri_node_follow (graph, node, name);

  PetriSlots slots = petri_node_get_slots (graph, node);
  return slots.fields == NULL && slots.count > 0 ? petri_slots_get_target (&slots, 0) : 0;
}

static char *
dup_text (gconstpointer graph, guint32 node)
{
  return petri_node_dup_text (graph, node, MAX_TEXT);
}

static PetriObjectReader
open_reader (const PetriHeapGraph *graph)
{
  return (PetriObjectReader){ follow, dup_text, graph };
}

gboolean
petri_heap_type_is_loader (const PetriHeapType *type)
{
  return petri_heap_type_extends (type, "java.lang.ClassLoader")
         && !g_str_equal (type->name, "jdk.internal.loader.ClassLoaders$BootClassLoader");
}

void
petri_heap_graph_set_loader_name (PetriHeapGraph *self, PetriNode loader, const char *name)
{
  g_hash_table_insert (self->loader_names, GUINT_TO_POINTER (loader),
                       g_string_chunk_insert_const (self->texts, name));
}

static void
take_name (gpointer loader, gpointer name, gpointer names)
{
  petri_loader_names_take (names, name);
}

void
petri_heap_graph_name_loaders (PetriHeapGraph *self)
{
  g_autoptr (GHashTable) names = petri_loader_names_new ();
  g_autofree gboolean *is_loader = g_new (gboolean, self->types->len);
  PetriObjectReader reader = open_reader (self);

  g_hash_table_foreach (self->loader_names, take_name, names);
  petri_heap_graph_set_loader_name (self, 0, PETRI_BOOT_LOADER_NAME);
  for (guint i = 0; i < self->types->len; i++)
    is_loader[i] = petri_heap_type_is_loader (self->types->pdata[i]);
  for (PetriNode node = 1; node < self->end; node++)
    if (is_loader[self->type_indices[node]] && petri_node_get_loader_name (self, node) == NULL)
      petri_heap_graph_set_loader_name (
          self, node,
          petri_loader_names_choose (names, &reader, node, petri_node_get_type (self, node)->name));
}

const char *
petri_node_get_loader_name (const PetriHeapGraph *graph, PetriNode node)
{
  return g_hash_table_lookup (graph->loader_names, GUINT_TO_POINTER (node));
}

char *
petri_node_dup_loader_place (const PetriHeapGraph *graph, PetriNode loader)
{
  PetriObjectReader reader = open_reader (graph);

  return petri_loader_dup_place (&reader, loader);
}

char *
petri_node_dup_loader_state (const PetriHeapGraph *graph, PetriNode loader)
{
  PetriNode state = petri_node_follow (graph, loader, "state");     /* Tomcat's */
  PetriNode wiring = petri_node_follow (graph, loader, "m_wiring"); /* Felix's */
  PetriNode class_path = petri_node_follow (graph, loader, "ucp");
  g_autofree char *name = dup_text (graph, petri_node_follow (graph, state, "name"));

  if (name != NULL
      && petri_heap_type_extends (petri_node_get_type (graph, state), "java.lang.Enum"))
    return g_ascii_strdown (name, -1);
  if (petri_node_read_number (graph, wiring, "m_isDisposed") != 0)
    return g_strdup ("disposed");
  return petri_node_read_number (graph, class_path, "closed") != 0 ? g_strdup ("closed") : NULL;
}

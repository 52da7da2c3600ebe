/* Builds the Graphviz graph. */
#include "canvas.h"
#include "labels.h"
#include "model/loaders.h"

PetriCanvas *
petri_canvas_new (PetriHeapGraph *heap, const PetriGraphOptions *options)
{
  PetriCanvas *self = g_new (PetriCanvas, 1);

  *self = (PetriCanvas){
    .heap = heap,
    .options = *options,
    .subjects = g_array_new (FALSE, FALSE, sizeof (PetriNode)),
    .graph = petri_picture_new ("heap"),
    .objects = g_hash_table_new (NULL, NULL),
    .caption = g_string_new (NULL),
  };
  return self;
}

void
petri_canvas_free (PetriCanvas *self)
{
  agclose (self->graph);
  g_array_unref (self->subjects);
  g_hash_table_unref (self->objects);
  g_string_free (self->caption, TRUE);
  g_free (self);
}

guint
petri_canvas_get_room (const PetriCanvas *self)
{
  return self->options.max_nodes - (guint) agnnodes (self->graph);
}

void
petri_canvas_remark (PetriCanvas *self, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_string_append_vprintf (self->caption, format, arguments);
  va_end (arguments);
  g_string_append_c (self->caption, '\n');
}

Agnode_t *
petri_canvas_add_box (PetriCanvas *self, const char *name, const char *label, const char *colour)
{
  Agnode_t *box = agnode (self->graph, (char *) name, FALSE);

  if (box != NULL || petri_canvas_get_room (self) == 0)
    return box;
  box = agnode (self->graph, (char *) name, TRUE);
  petri_picture_set (box, "label", label);
  petri_picture_set (box, "fillcolor", colour);
  return box;
}

static void
put_in_cluster (PetriCanvas *self, Agnode_t *box, const char *title, const char *colour)
{
  g_autofree char *name =
      g_strcanon (g_strconcat ("cluster_", title, NULL), G_CSET_a_2_z G_CSET_DIGITS, '_');
  Agraph_t *cluster = agsubg (self->graph, name, TRUE);

  petri_picture_set (cluster, "label", title);
  petri_picture_set (cluster, "style", "filled,rounded");
  petri_picture_set (cluster, "color", "#b8c2cc");
  petri_picture_set (cluster, "fillcolor", colour);
  agsubnode (cluster, box, TRUE);
}

static void
put_in_space (PetriCanvas *self, Agnode_t *box, const PetriPlacement *placement)
{
  g_autofree char *title =
      placement->region < 0
          ? g_strdup (placement->space)
          : g_strdup_printf ("%s, region %d", placement->space, placement->region);

  put_in_cluster (self, box, title, placement->is_young ? "#eef7e9" : "#f7f2ea");
}

static void
show_address (PetriCanvas *self, Agnode_t *box, const PetriPlacement *placement)
{
  petri_picture_add_line (box, "at 0x%lx", placement->address);
  if (placement->handle == 0)
    return;

  g_autofree char *name = g_strconcat ("handle_", agnameof (box), NULL);
  g_autofree char *label =
      g_strdup_printf ("handle %u\n0x%lx", placement->handle, placement->address);
  Agnode_t *handle = petri_canvas_add_box (self, name, label, "#e6dcf2");
  petri_picture_set (handle, "style", "filled");
  petri_picture_set_number (handle, "handle", placement->handle);
  put_in_cluster (self, handle, "handle pool", "#f6f2fb");
  petri_picture_set (agedge (self->graph, handle, box, NULL, TRUE), "color", "#7d5ba6");
  self->has_handles = TRUE;
}

static void
show_placement (PetriCanvas *self, Agnode_t *box, const PetriPlacement *placement)
{
  petri_picture_set (box, "space", placement->space);
  petri_picture_set_number (box, "age", petri_header_get_age (placement->header));
  if (placement->is_young)
    petri_picture_set (box, "young", "true");
  if (placement->moved_from != NULL)
    petri_picture_add_line (
        box,
        g_str_equal (placement->moved_from, placement->space) ? "moved within %s" : "moved from %s",
        placement->moved_from);
  if (placement->is_garbage)
    {
      petri_picture_set (box, "garbage", "true");
      petri_picture_set (box, "fillcolor", PETRI_COLOUR_GARBAGE);
    }
  if (self->has_clusters)
    put_in_space (self, box, placement);
  if (self->shows_addresses)
    show_address (self, box, placement);
}

/* A loader goes by its name, which is the same everywhere, and other objects by their number. */
static char *
label_identity (const PetriCanvas *self, PetriNode node, guint id)
{
  g_autofree char *title = petri_label_object (self->heap, node);
  gboolean is_loader = petri_node_get_loader_name (self->heap, node) != NULL;
  g_autofree char *details =
      is_loader ? petri_label_loader_details (self->heap, node) : g_strdup_printf (" #%u", id);
  g_autofree char *contents = is_loader && self->options.folds
                                  ? NULL
                                  : petri_label_contents (self->heap, node, self->options.folds);

  return g_strconcat (title, details, contents, NULL);
}

Agnode_t *
petri_canvas_add_object (PetriCanvas *self, PetriNode node)
{
  PetriHeapGraph *heap = self->heap;
  Agnode_t *box = g_hash_table_lookup (self->objects, GUINT_TO_POINTER (node));

  if (box != NULL || petri_canvas_get_room (self) < (self->shows_addresses ? 2 : 1))
    return box;

  const PetriHeapType *type = petri_node_get_type (heap, node);
  PetriPlacement placement = heap->source->locate != NULL
                                 ? heap->source->locate (heap, node)
                                 : (PetriPlacement){ g_hash_table_size (self->objects) + 1 };
  g_autofree char *name = g_strdup_printf ("o%u", placement.id);
  g_autofree char *identity = label_identity (self, node, placement.id);
  g_autofree char *size = petri_label_size (petri_node_get_size (heap, node));
  g_autofree char *age = g_strdup_printf (", age %u", petri_header_get_age (placement.header));
  g_autofree char *label =
      g_strdup_printf ("%s\n%s%s", identity, size, placement.is_young ? age : "");

  box = petri_canvas_add_box (self, name, label,
                              type->is_jdk ? PETRI_COLOUR_JDK : PETRI_COLOUR_PROGRAM);
  g_hash_table_insert (self->objects, GUINT_TO_POINTER (node), box);
  petri_picture_set (box, "java_class", type->name);
  if (petri_node_get_loader_name (heap, node) != NULL)
    petri_picture_set (box, "loader", petri_node_get_loader_name (heap, node));
  petri_picture_set_number (box, "bytes", petri_node_get_size (heap, node));
  if (placement.space != NULL)
    show_placement (self, box, &placement);
  else
    {
      petri_picture_set (box, "space", "heap");
      petri_picture_set_number (box, "age", 0);
    }
  return box;
}

static char *
label_root (const PetriHeapGraph *heap, const PetriHeapRoot *root)
{
  static const char *const plain[] = {
    [PETRI_ROOT_THREAD] = "running threads",
    [PETRI_ROOT_CLASS] = "loaded classes",
    [PETRI_ROOT_LOADER] = "built-in loaders",
    [PETRI_ROOT_GLOBAL] = "JNI and VM references",
    [PETRI_ROOT_HANDLE] = "threads' locks and\nnative code's locals",
  };
  const PetriHeapType *mirrored = petri_node_get_mirrored (heap, root->node);

  if (root->kind == PETRI_ROOT_CLASS && mirrored != NULL)
    return g_strdup_printf (root->is_of_class ? "class %s,\nwhich never unloads"
                                              : "static fields of\n%s",
                            mirrored->short_name);
  if (root->kind != PETRI_ROOT_FRAME)
    return g_strdup (plain[root->kind]);

  const PetriHeapStack *stack = &g_array_index (heap->stacks, PetriHeapStack, root->thread);
  g_autofree char *thread = petri_label_thread (heap, stack->thread);
  g_autofree char *frame =
      petri_label_frame (&g_array_index (stack->frames, PetriHeapFrame, root->frame));
  return g_strdup_printf ("stack frame in %s\n%s", thread, frame);
}

Agnode_t *
petri_canvas_add_root (PetriCanvas *self, const PetriHeapRoot *root)
{
  static const char *const kinds[] = { "frame", "thread", "static", "loader", "jni", "handle" };
  const PetriHeapType *mirrored = petri_node_get_mirrored (self->heap, root->node);
  g_autoptr (GString) name = g_string_new (kinds[root->kind]);
  g_autofree char *label = label_root (self->heap, root);

  if (root->kind == PETRI_ROOT_FRAME)
    g_string_append_printf (name, "%u_%u", root->thread, root->frame);
  else if (root->kind == PETRI_ROOT_CLASS && mirrored != NULL)
    g_string_append_printf (name, root->is_of_class ? "%u_class" : "%u", mirrored->index);

  Agnode_t *box = petri_canvas_add_box (self, name->str, label, PETRI_COLOUR_ROOT);
  if (box != NULL)
    {
      petri_picture_set (box, "root_kind",
                         root->kind == PETRI_ROOT_CLASS && root->is_of_class ? "class"
                                                                             : kinds[root->kind]);
      petri_picture_set (box, "style", "filled");
    }
  return box;
}

static gboolean
has (Agnode_t *node, const char *name)
{
  const char *value = agget (node, (char *) name);

  return value != NULL && *value != '\0';
}

Agedge_t *
petri_canvas_add_edge (PetriCanvas *self, Agnode_t *from, Agnode_t *to, const char *label)
{
  if (from == NULL || to == NULL)
    return NULL;

  g_autofree char *handle_name = g_strconcat ("handle_", agnameof (to), NULL);
  Agedge_t *edge =
      agedge (self->graph, from, agnode (self->graph, handle_name, FALSE) ?: to, NULL, TRUE);
  petri_picture_set (edge, "label", label);

  /* The pool then stays in one column, before the heap. */
  if (aghead (edge) != to && has (from, "java_class"))
    petri_picture_set (edge, "constraint", "false");
  if (self->has_clusters && has (from, "java_class") && !has (from, "young") && has (to, "young"))
    {
      petri_picture_set (edge, "old_to_young", "true");
      petri_picture_set (edge, "color", "#c0392b");
      petri_picture_set (edge, "penwidth", "2");
    }
  return edge;
}

gboolean
petri_canvas_write (PetriCanvas *self, const char *title, const char *path, GError **error)
{
  g_autofree char *caption =
      g_strconcat (title ?: "", title != NULL ? "\n" : "", self->caption->str, NULL);

  petri_picture_set_caption (self->graph, caption);
  return petri_picture_write (self->graph, path, error);
}

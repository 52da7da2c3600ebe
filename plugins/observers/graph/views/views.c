/* Chooses the view and its subject. */
#include "views.h"

#include <petri/config.h>

static void
clear_subject (PetriSubject *self)
{
  g_array_unref (self->nodes);
  g_ptr_array_unref (self->types);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PetriSubject, clear_subject)

/* Whether @type is called by the first @length bytes of @name. A dot may stand for a dollar sign,
 * as in source code; and unless @is_exact, the package may be left out. */
static gboolean
is_named (const PetriHeapType *type, const char *name, gsize length, gboolean is_exact)
{
  gsize own_length = strlen (type->name);

  if (own_length < length || (is_exact && own_length != length))
    return FALSE;

  const char *own = type->name + own_length - length;
  for (gsize i = 0; i < length; i++)
    if (own[i] != name[i] && (own[i] != '$' || name[i] != '.'))
      return FALSE;
  return own == type->name || own[-1] == '.' || own[-1] == '$';
}

static void
add_instances (const PetriHeapGraph *heap, const GPtrArray *types, GArray *nodes)
{
  g_autofree gboolean *is_wanted = g_new0 (gboolean, heap->types->len);

  for (guint i = 0; i < types->len; i++)
    is_wanted[((const PetriHeapType *) types->pdata[i])->index] = TRUE;
  for (PetriNode node = 1; node < heap->end; node++)
    if (is_wanted[heap->type_indices[node]])
      g_array_append_val (nodes, node);
}

static gboolean
find_class (PetriSubject *self, const PetriHeapGraph *heap, const char *name, gboolean is_exact)
{
  for (guint i = 0; i < heap->types->len; i++)
    if (is_named (heap->types->pdata[i], name, strlen (name), is_exact))
      g_ptr_array_add (self->types, heap->types->pdata[i]);
  if (self->types->len > 0)
    add_instances (heap, self->types, self->nodes);
  return self->types->len > 0;
}

static gboolean
find_static (PetriSubject *self, const PetriHeapGraph *heap, const char *name, gboolean is_exact)
{
  const char *dot = strrchr (name, '.');

  for (guint i = 0; dot != NULL && i < heap->types->len; i++)
    {
      const PetriHeapType *type = heap->types->pdata[i];

      if (type->mirror == 0 || !is_named (type, name, dot - name, is_exact))
        continue;

      PetriSlots statics = petri_node_get_slots (heap, type->mirror);
      gint index = petri_slots_find (&statics, dot + 1);
      if (index < 0)
        continue;

      PetriNode target = petri_slots_get_target (&statics, index);
      self->field = dot + 1;
      g_ptr_array_add (self->types, (gpointer) type);
      g_array_append_vals (self->nodes, &target, target != 0);
    }
  return self->field != NULL;
}

/* "web" is also every later loader that would have been called that: "web#2". */
static gboolean
find_loader (PetriSubject *self, const PetriHeapGraph *heap, const char *name)
{
  g_autofree char *numbered = g_strconcat (name, "#", NULL);

  for (PetriNode node = 1; node < heap->end; node++)
    {
      const char *own = petri_node_get_loader_name (heap, node);

      if (own != NULL && (g_str_equal (own, name) || g_str_has_prefix (own, numbered)))
        g_array_append_val (self->nodes, node);
    }
  return self->nodes->len > 0;
}

static gboolean
find_subject (PetriSubject *self, const PetriCanvas *canvas)
{
  const PetriHeapGraph *heap = canvas->heap;
  const char *name = canvas->options.root;

  self->is_given = canvas->subjects->len > 0 || name != NULL;
  g_array_append_vals (self->nodes, canvas->subjects->data, canvas->subjects->len);
  return canvas->subjects->len > 0 || name == NULL || find_class (self, heap, name, TRUE)
         || find_static (self, heap, name, TRUE) || find_class (self, heap, name, FALSE)
         || find_static (self, heap, name, FALSE) || find_loader (self, heap, name);
}

gboolean
petri_view_draw (PetriCanvas *canvas, const char *name, GError **error)
{
  static const PetriView views[] = {
    petri_draw_objects, petri_draw_classes, petri_draw_dominators, petri_draw_paths,
    petri_draw_loaders, petri_draw_threads, petri_draw_layout,     petri_draw_constants,
    petri_draw_counts,  petri_draw_handles, petri_draw_spaces
  };
  g_auto (GStrv) names = g_strsplit (PETRI_VIEW_NAMES, " ", -1);
  g_auto (PetriSubject) subject = { .nodes = g_array_new (FALSE, FALSE, sizeof (PetriNode)),
                                    .types = g_ptr_array_new () };

  if (g_str_equal (name, "spaces") && canvas->heap->source->locate == NULL)
    {
      g_set_error (error, PETRI_CONFIG_ERROR, 0,
                   "graph.view = spaces needs a running program: a dump does not record spaces");
      return FALSE;
    }
  if (!find_subject (&subject, canvas))
    {
      g_set_error (error, PETRI_CONFIG_ERROR, 0,
                   "graph.root: no loaded class, static field or loader is called %s",
                   canvas->options.root);
      return FALSE;
    }
  for (gsize i = 0; i < G_N_ELEMENTS (views); i++)
    if (g_str_equal (names[i], name))
      views[i](canvas, &subject);
  for (guint i = 0; i < canvas->heap->notes->len; i++)
    petri_canvas_remark (canvas, "%s", (const char *) canvas->heap->notes->pdata[i]);
  return TRUE;
}

GArray *
petri_subject_list_starts (const PetriSubject *subject)
{
  GArray *starts = g_array_copy (subject->nodes);

  for (guint i = 0; subject->field == NULL && i < subject->types->len; i++)
    {
      const PetriHeapType *type = subject->types->pdata[i];

      g_array_append_vals (starts, &type->mirror, type->mirror != 0);
    }
  return starts;
}

GArray *
petri_list_commonest (const PetriHeapGraph *heap)
{
  g_autofree guint64 *bytes = g_new0 (guint64, heap->types->len);
  g_autoptr (GPtrArray) chosen = g_ptr_array_new ();
  GArray *nodes = g_array_new (FALSE, FALSE, sizeof (PetriNode));
  const PetriHeapType *best = NULL;

  for (PetriNode node = 1; node < heap->end; node++)
    bytes[heap->type_indices[node]] += petri_node_get_size (heap, node);
  for (guint i = 0; i < heap->types->len; i++)
    {
      const PetriHeapType *type = heap->types->pdata[i];

      if (!type->is_jdk && type->element_type == 0 && bytes[i] > (best ? bytes[best->index] : 0))
        best = type;
    }
  if (best != NULL)
    g_ptr_array_add (chosen, (gpointer) best);
  add_instances (heap, chosen, nodes);
  return nodes;
}

gboolean
petri_node_is_programs (const PetriHeapGraph *heap, PetriNode node)
{
  const PetriHeapType *type = petri_node_get_type (heap, node);
  const PetriHeapType *mirrored =
      type == heap->class_type ? petri_node_get_mirrored (heap, node) : NULL;

  return !(mirrored != NULL ? mirrored : type)->is_jdk;
}

static gboolean
has_static_to (const PetriHeapGraph *heap, PetriNode mirror, PetriNode target)
{
  PetriSlots slots = petri_node_get_slots (heap, mirror);

  for (guint32 i = 0; target != 0 && slots.fields != NULL && i < slots.count; i++)
    if (slots.fields[i].owner != NULL && petri_slots_get_target (&slots, i) == target)
      return TRUE;
  return FALSE;
}

Agnode_t *
petri_draw_rooted (PetriCanvas *canvas, PetriNode node, PetriNode next)
{
  const PetriHeapRoot *first = (const PetriHeapRoot *) canvas->heap->roots->data;

  while (first->node != node)
    first++;

  PetriHeapRoot root = *first;
  if (root.kind == PETRI_ROOT_CLASS)
    {
      root.is_of_class = !has_static_to (canvas->heap, node, next);
      return petri_canvas_add_root (canvas, &root);
    }

  Agnode_t *holder = petri_canvas_add_root (canvas, &root);
  Agnode_t *box = petri_canvas_add_object (canvas, node);
  petri_canvas_add_edge (canvas, holder, box, root.is_of_class ? "its class" : root.local ?: "");
  return box;
}

void
petri_remark_left_out (PetriCanvas *canvas, guint64 count, const char *noun)
{
  g_autofree char *things = petri_label_count (count, noun);

  if (count > 0)
    petri_canvas_remark (canvas, "%s left out past max-nodes = %u.", things,
                         canvas->options.max_nodes);
}

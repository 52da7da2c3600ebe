/* The loaders view: the hierarchy of class loaders, and what each has defined. */
#include "views.h"

#include <petri/loader-names.h>

#define MAX_NAMES 2

typedef struct
{
  PetriNode node; /* 0 for the boot loader */
  GPtrArray *types;
  Agnode_t *box;
} Loader;

typedef struct
{
  GPtrArray *all;
  GHashTable *by_node;
} Loaders;

static void
free_loader (gpointer loader)
{
  g_ptr_array_unref (((Loader *) loader)->types);
  g_free (loader);
}

static Loader *
get_loader (const Loaders *self, PetriNode node)
{
  Loader *loader = g_hash_table_lookup (self->by_node, GUINT_TO_POINTER (node));

  if (loader == NULL)
    {
      loader = g_new (Loader, 1);
      *loader = (Loader){ node, g_ptr_array_new () };
      g_ptr_array_add (self->all, loader);
      g_hash_table_insert (self->by_node, GUINT_TO_POINTER (node), loader);
    }
  return loader;
}

static void
find_loaders (const Loaders *self, const PetriHeapGraph *heap)
{
  g_autofree gboolean *is_loader = g_new (gboolean, heap->types->len);

  /* The built-in loaders come first, so that a full picture has them. */
  get_loader (self, 0);
  for (guint i = 0; i < heap->types->len; i++)
    if (!((const PetriHeapType *) heap->types->pdata[i])->can_unload)
      get_loader (self, ((const PetriHeapType *) heap->types->pdata[i])->loader);
  for (guint i = 0; i < heap->types->len; i++)
    {
      PetriHeapType *type = heap->types->pdata[i];

      is_loader[i] = petri_heap_type_is_loader (type);
      if (type->mirror != 0 && type->element_type == 0
          && (type->super != NULL || strchr (type->name, '.') != NULL || type->loader != 0))
        g_ptr_array_add (get_loader (self, type->loader)->types, type);
    }
  for (PetriNode node = 1; node < heap->end; node++)
    if (is_loader[heap->type_indices[node]])
      get_loader (self, node);
}

static void
describe_classes (const PetriHeapGraph *heap, const Loader *loader)
{
  g_autofree char *count = petri_label_count (loader->types->len, "class");
  guint named = 0;
  g_autofree char *metadata = NULL;

  petri_picture_set_number (loader->box, "classes", loader->types->len);
  if (heap->source->get_metadata_bytes != NULL)
    {
      gsize bytes = heap->source->get_metadata_bytes (heap, loader->node);
      g_autofree char *size = petri_label_size (bytes);

      metadata = g_strdup_printf (", %s of metadata", size);
      petri_picture_set_number (loader->box, "metadata_bytes", bytes);
    }
  petri_picture_add_line (loader->box, "%s%s", count, metadata ?: "");
  for (guint i = 0; i < loader->types->len && named <= MAX_NAMES; i++)
    {
      const PetriHeapType *type = loader->types->pdata[i];

      if (!type->is_jdk)
        petri_picture_add_line (loader->box, "%s", named++ < MAX_NAMES ? type->short_name : "…");
    }
}

static gboolean
serves_reflection (const PetriHeapGraph *heap, PetriNode node)
{
  return node != 0
         && g_str_has_suffix (petri_node_get_type (heap, node)->name, ".DelegatingClassLoader");
}

void
petri_draw_loaders (PetriCanvas *canvas, const PetriSubject *subject)
{
  const PetriHeapGraph *heap = canvas->heap;
  g_autoptr (GPtrArray) all = g_ptr_array_new_with_free_func (free_loader);
  g_autoptr (GHashTable) by_node = g_hash_table_new (NULL, NULL);
  guint folded = 0, left_out = 0;

  find_loaders (&(Loaders){ all, by_node }, heap);
  petri_picture_set (canvas->graph, "rankdir", "BT");
  petri_picture_set (canvas->graph, "labelloc", "b");
  for (guint i = 0; i < all->len; i++)
    {
      Loader *loader = all->pdata[i];

      if (canvas->options.folds && serves_reflection (heap, loader->node))
        {
          folded++;
          continue;
        }
      loader->box =
          loader->node != 0
              ? petri_canvas_add_object (canvas, loader->node)
              : petri_canvas_add_box (canvas, "boot", "loader \"" PETRI_BOOT_LOADER_NAME "\"",
                                      PETRI_COLOUR_ROOT);
      left_out += loader->box == NULL;
      if (loader->box != NULL)
        describe_classes (heap, loader);
    }
  for (guint i = 1; i < all->len; i++)
    {
      const Loader *loader = all->pdata[i];
      const Loader *parent = g_hash_table_lookup (
          by_node, GUINT_TO_POINTER (petri_node_follow (heap, loader->node, "parent")));

      petri_canvas_add_edge (canvas, loader->box,
                             (parent != NULL ? parent : (Loader *) all->pdata[0])->box, "parent");
    }
  if (folded > 0)
    petri_canvas_remark (canvas, "Loaders made by reflection, not shown: %u.", folded);
  petri_remark_left_out (canvas, left_out, "loader");
}

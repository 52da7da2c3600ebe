/* Fills the model from the running VM. Nodes are numbered in the order of their references, so a
 * node is found by counting the bits before its own in the set of objects. */
#include "acquaintances.h"
#include "live-constants.h"
#include "model/loaders.h"
#include "sources.h"

#include <petri/debug-info.h>
#include <petri/heap-map.h>
#include <petri/loader-names.h>

typedef struct
{
  PetriHeapGraph graph;
  const PetriPause *pause;
  PetriObjectSet *objects;
  PetriObjectSet *reachable; /* NULL when those are all the objects */
  guint32 *ranks;            /* by word of the set: how many objects come before it */
  PetriRef *refs;            /* by node */
  GPtrArray *types_by_id;
  GArray *areas;              /* NULL until needed */
  GHashTable *metadata_bytes; /* by loader's node */
} Live;

PetriNode
petri_live_graph_find (const PetriHeapGraph *graph, PetriRef ref)
{
  const Live *self = (const Live *) graph;

  ref = petri_object_set_resolve (self->objects, ref);
  if (ref == PETRI_NULL)
    return 0;

  guint64 before = self->objects->bits[ref / 64] & ((G_GUINT64_CONSTANT (1) << (ref % 64)) - 1);
  return 1 + self->ranks[ref / 64 - self->objects->first_word] + __builtin_popcountll (before);
}

static PetriNode
read_reference (const PetriHeapGraph *graph, const guint8 *slot)
{
  return petri_live_graph_find (graph, *(const PetriRef *) slot);
}

static const guint8 *
get_data (const PetriHeapGraph *graph, PetriNode node, guint32 *length)
{
  const PetriObject *object = petri_ref_get_object (((const Live *) graph)->refs[node]);

  if (petri_node_get_type (graph, node)->element_type == 0)
    return (const guint8 *) object;
  *length = petri_object_get_length (object);
  return petri_object_get_elements (object);
}

static gboolean
is_garbage (const PetriHeapGraph *graph, PetriNode node)
{
  const Live *self = (const Live *) graph;

  return self->reachable != NULL && !petri_object_set_contains (self->reachable, self->refs[node]);
}

static gboolean
was_drawn (const PetriHeapGraph *graph, PetriNode node)
{
  return petri_acquaintances_include (((const Live *) graph)->refs[node]);
}

/* The collector counts such an object in one of its spaces, but it lies in none of them. */
static gboolean
is_humongous (Live *self, PetriRef ref)
{
  if (petri_heap.collector->map == NULL)
    return FALSE;
  if (self->areas == NULL)
    self->areas = petri_heap_list_areas ();
  for (guint i = 0; i < self->areas->len; i++)
    if (g_array_index (self->areas, PetriArea, i).start == petri_ref_get_object (ref))
      return g_array_index (self->areas, PetriArea, i).role == PETRI_AREA_HUMONGOUS;
  return FALSE;
}

static PetriPlacement
locate (PetriHeapGraph *graph, PetriNode node)
{
  Live *self = (Live *) graph;
  PetriCollector *collector = petri_heap.collector;
  PetriRef ref = self->refs[node];
  PetriLocation location =
      collector->locate != NULL ? collector->locate (collector, ref) : (PetriLocation){ 0, -1 };
  PetriHeapUsage usage;

  collector->get_usage (collector, &usage);

  PetriPlacement placement = {
    .space = is_humongous (self, ref) ? "humongous" : usage.spaces[location.space].name,
    .region = location.region,
    .header = petri_object_get_header (petri_ref_get_object (ref)),
    .is_young = collector->is_young != NULL && collector->is_young (collector, ref),
    .is_garbage = is_garbage (graph, node),
    .handle = petri_object_get_direct_ref (petri_ref_get_object (ref)) != ref ? ref : 0,
    .address = (guintptr) petri_ref_get_object (ref),
  };
  const char *loader_name = petri_node_get_loader_name (graph, node);
  g_autofree char *name = loader_name != NULL ? g_strconcat ("loader ", loader_name, NULL) : NULL;

  /* A cycle's pause would take a root to garbage for one that its marker had missed. */
  petri_acquaintances_meet (ref, petri_node_get_type (graph, node)->name, name,
                            !placement.is_garbage || self->pause->kind != PETRI_PAUSE_CYCLE,
                            &placement);
  return placement;
}

static gsize
get_metadata_bytes (const PetriHeapGraph *graph, PetriNode loader)
{
  return GPOINTER_TO_SIZE (
      g_hash_table_lookup (((const Live *) graph)->metadata_bytes, GUINT_TO_POINTER (loader)));
}

static PetriHeapPool *
read_pool (PetriHeapGraph *graph, const PetriHeapType *type)
{
  PetriClass *klass = petri_class_from_mirror (((const Live *) graph)->refs[type->mirror]);

  return petri_class_get_file (klass).data != NULL ? petri_live_pool_new (graph, klass) : NULL;
}

static void
free_live (PetriHeapGraph *graph)
{
  Live *self = (Live *) graph;

  petri_object_set_free (self->objects);
  g_clear_pointer (&self->reachable, petri_object_set_free);
  g_clear_pointer (&self->areas, g_array_unref);
  g_free (self->ranks);
  g_free (self->refs);
  g_ptr_array_unref (self->types_by_id);
  g_hash_table_unref (self->metadata_bytes);
}

static const char *
keep (Live *self, const char *text)
{
  return text != NULL ? petri_heap_graph_keep_text (&self->graph, text, strlen (text)) : NULL;
}

static PetriNode
find_loader (const Live *self, const PetriLoader *loader)
{
  return loader->object != NULL ? petri_live_graph_find (&self->graph, *loader->object) : 0;
}

static void
add_fields (Live *self, PetriHeapType *type, const PetriClass *klass)
{
  PetriRef holder = klass->statics != NULL ? *klass->statics : PETRI_NULL;

  if (type->super != NULL)
    g_array_append_vals (type->fields, type->super->fields->data, type->super->fields->len);
  for (const PetriField *field = klass->fields; field < klass->fields + klass->field_count; field++)
    {
      PetriHeapField added =
          petri_heap_field_new (type, keep (self, field->name), field->type, field->offset);

      if (!(field->access & PETRI_ACC_STATIC))
        g_array_append_val (type->fields, added);
      else if (holder != PETRI_NULL)
        {
          added.offset += (guintptr) petri_ref_get_object (holder);
          g_array_append_val (type->statics, added);
        }
    }
}

static void
add_mirror_links (Live *self, PetriHeapType *type, const PetriClass *klass)
{
  const PetriClass *class_class = petri_base_classes.class;

  for (guint i = 0; i < class_class->field_count; i++)
    {
      const PetriField *field = &class_class->fields[i];
      const PetriRef *slot = petri_ref_get_field (petri_class_get_mirror (klass), field->offset);

      if ((field->access & PETRI_ACC_STATIC) || field->type != PETRI_TYPE_REFERENCE
          || *slot == PETRI_NULL)
        continue;

      g_autofree char *name = g_strdup_printf ("<%s>", field->name);
      PetriHeapField link =
          petri_heap_field_new (NULL, keep (self, name), field->type, (guintptr) slot);
      g_array_append_val (type->statics, link);
    }
}

static PetriHeapType *
add_type (Live *self, const PetriClass *klass)
{
  PetriHeapType *type = petri_heap_graph_add_type (&self->graph, keep (self, klass->name));

  g_ptr_array_set_size (self->types_by_id, (gint) MAX (self->types_by_id->len, klass->id + 1));
  self->types_by_id->pdata[klass->id] = type;
  type->super = klass->super != NULL ? self->types_by_id->pdata[klass->super->id] : NULL;
  type->mirror = petri_live_graph_find (&self->graph, petri_class_get_mirror (klass));
  type->loader = find_loader (self, klass->loader);
  type->is_jdk = klass->loader->is_privileged || (klass->flags & PETRI_CLASS_UNCHECKED)
                 || g_str_has_prefix (klass->name, "petri/Heap");
  type->can_unload = !(klass->flags & PETRI_CLASS_PERMANENT);
  add_fields (self, type, klass);
  if (type->mirror != 0)
    {
      g_hash_table_insert (self->graph.mirrored, GUINT_TO_POINTER (type->mirror), type);
      add_mirror_links (self, type, klass);
    }
  return type;
}

static PetriHeapType *
get_type (Live *self, const PetriClass *klass)
{
  if (klass->id < self->types_by_id->len && self->types_by_id->pdata[klass->id] != NULL)
    return self->types_by_id->pdata[klass->id];
  if (klass->super != NULL)
    get_type (self, klass->super);
  return add_type (self, klass);
}

static void
add_class (PetriClass *klass, gpointer self)
{
  get_type (self, klass);
}

static void
add_loader (PetriLoader *loader, gpointer data)
{
  Live *self = data;
  PetriNode node = find_loader (self, loader);

  if (node == 0 && loader != petri_boot_loader)
    return;
  g_hash_table_insert (self->metadata_bytes, GUINT_TO_POINTER (node),
                       GSIZE_TO_POINTER (loader->metadata_bytes));
  petri_heap_graph_set_loader_name (&self->graph, node, petri_loader_get_short_name (loader));
}

static void
rank_objects (Live *self)
{
  const PetriObjectSet *objects = self->objects;
  guint32 count = 0;

  self->ranks = g_new (guint32, objects->end_word - objects->first_word);
  for (gsize word = objects->first_word; word < objects->end_word; word++)
    {
      self->ranks[word - objects->first_word] = count;
      count += __builtin_popcountll (objects->bits[word]);
    }
  petri_heap_graph_set_size (&self->graph, count);
}

static void
add_objects (Live *self)
{
  PetriHeapGraph *graph = &self->graph;

  self->refs = g_new0 (PetriRef, graph->end);
  for (PetriNode node = 1; node < graph->end; node++)
    {
      self->refs[node] = petri_object_set_next (self->objects, self->refs[node - 1]);

      const PetriObject *object = petri_ref_get_object (self->refs[node]);
      graph->type_indices[node] =
          get_type (self, petri_classes[petri_object_get_class_id (object)])->index;
      graph->word_counts[node] =
          petri_object_get_size (&petri_shapes, object) / PETRI_OBJECT_ALIGNMENT;
    }
}

static const char *
name_local (Live *self, PetriFrame frame, gint local)
{
  if (local < 0)
    return "operand";

  const char *name = petri_method_find_local (frame.method, frame.bci, local).name;
  if (name == NULL && local == 0 && !(frame.method->access & PETRI_ACC_STATIC))
    return "this";

  g_autofree char *numbered = g_strdup_printf ("local %d", local);
  return keep (self, name != NULL ? name : numbered);
}

/* Without a table of variables, only the parameters' types are known. */
static PetriType
find_local_type (PetriFrame frame, guint local)
{
  PetriType type = petri_method_find_local (frame.method, frame.bci, local).type;
  guint slot = frame.method->access & PETRI_ACC_STATIC ? 0 : 1;

  for (const PetriType *next = frame.method->parameter_types; type == 0 && *next != 0; next++)
    {
      type = slot == local ? *next : 0;
      slot += petri_type_get_slots (*next);
    }
  return type;
}

static GArray *
list_values (Live *self, PetriFrame frame)
{
  if (frame.locals == NULL || frame.bci < 0)
    return NULL;

  GArray *values = g_array_new (FALSE, FALSE, sizeof (PetriHeapField));
  for (guint local = 0; local < petri_method_get_code (frame.method)->max_locals; local++)
    {
      PetriType type = find_local_type (frame, local);

      if (petri_get_primitive_name ((char) type) != NULL)
        g_array_append_vals (values,
                             &(PetriHeapField){ name_local (self, frame, (gint) local), NULL,
                                                (guintptr) &frame.locals[local], type },
                             1);
    }
  return values;
}

static GArray *
convert_frames (Live *self, const PetriLiveStack *stack)
{
  GArray *frames = petri_heap_frames_new ();

  for (guint i = 0; i < stack->frames->len; i++)
    {
      PetriFrame frame = g_array_index (stack->frames, PetriFrame, i);
      PetriMethod *method = frame.method;
      PetriHeapFrame copy = { get_type (self, method->owner),
                              keep (self, method->name),
                              keep (self, petri_method_get_source_file (method)),
                              frame.bci >= 0 ? petri_method_get_line (method, frame.bci) : -1,
                              frame.bci,
                              list_values (self, frame) };

      g_array_append_val (frames, copy);
    }
  return frames;
}

static void
add_stacks (Live *self, const GArray *stacks)
{
  g_autoptr (GHashTable) converted =
      g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_array_unref);

  for (guint i = 0; i < stacks->len; i++)
    {
      const PetriLiveStack *stack = &g_array_index (stacks, PetriLiveStack, i);

      if (!g_hash_table_contains (converted, stack->frames))
        g_hash_table_insert (converted, stack->frames, convert_frames (self, stack));
      petri_heap_graph_add_stack (&self->graph, petri_live_graph_find (&self->graph, stack->thread),
                                  g_array_ref (g_hash_table_lookup (converted, stack->frames)));
    }
}

static void
add_roots (Live *self)
{
  g_autoptr (PetriLiveRoots) found = petri_live_roots_new_with_unmounted ();

  add_stacks (self, found->stacks);
  for (guint i = 0; i < found->roots->len; i++)
    {
      PetriLiveRoot root = g_array_index (found->roots, PetriLiveRoot, i);
      PetriHeapRoot copy = { root.kind, petri_live_graph_find (&self->graph, root.ref), root.thread,
                             root.frame };

      copy.is_of_class = root.kind == PETRI_ROOT_FRAME && root.local == PETRI_LOCAL_CLASS;
      if (root.kind == PETRI_ROOT_FRAME && !copy.is_of_class)
        {
          const GArray *frames = g_array_index (found->stacks, PetriLiveStack, root.thread).frames;

          copy.local =
              name_local (self, g_array_index (frames, PetriFrame, root.frame), root.local);
        }
      if (copy.node != 0)
        g_array_append_val (self->graph.roots, copy);
    }
}

PetriHeapGraph *
petri_heap_graph_new_live (const PetriPause *pause)
{
  static const PetriHeapSource source = {
    get_data,   read_reference, free_live,          locate,
    is_garbage, was_drawn,      get_metadata_bytes, read_pool
  };
  Live *self = g_new0 (Live, 1);

  petri_heap_graph_init (&self->graph, &source);
  self->graph.reference_size = sizeof (PetriRef);
  self->pause = pause;
  self->objects = pause != NULL ? petri_object_set_new_all () : petri_object_set_new_reachable ();
  self->reachable = pause != NULL ? petri_object_set_new_reachable () : NULL;
  self->types_by_id = g_ptr_array_new ();
  self->metadata_bytes = g_hash_table_new (NULL, NULL);

  petri_acquaintances_review (self->graph.deaths);
  rank_objects (self);
  petri_classes_foreach (add_class, self);
  self->graph.class_type = get_type (self, petri_base_classes.class);
  petri_loaders_foreach (add_loader, self);
  add_objects (self);
  add_roots (self);
  petri_heap_graph_name_loaders (&self->graph);
  return &self->graph;
}

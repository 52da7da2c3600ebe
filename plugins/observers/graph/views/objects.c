/* The objects view: boxes and arrows, as a teacher would draw them.
 *
 * Folding hides how the JDK is built. A collection's arrays and nodes are passed through, so that
 * it points straight at its contents; any other object of the JDK's shows only its references to
 * the program's objects. */
#include "views.h"

/* Smaller garbage of the JDK's classes is usually the JDK's own. */
#define LARGE_GARBAGE (16 << 10)

/* The most inner objects to pass through for one collection. */
#define MAX_FOLDED 500
#define MAX_DEATHS 8

struct PetriTour
{
  PetriCanvas *canvas;
  guint8 *is_listed; /* by node */
  GArray *queue;
  guint next;
  guint reserve;
  guint64 left_out;
};

/* The references of one object, as they are being drawn. */
typedef struct
{
  PetriTour *tour;
  Agnode_t *box; /* NULL if the object is only counted */
  guint element_count;
  guint64 hidden_count;
  gboolean is_cut_short;
  GArray *folded;
} Fan;

PetriTour *
petri_tour_new (PetriCanvas *canvas)
{
  PetriTour *self = g_new (PetriTour, 1);

  *self = (PetriTour){ canvas, g_new0 (guint8, canvas->heap->end),
                       g_array_new (FALSE, FALSE, sizeof (PetriNode)) };
  return self;
}

static Agnode_t *
find_box (const PetriTour *self, PetriNode node)
{
  return g_hash_table_lookup (self->canvas->objects, GUINT_TO_POINTER (node));
}

Agnode_t *
petri_tour_add (PetriTour *self, PetriNode node)
{
  if (!self->is_listed[node])
    {
      self->is_listed[node] = TRUE;
      g_array_append_val (self->queue, node);
      if (petri_canvas_get_room (self->canvas) <= self->reserve
          || petri_canvas_add_object (self->canvas, node) == NULL)
        self->left_out++;
    }
  return find_box (self, node);
}

static gboolean
is_collection_part (const PetriHeapType *type)
{
  return type->is_jdk && g_str_has_prefix (type->name, "java.util.");
}

/* Whether a slot that the JDK declares leads to more of the same structure. */
static gboolean
is_inner (const PetriHeapGraph *heap, const PetriHeapField *field, PetriNode target)
{
  static const char *const contents[] = { "key",      "value", "val", "item",
                                          "referent", "e0",    "e1",  NULL };
  const PetriHeapType *type = petri_node_get_type (heap, target);

  if (field != NULL && g_strv_contains (contents, field->name))
    return FALSE;
  if (type->element_type != 0)
    return field != NULL;
  return is_collection_part (type)
         && (field != NULL
                 ? strchr (type->name, '$') != NULL || g_str_equal (field->name, "map")
                 : g_str_has_suffix (type->name, "Node") || g_str_has_suffix (type->name, "Bin")
                       || g_str_has_suffix (type->name, "$Entry"));
}

typedef enum
{
  SHOW,
  PASS_THROUGH,
  HIDE,
} Treatment;

static Treatment
choose_treatment (const PetriCanvas *canvas, const PetriSlots *slots, guint32 index,
                  PetriNode target, gboolean is_inside)
{
  const PetriHeapField *field = slots->fields != NULL ? &slots->fields[index] : NULL;

  if (field != NULL && field->owner == NULL)
    return HIDE;
  if (!canvas->options.folds
      || (field != NULL ? !field->owner->is_jdk || field->is_weak : !is_inside))
    return SHOW;
  if (field == NULL || is_collection_part (field->owner))
    return is_inner (canvas->heap, field, target) ? PASS_THROUGH : SHOW;
  return petri_node_get_type (canvas->heap, target)->is_jdk ? HIDE : SHOW;
}

static void
draw_reference (Fan *self, PetriNode target, const char *label, gboolean is_weak)
{
  Agnode_t *box = petri_tour_add (self->tour, target);
  Agedge_t *edge = petri_canvas_add_edge (self->tour->canvas, self->box, box, label);

  self->hidden_count += box == NULL;
  if (edge != NULL && is_weak)
    petri_picture_set (edge, "style", "dashed");
}

/* "table[3].value"; a longer path keeps its two ends. */
static char *
extend_path (const char *path, const PetriSlots *slots, guint32 index)
{
  g_autofree char *step = petri_label_slot (slots, index);

  if (path == NULL)
    return g_steal_pointer (&step);

  const char *dot = strchr (path, '.');
  if (dot != NULL || strstr (path, "…") != NULL)
    return g_strdup_printf ("%.*s…%s", (int) ((dot != NULL ? dot : strstr (path, "…")) - path),
                            path, step);
  return g_strconcat (path, slots->fields != NULL ? "." : "", step, NULL);
}

static gboolean
enter_inner (Fan *self, PetriNode node)
{
  for (guint i = 0; i < self->folded->len; i++)
    if (g_array_index (self->folded, PetriNode, i) == node)
      return FALSE;
  self->is_cut_short |= self->folded->len == MAX_FOLDED;
  if (!self->is_cut_short)
    g_array_append_val (self->folded, node);
  return !self->is_cut_short;
}

/* @path leads to @node through folded objects; it is NULL for the fan's own object. */
static void
follow_slots (Fan *self, PetriNode node, const char *path)
{
  const PetriCanvas *canvas = self->tour->canvas;
  PetriSlots slots = petri_node_get_slots (canvas->heap, node);

  if (slots.fields == NULL && slots.element_type != PETRI_TYPE_REFERENCE)
    return;
  for (guint32 i = 0; i < slots.count && !(self->is_cut_short && path != NULL); i++)
    {
      PetriNode target = petri_slots_get_target (&slots, i);
      Treatment treatment =
          target ? choose_treatment (canvas, &slots, i, target, path != NULL) : HIDE;

      if (treatment == HIDE || (treatment == PASS_THROUGH && !enter_inner (self, target)))
        continue;
      if (treatment == SHOW && (path != NULL || slots.fields == NULL)
          && ++self->element_count > canvas->options.max_elements)
        {
          self->is_cut_short = path != NULL;
          continue;
        }

      g_autofree char *label = self->box != NULL ? extend_path (path, &slots, i) : NULL;
      if (treatment == SHOW)
        draw_reference (self, target, label, petri_slots_is_weak (&slots, i));
      else
        follow_slots (self, target, label != NULL ? label : "");
    }
}

static void
draw_fan (PetriTour *tour, PetriNode node, Agnode_t *box)
{
  guint limit = tour->canvas->options.max_elements;
  g_autoptr (GArray) folded = g_array_new (FALSE, FALSE, sizeof (PetriNode));
  Fan self = { tour, box, .folded = folded };

  follow_slots (&self, node, NULL);
  if (self.is_cut_short)
    petri_picture_add_line (box, "… more contents not shown");
  else if (self.element_count > limit)
    petri_picture_add_line (box, "… %u more elements", self.element_count - limit);
  if (self.hidden_count > 0)
    petri_picture_add_line (box, "… %lu not drawn", self.hidden_count);
}

void
petri_tour_run (PetriTour *self, guint reserve)
{
  const PetriHeapGraph *heap = self->canvas->heap;

  self->reserve = reserve;
  while (self->next < self->queue->len)
    {
      PetriNode node = g_array_index (self->queue, PetriNode, self->next++);

      if (petri_node_get_type (heap, node) != heap->class_type)
        draw_fan (self, node, find_box (self, node));
    }
  self->reserve = 0;
}

void
petri_tour_finish (PetriTour *self)
{
  petri_tour_run (self, 0);
  petri_remark_left_out (self->canvas, self->left_out, "object");
  g_array_unref (self->queue);
  g_free (self->is_listed);
  g_free (self);
}

/* A root's box is drawn only if there is room for something to point at. */
static void
start_from (PetriTour *tour, const PetriHeapRoot *root, PetriNode target, const char *label)
{
  PetriCanvas *canvas = tour->canvas;
  Agnode_t *box = petri_tour_add (tour, target);

  if (box != NULL)
    petri_canvas_add_edge (canvas, petri_canvas_add_root (canvas, root), box, label);
}

/* @field is NULL for all of them. */
static void
start_from_statics (PetriTour *tour, const PetriHeapType *type, const char *field)
{
  if (type->mirror == 0)
    return;

  PetriSlots statics = petri_node_get_slots (tour->canvas->heap, type->mirror);
  for (guint32 i = 0; i < statics.count; i++)
    {
      const PetriHeapField *slot = &statics.fields[i];
      PetriNode target = petri_slots_get_target (&statics, i);

      if (target != 0 && slot->owner != NULL && (field == NULL || g_str_equal (slot->name, field)))
        start_from (tour, &(PetriHeapRoot){ PETRI_ROOT_CLASS, type->mirror }, target, slot->name);
    }
}

static gboolean
is_programs_root (const PetriHeapGraph *heap, const PetriHeapRoot *root)
{
  if (root->kind != PETRI_ROOT_FRAME)
    return !petri_node_get_type (heap, root->node)->is_jdk;

  const GArray *frames = g_array_index (heap->stacks, PetriHeapStack, root->thread).frames;
  return !g_array_index (frames, PetriHeapFrame, root->frame).owner->is_jdk;
}

static void
start_from_roots (PetriTour *tour, gboolean programs)
{
  const PetriHeapGraph *heap = tour->canvas->heap;

  for (guint i = 0; i < heap->roots->len; i++)
    {
      const PetriHeapRoot *root = &g_array_index (heap->roots, PetriHeapRoot, i);

      if (root->kind != PETRI_ROOT_CLASS && !root->is_of_class
          && is_programs_root (heap, root) == programs)
        start_from (tour, root, root->node, root->kind == PETRI_ROOT_FRAME ? root->local : "");
    }
  for (guint i = 0; i < heap->types->len; i++)
    {
      const PetriHeapType *type = heap->types->pdata[i];

      if (type->is_jdk != programs && !petri_node_is_garbage (heap, type->mirror))
        start_from_statics (tour, type, NULL);
    }
}

static GArray *
list_garbage (const PetriHeapGraph *heap)
{
  GArray *garbage = g_array_new (FALSE, FALSE, sizeof (PetriNode));

  for (PetriNode node = 1; node < heap->end; node++)
    if (petri_node_is_garbage (heap, node)
        && (!petri_node_get_type (heap, node)->is_jdk || heap->source->was_drawn (heap, node)
            || petri_node_get_size (heap, node) >= LARGE_GARBAGE))
      g_array_append_val (garbage, node);
  return garbage;
}

static void
remark_on_deaths (PetriCanvas *canvas)
{
  const GPtrArray *deaths = canvas->heap->deaths;
  g_autoptr (GString) list = g_string_new (NULL);

  for (guint i = 0; i < MIN (deaths->len, MAX_DEATHS); i++)
    g_string_append_printf (list, "%s%s", i > 0 ? ", " : "",
                            (char *) deaths->pdata[deaths->len - 1 - i]);
  if (deaths->len > MAX_DEATHS)
    g_string_append_printf (list, " and %u more", deaths->len - MAX_DEATHS);
  if (deaths->len > 0)
    petri_canvas_remark (canvas, "Died since the last picture: %s.", list->str);
}

void
petri_draw_objects (PetriCanvas *canvas, const PetriSubject *subject)
{
  g_autoptr (GArray) garbage = list_garbage (canvas->heap);
  PetriTour *tour = petri_tour_new (canvas);
  guint reserve = MIN (garbage->len, canvas->options.max_nodes / 4);

  canvas->has_clusters = TRUE;
  for (guint i = 0; i < subject->types->len; i++)
    start_from_statics (tour, subject->types->pdata[i], subject->field);
  if (!subject->is_given)
    start_from_roots (tour, TRUE);
  for (guint i = 0; i < subject->nodes->len; i++)
    {
      petri_tour_add (tour, g_array_index (subject->nodes, PetriNode, i));
      petri_tour_run (tour, reserve);
    }
  petri_tour_run (tour, reserve);
  for (guint i = 0; i < garbage->len; i++)
    petri_tour_add (tour, g_array_index (garbage, PetriNode, i));
  petri_tour_run (tour, 0);
  if (!subject->is_given && !canvas->options.folds)
    start_from_roots (tour, FALSE);

  if (tour->queue->len == 0)
    petri_canvas_remark (canvas, "%s",
                         subject->is_given
                             ? "graph.root holds no object."
                             : "The program's own statics and frames hold no object.");
  petri_tour_finish (tour);
  remark_on_deaths (canvas);
}

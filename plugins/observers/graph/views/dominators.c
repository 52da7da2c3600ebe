/* The dominators view: the top of the tree of who retains what. */
#include "views.h"

#define MAX_DEPTH 10
#define MAX_CHILDREN 3
#define MAX_TOPS 4
#define MAX_HOLDERS 3
#define MANY_CHILDREN 10

/* A child is drawn if it retains this share of what the top of its branch does. */
#define SMALLEST_SHARE 20

typedef struct
{
  PetriNode node;
  Agnode_t *box;
  guint64 smallest_bytes;
  gboolean repeats; /* it is of its parent's class, as in a list or a tree */
  guint child_count;
  PetriNode largest[MAX_TOPS]; /* ended by 0 if there are fewer */
} Branch;

typedef struct
{
  PetriCanvas *canvas;
  const PetriDominators *tree;
  GArray *next_level;
  guint64 left_out;
} Drawing;

static void
offer (const Drawing *self, Branch *branch, PetriNode node)
{
  const guint64 *retained = self->tree->retained_bytes;

  branch->child_count++;
  for (guint i = 0; i < MAX_TOPS && node != 0; i++)
    if (branch->largest[i] == 0 || retained[node] > retained[branch->largest[i]])
      {
        PetriNode displaced = branch->largest[i];

        branch->largest[i] = node;
        node = displaced;
      }
}

static void
add_branch (Drawing *self, Branch branch)
{
  const PetriDominators *tree = self->tree;
  guint64 bytes = tree->retained_bytes[branch.node];
  g_autofree char *size = petri_label_size (bytes);
  g_autofree char *count = petri_label_count (tree->retained_counts[branch.node], "object");
  guint percent = (guint) (bytes * 100 / MAX (tree->retained_bytes[0], 1));

  self->left_out += branch.box == NULL;
  if (branch.box == NULL)
    return;
  petri_picture_add_line (branch.box, "retains %s (%u%%)\nin %s", size, percent, count);
  petri_picture_set_number (branch.box, "retained_bytes", bytes);
  petri_picture_set_number (branch.box, "penwidth", 1 + percent / 25);
  g_array_append_val (self->next_level, branch);
}

static gboolean
is_root (const PetriHeapGraph *heap, PetriNode node)
{
  for (guint i = 0; i < heap->roots->len; i++)
    if (g_array_index (heap->roots, PetriHeapRoot, i).node == node)
      return TRUE;
  return FALSE;
}

/* An object at the top often has several holders, such as a static field and a running frame. */
static void
draw_static_holders (PetriCanvas *canvas, PetriNode node, Agnode_t *box)
{
  for (guint i = 0, drawn = 0; i < canvas->heap->types->len && drawn < MAX_HOLDERS; i++)
    {
      const PetriHeapType *type = canvas->heap->types->pdata[i];

      if (type->is_jdk || type->mirror == 0 || type->can_unload)
        continue;

      g_autofree char *label = petri_label_link (canvas->heap, type->mirror, node);
      if (*label == '\0' || *label == '<')
        continue;
      drawn++;
      petri_canvas_add_edge (
          canvas,
          petri_canvas_add_root (canvas, &(PetriHeapRoot){ PETRI_ROOT_CLASS, type->mirror }), box,
          label);
    }
}

/* 0 if no slot of @node holds anything that it retains. */
static PetriNode
find_heaviest_slot (const Drawing *self, PetriNode node)
{
  PetriSlots slots = petri_node_get_slots (self->canvas->heap, node);
  const PetriDominators *tree = self->tree;
  PetriNode heaviest = 0;

  for (guint32 i = 0; slots.fields != NULL && i < slots.count; i++)
    {
      PetriNode target = petri_slots_get_target (&slots, i);

      if (target != 0 && tree->parents[target] == node
          && (heaviest == 0 || tree->retained_bytes[target] > tree->retained_bytes[heaviest]))
        heaviest = target;
    }
  return heaviest;
}

static void
draw_tops (Drawing *self, const Branch *candidates, guint limit)
{
  PetriCanvas *canvas = self->canvas;
  const guint64 *retained = self->tree->retained_bytes;

  for (guint i = 0; i < limit && candidates->largest[i] != 0; i++)
    {
      PetriNode node = candidates->largest[i];

      if (retained[node] < retained[candidates->largest[0]] / SMALLEST_SHARE)
        return;

      Agnode_t *box = is_root (canvas->heap, node)
                          ? petri_draw_rooted (canvas, node, find_heaviest_slot (self, node))
                          : petri_canvas_add_object (canvas, node);
      if (self->tree->parents[node] == 0)
        draw_static_holders (canvas, node, box);
      add_branch (self, (Branch){ node, box, retained[node] / SMALLEST_SHARE });
    }
}

/* The program's largest come first. The JDK's count only if they are large in the whole heap. */
static void
start_from_roots (Drawing *self)
{
  const PetriHeapGraph *heap = self->canvas->heap;
  const PetriDominators *tree = self->tree;
  Branch programs = { 0 }, others = { 0 };

  for (PetriNode node = 1; node < heap->end; node++)
    if (tree->parents[node] == 0)
      offer (self, petri_node_is_programs (heap, node) ? &programs : &others, node);

  guint64 bar = programs.largest[0] != 0 ? tree->retained_bytes[programs.largest[0]] / 4 : 0;
  guint other_count = 0;
  while (other_count < MAX_TOPS && others.largest[other_count] != 0
         && tree->retained_bytes[others.largest[other_count]]
                > MAX (bar, tree->retained_bytes[0] / 20))
    other_count++;

  /* Beside one object that holds most of the heap, the program's trifles are only noise. */
  guint64 largest_other = other_count > 0 ? tree->retained_bytes[others.largest[0]] : 0;
  if (largest_other < tree->retained_bytes[0] / 2 || bar > largest_other / 100)
    draw_tops (self, &programs, MAX_TOPS);
  draw_tops (self, &others, programs.largest[0] != 0 ? other_count : MAX_TOPS);
}

static void
start_from_subject (Drawing *self, const PetriSubject *subject)
{
  const PetriHeapGraph *heap = self->canvas->heap;
  g_autoptr (GArray) starts = petri_subject_list_starts (subject);
  Branch candidates = { 0 };

  for (guint i = 0; i < starts->len; i++)
    {
      PetriNode node = g_array_index (starts, PetriNode, i), parent = self->tree->parents[node];

      if (parent != PETRI_UNREACHED
          && (parent == 0 || starts->len == 1
              || heap->type_indices[parent] != heap->type_indices[node]))
        offer (self, &candidates, node);
    }
  draw_tops (self, &candidates, MAX_TOPS);
}

/* Many small children that together fill much of the heap are the usual look of a leak. */
static gboolean
deserves_sample (const Drawing *self, const Branch *branch)
{
  return branch->child_count >= MANY_CHILDREN
         && self->tree->retained_bytes[branch->node] >= self->tree->retained_bytes[0] / 10;
}

static void
draw_children (Drawing *self, const Branch *branch)
{
  PetriCanvas *canvas = self->canvas;
  guint drawn = 0;

  for (guint i = 0; i < MAX_CHILDREN && branch->largest[i] != 0; i++)
    {
      PetriNode child = branch->largest[i];
      gboolean repeats =
          canvas->heap->type_indices[child] == canvas->heap->type_indices[branch->node];
      guint64 bytes = self->tree->retained_bytes[child];
      gboolean is_small = bytes < branch->smallest_bytes;

      /* One small child may stand for all the others. */
      if (is_small && (i > 0 || !deserves_sample (self, branch)))
        break;
      if ((repeats && branch->repeats)
          || g_hash_table_contains (canvas->objects, GUINT_TO_POINTER (child)))
        continue;

      g_autofree char *label = petri_label_link (canvas->heap, branch->node, child);
      Agnode_t *box = petri_canvas_add_object (canvas, child);
      Agedge_t *edge = petri_canvas_add_edge (canvas, branch->box, box, label);
      if (edge != NULL && *label == '\0')
        petri_picture_set (edge, "style", "dotted");
      add_branch (self,
                  (Branch){ child, box, is_small ? bytes / 2 : branch->smallest_bytes, repeats });
      drawn++;
    }

  g_autofree char *others = petri_label_count (branch->child_count - drawn, "more branch");
  if (drawn > 0 && drawn < branch->child_count)
    petri_picture_add_line (branch->box, "… %s", others);
}

/* The tree has no lists of children, so one pass over all nodes finds those of a whole level. */
static void
draw_level (Drawing *self, GArray *level)
{
  const PetriNode *parents = self->tree->parents;
  g_autofree guint8 *has_branch = g_new0 (guint8, self->canvas->heap->end);
  g_autoptr (GHashTable) branches = g_hash_table_new (NULL, NULL);

  for (guint i = 0; i < level->len; i++)
    {
      Branch *branch = &g_array_index (level, Branch, i);

      has_branch[branch->node] = self->tree->retained_bytes[branch->node] >= branch->smallest_bytes;
      g_hash_table_insert (branches, GUINT_TO_POINTER (branch->node), branch);
    }
  for (PetriNode node = 1; node < self->canvas->heap->end; node++)
    if (parents[node] != PETRI_UNREACHED && has_branch[parents[node]])
      offer (self, g_hash_table_lookup (branches, GUINT_TO_POINTER (parents[node])), node);
  for (guint i = 0; i < level->len; i++)
    draw_children (self, &g_array_index (level, Branch, i));
}

static void
remark_on_unreached (PetriCanvas *canvas, const PetriDominators *tree)
{
  guint64 bytes = 0, count = 0;

  for (PetriNode node = 1; node < canvas->heap->end; node++)
    if (tree->parents[node] == PETRI_UNREACHED)
      {
        bytes += petri_node_get_size (canvas->heap, node);
        count++;
      }

  g_autofree char *size = petri_label_size (bytes);
  g_autofree char *objects = petri_label_count (count, "object");
  if (count > 0)
    petri_canvas_remark (canvas,
                         "No strong chain reaches another %s in %s: garbage, or held only softly "
                         "or weakly.",
                         size, objects);
}

void
petri_draw_dominators (PetriCanvas *canvas, const PetriSubject *subject)
{
  g_autoptr (PetriDominators) tree = petri_dominators_new (canvas->heap);
  g_autofree char *size = petri_label_size (tree->retained_bytes[0]);
  g_autofree char *count = petri_label_count (tree->retained_counts[0], "object");
  Drawing self = { canvas, tree, g_array_new (FALSE, FALSE, sizeof (Branch)) };

  if (subject->is_given)
    start_from_subject (&self, subject);
  else
    start_from_roots (&self);
  for (guint depth = 0; depth < MAX_DEPTH && self.next_level->len > 0; depth++)
    {
      g_autoptr (GArray) level = self.next_level;

      self.next_level = g_array_new (FALSE, FALSE, sizeof (Branch));
      draw_level (&self, level);
    }
  g_array_unref (self.next_level);
  petri_canvas_remark (canvas, "The roots keep %s in %s. Only the largest branches are shown.",
                       size, count);
  remark_on_unreached (canvas, tree);
  petri_remark_left_out (canvas, self.left_out, "branch object");
}

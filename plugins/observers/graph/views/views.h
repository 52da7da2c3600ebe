/* The views, and what they share. */
#pragma once

#include "drawing/canvas.h"
#include "drawing/labels.h"
#include "model/edges.h"
#include "model/loaders.h"

/* What the picture is about: graph.root, or the objects that the program gave. */
typedef struct
{
  gboolean is_given;
  GArray *nodes;    /* the class's instances, the static field's object, or the loader */
  GPtrArray *types; /* the classes of that name, or those that have the field */
  const char *field;
} PetriSubject;

typedef void (*PetriView) (PetriCanvas *canvas, const PetriSubject *subject);

#define PETRI_VIEW_NAMES                                                                           \
  "objects classes dominators path-to-root loaders threads layout constant-pool reference-counts " \
  "handles spaces"

/* Draws the view called @name. It fails if graph.root names nothing, or for a dump's spaces. */
gboolean petri_view_draw (PetriCanvas *canvas, const char *name, GError **error);

void petri_draw_objects (PetriCanvas *canvas, const PetriSubject *subject);
void petri_draw_classes (PetriCanvas *canvas, const PetriSubject *subject);
void petri_draw_dominators (PetriCanvas *canvas, const PetriSubject *subject);
void petri_draw_paths (PetriCanvas *canvas, const PetriSubject *subject);
void petri_draw_loaders (PetriCanvas *canvas, const PetriSubject *subject);
void petri_draw_threads (PetriCanvas *canvas, const PetriSubject *subject);
void petri_draw_layout (PetriCanvas *canvas, const PetriSubject *subject);
void petri_draw_spaces (PetriCanvas *canvas, const PetriSubject *subject); /* of a live heap */
void petri_draw_constants (PetriCanvas *canvas, const PetriSubject *subject);
void petri_draw_counts (PetriCanvas *canvas, const PetriSubject *subject);
void petri_draw_handles (PetriCanvas *canvas, const PetriSubject *subject);

/* The subject's objects, and the classes whose statics belong to it. Free with g_array_unref (). */
GArray *petri_subject_list_starts (const PetriSubject *subject);

/* The instances of the program's class that takes the most bytes: the subject when none is given.
 */
GArray *petri_list_commonest (const PetriHeapGraph *heap);

/* Whether @node is an instance of one of the program's classes, or is such a class. */
gboolean petri_node_is_programs (const PetriHeapGraph *heap, PetriNode node);

static inline gboolean
petri_node_is_garbage (const PetriHeapGraph *heap, PetriNode node)
{
  return heap->source->is_garbage != NULL && heap->source->is_garbage (heap, node);
}

/* Draws the first root that holds @node, of which there must be one, and @node. Returns the box
 * that stands for @node, which for a permanent class is the root's own. That is called its static
 * fields if one of them leads to @next. */
Agnode_t *petri_draw_rooted (PetriCanvas *canvas, PetriNode node, PetriNode next);

/* Says in the caption that @count things called @noun were left out, if any were. */
void petri_remark_left_out (PetriCanvas *canvas, guint64 count, const char *noun);

/* Draws objects and what they lead to, breadth first, until the canvas is full. */
typedef struct PetriTour PetriTour;

PetriTour *petri_tour_new (PetriCanvas *canvas);

/* Adds a starting point, and returns its box; NULL if there is no room. */
Agnode_t *petri_tour_add (PetriTour *self, PetriNode node);

/* Draws what the points added so far lead to, leaving room for @reserve nodes. */
void petri_tour_run (PetriTour *self, guint reserve);

/* Says what was left out, and frees the tour. */
void petri_tour_finish (PetriTour *self);

/* A picture of a heap in the making: the boxes and arrows that all views share. */
#pragma once

#include "model/heap-graph.h"
#include <petri/picture.h>

#define PETRI_COLOUR_PROGRAM "#dbe9f6"
#define PETRI_COLOUR_JDK "#ffffff"
#define PETRI_COLOUR_ROOT "#ffe9a8"
#define PETRI_COLOUR_SUBJECT "#f9c9c0"
#define PETRI_COLOUR_GARBAGE "lightgrey"

typedef struct
{
  const char *root; /* may be NULL */
  guint max_nodes;
  gboolean has_max_nodes; /* the user chose it, so summaries fill it */
  guint max_elements;
  gboolean folds;
} PetriGraphOptions;

typedef struct
{
  PetriHeapGraph *heap; /* needed for drawing, but not for writing */
  PetriGraphOptions options;
  GArray *subjects; /* PetriNodes that the program gave in place of options.root; may be empty */
  gboolean has_clusters;
  gboolean shows_addresses; /* and handles, if the collector has them */
  gboolean has_handles;     /* one has been drawn */

  Agraph_t *graph;
  GHashTable *objects; /* the Agnode_t of each PetriNode drawn */
  GString *caption;
} PetriCanvas;

PetriCanvas *petri_canvas_new (PetriHeapGraph *heap, const PetriGraphOptions *options);
void petri_canvas_free (PetriCanvas *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PetriCanvas, petri_canvas_free)

/* How many more nodes max-nodes allows. The functions that add one return NULL if none. */
guint petri_canvas_get_room (const PetriCanvas *self);

/* The box called @name, made if it is new. */
Agnode_t *petri_canvas_add_box (PetriCanvas *self, const char *name, const char *label,
                                const char *colour);

/* The node of an object, with its values, space and age; made if it is new. */
Agnode_t *petri_canvas_add_object (PetriCanvas *self, PetriNode node);

/* The box that a root comes from: a class's statics, a frame, and so on. */
Agnode_t *petri_canvas_add_root (PetriCanvas *self, const PetriHeapRoot *root);

/* Does nothing, and returns NULL, if an end is NULL. */
Agedge_t *petri_canvas_add_edge (PetriCanvas *self, Agnode_t *from, Agnode_t *to,
                                 const char *label);

/* Adds a line to the caption under the picture. */
void petri_canvas_remark (PetriCanvas *self, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* @title, which may be NULL, is the caption's first line. */
gboolean petri_canvas_write (PetriCanvas *self, const char *title, const char *path,
                             GError **error);

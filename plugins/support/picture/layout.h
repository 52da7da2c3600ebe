/* What the files that lay a picture out share. */
#pragma once

#include <graphviz/gvc.h>
#include <petri/picture.h>

/* layout.c */

/* Graphviz cannot be trusted to lay one graph out twice, so a trial is made on a copy. NULL if
 * Graphviz cannot read the picture back. */
Agraph_t *petri_picture_copy (Agraph_t *graph);

/* Free the layout with gvFreeLayout (). */
gboolean petri_picture_lay_out (Agraph_t *graph, GVC_t *context);

/* fitting.c */

/* Rearranges a picture that would be too wide or too tall to read on a slide. It changes only
 * attributes that guide the layout. */
void petri_picture_fit (Agraph_t *graph, GVC_t *context);

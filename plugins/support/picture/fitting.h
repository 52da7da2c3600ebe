/* Rearranges a picture that would be too wide or too tall to read on a slide. */
#pragma once

#include <graphviz/gvc.h>
#include <petri/picture.h>

/* It changes only attributes that guide the layout. @graph is not laid out, before or after. */
void petri_picture_fit (Agraph_t *graph, GVC_t *context);

/* Graphviz pictures with one look. Every text given here is plain, with a newline between lines,
 * and stays text whatever it holds. Link with the helper "picture" and the package libgvc. */
#pragma once

#include <glib.h>
#include <graphviz/cgraph.h>

/* Free it with agclose (). */
Agraph_t *petri_picture_new (const char *name);

/* Sets an attribute of a graph, a node or an edge. */
void petri_picture_set (gpointer element, const char *name, const char *text);
void petri_picture_set_number (gpointer element, const char *name, guint64 number);

/* Sets the text under the picture, breaking long lines. */
void petri_picture_set_caption (Agraph_t *graph, const char *text);

/* Adds a line to the label of @node, unless that is NULL. */
void petri_picture_add_line (Agnode_t *node, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* Makes a node a table of @rows, which are Graphviz's HTML. */
void petri_picture_set_table (Agnode_t *node, const char *rows);

/* The picture in the DOT language. Free it with g_free (). */
char *petri_picture_dup_dot (Agraph_t *graph);

/* Whether a picture could be written to @path: by its ending, and its folder. */
gboolean petri_picture_check_path (const char *path, GError **error);

/* @path has been checked. */
gboolean petri_picture_write (Agraph_t *graph, const char *path, GError **error);

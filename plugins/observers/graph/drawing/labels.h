/* Words for objects and their parts. Free each with g_free (). */
#pragma once

#include "model/heap-graph.h"

/* "24 B", "1.5 MB" */
char *petri_label_size (guint64 bytes);

/* "1,024" */
char *petri_label_number (guint64 count);

/* "1 object", "1,024 objects"; @noun takes "s" or "es". */
char *petri_label_count (guint64 count, const char *noun);

/* "Node", "int[4]", "class Demo", "loader "web"" */
char *petri_label_object (const PetriHeapGraph *graph, PetriNode node);

/* "next", "[3]" */
char *petri_label_slot (const PetriSlots *slots, guint32 index);

/* A primitive's value, as Java writes it. */
char *petri_label_value (const PetriSlots *slots, guint32 index);

/* "null", "→ Node", "→ "text"" */
char *petri_label_reference (const PetriHeapGraph *graph, PetriNode target);

/* One of the two above, by the slot's type. */
char *petri_label_slot_contents (const PetriSlots *slots, guint32 index);

/* @text, or its start and an ellipsis. A Chinese character takes two of the @columns. */
char *petri_label_shorten (const char *text, guint columns);

/* A loader's class, first jar or folder, and state, each line after a newline. */
char *petri_label_loader_details (const PetriHeapGraph *graph, PetriNode loader);

/* The slot of @from that holds @to strongly; "" if none does. */
char *petri_label_link (const PetriHeapGraph *graph, PetriNode from, PetriNode to);

/* "Demo.main (Demo.java:12)", "thread "main"" */
char *petri_label_frame (const PetriHeapFrame *frame);
char *petri_label_thread (const PetriHeapGraph *graph, PetriNode thread);

/* An object's text, boxed value, first elements or primitive fields, each line after a newline. */
char *petri_label_contents (const PetriHeapGraph *graph, PetriNode node, gboolean folds);

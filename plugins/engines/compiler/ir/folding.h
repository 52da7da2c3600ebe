/* Constant folding and algebra, applied to each node as it is made and again when its inputs have
 * changed. */
#pragma once

#include "ir/stamp.h"

/* Where new nodes go. */
typedef struct
{
  PetriGraph *graph;
  PetriBlock *block;
  PetriNode *next; /* NULL for the end of the block */
} PetriCursor;

/* A simpler node with the value of @node, or @node itself, perhaps rewritten. Any new nodes are
 * placed at the cursor. */
PetriNode *petri_fold (PetriCursor at, PetriNode *node);

/* The constant, or the number in a box, that a load must give; or NULL. */
PetriNode *petri_fold_load (PetriGraph *graph, const PetriNode *load);

/* Whether neither reflection nor the VM changes this final field once it is set. */
gboolean petri_field_is_trusted (const PetriField *field);

/* Each of these folds a new node, and places it if it is still needed. */

PetriNode *petri_emit (PetriCursor at, PetriNode *node);
PetriNode *petri_emit_unary (PetriCursor at, PetriIrOp op, PetriType type, PetriNode *input);

/* The result has the type of @a. */
PetriNode *petri_emit_binary (PetriCursor at, PetriIrOp op, PetriNode *a, PetriNode *b);

/* As petri_emit_binary (), with a constant of the type that @op wants. */
PetriNode *petri_emit_immediate (PetriCursor at, PetriIrOp op, PetriNode *a, gint64 b);

PetriNode *petri_emit_convert (PetriCursor at, PetriType type, PetriNode *value);

/* What @value becomes when it is stored in a variable of @type. */
PetriNode *petri_emit_truncate (PetriCursor at, PetriType type, PetriNode *value);
PetriNode *petri_emit_select (PetriCursor at, PetriRelation test, PetriNode *if_so,
                              PetriNode *if_not);

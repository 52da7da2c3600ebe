/* How the VM that wrote a dump lays out its objects. A dump gives no sizes, but it has the static
 * fields of Unsafe, which say where arrays' elements start and how wide a reference is. */
#pragma once

#include "dump-index.h"

typedef struct
{
  guint header_size;
  guint reference_size;
  guint alignment;
  guint8 element_offsets[128]; /* by the elements' type */
} PetriDumpLayout;

/* @graph has its classes, and no objects yet. It gets a note if the layout must be guessed. */
void petri_dump_layout_find (PetriDumpLayout *self, const PetriDumpIndex *index,
                             PetriHeapGraph *graph);

static inline guint
petri_dump_layout_get_size (const PetriDumpLayout *self, PetriType type)
{
  return type == PETRI_TYPE_REFERENCE ? self->reference_size : petri_type_get_size (type);
}

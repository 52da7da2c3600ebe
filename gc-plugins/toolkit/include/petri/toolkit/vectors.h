/* All that the tracing loops ask of a processor's vector unit.
 *
 * A processor's folder defines these functions in vectors.h, two attributes in targets.h, and
 * petri_cpu_has_vectors (). Each function has a portable twin, which says what it must do. */
#pragma once

#include <petri/toolkit/memory.h>

#define PETRI_FILTER_WIDTH 8
#define PETRI_VECTOR_BYTES 32

/* For each mask: the byte offsets of the slots whose bits are set, the highest first. */
G_GNUC_INTERNAL extern guint8 petri_filter_offsets[1 << PETRI_FILTER_WIDTH][PETRI_FILTER_WIDTH];

/* See filter.h. The last two may write eight entries, however few bits @mask has. */
PETRI_VECTOR_CODE static inline guint petri_filter_slots_with_vectors (const PetriRef *slots,
                                                                       PetriRefRange range);
PETRI_VECTOR_CODE static inline guint64 *
petri_push_slots_with_vectors (guint64 *top, const PetriRef *slots, guint mask);
PETRI_VECTOR_CODE static inline PetriRef *
petri_append_values_with_vectors (PetriRef *end, const PetriRef *slots, guint mask);

/* A bit for each of PETRI_VECTOR_BYTES @bytes, set if it is not zero. */
PETRI_VECTOR_CODE static inline guint32 petri_find_nonzero_bytes_with_vectors (const guint8 *bytes);

#include <petri/toolkit/x86-64/vectors.h>

/* The library's policy for classes, where the JVM specification leaves a choice. */
#pragma once

#include <petri/library.h>

/* As in PetriLoadingHooks. */
gboolean petri_class_check_version (PetriThread *thread, const char *name, guint major,
                                    guint minor);
void petri_class_amend (PetriClass *klass);
PetriStrength petri_class_get_own_strength (const PetriClass *klass);
char *petri_violation_describe (const PetriViolation *violation);

/* Marks the members of a privileged class. */
void petri_class_read_annotations (PetriClass *klass);

/* The count of metadata, which is the memory that classes take outside the heap. */

extern const PetriMetadataHooks petri_metadata_hooks;

void petri_metadata_start (void);
void petri_metadata_discount_text (PetriClass *klass); /* once it is parsed */
void petri_metadata_count_loader (gboolean is_new);

/* Whether interned strings count too, as they do under metadata.model = jdk6. */
gboolean petri_metadata_counts_strings (void);

/* Counts @bytes for as long as @string lives. It may collect, or throw OutOfMemoryError. */
gboolean petri_metadata_count_string (PetriThread *thread, PetriRef string, gsize bytes);

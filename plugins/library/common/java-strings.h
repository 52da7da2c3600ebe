/* java.lang.String objects. Text in C is modified UTF-8, and is freed with g_free (). */
#pragma once

#include <petri/thread.h>

/* These return null for NULL. They also take standard UTF-8's four-byte forms. */
PetriRef petri_string_new (PetriThread *thread, const char *text);
PetriRef petri_string_intern_text (PetriThread *thread, const char *text);

/* @chars lie outside the heap. */
PetriRef petri_string_new_utf16 (PetriThread *thread, const gunichar2 *chars, gsize length);

PetriRef petri_string_intern (PetriThread *thread, PetriRef string);

/* A String[] of @texts, which end with NULL. */
PetriRef petri_string_array_new (PetriThread *thread, const char *const *texts);

/* None of the rest reaches a safepoint. */

/* In UTF-16 units. */
gint32 petri_string_get_length (PetriThread *thread, PetriRef string);
void petri_string_get_chars (PetriThread *thread, PetriRef string, gint32 start, gint32 count,
                             gunichar2 *chars);

/* Encodes @count chars into @text, with no terminator, and returns the bytes. @text may be NULL. */
gsize petri_string_encode (PetriThread *thread, PetriRef string, gint32 start, gint32 count,
                           char *text);

/* NULL for null. */
char *petri_string_dup_text (PetriThread *thread, PetriRef string);

/* As above, with slashes for dots. */
char *petri_string_dup_internal_name (PetriThread *thread, PetriRef string);

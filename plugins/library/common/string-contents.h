/* A String's characters as it stores them: Latin-1 whenever they fit, and otherwise UTF-16. */
#pragma once

#include <petri/thread.h>

typedef struct
{
  const guint8 *bytes;
  gsize size;
  gboolean is_wide;
} PetriStringContents;

static inline gint32
petri_string_contents_get_length (PetriStringContents self)
{
  return (gint32) (self.size >> self.is_wide);
}

static inline gunichar2
petri_string_contents_get_char (PetriStringContents self, gint32 index)
{
  return self.is_wide ? ((const gunichar2 *) self.bytes)[index] : self.bytes[index];
}

/* The bytes are good until the next safepoint. */
PetriStringContents petri_string_get_contents (PetriThread *thread, PetriRef string);

/* The bytes are those of @text, or lie in *@buffer, which the caller frees. */
PetriStringContents petri_string_decode (const char *text, gpointer *buffer);

/* The bytes lie outside the heap. */
PetriRef petri_string_new_with_contents (PetriThread *thread, PetriStringContents contents);

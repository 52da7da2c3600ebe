/* Where a log's text goes: a standard stream, or a file that may be rotated. */
#pragma once

#include <glib.h>

typedef struct
{
  guint file_count; /* 0 never rotates */
  guint64 file_size;

  /* HotSpot 8 writes NAME.N.current and renames it NAME.N; later ones write NAME itself. */
  gboolean marks_current;
} PetriRotation;

typedef struct PetriOutput PetriOutput;

PetriOutput *petri_output_new_for_stream (int descriptor);

/* In @pattern, %p stands for the process and %t for the time at which it started. */
PetriOutput *petri_output_new_for_file (const char *pattern, PetriRotation rotation,
                                        GError **error);

/* Writes at once. A failure is reported the first time, and never stops the program. */
void petri_output_write (PetriOutput *self, const GString *text);

/* "2024-05-01T12:00:00.123+0200" for a time of the VM's clock. */
void petri_append_date (GString *text, gint64 time, gboolean in_utc);

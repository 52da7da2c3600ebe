/* A progress bar on standard error: redrawn on a terminal, and a line for each step elsewhere. */
#pragma once

#include <glib.h>

typedef struct
{
  guint done_at_start;
  guint total;
  gint64 start_time;
  gboolean is_redrawn;
} PetriProgress;

PetriProgress petri_progress_start (guint done, guint total);
void petri_progress_show (const PetriProgress *self, guint done, const char *note);
void petri_progress_end (PetriProgress *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PetriProgress, petri_progress_end)

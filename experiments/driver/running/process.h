/* Signals, and the tools that petri runs, such as gnuplot. */
#pragma once

#include <glib.h>

#define PETRI_STDOUT_FILE "stdout.txt"
#define PETRI_STDERR_FILE "stderr.txt"

/* From now on SIGINT, SIGTERM and SIGHUP make the waits below fail with G_FILE_ERROR_INTR, and do
 * not end petri. */
void petri_process_catch_signals (void);

/* For a process that petri has forked: closes every file but the standard ones. */
void petri_process_close_files (void);

/* Returns early when a child ends or stops, or when @other, which may be -1, can be read. */
gboolean petri_process_wait (int other, gint64 microseconds, GError **error);
gboolean petri_process_sleep (guint milliseconds, GError **error);

/* What a child starts with: no options for Java or Slurm's squeue, and the usual signals. */
char **petri_process_get_environment (void);
void petri_process_restore_signals (gpointer unused);

/* Runs a tool from the PATH, and returns all that it printed. It must exit with 0. */
char *petri_process_ask (const char *const *command, const char *working_folder, GError **error);

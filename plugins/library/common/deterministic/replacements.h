/* What the files of this folder share. Only the thread with the turn runs, so few take a lock. */
#pragma once

#include "deterministic/deterministic.h"
#include <petri/scheduler.h>
#include <petri/thread.h>
#include <time.h>

#define PETRI_FIXED_USER "petri"
#define PETRI_FIXED_HOME "/petri/home"
#define PETRI_FIXED_TEMPORARY "/petri/tmp"

typedef struct
{
  const char *name; /* NULL ends a list */
  gpointer function;
} PetriReplacement;

extern const PetriReplacement petri_address_replacements[];
extern const PetriReplacement petri_blocking_replacements[];
extern const PetriReplacement petri_file_replacements[];
extern const PetriReplacement petri_machine_replacements[];
extern const PetriReplacement petri_time_replacements[];
extern const PetriReplacement petri_waiting_replacements[];

/* A thread that native code has started, and not attached, lives in real time. */
static inline gboolean
petri_time_is_virtual (void)
{
  return petri_current_thread != NULL;
}

/* To and from nanoseconds. */
gint64 petri_time_from_spec (const struct timespec *time);
struct timespec petri_time_to_spec (gint64 nanoseconds);

/* Nanoseconds until @end, a time of any of the clocks that native code reads. */
gint64 petri_time_get_remaining (const struct timespec *end);

/* As openat (), for a named pipe and without O_NONBLOCK: waits until its other end is open. */
int petri_blocking_open_pipe (int folder, const char *path, int flags, mode_t mode);

/* Each of these gives an address that depends only on the order of asking: of the library itself,
 * of an entry to a function, or of a copy of an ffi_type. What is no function keeps its @address.
 */
gpointer petri_addresses_open_library (const char *path);
gpointer petri_addresses_fix_function (gpointer address);
gpointer petri_addresses_fix_type (gconstpointer type);

void petri_files_start (void);

/* Shows the file or folder @real, and all below it, as @fixed. */
void petri_names_add (const char *fixed, const char *real);

/* As above, also for the few folders above @real, so that ".." works. Returns the name of @real,
 * which lies below @top, and lasts. */
const char *petri_names_add_with_parents (const char *top, const char *real);

/* Whether @path is one of the fixed names, or lies below one. */
gboolean petri_names_is_fixed (const char *path);

/* The name by which the program knows the file @real, to be freed. */
char *petri_names_dup_shown (const char *real);

const char *petri_names_get_working_folder (void);
void petri_names_set_working_folder (const char *real);

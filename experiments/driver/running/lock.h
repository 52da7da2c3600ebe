/* lock.ini: a whole experiment in one file, with the hashes of all that decides its results. */
#pragma once

#include "experiment.h"

#define PETRI_LOCK_FILE "lock.ini"
#define PETRI_LOCK_FORMAT 2

typedef struct
{
  char *origin; /* of the setting that names it */
  char *path;
  gboolean is_plugin;
  gboolean stays_behind; /* DaCapo, which is too large for an archive */
} PetriInput;

/* The PetriInputs of every combination: class paths, what their manifests add, outside plugins. */
GPtrArray *petri_experiment_list_inputs (const PetriExperiment *experiment, GError **error);

/* The lock that @experiment has now, for a results @folder. Its paths are absolute. It
 * names no hardware, and hashes folders as that @format does. */
PetriConfig *petri_lock_new (const PetriExperiment *experiment, const char *folder, guint format,
                             GError **error);

/* 0 if it is none that this Petri reads. */
guint petri_lock_get_format (const PetriConfig *lock);

/* Hashes the inputs as an archive has them. Format 1 counted the private files of a folder too. */
gboolean petri_lock_forget_private_files (PetriConfig *lock, const PetriExperiment *experiment,
                                          GError **error);

/* Reads the lock in @folder. Its paths are then absolute. Each of @maps, which may be NULL, is
 * "OLD=NEW" and moves the paths under OLD. */
PetriConfig *petri_lock_read (const char *folder, const char *const *maps, GError **error);

/* The text of a lock that stands in @folder. */
char *petri_lock_format (PetriConfig *lock, const char *folder);
gboolean petri_lock_write (PetriConfig *lock, const char *folder, GError **error);

/* The experiment that a lock from @folder records. */
PetriExperiment *petri_lock_get_experiment (const PetriConfig *lock, const char *folder,
                                            GError **error);

/* Whether an entry of a lock is a note, such as a hash, that no setting describes. */
gboolean petri_lock_is_note (const char *name);

typedef enum
{
  PETRI_LOCK_CONFIG = 1 << 0,
  PETRI_LOCK_PROGRAM = 1 << 1, /* the class path and other inputs */
  PETRI_LOCK_VM = 1 << 2,      /* Petri's sources, outside plugins, the JDK, other VMs */
  PETRI_LOCK_MACHINE = 1 << 3, /* the processor, and Petri as it was compiled */
} PetriLockPart;

/* One line for each difference in these parts. */
GPtrArray *petri_lock_compare (const PetriConfig *old, const PetriConfig *now,
                               PetriLockPart wanted);

/* Fails if one of the parts that @must_match is no longer as @lock has it. The differences in the
 * VM go to @vm_differences, unless that is NULL. */
gboolean petri_lock_verify (const PetriConfig *lock, const PetriExperiment *experiment,
                            const char *folder, PetriLockPart must_match,
                            GPtrArray **vm_differences, GError **error);

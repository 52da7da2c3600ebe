/* Turns a combination into the command that runs it, on Petri or on another VM. */
#pragma once

#include "experiment.h"

typedef struct
{
  gboolean is_petri;
  gboolean writes_marks; /* a Petri after 0.1.0 */
  gboolean is_before_9;  /* which changed the logs and the layout */
  char *description;
  char *home;
} PetriOtherVm;

/* Asks the VM about itself, once. */
const PetriOtherVm *petri_other_vm_get (const char *java, GError **error);

/* Writes config.ini into the run's @folder and returns the command. If the VM lacks one of the
 * settings, it returns NULL, and the reason in @unsupported rather than an error. */
char **petri_vm_command_prepare (const PetriCell *cell, const char *folder, char **unsupported,
                                 GError **error);

/* HotSpot's -XX options with the values that are in force, which scripts and libraries read. */
#pragma once

#include <petri/hotspot-options.h>
#include <petri/launcher.h>

/* Keeps @options, the @active config, and @memory as what the heap's size was worked out from. */
void petri_flags_start (const PetriOptions *options, PetriConfig *active, guint64 memory);

/* The value of one of the flags that the launcher reads itself. */
const char *petri_flags_get_text (const char *name);
gboolean petri_flags_is_on (const char *name);

/* Once the heap exists: prints the notes, and the lists that options ask for. */
void petri_flags_print (void);

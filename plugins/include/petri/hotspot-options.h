/* HotSpot's options as other spellings of settings. The launcher reads them; the petri command
 * also writes them, for baselines. Link with the helper "hotspot-options". */
#pragma once

#include <petri/config.h>

/* Says that `petri run` started the VM, which has its own exit status for a bad config. */
#define PETRI_RUN_OPTION "-XX:+StartedByPetriRun"

typedef enum
{
  PETRI_OPTION_SETTING,     /* sets .settings */
  PETRI_OPTION_COLLECTOR,   /* chooses the collector named in .value */
  PETRI_OPTION_LIBRARY,     /* is passed to the class library */
  PETRI_OPTION_MEANINGLESS, /* has no meaning in Petri, for the reason in .note */
  PETRI_OPTION_REFUSED,     /* stops the VM, for the reason in .note */
} PetriOptionUse;

typedef struct
{
  /* A * at the end matches the option's value. In "-XX:?Name", ? matches + and -. */
  const char *spelling;
  PetriOptionUse use;

  /* Separated by spaces. Each is set to .value, in which * stands for the option's value (true or
   * false for + and -) and % for that share of the memory. "name=text" has a value of its own, and
   * "name+" gathers the values as words. */
  const char *settings;
  const char *value;
  const char *note;
} PetriOption;

/* Ends with a zeroed entry. The first that matches applies. */
extern const PetriOption petri_hotspot_options[];

/* Applies VM options to @config, which is then still to be checked, and returns those that are the
 * class library's. Files named by -XX:Config come first, wherever they stand. */
char **petri_hotspot_options_apply (const char *const *options, PetriConfig *config,
                                    GError **error);

/* The option that gives HotSpot this value of a setting, or NULL if there is none. */
char *petri_hotspot_options_spell (const char *name, const PetriSettingValue *value);

/* HotSpot's options as other spellings of settings. The launcher reads them; the petri command
 * also writes them, for baselines. Link with the helper "hotspot-options". */
#pragma once

#include <petri/config.h>

/* Says that `petri run` started the VM, which has its own exit status for a bad config. */
#define PETRI_RUN_OPTION "-XX:+StartedByPetriRun"

typedef enum
{
  PETRI_OPTION_HEADING, /* is no option: .note is the subject of those that follow */
  PETRI_OPTION_SETTING, /* sets .settings, and chooses .collector */
  PETRI_OPTION_FLAG,    /* is kept for the launcher, which reads it as .type; .value by default */
  PETRI_OPTION_LIBRARY, /* is passed to the class library, as .value if it has one */
  PETRI_OPTION_IGNORED, /* has no effect, for the reason in .note */
  PETRI_OPTION_NOTED,   /* the same, and a line on stderr says so */
  PETRI_OPTION_REFUSED, /* stops the VM, for the reason in .note */
} PetriOptionUse;

typedef enum
{
  PETRI_FLAG_BOOLEAN,
  PETRI_FLAG_SIZE,
  PETRI_FLAG_PERCENTAGE,
  PETRI_FLAG_DIVISOR,
  PETRI_FLAG_TEXT,
  PETRI_FLAG_LINES, /* each use adds a line */
} PetriFlagType;

typedef struct
{
  /* A * at the end matches the option's value. In "-XX:?Name", ? matches + and -. */
  const char *spelling;
  PetriOptionUse use;

  /* Separated by spaces. Each is set to .value, in which * stands for the option's value (true or
   * false for + and -). "name=text" has a value of its own. "name+" is a list, which holds the
   * value while the option is on, and "name-" one that holds it while the option is off. */
  const char *settings;
  const char *value;
  const char *note;

  const char *collector;
  const char *automatic; /* the value with which HotSpot asks for the default */
  gboolean is_clamped;   /* a value outside the setting's range becomes the nearest within it */
  PetriFlagType type;
} PetriOption;

/* Ends with a zeroed entry. The first that matches applies. */
extern const PetriOption petri_hotspot_options[];

/* The -XX options that Petri cannot honour, for one reason. */
typedef struct
{
  PetriOptionUse use; /* ignored, noted or refused */
  const char *reason;

  /* Separated by spaces: "Name" takes + or -, "Name=" takes a value, and "Name*" is a family.
   * "+Name", "-Name" and "Name=8" also say what Petri does, and asking for that is always right. */
  const char *names;
} PetriOptionGroup;

/* Ends with a zeroed entry. Consulted for what petri_hotspot_options does not match. */
extern const PetriOptionGroup petri_hotspot_option_groups[];

/* What is left of the VM's options once the settings have been taken from them. */
typedef struct
{
  char **arguments;       /* all, with each -XX:VMOptionsFile replaced by what it holds */
  char **library_options; /* the class library's */
  GHashTable *flags;      /* the values of the -XX options that are honoured, by name */
  GPtrArray *notes;       /* lines about those that have no effect, or were adjusted */
} PetriOptions;

/* Applies VM options to @config, which is then still to be checked. Files named by -XX:Config come
 * first, wherever they stand. */
PetriOptions *petri_hotspot_options_read (const char *const *options, PetriConfig *config,
                                          GError **error);
void petri_hotspot_options_free (PetriOptions *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PetriOptions, petri_hotspot_options_free)

/* The same, for those who want no more than the class library's options. */
char **petri_hotspot_options_apply (const char *const *options, PetriConfig *config,
                                    GError **error);

/* The option that gives HotSpot this value of a setting, or NULL if there is none. */
char *petri_hotspot_options_spell (const char *name, const PetriSettingValue *value);

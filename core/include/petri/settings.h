/* Settings: each has one name, "section.key", and is declared once by whoever reads it. */
#pragma once

#include <glib.h>

typedef enum
{
  PETRI_SETTING_BOOLEAN,
  PETRI_SETTING_INTEGER,
  PETRI_SETTING_SIZE,     /* bytes; "64m" */
  PETRI_SETTING_DURATION, /* nanoseconds; "300s" */
  PETRI_SETTING_TEXT,
  PETRI_SETTING_CHOICE,      /* one of .choices */
  PETRI_SETTING_CHOICE_LIST, /* any of .choices, separated by commas */
  PETRI_SETTING_PATH,        /* relative to the file that sets it */
  PETRI_SETTING_PATH_LIST,   /* paths separated by colons; a last part "*" is a folder's jars */
  PETRI_SETTING_PLUGIN,      /* the name of a plugin, whose kind is in .choices: "collector" */
  PETRI_SETTING_WORDS,       /* a list, split and quoted as in a shell */
} PetriSettingType;

/* One declaration. An array of them ends with a zeroed entry. */
typedef struct
{
  const char *name; /* "section.key", or "kind.*.key" for a key of every [kind NAME] */
  PetriSettingType type;
  const char *default_value; /* as a user would type it; NULL when the reader works it out */
  const char *help;          /* one line */
  gint64 minimum;            /* for numbers; 0 and 0 allow any value that is not negative */
  gint64 maximum;
  const char *choices;    /* separated by spaces */
  const char *stands_for; /* the settings that giving this one sets, separated by spaces */
} PetriSetting;

/* How a plugin reads the settings of the run. Values were checked before any plugin started, so
 * reading cannot fail; an undeclared name is a bug and aborts. */
typedef struct
{
  /* Whether the user gave a value. */
  gboolean (*is_set) (const char *name);
  gboolean (*get_boolean) (const char *name);
  /* An integer, size or duration; 0 when there is neither value nor default. */
  gint64 (*get_number) (const char *name);
  /* A text, choice or path; NULL when there is neither value nor default. */
  const char *(*get_text) (const char *name);
  /* A list, ended by NULL and never NULL itself. */
  const char *const *(*get_list) (const char *name);
  /* The NAMEs of the [KIND NAME] sections, in the order of their first mention. */
  const char *const *(*get_section_names) (const char *kind);
  /* "FILE:LINE" or "command line": where the value was given, to start a message with. */
  const char *(*get_origin) (const char *name);
} PetriSettingsReader;

/* The settings of this process's VM. */
extern PetriSettingsReader petri_settings;

/* What the files that read HotSpot's options share. */
#pragma once

#include <petri/hotspot-options.h>

#define PETRI_OPTION_PREFIX "-XX:"

/* The Name in -XX:+Name, -XX:Name=value, a spelling of either, or a word of a group. */
char *petri_option_dup_name (const char *text);

/* Adds the options in @text, split by HotSpot's rule. */
gboolean petri_options_split (GStrvBuilder *options, const char *text, const char *origin,
                              GError **error);

/* @options, with each -XX:VMOptionsFile replaced by the options in that file. */
char **petri_options_expand_files (const char *const *options, GError **error);

/* A word of a group. */
typedef struct
{
  const PetriOptionGroup *group;
  char *name;
  gboolean is_boolean;
  gboolean is_family;
  const char *value; /* what Petri does: "true", "false" or a text; NULL if that cannot be said */
} PetriGroupedOption;

/* The words of every group, ended by a zeroed entry. */
const PetriGroupedOption *petri_options_get_grouped (void);

/* The word that the option @text is a use of, or NULL. */
const PetriGroupedOption *petri_options_find_grouped (const char *text);

/* Whether the option @text, a use of @self, asks for what Petri does anyway. */
gboolean petri_grouped_option_is_met (const PetriGroupedOption *self, const char *text);

/* Sets @error for an option that Petri does not know, and returns FALSE. */
gboolean petri_options_refuse_unknown (const char *text, GError **error);

/* Gives the settings of @option the @value that the option @text has. Adds to @notes if it
 * has to adjust the value. */
gboolean petri_option_set_settings (const PetriOption *option, const char *text, const char *value,
                                    PetriConfig *config, GPtrArray *notes, GError **error);

/* Checks @value against the type of the flag @option, and returns it with no unit. */
char *petri_option_read_flag (const PetriOption *option, const char *text, const char *value,
                              GError **error);

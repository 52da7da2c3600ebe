/* From a line of jcmd to the values of a command's parameters. */
#pragma once

#include <petri/attach.h>

/* Spaces separate the words, except within quotes. A line that starts with # has none. */
char **petri_line_split (const char *line, GError **error);

/* As in PetriCommandCall. They point into the words. */
typedef struct
{
  const char **values;
  const char **settings;
} PetriArguments;

gboolean petri_arguments_match (PetriArguments *self, const PetriCommand *command, char **words,
                                GError **error);
void petri_arguments_clear (PetriArguments *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PetriArguments, petri_arguments_clear)

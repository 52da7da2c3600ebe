#include "parsing.h"

/* A quote opens only a word or a value, so the one in /home/o'neil stays. */
static gboolean
read_word (const char **cursor, GString *word, GError **error)
{
  const char *at = *cursor;

  while (*at != '\0' && !g_ascii_isspace (*at))
    if ((*at == '"' || *at == '\'') && (at == *cursor || at[-1] == '='))
      {
        const char *end = strchr (at + 1, *at);

        if (end == NULL)
          return PETRI_COMMAND_FAIL (error, "The quote in %s is not closed", *cursor);
        g_string_append_len (word, at + 1, end - at - 1);
        at = end + 1;
      }
    else
      g_string_append_c (word, *at++);
  *cursor = at;
  return TRUE;
}

char **
petri_line_split (const char *line, GError **error)
{
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();

  if (line[strspn (line, " \t")] == '#')
    line = "";
  while (*(line += strspn (line, " \t\r\n\f\v")) != '\0')
    {
      g_autoptr (GString) word = g_string_new (NULL);

      if (!read_word (&line, word, error))
        return NULL;
      g_strv_builder_add (words, word->str);
    }
  return g_strv_builder_end (words);
}

static gboolean
is_bare (const PetriParameter *parameter)
{
  return parameter->kind == PETRI_PARAMETER_OPTIONAL || parameter->kind == PETRI_PARAMETER_REQUIRED;
}

/* @value is NULL after a name that stands alone. */
static gboolean
take_named (const PetriParameter *parameter, const char *value, const char **slot, GError **error)
{
  if (parameter->kind != PETRI_PARAMETER_SWITCH)
    *slot = value;
  else if (value == NULL || g_ascii_strcasecmp (value, "true") == 0)
    *slot = "true";
  else if (g_ascii_strcasecmp (value, "false") == 0)
    *slot = NULL;
  else
    return PETRI_COMMAND_FAIL (error, "%s must be true or false, not %s", parameter->name, value);

  return value != NULL || parameter->kind == PETRI_PARAMETER_SWITCH
         || PETRI_COMMAND_FAIL (error, "%s needs a value: %s=...", parameter->name,
                                parameter->name);
}

static gboolean
take_word (PetriArguments *self, const PetriCommand *command, const char *word, GError **error)
{
  guint count = petri_command_count_parameters (command);
  gsize length = strcspn (word, "=");
  const char *value = word[length] == '=' ? word + length + 1 : NULL;

  for (guint i = 0; i < count; i++)
    {
      const PetriParameter *parameter = &command->parameters[i];

      if (strlen (parameter->name) == length && g_str_has_prefix (word, parameter->name)
          && (value != NULL || !is_bare (parameter)))
        return take_named (parameter, value, &self->values[i], error);
    }
  for (guint i = 0; i < count && value != NULL; i++)
    if (command->parameters[i].kind == PETRI_PARAMETER_SETTINGS)
      {
        self->settings[g_strv_length ((char **) self->settings)] = word;
        return TRUE;
      }
  for (guint i = 0; i < count && *word != '-'; i++)
    if (is_bare (&command->parameters[i]) && self->values[i] == NULL)
      {
        self->values[i] = word;
        return TRUE;
      }
  return PETRI_COMMAND_FAIL (error, "Unknown argument '%s' in diagnostic command. See: help %s",
                             word, command->name);
}

gboolean
petri_arguments_match (PetriArguments *self, const PetriCommand *command, char **words,
                       GError **error)
{
  guint count = petri_command_count_parameters (command);

  self->values = g_new0 (const char *, count + 1);
  self->settings = g_new0 (const char *, g_strv_length (words) + 1);
  for (; *words != NULL; words++)
    if (!take_word (self, command, *words, error))
      return FALSE;
  for (guint i = 0; i < count; i++)
    if (command->parameters[i].kind == PETRI_PARAMETER_REQUIRED && self->values[i] == NULL)
      return PETRI_COMMAND_FAIL (error, "The argument '%s' is mandatory. See: help %s",
                                 command->parameters[i].name, command->name);
  return TRUE;
}

void
petri_arguments_clear (PetriArguments *self)
{
  g_free (self->values);
  g_free (self->settings);
}

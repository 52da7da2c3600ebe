/* Reads INI files, and those that they include, into a config. */
#include "private.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#define NO_BREAK_SPACE "\xC2\xA0"
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

/* What a file may use up together with those that it includes. */
typedef struct
{
  gsize bytes;
  guint includes;
  guint depth;
} Usage;

typedef struct
{
  PetriConfig *config;
  Usage *usage;
  const char *path;
  char *folder;
  const char *rest; /* the text after the current line */
  guint line_number;
  char *origin;
  char *prefix; /* of the names in the current section; NULL before the first */
  GError *error;
} Reader;

static gboolean read_file (PetriConfig *config, const char *path, const char *origin, Usage *usage,
                           GError **error);

static void
cut_comment (char *text)
{
  char *at = text;
  while (*(at = (char *) petri_text_find_unquoted (at, ";#")) != '\0' && at != text
         && !g_ascii_isspace (at[-1]))
    at++;
  *at = '\0';
  g_strchomp (text);
}

static void
read_heading (Reader *self, char *line)
{
  cut_comment (line);
  if (!g_str_has_suffix (line, "]"))
    {
      petri_config_fail (&self->error, self->origin, "a section's heading must end with ]");
      return;
    }
  line[strlen (line) - 1] = '\0';

  g_auto (GStrv) words = g_strsplit_set (g_strstrip (line + 1), " \t", 2);
  g_free (self->prefix);
  if (g_strv_length (words) == 2)
    {
      g_autofree char *name = petri_text_unquote (g_strstrip (words[1]));
      self->prefix = g_strconcat (words[0], ".", name, ".", NULL);
    }
  else
    self->prefix = g_strconcat (line + 1, ".", NULL);

  if (strlen (self->prefix) > NAME_MAX)
    petri_config_fail (&self->error, self->origin, "a heading holds at most %d bytes",
                       NAME_MAX - 1);
  else
    petri_config_set (self->config, self->prefix, "", self->origin, NULL);
}

/* Text from a web page or a slide brings spaces that only look ordinary. Quotes keep them. */
static void
replace_no_break_spaces (char *line)
{
  for (char *at = line; *(at = (char *) petri_text_find_unquoted (at, "\xC2")) != '\0'; at++)
    if (at[1] == NO_BREAK_SPACE[1])
      memset (at, ' ', strlen (NO_BREAK_SPACE));
}

static gboolean
read_included (Reader *self, const char *text)
{
  if (self->prefix != NULL)
    return petri_config_fail (&self->error, self->origin,
                              "include belongs at the top, before the first section");
  if (self->usage->depth > PETRI_CONFIG_MAX_DEPTH)
    return petri_config_fail (&self->error, self->origin,
                              "includes nest more than %d deep: does a file include itself?",
                              PETRI_CONFIG_MAX_DEPTH);
  if (++self->usage->includes > PETRI_CONFIG_MAX_INCLUDES)
    return petri_config_fail (&self->error, self->origin, "a config includes at most %d files",
                              PETRI_CONFIG_MAX_INCLUDES);

  g_autofree char *name = petri_text_unquote (text);
  g_autofree char *folder = g_path_get_dirname (self->path);
  g_autofree char *path = g_path_is_absolute (name) || g_str_equal (folder, ".")
                              ? g_strdup (name)
                              : g_build_filename (folder, name, NULL);
  return read_file (self->config, path, self->origin, self->usage, &self->error);
}

static gboolean
read_pair (Reader *self, const char *key, char *text)
{
  g_autofree char *name = g_strconcat (self->prefix != NULL ? self->prefix : "", key, NULL);

  cut_comment (text);
  if (!g_utf8_validate (name, -1, NULL) || !g_utf8_validate (text, -1, NULL))
    return petri_config_fail (&self->error, self->origin,
                              "this is not UTF-8: save the file as UTF-8");
  if (g_ascii_strcasecmp (key, "include") == 0)
    return read_included (self, text);
  /* A name that ends with a dot stands for a heading, and is not checked. */
  if (g_str_has_suffix (key, "."))
    return petri_config_fail (&self->error, self->origin, "a key cannot end with a dot");
  petri_config_set (self->config, name, text, self->origin, self->folder);
  return TRUE;
}

static char *
take_line (Reader *self)
{
  gsize length = strcspn (self->rest, "\r\n");
  char *line = g_strndup (self->rest, length);

  self->rest += length;
  self->rest += g_str_has_prefix (self->rest, "\r\n") ? 2 : *self->rest != '\0';
  g_free (self->origin);
  self->origin = g_strdup_printf ("%s:%u", self->path, ++self->line_number);
  return line;
}

static void
read_line (Reader *self)
{
  g_autofree char *line = take_line (self);

  replace_no_break_spaces (line);
  if (*g_strstrip (line) == '\0' || *line == ';' || *line == '#')
    return;

  char *separator = strpbrk (line, "=:");
  if (*line == '[')
    read_heading (self, line);
  else if (separator == NULL || separator == line)
    petri_config_fail (&self->error, self->origin, "expected [section] or key = value");
  else
    {
      *separator = '\0';
      read_pair (self, g_strchomp (line), g_strchug (separator + 1));
    }
}

/* Stops at the limit, so that an endless file is refused too. */
static char *
read_text (const char *path, const char *origin, Usage *usage, GError **error)
{
  g_autoptr (GString) text = g_string_new (NULL);
  FILE *file = fopen (path, "re");
  char block[4096];

  for (gsize count; file != NULL && usage->bytes <= PETRI_CONFIG_MAX_BYTES
                    && (count = fread (block, 1, sizeof block, file)) > 0;
       usage->bytes += count)
    g_string_append_len (text, block, (gssize) count);
  int problem = file == NULL || ferror (file) ? errno : 0;
  if (file != NULL)
    fclose (file);

  if (problem != 0)
    petri_config_fail (error, origin, "cannot read the config %s: %s", path, g_strerror (problem));
  else if (usage->bytes > PETRI_CONFIG_MAX_BYTES)
    petri_config_fail (error, path, "a config with its includes holds at most %d MB",
                       PETRI_CONFIG_MAX_BYTES >> 20);
  else if (strlen (text->str) != text->len)
    g_set_error (error, PETRI_CONFIG_ERROR, 0, "%s:1: this is not UTF-8: save the file as UTF-8",
                 path);
  else
    return g_string_free (g_steal_pointer (&text), FALSE);
  return NULL;
}

static gboolean
read_file (PetriConfig *config, const char *path, const char *origin, Usage *usage, GError **error)
{
  g_autofree char *text = read_text (path, origin, usage, error);
  if (text == NULL)
    return FALSE;

  g_autofree char *folder = g_path_get_dirname (path);
  Reader reader = { config, usage, path, realpath (folder, NULL), text };
  if (reader.folder == NULL)
    {
      petri_config_fail (error, origin, "cannot find the folder of the config %s: %s", path,
                         g_strerror (errno));
      return FALSE;
    }
  while (g_str_has_prefix (reader.rest, BYTE_ORDER_MARK))
    reader.rest += strlen (BYTE_ORDER_MARK);

  usage->depth++;
  while (*reader.rest != '\0' && reader.error == NULL)
    read_line (&reader);
  usage->depth--;

  free (reader.folder);
  g_free (reader.origin);
  g_free (reader.prefix);
  if (reader.error == NULL)
    return TRUE;
  g_propagate_error (error, reader.error);
  return FALSE;
}

gboolean
petri_config_read_file (PetriConfig *self, const char *path, GError **error)
{
  Usage usage = { 0 };
  return read_file (self, path, PETRI_COMMAND_LINE, &usage, error);
}

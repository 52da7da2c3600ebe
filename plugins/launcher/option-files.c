/* Options that come as one text: from a variable of the environment, or from a file. */
#include "options.h"

#include <errno.h>
#include <stdio.h>

#define FILE_OPTION "-XX:VMOptionsFile="
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* Quotes group, and a backslash is an ordinary character. */
gboolean
petri_options_split (GStrvBuilder *options, const char *text, const char *origin, GError **error)
{
  g_autoptr (GString) word = g_string_new (NULL);
  char quote = '\0';

  for (const char *at = text; *at != '\0' || word->len > 0; at += *at != '\0')
    if (*at == '\0' || (quote == '\0' && g_ascii_isspace (*at)))
      {
        if (word->len > 0)
          g_strv_builder_add (options, word->str);
        g_string_truncate (word, 0);
      }
    else if (quote != '\0' ? *at == quote : *at == '"' || *at == '\'')
      quote = quote != '\0' ? '\0' : *at;
    else
      g_string_append_c (word, *at);
  return quote == '\0' || petri_config_fail (error, origin, "a quote is not closed");
}

/* The file may be a pipe or a device, so its size is known only from reading it. */
static gboolean
add_file (GStrvBuilder *options, const char *option, GError **error)
{
  FILE *file = fopen (option + strlen (FILE_OPTION), "re");
  if (file == NULL)
    return petri_config_fail (error, option, "cannot read the file: %s", g_strerror (errno));

  g_autofree char *text = g_malloc0 (PETRI_CONFIG_MAX_BYTES + 2);
  gsize length = fread (text, 1, PETRI_CONFIG_MAX_BYTES + 1, file);
  int code = ferror (file) ? errno : 0;
  (void) fclose (file);

  if (code != 0)
    return petri_config_fail (error, option, "cannot read the file: %s", g_strerror (code));
  if (length > PETRI_CONFIG_MAX_BYTES)
    return petri_config_fail (error, option, "the file is larger than %d MB",
                              PETRI_CONFIG_MAX_BYTES >> 20);
  if (strlen (text) != length)
    return petri_config_fail (error, option, "the file is not plain text; save it as UTF-8");
  if (strstr (text, FILE_OPTION) != NULL)
    return petri_config_fail (error, option, "one file of options cannot name another");

  gsize skipped = g_str_has_prefix (text, BYTE_ORDER_MARK) ? strlen (BYTE_ORDER_MARK) : 0;
  return petri_options_split (options, text + skipped, option, error);
}

char **
petri_options_expand_files (const char *const *options, GError **error)
{
  g_autoptr (GStrvBuilder) expanded = g_strv_builder_new ();

  for (; *options != NULL; options++)
    if (!g_str_has_prefix (*options, FILE_OPTION))
      g_strv_builder_add (expanded, *options);
    else if (!add_file (expanded, *options, error))
      return NULL;
  return g_strv_builder_end (expanded);
}

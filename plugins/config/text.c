/* Quotes and near misses in what people type. */
#include "private.h"

#define LONGEST_COMPARED 100
#define MOST_EDITS 3

static gboolean
is_quote (char character)
{
  return character == '"' || character == '\'';
}

/* The bytes of characters beyond ASCII count as letters. */
static gboolean
is_in_word (char byte)
{
  return g_ascii_isalnum (byte) || (guchar) byte >= 0x80;
}

static const char *
find_closing_quote (const char *opening)
{
  for (const char *at = opening + 1; *at != '\0'; at++)
    if (*at == *opening)
      return at;
    else if (*at == '\\' && *opening == '"' && at[1] != '\0')
      at++;
  return NULL;
}

const char *
petri_text_find_unquoted (const char *text, const char *characters)
{
  gboolean quotes_close = TRUE;
  const char *at = text;

  for (; *at != '\0' && strchr (characters, *at) == NULL; at++)
    if (*at == '\\' && is_quote (at[1]))
      at++;
    /* A quote inside a word is an apostrophe. */
    else if (quotes_close && is_quote (*at) && (at == text || !is_in_word (at[-1])))
      {
        const char *closing = find_closing_quote (at);
        quotes_close = closing != NULL;
        at = quotes_close ? closing : at;
      }
  return at;
}

char *
petri_text_unquote (const char *text)
{
  gsize length = strlen (text);
  gboolean is_quoted = length >= 2 && is_quote (text[0]) && text[length - 1] == text[0]
                       && *petri_text_find_unquoted (text, " \t,:") == '\0';
  char *inside = is_quoted ? g_shell_unquote (text, NULL) : NULL;
  return inside != NULL ? inside : g_strdup (text);
}

char *
petri_text_quote (const char *text)
{
  gboolean is_plain = text[0] != '\0' && strpbrk (text, " \t\"'\\;#,") == NULL;
  return is_plain ? g_strdup (text) : g_shell_quote (text);
}

/* Levenshtein's distance, without regard to letter case. */
static guint
count_edits (const char *from, const char *to)
{
  gsize from_length = strnlen (from, LONGEST_COMPARED);
  gsize to_length = strnlen (to, LONGEST_COMPARED);
  guint row[LONGEST_COMPARED + 1];

  for (guint j = 0; j <= LONGEST_COMPARED; j++)
    row[j] = j;
  for (guint i = 1; i <= from_length; i++)
    {
      guint diagonal = row[0]++;
      for (guint j = 1; j <= to_length; j++)
        {
          guint replaced =
              diagonal + (g_ascii_tolower (from[i - 1]) != g_ascii_tolower (to[j - 1]));
          diagonal = row[j];
          row[j] = MIN (replaced, MIN (row[j], row[j - 1]) + 1);
        }
    }
  return row[to_length];
}

static gboolean
is_near (const char *word, guint edits)
{
  return edits < strlen (word) && edits <= MIN (1 + strlen (word) / 4, MOST_EDITS);
}

/* G_MAXUINT if it is no near miss. A right key in the wrong section counts as one. */
static guint
measure_distance (const char *word, const char *candidate)
{
  const char *key = strrchr (word, '.') != NULL ? strrchr (word, '.') + 1 : word;
  const char *candidate_key = strrchr (candidate, '.');
  guint edits = count_edits (word, candidate);
  guint distance = is_near (word, edits) ? edits : G_MAXUINT;

  if (candidate_key == NULL)
    return distance;
  guint key_edits = count_edits (key, candidate_key + 1);
  return is_near (key, key_edits + 1) ? MIN (distance, 2 * key_edits + MOST_EDITS) : distance;
}

const char *
petri_text_find_nearest (const char *word, const char *const *candidates)
{
  const char *nearest = NULL;
  guint least = G_MAXUINT;

  for (; *candidates != NULL; candidates++)
    {
      guint distance = measure_distance (word, *candidates);
      if (distance < least)
        {
          least = distance;
          nearest = *candidates;
        }
    }
  return nearest;
}

char *
petri_text_suggest (const char *word, const char *const *candidates)
{
  const char *nearest = petri_text_find_nearest (word, candidates);
  return nearest != NULL ? g_strdup_printf ("; did you mean %s?", nearest) : g_strdup ("");
}

gboolean
petri_config_fail (GError **error, const char *origin, const char *format, ...)
{
  va_list arguments;
  va_start (arguments, format);
  g_autofree char *message = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  g_set_error (error, PETRI_CONFIG_ERROR, 0, "%s: %s", origin, message);
  return FALSE;
}

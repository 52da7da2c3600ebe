/* Names from class files, for the files that observers write. */
#pragma once

#include <glib.h>

/* Turns modified UTF-8, which has two codes for a character past U+FFFF, into valid UTF-8. */
static inline char *
petri_text_dup_readable (const char *name)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (const guchar *at = (const guchar *) name; *at != '\0'; at++)
    if (at[0] == 0xed && (at[1] & 0xf0) == 0xa0 && at[2] != 0 && at[3] == 0xed
        && (at[4] & 0xf0) == 0xb0 && at[5] != 0)
      {
        g_string_append_unichar (
            text,
            0x10000 + ((at[1] & 15) << 16 | (at[2] & 63) << 10 | (at[4] & 15) << 6 | (at[5] & 63)));
        at += 5;
      }
    else
      g_string_append_c (text, (char) *at);
  return g_utf8_make_valid (text->str, -1);
}

/* Appends valid UTF-8 as a JSON string that is also safe within an HTML page's script. */
static inline void
petri_append_json_text (GString *json, const char *text)
{
  g_string_append_c (json, '"');
  for (; *text != '\0'; text++)
    if (*text == '"' || *text == '\\' || *text == '<' || g_ascii_iscntrl (*text))
      g_string_append_printf (json, "\\u%04x", (guint) *text);
    else
      g_string_append_c (json, *text);
  g_string_append_c (json, '"');
}

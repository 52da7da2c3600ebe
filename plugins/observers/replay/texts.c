/* Each text of a recording is written once. */
#include "replay.h"

#include <petri/readable-text.h>

/* Stands for a figure in a sentence. */
#define BLANK '\001'

static GMutex lock;
static GHashTable *numbers;
static GString *list;

gint
petri_texts_add (const char *text)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  gpointer number;

  if (numbers == NULL)
    {
      numbers = g_hash_table_new (g_str_hash, g_str_equal);
      list = g_string_new (NULL);
    }
  if (text == NULL)
    return -1;
  if (!g_hash_table_lookup_extended (numbers, text, NULL, &number))
    {
      g_autofree char *readable = petri_text_dup_readable (text);

      number = GUINT_TO_POINTER (g_hash_table_size (numbers));
      g_hash_table_insert (numbers, g_strdup (text), number);
      petri_append_json_text (petri_next_element (list), readable);
    }
  return GPOINTER_TO_INT (number);
}

void
petri_texts_append_sentence (GString *json, const char *sentence)
{
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (GString) figures = g_string_new (NULL);

  for (const char *at = sentence; *at != '\0';)
    {
      gsize digits = *at == '0' ? 1 : strspn (at, "0123456789");

      g_string_append_c (text, digits > 0 ? BLANK : *at);
      if (digits > 0)
        g_string_append_len (petri_next_element (figures), at, (gssize) digits);
      at += MAX (digits, 1);
    }
  g_string_append_printf (json, ",%d,[%s]", petri_texts_add (text->str), figures->str);
}

void
petri_texts_append_all (GString *json)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  g_string_append_printf (json, "[%s]", list->str);
}

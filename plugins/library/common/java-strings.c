/* Converts between String objects and text in C. */
#include "common.h"
#include "string-contents.h"

static PetriKnownField string_value = { "java/lang/String", "value" };
static PetriKnownField string_coder = { "java/lang/String", "coder" };

PetriStringContents
petri_string_get_contents (PetriThread *thread, PetriRef string)
{
  PetriRef value = petri_get_ref (thread, string, &string_value);

  /* AllocObject () and Unsafe make strings on which no constructor has run. */
  if (G_UNLIKELY (value == PETRI_NULL))
    return (PetriStringContents){ (const guint8 *) "" };
  return (PetriStringContents){ petri_array_get_elements (value), petri_array_get_length (value),
                                PETRI_FIELD (gint8, string, &string_coder) };
}

PetriRef
petri_string_new_with_contents (PetriThread *thread, PetriStringContents contents)
{
  g_auto (PetriScope) scope = petri_scope_open (thread);
  PetriRef *value =
      petri_handle_new (thread, petri_new_byte_array (thread, contents.bytes, contents.size));
  if (*value == PETRI_NULL)
    return PETRI_NULL;

  PetriRef string = petri_heap_new_instance (thread, petri_base_classes.string);
  if (string == PETRI_NULL)
    return PETRI_NULL;
  PETRI_FIELD (gint8, string, &string_coder) = (gint8) contents.is_wide;
  petri_set_ref (thread, string, &string_value, *value);
  return string;
}

/* Narrows @chars into @buffer, which may be the same memory, if they all fit a byte. */
static PetriStringContents
compact (const gunichar2 *chars, gsize length, guint8 *buffer)
{
  for (gsize i = 0; i < length; i++)
    if (chars[i] > G_MAXUINT8)
      return (PetriStringContents){ (const guint8 *) chars, length * sizeof *chars, TRUE };
  for (gsize i = 0; i < length; i++)
    buffer[i] = (guint8) chars[i];
  return (PetriStringContents){ buffer, length, FALSE };
}

/* GLib's decoders refuse what modified UTF-8 relies on: a two-byte zero, and lone surrogates. A
 * byte that starts no sequence stands for itself. */
static gunichar
decode_next (const guint8 **cursor)
{
  const guint8 *bytes = (*cursor)++;
  guint following = bytes[0] >= 0xf8 || bytes[0] < 0xc0 ? 0
                    : bytes[0] >= 0xf0                  ? 3
                    : bytes[0] >= 0xe0                  ? 2
                                                        : 1;
  gunichar value = following == 0 ? bytes[0] : bytes[0] & (0x3f >> following);

  for (guint i = 1; i <= following; i++)
    {
      if ((bytes[i] & 0xc0) != 0x80)
        return bytes[0];
      value = value << 6 | (bytes[i] & 0x3f);
    }
  *cursor += following;
  return value;
}

/* Whether each byte is from 1 to 127, and so the same in Latin-1 and in modified UTF-8. Taking one
 * off a zero sets its top bit, which lets eight be tested at once. */
static gboolean
is_plain_ascii (const guint8 *bytes, gsize size)
{
  const guint64 ones = G_MAXUINT64 / G_MAXUINT8;
  guint64 seen = 0;
  gsize i = 0;

  for (guint64 word; i + sizeof word <= size; i += sizeof word)
    {
      memcpy (&word, bytes + i, sizeof word);
      seen |= word | (word - ones);
    }
  for (; i < size; i++)
    seen |= bytes[i] | (guint8) (bytes[i] - 1);
  return (seen & ones << 7) == 0;
}

PetriStringContents
petri_string_decode (const char *text, gpointer *buffer)
{
  gsize size = strlen (text);

  if (G_LIKELY (is_plain_ascii ((const guint8 *) text, size)))
    return (PetriStringContents){ (const guint8 *) text, size, FALSE };

  gunichar2 *chars = *buffer = g_new (gunichar2, size);
  gsize length = 0;
  for (const guint8 *cursor = (const guint8 *) text; *cursor != 0;)
    {
      gunichar value = decode_next (&cursor);

      if (value > G_MAXUINT16)
        {
          chars[length++] = (gunichar2) (0xd800 + ((value - 0x10000) >> 10));
          value = 0xdc00 + (value & 0x3ff);
        }
      chars[length++] = (gunichar2) value;
    }
  return compact (chars, length, *buffer);
}

PetriRef
petri_string_new (PetriThread *thread, const char *text)
{
  g_autofree gpointer buffer = NULL;

  if (text == NULL)
    return PETRI_NULL;
  return petri_string_new_with_contents (thread, petri_string_decode (text, &buffer));
}

PetriRef
petri_string_new_utf16 (PetriThread *thread, const gunichar2 *chars, gsize length)
{
  g_autofree guint8 *buffer = g_malloc (length + 1);

  return petri_string_new_with_contents (thread, compact (chars, length, buffer));
}

gint32
petri_string_get_length (PetriThread *thread, PetriRef string)
{
  return petri_string_contents_get_length (petri_string_get_contents (thread, string));
}

void
petri_string_get_chars (PetriThread *thread, PetriRef string, gint32 start, gint32 count,
                        gunichar2 *chars)
{
  PetriStringContents contents = petri_string_get_contents (thread, string);

  for (gint32 i = 0; i < count; i++)
    chars[i] = petri_string_contents_get_char (contents, start + i);
}

gsize
petri_string_encode (PetriThread *thread, PetriRef string, gint32 start, gint32 count, char *text)
{
  PetriStringContents contents = petri_string_get_contents (thread, string);
  gsize size = 0;

  if (!contents.is_wide && is_plain_ascii (contents.bytes + start, count))
    {
      if (text != NULL)
        memcpy (text, contents.bytes + start, count);
      return count;
    }
  for (gint32 i = 0; i < count; i++)
    {
      gunichar2 value = petri_string_contents_get_char (contents, start + i);
      char unused[3];
      char *out = text != NULL ? text + size : unused;

      if (G_LIKELY (value > 0 && value < 0x80))
        {
          *out = (char) value;
          size++;
        }
      else if (value == 0)
        {
          out[0] = '\xc0';
          out[1] = '\x80';
          size += 2;
        }
      else
        size += g_unichar_to_utf8 (value, out);
    }
  return size;
}

char *
petri_string_dup_text (PetriThread *thread, PetriRef string)
{
  if (string == PETRI_NULL)
    return NULL;

  gint32 length = petri_string_get_length (thread, string);
  char *text = g_malloc (petri_string_encode (thread, string, 0, length, NULL) + 1);
  text[petri_string_encode (thread, string, 0, length, text)] = '\0';
  return text;
}

char *
petri_string_dup_internal_name (PetriThread *thread, PetriRef string)
{
  char *text = petri_string_dup_text (thread, string);

  return text != NULL ? g_strdelimit (text, ".", '/') : NULL;
}

PetriRef
petri_string_array_new (PetriThread *thread, const char *const *texts)
{
  static PetriKnownClass string_class = { "java/lang/String" };
  g_auto (PetriScope) scope = petri_scope_open (thread);
  gint32 count = (gint32) g_strv_length ((char **) texts);
  PetriRef *array = petri_handle_new (thread, petri_known_new_array (thread, &string_class, count));

  for (gint32 i = 0; i < count && !petri_has_exception (thread); i++)
    {
      PetriRef string = petri_string_new (thread, texts[i]);
      petri_array_store (thread, *array, i, string);
    }
  return petri_has_exception (thread) ? PETRI_NULL : *array;
}

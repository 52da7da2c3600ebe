/* The grammar of names and descriptors (JVMS 4.2 and 4.3). */
#include "format-private.h"

static gboolean
is_continuation (const guint8 *next, const guint8 *end)
{
  return next < end && (*next & 0xc0) == 0x80;
}

/* Modified UTF-8, that is. Early compilers wrote some characters longer than they needed to. */
gboolean
petri_format_is_utf8 (const PetriFormat *self, PetriBytes text)
{
  const guint8 *end = text.data + text.length;
  gboolean must_be_shortest = self->version >= PETRI_JAVA_1_4;

  for (const guint8 *next = text.data; next < end;)
    {
      guint8 first = *next++;
      if (G_LIKELY (first != 0 && first < 0x80))
        continue;
      if (first < 0xc0 || first >= 0xf0 || !is_continuation (next, end))
        return FALSE;

      guint8 second = *next++;
      gboolean is_overlong =
          first == 0xe0 ? second < 0xa0 : first < 0xc2 && !(first == 0xc0 && second == 0x80);
      if ((is_overlong && must_be_shortest) || (first >= 0xe0 && !is_continuation (next++, end)))
        return FALSE;
    }
  return TRUE;
}

static gboolean
is_separator (guint8 byte)
{
  return byte == '.' || byte == ';' || byte == '[' || byte == '/';
}

/* These return where the thing that starts at @next ends, or NULL if none does. */

static const guint8 *
skip_simple_name (const guint8 *next, const guint8 *end)
{
  const guint8 *start = next;

  while (next < end && !is_separator (*next))
    next++;
  return next > start ? next : NULL;
}

static const guint8 *
skip_class_name (const guint8 *next, const guint8 *end)
{
  next = skip_simple_name (next, end);
  while (next != NULL && next < end && *next == '/')
    next = skip_simple_name (next + 1, end);
  return next;
}

static const guint8 *
skip_type (const guint8 *next, const guint8 *end)
{
  const guint8 *start = next;

  while (next < end && *next == '[')
    next++;
  if (next == end || next - start > PETRI_MAX_DIMENSIONS)
    return NULL;
  if (*next != 'L')
    return strchr ("ZBCSIJFD", *next) != NULL ? next + 1 : NULL;
  next = skip_class_name (next + 1, end);
  return next != NULL && next < end && *next == ';' ? next + 1 : NULL;
}

static gboolean
is_method_descriptor (const guint8 *next, const guint8 *end, guint8 *argument_slots)
{
  guint slots = 0;

  if (next == end || *next++ != '(')
    return FALSE;
  while (next != NULL && next < end && *next != ')')
    {
      slots += *next == 'J' || *next == 'D' ? 2 : 1;
      next = skip_type (next, end);
    }
  if (next == NULL || next++ == end || slots > PETRI_MAX_ARGUMENT_SLOTS)
    return FALSE;
  *argument_slots = slots;
  return (next + 1 == end && *next == 'V') || skip_type (next, end) == end;
}

static gboolean
is_method_name (PetriBytes text)
{
  if (memchr (text.data, '<', text.length) != NULL || memchr (text.data, '>', text.length) != NULL)
    return petri_bytes_equal_text (text, "<init>") || petri_bytes_equal_text (text, "<clinit>");
  return skip_simple_name (text.data, text.data + text.length) == text.data + text.length;
}

static gboolean
has_form (PetriFormat *self, guint index, PetriTextForm form)
{
  PetriBytes text = petri_format_get_text (self, index);
  const guint8 *end = text.data + text.length;

  switch (form)
    {
    case PETRI_FORM_CLASS_NAME:
      return skip_class_name (text.data, end) == end
             || (skip_type (text.data, end) == end && text.data[0] == '[');
    case PETRI_FORM_FIELD_NAME:
      return skip_simple_name (text.data, end) == end;
    case PETRI_FORM_METHOD_NAME:
      return is_method_name (text);
    case PETRI_FORM_FIELD_DESCRIPTOR:
      return skip_type (text.data, end) == end;
    default:
      return is_method_descriptor (text.data, end, &self->argument_slots[index]);
    }
}

gboolean
petri_format_check_text (PetriFormat *self, guint index, PetriTextForm form)
{
  static const char *const form_names[] = {
    "class name", "field name", "method name", "field signature", "method signature",
  };

  if (!petri_format_expect_tag (self, index, PETRI_CONSTANT_UTF8))
    return FALSE;
  if ((self->proven_forms[index] & 1 << form) || has_form (self, index, form))
    {
      self->proven_forms[index] |= 1 << form;
      return TRUE;
    }

  PetriBytes text = petri_format_get_text (self, index);
  return petri_format_fail (self, "Illegal %s \"%.*s\"", form_names[form], (int) text.length,
                            text.data);
}

gboolean
petri_format_check_method_texts (PetriFormat *self, guint name, guint descriptor)
{
  if (!petri_format_check_text (self, name, PETRI_FORM_METHOD_NAME)
      || !petri_format_check_text (self, descriptor, PETRI_FORM_METHOD_DESCRIPTOR))
    return FALSE;

  PetriBytes name_text = petri_format_get_text (self, name);
  PetriBytes text = petri_format_get_text (self, descriptor);
  if (name_text.data[0] != '<')
    return TRUE;

  gboolean may_have_arguments =
      self->version < PETRI_JAVA_7 || petri_bytes_equal_text (name_text, "<init>");
  return (text.data[text.length - 1] == 'V' && (may_have_arguments || text.data[1] == ')'))
         || petri_format_fail (self, "Method \"%.*s\" has illegal signature \"%.*s\"",
                               (int) name_text.length, name_text.data, (int) text.length,
                               text.data);
}

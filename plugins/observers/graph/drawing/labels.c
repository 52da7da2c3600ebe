/* Words for objects and their parts. */
#include "labels.h"
#include "model/loaders.h"

#define MAX_TEXT 48
#define MAX_PLACE 36
#define MAX_VALUES 8

char *
petri_label_size (guint64 bytes)
{
  static const char *const units[] = { "KB", "MB", "GB", "TB" };
  guint unit = 0;

  if (bytes < 1024)
    return g_strdup_printf ("%u B", (guint) bytes);
  for (; bytes >= 1 << 20 && unit + 1 < G_N_ELEMENTS (units); unit++)
    bytes >>= 10;

  guint64 tenths = (bytes * 10 + 512) >> 10;
  return g_strdup_printf ("%lu.%lu %s", tenths / 10, tenths % 10, units[unit]);
}

char *
petri_label_number (guint64 count)
{
  GString *text = g_string_new (NULL);

  g_string_printf (text, "%lu", count);
  for (gssize at = (gssize) text->len - 3; at > 0; at -= 3)
    g_string_insert_c (text, at, ',');
  return g_string_free (text, FALSE);
}

char *
petri_label_count (guint64 count, const char *noun)
{
  g_autofree char *number = petri_label_number (count);
  const char *plural = g_str_has_suffix (noun, "s") || g_str_has_suffix (noun, "ch") ? "es" : "s";

  return g_strconcat (number, " ", noun, count != 1 ? plural : "", NULL);
}

char *
petri_label_shorten (const char *text, guint columns)
{
  const char *end = text;

  for (guint used = 0; *end != '\0'; end = g_utf8_next_char (end))
    {
      used += 1 + g_unichar_iswide (g_utf8_get_char (end));
      if (used > columns)
        return g_strdup_printf ("%.*s…", (int) (end - text), text);
    }
  return g_strdup (text);
}

/* NULL unless @node is a String. */
static char *
label_string (const PetriHeapGraph *graph, PetriNode node, guint columns)
{
  g_autofree char *text = petri_node_dup_text (graph, node, columns + 1);

  return text != NULL ? petri_label_shorten (text, columns) : NULL;
}

char *
petri_label_object (const PetriHeapGraph *graph, PetriNode node)
{
  const PetriHeapType *type = petri_node_get_type (graph, node);
  const PetriHeapType *mirrored = petri_node_get_mirrored (graph, node);
  const char *name = type->short_name;
  const char *brackets = strstr (name, "[]");

  if (petri_node_get_loader_name (graph, node) != NULL)
    return g_strdup_printf ("loader \"%s\"", petri_node_get_loader_name (graph, node));
  if (mirrored != NULL)
    return g_strconcat ("class ", mirrored->short_name, NULL);
  if (type->element_type == 0 || brackets == NULL)
    return g_strdup (name);
  return g_strdup_printf ("%.*s[%u]%s", (int) (brackets - name), name,
                          petri_node_get_slots (graph, node).count, brackets + 2);
}

char *
petri_label_slot (const PetriSlots *slots, guint32 index)
{
  return slots->fields != NULL ? g_strdup (slots->fields[index].name)
                               : g_strdup_printf ("[%u]", index);
}

static char *
label_real (double number, const char *format)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  g_ascii_formatd (text, sizeof text, format, number);
  return g_strconcat (text, text[strspn (text, "-0123456789")] == '\0' ? ".0" : "", NULL);
}

char *
petri_label_value (const PetriSlots *slots, guint32 index)
{
  PetriType type = petri_slots_get_type (slots, index);
  PetriValue value = { .j = (gint64) petri_slots_read (slots, index) };
  guint unused_bits = 64 - 8 * petri_type_get_size (type);

  if (type == PETRI_TYPE_BOOLEAN)
    return g_strdup (value.j != 0 ? "true" : "false");
  if (type == PETRI_TYPE_FLOAT || type == PETRI_TYPE_DOUBLE)
    return type == PETRI_TYPE_FLOAT ? label_real (value.f, "%.7g") : label_real (value.d, "%.15g");
  if (type != PETRI_TYPE_CHAR)
    return g_strdup_printf ("%ld", (gint64) ((guint64) value.j << unused_bits) >> unused_bits);

  GString *text = g_string_new ("'");
  petri_append_printable (text, &(gunichar2){ (gunichar2) value.j }, 1);
  return g_string_free (g_string_append_c (text, '\''), FALSE);
}

char *
petri_label_reference (const PetriHeapGraph *graph, PetriNode target)
{
  if (target == 0)
    return g_strdup ("null");

  g_autofree char *text = label_string (graph, target, MAX_TEXT / 2);
  g_autofree char *object = petri_label_object (graph, target);
  return text != NULL ? g_strdup_printf ("→ \"%s\"", text) : g_strconcat ("→ ", object, NULL);
}

char *
petri_label_slot_contents (const PetriSlots *slots, guint32 index)
{
  return petri_slots_get_type (slots, index) == PETRI_TYPE_REFERENCE
             ? petri_label_reference (slots->graph, petri_slots_get_target (slots, index))
             : petri_label_value (slots, index);
}

char *
petri_label_loader_details (const PetriHeapGraph *graph, PetriNode loader)
{
  g_autofree char *place = petri_node_dup_loader_place (graph, loader);
  g_autofree char *state = petri_node_dup_loader_state (graph, loader);
  GString *text = g_string_new ("\n");

  g_string_append (text, petri_node_get_type (graph, loader)->short_name);
  if (place != NULL)
    {
      glong excess = MAX (g_utf8_strlen (place, -1) - MAX_PLACE, 0);
      const char *end = g_utf8_offset_to_pointer (place, excess);

      g_string_append_printf (text, "\n%s%s", excess > 0 ? "…" : "", strchr (end, '/') ?: end);
    }
  if (state != NULL)
    g_string_append_printf (text, "\nstate: %s", state);
  return g_string_free (text, FALSE);
}

char *
petri_label_link (const PetriHeapGraph *graph, PetriNode from, PetriNode to)
{
  PetriSlots slots = petri_node_get_slots (graph, from);

  for (guint32 i = 0; i < slots.count; i++)
    if (!petri_slots_is_weak (&slots, i) && petri_slots_get_target (&slots, i) == to)
      return petri_label_slot (&slots, i);
  return g_strdup (petri_node_get_type (graph, from)->mirror == to ? "<class>" : "");
}

char *
petri_label_frame (const PetriHeapFrame *frame)
{
  const char *owner = frame->owner->short_name;

  if (frame->file == NULL || frame->line <= 0)
    return g_strdup_printf ("%s.%s", owner, frame->method);
  return g_strdup_printf ("%s.%s (%s:%d)", owner, frame->method, frame->file, frame->line);
}

char *
petri_label_thread (const PetriHeapGraph *graph, PetriNode thread)
{
  g_autofree char *name = label_string (graph, petri_node_follow (graph, thread, "name"), MAX_TEXT);

  gboolean is_virtual = petri_node_is_virtual_thread (graph, thread);

  if (is_virtual && (name == NULL || *name == '\0'))
    return g_strdup_printf ("virtual thread #%" G_GUINT64_FORMAT,
                            petri_node_read_number (graph, thread, "tid"));
  if (name == NULL)
    return g_strdup ("thread");
  return g_strdup_printf ("%sthread \"%s\"", is_virtual ? "virtual " : "", name);
}

static void
append_elements (GString *text, const PetriSlots *slots)
{
  for (guint32 i = 0; i < MIN (slots->count, MAX_VALUES); i++)
    {
      g_autofree char *value = petri_label_value (slots, i);

      g_string_append_printf (text, "%s%s", i == 0 ? "\n" : ", ", value);
    }
  if (slots->count > MAX_VALUES)
    g_string_append (text, ", …");
}

/* Of the JDK's own fields, only the few that say something to its users are shown. */
static gboolean
is_telling (const PetriHeapField *field)
{
  static const char *const names[] = { "value", "size", "count", NULL };

  return !field->owner->is_jdk || g_strv_contains (names, field->name);
}

static void
append_fields (GString *text, const PetriSlots *slots, gboolean folds)
{
  guint shown = 0;

  for (guint32 i = 0; i < slots->count; i++)
    {
      const PetriHeapField *field = &slots->fields[i];

      if (field->type == PETRI_TYPE_REFERENCE || field->owner == NULL
          || (folds && !is_telling (field)))
        continue;
      if (shown++ == MAX_VALUES)
        {
          g_string_append (text, "\n…");
          return;
        }

      g_autofree char *value = petri_label_value (slots, i);
      g_string_append_printf (text, "\n%s = %s", field->name, value);
    }
}

char *
petri_label_contents (const PetriHeapGraph *graph, PetriNode node, gboolean folds)
{
  const PetriHeapType *type = petri_node_get_type (graph, node);
  gboolean has_name = petri_heap_type_extends (type, "java.lang.Thread")
                      || petri_heap_type_extends (type, "java.lang.Enum");
  g_autofree char *string =
      label_string (graph, has_name ? petri_node_follow (graph, node, "name") : node, MAX_TEXT);
  PetriSlots slots = petri_node_get_slots (graph, node);
  GString *text = g_string_new (NULL);

  if (string != NULL)
    g_string_printf (text, "\n\"%s\"", string);
  if (slots.fields != NULL)
    append_fields (text, &slots, folds);
  else if (slots.element_type != PETRI_TYPE_REFERENCE)
    append_elements (text, &slots);
  return g_string_free (text, FALSE);
}

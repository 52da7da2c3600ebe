/* The model's types, slots and texts. */
#include "heap-graph.h"

/* Of a name. No sane one is longer, and a dump may hold anything. */
#define MAX_TEXT_BYTES 2000

static void
free_type (gpointer data)
{
  PetriHeapType *self = data;

  g_array_unref (self->fields);
  g_array_unref (self->statics);
  g_free (self);
}

static void
clear_frame (gpointer frame)
{
  g_clear_pointer (&((PetriHeapFrame *) frame)->values, g_array_unref);
}

static void
clear_stack (gpointer stack)
{
  g_array_unref (((PetriHeapStack *) stack)->frames);
}

void
petri_heap_graph_init (PetriHeapGraph *self, const PetriHeapSource *source)
{
  *self = (PetriHeapGraph){
    .source = source,
    .types = g_ptr_array_new_with_free_func (free_type),
    .mirrored = g_hash_table_new (NULL, NULL),
    .roots = g_array_new (FALSE, FALSE, sizeof (PetriHeapRoot)),
    .stacks = g_array_new (FALSE, FALSE, sizeof (PetriHeapStack)),
    .distinct_frames =
        g_hash_table_new_full (g_bytes_hash, g_bytes_equal, (GDestroyNotify) g_bytes_unref, NULL),
    .deaths = g_ptr_array_new_with_free_func (g_free),
    .notes = g_ptr_array_new_with_free_func (g_free),
    .loader_names = g_hash_table_new (NULL, NULL),
    .texts = g_string_chunk_new (1 << 16),
  };
  g_array_set_clear_func (self->stacks, clear_stack);
}

void
petri_heap_graph_set_size (PetriHeapGraph *self, guint32 object_count)
{
  self->end = object_count + 1;
  self->type_indices = g_new0 (guint32, self->end);
  self->word_counts = g_new0 (guint32, self->end);
}

void
petri_heap_graph_free (PetriHeapGraph *self)
{
  self->source->free (self);
  g_free (self->type_indices);
  g_free (self->word_counts);
  g_ptr_array_unref (self->types);
  g_hash_table_unref (self->mirrored);
  g_array_unref (self->roots);
  g_array_unref (self->stacks);
  g_hash_table_unref (self->distinct_frames);
  g_ptr_array_unref (self->deaths);
  g_ptr_array_unref (self->notes);
  g_hash_table_unref (self->loader_names);
  g_string_chunk_free (self->texts);
  g_free (self);
}

void
petri_heap_graph_note (PetriHeapGraph *self, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_ptr_array_add (self->notes, g_strdup_vprintf (format, arguments));
  va_end (arguments);
}

void
petri_append_printable (GString *text, const gunichar2 *chars, gsize count)
{
  for (gsize i = 0; i < count; i++)
    {
      gunichar letter = chars[i];

      if (letter >> 10 == 0xd800 >> 10 && i + 1 < count && chars[i + 1] >> 10 == 0xdc00 >> 10)
        letter = 0x10000 + ((letter & 0x3ff) << 10) + (chars[++i] & 0x3ff);
      if (letter == '\n' || letter == '\t')
        g_string_append (text, letter == '\n' ? "\\n" : "\\t");
      else if (g_unichar_iscntrl (letter) || !g_unichar_validate (letter) || (letter | 1) == 0xffff)
        g_string_append_printf (text, "\\u%04x", letter);
      else
        g_string_append_unichar (text, letter);
    }
}

/* Takes one unit of modified UTF-8. A malformed one reads as U+FFFD. */
static gunichar2
decode (const guint8 **next, const guint8 *end)
{
  guint lead = *(*next)++;
  guint extra = lead >= 0xe0 ? 2 : 1;
  guint value = lead & (0x3f >> extra);

  if (lead < 0x80)
    return (gunichar2) lead;
  if (lead < 0xc0 || lead >= 0xf0)
    return 0xfffd;
  for (; extra > 0 && *next < end && **next >> 6 == 2; extra--)
    value = value << 6 | (*(*next)++ & 0x3f);
  return extra == 0 ? (gunichar2) value : 0xfffd;
}

const char *
petri_heap_graph_keep_text (PetriHeapGraph *self, const char *bytes, gsize length)
{
  const guint8 *next = (const guint8 *) bytes, *end = next + MIN (length, MAX_TEXT_BYTES);
  g_autoptr (GString) text = g_string_new (NULL);
  gunichar2 chars[MAX_TEXT_BYTES];
  gsize count = 0;

  while (next < end)
    chars[count++] = decode (&next, end);
  petri_append_printable (text, chars, count);
  return g_string_chunk_insert_const (self->texts, text->str);
}

const char *
petri_get_primitive_name (char letter)
{
  static const char *const names[128] = {
    ['Z'] = "boolean", ['B'] = "byte", ['C'] = "char",  ['S'] = "short",
    ['I'] = "int",     ['J'] = "long", ['F'] = "float", ['D'] = "double",
  };

  return letter > 0 ? names[(guint) letter] : NULL;
}

static const char *
keep_type_name (PetriHeapGraph *self, const char *name)
{
  gsize dimensions = strspn (name, "[");
  const char *element = name + dimensions;
  const char *primitive = dimensions > 0 ? petri_get_primitive_name (*element) : NULL;
  g_autoptr (GString) text = g_string_new (primitive != NULL ? primitive : element);

  if (dimensions > 0 && *element == 'L' && g_str_has_suffix (element, ";"))
    g_string_erase (g_string_truncate (text, text->len - 1), 0, 1);
  g_strdelimit (text->str, "/", '.');

  /* What follows a hidden class's name. */
  char *suffix = g_strrstr (text->str, "+0x");
  if (suffix != NULL)
    *suffix = '/';
  while (dimensions-- > 0)
    g_string_append (text, "[]");
  return g_string_chunk_insert_const (self->texts, text->str);
}

static const char *
keep_short_name (PetriHeapGraph *self, const char *name)
{
  const char *dot = strrchr (name, '.');
  const char *start = dot != NULL ? dot + 1 : name;

  return g_string_chunk_insert_len (self->texts, start, (gssize) strcspn (start, "/"));
}

PetriHeapType *
petri_heap_graph_add_type (PetriHeapGraph *self, const char *name)
{
  PetriHeapType *type = g_new0 (PetriHeapType, 1);

  type->name = keep_type_name (self, name);
  type->short_name = keep_short_name (self, type->name);
  type->index = self->types->len;
  if (name[0] == '[')
    type->element_type =
        petri_get_primitive_name (name[1]) ? (PetriType) name[1] : PETRI_TYPE_REFERENCE;
  type->fields = g_array_sized_new (FALSE, FALSE, sizeof (PetriHeapField), 1);
  type->statics = g_array_sized_new (FALSE, FALSE, sizeof (PetriHeapField), 1);
  g_ptr_array_add (self->types, type);
  return type;
}

PetriHeapField
petri_heap_field_new (const PetriHeapType *owner, const char *name, PetriType type, guintptr offset)
{
  gboolean is_referent = g_str_equal (name, "referent") && owner != NULL
                         && g_str_equal (owner->name, "java.lang.ref.Reference");

  return (PetriHeapField){ name, owner, offset, type, is_referent };
}

GArray *
petri_heap_frames_new (void)
{
  GArray *frames = g_array_new (FALSE, FALSE, sizeof (PetriHeapFrame));

  g_array_set_clear_func (frames, clear_frame);
  return frames;
}

/* Texts are kept once, so equal frames have equal bytes. */
void
petri_heap_graph_add_stack (PetriHeapGraph *self, PetriNode thread, GArray *frames)
{
  g_autoptr (GArray) given = frames;
  g_autoptr (GBytes) bytes = g_bytes_new (frames->data, frames->len * sizeof (PetriHeapFrame));
  GArray *equal = g_hash_table_lookup (self->distinct_frames, bytes);

  if (equal == NULL)
    g_hash_table_insert (self->distinct_frames, g_steal_pointer (&bytes), frames);
  g_array_append_val (self->stacks, ((PetriHeapStack){ thread, g_array_ref (equal ?: given) }));
}

gboolean
petri_heap_type_extends (const PetriHeapType *self, const char *name)
{
  while (self != NULL && !g_str_equal (self->name, name))
    self = self->super;
  return self != NULL;
}

PetriSlots
petri_node_get_slots (const PetriHeapGraph *graph, PetriNode node)
{
  const PetriHeapType *type = petri_node_get_type (graph, node);
  const PetriHeapType *mirrored =
      type == graph->class_type ? petri_node_get_mirrored (graph, node) : NULL;
  PetriSlots self = { graph, .element_type = type->element_type };

  if (mirrored == NULL)
    self.data = graph->source->get_data (graph, node, &self.count);
  if (type->element_type == 0)
    {
      const GArray *fields = mirrored != NULL ? mirrored->statics : type->fields;

      self.fields = (const PetriHeapField *) fields->data;
      self.count = fields->len;
    }
  return self;
}

guint64
petri_slots_read (const PetriSlots *self, guint32 index)
{
  const PetriHeapGraph *graph = self->graph;
  PetriType type = petri_slots_get_type (self, index);
  gsize size = type == PETRI_TYPE_REFERENCE ? graph->reference_size : petri_type_get_size (type);
  const guint8 *slot =
      (const guint8 *) ((guintptr) self->data
                        + (self->fields ? self->fields[index].offset : index * size));
  guint64 bits = 0;

  if (type == PETRI_TYPE_REFERENCE)
    return graph->source->read_reference (graph, slot);
  for (gsize i = 0; i < size; i++)
    bits = bits << 8 | slot[graph->is_big_endian ? i : size - 1 - i];
  return bits;
}

gint
petri_slots_find (const PetriSlots *self, const char *name)
{
  /* Superclasses come first, so a program's field cannot hide one of the JDK's. */
  for (guint32 i = 0; self->fields != NULL && i < self->count; i++)
    if (g_str_equal (self->fields[i].name, name))
      return (gint) i;
  return -1;
}

PetriNode
petri_node_follow (const PetriHeapGraph *graph, PetriNode node, const char *name)
{
  if (node == 0)
    return 0;

  PetriSlots slots = petri_node_get_slots (graph, node);
  gint index = petri_slots_find (&slots, name);
  return index >= 0 ? petri_slots_get_target (&slots, index) : 0;
}

guint64
petri_node_read_number (const PetriHeapGraph *graph, PetriNode node, const char *name)
{
  if (node == 0)
    return 0;

  PetriSlots slots = petri_node_get_slots (graph, node);
  gint index = petri_slots_find (&slots, name);
  return index >= 0 ? petri_slots_read (&slots, index) : 0;
}

char *
petri_node_dup_text (const PetriHeapGraph *graph, PetriNode node, guint limit)
{
  if (node == 0 || !g_str_equal (petri_node_get_type (graph, node)->name, "java.lang.String"))
    return NULL;

  PetriNode array = petri_node_follow (graph, node, "value");
  if (array == 0)
    return NULL;

  /* A char[] in old dumps; now a byte[], of Latin-1 or of UTF-16 with the low byte first. */
  PetriSlots units = petri_node_get_slots (graph, array);
  guint width = petri_node_read_number (graph, node, "coder") != 0 ? 2 : 1;
  guint count = MIN (units.count / width, limit);
  g_autofree gunichar2 *chars = g_new (gunichar2, count + 1);
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < count; i++)
    chars[i] = (gunichar2) (petri_slots_read (&units, i * width)
                            | (width == 2 ? petri_slots_read (&units, i * 2 + 1) << 8 : 0));
  petri_append_printable (text, chars, count);
  if (count < units.count / width)
    g_string_append (text, "…");
  return g_string_free (text, FALSE);
}

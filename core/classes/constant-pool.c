/* A constant pool's symbolic contents. They stay in the class file, and are read when asked for. */
#include "classes-private.h"

/* The bytes after each tag; a Utf8 entry's text comes on top. */
static const guint8 entry_sizes[] = {
  [PETRI_CONSTANT_UTF8] = 2,           [PETRI_CONSTANT_INTEGER] = 4,
  [PETRI_CONSTANT_FLOAT] = 4,          [PETRI_CONSTANT_LONG] = 8,
  [PETRI_CONSTANT_DOUBLE] = 8,         [PETRI_CONSTANT_CLASS] = 2,
  [PETRI_CONSTANT_STRING] = 2,         [PETRI_CONSTANT_FIELD] = 4,
  [PETRI_CONSTANT_METHOD] = 4,         [PETRI_CONSTANT_INTERFACE_METHOD] = 4,
  [PETRI_CONSTANT_NAME_AND_TYPE] = 4,  [PETRI_CONSTANT_METHOD_HANDLE] = 3,
  [PETRI_CONSTANT_METHOD_TYPE] = 2,    [PETRI_CONSTANT_DYNAMIC] = 4,
  [PETRI_CONSTANT_INVOKE_DYNAMIC] = 4,
};

gboolean
petri_pool_scan (PetriReader *reader, const guint8 *file, guint32 *offsets, guint count)
{
  for (guint index = 1; index < count; index++)
    {
      guint32 offset = (guint32) (reader->next - file);
      guint8 tag = petri_reader_u8 (reader);

      if (tag == PETRI_CONSTANT_UTF8)
        petri_reader_take (reader, petri_reader_u16 (reader));
      else if (tag < G_N_ELEMENTS (entry_sizes) && entry_sizes[tag] != 0)
        petri_reader_take (reader, entry_sizes[tag]);
      else
        return FALSE;
      if (reader->failed)
        return FALSE;
      offsets[index] = offset;
      if (entry_sizes[tag] == 8 && ++index == count)
        return FALSE;
    }
  return !reader->failed;
}

gboolean
petri_pool_parse (PetriClass *klass, PetriReader *reader)
{
  PetriClassRecord *record = petri_class_get_record (klass);

  record->pool_count = petri_reader_u16 (reader);
  record->pool_offsets = PETRI_CLASS_NEW (klass, guint32, record->pool_count);
  record->resolved = PETRI_CLASS_NEW (klass, gpointer, record->pool_count);
  return petri_pool_scan (reader, record->file.data, record->pool_offsets, record->pool_count);
}

void
petri_pool_release_symbols (PetriClass *klass)
{
  PetriClassRecord *record = petri_class_get_record (klass);

  for (guint index = 1; index < record->pool_count; index++)
    if (record->resolved[index] != NULL && petri_pool_get_tag (klass, index) == PETRI_CONSTANT_UTF8)
      petri_symbol_release (record->resolved[index]);
}

guint
petri_pool_get_count (PetriClass *klass)
{
  return petri_class_get_record (klass)->pool_count;
}

PetriConstantTag
petri_pool_get_tag (PetriClass *klass, guint index)
{
  const PetriClassRecord *record = petri_class_get_record (klass);

  if (index >= record->pool_count || record->pool_offsets[index] == 0)
    return PETRI_CONSTANT_UNUSABLE;
  return record->file.data[record->pool_offsets[index]];
}

static const guint8 *
get_body (const PetriClass *klass, guint index)
{
  const PetriClassRecord *record = petri_class_get_record (klass);
  return record->file.data + record->pool_offsets[index] + 1;
}

guint
petri_pool_get_operand (const PetriClass *klass, guint index)
{
  return petri_read_u16 (get_body (klass, index));
}

PetriBytes
petri_pool_get_utf8 (const PetriClass *klass, guint index)
{
  if (petri_pool_get_tag ((PetriClass *) klass, index) != PETRI_CONSTANT_UTF8)
    return (PetriBytes){ NULL, 0 };
  return (PetriBytes){ get_body (klass, index) + 2, petri_pool_get_operand (klass, index) };
}

/* NULL unless @index is a Utf8 entry's. */
const char *
petri_pool_get_symbol (PetriClass *klass, guint index)
{
  PetriBytes text = petri_pool_get_utf8 (klass, index);
  if (text.data == NULL)
    return NULL;

  gpointer *cache = petri_pool_get_cache (klass, index);
  const char *symbol = g_atomic_pointer_get (cache);
  if (symbol == NULL)
    {
      symbol = petri_symbol_acquire ((const char *) text.data, text.length,
                                     petri_class_is_of_library (klass));
      if (!g_atomic_pointer_compare_and_exchange (cache, NULL, (gpointer) symbol))
        petri_symbol_release (symbol);
    }
  return symbol;
}

const char *
petri_pool_get_text (PetriClass *klass, guint index)
{
  switch (petri_pool_get_tag (klass, index))
    {
    case PETRI_CONSTANT_CLASS:
      /* A hidden class's name is not the one in its file. */
      if (index == petri_class_get_record (klass)->this_index && klass->name != NULL)
        return klass->name;
      G_GNUC_FALLTHROUGH;
    case PETRI_CONSTANT_STRING:
    case PETRI_CONSTANT_METHOD_TYPE:
      return petri_pool_get_symbol (klass, petri_pool_get_operand (klass, index));
    default:
      return petri_pool_get_symbol (klass, index);
    }
}

const char *
petri_pool_get_class_name (PetriClass *klass, guint index)
{
  return petri_pool_get_tag (klass, index) == PETRI_CONSTANT_CLASS
             ? petri_pool_get_text (klass, index)
             : NULL;
}

gpointer *
petri_pool_get_cache (PetriClass *klass, guint index)
{
  return &petri_class_get_record (klass)->resolved[index];
}

PetriValue
petri_pool_get_number (PetriClass *klass, guint index)
{
  const guint8 *body = get_body (klass, index);
  guint64 bits = petri_read_u32 (body);

  if (entry_sizes[petri_pool_get_tag (klass, index)] == 8)
    bits = bits << 32 | petri_read_u32 (body + 4);
  return (PetriValue){ .j = (gint64) bits };
}

PetriMemberReference
petri_pool_get_member (PetriClass *klass, guint index)
{
  PetriMemberReference member = { 0 };
  const guint8 *body = get_body (klass, index);
  PetriConstantTag tag = petri_pool_get_tag (klass, index);

  if (tag == PETRI_CONSTANT_METHOD_HANDLE)
    {
      member.reference_kind = body[0];
      member.referent_tag = petri_pool_get_tag (klass, petri_read_u16 (body + 1));
      body = get_body (klass, petri_read_u16 (body + 1));
    }
  if (tag != PETRI_CONSTANT_NAME_AND_TYPE)
    {
      member.class_index = petri_read_u16 (body);
      body = get_body (klass, petri_read_u16 (body + 2));
    }
  member.name = petri_pool_get_symbol (klass, petri_read_u16 (body));
  member.descriptor = petri_pool_get_symbol (klass, petri_read_u16 (body + 2));
  return member;
}

const char *
petri_pool_peek_descriptor (PetriClass *klass, guint index)
{
  const guint8 *name_and_type = get_body (klass, petri_read_u16 (get_body (klass, index) + 2));
  return (const char *) get_body (klass, petri_read_u16 (name_and_type + 2)) + 2;
}

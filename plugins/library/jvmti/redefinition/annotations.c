/* The library parses annotations late, and against the one constant pool that it knows for each
 * class, though their bytes may be from any version. So that pool is the class's first, extended
 * with the constants that later versions' annotations need, and their bytes are made to fit it. */
#include "redefinition.h"
#include <petri/class-events.h>

/* Annotations nest, and nothing has checked them. The library rejects what is left undone. */
#define MAX_DEPTH 256

typedef struct
{
  PetriClass *version;
  guint index;
} Constant;

static GMutex lock;
static GHashTable *extensions; /* GArrays of Constants, by class */

typedef struct
{
  PetriClass *version;
  PetriReader reader;
  guint depth;
  gboolean is_full;
} Renumbering;

static guint
find_or_add (PetriClass *version, guint index)
{
  PetriClass *klass = petri_version_get_class (version);
  guint count = petri_pool_get_count (klass);
  GArray *added = g_hash_table_lookup (extensions, klass);

  if (petri_constants_are_equal (klass, index, version, index))
    return index;
  if (added == NULL)
    g_hash_table_insert (extensions, klass, added = g_array_new (FALSE, FALSE, sizeof (Constant)));
  for (guint i = 0; i < added->len; i++)
    {
      Constant known = g_array_index (added, Constant, i);

      if (petri_constants_are_equal (known.version, known.index, version, index))
        return count + i;
    }
  g_array_append_vals (added, &(Constant){ version, index }, 1);
  return count + added->len - 1;
}

static void
renumber_constant (Renumbering *self)
{
  guint8 *place = (guint8 *) petri_reader_take (&self->reader, 2).data;

  if (place == NULL)
    return;

  guint index = find_or_add (self->version, petri_read_u16 (place));
  self->is_full |= index > G_MAXUINT16;
  place[0] = (guint8) (index >> 8);
  place[1] = (guint8) index;
}

/* Runs @func as many times as the next two bytes say. */
static void
repeat (Renumbering *self, void (*func) (Renumbering *self))
{
  self->reader.failed |= ++self->depth > MAX_DEPTH;
  for (guint count = petri_reader_u16 (&self->reader); count > 0 && !self->reader.failed; count--)
    func (self);
  self->depth--;
}

static void renumber_annotation (Renumbering *self);

/* JVMS 4.7.16.1. */
static void
renumber_value (Renumbering *self)
{
  guint8 tag = petri_reader_u8 (&self->reader);

  if (tag == '@')
    renumber_annotation (self);
  else if (tag == '[')
    repeat (self, renumber_value);
  else
    for (guint i = 0; i < (tag == 'e' ? 2 : 1); i++)
      renumber_constant (self);
}

static void
renumber_pair (Renumbering *self)
{
  renumber_constant (self);
  renumber_value (self);
}

static void
renumber_annotation (Renumbering *self)
{
  renumber_constant (self);
  repeat (self, renumber_pair);
}

/* JVMS 4.7.20. Only the targets that lie outside code can occur. */
static void
renumber_type_annotation (Renumbering *self)
{
  static const guint8 target_sizes[] = {
    [0x00] = 1, [0x01] = 1, [0x10] = 2, [0x11] = 2, [0x12] = 2, [0x16] = 1, [0x17] = 2
  };
  guint8 target = petri_reader_u8 (&self->reader);

  petri_reader_take (&self->reader, target < sizeof target_sizes ? target_sizes[target] : 0);
  petri_reader_take (&self->reader, 2 * petri_reader_u8 (&self->reader));
  renumber_annotation (self);
}

static gboolean
renumber_annotations (PetriClass *version, const char *name, guint8 *body, gsize length)
{
  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&lock);
  Renumbering self = { version, petri_reader_open ((PetriBytes){ body, (guint32) length }) };

  if (g_str_equal (name, "AnnotationDefault"))
    renumber_value (&self);
  else if (g_str_equal (name, "RuntimeVisibleTypeAnnotations"))
    repeat (&self, renumber_type_annotation);
  else if (g_str_equal (name, "RuntimeVisibleParameterAnnotations"))
    for (guint count = petri_reader_u8 (&self.reader); count > 0; count--)
      repeat (&self, renumber_annotation);
  else
    repeat (&self, renumber_annotation);
  return !self.is_full;
}

static void
find_annotation_constant (PetriClass **klass, guint *index)
{
  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&lock);
  const GArray *added = g_hash_table_lookup (extensions, *klass);
  guint count = petri_pool_get_count (*klass);

  if (added == NULL || *index < count || *index - count >= added->len)
    return;

  Constant found = g_array_index (added, Constant, *index - count);
  *klass = found.version;
  *index = found.index;
}

static void
forget_class (const PetriEvent *event, gpointer unused)
{
  if (event->class_event->step == PETRI_CLASS_STEP_UNLOAD)
    g_hash_table_remove (extensions, event->class_event->klass);
}

static void
start (PetriJvmtiTable *table)
{
  extensions = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_array_unref);
  petri_agent_hooks.renumber_annotations = renumber_annotations;
  petri_agent_hooks.find_annotation_constant = find_annotation_constant;
  petri_events_subscribe (PETRI_EVENT_BIT (PETRI_EVENT_CLASS), forget_class, NULL);
}

const PetriJvmtiArea petri_jvmti_annotations_area = { start };

/* An object's id in the dump is its reference times eight, which is usually its address. A class's
 * is that of its mirror, and a string's is the address of its text. */
#include "writer.h"
#include "stream.h"

#include <errno.h>
#include <petri/debug-info.h>
#include <petri/live-heap.h>
#include <petri/loader-names.h>

#define ID_SIZE ((gsize) 8)

/* Nothing records where objects were allocated, so all name this empty trace. */
#define EMPTY_TRACE 1

typedef struct
{
  guint32 offset;
  PetriType type;
} Field;

/* The fields of an instance, in the dump's order: its own class's, then its superclass's. */
typedef struct
{
  gsize size; /* of their values in the dump */
  guint count;
  Field fields[];
} Layout;

typedef struct
{
  PetriStream *stream;
  const PetriObjectSet *objects;
  GPtrArray *classes;
  GPtrArray *layouts;  /* by class id */
  GHashTable *written; /* strings and frames, whose addresses are their ids */
} Writer;

static void
put (const Writer *self, guint64 value, gsize size)
{
  petri_stream_put (self->stream, value, size);
}

static void
put_object (const Writer *self, PetriRef ref)
{
  put (self, (guint64) petri_object_set_resolve (self->objects, ref) << PETRI_REF_SHIFT, ID_SIZE);
}

static void
put_class (const Writer *self, const PetriClass *klass)
{
  put (self, klass != NULL ? (guint64) petri_class_get_mirror (klass) << PETRI_REF_SHIFT : 0,
       ID_SIZE);
}

static void
put_string (const Writer *self, const char *text)
{
  put (self, (guintptr) text, ID_SIZE);
}

static void
put_type (const Writer *self, PetriType type)
{
  static const char codes[] = PETRI_HPROF_TYPES;

  put (self, strchr (codes, type) - codes, 1);
}

static gsize
get_value_size (PetriType type)
{
  return type == PETRI_TYPE_REFERENCE ? ID_SIZE : petri_type_get_size (type);
}

static inline void
put_field (const Writer *self, const PetriObject *object, Field field)
{
  gconstpointer value = petri_object_get_field (object, field.offset);
  guint size = petri_type_get_size (field.type);

  if (field.type == PETRI_TYPE_REFERENCE)
    put_object (self, *(const PetriRef *) value);
  else if (size == 4)
    put (self, *(const guint32 *) value, 4);
  else if (size == 8)
    put (self, *(const guint64 *) value, 8);
  else if (size == 2)
    put (self, *(const guint16 *) value, 2);
  else
    put (self, *(const guint8 *) value, 1);
}

static void
write_text (const Writer *self, guint64 id, const char *text)
{
  petri_stream_begin_record (self->stream, PETRI_HPROF_STRING, ID_SIZE + strlen (text));
  put (self, id, ID_SIZE);
  petri_stream_put_values (self->stream, text, strlen (text), 1);
}

static void
write_string (const Writer *self, const char *text)
{
  if (text != NULL && g_hash_table_add (self->written, (gpointer) text))
    write_text (self, (guintptr) text, text);
}

static void
write_loader_name (PetriLoader *loader, gpointer self)
{
  if (loader->object != NULL && *loader->object != PETRI_NULL)
    write_text (self, (guint64) *loader->object << PETRI_REF_SHIFT | PETRI_HPROF_LOADER_NAME_BIT,
                petri_loader_get_short_name (loader));
}

static gboolean
is_instance_field (const PetriField *field)
{
  return !(field->access & PETRI_ACC_STATIC);
}

static Layout *
make_layout (const PetriClass *klass)
{
  Layout *self = g_malloc0 (sizeof (Layout) + klass->instance_size * sizeof (Field));

  for (; klass != NULL; klass = klass->super)
    for (const PetriField *field = klass->fields; field < klass->fields + klass->field_count;
         field++)
      if (is_instance_field (field))
        {
          self->fields[self->count++] = (Field){ field->offset, field->type };
          self->size += get_value_size (field->type);
        }
  return self;
}

static void
add_class (PetriClass *klass, gpointer data)
{
  Writer *self = data;

  if (petri_class_is_primitive (klass))
    return;
  g_ptr_array_add (self->classes, klass);
  g_ptr_array_set_size (self->layouts, (gint) MAX (self->layouts->len, klass->id + 1));
  self->layouts->pdata[klass->id] = make_layout (klass);
}

static void
write_class_names (const Writer *self, const PetriClass *klass)
{
  write_string (self, klass->name);
  for (guint i = 0; i < klass->field_count; i++)
    write_string (self, klass->fields[i].name);
  petri_stream_begin_record (self->stream, PETRI_HPROF_LOAD_CLASS, 2 * (4 + ID_SIZE));
  put (self, klass->id, 4);
  put_class (self, klass);
  put (self, EMPTY_TRACE, 4);
  put_string (self, klass->name);
}

static void
write_frame (const Writer *self, const PetriFrame *frame)
{
  PetriMethod *method = frame->method;
  const char *file = petri_method_get_source_file (method);

  file = file != NULL ? file : "Unknown Source";
  write_string (self, method->name);
  write_string (self, method->descriptor);
  write_string (self, file);
  petri_stream_begin_record (self->stream, PETRI_HPROF_FRAME, 4 * ID_SIZE + 8);
  put (self, (guintptr) frame, ID_SIZE);
  put_string (self, method->name);
  put_string (self, method->descriptor);
  put_string (self, file);
  put (self, method->owner->id, 4);
  put (self, frame->bci >= 0 ? petri_method_get_line (method, frame->bci) : PETRI_HPROF_NATIVE_LINE,
       4);
}

/* Threads count from 1, and each one's trace has the next number. */
static void
write_trace (const Writer *self, guint thread_number, const PetriFrame *frames, guint count)
{
  for (guint i = 0; i < count; i++)
    if (g_hash_table_add (self->written, (gpointer) &frames[i]))
      write_frame (self, &frames[i]);
  petri_stream_begin_record (self->stream, PETRI_HPROF_TRACE, 12 + count * ID_SIZE);
  put (self, EMPTY_TRACE + thread_number, 4);
  put (self, thread_number, 4);
  put (self, count, 4);
  for (guint i = 0; i < count; i++)
    {
      petri_stream_reserve (self->stream, ID_SIZE);
      put (self, (guintptr) &frames[i], ID_SIZE);
    }
}

typedef struct
{
  const char *name;
  const PetriObject *holder;
  Field field;
} Static;

/* A mirror is dumped as a class and not as an instance, so what it refers to is listed among the
 * statics, under names such as <reflectionData>. */
static GArray *
list_statics (const Writer *self, const PetriClass *klass)
{
  const PetriClass *class_class = petri_base_classes.class;
  const PetriObject *mirror = petri_ref_get_object (petri_class_get_mirror (klass));
  PetriRef holder = klass->statics != NULL ? *klass->statics : PETRI_NULL;
  GArray *statics = g_array_new (FALSE, FALSE, sizeof (Static));

  for (const PetriField *field = klass->fields; field < klass->fields + klass->field_count; field++)
    if (!is_instance_field (field) && holder != PETRI_NULL)
      g_array_append_vals (
          statics,
          &(Static){ field->name, petri_ref_get_object (holder), { field->offset, field->type } },
          1);
  for (guint i = 0; i < class_class->field_count && statics->len < G_MAXUINT16; i++)
    {
      const PetriField *field = &class_class->fields[i];

      if (!is_instance_field (field) || field->type != PETRI_TYPE_REFERENCE)
        continue;

      PetriRef target = petri_collector_resolve (petri_heap.collector,
                                                 *petri_object_get_slot (mirror, field->offset));
      g_autofree char *name = g_strdup_printf ("<%s>", field->name);
      if (target != PETRI_NULL && target != holder)
        g_array_append_vals (
            statics, &(Static){ g_intern_string (name), mirror, { field->offset, field->type } },
            1);
    }
  return statics;
}

static void
write_static_names (const Writer *self, const PetriClass *klass)
{
  g_autoptr (GArray) statics = list_statics (self, klass);

  for (guint i = 0; i < statics->len; i++)
    write_string (self, g_array_index (statics, Static, i).name);
}

static void
put_members (const Writer *self, const PetriClass *klass, const GArray *statics, guint field_count)
{
  put (self, statics->len, 2);
  for (guint i = 0; i < statics->len; i++)
    {
      Static member = g_array_index (statics, Static, i);

      petri_stream_reserve (self->stream, ID_SIZE + 1 + get_value_size (member.field.type));
      put_string (self, member.name);
      put_type (self, member.field.type);
      put_field (self, member.holder, member.field);
    }
  petri_stream_reserve (self->stream, 2 + field_count * (ID_SIZE + 1));
  put (self, field_count, 2);
  for (guint i = 0; i < klass->field_count; i++)
    if (is_instance_field (&klass->fields[i]))
      {
        put_string (self, klass->fields[i].name);
        put_type (self, klass->fields[i].type);
      }
}

static void
write_class (const Writer *self, const PetriClass *klass)
{
  g_autoptr (GArray) statics = list_statics (self, klass);
  const Layout *layout = self->layouts->pdata[klass->id];
  guint field_count = 0;
  gsize length = 7 * ID_SIZE + 14;

  for (guint i = 0; i < klass->field_count; i++)
    field_count += is_instance_field (&klass->fields[i]);
  for (guint i = 0; i < statics->len; i++)
    length += ID_SIZE + 1 + get_value_size (g_array_index (statics, Static, i).field.type);

  petri_stream_begin_item (self->stream, PETRI_HPROF_CLASS, length + field_count * (ID_SIZE + 1));
  put_class (self, klass);
  put (self, EMPTY_TRACE, 4);
  put_class (self, klass->super);
  put_object (self, klass->loader->object != NULL ? *klass->loader->object : PETRI_NULL);
  for (guint unused = 0; unused < 4; unused++)
    put_object (self, PETRI_NULL);
  put (self, layout->size, 4);
  put (self, 0, 2);
  put_members (self, klass, statics, field_count);
}

static void
write_instance (const Writer *self, PetriRef ref, const PetriObject *object,
                const PetriClass *klass)
{
  const Layout *layout = self->layouts->pdata[klass->id];

  petri_stream_begin_item (self->stream, PETRI_HPROF_INSTANCE, 2 * ID_SIZE + 8 + layout->size);
  put_object (self, ref);
  put (self, EMPTY_TRACE, 4);
  put_class (self, klass);
  put (self, layout->size, 4);
  for (guint i = 0; i < layout->count; i++)
    put_field (self, object, layout->fields[i]);
}

/* How many of the array's elements fit a record. */
static gsize
count_elements (const PetriObject *array, const PetriClass *klass)
{
  gsize length = petri_object_get_length (array);
  gsize limit = PETRI_HPROF_CUT_ARRAY_BYTES / get_value_size (klass->element_type) + 1;

  if (length <= limit)
    return length;

  g_autofree char *name = petri_class_dup_java_name (klass->component);
  g_printerr ("petri: a heap dump holds 4 GB of an array at most, so one %s[] of %zu elements is "
              "cut to %zu\n",
              name, length, limit);
  return limit;
}

static void
write_array (const Writer *self, PetriRef ref, const PetriObject *array, const PetriClass *klass)
{
  gboolean has_references = klass->element_type == PETRI_TYPE_REFERENCE;
  gsize size = get_value_size (klass->element_type);
  gsize count = count_elements (array, klass);
  const PetriRef *elements = petri_object_get_elements (array);

  petri_stream_begin_item (self->stream,
                           has_references ? PETRI_HPROF_OBJECT_ARRAY : PETRI_HPROF_PRIMITIVE_ARRAY,
                           ID_SIZE + 8 + (has_references ? ID_SIZE : 1) + count * size);
  put_object (self, ref);
  put (self, EMPTY_TRACE, 4);
  put (self, count, 4);
  if (!has_references)
    {
      put_type (self, klass->element_type);
      petri_stream_put_values (self->stream, elements, count, size);
      return;
    }
  put_class (self, klass);
  for (gsize i = 0; i < count; i++)
    {
      petri_stream_reserve (self->stream, ID_SIZE);
      put_object (self, elements[i]);
    }
}

static void
write_object (const Writer *self, PetriRef ref)
{
  const PetriObject *object = petri_ref_get_object (ref);
  const PetriClass *klass = petri_classes[petri_object_get_class_id (object)];
  const PetriClass *mirrored =
      klass == petri_base_classes.class ? petri_object_set_find_class (self->objects, ref) : NULL;

  if (petri_class_is_array (klass))
    write_array (self, ref, object, klass);
  else if (mirrored == NULL || petri_class_is_primitive (mirrored))
    write_instance (self, ref, object, klass);
}

static void
write_root (const Writer *self, const PetriLiveRoot *root)
{
  gboolean has_thread = root->kind == PETRI_ROOT_FRAME || root->kind == PETRI_ROOT_THREAD;
  const PetriClass *klass = petri_object_set_find_class (self->objects, root->ref);
  PetriHprofItem tag = PETRI_HPROF_ROOT_JNI_GLOBAL;

  if (has_thread)
    tag = root->kind == PETRI_ROOT_FRAME ? PETRI_HPROF_ROOT_FRAME : PETRI_HPROF_ROOT_THREAD;
  else if (root->kind == PETRI_ROOT_CLASS && klass != NULL && !petri_class_is_primitive (klass))
    tag = PETRI_HPROF_ROOT_CLASS;
  else if (root->kind == PETRI_ROOT_HANDLE)
    tag = PETRI_HPROF_ROOT_UNKNOWN;

  gboolean has_more = has_thread || tag == PETRI_HPROF_ROOT_JNI_GLOBAL;
  petri_stream_begin_item (self->stream, tag, ID_SIZE + (has_more ? 8 : 0));
  put_object (self, root->ref);
  if (has_thread)
    {
      put (self, root->thread + 1, 4);
      put (self, root->kind == PETRI_ROOT_FRAME ? root->frame : EMPTY_TRACE + root->thread + 1, 4);
    }
  else if (has_more)
    put_object (self, PETRI_NULL);
}

static void
write_opening (const Writer *self, const PetriLiveRoots *found)
{
  petri_stream_put_values (self->stream, PETRI_HPROF_MAGIC, sizeof PETRI_HPROF_MAGIC, 1);
  put (self, ID_SIZE, 4);
  put (self, petri_clock_get_date () / 1000000, 8);
  write_string (self, PETRI_HPROF_SIGNATURE);
  petri_loaders_foreach (write_loader_name, (gpointer) self);
  for (guint i = 0; i < self->classes->len; i++)
    {
      write_class_names (self, self->classes->pdata[i]);
      write_static_names (self, self->classes->pdata[i]);
    }
  write_trace (self, 0, NULL, 0);
  for (guint i = 0; i < found->stacks->len; i++)
    {
      const GArray *frames = g_array_index (found->stacks, PetriLiveStack, i).frames;

      write_trace (self, i + 1, (PetriFrame *) frames->data, frames->len);
    }
}

gint64
petri_hprof_write (int descriptor)
{
  g_autofree PetriStream *stream = g_new0 (PetriStream, 1);
  g_autoptr (PetriObjectSet) objects = petri_object_set_new_all ();
  g_autoptr (PetriLiveRoots) found = petri_live_roots_new_with_unmounted ();
  g_autoptr (GPtrArray) classes = g_ptr_array_new ();
  g_autoptr (GPtrArray) layouts = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GHashTable) written = g_hash_table_new (NULL, NULL);
  Writer self = { stream, objects, classes, layouts, written };

  stream->cursor = stream->buffer;
  stream->descriptor = descriptor;
  petri_classes_foreach (add_class, &self);
  write_opening (&self, found);
  for (guint i = 0; i < classes->len; i++)
    write_class (&self, classes->pdata[i]);
  for (PetriRef ref = PETRI_NULL;
       stream->error == 0 && (ref = petri_object_set_next (objects, ref)) != PETRI_NULL;)
    write_object (&self, ref);
  for (guint i = 0; i < found->roots->len; i++)
    write_root (&self, &g_array_index (found->roots, PetriLiveRoot, i));
  petri_stream_begin_record (stream, PETRI_HPROF_END, 0);
  petri_stream_flush (stream);

  errno = stream->error;
  return stream->error == 0 ? stream->size : -1;
}

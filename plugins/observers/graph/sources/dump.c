/* Fills the model from an indexed HPROF file, Petri's or HotSpot's. */
#include "dump-layout.h"
#include "model/loaders.h"
#include "sources.h"

#define MAX_CLASS_DEPTH 1000
#define BYTES_BETWEEN_RESTS (8 << 20)

/* What the file says of a type, by the type's index. */
typedef struct
{
  const guint8 *declared_fields;
  gboolean is_laid_out;
  guint64 dumped_size; /* of an instance's fields in the file */
  guint64 size;        /* of an instance in memory */
} ClassRecord;

typedef struct
{
  PetriHeapGraph graph;
  PetriDumpIndex index;
  PetriDumpLayout layout;
  GMappedFile *file;
  GArray *records;
  GHashTable *types_by_id;
  PetriHeapType *array_types[128]; /* by their elements' type */
} Dump;

static const guint8 *
get_tag (const Dump *self, PetriNode node)
{
  return self->index.bytes + self->index.entries[node - 1].offset;
}

static const guint8 *
get_data (const PetriHeapGraph *graph, PetriNode node, guint32 *length)
{
  const Dump *self = (const Dump *) graph;
  const guint8 *tag = get_tag (self, node);
  const guint8 *body = tag + 1 + self->index.id_size + 4;

  if (*tag != PETRI_HPROF_INSTANCE)
    *length = (guint32) petri_dump_decode (body, 4);
  return body + 4 + (*tag == PETRI_HPROF_PRIMITIVE_ARRAY ? 1 : self->index.id_size);
}

static PetriNode
read_reference (const PetriHeapGraph *graph, const guint8 *slot)
{
  const PetriDumpIndex *index = &((const Dump *) graph)->index;

  return petri_dump_index_find (index, petri_dump_decode (slot, index->id_size));
}

static void
rest (const PetriHeapGraph *graph)
{
  petri_dump_index_rest (&((const Dump *) graph)->index);
}

static void
free_dump (PetriHeapGraph *graph)
{
  Dump *self = (Dump *) graph;

  petri_dump_index_clear (&self->index);
  g_clear_pointer (&self->file, g_mapped_file_unref);
  g_array_unref (self->records);
  g_hash_table_unref (self->types_by_id);
}

static PetriDumpCursor
open_at (const Dump *self, const guint8 *start)
{
  return (PetriDumpCursor){ start, self->index.bytes + self->index.length };
}

static const char *
get_text (Dump *self, guint64 id)
{
  PetriDumpCursor body = petri_dump_index_open (&self->index, self->index.strings, id);

  petri_dump_skip (&body, self->index.id_size);
  if (body.failed)
    return "?";
  return petri_heap_graph_keep_text (&self->graph, (const char *) body.next, body.end - body.next);
}

static const char *
read_text (Dump *self, PetriDumpCursor *cursor)
{
  return get_text (self, petri_dump_read (cursor, self->index.id_size));
}

static PetriHeapType *
find_type (const Dump *self, const guint8 *id)
{
  return g_hash_table_lookup (self->types_by_id,
                              GSIZE_TO_POINTER (petri_dump_decode (id, self->index.id_size)));
}

static ClassRecord *
get_record (const Dump *self, const PetriHeapType *type)
{
  return &g_array_index (self->records, ClassRecord, type->index);
}

static PetriHeapType *
add_type (Dump *self, const char *name)
{
  PetriHeapType *type = petri_heap_graph_add_type (&self->graph, name);

  g_array_append_vals (self->records, &(ClassRecord){ NULL }, 1);
  type->is_jdk = TRUE;
  if (type->element_type != 0 && type->element_type != PETRI_TYPE_REFERENCE)
    self->array_types[type->element_type] = type;
  if (self->graph.class_type == NULL && g_str_equal (type->name, "java.lang.Class"))
    self->graph.class_type = type;
  return type;
}

/* A class's record has its superclass, loader, signers and protection domain in a row. */
static const guint8 *
get_link (const Dump *self, const guint8 *tag, guint number)
{
  return tag + 1 + 4 + (1 + number) * self->index.id_size;
}

static void
add_statics (Dump *self, PetriHeapType *type, const guint8 *tag)
{
  static const char *const links[] = { "<super>", "<classLoader>", "<signers>",
                                       "<protectionDomain>" };
  PetriDumpCursor cursor = open_at (self, tag);

  petri_dump_index_skip_to_statics (&self->index, &cursor);
  for (guint64 count = petri_dump_read (&cursor, 2); count > 0; count--)
    {
      const char *name = read_text (self, &cursor);
      PetriType kind = petri_dump_read_type (&cursor);
      const guint8 *value =
          petri_dump_skip (&cursor, petri_dump_index_get_size (&self->index, kind));
      PetriHeapField field =
          petri_heap_field_new (name[0] == '<' ? NULL : type, name, kind, (guintptr) value);

      g_array_append_val (type->statics, field);
    }
  get_record (self, type)->declared_fields = cursor.next;
  for (guint i = 0; i < G_N_ELEMENTS (links); i++)
    {
      PetriHeapField field = petri_heap_field_new (NULL, links[i], PETRI_TYPE_REFERENCE,
                                                   (guintptr) get_link (self, tag, i));

      g_array_append_val (type->statics, field);
    }
}

static void
add_class (Dump *self, const guint8 *tag)
{
  guint64 id = petri_dump_decode (tag + 1, self->index.id_size);
  gpointer name = g_hash_table_lookup (self->index.class_names, GSIZE_TO_POINTER (id));
  PetriHeapType *type = add_type (self, get_text (self, GPOINTER_TO_SIZE (name)));

  type->mirror = petri_dump_index_find (&self->index, id);
  type->loader = read_reference (&self->graph, get_link (self, tag, 1));
  g_hash_table_insert (self->types_by_id, GSIZE_TO_POINTER (id), type);
  add_statics (self, type, tag);
}

static gboolean
link_classes (Dump *self, GError **error)
{
  const GPtrArray *tags = self->index.classes;

  for (guint i = 0; i < tags->len; i++)
    add_class (self, tags->pdata[i]);
  for (guint i = 0; i < tags->len; i++)
    ((PetriHeapType *) self->graph.types->pdata[i])->super =
        find_type (self, get_link (self, tags->pdata[i], 0));
  for (guint i = 0; i < tags->len; i++)
    {
      const PetriHeapType *type = self->graph.types->pdata[i];

      if (type->mirror == 0 || get_tag (self, type->mirror) != tags->pdata[i])
        return petri_dump_index_fail (&self->index, tags->pdata[i],
                                      "this class has no id of its own", error);
      for (guint depth = 0; type != NULL; type = type->super)
        if (++depth > MAX_CLASS_DEPTH)
          return petri_dump_index_fail (&self->index, tags->pdata[i],
                                        "this class has over 1000 superclasses", error);
    }
  if (self->graph.class_type == NULL)
    add_type (self, "java/lang/Class");
  return TRUE;
}

/* The file has a class's own fields before its superclass's, and the model the other way round. It
 * stops once they outgrow the @limit bytes that an instance has. */
static void
add_fields (Dump *self, PetriHeapType *type, const PetriHeapType *owner, guint64 limit)
{
  ClassRecord *record = get_record (self, type);
  PetriDumpCursor cursor = open_at (self, get_record (self, owner)->declared_fields);
  g_autoptr (GArray) own = g_array_new (FALSE, FALSE, sizeof (PetriHeapField));

  for (guint64 count = petri_dump_read (&cursor, 2); count > 0 && record->dumped_size <= limit;
       count--)
    {
      const char *name = read_text (self, &cursor);
      PetriHeapField field =
          petri_heap_field_new (owner, name, petri_dump_read_type (&cursor), record->dumped_size);

      g_array_append_val (own, field);
      record->dumped_size += petri_dump_index_get_size (&self->index, field.type);
      record->size += petri_dump_layout_get_size (&self->layout, field.type);
    }
  if (owner->super != NULL)
    add_fields (self, type, owner->super, limit);
  g_array_append_vals (type->fields, own->data, own->len);
}

/* Each of these returns the object's type, or NULL if the file contradicts itself. */

static const PetriHeapType *
read_instance (Dump *self, const guint8 *body, guint64 *size)
{
  PetriHeapType *type = find_type (self, body);
  guint64 dumped_size = petri_dump_decode (body + self->index.id_size, 4);

  if (type == NULL || type->element_type != 0)
    return NULL;

  ClassRecord *record = get_record (self, type);
  if (!record->is_laid_out)
    add_fields (self, type, type, dumped_size);
  record->is_laid_out = TRUE;
  *size = record->size + self->layout.header_size;
  return record->dumped_size == dumped_size ? type : NULL;
}

static const PetriHeapType *
read_array (Dump *self, PetriHprofItem tag, const guint8 *body, guint64 *size)
{
  PetriDumpCursor cursor = open_at (self, body);
  guint64 length = petri_dump_read (&cursor, 4);
  PetriType kind =
      tag == PETRI_HPROF_OBJECT_ARRAY ? PETRI_TYPE_REFERENCE : petri_dump_read_type (&cursor);
  const PetriHeapType *type =
      kind == PETRI_TYPE_REFERENCE ? find_type (self, cursor.next) : self->array_types[kind];

  if (type == NULL && kind != PETRI_TYPE_REFERENCE)
    type = add_type (self, (char[]){ '[', kind, '\0' });
  if (type == NULL || type->element_type != kind)
    return NULL;
  if (length * petri_dump_index_get_size (&self->index, kind) >= PETRI_HPROF_CUT_ARRAY_BYTES)
    petri_heap_graph_note (&self->graph,
                           "A dump holds 4 GB of an array at most, so one %s was cut to %lu "
                           "elements. It is larger than shown, and may hold more objects.",
                           type->short_name, length);
  *size = self->layout.element_offsets[kind]
          + length * petri_dump_layout_get_size (&self->layout, kind);
  return type;
}

static const PetriHeapType *
read_class (Dump *self, PetriNode node, guint64 *size)
{
  PetriHeapType *mirrored = find_type (self, get_tag (self, node) + 1);

  g_hash_table_insert (self->graph.mirrored, GUINT_TO_POINTER (node), mirrored);
  *size = self->layout.header_size;
  for (guint i = 0; i < mirrored->statics->len; i++)
    *size += petri_dump_layout_get_size (&self->layout,
                                         g_array_index (mirrored->statics, PetriHeapField, i).type);
  return self->graph.class_type;
}

static gboolean
add_objects (Dump *self, GError **error)
{
  guint64 work = 0;

  petri_dump_layout_find (&self->layout, &self->index, &self->graph);
  petri_heap_graph_set_size (&self->graph, self->index.count);
  for (PetriNode node = 1; node < self->graph.end; node++)
    {
      const guint8 *tag = get_tag (self, node), *body = tag + 1 + self->index.id_size + 4;
      const PetriHeapType *type;
      guint64 size = 0;

      if (*tag == PETRI_HPROF_CLASS)
        type = read_class (self, node, &size);
      else
        type = *tag == PETRI_HPROF_INSTANCE ? read_instance (self, body, &size)
                                            : read_array (self, *tag, body, &size);
      if (type == NULL)
        return petri_dump_index_fail (&self->index, tag, "this object does not fit its class",
                                      error);
      self->graph.type_indices[node] = type->index;
      size += -size % self->layout.alignment;
      self->graph.word_counts[node] = size / PETRI_OBJECT_ALIGNMENT;

      work += MIN (size, 1 << 16);
      if (work > BYTES_BETWEEN_RESTS)
        {
          rest (&self->graph);
          work = 0;
        }
    }
  return TRUE;
}

static void
add_root (Dump *self, PetriHeapRoot root)
{
  if (root.node != 0)
    g_array_append_val (self->graph.roots, root);
}

static gboolean
is_any (const char *name, const char *modern, const char *old)
{
  return g_str_equal (name, modern) || g_str_equal (name, old);
}

/* HotSpot lists only the boot loader's classes as roots, yet its other two loaders never die. A
 * hidden class may die before its loader. */
static void
classify (Dump *self, PetriHeapType *type)
{
  const char *loader =
      type->loader != 0 ? petri_node_get_type (&self->graph, type->loader)->name : "";
  gboolean is_platform = is_any (loader, "jdk.internal.loader.ClassLoaders$PlatformClassLoader",
                                 "sun.misc.Launcher$ExtClassLoader");
  gboolean is_application = is_any (loader, "jdk.internal.loader.ClassLoaders$AppClassLoader",
                                    "sun.misc.Launcher$AppClassLoader");

  type->is_jdk = type->loader == 0 || is_platform
                 || g_str_has_suffix (loader, ".DelegatingClassLoader")
                 || g_str_has_prefix (type->name, "petri.Heap");
  type->can_unload =
      (type->loader != 0 && !is_platform && !is_application) || strchr (type->name, '/') != NULL;
  if (!type->can_unload)
    add_root (self, (PetriHeapRoot){ PETRI_ROOT_CLASS, type->mirror });
}

static PetriHeapFrame
read_frame (Dump *self, guint64 id)
{
  const PetriDumpIndex *index = &self->index;
  PetriDumpCursor body = petri_dump_index_open (index, index->frames, id);
  PetriHeapFrame frame = { .bci = -1 };

  petri_dump_skip (&body, index->id_size);
  frame.method = read_text (self, &body);
  petri_dump_skip (&body, index->id_size);
  frame.file = read_text (self, &body);
  frame.owner = g_hash_table_lookup (
      self->types_by_id,
      g_hash_table_lookup (index->class_ids, GSIZE_TO_POINTER (petri_dump_read (&body, 4))));
  frame.line = (gint32) petri_dump_read (&body, 4);
  if (frame.owner == NULL)
    frame.owner = self->graph.class_type;
  return frame;
}

static void
add_stack (Dump *self, PetriNode thread, guint64 trace_number)
{
  GArray *frames = petri_heap_frames_new ();
  PetriDumpCursor trace = petri_dump_index_open (&self->index, self->index.traces, trace_number);

  /* Each trace serves once, so that a small file cannot ask for a huge number of frames. */
  g_hash_table_remove (self->index.traces, GSIZE_TO_POINTER (trace_number));
  petri_dump_skip (&trace, 12);
  while (trace.next < trace.end)
    {
      PetriHeapFrame frame = read_frame (self, petri_dump_read (&trace, self->index.id_size));

      g_array_append_val (frames, frame);
    }
  petri_heap_graph_add_stack (&self->graph, thread, frames);
}

/* A running method keeps its class loaded, though HotSpot's dumps do not say so. */
static void
add_running_classes (Dump *self, guint thread)
{
  const GArray *frames = g_array_index (self->graph.stacks, PetriHeapStack, thread).frames;

  for (guint i = 0; i < frames->len; i++)
    {
      const PetriHeapType *owner = g_array_index (frames, PetriHeapFrame, i).owner;

      if (owner->can_unload)
        add_root (self, (PetriHeapRoot){ PETRI_ROOT_FRAME, owner->mirror, thread, i,
                                         .is_of_class = TRUE });
    }
}

static PetriHeapRoot
make_frame_root (const Dump *self, PetriNode node, guint thread, guint frame)
{
  const GArray *frames = g_array_index (self->graph.stacks, PetriHeapStack, thread).frames;
  const PetriHeapType *owner = g_array_index (frames, PetriHeapFrame, frame).owner;

  return (PetriHeapRoot){ PETRI_ROOT_FRAME, node, thread, frame, "local", owner->mirror == node };
}

/* @stacks has each thread's index plus one, by its number. */
static void
read_root (Dump *self, const guint8 *tag, GHashTable *stacks)
{
  PetriDumpCursor rest_of_root = open_at (self, tag + 1 + self->index.id_size);
  PetriHeapRoot root = { PETRI_ROOT_HANDLE, read_reference (&self->graph, tag + 1) };
  gpointer thread_number = GSIZE_TO_POINTER (petri_dump_read (&rest_of_root, 4));
  guint64 detail = petri_dump_read (&rest_of_root, 4);
  guint stack = GPOINTER_TO_UINT (g_hash_table_lookup (stacks, thread_number));

  if (*tag == PETRI_HPROF_ROOT_THREAD && root.node != 0)
    {
      root.kind = PETRI_ROOT_THREAD;
      root.thread = self->graph.stacks->len;
      add_stack (self, root.node, detail);
      g_hash_table_insert (stacks, thread_number, GUINT_TO_POINTER (root.thread + 1));
    }
  else if (*tag == PETRI_HPROF_ROOT_FRAME && stack != 0
           && detail < g_array_index (self->graph.stacks, PetriHeapStack, stack - 1).frames->len)
    root = make_frame_root (self, root.node, stack - 1, (guint) detail);
  else if (*tag == PETRI_HPROF_ROOT_CLASS && petri_node_get_mirrored (&self->graph, root.node))
    root.kind = PETRI_ROOT_CLASS;
  else if (*tag == PETRI_HPROF_ROOT_JNI_GLOBAL)
    root.kind = PETRI_ROOT_GLOBAL;
  add_root (self, root);
}

static void
add_roots (Dump *self)
{
  g_autoptr (GHashTable) stacks = g_hash_table_new (NULL, NULL);
  const GPtrArray *tags = self->index.roots;

  for (guint i = 0; i < self->graph.types->len; i++)
    classify (self, self->graph.types->pdata[i]);

  /* Threads go first, because the roots of their frames name them. */
  for (guint pass = 0; pass < 2; pass++)
    for (guint i = 0; i < tags->len; i++)
      if ((*(const guint8 *) tags->pdata[i] == PETRI_HPROF_ROOT_THREAD) == (pass == 0))
        read_root (self, tags->pdata[i], stacks);
  for (guint i = 0; !self->index.is_petris && i < self->graph.stacks->len; i++)
    add_running_classes (self, i);
}

static void
take_loader_name (gpointer key, gpointer body, gpointer data)
{
  Dump *self = data;
  guint64 id = GPOINTER_TO_SIZE (key);
  PetriNode loader = petri_dump_index_find (&self->index, id ^ PETRI_HPROF_LOADER_NAME_BIT);

  if (!(id & PETRI_HPROF_LOADER_NAME_BIT) || loader == 0)
    return;

  PetriDumpCursor text = petri_dump_index_open (&self->index, self->index.strings, id);
  petri_dump_skip (&text, self->index.id_size);

  g_autofree char *name = g_utf8_make_valid ((const char *) text.next, text.end - text.next);
  petri_heap_graph_set_loader_name (&self->graph, loader, name);
}

static PetriHeapGraph *
read_dump (PetriDumpIndex contents, GMappedFile *file, GError **error)
{
  static const PetriHeapSource source = { get_data, read_reference, free_dump, .rest = rest };
  Dump *self = g_new0 (Dump, 1);
  g_autoptr (PetriHeapGraph) graph = &self->graph;

  petri_heap_graph_init (graph, &source);
  self->index = contents;
  self->file = file;
  self->records = g_array_new (FALSE, FALSE, sizeof (ClassRecord));
  self->types_by_id = g_hash_table_new (NULL, NULL);
  if (!petri_dump_index_build (&self->index, error))
    return NULL;

  graph->is_big_endian = TRUE;
  graph->reference_size = self->index.id_size;
  if (!link_classes (self, error) || !add_objects (self, error))
    return NULL;
  add_roots (self);
  if (self->index.is_petris)
    g_hash_table_foreach (self->index.strings, take_loader_name, self);
  petri_heap_graph_name_loaders (graph);
  return g_steal_pointer (&graph);
}

PetriHeapGraph *
petri_heap_graph_new_from_bytes (const guint8 *bytes, gsize length, GError **error)
{
  return read_dump ((PetriDumpIndex){ bytes, length }, NULL, error);
}

PetriHeapGraph *
petri_heap_graph_new_from_dump (const char *path, GError **error)
{
  GMappedFile *file = petri_dump_map (path, error);

  if (file == NULL)
    return NULL;

  gsize length = g_mapped_file_get_length (file);
  const char *bytes = length > 0 ? g_mapped_file_get_contents (file) : "";
  PetriHeapGraph *graph =
      read_dump ((PetriDumpIndex){ (const guint8 *) bytes, length, length > 0 }, file, error);
  g_prefix_error (error, "%s: ", path);
  return graph;
}

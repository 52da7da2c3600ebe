/* The one model that all views draw from: a heap as numbered nodes with typed slots. A source, the
 * running VM or an HPROF file, fills it. Values stay where they are, in the heap or in the file. */
#pragma once

#include <petri/live-heap.h>

#define PETRI_GRAPH_ERROR (g_quark_from_static_string ("petri-graph-error"))

/* Objects count from 1. As a slot's value 0 is null; among edges it is the node of all roots. */
typedef guint32 PetriNode;

typedef struct PetriHeapType PetriHeapType;

typedef struct
{
  const char *name;
  const PetriHeapType *owner; /* NULL for a link of the VM's own, such as <classLoader> */
  guintptr offset;            /* from the object's data; for a static, its address */
  PetriType type;
  gboolean is_weak;
} PetriHeapField;

struct PetriHeapType
{
  const char *name;       /* as Class.getTypeName () gives it */
  const char *short_name; /* without the package, or a hidden class's suffix */
  guint32 index;
  PetriNode mirror;
  PetriNode loader;
  PetriHeapType *super;
  PetriType element_type; /* 0 unless an array */
  gboolean is_jdk;
  gboolean can_unload;
  GArray *fields;  /* PetriHeapFields of an instance, inherited ones too */
  GArray *statics; /* the slots of the mirror */
};

typedef struct
{
  PetriRootKind kind;
  PetriNode node;
  guint thread; /* of a frame's root: indices into the stacks, and into that one's frames */
  guint frame;
  const char *local; /* the variable's name */

  /* It holds a class as a whole: that of a frame's method, or a permanent one in which no static
   * field is to blame. */
  gboolean is_of_class;
} PetriHeapRoot;

typedef struct
{
  const PetriHeapType *owner;
  const char *method;
  const char *file; /* may be NULL */
  gint line;        /* negative if unknown */
  gint bci;         /* negative if unknown */
  GArray *values;   /* its primitive locals, as PetriHeapFields with addresses; may be NULL */
} PetriHeapFrame;

typedef struct
{
  PetriNode thread;
  GArray *frames; /* of PetriHeapFrame, newest first; equal stacks share one */
} PetriHeapStack;

/* What only a running VM knows of an object. */
typedef struct
{
  guint id; /* the same in every picture */
  const char *space;
  gint region; /* -1 without regions */
  guint64 header;
  gboolean is_young;
  gboolean is_garbage;
  guint32 handle; /* the object's place in the pool; 0 where references are addresses */
  guint64 address;
  const char *moved_from; /* its space in the last picture that had it, if it has moved since */
} PetriPlacement;

/* An entry of a constant pool that some instruction names. */
typedef struct
{
  guint index;
  const char *kind; /* "Fieldref" */
  const char *symbolic;
  const char *direct; /* NULL until it is resolved */
  PetriNode object;   /* what it has been resolved to, if that is an object */
} PetriHeapConstant;

typedef struct
{
  const char *state; /* of the class: "initialised" */
  guint count;
  PetriHeapConstant constants[];
} PetriHeapPool;

typedef struct PetriHeapGraph PetriHeapGraph;

typedef struct
{
  /* Where an instance's fields or an array's elements are counted from. */
  const guint8 *(*get_data) (const PetriHeapGraph *self, PetriNode node, guint32 *length);
  PetriNode (*read_reference) (const PetriHeapGraph *self, const guint8 *slot);
  void (*free) (PetriHeapGraph *self);

  /* The rest may be NULL. */
  PetriPlacement (*locate) (PetriHeapGraph *self, PetriNode node);
  gboolean (*is_garbage) (const PetriHeapGraph *self, PetriNode node);
  gboolean (*was_drawn) (const PetriHeapGraph *self, PetriNode node);
  gsize (*get_metadata_bytes) (const PetriHeapGraph *self, PetriNode loader);
  PetriHeapPool *(*read_pool) (PetriHeapGraph *self, const PetriHeapType *type); /* to be freed */

  /* Called now and then during a pass over all nodes, to give back the memory behind it. */
  void (*rest) (const PetriHeapGraph *self);
} PetriHeapSource;

/* A source's own structure starts with this. */
struct PetriHeapGraph
{
  const PetriHeapSource *source;
  gboolean is_big_endian;
  guint reference_size;

  guint32 end; /* one past the last node */
  guint32 *type_indices;
  guint32 *word_counts;
  GPtrArray *types;
  const PetriHeapType *class_type; /* java.lang.Class */
  GHashTable *mirrored;            /* the type that a node is the mirror of */
  GArray *roots;
  GArray *stacks;
  GHashTable *distinct_frames; /* the .frames of those */
  GPtrArray *deaths;           /* labels of the objects that have died since they were drawn */
  GPtrArray *notes;            /* what every picture's caption must say about the source */
  GHashTable *loader_names;    /* by node */
  GStringChunk *texts;
};

void petri_heap_graph_init (PetriHeapGraph *self, const PetriHeapSource *source);
void petri_heap_graph_set_size (PetriHeapGraph *self, guint32 object_count);
void petri_heap_graph_free (PetriHeapGraph *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PetriHeapGraph, petri_heap_graph_free)

void petri_heap_graph_note (PetriHeapGraph *self, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* Keeps a printable copy of modified UTF-8, which may be malformed, as long as the graph. */
const char *petri_heap_graph_keep_text (PetriHeapGraph *self, const char *bytes, gsize length);

/* @name is in the VM's form: "[Ljava/lang/String;". */
PetriHeapType *petri_heap_graph_add_type (PetriHeapGraph *self, const char *name);
PetriHeapField petri_heap_field_new (const PetriHeapType *owner, const char *name, PetriType type,
                                     guintptr offset);

/* The second takes what the first has made, once that has been filled. */
GArray *petri_heap_frames_new (void);
void petri_heap_graph_add_stack (PetriHeapGraph *self, PetriNode thread, GArray *frames);

gboolean petri_heap_type_extends (const PetriHeapType *self, const char *name);

static inline const PetriHeapType *
petri_node_get_type (const PetriHeapGraph *graph, PetriNode node)
{
  return graph->types->pdata[graph->type_indices[node]];
}

static inline guint64
petri_node_get_size (const PetriHeapGraph *graph, PetriNode node)
{
  return (guint64) graph->word_counts[node] * PETRI_OBJECT_ALIGNMENT;
}

static inline gboolean
petri_node_is_virtual_thread (const PetriHeapGraph *graph, PetriNode node)
{
  return node != 0
         && petri_heap_type_extends (petri_node_get_type (graph, node),
                                     "java.lang.BaseVirtualThread");
}

/* NULL unless @node is a class. */
static inline const PetriHeapType *
petri_node_get_mirrored (const PetriHeapGraph *graph, PetriNode node)
{
  return g_hash_table_lookup (graph->mirrored, GUINT_TO_POINTER (node));
}

/* The slots of one node: an instance's fields, a class's statics or an array's elements. */
typedef struct
{
  const PetriHeapGraph *graph;
  const guint8 *data;
  const PetriHeapField *fields; /* NULL for an array */
  PetriType element_type;
  guint32 count;
} PetriSlots;

PetriSlots petri_node_get_slots (const PetriHeapGraph *graph, PetriNode node);

static inline PetriType
petri_slots_get_type (const PetriSlots *self, guint32 index)
{
  return self->fields != NULL ? self->fields[index].type : self->element_type;
}

static inline gboolean
petri_slots_is_weak (const PetriSlots *self, guint32 index)
{
  return self->fields != NULL && self->fields[index].is_weak;
}

/* A primitive's bits, or for a reference its node. */
guint64 petri_slots_read (const PetriSlots *self, guint32 index);

/* 0 for null and for a primitive. */
static inline PetriNode
petri_slots_get_target (const PetriSlots *self, guint32 index)
{
  return petri_slots_get_type (self, index) == PETRI_TYPE_REFERENCE
             ? (PetriNode) petri_slots_read (self, index)
             : 0;
}

/* -1 if there is none. */
gint petri_slots_find (const PetriSlots *self, const char *name);

/* What the field @name of @node, which the JDK declares, refers to; 0 if either is missing. */
PetriNode petri_node_follow (const PetriHeapGraph *graph, PetriNode node, const char *name);

/* The bits of the primitive field @name of @node; 0 if either is missing. */
guint64 petri_node_read_number (const PetriHeapGraph *graph, PetriNode node, const char *name);

/* Up to @limit characters of a String, printable; NULL for any other node. */
char *petri_node_dup_text (const PetriHeapGraph *graph, PetriNode node, guint limit);

/* Appends UTF-16, spelling out as Java escapes the characters that a picture cannot hold. */
void petri_append_printable (GString *text, const gunichar2 *chars, gsize count);

/* "int" for 'I'; NULL for a letter that is no primitive type's. */
const char *petri_get_primitive_name (char letter);

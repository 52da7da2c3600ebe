/* A program on the mock host, and beside it a model of what its heap must hold.
 *
 * Every operation changes both. Each object carries its node's number as its identity hash, so
 * after every pause the heap and the model can be walked side by side. */
#pragma once

#include "mock-host.h"

enum
{
  CLASS_EMPTY = PETRI_CLASS_ID_FIRST,
  CLASS_CELL,
  CLASS_PAIR,
  CLASS_RECORD,
  CLASS_WIDE,
  CLASS_VAST,
  CLASS_BYTES,
  CLASS_LONGS,
  CLASS_OBJECTS,
  CLASS_SOFT_REFERENCE,
  CLASS_WEAK_REFERENCE,
  CLASS_FINAL_REFERENCE,
  CLASS_PHANTOM_REFERENCE,
  CLASS_FIRST_UNLOADABLE, /* the ids from here to MOCK_CLASS_LIMIT are defined and unloaded */
};

typedef struct Node Node;
struct Node
{
  guint32 number;
  PetriClassId class_id;
  guint32 length;
  PetriRef decoy; /* a reference's value, kept in the object's numbers to tempt a careless scan */

  Node *referent;
  gboolean is_enqueued;
  gboolean is_recently_used; /* of a soft reference */

  guint visit; /* the last comparison that met it */
  gboolean is_safe_from_clearing;
  gboolean was_strong_in_pause; /* the last, or else it is newer */
  PetriRef ref;                 /* where that comparison met it */

  guint slot_count;
  Node *slots[];
};

/* An object and its node. It is good until the next allocation, unless a root holds it. */
typedef struct
{
  PetriRef ref;
  Node *node;
} Value;

#define NO_VALUE ((Value){ 0 })

typedef struct
{
  PetriMutator *mutator; /* the thread that runs now */
  gsize live_bytes;      /* at the last comparison */
  gsize peak_bytes;      /* the most that has been live */
  gsize new_bytes;       /* allocated since */
  guint64 layout;        /* a digest of where the objects were at each comparison */
  gboolean may_clear_soft;
} Model;

extern Model model;
extern guint model_allocations; /* in all trials; a sign of life */

void model_start (gsize initial_size, gsize maximum_size);
void model_stop (void);

/* Compares the heap with the model. */
void model_compare (void);

/* A new object; NO_VALUE when the heap is full. It may collect. */
Value model_new (PetriClassId id, guint32 length);

/* A Reference to what root number @root holds. */
Value model_new_reference (PetriClassId id, guint root);

/* Allocates @size bytes that nothing refers to. Returns FALSE when the heap is full. */
gboolean model_litter (gsize size);

/* Defines a class that can be unloaded, and returns an instance; NO_VALUE when no id is free. */
Value model_define_class (guint scratch_root);

Value model_get_root (guint index);
void model_set_root (guint index, Value value);
Value model_get_weak_root (guint index);
void model_set_weak_root (guint index, Value value);

Value model_load (Value holder, guint index);
void model_store (Value holder, guint index, Value value);
Value model_get_referent (Value reference);

/* As System.arraycopy, between two arrays of references. */
void model_copy_elements (Value from, Value to, guint count);

/* Takes a reference that the collector has handed over; NO_VALUE when there is none. */
Value model_take_pending (void);

/* As the finalizer thread: returns the referent of an enqueued final reference, and clears it. */
Value model_finalize (Value reference);

void model_collect (PetriRequest request);

/* For the comparison. */

typedef struct
{
  Node *roots[MOCK_STRONG_ROOTS];
  Node *weak_roots[MOCK_WEAK_ROOTS];
  Node *class_objects[MOCK_CLASS_LIMIT];
  GPtrArray *nodes; /* by number */
} ModelGraph;

extern ModelGraph model_graph;

PetriObject *model_get_object (PetriRef ref);
Node *model_find_node (const PetriObject *object);
PetriRef *model_get_slot (PetriObject *object, const Node *node, guint index);
const char *model_get_class_name (PetriClassId id);

/* The offset of the first word of @object that holds a number other than its own, or 0. */
gsize model_find_damage (PetriObject *object, const Node *node);

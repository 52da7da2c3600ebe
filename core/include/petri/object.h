/* The object model: references, headers, and the table of shapes.
 *
 * The heap lies in the lowest 32 GB of the address space, so a direct reference is an address
 * divided by eight, and null is address zero. */
#pragma once

#include <glib.h>

/* What frames, roots and fields hold. A place that holds one is a slot: PetriRef *. */
typedef guint32 PetriRef;
typedef guint32 PetriClassId;

#define PETRI_NULL ((PetriRef) 0)
#define PETRI_REF_SHIFT 3
#define PETRI_OBJECT_ALIGNMENT 8
#define PETRI_HEAP_ADDRESS_LIMIT (G_GUINT64_CONSTANT (32) << 30)

/* An object at its present address, which is good until the next safepoint. */
typedef struct
{
  guint64 header;
} PetriObject;

#define PETRI_FIELDS_OFFSET 8
#define PETRI_ARRAY_LENGTH_OFFSET 8
#define PETRI_ARRAY_ELEMENTS_OFFSET 16

/* The header. Outside pauses it changes only atomically.
 *
 *   63      42 41    11 10  7 6       4  3               2          1  0
 *   | class id | hash   | age | collector | self-forwarded | forwarded | lock |
 *
 * A forwarded header keeps the class id, and holds the copy's reference in bits 10 to 41. */
#define PETRI_HEADER_LOCK_MASK G_GUINT64_CONSTANT (3)
#define PETRI_HEADER_UNLOCKED 0
#define PETRI_HEADER_THIN_LOCKED 1 /* on its owner's lock stack */
#define PETRI_HEADER_INFLATED 2    /* has a monitor in the side table */
#define PETRI_HEADER_FORWARDED G_GUINT64_CONSTANT (4)
#define PETRI_HEADER_SELF_FORWARDED G_GUINT64_CONSTANT (8)
#define PETRI_HEADER_COLLECTOR_SHIFT 4
#define PETRI_HEADER_COLLECTOR_MASK (G_GUINT64_CONSTANT (7) << PETRI_HEADER_COLLECTOR_SHIFT)
#define PETRI_HEADER_AGE_SHIFT 7
#define PETRI_MAX_AGE 15
#define PETRI_HEADER_AGE_MASK ((guint64) PETRI_MAX_AGE << PETRI_HEADER_AGE_SHIFT)
#define PETRI_HEADER_HASH_SHIFT 11 /* zero until a hash is asked for */
#define PETRI_HEADER_HASH_MASK ((guint64) G_MAXINT32 << PETRI_HEADER_HASH_SHIFT)
#define PETRI_HEADER_FORWARDEE_SHIFT 10
#define PETRI_HEADER_CLASS_SHIFT 42
#define PETRI_CLASS_ID_LIMIT (1u << 22)

/* Id 0 is no class, so zeroed memory is no object. Fillers plug gaps, to keep a space walkable. */
#define PETRI_CLASS_ID_FILLER_WORD 1  /* 8 bytes */
#define PETRI_CLASS_ID_FILLER_ARRAY 2 /* an array of 8-byte elements */
#define PETRI_CLASS_ID_FIRST 3

/* How a java.lang.ref.Reference holds its referent. */
typedef enum
{
  PETRI_STRENGTH_STRONG, /* not a Reference */
  PETRI_STRENGTH_SOFT,
  PETRI_STRENGTH_WEAK,
  PETRI_STRENGTH_FINAL,
  PETRI_STRENGTH_PHANTOM,
} PetriStrength;

#define PETRI_SHAPE_STRENGTH_MASK 7      /* a PetriStrength; the referent is in no map */
#define PETRI_SHAPE_REFERENCE_ARRAY 8    /* every element is a slot */
#define PETRI_SHAPE_HAS_FURTHER_SLOTS 16 /* see PetriShapeTable.further_slots */
#define PETRI_SHAPE_MAP_SLOTS 32

/* All that tracing needs to know of a class. With no flag set, the map tells the whole story. */
typedef struct
{
  guint32 reference_map; /* bit N: there is a strong slot at PETRI_FIELDS_OFFSET + 4 * N */
  guint16 base_words;    /* the size in 8-byte words, without elements */
  guint8 element_size;   /* 0 unless an array */
  guint8 flags;
} PetriShape;

/* Both arrays are indexed by class id, and never move. */
typedef struct
{
  PetriShape shapes[PETRI_CLASS_ID_LIMIT];
  /* The byte offsets of the strong slots that lie beyond the map, ended by 0. */
  const guint32 *further_slots[PETRI_CLASS_ID_LIMIT];
} PetriShapeTable;

/* Only for direct references; the runtime uses petri_ref_get_object () from heap.h. */
static inline PetriObject *
petri_direct_ref_get_object (PetriRef ref)
{
  return (PetriObject *) ((guintptr) ref << PETRI_REF_SHIFT);
}

/* Only for collectors. */
static inline PetriRef
petri_object_get_direct_ref (const PetriObject *object)
{
  return (PetriRef) ((guintptr) object >> PETRI_REF_SHIFT);
}

static inline PetriClassId
petri_header_get_class_id (guint64 header)
{
  return (PetriClassId) (header >> PETRI_HEADER_CLASS_SHIFT);
}

static inline guint64
petri_header_for_class (PetriClassId id)
{
  return (guint64) id << PETRI_HEADER_CLASS_SHIFT;
}

static inline guint
petri_header_get_age (guint64 header)
{
  return (guint) ((header & PETRI_HEADER_AGE_MASK) >> PETRI_HEADER_AGE_SHIFT);
}

static inline gint32
petri_header_get_hash (guint64 header)
{
  return (gint32) ((header & PETRI_HEADER_HASH_MASK) >> PETRI_HEADER_HASH_SHIFT);
}

static inline PetriRef
petri_header_get_forwardee (guint64 header)
{
  return (PetriRef) (header >> PETRI_HEADER_FORWARDEE_SHIFT);
}

static inline guint64
petri_header_forwarded_to (guint64 header, PetriRef copy)
{
  return petri_header_for_class (petri_header_get_class_id (header))
         | (guint64) copy << PETRI_HEADER_FORWARDEE_SHIFT | PETRI_HEADER_FORWARDED;
}

static inline guint64
petri_object_get_header (const PetriObject *object)
{
  return __atomic_load_n (&object->header, __ATOMIC_RELAXED);
}

static inline PetriClassId
petri_object_get_class_id (const PetriObject *object)
{
  return petri_header_get_class_id (petri_object_get_header (object));
}

static inline gpointer
petri_object_get_field (const PetriObject *object, gsize offset)
{
  return (char *) object + offset;
}

static inline PetriRef *
petri_object_get_slot (const PetriObject *object, gsize offset)
{
  return petri_object_get_field (object, offset);
}

static inline gint32
petri_object_get_length (const PetriObject *array)
{
  return *(gint32 *) petri_object_get_field (array, PETRI_ARRAY_LENGTH_OFFSET);
}

static inline gpointer
petri_object_get_elements (const PetriObject *array)
{
  return petri_object_get_field (array, PETRI_ARRAY_ELEMENTS_OFFSET);
}

/* The bytes of an object of this shape. @length counts only for arrays, so any value will do
 * for others, and a tracing loop needs no branch. */
static inline gsize
petri_shape_get_size (PetriShape shape, guint32 length)
{
  gsize bytes = (gsize) shape.base_words * 8 + (gsize) shape.element_size * length;
  return (bytes + PETRI_OBJECT_ALIGNMENT - 1) & ~(gsize) (PETRI_OBJECT_ALIGNMENT - 1);
}

static inline gsize
petri_object_get_size (const PetriShapeTable *table, const PetriObject *object)
{
  PetriShape shape = table->shapes[petri_object_get_class_id (object)];
  return petri_shape_get_size (shape, shape.element_size ? petri_object_get_length (object) : 0);
}

static inline gboolean
petri_object_is_filler (const PetriObject *object)
{
  return petri_object_get_class_id (object) < PETRI_CLASS_ID_FIRST;
}

/* Plugs the @size bytes at @start, which may be none and must be under 16 GB, with a filler. */
static inline void
petri_write_filler (gpointer start, gsize size)
{
  PetriObject *filler = start;

  if (size == 0)
    return;
  if (size >= PETRI_ARRAY_ELEMENTS_OFFSET)
    *(gint32 *) petri_object_get_field (filler, PETRI_ARRAY_LENGTH_OFFSET) =
        (gint32) ((size - PETRI_ARRAY_ELEMENTS_OFFSET) / 8);
  filler->header =
      petri_header_for_class (size >= PETRI_ARRAY_ELEMENTS_OFFSET ? PETRI_CLASS_ID_FILLER_ARRAY
                                                                  : PETRI_CLASS_ID_FILLER_WORD);
}

static inline void
petri_shape_table_add_fillers (PetriShapeTable *table)
{
  table->shapes[PETRI_CLASS_ID_FILLER_WORD] = (PetriShape){ .base_words = 1 };
  table->shapes[PETRI_CLASS_ID_FILLER_ARRAY] = (PetriShape){ .base_words = 2, .element_size = 8 };
}

typedef void (*PetriSlotFunc) (PetriRef *slot, gpointer data);

/* Calls @func on each strong slot of @object, in address order. With a constant @func, the C
 * compiler makes one loop of the two. */
static inline __attribute__ ((always_inline)) void
petri_object_foreach_slot (const PetriShapeTable *table, PetriObject *object, PetriSlotFunc func,
                           gpointer data)
{
  PetriClassId id = petri_object_get_class_id (object);
  PetriShape shape = table->shapes[id];
  PetriRef *fields = petri_object_get_slot (object, PETRI_FIELDS_OFFSET);

  for (guint32 map = shape.reference_map; map != 0; map &= map - 1)
    func (fields + __builtin_ctz (map), data);

  if (G_UNLIKELY (shape.flags & PETRI_SHAPE_HAS_FURTHER_SLOTS))
    for (const guint32 *offset = table->further_slots[id]; *offset != 0; offset++)
      func (petri_object_get_slot (object, *offset), data);

  if (shape.flags & PETRI_SHAPE_REFERENCE_ARRAY)
    {
      PetriRef *slot = petri_object_get_elements (object);
      for (PetriRef *end = slot + petri_object_get_length (object); slot < end; slot++)
        func (slot, data);
    }
}

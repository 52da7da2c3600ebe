/* The type checker's state. It runs through each method once, with types in place of values.
 *
 * The first fault stops it at the end of that instruction. Until then every operation is harmless,
 * so the rules need not test each step. */
#pragma once

#include "checker.h"

#include <petri/bytecode.h>
#include <petri/reader.h>

/* A verification type: a kind in the low four bits, and a number above them. */
typedef guint32 PetriVType;

/* The first nine are numbered as in a stack map. */
enum
{
  PETRI_V_TOP,
  PETRI_V_INT,
  PETRI_V_FLOAT,
  PETRI_V_DOUBLE,
  PETRI_V_LONG,
  PETRI_V_NULL,
  PETRI_V_UNINITIALISED_THIS,
  PETRI_V_NAMED,         /* a class or an array, with the number of its PetriVName */
  PETRI_V_UNINITIALISED, /* with the offset of its new instruction */
  PETRI_V_SECOND_HALF,   /* of a long or a double */
  PETRI_V_REFERENCE,     /* only ever wanted: any reference, initialised or not */
  PETRI_V_VOID,          /* only ever a method's result */
};

static inline PetriVType
petri_vtype_make (guint kind, guint number)
{
  return number << 4 | kind;
}

static inline guint
petri_vtype_get_kind (PetriVType type)
{
  return type & 15;
}

static inline guint
petri_vtype_get_number (PetriVType type)
{
  return type >> 4;
}

static inline gboolean
petri_vtype_is_wide (PetriVType type)
{
  return type == PETRI_V_LONG || type == PETRI_V_DOUBLE;
}

static inline guint
petri_vtype_get_width (PetriVType type)
{
  return petri_vtype_is_wide (type) ? 2 : 1;
}

typedef struct
{
  PetriVType type;
  PetriClass *klass; /* NULL until it had to be loaded */
  char text[];
} PetriVName;

/* A field's type is a result with no arguments. */
typedef struct
{
  PetriVType result;
  guint argument_count;
  guint argument_slots;
  PetriVType arguments[];
} PetriSignature;

/* The locals of a stack map, last first, so that maps can share those they have in common. */
typedef struct PetriMapLocal
{
  const struct PetriMapLocal *previous;
  PetriVType type;
  guint slot;
  gboolean has_uninitialised_this; /* here or before */
} PetriMapLocal;

typedef struct
{
  const PetriMapLocal *locals;
  guint depth;
  PetriVType stack[];
} PetriStackMap;

/* What is known of each offset in a method. */
typedef struct
{
  const PetriStackMap *map;
  guint16 length; /* 0 inside an instruction */
  gboolean starts_handler_range;
} PetriOffset;

/* Memory that is freed all at once. */
typedef struct
{
  GPtrArray *blocks;
  char *next;
  gsize room;
} PetriScratch;

typedef struct
{
  PetriThread *thread;
  PetriClass *klass;
  gboolean has_failed;
  PetriVerdict verdict;

  PetriScratch class_scratch;
  GPtrArray *names;
  GHashTable *names_by_text;
  GHashTable *signatures; /* by descriptor symbol */
  PetriVType *pool_types; /* of Class entries; 0 until needed */
  PetriVType this_type;
  PetriVType object_type;
  PetriVType throwable_type;

  PetriScratch method_scratch;
  PetriMethod *method;
  const PetriCode *code;
  PetriOffset *offsets;
  guint bci;
  GString *trace; /* NULL unless the method is traced */

  /* The current frame. */
  PetriVType *locals;
  guint locals_used; /* those from here on are all top */
  gboolean have_locals_changed;
  gboolean is_this_uninitialised;
  PetriVType *stack;
  guint depth;
  gboolean falls_through;
} PetriChecker;

/* checker.c */

gpointer petri_scratch_allocate (PetriScratch *self, gsize size); /* zeroed */
void petri_checker_check_handlers (PetriChecker *self);

/* faults.c */

void petri_checker_append_type (const PetriChecker *self, GString *text, PetriVType type);

/* Each of the rest returns FALSE. */

gboolean petri_checker_fail (PetriChecker *self, const char *fault);
gboolean petri_checker_fail_format (PetriChecker *self, const char *fault);

/* @found, at @place[@index], which may be NULL, is not assignable to @wanted. */
gboolean petri_checker_fail_type (PetriChecker *self, const char *fault, const char *place,
                                  guint index, PetriVType found, PetriVType wanted);

/* trace.c */

void petri_checker_begin_trace (PetriChecker *self, const char *const *patterns);
void petri_checker_trace_frame (PetriChecker *self); /* after an instruction */
void petri_checker_end_trace (PetriChecker *self);

/* types.c */

PetriVType petri_checker_name_type (PetriChecker *self, const char *text);
const char *petri_checker_get_name (const PetriChecker *self, PetriVType type); /* "" if unnamed */
PetriVType petri_checker_get_pool_type (PetriChecker *self, guint index);
PetriVType petri_checker_get_component (PetriChecker *self, PetriVType array);
PetriVType petri_vtype_for_primitive (char letter);
const PetriSignature *petri_checker_get_signature (PetriChecker *self, const char *descriptor);
gboolean petri_checker_is_assignable (PetriChecker *self, PetriVType from, PetriVType to);

/* frames.c */

void petri_checker_push (PetriChecker *self, PetriVType type);
PetriVType petri_checker_pop (PetriChecker *self, PetriVType wanted); /* returns what was there */
PetriVType petri_checker_get_local (PetriChecker *self, guint slot, PetriVType wanted);
void petri_checker_set_local (PetriChecker *self, guint slot, PetriVType type);
void petri_checker_replace (PetriChecker *self, PetriVType old, PetriVType type);

/* That the frame's locals and this stack suit the stack map at @target. */
void petri_checker_flow (PetriChecker *self, gint64 target, const PetriVType *stack, guint depth);
void petri_checker_adopt (PetriChecker *self, const PetriStackMap *map);

/* stack-maps.c: fills in the offsets' maps, and returns the one for the method's entry. */

const PetriStackMap *petri_checker_read_stack_maps (PetriChecker *self);

/* instructions.c and members.c */

void petri_checker_execute (PetriChecker *self, const guint8 *instruction);
void petri_checker_access_field (PetriChecker *self, const guint8 *instruction);
void petri_checker_invoke (PetriChecker *self, const guint8 *instruction);

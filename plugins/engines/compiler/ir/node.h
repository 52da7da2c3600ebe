/* Nodes, the instructions of the SSA form, and the frame states that lead back to bytecode. */
#pragma once

#include <petri/class.h>

typedef struct PetriBlock PetriBlock;
typedef struct PetriNode PetriNode;
typedef struct PetriState PetriState;

/* Several numbers side by side, as PetriNode.lane and .lanes describe them. Only the vectoriser
 * makes one, and none is live at a safepoint or a call. */
#define PETRI_TYPE_VECTOR ((PetriType) 'W')

typedef enum __attribute__ ((packed))
{
#define PETRI_IR_OP(NAME, name, traits) PETRI_IR_##NAME,
#include "ir/ops.def"
#undef PETRI_IR_OP
  PETRI_IR_OP_COUNT
} PetriIrOp;

typedef enum
{
  PETRI_TRAIT_FLOATING = 1 << 0,
  PETRI_TRAIT_PURE = 1 << 1,   /* its inputs decide its value */
  PETRI_TRAIT_PINNED = 1 << 2, /* they do not, but it may go if nothing uses it */
  PETRI_TRAIT_EFFECT = 1 << 3, /* stays even if nothing uses it */
  PETRI_TRAIT_COMMUTES = 1 << 4,
  PETRI_TRAIT_KILLS = 1 << 5,     /* any memory may differ after it */
  PETRI_TRAIT_SAFEPOINT = 1 << 6, /* has a state: objects may move, and the code be invalidated */
  PETRI_TRAIT_THROWS = 1 << 7,
  PETRI_TRAIT_ENDS_BLOCK = 1 << 8,
} PetriTraits;

typedef struct
{
  const char *name;
  PetriTraits traits;
} PetriIrOpInfo;

extern const PetriIrOpInfo petri_ir_ops[PETRI_IR_OP_COUNT];

/* A relation between two inputs of one type. Flipping the lowest bit negates it. */
typedef enum __attribute__ ((packed))
{
  PETRI_IF_EQUAL,
  PETRI_IF_NOT_EQUAL,
  PETRI_IF_LESS,
  PETRI_IF_GREATER_OR_EQUAL,
  PETRI_IF_GREATER,
  PETRI_IF_LESS_OR_EQUAL,
  PETRI_IF_BELOW, /* these four are unsigned */
  PETRI_IF_ABOVE_OR_EQUAL,
  PETRI_IF_ABOVE,
  PETRI_IF_BELOW_OR_EQUAL,
  PETRI_IF_SUBTYPE, /* both are class ids; the second is usually constant */
  PETRI_IF_NOT_SUBTYPE,
} PetriCondition;

/* Why compiled code gives up. */
typedef enum __attribute__ ((packed))
{
  PETRI_REASON_NULL_CHECK,
  PETRI_REASON_RANGE_CHECK, /* or a negative array length */
  PETRI_REASON_CAST,        /* or an array store */
  PETRI_REASON_DIVISION,
  PETRI_REASON_UNRESOLVED, /* or not initialised */
  PETRI_REASON_UNREACHED,  /* a path that the profile had never seen taken */
  PETRI_REASON_TYPE_PROFILE,
  PETRI_REASON_LOOP_PREDICATE, /* a check moved out of the loop that starts here */
  PETRI_REASON_INTRINSIC,      /* a case that the intrinsic leaves to the real method */
  PETRI_REASON_EXCEPTION,      /* see PetriState.catches */
  PETRI_REASON_HOT_THROW,      /* a check that fails so often that its exception should be cheap */
  PETRI_REASON_LONG_LOOP,      /* the loop that starts here needs a poll, or a long counter */
  PETRI_REASON_MERGED_CHECK,   /* a range check that also stands for later ones */
  PETRI_REASON_COUNT
} PetriReason;

/* The speculation to blame for a deoptimisation; see traps.h. */
typedef struct
{
  PetriMethod *method;
  guint16 bci;
  PetriReason reason;
} PetriTrap;

typedef enum
{
  PETRI_PLACE_IMMUTABLE = 1 << 0, /* never changes */
  PETRI_PLACE_UNSAFE = 1 << 1,    /* may overlap anything; a null base means address zero */
  PETRI_PLACE_ELEMENT = 1 << 2,   /* of an array */
  PETRI_PLACE_PRIVATE = 1 << 3,   /* no other kind of access sees it */
} PetriPlaceFlags;

/* The address is base + (index << scale) + offset. A base is an object, or a long for memory
 * outside the heap, which has no barriers. An index is a long, or an int that is not negative; a
 * field has the constant 0. A narrow load extends as Java does, and a narrow store truncates. */
typedef struct
{
  gint32 offset;
  guint8 scale;
  PetriType type;
  guint8 flags : 4;
  PetriBarrierPoint point : 4; /* of a BARRIER */
  PetriAccessKind kind : 4;    /* of a LOAD */
  PetriOrder order : 4;
  const PetriField *field; /* NULL unless known */
} PetriMemoryAccess;

static inline PetriMemoryAccess
petri_access_for_field (const PetriField *field)
{
  return (PetriMemoryAccess){
    .offset = (gint32) field->offset,
    .type = field->type,
    .order = field->access & PETRI_ACC_VOLATILE ? PETRI_ORDER_VOLATILE : PETRI_ORDER_PLAIN,
    .field = field,
  };
}

static inline PetriMemoryAccess
petri_access_for_element (PetriType type)
{
  return (PetriMemoryAccess){ PETRI_ARRAY_ELEMENTS_OFFSET,
                              (guint8) (g_bit_storage (petri_type_get_size (type)) - 1), type,
                              PETRI_PLACE_ELEMENT };
}

typedef enum
{
  PETRI_ROUND_TO_EVEN,
  PETRI_ROUND_DOWN,
  PETRI_ROUND_UP,
} PetriRounding;

typedef enum __attribute__ ((packed))
{
  PETRI_DISPATCH_DIRECT, /* exactly the method, which may be native or a linker */
  PETRI_DISPATCH_VIRTUAL,
  PETRI_DISPATCH_INTERFACE, /* throws if the receiver does not implement the method's interface */
  PETRI_DISPATCH_COMPUTED,  /* an extra last input is the PetriMethod to call */
} PetriDispatch;

typedef struct
{
  gint32 key;
  guint32 successor;
} PetriCase;

/* What is known of a value wherever it is available. */
typedef union
{
  struct /* an int or a long */
  {
    gint64 low;
    gint64 high;
  };
  struct /* a reference */
  {
    PetriClass *klass; /* NULL for any */
    guint8 is_exact;
    guint8 is_non_null;
    guint8 stable_dimensions; /* of a constant array whose elements are set only once */
  };
} PetriStamp;

struct PetriNode
{
  PetriIrOp op;
  PetriType type; /* INT, LONG, FLOAT, DOUBLE, REFERENCE, VECTOR or VOID */
  PetriType lane; /* what an operation on vectors works on, which may be BYTE or SHORT */
  guint8 lanes;   /* how many at once; 0 for any other node */
  gint8 spread;   /* of a vector's access: the elements from one lane's to the next's */
  PetriCondition condition;
  guint8 holds_if_unordered : 1; /* whether a condition on floats holds when one is NaN */
  guint8 must_be_fresh : 1;      /* an allocation whose stores leave their barriers out */
  guint8 assumes_failure : 1;    /* a guard whose state is right only if its test has failed */
  guint32 id;                    /* below PetriGraph.node_count */
  guint32 input_count;
  guint32 use_count; /* by nodes and states; good once petri_optimise () returns */
  PetriNode **inputs;
  PetriState *state; /* of a safepoint, GUARD or DEOPTIMISE; several nodes may share one */

  PetriBlock *block;
  PetriNode *previous;
  PetriNode *next;
  PetriNode *replacement; /* set by a pass in place of rewriting each use */
  gpointer note;          /* a pass's own; petri_graph_tidy () clears it */

  PetriStamp stamp;
  union
  {
    gint64 bits; /* a float's are in the low half */
    gint32 index;
    const PetriRef *root;
    PetriClass *klass;
    PetriMemoryAccess access;
    PetriTrap trap;
    struct
    {
      PetriMethod *method;
      PetriDispatch dispatch;
    } call;
    const struct PetriRoutine *function;
    struct
    {
      PetriCase *items; /* sorted by key */
      guint32 count;
    } cases;
  };
};

/* The number in the first of the cached boxes. */
#define PETRI_LOWEST_CACHED_BOX (-128)

/* A C function that compiled code calls. */
typedef struct PetriRoutine
{
  const char *name;
  gconstpointer address;
  PetriType result;
  PetriType writes;      /* a leaf's: the type of elements that it changes; VOID any, 0 none */
  const char *exception; /* the class that it throws, if one with no message may stand in */
} PetriRoutine;

/* An object that escape analysis has removed, as it stands at one point. Deoptimisation allocates
 * it, stores the values (which may be other virtual objects, in cycles), and takes its locks.
 *
 * A box has a second field, of type VOID, for the array of cached boxes. */
typedef struct
{
  PetriNode *identity; /* the VIRTUAL node that stands for it */
  PetriClass *klass;
  gint32 length; /* of an array */
  guint32 field_count;
  const PetriMemoryAccess *fields; /* only .offset and .type count; other fields are zero */
  PetriNode **values;
} PetriVirtualObject;

typedef enum __attribute__ ((packed))
{
  /* Run the instruction at .bci, whose operands are on the stack. The node's result is dropped. */
  PETRI_RESUME_AT,
  /* The invoke at .bci is under way, with its arguments popped: push its result, and go on. */
  PETRI_RESUME_AFTER,
} PetriResume;

/* An interpreter frame. Those of callers always resume after their call. */
struct PetriState
{
  PetriState *caller; /* NULL in the method being compiled; shared by many states */
  PetriMethod *method;
  guint16 bci;
  guint16 local_count;
  guint16 stack_count;
  guint16 lock_count;
  PetriResume resume;

  /* This frame or a caller's has a handler here, or holds a lock. If a node with such a state
   * throws and no TRY follows it, the frame deoptimises (PETRI_REASON_EXCEPTION, blaming this
   * method and bci) and the interpreter throws. Otherwise the frame is just unwound. */
  guint8 catches;

  guint32 mark; /* for walks; see petri_graph_new_mark () */
  guint64 note; /* what the walk that marked it found */

  /* Locals, then operands, then locked objects, oldest first (so a synchronized method's own lock
   * leads). NULL for a dead slot, and for the second slot of a long or double. */
  PetriNode **values;

  /* In a node's own state only: every virtual object that its chain of states mentions. */
  guint32 object_count;
  PetriVirtualObject *objects;
};

static inline gboolean
petri_type_is_floating (PetriType type)
{
  return type == PETRI_TYPE_FLOAT || type == PETRI_TYPE_DOUBLE;
}

static inline gboolean
petri_type_needs_vector_register (PetriType type)
{
  return petri_type_is_floating (type) || type == PETRI_TYPE_VECTOR;
}

static inline guint
petri_state_get_size (const PetriState *self)
{
  return (guint) self->local_count + self->stack_count + self->lock_count;
}

static inline gboolean
petri_node_has (const PetriNode *self, PetriTraits traits)
{
  return (petri_ir_ops[self->op].traits & traits) != 0;
}

/* Whether it is a load that later accesses must not pass, or a store that later loads must not. */
static inline gboolean
petri_node_synchronises (const PetriNode *self)
{
  return self->op == PETRI_IR_LOAD
             ? petri_order_fences[self->access.order].after_load != PETRI_FENCE_NONE
             : self->op == PETRI_IR_STORE
                   && petri_order_fences[self->access.order].after_store != PETRI_FENCE_NONE;
}

static inline gboolean
petri_node_is_constant (const PetriNode *self)
{
  return self->op == PETRI_IR_CONSTANT;
}

static inline PetriCondition
petri_condition_negate (PetriCondition self)
{
  return self ^ 1;
}

/* The condition that holds with the inputs exchanged. Not for subtype tests. */
PetriCondition petri_condition_mirror (PetriCondition self);

extern const char *const petri_condition_names[];
extern const char *const petri_barrier_point_names[];
extern const char *const petri_reason_names[PETRI_REASON_COUNT];

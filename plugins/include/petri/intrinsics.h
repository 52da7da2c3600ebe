/* What a class library tells the engines about its own methods and fields, so that they need know
 * none by name. It may change with core. Any thread may ask, and no answer reaches a safepoint. */
#pragma once

#include <petri/library.h>

/* A leaf function is the common case of a hot method, in C, for an engine to call without a frame.
 * It does the method's work and sets @result, or returns FALSE having done nothing, when the method
 * itself must be called. It neither throws nor reaches a safepoint. The receiver is not null, and
 * @result may be @arguments. */
typedef gboolean (*PetriLeaf) (PetriThread *thread, const PetriValue *arguments,
                               PetriValue *result);

/* What a leaf writes if it changes more than elements of arrays. */
#define PETRI_WRITES_FIELDS ((PetriType) '.')

typedef struct
{
  const char *name;
  const char *descriptor;
  PetriLeaf function;
  gboolean suits_compiler; /* otherwise compiled code does better by itself */
  PetriType writes; /* the type of array elements that it changes: VOID for any, 0 for none */
} PetriLeafMethod;

/* An intrinsic is a meaning that a compiler can build from its own operations. Each takes the
 * arguments in brackets, the receiver included; numbers have the types that the method gives. */
typedef enum
{
  PETRI_INTRINSIC_NONE,

  /* As the methods of Math, Integer and Long that have these names. */
  PETRI_INTRINSIC_SQRT,
  PETRI_INTRINSIC_ABS,
  PETRI_INTRINSIC_MIN,
  PETRI_INTRINSIC_MAX,
  PETRI_INTRINSIC_FLOOR,
  PETRI_INTRINSIC_CEIL,
  PETRI_INTRINSIC_RINT,
  PETRI_INTRINSIC_MULTIPLY_HIGH,
  PETRI_INTRINSIC_FLOOR_MOD,
  PETRI_INTRINSIC_MULTIPLY_EXACT, /* of longs */
  PETRI_INTRINSIC_FMA,
  PETRI_INTRINSIC_POW,
  PETRI_INTRINSIC_COMPRESS,
  PETRI_INTRINSIC_EXPAND,
  PETRI_INTRINSIC_TO_HALF, /* these two as Float.floatToFloat16 () and its inverse */
  PETRI_INTRINSIC_FROM_HALF,
  PETRI_INTRINSIC_BIT_COUNT,
  PETRI_INTRINSIC_LEADING_ZEROS,
  PETRI_INTRINSIC_TRAILING_ZEROS,
  PETRI_INTRINSIC_REVERSE_BYTES,
  PETRI_INTRINSIC_ROTATE_LEFT,
  PETRI_INTRINSIC_ROTATE_RIGHT,
  PETRI_INTRINSIC_RAW_BITS,    /* [number]: the same bits, as the type of the result */
  PETRI_INTRINSIC_BOX,         /* [number]; see get_box_cache () */
  PETRI_INTRINSIC_CHECK_INDEX, /* [index, length, ...]: the index, if it returns anything */

  /* As the methods of Object, Class, Thread and Reference. */
  PETRI_INTRINSIC_GET_CLASS,
  PETRI_INTRINSIC_IDENTITY_HASH,
  PETRI_INTRINSIC_CLONE,
  PETRI_INTRINSIC_IS_INSTANCE,
  PETRI_INTRINSIC_IS_ASSIGNABLE_FROM,
  PETRI_INTRINSIC_CAST,
  PETRI_INTRINSIC_GET_SUPERCLASS,
  PETRI_INTRINSIC_GET_MODIFIERS,
  PETRI_INTRINSIC_IS_ARRAY,
  PETRI_INTRINSIC_IS_PRIMITIVE,
  PETRI_INTRINSIC_IS_INTERFACE,
  PETRI_INTRINSIC_IS_HIDDEN,
  PETRI_INTRINSIC_CURRENT_THREAD,
  PETRI_INTRINSIC_SPIN_WAIT,
  PETRI_INTRINSIC_KEEP_ALIVE,
  PETRI_INTRINSIC_REFERS_TO,
  PETRI_INTRINSIC_CALLER_CLASS,      /* []: the class that called the method which asks */
  PETRI_INTRINSIC_ALLOCATE_INSTANCE, /* [any, class] */
  PETRI_INTRINSIC_IS_CONSTANT,       /* [object]: whether the compiler knows it */
  PETRI_INTRINSIC_FIRST_ARGUMENT,
  PETRI_INTRINSIC_NOTHING,

  /* On PetriThread.object, .carrier and .cache. */
  PETRI_INTRINSIC_CURRENT_CARRIER,
  PETRI_INTRINSIC_SET_CURRENT_THREAD, /* [carrier, thread] */
  PETRI_INTRINSIC_GET_THREAD_CACHE,
  PETRI_INTRINSIC_SET_THREAD_CACHE, /* [array] */

  PETRI_INTRINSIC_ARRAY_COPY,        /* as System.arraycopy () */
  PETRI_INTRINSIC_ARRAY_LENGTH,      /* [object] */
  PETRI_INTRINSIC_NEW_ARRAY,         /* [component class, length] */
  PETRI_INTRINSIC_BYTES_EQUAL,       /* [bytes, bytes], neither of them null */
  PETRI_INTRINSIC_BYTE_ARRAYS_EQUAL, /* the same, but either may be null */
  PETRI_INTRINSIC_BYTES_COMPARE,     /* as Latin-1 strings */
  PETRI_INTRINSIC_GET_CHAR,          /* [bytes, index of a pair], unchecked */
  PETRI_INTRINSIC_PUT_CHAR,          /* [bytes, index of a pair, char], unchecked */
  PETRI_INTRINSIC_CHARS_TO_BYTES, /* [chars, start, count]: a new array of their pairs of bytes */

  PETRI_INTRINSIC_ACQUIRE_FENCE,
  PETRI_INTRINSIC_RELEASE_FENCE,
  PETRI_INTRINSIC_FULL_FENCE,

  /* [any, object or null, offset, values]: an unchecked access, of the binding's type and order. */
  PETRI_INTRINSIC_LOAD,
  PETRI_INTRINSIC_STORE,
  PETRI_INTRINSIC_COMPARE_AND_SET,
  PETRI_INTRINSIC_COMPARE_AND_EXCHANGE,
  PETRI_INTRINSIC_FETCH_AND_ADD,
  PETRI_INTRINSIC_EXCHANGE,

  PETRI_INTRINSIC_FOREIGN_CALL, /* [arguments, entry point]; see plan_foreign_call () */
  PETRI_INTRINSIC_ROUND,        /* as Math.round () */

  PETRI_INTRINSIC_COUNT
} PetriIntrinsic;

typedef struct
{
  PetriIntrinsic intrinsic;
  PetriType type;
  PetriOrder order;
} PetriIntrinsicBinding;

typedef enum
{
  PETRI_FIELD_VARIES,
  PETRI_FIELD_IS_FIXED, /* a final that neither reflection nor the VM changes once it is set */
  PETRI_FIELD_IS_CALL_SITE_TARGET, /* the engine hears of each change */
} PetriConstancy;

#define PETRI_FOREIGN_WORDS 8
#define PETRI_FOREIGN_POINTERS 3

/* The places of a foreign call's arguments, besides the words, which count from zero. */
enum
{
  PETRI_FOREIGN_FIRST_POINTER = PETRI_FOREIGN_WORDS,
  PETRI_FOREIGN_NEXT_FLOAT = PETRI_FOREIGN_FIRST_POINTER + PETRI_FOREIGN_POINTERS,
  PETRI_FOREIGN_NOWHERE,
};

/* Compiled code puts each argument in its place, and calls .function (thread, .data, the words, the
 * pointers, the floats) for the result. An argument that is an object, or null, is followed by an
 * offset, and what is placed is the address that the two make. */
typedef struct
{
  gconstpointer function;
  gconstpointer data; /* lasts as long as the entry point */
  gboolean is_leaf;   /* it reaches no safepoint */
  guint8 places[32];
} PetriForeignCall;

struct PetriIntrinsics
{
  /* NULL if @method has none. */
  const PetriLeafMethod *(*find_leaf) (const PetriMethod *method);

  PetriIntrinsicBinding (*bind) (const PetriMethod *method);
  PetriConstancy (*get_constancy) (const PetriField *field);

  /* Where a box, such as an Integer, keeps its number. */
  const PetriField *(*get_box_field) (PetriClass *box);

  /* The array of shared boxes, from -128 up; null while there is none. */
  PetriRef (*get_box_cache) (PetriThread *thread, const PetriClass *box);

  /* Whether @method only passes calls on, and so is nobody's caller. */
  gboolean (*is_forwarder) (const PetriMethod *method);

  /* Returns FALSE if a call through @entry_point has too many arguments for a plan. */
  gboolean (*plan_foreign_call) (PetriRef entry_point, PetriForeignCall *plan);
};

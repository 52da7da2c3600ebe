/* Methods and fields. */
#pragma once

#include <petri/types.h>

/* Access flags, as in the class file. */
enum
{
  PETRI_ACC_PUBLIC = 0x0001,
  PETRI_ACC_PRIVATE = 0x0002,
  PETRI_ACC_PROTECTED = 0x0004,
  PETRI_ACC_STATIC = 0x0008,
  PETRI_ACC_FINAL = 0x0010,
  PETRI_ACC_SUPER = 0x0020,
  PETRI_ACC_SYNCHRONIZED = 0x0020,
  PETRI_ACC_VOLATILE = 0x0040,
  PETRI_ACC_BRIDGE = 0x0040,
  PETRI_ACC_TRANSIENT = 0x0080,
  PETRI_ACC_VARARGS = 0x0080,
  PETRI_ACC_NATIVE = 0x0100,
  PETRI_ACC_INTERFACE = 0x0200,
  PETRI_ACC_ABSTRACT = 0x0400,
  PETRI_ACC_STRICT = 0x0800,
  PETRI_ACC_SYNTHETIC = 0x1000,
  PETRI_ACC_ANNOTATION = 0x2000,
  PETRI_ACC_ENUM = 0x4000,
  PETRI_ACC_MODULE = 0x8000,
};

/* What the class library tells the VM of a member: see PetriLoadingHooks.amend_class (). */
typedef enum
{
  PETRI_MARK_CALLER_SENSITIVE = 1 << 0,
  PETRI_MARK_HIDDEN = 1 << 1,      /* left out of stack traces */
  PETRI_MARK_LAMBDA_FORM = 1 << 2, /* part of a method handle's workings */
  PETRI_MARK_FORCE_INLINE = 1 << 3,
  PETRI_MARK_DONT_INLINE = 1 << 4,
  PETRI_MARK_INTRINSIC_CANDIDATE = 1 << 5,
  PETRI_MARK_STABLE = 1 << 6,
  PETRI_MARK_INJECTED = 1 << 7,   /* a field of the VM's own, unseen by reflection */
  PETRI_MARK_WATCHED = 1 << 8,    /* engines report entry and exit; see linking.h */
  PETRI_MARK_REFERENT = 1 << 9,   /* the field of a Reference that is no strong slot */
  PETRI_MARK_TRACED = 1 << 10,    /* what its checks throw always has a stack trace */
  PETRI_MARK_CONTENDED = 1 << 13, /* a field to keep off the cache lines of the others */
  PETRI_MARK_OBSOLETE = 1 << 14,  /* a copy that keeps the body which redefinition has replaced */
  PETRI_MARK_REDEFINED = 1 << 15, /* its bytecode is no longer what the class was loaded with */
} PetriMarks;

/* A class file's bytes, which the class keeps. */
typedef struct
{
  const guint8 *data; /* NULL when absent */
  guint32 length;
} PetriBytes;

struct PetriField
{
  PetriClass *owner;
  const char *name; /* names and descriptors are symbols: see symbols.h */
  const char *descriptor;
  guint32 offset; /* in the instance, or in the owner's statics holder */
  guint16 access;
  guint16 marks;
  PetriType type;
  guint32 attributes_offset; /* in the class file; 0 for none */
};

typedef struct
{
  guint16 start;
  guint16 end;
  guint16 handler;
  guint16 class_index; /* 0 catches everything */
} PetriExceptionHandler;

typedef struct
{
  const guint8 *bytes; /* never rewritten */
  guint32 length;
  guint16 max_stack;
  guint16 max_locals;
  guint16 handler_count;
  const PetriExceptionHandler *handlers;
} PetriCode;

/* The signature-polymorphic methods that engines implement. The class library makes one
 * PetriMethod for each name and descriptor. See linking.h. */
typedef enum __attribute__ ((packed))
{
  PETRI_LINKER_NONE,
  PETRI_LINKER_INVOKE_BASIC, /* calls the receiver's code with the same arguments */
  PETRI_LINKER_STATIC, /* these four drop the last argument, and call the method that it names */
  PETRI_LINKER_SPECIAL,
  PETRI_LINKER_VIRTUAL,
  PETRI_LINKER_INTERFACE,
} PetriLinker;

/* A native method's body. The thread is running, and the method has a frame. The engine keeps the
 * references in @arguments up to date until it returns, so they serve as handles. It takes the
 * lock of a synchronized method, and drops any handles that the body leaves. */
typedef PetriValue (*PetriNative) (PetriThread *thread, PetriMethod *method, PetriValue *arguments);

#define PETRI_NO_TABLE_INDEX (-1)
#define PETRI_MAX_ARGUMENT_SLOTS 255

struct PetriMethod
{
  gconstpointer entry;      /* the engine's; starts as PetriEngine.initial_entry */
  gpointer engine_words[3]; /* start as NULL */

  PetriClass *owner;
  const char *name;
  const char *descriptor;
  const PetriType *parameter_types; /* without the receiver; ended by 0 */

  /* NULL until the class library binds it, and read anew for each call. */
  PetriNative native;
  gpointer native_data;

  /* In the vtable or, for an interface's method, in that interface's part of an itable. A method
   * that nothing can override may have none. */
  gint32 table_index;
  guint16 access;
  guint16 marks;
  guint16 argument_slots; /* with the receiver */
  PetriType return_type;
  PetriLinker linker;

  /* Some linked class overrides it. Set before PetriEngine.class_linked () hears of that class. */
  guint8 is_overridden;

  PetriType few_parameter_types[7]; /* where .parameter_types points, if they fit */
  guint32 attributes_offset;        /* in the class file; 0 for none */
  const PetriCode *code;            /* parsed on first use: see petri_method_get_code () */
};

/* NULL for a native or abstract method. No safepoint. */
const PetriCode *petri_method_get_code (PetriMethod *self);

/* The body of the attribute called @name. */
PetriBytes petri_method_get_attribute (PetriMethod *self, const char *name);
PetriBytes petri_field_get_attribute (PetriField *self, const char *name);

/* Fills in the types and slots, given the owner and the access flags. FALSE if it is malformed. */
gboolean petri_method_set_descriptor (PetriMethod *self, const char *descriptor);

/* Where the field descriptor that starts at @descriptor ends. It must be well formed. */
static inline const char *
petri_descriptor_skip_type (const char *descriptor)
{
  while (*descriptor == '[')
    descriptor++;
  return *descriptor == 'L' ? strchr (descriptor, ';') + 1 : descriptor + 1;
}

static inline PetriType
petri_descriptor_get_type (const char *descriptor)
{
  return *descriptor == '[' ? PETRI_TYPE_REFERENCE : (PetriType) *descriptor;
}

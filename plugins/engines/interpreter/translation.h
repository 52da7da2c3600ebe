/* The register form that the interpreter runs, and the frames that it runs in.
 *
 * A frame is a run of slots on the thread's slot stack, and fp points at the first:
 *
 *   | header | locals | lock | operand stack ...
 *            ^ fp               | header | the callee's locals ...
 *
 * Every write fills a whole slot, so that a later move of the slot never stalls. */
#pragma once

#include <engine/bytecode.h>
#include <engine/debugging.h>
#include <engine/interpreter.h>
#include <engine/runtime.h>
#include <petri/intrinsics.h>
#include <petri/vm.h>

#pragma GCC visibility push(hidden)

typedef enum __attribute__ ((packed))
{
#define PETRI_OPERATION(name, slots, flow) PETRI_DO_##name,
#include "operations.def"
#undef PETRI_OPERATION
  PETRI_OPERATION_COUNT
} PetriOperation;

/* Where an instruction leads. */
typedef enum
{
  PETRI_FLOW_NEXT,
  PETRI_FLOW_WIDE,       /* to the next, and it takes two units */
  PETRI_FLOW_CALL,       /* likewise, and it reads the call's arguments */
  PETRI_FLOW_ARGUMENTS,  /* to the next, and it reads the method's own arguments */
  PETRI_FLOW_BRANCH,     /* to the next, or by immediate bytes */
  PETRI_FLOW_JUMP,       /* by immediate bytes */
  PETRI_FLOW_SWITCH,     /* see petri_switch_get_jumps () */
  PETRI_FLOW_SUBROUTINE, /* to whatever follows an ENTER_SUBROUTINE with the same b */
  PETRI_FLOW_STOP,
} PetriFlow;

/* One unit of code. Resolving an instruction writes its other fields first and its handler last. */
typedef struct
{
  gconstpointer handler;
  union
  {
    struct
    {
      guint16 a;
      guint16 b;
      union
      {
        guint16 c;
        gint32 immediate;
      };
    };
    guint32 cell;    /* of the profile, for COUNT and COUNT_AND_JUMP */
    gint64 constant; /* in the second unit of CONSTANT_WIDE */
  };
} PetriInstruction;

/* Only a wide instruction, of four bytes, can name a local from this one on. So no code can use
 * more locals than the second. */
#define PETRI_FIRST_WIDE_LOCAL 256
#define PETRI_MAX_NAMED_LOCALS (PETRI_FIRST_WIDE_LOCAL + G_MAXUINT16 / 4)

#define PETRI_CALL_UNITS 2
#define PETRI_COPIED_ARGUMENTS 4

/* A call makes the callee's frame at slot head.b, and puts the result in slot head.a. It copies the
 * first few arguments itself; moves before it have put the others in place. */
typedef struct
{
  PetriInstruction head;
  union
  {
    PetriMethod *method;
    const PetriCall *resolved; /* for CALL_CHECKED */
  };
  union
  {
    guint16 arguments[PETRI_COPIED_ARGUMENTS];
    struct
    {
      guint16 receiver;
      guint16 offset; /* copying this slot, as if it were an argument, does no harm */
    } getter;
  };
} PetriCallInstruction;

/* GET_VOLATILE and PUT_VOLATILE keep the field's type above its offset. */
#define PETRI_VOLATILE_TYPE_SHIFT 24

/* A switch has immediate cases. After it come the jumps, the default's first, and then the keys; a
 * table has only its lowest. */
static inline gint32 *
petri_switch_get_jumps (const PetriInstruction *self)
{
  return (gint32 *) (self + 1);
}

static inline gint32 *
petri_switch_get_keys (const PetriInstruction *self)
{
  return petri_switch_get_jumps (self) + self->immediate + 1;
}

static inline PetriInstruction *
petri_instruction_jump (const PetriInstruction *self, gint32 bytes)
{
  return (PetriInstruction *) ((const char *) self + bytes);
}

/* Where a unit came from. */
typedef struct
{
  guint16 bci;
  PetriOperation operation; /* as first translated */
} PetriSite;

/* A method can have a translation of each kind. Their frames agree wherever a jump lands. */
typedef enum
{
  PETRI_TRANSLATION_QUICK,
  PETRI_TRANSLATION_PROFILING,
  PETRI_TRANSLATION_STEPWISE, /* profiles too, and fuses nothing: it can be entered at any bci */
  PETRI_TRANSLATION_PROBED,   /* stepwise, with probes; under a debugger there is no other kind */
} PetriTranslationKind;

typedef struct PetriTranslation PetriTranslation;
struct PetriTranslation
{
  PetriSite *sites;           /* by unit */
  guint32 *handler_units;     /* by row of the exception table */
  guint32 *entry_units;       /* by bci, where a jump may land; NULL in a quick translation */
  guint64 *reference_maps;    /* by unit; NULL until a collection needs them */
  PetriTranslation *quick;    /* the one that a profiling translation replaced */
  PetriTranslation *stepwise; /* a profiling translation's; NULL until needed */
  guint32 unit_count;
  guint32 body_start; /* the unit after the prologue */
  guint16 local_count;
  guint16 stack_base;
  gboolean has_subroutines;

  /* What handlers read comes last, to share a cache line with the first instructions. */
  const PetriLeafMethod *leaf;
  guint32 *cells; /* the profile's */
  PetriProfile *profile;
  PetriMethod *method; /* NULL in the frame that C code calls from */
  guint32 warmth;
  guint16 frame_size;

  PetriInstruction code[] __attribute__ ((aligned (16)));
};

typedef struct
{
  PetriTranslation *translation;
  PetriValue *caller;
  PetriInstruction *call;
} PetriFrameHeader;

#define PETRI_HEADER_SLOTS ((guint) (sizeof (PetriFrameHeader) / sizeof (PetriValue)))

static inline PetriFrameHeader *
petri_frame_get_header (PetriValue *fp)
{
  return (PetriFrameHeader *) fp - 1;
}

/* A place in a frame. A frame that is inside a call stands at the call's second unit. */
typedef struct
{
  PetriValue *fp;
  PetriInstruction *pc;
} PetriPosition;

static inline PetriTranslation *
petri_position_get_translation (PetriPosition self)
{
  return petri_frame_get_header (self.fp)->translation;
}

static inline PetriSite
petri_position_get_site (PetriPosition self)
{
  PetriTranslation *translation = petri_position_get_translation (self);
  return translation->sites[self.pc - translation->code];
}

static inline PetriFrame
petri_position_describe (PetriPosition self)
{
  PetriMethod *method = petri_position_get_translation (self)->method;

  return (PetriFrame){ method,
                       method->access & PETRI_ACC_NATIVE ? -1 : petri_position_get_site (self).bci,
                       self.fp };
}

/* The call that the bytecode at @bci makes, in a stepwise translation. */
static inline PetriInstruction *
petri_translation_find_call (PetriTranslation *self, guint bci)
{
  guint unit = self->entry_units[bci];

  while (self->sites[unit].operation != PETRI_DO_CALL_STATIC)
    unit++;
  return self->code + unit;
}

/* Stands in for a call that leads back to a watermark, in the header of its callee. */
typedef struct
{
  PetriInstruction head; /* its handler is PETRI_DIVERTED */
  PetriInstruction *call;
  PetriFrameHeader *callee;
  PetriInstruction next; /* PASS_WATERMARK */
} PetriDiversion;

#define PETRI_DIVERTED ((gconstpointer) 1)

static inline PetriPosition
petri_position_get_caller (PetriPosition self)
{
  PetriFrameHeader *header = petri_frame_get_header (self.fp);
  PetriInstruction *call = header->call;

  if (G_UNLIKELY (__atomic_load_n (&call->handler, __ATOMIC_RELAXED) == PETRI_DIVERTED))
    call = ((PetriDiversion *) call)->call;
  return (PetriPosition){ header->caller, call + 1 };
}

typedef struct
{
  PetriActivation parent;
  PetriPosition top; /* saved before anything that can reach a safepoint */
  gpointer older_interpreted;
} PetriInterpretedActivation;

extern const PetriActivationKind petri_interpreted_activation_kind;

/* The code of each operation. */
extern const gconstpointer *petri_handlers;

/* NULL when there is no compiler. */
extern const PetriTier *petri_tier;

/* None of these reaches a safepoint. */

/* NULL if the method's frame would be too large. */
PetriTranslation *petri_translation_new (PetriMethod *method, PetriTranslationKind kind);

/* The one that calls enter; NULL before the first call, and for an abstract method. */
static inline PetriTranslation *
petri_method_peek_translation (const PetriMethod *method)
{
  return __atomic_load_n (&method->engine_words[PETRI_METHOD_WORD_TRANSLATION], __ATOMIC_ACQUIRE);
}

PetriTranslation *petri_method_get_profiling_translation (PetriMethod *method);
PetriTranslation *petri_method_get_stepwise_translation (PetriMethod *method);

/* With the world stopped: every translation of a class's method, also those that only frames still
 * run. */
void petri_translations_foreach (void (*func) (PetriTranslation *translation, gpointer data),
                                 gpointer data);

/* With the world stopped: calls no longer enter the method's translations, and it has none. */
void petri_method_retire_translations (PetriMethod *method);

/* A bit for each slot that holds a reference which will still be used. */
const guint64 *petri_position_get_reference_map (PetriPosition self);

static inline guint
petri_translation_get_map_words (const PetriTranslation *self)
{
  return self->frame_size / 64U + 1;
}

/* A method that the compiler would rather inline must really run, to get a profile. */
static inline gboolean
petri_leaf_is_wanted (const PetriLeafMethod *leaf, gboolean is_profiled)
{
  return leaf != NULL && (leaf->suits_compiler || !is_profiled);
}

void petri_profiles_forget_classes (PetriClass *const *classes, gsize count);

/* The rest may reach a safepoint, and fail with an exception pending. */

/* Translates @method if need be. */
PetriTranslation *petri_method_get_translation (PetriThread *thread, PetriMethod *method);

/* Reading descriptors. */

/* The type at *@descriptor, which is advanced past it. */
static inline PetriType
petri_descriptor_read_type (const char **descriptor)
{
  const char *start = *descriptor;

  *descriptor = petri_descriptor_skip_type (start);
  return petri_descriptor_get_type (start);
}

static inline gboolean
petri_opcode_has_receiver (guint8 opcode)
{
  return opcode != PETRI_OP_INVOKESTATIC && opcode != PETRI_OP_INVOKEDYNAMIC;
}

#pragma GCC visibility pop

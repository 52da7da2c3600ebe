/* A compiled method: its machine code, and what the runtime needs to know about its frames. */
#pragma once

#include "ir/graph.h"
#include "runtime/code-cache.h"
#include "runtime/convention.h"

typedef enum __attribute__ ((packed))
{
  /* Calls of Java code, numbered as PetriDispatch is. .subject is the method that they name. */
  PETRI_SITE_DIRECT_CALL,
  PETRI_SITE_VIRTUAL_CALL,
  PETRI_SITE_INTERFACE_CALL,
  PETRI_SITE_COMPUTED_CALL,

  PETRI_SITE_RUNTIME, /* any other safepoint */
  PETRI_SITE_TRAP,    /* deoptimises; .subject is the method to blame */
  PETRI_SITE_FAULT,   /* likewise, when the instruction that starts a byte earlier meets null */
} PetriSiteKind;

/* A return address at which a frame may be seen. */
typedef struct
{
  guint32 offset;  /* in the code */
  guint32 handler; /* the offset at which an exception arrives, or 0 */
  guint32 scope;   /* the newest of the frames that it stands for, or 0 */

  /* Where its words start. Each of these three lists has its length first:
   *   the slots that hold references;
   *   value and register, for values that are not in their slots;
   *   value, class, length, field count and fields, for each virtual object. */
  guint32 words;

  gpointer subject;
  PetriGeneralRegisterSet
      reference_registers; /* saved just below the return address; see PetriCallout */
  guint16 trap_bci;
  PetriReason trap_reason;
  PetriSiteKind kind;
  PetriType result; /* of a call */
  guint8 catches;   /* as in PetriState */
} PetriSite;

/* An interpreter frame, as PetriState describes it. */
typedef struct
{
  PetriMethod *method;
  guint32 caller; /* or 0 */
  guint32 words;  /* where the numbers of its values start; value 0 is a dead one */
  guint16 bci;
  guint16 local_count;
  guint16 stack_count;
  guint16 lock_count : 15;
  PetriResume resume : 1;
} PetriInlinedFrame;

typedef enum __attribute__ ((packed))
{
  PETRI_VALUE_CONSTANT,
  PETRI_VALUE_ROOT,
  PETRI_VALUE_VARIABLE, /* in .slot, unless the site gives it a register */
  PETRI_VALUE_VIRTUAL,
} PetriValueKind;

typedef struct __attribute__ ((packed))
{
  PetriValueKind kind;
  PetriType type;
  union
  {
    gint64 bits;
    const PetriRef *root;
    guint slot;
  };
} PetriValueSource;

/* These lie among a site's words. */
typedef struct __attribute__ ((packed, aligned (2)))
{
  guint32 offset;
  guint16 type;
  guint16 value;
} PetriVirtualField;

typedef struct __attribute__ ((packed, aligned (2)))
{
  guint16 value;
  PetriClass *klass;
  gint32 length;
  guint16 field_count;
  PetriVirtualField fields[];
} PetriVirtualRecord;

typedef enum
{
  PETRI_CODE_CURRENT,
  PETRI_CODE_RETIRED, /* no call enters it, but frames may go on running it */
  PETRI_CODE_INVALID, /* its frames deoptimise when they are returned to */
} PetriCodeState;

struct PetriCompiledCode
{
  guint8 *start;
  guint32 size;
  guint32 frame_size;
  PetriSite *sites; /* by offset */
  guint32 site_count;
  guint32 class_count;
  guint16 *words;
  PetriInlinedFrame *scopes;
  PetriValueSource *values;
  guint32 value_count;

  PetriMethod *method;
  gint osr_bci;
  guint id;
  PetriCodeState state;
  gboolean is_bridge; /* see bridges.h */

  /* As in PetriGraph. */
  PetriMethod **methods;
  guint32 method_count;
  PetriClass **classes;
  PetriRef **roots;
  guint32 root_count;
  guint32 assumption_count;
  PetriAssumption *assumptions;

  GPtrArray *callers; /* the return addresses of the direct calls that lead here, or NULL */
  PetriRef *keeper;   /* a weak root, or NULL; see segments.c */
  gboolean has_weak_roots;
  gboolean is_in_tables;        /* dispatch tables may lead here */
  gboolean has_frames;          /* while sweeping */
  guint64 last_visit;           /* the latest walk that kept its classes and roots alive */
  PetriCompiledCode *next_loop; /* the method's other code for on-stack replacement */
};

/* What the compiler keeps for each method that it has heard of. */
typedef struct
{
  PetriCompiledCode *code;
  PetriCompiledCode *loops;
  guint32 selector; /* of an interface's method; see dispatch.h */
  guint32 compilations;
  guint16 loop_misses;       /* times that a loop was hot but had no code */
  guint16 interpreted_calls; /* from compiled code */
  guint8 is_queued;
  guint8 is_loop_queued;
  guint8 is_refused; /* it stays interpreted */
  guint8 are_loops_refused;
} PetriMethodRecord;

/* Guards every change to code, to what leads to it, and to method records. Whoever holds it
 * reaches no safepoint. */
extern GMutex petri_code_lock;

/* Rises, with the world stopped, whenever code becomes invalid. */
extern guint32 petri_code_invalidation_count;

PetriMethodRecord *petri_method_make_record (PetriMethod *method);

static inline PetriMethodRecord *
petri_method_get_record (PetriMethod *method)
{
  PetriMethodRecord *record =
      g_atomic_pointer_get (&method->engine_words[PETRI_METHOD_WORD_COMPILER]);

  return record != NULL ? record : petri_method_make_record (method);
}

/* The site at @return_address, which is in @self; NULL if there is none. */
static inline const PetriSite *
petri_code_find_site (const PetriCompiledCode *self, const guint8 *return_address)
{
  guint32 offset = return_address - self->start;
  const PetriSite *end = self->sites + self->site_count;
  const PetriSite *site = petri_code_cache_get_granule (return_address - 1)->hint;

  while (site < end && site->offset < offset)
    site++;
  return site < end && site->offset == offset ? site : NULL;
}

/* Once it has its sites: gives each of its granules the first whose call ends there or later. */
void petri_code_index_sites (const PetriCompiledCode *self);

/* Gives @self, which has its method, room in the code cache and fills it; FALSE if there is none.
 */
gboolean petri_code_place (PetriCompiledCode *self, const PetriAssembler *assembler, gsize size);

/* Frees code that was never installed. */
void petri_code_free (PetriCompiledCode *self);

/* Makes calls and loops enter @self. Returns FALSE if an assumption has failed already. */
gboolean petri_code_install (PetriThread *thread, PetriCompiledCode *self);

/* Stops calls and loops from entering @self; they go back to the interpreter. */
void petri_code_retire (PetriCompiledCode *self, const char *why);

/* Records a failed speculation, and retires @self if it should be compiled again. */
void petri_code_blame (PetriCompiledCode *self, PetriTrap trap);

/* Retires @self, and makes its frames deoptimise. Stops the world. */
void petri_code_invalidate (PetriThread *thread, PetriCompiledCode *self, const char *why);

/* The same for all code but bridges, with the world stopped. */
void petri_code_invalidate_all (const char *why);

/* Likewise for the code, current or not, that @is_affected picks. */
void petri_code_invalidate_if (gboolean (*is_affected) (PetriCompiledCode *code, gpointer data),
                               gpointer data, const char *why);

/* Frees the retired code that no frame is running, if there is enough of it or @is_urgent. Returns
 * whether it stopped the world to do so. */
gboolean petri_code_sweep (PetriThread *thread, gboolean is_urgent);

/* As in PetriEngine. */
void petri_code_class_linked (PetriThread *thread, PetriClass *klass);
void petri_code_call_site_changed (PetriThread *thread, PetriRef call_site);
void petri_code_classes_unloading (PetriClass *const *classes, gsize count);

/* At the end of a pause that may have cleared weak roots. */
void petri_code_drop_dead (void);

typedef struct
{
  void (*trapped) (const PetriCompiledCode *code, PetriTrap trap);
  void (*retired) (const PetriCompiledCode *code, const char *why);
} PetriCodeListener;

void petri_code_start (const PetriCodeListener *listener);

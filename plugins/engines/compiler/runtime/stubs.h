/* The machine code through which compiled methods are entered, and leave for C. */
#pragma once

#include "runtime/convention.h"
#include "runtime/kept-locks.h"

/* The address of a return address. A compiled frame's stack pointer is just above. */
typedef guint8 **PetriReturnSlot;

/* What a callout stub leaves on the stack: every register, for its C function to read and change.
 * The function returns the slot to return through, which is usually .return_address. */
typedef struct
{
  PetriValue registers[PETRI_REGISTER_COUNT];
  guint8 *spare; /* returning through this jumps there, as if it had been called instead */
  guint8 *return_address;
} PetriCallout;

typedef PetriReturnSlot (*PetriCalloutFunc) (PetriThread *thread, PetriCallout *callout);

/* What the allocation stub takes, in one register. */
typedef union
{
  struct
  {
    gint32 length;
    PetriClassId id : 31;
    guint32 must_be_fresh : 1; /* the stores that follow leave their barriers out */
  };
  gint64 bits;
} PetriAllocationRequest;

/* Both result registers, as C returns them. */
typedef struct
{
  gint64 general;
  double vector;
} PetriResults;

/* What a frame pointer points to. */
typedef struct
{
  gconstpointer next;
  gconstpointer return_address;
} PetriFrameLink;

/* A run of compiled frames. */
typedef struct
{
  PetriActivation base;
  PetriReturnSlot top; /* of the newest frame; set whenever compiled code leaves for a safepoint */
  gpointer bottom;     /* the stack pointer for the entry stub to go back to */

  PetriKeptLocks kept_locks;

  /* Only when it began in a loop. */
  gboolean is_loop;
  gconstpointer next_loop; /* code to go on with once it has returned, or NULL */
  const PetriValue *next_locals;

  /* Only under compiler.frame-pointers. C keeps none, so this leads a profiler past it, to the
   * compiled frames before. */
  PetriFrameLink link;
} PetriCompiledActivation;

/* Calls @code, with @registers in the registers of their numbers and @stacked on the stack. The
 * scratch register gets its value too: code for a loop finds the locals there. */
typedef PetriResults (*PetriEnterFunc) (PetriThread *thread, gconstpointer code,
                                        const PetriValue *registers, const PetriValue *stacked,
                                        gsize stacked_count);

typedef struct
{
  gconstpointer enter; /* a PetriEnterFunc */

  /* Where patched return addresses point. */
  gconstpointer invalid_return;

  /* Callouts, which keep every register. Arguments and results are in the scratch register. */
  gconstpointer resolve; /* stands in for a callee; see PETRI_COMPUTED_CALLEE */
  gconstpointer unwind;  /* with the exception pending, as if the callee had thrown it */
  gconstpointer overflow;
  gconstpointer trap;
  gconstpointer stress;
  gconstpointer poll;
  gconstpointer poll_keeping_result; /* at the return of a reference */
  gconstpointer allocate;            /* takes a PetriAllocationRequest, and gives the object */
  gconstpointer lock; /* this and the next may change what their instruction destroys */
  gconstpointer unlock;
  gconstpointer release_locks; /* the kept ones */
  gconstpointer barrier;       /* takes the function; the PetriAccess is on top of the stack */

  /* Called in place of a method: makes room for as many bytes of a continuation's frames as the
   * scratch register says, and is then a callout from the newest of them. */
  gconstpointer thaw;
} PetriStubs;

extern PetriStubs petri_stubs;

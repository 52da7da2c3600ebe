/* What the parts of the observer share. The overview is in races.c. */
#pragma once

#include <petri/vm.h>

typedef enum
{
  ACCESS_NONE, /* or only to the stack, or to constants */
  ACCESS_READ,
  ACCESS_WRITE,
  ACCESS_UPDATE, /* reads and writes in one instruction, but not atomically */
  ACCESS_ATOMIC,
} AccessKind;

typedef void (*AccessFunc) (guint8 *instruction, AccessKind kind);

/* Gives up the turn for so long, on the virtual clock. */
static inline void
races_sleep (gint64 nanoseconds)
{
  static const guint32 never;

  petri_scheduler_wait (&never, 0, petri_clock_get_deadline (nanoseconds));
}

/* code.c: calls @func on each instruction that accesses memory, in the shared object that holds
 * @address, and makes that object's code writable. */
gboolean races_open_code (gconstpointer address, AccessFunc func, GError **error);

/* locks.c: lets a thread lose its turn while it holds a GMutex. @scheduler is any address in the
 * scheduler's plugin. */
void races_make_locks_cooperative (gconstpointer scheduler);

/* The same for the POSIX mutexes of one plugin. */
void races_make_own_locks_cooperative (gconstpointer plugin);

/* The processor's folder has the rest. */

/* In place of an instruction's first byte, this raises SIGSEGV. */
extern const guint8 races_trap;

/* Returns the instruction's length, or 0 if it is none. */
guint races_decode (const guint8 *instruction, gsize most_bytes, AccessKind *kind);

/* These two take a signal's ucontext_t. */
guint8 *races_get_instruction (gconstpointer context);

/* The bytes that the instruction there is about to access: at most 8, and none if unknown. */
gpointer races_get_target (gconstpointer context, gsize *size);

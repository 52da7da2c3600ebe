/* Object monitors.
 *
 * Engines may inline the thin cases. To enter, with room on the lock stack: if its top entry is the
 * object, push it again; else change the header's lock bits from unlocked to thin by
 * compare-and-swap, and push. To exit, when the top entry is the object and its lock bits are
 * thin: if the entry below is the object too, just pop; else change the bits back by
 * compare-and-swap, and pop.
 *
 * They may also take a free inflated monitor that they find among the recent ones, and give up
 * their newest if they hold it once and nobody sleeps on it. In every other case, call these. */
#pragma once

#include <petri/thread.h>

typedef enum
{
  PETRI_LOCK_FREE,
  PETRI_LOCK_HELD,
  PETRI_LOCK_CONTENDED, /* held, and someone may be asleep on it */
} PetriLockState;

typedef struct
{
  guint32 state;
} PetriLock;

typedef struct PetriMonitor
{
  PetriLock lock;
  PetriRef object; /* null while the monitor is spare */

  /* NULL while locked means that the holds are on their owner's lock stack, or disowned. */
  PetriThread *owner;
  struct PetriMonitor *next_owned;
  guint64 holds;

  guint32 blocked_count; /* threads asleep until it is free */

  /* The lock guards these. A notified thread leaves the queue at once, and the count later. */
  guint32 waiting_count;
  GQueue waiters;
} PetriMonitor;

/* By reference, modulo the count. Monitors are never freed, so a stale entry only fails to match.
 */
#define PETRI_RECENT_MONITOR_COUNT 16384
extern PetriMonitor *petri_recent_monitors[PETRI_RECENT_MONITOR_COUNT];

/* Entering is trying, which may spin but reaches no safepoint, and if that fails, awaiting. */
void petri_monitor_enter (PetriThread *thread, PetriRef object);
gboolean petri_monitor_try_enter (PetriThread *thread, PetriRef object);
void petri_monitor_await (PetriThread *thread, PetriRef object);

/* Each of these returns FALSE if @thread does not own the monitor, and leaves throwing
 * IllegalMonitorStateException to its caller. Only waiting reaches a safepoint. */
gboolean petri_monitor_exit (PetriThread *thread, PetriRef object);
gboolean petri_monitor_notify (PetriThread *thread, PetriRef object, gboolean all);
gboolean petri_monitor_is_held (PetriThread *thread, PetriRef object);

typedef enum
{
  PETRI_WAIT_DONE,
  PETRI_WAIT_INTERRUPTED, /* the interrupt is still set */
  PETRI_WAIT_NOT_OWNER,
} PetriWaitResult;

PetriWaitResult petri_monitor_wait (PetriThread *thread, PetriRef object, gint64 deadline);

/* With the world stopped. */
PetriThread *petri_monitor_get_owner (PetriRef object);

/* Virtual threads hold and await monitors while they are on no thread. No safepoint in these. */

/* Makes @thread forget its holds, and leaves the objects locked until some thread adopts them. */
void petri_monitors_disown (PetriThread *thread);
void petri_monitor_adopt (PetriThread *thread, PetriRef object, guint64 holds);
void petri_monitors_release_all (PetriThread *thread);

/* Has the next release of the monitor reported. Returns FALSE if it is free already. */
gboolean petri_monitor_watch (PetriRef object);

typedef struct
{
  void (*released) (PetriRef object);

  /* Returns whether it has woken a waiter. If @has_rivals, then platform threads wait too. */
  gboolean (*notify) (PetriRef object, gboolean all, gboolean has_rivals);
} PetriMonitorListener;

extern const PetriMonitorListener *petri_monitor_listener; /* NULL until the library sets it */

typedef enum
{
  PETRI_MONITOR_BLOCKING,  /* it is about to sleep until the monitor is free */
  PETRI_MONITOR_UNBLOCKED, /* and now has it */
  PETRI_MONITOR_WOKEN,     /* these two end a wait, before it takes the monitor again */
  PETRI_MONITOR_TIMED_OUT,
} PetriMonitorStep;

/* For agents, and usually NULL. It may reach a safepoint. */
extern void (*petri_monitor_tracer) (PetriThread *thread, PetriMonitorStep step, PetriRef object);

/* Sleeps until @has_ended says so, an interrupt, or @deadline. Returns FALSE for an interrupt. */
gboolean petri_thread_doze (PetriThread *self, PetriActivity activity, gint64 deadline,
                            const guint32 *has_ended);
void petri_thread_rouse (PetriThread *thread);

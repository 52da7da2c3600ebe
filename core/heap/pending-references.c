/* References on their way from the collector to the class library. They wait outside the heap, so
 * that a collector need not link them, nor keep its remembered sets right for those links. */
#include "heap-private.h"

#include <string.h>

/* Batches are never resized, because a collector may still hold their slots. */
typedef struct
{
  gsize taken;
  gsize count;
  PetriRef references[];
} Batch;

static GMutex mutex;
static GQueue batches = G_QUEUE_INIT;
static guint32 announcements;

void
petri_pending_references_add (const PetriRef *references, gsize count)
{
  if (count == 0)
    return;

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&mutex);
  Batch *batch = g_malloc (sizeof *batch + count * sizeof (PetriRef));

  *batch = (Batch){ .count = count };
  memcpy (batch->references, references, count * sizeof (PetriRef));
  g_queue_push_tail (&batches, batch);
}

void
petri_pending_references_visit (PetriRootVisitor *visitor)
{
  for (GList *link = batches.head; link != NULL; link = link->next)
    {
      Batch *batch = link->data;
      petri_visit_slots (visitor, batch->references + batch->taken, batch->count - batch->taken);
    }
}

PetriRef
petri_heap_take_pending_reference (void)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&mutex);
  Batch *batch = g_queue_peek_head (&batches);

  if (batch == NULL)
    return PETRI_NULL;

  PetriRef reference = batch->references[batch->taken++];
  if (batch->taken == batch->count)
    g_free (g_queue_pop_head (&batches));
  return reference;
}

gboolean
petri_heap_has_pending_references (void)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&mutex);

  return !g_queue_is_empty (&batches);
}

void
petri_pending_references_announce (void)
{
  if (!petri_heap_has_pending_references ())
    return;
  __atomic_add_fetch (&announcements, 1, __ATOMIC_SEQ_CST);
  petri_scheduler_wake (&announcements, G_MAXUINT);
}

void
petri_heap_await_pending_references (PetriThread *thread)
{
  for (;;)
    {
      guint32 seen = __atomic_load_n (&announcements, __ATOMIC_SEQ_CST);

      if (petri_heap_has_pending_references ())
        return;
      petri_thread_wait (thread, &announcements, seen, PETRI_FOREVER);
    }
}
